"""Reads HumanEvalFix and EditEval from their authors' JSONL files, and splits each into two parts.

HumanEvalFix is from Muennighoff et al., "OctoPack". EditEval is from Li et al., "InstructCoder".
"""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from task import Task, write_files

FILE = "solution.py"
TEST_PART_SIZES = {"Python": 30, "EditEval": 20}  # By the start of the tasks' ids.


def bug_to_fix(row: dict[str, Any]) -> Task:
    test = f"from solution import *\n\n\n{row['test'].strip()}\n"
    return Task(
        row["task_id"],
        f"The function {row['entry_point']} in {FILE} has a bug. Fix it.",
        {FILE: row["prompt"].lstrip("\n") + row["buggy_solution"], "test_solution.py": test},
        changes={FILE: row["prompt"] + row["canonical_solution"]},
        check=f"exec({test!r}, {{}})",
        command="python3 test_solution.py",
    )


def edit_to_make(row: dict[str, Any]) -> Task:
    def file_with(code: str) -> dict[str, str]:
        return {FILE: (row.get("context") or "{{Code}}").replace("{{Code}}", code).strip() + "\n"}

    test = f"\n{row['test']}\ncheck()"
    return Task(
        row["task_id"],
        f"Edit {FILE}. {row['instruction'].strip()}",
        file_with(row["input"]),
        changes=file_with(row["output"]),
        check=f"exec(text({FILE!r}) + {test!r}, {{'__name__': 'solution'}})",
    )


def has_sound_grader(task: Task) -> bool:
    """The unchanged file must fail, and the given answer must pass."""
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        workspace = Path(folder)
        task.set_up(workspace)
        if task.is_solved(workspace, []):
            return False
        write_files(workspace, task.changes)
        return task.is_solved(workspace, [])


def read_part(path: Path, part: str) -> Iterator[Task]:
    """The order is that of the ids' hashes, and the test part comes first in it."""
    rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    rows.sort(key=lambda row: hashlib.sha256(row["task_id"].encode()).digest())
    size = TEST_PART_SIZES[rows[0]["task_id"].partition("/")[0]]
    tasks = (bug_to_fix(row) if "buggy_solution" in row else edit_to_make(row) for row in rows)
    sound = filter(has_sound_grader, tasks)
    return islice(sound, size) if part == "test" else islice(sound, size, None)
