"""Runs clang-tidy over a build folder's compile commands, one process for each core.

A unit that was clean is not linted again until its sources, its headers, its flags, the
configuration or clang-tidy itself change. To lint everything, delete BUILD/clean.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


@dataclass
class Unit:
    source: str
    size: int  # With its headers.
    stamp: Path  # Exists if this exact input was clean.


def read_unit(build: Path, entry: dict[str, str], setup: bytes) -> Unit:
    # This expands includes alone, so macros and NOLINT comments count too. The last -o wins.
    expand = [*shlex.split(entry["command"]), "-E", "-frewrite-includes", "-w", "-o", "-"]
    text = subprocess.run(expand, cwd=entry["directory"], capture_output=True, check=False).stdout
    digest = hashlib.sha256(setup + entry["command"].encode() + text).hexdigest()
    return Unit(entry["file"], len(text), build / "clean" / digest)


def lint(build: Path, unit: Unit) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", "-p", str(build), unit.source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    elif unit.size > 0:
        unit.stamp.touch()
    return result.returncode == 0


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    setup = subprocess.check_output(["clang-tidy", "--version"]) + CONFIG.read_bytes()
    (build / "clean").mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = list(pool.map(lambda entry: read_unit(build, entry, setup), entries))
        changed = [unit for unit in units if not unit.stamp.exists()]
        changed.sort(key=lambda unit: -unit.size)  # So that no core is idle for long at the end.
        failed = list(pool.map(lambda unit: lint(build, unit), changed)).count(False)
    print(f"clang-tidy: {len(units)} units, {len(changed)} changed, {failed} with findings")
    return 0 if units and not failed else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
