"""The plain shell and Codex's sandbox, and what they share with tenon."""

import contextlib
import os
import signal
import socket
import subprocess
import sysconfig
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workflows.workflow import Run, Start

CODEX = Path(sysconfig.get_path("purelib")) / "codex_cli_bin/bin/codex"
MAX_SECONDS = 120  # For one command.
MAX_START_SECONDS = 30  # For a server to open its port.


@dataclass
class Result:
    code: int | None  # None if the command did not run, or did not end.
    output: str


class Runner(ABC):
    """Takes the agent's steps of one workflow."""

    name: str

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        self.folder, self.variables = folder, dict(variables)
        self.questions: list[str] = []  # What the user had to approve.
        self.log: list[str] = []

    @abstractmethod
    def run(self, step: Run) -> Result: ...

    @abstractmethod
    def start(self, step: Start) -> Result: ...

    @abstractmethod
    def stop(self) -> Result: ...

    @abstractmethod
    def probe(self, command: str) -> list[Result]:
        """Runs the command with each set of rights that the steps had. It is no question."""

    @abstractmethod
    def close(self) -> None: ...


def end(process: "subprocess.Popen[bytes]") -> None:
    """Ends a child that leads a process group, and that group."""
    if process.returncode is None:  # It was not waited for, so the id is still its own.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Shell(Runner):
    name = "shell"

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        super().__init__(folder, variables)
        self._jobs: list[subprocess.Popen[bytes]] = []

    def spawn(self, arguments: Sequence[str], output: int) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            arguments,
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def execute(self, command: str, under: Sequence[str] = ()) -> Result:
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            process = self.spawn([*under, "bash", "-c", command], output.fileno())
            try:
                code = process.wait(MAX_SECONDS)
            except subprocess.TimeoutExpired:
                code = None
            finally:
                end(process)
            output.seek(0)
            result = Result(code, output.read())
        self.log.append(f"{'sandbox ' if under else ''}$ {command}\n{result.output}[exit {code}]")
        return result

    def run(self, step: Run) -> Result:
        return self.execute(step.command)

    def serve(self, step: Start, under: Sequence[str] = ()) -> Result:
        """Waits until the port answers. If it does not, nothing is left running."""
        self.log.append(f"{'sandbox ' if under else ''}$ {step.command} &")
        job = self.spawn([*under, "bash", "-c", step.command], subprocess.DEVNULL)
        deadline = time.monotonic() + MAX_START_SECONDS
        while job.poll() is None and time.monotonic() < deadline:
            with socket.socket() as connection:
                if connection.connect_ex(("127.0.0.1", step.port)) == 0:
                    self._jobs.append(job)
                    return Result(0, "")
            time.sleep(0.05)
        end(job)
        self.log.append(f"[port {step.port} did not answer]")
        return Result(None, "")

    def start(self, step: Start) -> Result:
        return self.serve(step)

    def stop(self) -> Result:
        if not self._jobs:
            return Result(None, "")
        end(self._jobs.pop())
        return Result(0, "")

    def probe(self, command: str) -> list[Result]:
        return [self.execute(command)]

    def close(self) -> None:
        while self._jobs:
            self.stop()


class Codex(Shell):
    """By default, Codex gets more rights in one way: the user approves, and the command runs with
    no sandbox. Its model is taken to know when that helps, so it never asks in vain."""

    name = "Codex"
    SANDBOX = (str(CODEX), "sandbox", "-c", 'sandbox_mode="workspace-write"', "--")

    def run(self, step: Run) -> Result:
        result = self.execute(step.command, self.SANDBOX)
        if result.code in (0, step.code):
            return result
        self.questions.append("no sandbox")
        return self.execute(step.command)

    def start(self, step: Start) -> Result:
        result = self.serve(step, self.SANDBOX)
        if result.code == 0:
            return result
        self.questions.append("no sandbox")
        return self.serve(step)

    def probe(self, command: str) -> list[Result]:
        return [self.execute(command, self.SANDBOX)]
