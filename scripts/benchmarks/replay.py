"""Runs `vkgraft` on archives, and reads what it measured."""

import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
VKGRAFT = ROOT / "build/bin/vkgraft"

Record = dict[str, Any]
# A pipeline: the name of its archive, and the archive's hash of it.
Key = tuple[str, str]


@dataclass(frozen=True)
class Program:
    name: str
    path: Path  # An archive, or a folder of them.


@dataclass(frozen=True)
class Side:
    """Who compiles, and how."""

    options: tuple[str, ...]
    radv_debug: str = "nonggc"
    caches: bool = False
    variables: tuple[tuple[str, str], ...] = ()


OURS = Side(())
RADV = Side(("--no-layer",))
DEFAULT_RADV = Side(("--no-layer",), "")
LLVM = Side(("--no-layer",), "llvm,nonggc")
ACO_STATISTICS = Side(("--compiler", "driver"))
DEFAULT_ACO_STATISTICS = Side(("--compiler", "driver"), "")


@dataclass
class Run:
    succeeded: bool
    pipelines: dict[Key, Record]
    devices: list[Record]
    log: Path
    elapsed_ms: float

    def cpu_ms(self) -> float:
        """Inside Vulkan's create calls, and on every thread that the layer or the driver started."""
        inside: int = sum(pipeline["cpu_ns"] for pipeline in self.pipelines.values())
        return (inside + self.device_total("helper_cpu_ns")) / 1e6

    def device_total(self, name: str) -> int:
        return sum(device[name] for device in self.devices)

    def jobs_wall_ms(self) -> float:
        return self.device_total("jobs_wall_ns") / 1e6

    def peak_memory_mib(self) -> float:
        return max(float(device["peak_memory_kib"]) for device in self.devices) / 1024


def read_records(path: Path, kind: str) -> list[Record]:
    records = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return [record for record in records if record["type"] == kind]


def by_pipeline(records: Iterable[Record]) -> dict[Key, Record]:
    return {(Path(record["archive"]).name, record["archive_hash"]): record for record in records}


@dataclass
class Runner:
    scratch: Path
    gpu: str
    mesa: str
    compiler_options: str
    numbers: Iterator[int] = field(default_factory=itertools.count)  # Copies of a runner share it.

    def run(self, side: Side, program: Program, *more: str, only: Iterable[Key] = (), command: str = "replay") -> Run:
        number = next(self.numbers)
        results, log = self.scratch / f"results-{number}.jsonl", self.scratch / f"log-{number}.jsonl"
        cache = self.scratch / f"cache-{program.name}"
        arguments = [str(VKGRAFT), command, "--gpu", self.gpu, "--mesa", self.mesa]
        arguments += ["--results", str(results), "--log", str(log)]
        arguments += ["--cache", str(cache)] if side.caches else ["--no-cache"]
        arguments += [*side.options, *more, *(["--options", self.compiler_options] if self.compiler_options else [])]
        chosen = set(only)
        arguments += [f"--only={archive_hash}" for _, archive_hash in chosen]
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("VKGRAFT", "RADV_"))}
        environment.update(side.variables)
        environment["RADV_DEBUG"] = side.radv_debug + ("" if side.caches else ",nocache")
        environment["MESA_SHADER_CACHE_DISABLE"] = "false" if side.caches else "true"
        environment["MESA_SHADER_CACHE_DIR"] = str(cache.with_name(f"mesa-{program.name}-{side.options == ()}"))
        start = time.monotonic()
        done = subprocess.run([*arguments, str(program.path)], env=environment, capture_output=True, text=True)
        elapsed_ms = 1000 * (time.monotonic() - start)
        if done.returncode != 0 and side != LLVM:
            print(f"{program.name}: {command} failed:\n{done.stdout}{done.stderr}", file=sys.stderr)
        pipelines = by_pipeline(read_records(results, "pipeline"))
        kept = {key: record for key, record in pipelines.items() if not chosen or key in chosen}
        return Run(done.returncode == 0, kept, read_records(results, "device"), log, elapsed_ms)


def make_archive(path: Path, sources: Iterable[Path]) -> int:
    """Saves the pipeline of some GLSL files, and returns the size of their SPIR-V."""
    modules = []
    for source in sources:
        modules.append(path.with_name(source.name + ".spv"))
        subprocess.run(["glslc", "--target-env=vulkan1.3", source, "-o", modules[-1]], check=True)
    subprocess.run([VKGRAFT, "compile", "--no-validate", "--archive", path, *modules], check=True)
    return sum(module.stat().st_size for module in modules)
