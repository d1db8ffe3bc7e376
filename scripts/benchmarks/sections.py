"""The measurements that run on a set of programs."""

import math
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from . import replay
from .replay import OURS, RADV, Key, Program, Record, Run, Runner, Side
from .rounds import best
from .table import Column, Table, ratio

STATISTICS = ("instructions", "code_size", "latency", "inv_throughput", "waves")


def percentile_99(runs: Sequence[Run]) -> float:
    times = sorted(record["cpu_ns"] / 1e6 for run in runs for record in run.pipelines.values())
    return float(times[math.ceil(0.99 * len(times)) - 1])


@dataclass
class Bench:
    runner: Runner
    programs: list[Program]
    kept_logs: Path | None
    failed: bool = False
    first_runs: dict[Program, Run] = field(default_factory=dict)
    cold_runs: dict[Program, list[Run]] = field(default_factory=dict)

    def run(self, side: Side, program: Program, *more: str, command: str = "replay") -> Run:
        """Over the pipelines that vkgraft compiles, so that every side does the same ones."""
        run = self.runner.run(side, program, *more, only=self.ours(program), command=command)
        self.failed |= not run.succeeded and side != replay.LLVM
        return run

    def first_run(self, program: Program) -> Run:
        if program not in self.first_runs:
            self.first_runs[program] = self.runner.run(OURS, program)
            self.failed |= not self.first_runs[program].succeeded
        return self.first_runs[program]

    def verdicts(self, program: Program) -> Counter[str]:
        return Counter(record["verdict"] for record in self.first_run(program).pipelines.values())

    def ours(self, program: Program) -> list[Key]:
        """With the libraries that have no shaders, since the layer's time on those counts too."""
        pipelines = self.first_run(program).pipelines
        return [key for key, record in pipelines.items() if record["verdict"] in ("ours", "no_shaders")]

    def measurable(self) -> list[Program]:
        programs = [program for program in self.programs if self.verdicts(program)["ours"]]
        if not programs:
            raise SystemExit("vkgraft compiled no pipeline")
        return programs

    def cold(self, program: Program) -> list[Run]:
        if not self.cold_runs:
            self.cold_runs = best({p: [partial(self.run, side, p) for side in (OURS, RADV)] for p in self.measurable()})
        return self.cold_runs[program]

    def speed(self) -> None:
        columns = [Column("pipelines"), Column("ours"), Column("vkgraft", 1), Column("RADV", 1), ratio("speed-up")]
        columns += [Column("p99 vkgraft", 2), Column("p99 RADV", 2), ratio("p99 speed-up")]
        table = Table("Cold creation: CPU ms on one thread, all caches off, RADV_DEBUG=nonggc", columns)
        for program in self.programs:
            verdicts = self.verdicts(program)
            counts = (verdicts.total() - verdicts["no_shaders"], verdicts["ours"])
            if not verdicts["ours"]:
                table.add(program.name, *counts, *[None] * 6)
                continue
            ours, radv = self.cold(program)
            tails = percentile_99([ours]), percentile_99([radv])
            times = ours.cpu_ms(), radv.cpu_ms()
            table.add(program.name, *counts, *times, times[1] / times[0], *tails, tails[1] / tails[0])
        table.finish()
        sides = list(zip(*map(self.cold, self.measurable())))
        ours_tail, radv_tail = map(percentile_99, sides)
        print(f"99th percentile of all pipelines: {ours_tail:.2f} ms against {radv_tail:.2f} ms ({radv_tail / ours_tail:.2f}x)")
        starts = [sum(r.device_total("start_and_stop_cpu_ns") for r in s) / sum(len(r.devices) for r in s) for s in sides]
        print(f"Not included: creating and destroying a device takes {starts[0] / 1e6:.1f} ms against {starts[1] / 1e6:.1f} ms")

    def peers(self) -> None:
        columns = [Column("vkgraft", 1), Column("default RADV", 1), ratio("speed-up"), Column("LLVM", 1), ratio("speed-up")]
        table = Table("Cold creation beside RADV with culling, and RADV with LLVM where that runs: CPU ms", columns)
        sides = (OURS, replay.DEFAULT_RADV, replay.LLVM)
        contests = {program: [partial(self.run, side, program) for side in sides] for program in self.measurable()}
        for program, (ours, default, llvm) in best(contests).items():
            base = ours.cpu_ms()
            with_llvm = (llvm.cpu_ms(), llvm.cpu_ms() / base) if llvm.succeeded else (None, None)
            table.add(program.name, base, default.cpu_ms(), default.cpu_ms() / base, *with_llvm)
        table.finish()

    def aco_log(self, side: Side, program: Program) -> Path:
        if not self.kept_logs:
            return self.run(side, program).log
        pairing = f"{self.runner.gpu}-{self.runner.mesa}"
        kept = self.kept_logs / f"{program.name}-{pairing}-{side.radv_debug or 'default'}.jsonl"
        if not kept.exists():
            self.kept_logs.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.runner.run(side, program).log, kept)
        return kept

    def shader_pairs(self, side: Side, program: Program) -> list[tuple[Record, Record]]:
        """Ours and ACO's, for each shader. A fast link only repeats its libraries', and ACO may have crashed."""
        aco = replay.by_pipeline(replay.read_records(self.aco_log(side, program), "pipeline"))
        ours = replay.by_pipeline(replay.read_records(self.first_run(program).log, "pipeline"))
        pairs = []
        for key, record in ours.items():
            if record["compiler"] == "vkgraft" and record["source"] != "linked" and key in aco:
                theirs = {stage["stage"]: stage for stage in aco[key]["stages"]}
                pairs += [(stage, theirs[stage["stage"]]) for stage in record["stages"] if stage["stage"] in theirs]
        return pairs

    def quality_beside(self, side: Side, heading: str) -> None:
        columns = [Column("shaders"), *(ratio(name.replace("_", " "), 3) for name in STATISTICS)]
        table = Table(heading, [*columns, Column("spills"), Column("ACO's"), Column("other wave size")])
        for program in self.measurable():
            pairs = self.shader_pairs(side, program)
            totals = {name: [sum(pair[i][name] for pair in pairs) for i in (0, 1)] for name in (*STATISTICS, "spills")}
            ratios = [totals[name][0] / totals[name][1] if pairs else None for name in STATISTICS]
            other_size = sum(ours["wave_size"] != aco["wave_size"] for ours, aco in pairs)
            table.add(program.name, len(pairs), *ratios, *totals["spills"], other_size)
        table.finish()

    def quality(self) -> None:
        self.quality_beside(replay.ACO_STATISTICS, "Code: vkgraft's totals over ACO's, RADV_DEBUG=nonggc")

    def default_quality(self) -> None:
        heading = "Code: vkgraft's totals over default RADV's, whose vertex shaders also cull"
        self.quality_beside(replay.DEFAULT_ACO_STATISTICS, heading)

    def cycles(self) -> None:
        columns = [Column("same"), Column("different"), Column("inconclusive"), Column("vkgraft"), Column("ACO")]
        table = Table("Modelled cycles that the simulator counts in `verify`", [*columns, ratio("ratio", 3)])
        for program in self.measurable():
            records = self.run(OURS, program, command="verify").pipelines.values()
            verdicts = Counter(record["verdict"] for record in records)
            ours, aco = (sum(record[name] for record in records) for name in ("our_cycles", "driver_cycles"))
            counts = (verdicts[name] for name in ("same", "different", "inconclusive"))
            table.add(program.name, *counts, ours, aco, ours / aco if aco else None)
        table.finish()

    def cache(self) -> None:
        columns = [Column("hits"), Column("vkgraft", 2), Column("RADV", 2), ratio("speed-up")]
        table = Table("Creation from a warm disk cache, vkgraft's beside RADV's own: CPU ms", columns)
        sides = [replace(side, caches=True) for side in (OURS, RADV)]
        contests = {program: [partial(self.run, side, program) for side in sides] for program in self.measurable()}
        for contenders in contests.values():
            for fill in contenders:
                fill()
        for program, (ours, radv) in best(contests).items():
            hits = sum(record["from_cache"] for record in ours.pipelines.values())
            table.add(program.name, hits, ours.cpu_ms(), radv.cpu_ms(), radv.cpu_ms() / ours.cpu_ms())
        table.finish()

    def memory(self) -> None:
        table = Table("Peak memory of a cold replay: MiB", [Column("vkgraft", 1), Column("RADV", 1), ratio("ratio")])
        for program in self.measurable():
            ours, radv = (run.peak_memory_mib() for run in self.cold(program))
            table.add(program.name, ours, radv, ours / radv)
        table.finish()
