"""How compile time and memory grow with a shader's size."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import mean, median

from .replay import OURS, Program, Runner, Side, make_archive
from .rounds import in_turns
from .table import Column, Table, ratio

# The SPIR-V of the corpus's largest module.
BASE_BYTES = 82212
GROWTH = 10
LIVE_VALUES = 400
NESTS = 32
# malloc gives freed memory back at once, so that resident memory follows what is in use.
FRUGAL = Side((), variables=(("MALLOC_TRIM_THRESHOLD_", "0"), ("MALLOC_TOP_PAD_", "0"), ("MALLOC_MMAP_THRESHOLD_", "8192")))
HEADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
uint i = gl_GlobalInvocationID.x, a = data[i], b = data[i + 64u];
"""
FOOTER = "\ndata[i] = a ^ b;\n}\n"


def step(n: int) -> str:
    return f"a = a * b + {n}u; b ^= a >> {n % 15 + 1}u;\n"


def straight_code(steps: int) -> str:
    return "".join(step(n) + (f"b += data[(a & 255u) + {n}u];\n" if n % 8 == 0 else "") for n in range(steps))


def nested_control_flow(steps: int) -> str:
    """The nests grow deeper with the size: branches, and a loop at every fourth level."""

    def opening(n: int) -> str:
        return f"for (uint k{n} = a & 3u; k{n} < b; ++k{n}) {{\n" if n % 4 == 0 else f"if ((a & {n + 1}u) != 0u) {{\n"

    depth = max(steps // NESTS, 1)
    return ("".join(opening(n) + step(n) for n in range(depth)) + "b += a; }\n" * depth) * NESTS


def register_pressure(steps: int) -> str:
    """More values than there are registers stay live from start to end."""
    loads = "".join(f"uint v{n} = data[i + {n * 64}u];\n" for n in range(LIVE_VALUES))
    mixing = "".join(
        f"v{n % LIVE_VALUES} = v{n % LIVE_VALUES} * a + v{(n * 37 + 11) % LIVE_VALUES}; a ^= v{n % LIVE_VALUES};\n"
        for n in range(steps)
    )
    return loads + mixing + "".join(f"data[i + {n * 64}u] = v{n};\n" for n in range(LIVE_VALUES))


def build(runner: Runner, body: str) -> tuple[Program, int]:
    name = f"scaling-{next(runner.numbers)}"
    source, archive = runner.scratch / f"{name}.comp", runner.scratch / f"{name}.foz"
    source.write_text(HEADER + body + FOOTER)
    return Program(name, archive), make_archive(archive, [source])


def sized(runner: Runner, generate: Callable[[int], str]) -> list[tuple[Program, int]]:
    """Shaders of the base size, of twice that and of ten times that, with their sizes."""
    fixed, larger = build(runner, generate(NESTS))[1], build(runner, generate(33 * NESTS))[1]
    bytes_per_step = (larger - fixed) / (32 * NESTS)
    targets = (BASE_BYTES, 2 * BASE_BYTES, GROWTH * BASE_BYTES)
    return [build(runner, generate(NESTS + round((target - fixed) / bytes_per_step))) for target in targets]


def measure(runner: Runner, programs: Sequence[Program]) -> dict[Program, tuple[float, float]]:
    """The median CPU time and the mean peak memory of those that vkgraft compiles.

    A short run finds an undisturbed moment more often than a long one, so their best times are not comparable.
    The kernel counts resident pages in batches, which only a mean evens out.
    """
    rounds = in_turns({program: [partial(runner.run, side, program) for side in (OURS, FRUGAL)] for program in programs})
    return {
        program: (median(run.cpu_ms() for run in timed), mean(run.peak_memory_mib() for run in frugal))
        for program, (timed, frugal) in rounds.items()
        if all(run.succeeded and all(p["verdict"] == "ours" for p in run.pipelines.values()) for run in (*timed, *frugal))
    }


def report(runner: Runner) -> bool:
    kinds = {
        "straight code": sized(runner, straight_code),
        "nested flow": sized(runner, nested_control_flow),
        "register pressure": sized(runner, register_pressure),
    }
    costs = measure(runner, [program for shaders in kinds.values() for program, _ in shaders])

    columns = [Column("KiB"), Column("KiB 10x"), Column("ms", 1), Column("ms 10x", 1), ratio("time")]
    columns += [Column("MiB", 2), Column("MiB 10x", 2), ratio("memory")]
    table = Table("Growth with the size of the SPIR-V (memory is the shader's share of the peak)", columns)
    complete = True
    for name, shaders in kinds.items():
        small, double, large = (costs.get(program) for program, _ in shaders)
        if not (small and double and large):
            print(f"{name:<22}vkgraft did not compile it")
            complete = False
            continue
        sizes = [size / 1024 for _, size in (shaders[0], shaders[-1])]
        # A small shader fits partly in pages that creating the device has touched, so its share is what doubling adds.
        share = max(double[1] - small[1], 0.1)
        memory = [share, large[1] - small[1] + share]
        table.add(name, *sizes, small[0], large[0], large[0] / small[0], *memory, memory[1] / memory[0])
    return complete
