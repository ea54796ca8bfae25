"""Prints a line for each result on standard error and, on a terminal, a status line."""

import os
import sys
import time
from contextlib import suppress
from datetime import timedelta

from on_node import Result

MAX_LINE = 300
ERASE_LINE = "\r\x1b[K"


def is_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def write(text: str) -> None:
    with suppress(OSError):  # Ctrl-C also kills a `| tee`, but results must still be saved.
        os.write(sys.stderr.fileno(), text.encode())


def say(text: str) -> None:
    """Prints one line, and escapes control characters that could affect the terminal."""
    visible = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    write(f"{ERASE_LINE if is_terminal() else ''}{visible}\n")


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._finished = 0
        self._not_done = 0
        self._started = time.monotonic()

    def show_result(self, task_id: str, result: Result) -> None:
        self._finished += 1
        self._not_done += result.status != "done"
        place = f" ({result.node}, {result.seconds:.1f} s)" if result.node else ""
        cause = f": {' '.join(result.error['message'].split())}" if result.error else ""
        say(f"[{self._finished}/{self._total}] {result.status} {task_id}{place}{cause}"[:MAX_LINE])

    def show_status(self, in_flight: int) -> None:
        if not is_terminal():
            return
        elapsed = timedelta(seconds=int(time.monotonic() - self._started))
        counts = f"{self._finished}/{self._total} finished, {self._not_done} not done"
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        write(ERASE_LINE + f"{counts}, {in_flight} running, {elapsed}"[: width - 1])
