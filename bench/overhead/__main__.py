"""Interleaves the cases, so that a change in the machine's load affects every agent equally."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from overhead import cases, report
from overhead.agents import ROOT, ClaudeCode, Codex
from overhead.crowd import crowd

CASES = {
    "answer": cases.one_answer,
    "read": cases.reading_steps,
    "echo": cases.echo_steps,
    "folder": cases.folder_steps,
    "memory": cases.long_task,
    "search": cases.search,
    "undo": cases.look_at_linux,
    "resume": cases.resume,
    "crowd": crowd,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/overhead/run", description="Only a complete run updates docs/."
    )
    parser.add_argument("--only", nargs="+", choices=CASES, help="run only these cases")
    parser.add_argument("--no-peers", action="store_true", help="skip Codex and Claude Code")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(dir=ROOT / "build/bench") as folder:
        bench = cases.Bench(Path(folder), [] if arguments.no_peers else [Codex, ClaudeCode])
        versions = {agent.name: agent.version() for agent in bench.agents}
        for number in range(1, arguments.rounds + 1):
            for name in arguments.only or CASES:
                print(f"run {number} of {arguments.rounds}: {name}", file=sys.stderr)
                CASES[name](bench)
    figures = {
        work: {who: statistics.median(values) for who, values in samples.items()}
        for work, samples in bench.samples.items()
    }
    text = report.markdown(figures, versions, arguments.rounds)
    print(text)
    if not arguments.only and not arguments.no_peers:
        report.replace_in(ROOT / "docs/benchmarks.md", text)
        report.draw(figures, ROOT / "docs/overhead.svg")


main()
