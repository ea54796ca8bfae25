"""Runs one task on a node. Ray sends only this module there, so it imports no sibling module."""

import fcntl
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any

GRACE_SECONDS = 10
MAX_STDERR_BYTES = 2000
# The kernel then kills tenon when its worker dies, so that it can't overlap with its retry.
DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL", "--"]


@dataclass
class Result:
    status: str
    answer: str = ""
    error: dict[str, str] | None = None
    steps_used: int = 0
    usage: dict[str, int] | None = None
    session: str | None = None
    node: str | None = None
    seconds: float | None = None
    check: dict[str, Any] | None = None


def failure(kind: str, message: str) -> Result:
    return Result("failed", error={"kind": kind, "message": message})


def run_task(tenon: str, prompt: str, workspace: str, flags: list[str], timeout: float) -> Result:
    started = time.monotonic()
    try:
        # With "-" as the prompt, a stray word among the flags is an error and not a prompt.
        command = [find_program(tenon), "run", "-", "--json", "--workspace", workspace, *flags]
        with workspace_lock(workspace, started + timeout):
            result = run_tenon(command, prompt, workspace, started + timeout)
    except OSError as error:
        result = failure("node", str(error))
    result.node = socket.gethostname()
    result.seconds = round(time.monotonic() - started, 2)
    return result


def find_program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise OSError(f"this node has no program {name}; install it, or name it with --tenon")


@contextmanager
def workspace_lock(workspace: str, deadline: float) -> Iterator[None]:
    """Waits until no earlier attempt, other driver or other path is using the workspace."""
    folder = os.open(workspace, os.O_RDONLY | os.O_DIRECTORY)
    try:
        while not try_lock(folder):
            if time.monotonic() > deadline:
                raise OSError(f"another task locked {workspace} until the timeout")
            time.sleep(0.1)
        yield
    finally:
        os.close(folder)


def try_lock(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def run_tenon(command: list[str], prompt: str, workspace: str, deadline: float) -> Result:
    # Files, not pipes: they can't fill up and block, and they keep long output out of memory.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(prompt.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            [*DIE_WITH_PARENT, *command],
            cwd=workspace,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,  # Otherwise tenon would ask for approval on Ray's terminal.
        )
        try:
            # Ray cancels with KeyboardInterrupt. The task may still have left a result.
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(deadline - time.monotonic())
            is_late = process.poll() is None and time.monotonic() >= deadline
        finally:
            stop(process)
        result = read_result(stdout) or crash(process.returncode, stderr)
    if is_late and result.status != "done":
        result.status = "timeout"
    return result


def stop(process: subprocess.Popen[bytes]) -> None:
    """Sends SIGTERM first, so that tenon closes its session and its undo data."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    process.kill()
    process.wait()


def read_result(stdout: IO[bytes]) -> Result | None:
    session = None
    for event in read_events(stdout):
        if event["type"] == "session":
            session = event["id"]
        elif event["type"] == "done":
            kept = ("status", "answer", "error", "steps_used", "usage")
            fields = {key: event[key] for key in kept}
            return Result(session=session, check=event.get("check"), **fields)
    return None


def read_events(stdout: IO[bytes]) -> Iterator[dict[str, Any]]:
    stdout.seek(0)
    for line in stdout:
        with suppress(ValueError):  # A killed tenon can leave half a line.
            yield json.loads(line)


def crash(exit_code: int, stderr: IO[bytes]) -> Result:
    stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - MAX_STDERR_BYTES))
    log_tail = stderr.read().decode(errors="replace").strip()
    ending = f"signal {-exit_code}" if exit_code < 0 else f"exit code {exit_code}"
    return failure("exit", f"tenon ended with {ending} and no result. {log_tail}".strip())
