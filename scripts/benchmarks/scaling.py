"""How compile time and memory grow with a shader's size."""

from collections.abc import Callable

from .replay import OURS, Program, Runner, make_archive
from .table import Column, Table, ratio

# The SPIR-V of the corpus's largest module.
BASE_BYTES = 82212
GROWTH = 10
LIVE_VALUES = 400
NESTS = 32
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
    source, archive = runner.scratch / "scaling.comp", runner.scratch / "scaling.foz"
    source.write_text(HEADER + body + FOOTER)
    return Program("scaling", archive), make_archive(archive, [source])


def measure(runner: Runner, program: Program) -> tuple[float, float] | None:
    """The least CPU time and peak memory of three runs; None if vkgraft did not compile it."""
    runs = [runner.run(OURS, program) for _ in range(3)]
    if not all(run.succeeded and all(p["verdict"] == "ours" for p in run.pipelines.values()) for run in runs):
        return None
    return min(run.cpu_ms() for run in runs), min(run.peak_memory_mib() for run in runs)


def report(runner: Runner) -> bool:
    columns = [Column("KiB"), Column("KiB 10x"), Column("ms", 1), Column("ms 10x", 1), ratio("time")]
    columns += [Column("MiB", 1), Column("MiB 10x", 1), ratio("memory")]
    table = Table("Growth with the size of the SPIR-V (memory is the peak above an empty shader's)", columns)
    empty = measure(runner, build(runner, "")[0])
    kinds: list[tuple[str, Callable[[int], str]]] = [
        ("straight code", straight_code),
        ("nested flow", nested_control_flow),
        ("register pressure", register_pressure),
    ]
    complete = True
    for name, generate in kinds:
        fixed, larger = build(runner, generate(NESTS))[1], build(runner, generate(33 * NESTS))[1]
        bytes_per_step = (larger - fixed) / (32 * NESTS)
        sizes, costs = [], []
        for target in (BASE_BYTES, GROWTH * BASE_BYTES):
            program, size = build(runner, generate(NESTS + round((target - fixed) / bytes_per_step)))
            sizes.append(size / 1024)
            costs.append(measure(runner, program))
        small, large = costs
        if not (empty and small and large):
            print(f"{name:<22}vkgraft did not compile it")
            complete = False
            continue
        memory = [max(cost[1] - empty[1], 0.1) for cost in (small, large)]
        table.add(name, *sizes, small[0], large[0], large[0] / small[0], *memory, memory[1] / memory[0])
    return complete
