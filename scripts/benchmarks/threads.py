"""What a second thread gains.

Times here are medians. The best time on one thread needs one core to be undisturbed, and the best on two needs both, so
on a shared machine their ratio would be too low.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from .replay import OURS, Program
from .rounds import in_turns
from .sections import Bench
from .table import Column, Table, ratio

# Two threads cannot share one pipeline, so a short program is repeated until its last one counts for little.
SUSTAINED_MS = 300
SUSTAINED_MS_PER_DEVICE = 40
LEAST_REPEATS = 4


def medians(contests: Mapping[Program, Sequence[Callable[[], float]]]) -> dict[Program, list[float]]:
    return {program: [median(times) for times in sides] for program, sides in in_turns(contests).items()}


def on_one_device(bench: Bench, program: Program, repeats: int, threads: int) -> float:
    return bench.run(OURS, program, "--at-once", "1", "--repeat", str(repeats), "-j", str(threads)).jobs_wall_ms()


def in_two_processes(bench: Bench, program: Program, repeats: int) -> float:
    """They share nothing, so this is what the machine's second core is worth."""
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(lambda _: on_one_device(bench, program, repeats // 2, 1), range(2)))


def sustaining_repeats(bench: Bench, program: Program) -> int:
    """An even number. A first round is slower than the rest, so the estimate is made twice."""
    wanted_ms = max(SUSTAINED_MS, SUSTAINED_MS_PER_DEVICE * len(bench.first_run(program).devices))
    repeats = LEAST_REPEATS
    for _ in range(2):
        repeats = max(repeats, 2 * math.ceil(repeats / 2 * wanted_ms / on_one_device(bench, program, repeats, 1)))
    return repeats


def compare_programs(bench: Bench) -> None:
    def one_and_two(program: Program, repeats: int) -> list[Callable[[], float]]:
        return [partial(on_one_device, bench, program, repeats, threads) for threads in (1, 2)]

    repeats = {program: sustaining_repeats(bench, program) for program in bench.measurable()}
    once = medians({program: one_and_two(program, 1) for program in repeats})
    sustained = medians({p: [*one_and_two(p, n), partial(in_two_processes, bench, p, n)] for p, n in repeats.items()})

    times = [Column("1 thread", 1), Column("2 threads", 1), ratio("speed-up")]
    table = Table(
        "Cold creation by vkgraft on one device: wall ms, reading the archive included; once, and repeated to keep two "
        "threads busy",
        [Column("pipelines"), *times, Column("repeats"), *times, ratio("2 processes")],
    )
    for program in repeats:
        first, second = once[program]
        one, two, apart = sustained[program]
        row = (first, second, first / second, repeats[program], one, two, one / two, one / apart)
        table.add(program.name, len(bench.ours(program)), *row)
    table.finish()
    totals = [sum(times[side] for times in once.values()) for side in (0, 1)]
    table.show("all together", [None, *totals, totals[0] / totals[1]])


def compare_whole_replays(bench: Bench) -> None:
    first, *others = bench.measurable()
    chosen = [key for program in (first, *others) for key in bench.ours(program)]

    def replay_all(threads: int) -> float:
        run = bench.runner.run(OURS, first, *(str(other.path) for other in others), "-j", str(threads), only=chosen)
        bench.failed |= not run.succeeded
        return run.elapsed_ms

    one, two = medians({first: [partial(replay_all, threads) for threads in (1, 2)]})[first]
    print(f"One replay of them all, from its start to its exit: {one:.0f} ms against {two:.0f} ms ({one / two:.2f}x)")


def measure(bench: Bench) -> None:
    compare_programs(bench)
    compare_whole_replays(bench)
