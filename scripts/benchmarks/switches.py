"""What each optimisation is worth."""

import re
import statistics
from dataclasses import replace

from .replay import OURS, ROOT, Record, Run, by_pipeline, read_records
from .sections import STATISTICS, Bench
from .table import Column, Table

SWITCH = re.compile(r'^  X\((\w+), "', re.MULTILINE)


def shaders(run: Run) -> list[Record]:
    """In an order that every run shares."""
    records = sorted(by_pipeline(read_records(run.log, "pipeline")).items())
    return [stage for _, record in records if record["source"] != "linked" for stage in record["stages"]]


def total(stages: list[Record], statistic: str) -> int:
    return sum(stage[statistic] for stage in stages)


def report(bench: Bench) -> None:
    columns = [Column("shaders changed"), *(Column(name.replace("_", " "), 1) for name in STATISTICS)]
    table = Table("The change in percent with one switch off: geometric means over the programs' totals", columns)
    programs = bench.measurable()
    with_all = [shaders(bench.run(OURS, program)) for program in programs]
    for name in SWITCH.findall((ROOT / "compiler/ir/switches.h").read_text()):
        switch = name.replace("_", "-")
        without = replace(bench, runner=replace(bench.runner, compiler_options=f"no-{switch}"))
        sides = list(zip(with_all, (shaders(without.run(OURS, program)) for program in programs)))
        bench.failed |= without.failed or any(len(on) != len(off) for on, off in sides)
        changed = sum(a["code_hash"] != b["code_hash"] for on, off in sides for a, b in zip(on, off))
        means = (statistics.geometric_mean(total(off, s) / total(on, s) for on, off in sides) for s in STATISTICS)
        table.add(switch, changed, *(100 * (mean - 1) for mean in means))
