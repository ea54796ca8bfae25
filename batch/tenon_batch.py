#!/usr/bin/env python3
"""Runs `tenon run --json` for each task of a JSONL file, on a Ray cluster."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from progress import say
from result_file import ResultFile, open_results
from task_file import InputError, Task, read_tasks


def number_in(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return number


def program(text: str) -> str:
    """Makes a path absolute for the workers. A bare name is searched for on each node's PATH."""
    return os.path.abspath(text) if "/" in text else text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "tasks",
        type=Path,
        help='JSONL: "prompt" and "workspace"; optionally "id", "flags", "check" and "attempts"',
    )
    add("results", type=Path, help="JSONL to append to; tasks that it already has are skipped")
    add("--address", help="The Ray cluster (default: one that Ray finds, or a new local one)")
    add("--tenon", type=program, default="tenon", metavar="PATH", help="The program on the nodes")
    add("--rerun-failed", action="store_true", help='Skip only the tasks whose status is "done"')
    for flag, low, high, default, meaning in (
        ("--jobs", 1, 10_000, 64, "Concurrent tasks, on all nodes together"),
        ("--per-cpu", 1, 1000, 8, "Tasks that may share one CPU"),
        ("--timeout", 1, 10_000_000, 3600, "Seconds for one run of a task"),
        ("--retries", 0, 100, 3, "Retries for a task whose worker or node dies"),
    ):
        text = f"{meaning} (default: {default})"
        add(flag, type=number_in(low, high), default=default, metavar="N", help=text)
    return parser.parse_args()


def run_unfinished(tasks: list[Task], results: ResultFile, arguments: argparse.Namespace) -> None:
    finished = {
        task_id
        for task_id, status in results.statuses.items()
        if status == "done" or (status != "interrupted" and not arguments.rerun_failed)
    }
    to_run = [task for task in tasks if task.id not in finished]
    say(f"{len(to_run)} to run, {len(tasks) - len(to_run)} skipped as finished")
    if not to_run:
        return
    try:
        import cluster  # Imported late, so that bad input is reported before Ray loads.
    except ModuleNotFoundError as error:
        requirements = Path(__file__).with_name("requirements.txt")
        raise InputError(f"{error}; run: pip install -r {requirements}") from None
    options = cluster.Options(
        arguments.tenon, arguments.jobs, arguments.per_cpu, arguments.timeout, arguments.retries
    )
    with cluster.connected(arguments.address):
        cluster.Run(to_run, options, results).finish()


def summarise(tasks: list[Task], results: ResultFile) -> bool:
    """Returns whether every task is done, by this run or an earlier one."""
    counts = Counter(results.statuses.get(task.id, "left") for task in tasks)
    say(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    if counts.keys() - {"done", "left", "interrupted"}:
        say("--rerun-failed reruns the tasks that are not done")
    return counts["done"] == len(tasks)


def run(arguments: argparse.Namespace) -> int:
    tasks = read_tasks(arguments.tasks)
    with open_results(arguments.results) as results:
        try:
            run_unfinished(tasks, results, arguments)
        except KeyboardInterrupt:
            summarise(tasks, results)
            raise
        return 0 if summarise(tasks, results) else 1


def main() -> int:
    try:
        return run(parse_arguments())
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError) as error:
        for line in error.args if isinstance(error, InputError) else [error]:
            say(f"error: {line}")
        return 2


if __name__ == "__main__":
    sys.exit(main())
