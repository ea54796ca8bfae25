"""Runs the fuzz targets, which must be built first.

With no arguments, replays each target's corpus in the `asan` build. With SECONDS, fuzzes each
target for that long in the `fuzz` build; what it learns and finds goes under build/fuzz/found/.
"""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "tests/fuzz"
LIMITS = ["-timeout=10", "-rss_limit_mb=2048"]
MAX_INPUT_BYTES = 32768


def replay(program: Path, target: str) -> bool:
    inputs = sorted((SOURCE / "corpus" / target).glob("*"))
    if not inputs:
        print(f"{target} has no corpus. Put a few inputs in tests/fuzz/corpus/{target}.")
        return False
    command = [str(program), f"--target={target}", *LIMITS, *map(str, inputs)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


def fuzz(program: Path, target: str, seconds: int) -> bool:
    grown = ROOT / "build/fuzz/found" / target
    grown.mkdir(parents=True, exist_ok=True)
    dictionary = SOURCE / "dictionaries" / f"{target}.dict"
    options = [
        f"-max_total_time={seconds}",
        f"-max_len={MAX_INPUT_BYTES}",
        "-len_control=10",  # Short inputs first. A custom mutator turns this off by default.
        f"-artifact_prefix={grown}-",
        "-print_final_stats=1",
        *([f"-dict={dictionary}"] if dictionary.exists() else []),
    ]
    corpora = [str(grown), str(SOURCE / "corpus" / target)]
    command = [str(program), f"--target={target}", *LIMITS, *options, *corpora]
    return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", metavar="SECONDS", type=int, nargs="?")
    parser.add_argument("targets", metavar="TARGET", nargs="*", help="default: all")
    arguments = parser.parse_args()
    seconds = arguments.seconds
    preset = "asan" if seconds is None else "fuzz"
    program = ROOT / "build" / preset / "bin/fuzz"
    if not program.exists():
        parser.error(f"first run: cmake --preset {preset} && cmake --build --preset {preset}")
    known = subprocess.check_output([program], text=True).split()
    if set(arguments.targets) - set(known):
        parser.error(f"the targets are {', '.join(known)}")
    if seconds is not None and seconds < 1:
        parser.error("SECONDS must be 1 or more")
    targets = arguments.targets or known
    passed = [fuzz(program, t, seconds) if seconds else replay(program, t) for t in targets]
    print(f"fuzz: {sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
