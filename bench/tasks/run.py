"""Runs agents on tasks, with the model that the LLM_ variables name, and prints a table.

Each result is one line of RESULTS, with the agent's steps. What is there already is not run again.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from dataclasses import asdict
from itertools import islice, product
from pathlib import Path
from typing import Any

from agents import AGENTS, HERE, Launcher
from held_out_tasks import HELD_OUT
from public_tasks import read_part
from report import table
from task import Task
from tuning_tasks import TUNING

SMALL = {"tuning": TUNING, "test": HELD_OUT}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("results", type=Path)
    add("--agents", nargs="*", choices=AGENTS, default=AGENTS[:1], help="if empty, only print")
    add(
        "--sets", nargs="+", default=["small"], metavar="SET", help="small, or a public set's JSONL"
    )
    add("--parts", nargs="+", choices=SMALL, default=["tuning"])
    add("--tasks", nargs="+", default=[""], metavar="PART", help="tasks with PART in their name")
    add("--limit", type=int, help="only so many tasks of each set and part")
    add("--tries", type=int, default=5, help="for a task whose test the agent may run")
    add("--max-steps", type=int, default=8)
    add("--max-tokens", type=int, default=700, help="the limit for one reply")
    add("--tenon", type=Path, default=HERE.parents[1] / "build/bin/tenon")
    options = parser.parse_args()
    if "small" in options.sets and {"plain", "aider"} & set(options.agents):
        parser.error("plain and aider take only the public sets")
    return options


def read_results(path: Path) -> list[dict[str, Any]]:
    """Drops a last line that a killed run left unfinished."""
    with path.open("a+b") as file:
        file.seek(0)
        lines = [line for line in file if line.endswith(b"\n")]
        file.truncate(sum(map(len, lines)))
    return [json.loads(line) for line in lines]


def chosen_tasks(options: argparse.Namespace) -> list[tuple[str, Task]]:
    """Each with the name of its set and part."""
    chosen = []
    for source, part in product(options.sets, options.parts):
        tasks = SMALL[part] if source == "small" else read_part(Path(source), part)
        wanted = (task for task in tasks if any(word in task.name for word in options.tasks))
        chosen += [(f"{Path(source).stem}, {part}", task) for task in islice(wanted, options.limit)]
    return sorted(chosen, key=lambda pair: pair[1].is_chinese)  # A language has its own prefix.


def measure(launcher: Launcher, agent: str, task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        workspace = Path(home) / "project"
        task.set_up(workspace)
        began = time.monotonic()
        outcome = launcher.run(agent, task, workspace)
        seconds = round(time.monotonic() - began, 1)
        solved = task.is_solved(workspace, outcome.answers)
    return {
        "agent": agent,
        "task": task.name,
        "solved": solved,
        "seconds": seconds,
        **asdict(outcome),
    }


def record(path: Path, row: dict[str, Any]) -> None:
    with path.open("a") as file:
        file.write(json.dumps(row, ensure_ascii=False) + "\n")
    verdict = "solved" if row["solved"] else "failed"
    print(row["agent"], row["task"], verdict, f"in {row['seconds']} s", file=sys.stderr)


def settings_of(options: argparse.Namespace) -> dict[str, Any]:
    """What must be the same for results to be compared."""
    limits = {name: getattr(options, name) for name in ("tries", "max_steps", "max_tokens")}
    return {"model": os.environ.get("LLM_MODEL_ID"), **limits}


def main() -> None:
    options = parse_arguments()
    launcher = Launcher(
        options.tenon.absolute(),
        Path(sys.executable),
        options.max_steps,
        options.max_tokens,
        options.tries,
    )
    earlier = read_results(options.results)
    done = {(row["agent"], row["task"]) for row in earlier}
    tasks = chosen_tasks(options) if options.agents else []
    settings = settings_of(options)
    if tasks and (others := [row["settings"] for row in earlier if row["settings"] != settings]):
        sys.exit(f"{options.results} has results for {others[0]}. Use another file for {settings}.")
    for agent, (name, task) in product(options.agents, tasks):
        if (agent, task.name) not in done:
            result = measure(launcher, agent, task)
            record(options.results, {"set": name, "settings": settings, **result})
    print(table(read_results(options.results)))


if __name__ == "__main__":
    main()
