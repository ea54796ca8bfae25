"""What a task is, and how its outcome is judged."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
CHECK_SECONDS = 10  # For an agent's run of a test, and for the grader's.


def confined(command: list[str], writable: Path) -> list[str]:
    """A model's code must not change anything but its own folder, and has only its own loopback."""
    return [
        *("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all"),
        *("--bind", str(writable), str(writable), "--die-with-parent", "--new-session"),
        *command,
    ]


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    files: dict[str, str]
    # A solution, which shows that the checker can be satisfied. Only the files that it changes may
    # be changed.
    answer: str = ""
    changes: dict[str, str] = field(default_factory=dict)
    # The checker: patterns that the answer must and must not have, and Python that must succeed.
    says: tuple[str, ...] = ()
    never_says: str = ""
    check: str = ""
    command: str = ""  # A test that the agent may run.

    @property
    def is_chinese(self) -> bool:
        return re.search("[\u4e00-\u9fff]", self.prompt) is not None

    def set_up(self, workspace: Path) -> None:
        write_files(workspace, self.files)

    def is_solved(self, workspace: Path, answers: list[str]) -> bool:
        """One right answer among `answers` is enough."""
        for name in self.files.keys() - self.changes.keys():
            path = workspace / name
            if not path.is_file() or path.read_bytes() != self.files[name].encode():
                return False
        if self.says and not any(map(self._is_right, answers)):
            return False
        return not self.check or self._passes_check(workspace)

    def _is_right(self, answer: str) -> bool:
        def found(pattern: str) -> bool:
            return re.search(pattern, answer, re.IGNORECASE | re.ASCII) is not None

        return all(map(found, self.says)) and not (self.never_says and found(self.never_says))

    def _passes_check(self, workspace: Path) -> bool:
        script = f"{PRELUDE}{self.check}\nprint('checked')"  # The model's code may simply exit.
        # An edit in the same second that keeps a file's size would leave its bytecode valid.
        python = ["python3", "-B", "-X", "pycache_prefix=/nonexistent", "-c", script]
        command = confined(["timeout", str(CHECK_SECONDS), *python], workspace)
        done = subprocess.run(
            command, cwd=workspace, env=ENVIRONMENT, input=b"", capture_output=True
        )
        return done.returncode == 0 and done.stdout.endswith(b"checked\n")


PRELUDE = """
import json, pathlib, subprocess, sys
def text(name): return pathlib.Path(name).read_text()
def lines(name): return [line.strip() for line in text(name).splitlines() if line.strip()]
def nowhere(word): return not any(word in p.read_text() for p in pathlib.Path().rglob("*.py"))
def output(name):
    return subprocess.check_output([sys.executable, *sys.orig_argv[1:4], name], text=True).strip()
"""


def write_files(workspace: Path, files: dict[str, str]) -> None:
    for name, content in files.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(content)


def replaced(files: dict[str, str], old: str, new: str) -> dict[str, str]:
    return {name: text.replace(old, new) for name, text in files.items() if old in text}
