"""Measures peak memory on huge inputs, and compares it with a call that does almost nothing."""

import json
import subprocess
import tempfile
from pathlib import Path

BINARY = Path(__file__).resolve().parent.parent / "build/bin/tenon"

CASES: list[tuple[str, str, dict[str, object]]] = [
    ("Idle (`path_info`)", "path_info", {"path": "."}),
    ("Read a 200 MB file of one line", "read_file", {"path": "line"}),
    ("Read the end of that line", "read_file", {"path": "line", "column": 199_999_000}),
    ("Search that line", "search_files", {"path": "line", "query": "a"}),
    ("List a folder of 100,000 entries", "list_files", {"path": "many"}),
    ("Find names among them", "find_files", {"pattern": "*", "path": "many"}),
    ("A command prints nothing", "bash", {"command": "true"}),
    ("A command prints 1 GB", "bash", {"command": "yes | head -c 1000000000"}),
]


def make_input(workspace: Path) -> None:
    (workspace / "many").mkdir(parents=True)
    for number in range(100_000):
        (workspace / "many" / f"file-{number}").touch()
    (workspace / "line").write_bytes(b"a" * 200_000_000)


def peak_megabytes(base: Path, tool: str, arguments: dict[str, object]) -> float:
    """Returns the peak of tenon, or of the largest process that it started."""
    call = [str(BINARY), "call", "--mode", "auto", tool, json.dumps(arguments)]
    result = subprocess.run(
        ["/usr/bin/time", "--format=%M", *call],
        cwd=base / "work",
        env={"HOME": str(base), "PATH": "/usr/bin:/bin"},
        capture_output=True,
        check=True,
    )
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder)
        make_input(base / "work")
        peaks = [peak_megabytes(base, tool, arguments) for _, tool, arguments in CASES]
    print("| Work | Peak | Ratio to idle |\n|---|---|---|")
    for (name, _, _), peak in zip(CASES, peaks, strict=True):
        print(f"| {name} | {peak:.1f} MB | {peak / peaks[0]:.2f} |")


if __name__ == "__main__":
    main()
