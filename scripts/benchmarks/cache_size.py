"""Whether a run's start-up time and memory grow with the cache."""

import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from .replay import OURS, Program, Run, Runner, make_archive
from .table import Column, Table, ratio

SIZES = (1_000, 200_000)
ENTRY_BYTES = 4_000
ROUNDS = 7
SHADER = "#version 450\nlayout(binding = 0) buffer Data { uint data[]; };\nvoid main() { data[0] *= 3u; }\n"


def fill(folder: Path, count: int) -> int:
    """Adds entries under random keys, as other programs would have, and returns the file's size."""
    (path,) = folder.glob("pipelines-*.sqlite")
    keys = random.Random(count)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA synchronous = OFF")
        (present, last_id) = database.execute("SELECT count(*), max(id) FROM entries").fetchone()
        ids = range(last_id + 1, last_id + 1 + count - present)
        database.executemany(f"INSERT INTO entries VALUES(?, 0, zeroblob({ENTRY_BYTES}))", ((id_,) for id_ in ids))
        database.executemany("INSERT INTO keys VALUES(?, ?, 0)", ((keys.getrandbits(63), id_) for id_ in ids))
        database.commit()
    return path.stat().st_size


def whole_cpu_ms(run: Run) -> float:
    return run.cpu_ms() + run.device_total("start_and_stop_cpu_ns") / 1e6


def report(runner: Runner) -> bool:
    """False if a run missed the cache."""
    source, archive = runner.scratch / "size.comp", runner.scratch / "size.foz"
    source.write_text(SHADER)
    make_archive(archive, [source])
    cached = replace(OURS, caches=True)
    programs = {size: Program(f"size-{size}", archive) for size in SIZES}
    folders = {size: runner.scratch / f"cache-{program.name}" for size, program in programs.items()}
    for program in programs.values():
        runner.run(cached, program)
    file_bytes = {size: fill(folders[size], size) for size in SIZES}
    rounds = [{size: runner.run(cached, program) for size, program in programs.items()} for _ in range(ROUNDS)]

    columns = [Column("file MiB"), Column("CPU ms", 2), ratio("growth"), Column("peak MiB", 1), ratio("growth")]
    table = Table("A device's start, one cache hit and its end, by the cache's entries", columns)
    times = {size: min(whole_cpu_ms(runs[size]) for runs in rounds) for size in SIZES}
    peaks = {size: min(runs[size].peak_memory_mib() for runs in rounds) for size in SIZES}
    for size in SIZES:
        growth = (times[size] / times[SIZES[0]], peaks[size] / peaks[SIZES[0]])
        table.add(f"{size:,}", file_bytes[size] / 2**20, times[size], growth[0], peaks[size], growth[1])
        shutil.rmtree(folders[size])
    return all(hit["from_cache"] for runs in rounds for run in runs.values() for hit in run.pipelines.values())
