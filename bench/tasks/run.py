"""Runs agents on the tasks, with the model that the LLM_ variables name, and prints a table.

Each result is one line of RESULTS, with the agent's steps. What is there already is not run again.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

from agents import AGENTS, HERE, Launcher
from held_out_tasks import HELD_OUT
from task import Task
from tuning_tasks import TUNING

SETS = {"tuning": TUNING, "held-out": HELD_OUT}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("results", type=Path)
    add("--agents", nargs="*", choices=AGENTS, default=AGENTS, help="if empty, only print results")
    add("--sets", nargs="+", choices=SETS, default=list(SETS))
    add("--tasks", nargs="+", default=[""], metavar="PART", help="tasks with PART in their name")
    add("--runs", type=int, default=1)
    add("--jobs", type=int, default=1, help="concurrent tasks, if the server supports that")
    add("--max-steps", type=int, default=10)
    add("--max-tokens", type=int, default=300, help="the limit for one reply")
    add("--mini-repeats", type=int, default=0, metavar="N", help="end mini after N equal replies")
    add("--model", action="append", default=[], metavar="AGENT=ID", help="one agent's model")
    add("--tenon", type=Path, default=HERE.parents[1] / "build/bin/tenon")
    return parser.parse_args()


def read_results(path: Path) -> list[dict[str, Any]]:
    """Drops a last line that a killed run left unfinished."""
    with path.open("a+b") as file:
        file.seek(0)
        lines = [line for line in file if line.endswith(b"\n")]
        file.truncate(sum(map(len, lines)))
    return [json.loads(line) for line in lines]


def attempt(launcher: Launcher, agent: str, run: int, task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        workspace = Path(home) / "project"
        task.set_up(workspace)
        outcome = launcher.run(agent, task.prompt, workspace)
        solved = task.is_solved(workspace, outcome.answers)
    return {"agent": agent, "run": run, "task": task.name, "solved": solved, **asdict(outcome)}


def record(path: Path, row: dict[str, Any]) -> None:
    with path.open("a") as file:
        file.write(json.dumps(row, ensure_ascii=False) + "\n")
    print(row["agent"], row["task"], "solved" if row["solved"] else "failed", file=sys.stderr)


def print_table(results: list[dict[str, Any]]) -> None:
    print(
        "| Agent | Tasks | Solved | Steps | Tokens read | Tokens written |"
        + "\n"
        + "|---" * 6
        + "|"
    )
    for agent, (name, tasks) in product(AGENTS, SETS.items()):
        names = {task.name for task in tasks}
        rows = [row for row in results if row["agent"] == agent and row["task"] in names]
        if not rows:
            continue
        solved = sum(row["solved"] for row in rows)
        steps, read, written = (
            mean(row[key] for row in rows) for key in ("steps", "input_tokens", "output_tokens")
        )
        print(
            f"| {agent} | {name} | {solved} of {len(rows)} "
            f"| {steps:.1f} | {read:,.0f} | {written:.0f} |"
        )


def main() -> None:
    options = parse_arguments()
    models = dict(pair.split("=", 1) for pair in options.model)
    launcher = Launcher(
        options.tenon.absolute(),
        Path(sys.executable),
        options.max_steps,
        options.max_tokens,
        options.mini_repeats,
        models,
    )
    tasks = [task for name in options.sets for task in SETS[name]]
    tasks = [task for task in tasks if any(part in task.name for part in options.tasks)]
    tasks.sort(key=lambda task: task.is_chinese)  # A change of language changes tenon's prompt.
    done = {(row["agent"], row["run"], row["task"]) for row in read_results(options.results)}
    plan = product(options.agents, range(options.runs), tasks)
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = [
            pool.submit(attempt, launcher, agent, run, task)
            for agent, run, task in plan
            if (agent, run, task.name) not in done
        ]
        try:
            for finished in as_completed(rows):
                record(options.results, finished.result())
        finally:
            pool.shutdown(cancel_futures=True)
    print_table(read_results(options.results))


if __name__ == "__main__":
    main()
