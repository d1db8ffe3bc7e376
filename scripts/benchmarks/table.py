"""Prints tables whose last row is the geometric mean over programs."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    title: str
    decimals: int = 0
    is_ratio: bool = False  # Ratios get a geometric mean; other columns get nothing.


def ratio(title: str, decimals: int = 2) -> Column:
    return Column(title, decimals, True)


class Table:
    """Prints each row as it comes. A missing value is None."""

    def __init__(self, heading: str, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.rows: list[Sequence[float | None]] = []
        print(f"\n{heading}\n{'':<22}" + "".join(f"{column.title:>{self.width(column)}}" for column in columns))

    @staticmethod
    def width(column: Column) -> int:
        return max(len(column.title), 7) + 2

    def show(self, name: str, values: Sequence[float | None]) -> None:
        cells = ("-" if value is None else f"{value:.{column.decimals}f}" for column, value in zip(self.columns, values))
        print(f"{name:<22}" + "".join(f"{c:>{self.width(column)}}" for column, c in zip(self.columns, cells)), flush=True)

    def add(self, name: str, *values: float | None) -> None:
        self.rows.append(values)
        self.show(name, values)

    def finish(self) -> None:
        means: list[float | None] = []
        for index, column in enumerate(self.columns):
            known = [value for row in self.rows if (value := row[index])]
            means.append(statistics.geometric_mean(known) if column.is_ratio and known else None)
        self.show("geometric mean", means)
