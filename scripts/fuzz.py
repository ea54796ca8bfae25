"""Runs the fuzz targets of the `asan` build, which must be built first.

With no arguments, replays each target's corpus. With SECONDS, fuzzes each target for that long;
what it learns and what it finds go under build/fuzz/.
"""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/asan/bin/fuzz"
SOURCE = ROOT / "tests/fuzz"
LIMITS = ["-timeout=10", "-rss_limit_mb=2048"]
MAX_INPUT_BYTES = 32768


def replay(target: str) -> bool:
    inputs = sorted((SOURCE / "corpus" / target).glob("*"))
    if not inputs:
        print(f"{target} has no corpus. Put a few inputs in tests/fuzz/corpus/{target}.")
        return False
    command = [str(PROGRAM), f"--target={target}", *LIMITS, *map(str, inputs)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(result.stdout, result.stderr, sep="", flush=True)
    return result.returncode == 0


def fuzz(target: str, seconds: int) -> bool:
    grown = ROOT / "build/fuzz" / target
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
    command = [str(PROGRAM), f"--target={target}", *LIMITS, *options, *corpora]
    return subprocess.run(command, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", metavar="SECONDS", type=int, nargs="?")
    parser.add_argument("targets", metavar="TARGET", nargs="*", help="default: all")
    arguments = parser.parse_args()
    if not PROGRAM.exists():
        parser.error("first run: cmake --preset asan && cmake --build --preset asan")
    known = subprocess.check_output([PROGRAM], text=True).split()
    if set(arguments.targets) - set(known):
        parser.error(f"the targets are {', '.join(known)}")
    if arguments.seconds is not None and arguments.seconds < 1:
        parser.error("SECONDS must be 1 or more")
    targets = arguments.targets or known
    passed = [fuzz(t, arguments.seconds) if arguments.seconds else replay(t) for t in targets]
    print(f"fuzz: {sum(passed)} passed, {len(passed) - sum(passed)} failed")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
