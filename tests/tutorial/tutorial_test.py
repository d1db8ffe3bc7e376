#!/usr/bin/env python3
"""Runs the commands of docs/tutorial.md as they stand, in a copy of what they touch."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
CHANGED = "compiler/opt/loop_survey.cpp"
LIBRARY = "lib/libvkgraft_compiler.so"


def batch_of(source: str) -> str:
    """What a source of the build compiles: a unity batch as it is, and any other source as a batch of one."""
    return Path(source).read_text() if source.endswith(".cxx") else f'#include "{source}"\n'


def build_rules(build: Path, copy: Path) -> str:
    """The real build's commands for the changed file and the link. An object before the archives replaces their own."""
    entry = next(e for e in json.loads((build / "compile_commands.json").read_text()) if CHANGED in batch_of(e["file"]))
    (copy / "build/changed.cpp").write_text(re.sub(f'".*{CHANGED}"', f'"../{CHANGED}"', batch_of(entry["file"])))
    words = shlex.split(entry["command"])
    compiling = shlex.join([*words[: words.index("-o")], "-c", "changed.cpp", "-o", "changed.o"])
    commands = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "vkgraft_compiler"], text=True)
    output = shlex.join(["-o", str(copy / "build" / LIBRARY), str(copy / "build/changed.o")])
    linking = commands.splitlines()[-1].replace(f"-o {LIBRARY}", output)
    assert output in linking, linking
    command = f"{compiling} && cd {shlex.quote(str(build))} && {linking}".replace("$", "$$")
    return f"rule rebuild\n  command = {command}\nbuild vkgraft_compiler: rebuild ../{CHANGED}\n"


def main() -> None:
    build = Path(sys.argv[1])
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("bin", "lib", "share"):
            shutil.copytree(build / part, copy / "build" / part)
        (copy / CHANGED).parent.mkdir(parents=True)
        shutil.copy(ROOT / CHANGED, copy / CHANGED)
        (copy / "build/build.ninja").write_text(build_rules(build, copy))
        homes = {f"XDG_{kind}_HOME": str(copy / kind) for kind in ("CACHE", "CONFIG", "STATE")}
        done = subprocess.run(["sh", "-ec", script], cwd=copy, env=os.environ | homes, stdout=subprocess.PIPE, text=True)
        print(done.stdout)
        assert done.returncode == 0
        assert (copy / CHANGED).read_text() == (ROOT / CHANGED).read_text()
        assert "B (default) is slower" in done.stdout
        assert re.search(r"^Branches: \d+ -> \d+ \(\+", done.stdout, re.MULTILINE)

        page = (copy / "build/study/report.html").read_text()
        study, listings = map(json.loads, re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page))
        assert study["ab"]["gpu"]["low"] > 0 and study["ab"]["pipelines"] and study["hasUse"]
        first = listings["shaders"][0]
        glsl, a, b = (listings["texts"][place] for place in (first["glsl"], *first["code"]))
        assert "void main()" in glsl and a.count("branch") < b.count("branch")


if __name__ == "__main__":
    main()
