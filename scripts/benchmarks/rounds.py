"""Repeats measurements, to get past the machine's noise."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from .replay import Program, Run

# A program is measured again until either limit is reached, and at least LEAST_ROUNDS times unless it is very long.
MOST_ROUNDS = 25
SECONDS_PER_PROGRAM = 4
LEAST_ROUNDS = 5
LONGEST_SECONDS = 20

Outcome = TypeVar("Outcome")


def wants_another(rounds: int, seconds: float) -> bool:
    return rounds < MOST_ROUNDS and seconds < (LONGEST_SECONDS if rounds < LEAST_ROUNDS else SECONDS_PER_PROGRAM)


def in_turns(contests: Mapping[Program, Sequence[Callable[[], Outcome]]]) -> dict[Program, list[Sequence[Outcome]]]:
    """Each contender's outcomes. Contenders take turns, and so do programs, since a busy spell lasts for seconds."""
    rounds: dict[Program, list[list[Outcome]]] = {program: [] for program in contests}
    seconds = dict.fromkeys(contests, 0.0)
    while waiting := [program for program in contests if wants_another(len(rounds[program]), seconds[program])]:
        for program in waiting:
            start = time.monotonic()
            rounds[program].append([contender() for contender in contests[program]])
            seconds[program] += time.monotonic() - start
    return {program: list(zip(*rounds[program])) for program in contests}


def best(contests: Mapping[Program, Sequence[Callable[[], Run]]]) -> dict[Program, list[Run]]:
    """Each contender's run with the least CPU time."""
    return {program: [min(runs, key=Run.cpu_ms) for runs in sides] for program, sides in in_turns(contests).items()}
