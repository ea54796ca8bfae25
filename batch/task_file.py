"""Reads and checks the tasks file."""

import codecs
import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

KEYS = ("id", "prompt", "workspace", "flags", "check", "attempts")
MAX_ERRORS_SHOWN = 20


class InputError(Exception):
    """A problem that the user can fix. Each argument is one line of the message."""


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    workspace: str  # Absolute, and the same on every node.
    flags: list[str]


def read_tasks(path: Path) -> list[Task]:
    tasks: list[Task] = []
    faults: list[str] = []
    line_of: dict[str, int] = {}
    folder = path.absolute().parent
    # Split as bytes, since text would also be split at a U+2028 inside a string.
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        line = line.removeprefix(codecs.BOM_UTF8)  # On any line, since files get concatenated.
        if not line.strip():
            continue
        try:
            task = parse_task(parse_object(line), folder)
            if (first := line_of.setdefault(task.id, number)) != number:
                raise ValueError(f'repeats the task of line {first}; give each its own "id"')
            tasks.append(task)
        except ValueError as fault:
            faults.append(f"{path}:{number}: {fault}")
    if len(faults) > MAX_ERRORS_SHOWN:
        faults[MAX_ERRORS_SHOWN:] = [f"and {len(faults) - MAX_ERRORS_SHOWN} more"]
    if faults or not tasks:
        raise InputError(*faults or [f"{path} has no tasks"])
    return tasks


def parse_object(line: bytes) -> dict[str, object]:
    try:
        fields = json.loads(line.decode())
    except UnicodeDecodeError:
        raise ValueError("not UTF-8; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} (column {error.colno})") from None
    if not isinstance(fields, dict):
        raise ValueError("each line must be one JSON object")
    return fields


def parse_task(fields: dict[str, object], folder: Path) -> Task:
    for key in fields:
        if key not in KEYS:
            raise ValueError(f'unknown key "{key}"; the keys are {", ".join(KEYS)}')
    prompt = checked_text(fields.get("prompt"), '"prompt"')
    workspace = checked_text(fields.get("workspace"), '"workspace"')
    if workspace.startswith("~"):
        raise ValueError('"workspace" starts with ~, which differs by node; give the whole path')
    flags = checked_flags(fields.get("flags", [])) + check_flags(fields)
    digest = hashlib.sha256(json.dumps([prompt, workspace, flags]).encode()).hexdigest()
    task_id = checked_text(fields.get("id", digest[:16]), '"id"')
    return Task(task_id, prompt, os.path.normpath(folder / workspace), flags)


def check_flags(fields: dict[str, object]) -> list[str]:
    flags = []
    if "check" in fields:
        flags += ["--check", checked_text(fields["check"], '"check"')]
    if "attempts" in fields:
        if type(attempts := fields["attempts"]) is not int or attempts < 1:
            raise ValueError('"attempts" must be a whole number, from 1')
        flags += ["--attempts", str(attempts)]
    return flags


def checked_flags(value: object) -> list[str]:
    if not isinstance(value, list):
        raise ValueError('"flags" must be a list of strings, such as ["--mode", "auto"]')
    flags = [checked_text(flag, 'each of "flags"') for flag in value]
    if any(flag.startswith(("-C", "--workspace")) for flag in flags):
        raise ValueError('"flags" can\'t set the workspace; use "workspace"')
    return flags


def checked_text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{name} must be given as a string that is not blank")
    if "\0" in value or value.encode(errors="ignore").decode() != value:
        raise ValueError(f"{name} has a NUL or half of a surrogate pair")
    return value
