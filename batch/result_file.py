"""The append-only results file. It has one line per result, and one writer at a time."""

import fcntl
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

from on_node import Result
from task_file import InputError, Task, parse_object

VERSION = 1
LINE_START = b'{"version": %d,' % VERSION
# JSON allows these unescaped, but some control a terminal, and some are read as line breaks.
NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class ResultFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.statuses: dict[str, str] = {}  # The latest, by task id.
        self._load()

    def append(self, task: Task, result: Result) -> None:
        record = {"version": VERSION, "id": task.id, "workspace": task.workspace, **asdict(result)}
        line = json.dumps(record, ensure_ascii=False)
        line = NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
        self._file.write(f"{line}\n".encode())
        self._file.flush()
        os.fsync(self._file.fileno())
        self.statuses[task.id] = result.status

    def _load(self) -> None:
        self._file.seek(0)
        line = b"\n"
        for number, line in enumerate(self._file, 1):
            try:
                self._remember(line)
            except ValueError as fault:
                if not is_truncated(line):
                    raise InputError(f"{self._file.name}:{number}: {fault}") from None
                self._file.truncate(self._file.tell() - len(line))
                return
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _remember(self, line: bytes) -> None:
        if not line.strip():
            return
        record = parse_object(line)
        if not {"version", "id", "status"} <= record.keys():
            raise ValueError("not a result; name a new file, or one that this driver wrote")
        if record["version"] != VERSION:
            raise ValueError(f"has version {record['version']}, and this driver reads {VERSION}")
        self.statuses[str(record["id"])] = str(record["status"])


def is_truncated(line: bytes) -> bool:
    """Whether this is a result line that a crash truncated. Any other text must be kept."""
    start = line.rstrip(b"\0")[: len(LINE_START)]  # A power failure can leave zeros.
    return not line.endswith(b"\n") and LINE_START.startswith(start)


@contextmanager
def open_results(path: Path) -> Iterator[ResultFile]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} must be a regular file, since a restart reads it")
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another driver is writing {path}; wait for it to end") from None
        yield ResultFile(file)
