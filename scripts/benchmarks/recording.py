"""What an A/B test adds to the CPU time of recording a draw."""

import os
import subprocess

from .replay import VKGRAFT
from .sections import Bench
from .table import Column, Table, ratio

MOST_ADDED = 0.05


def report(bench: Bench) -> None:
    command = [str(VKGRAFT), "run", "--gpu", bench.runner.gpu, "--mesa", bench.runner.mesa, "--no-execute"]
    command += ["--log", "off", "--no-cache", "--", str(VKGRAFT.with_name("sample_recording"))]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("VKGRAFT")}
    environment |= {"VKGRAFT_SETTINGS": "off", "_VKGRAFT_AB_WATCHED": "1"}
    lines = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    heading = f"Recording a draw, ns of CPU time (target: under {1 + MOST_ADDED})"
    table = Table(heading, [Column("plain", 1), Column("A/B", 1), ratio("A/B / plain", 3)])
    for line in lines:
        name, plain, tested = line.split("\t")
        table.add(name, float(plain), float(tested), float(tested) / float(plain))
    table.finish()
