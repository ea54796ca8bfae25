"""Runs clang-tidy over a build folder's compile commands, one process for each core."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


def is_clean(build: Path, source: str) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", "-p", str(build), source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


def main(build: Path) -> int:
    commands = json.loads((build / "compile_commands.json").read_text())
    sources = [command["file"] for command in commands]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda source: is_clean(build, source), sources))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} units are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
