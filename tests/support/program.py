"""Runs the real binary in a workspace, a home and an environment of the test's own."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pexpect

ROOT = Path(__file__).resolve().parents[2]
SANITIZER = os.environ.get("TENON_TEST_SANITIZER", "")  # The preset whose program is tested.
IS_SANITIZED = bool(SANITIZER)
BINARY = ROOT / "build" / SANITIZER / "bin/tenon"


@dataclass
class Finished:
    code: int
    out: str
    err: str

    def events(self, kind=None):
        events = [json.loads(line) for line in self.out.split("\n") if line]
        return [event for event in events if kind in (None, event["type"])]

    @property
    def done(self):
        last = self.events()[-1]
        assert last["type"] == "done"
        return last

    @property
    def notices(self):
        return [event["kind"] for event in self.events("notice")]

    @property
    def outcomes(self):
        return [step["outcome"] for step in self.done["steps"]]


class Tenon:
    def __init__(self, base):
        self.binary = BINARY
        self.workspace = base / "work"
        self.home = base / "home"
        self.outside = base / "outside"
        for folder in (self.workspace, self.home, self.outside):
            folder.mkdir()
        self.env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.timeout = 180 if IS_SANITIZED else 60
        self.wrapper = []  # A command that tenon is run under.
        self.popen_options = {}
        self._started = []
        # A sanitizer's report must not pass for an error that the test expects.
        self._reports = Path(tempfile.mkdtemp(prefix="tenon-reports-"))
        self._reports.chmod(0o777)

    def write(self, name, content=""):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.workspace / name).read_bytes()

    def has(self, name):
        return (self.workspace / name).exists()

    def start(self, *args, env=None, **options):
        """A value of None in `env` unsets the variable."""
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        defaults = {"cwd": self.workspace, "stdin": subprocess.DEVNULL, **pipes}
        process = subprocess.Popen(
            [*self.wrapper, self.binary, *args],
            env=self._environment(env),
            start_new_session=True,
            **{**defaults, **self.popen_options, **options},
        )
        self._started.append(process)
        return process

    def finish(self, process, stdin=None):
        out, err = process.communicate(stdin, timeout=self.timeout)
        return Finished(process.returncode, (out or b"").decode(), err.decode())

    def __call__(self, *args, stdin=b"", **options):
        process = self.start(*args, stdin=subprocess.PIPE, **options)
        return self.finish(process, stdin.encode() if isinstance(stdin, str) else stdin)

    def task(self, *flags, prompt="Do the task.", **options):
        return self("run", "--json", *flags, prompt, **options)

    def call(self, tool, /, *flags, **arguments):
        return self("call", *flags, tool, "-", stdin=json.dumps(arguments))

    def ok(self, tool, /, *flags, **arguments):
        """The result of a call that is allowed, and must succeed."""
        result = self.call(tool, "--allow", tool, *flags, **arguments)
        assert result.code == 0, result
        return result.out

    def fails(self, tool, /, *flags, **arguments):
        result = self.call(tool, "--allow", tool, *flags, **arguments)
        assert result.code == 1, result
        return result.out

    def terminal(self, *args, env=None, program=None, dimensions=(40, 200)):
        child = pexpect.spawn(
            str(program or self.binary),
            [str(arg) for arg in args],
            cwd=self.workspace,
            env=self._environment(env),
            encoding="utf-8",
            timeout=self.timeout,
            dimensions=dimensions,
        )
        child.delaybeforesend = None
        self._started.append(child)
        return child

    def close(self):
        for process in self._started:
            if isinstance(process, subprocess.Popen):
                process.kill()
                process.wait()
            else:
                process.kill(signal.SIGKILL)  # Only if it is still alive.
                process.wait()  # pexpect's own wait for a killed child is too short under load.
                process.close()
        reports = [report.read_text() for report in self._reports.iterdir()]
        shutil.rmtree(self._reports)
        # LeakSanitizer says only this if the kill above comes during its check.
        was_killed = re.compile(r"(==\d+==Unable to get registers from thread \d+\.\s*)+")
        reports = [report for report in reports if not was_killed.fullmatch(report)]
        assert not reports, reports[0]

    def _sanitizer_options(self):
        is_traced = "strace" in self.wrapper  # LeakSanitizer must trace the process itself.
        options = f"log_path={self._reports}/report:detect_leaks={int(not is_traced)}"
        return {f"{SANITIZER.upper()}_OPTIONS": options} if IS_SANITIZED else {}

    def _environment(self, changes):
        merged = {**self.env, **self._sanitizer_options(), **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}


def exit_code(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


def processes_with(text, part="cmdline"):
    """The ids of live processes that have `text` in their command line or environment."""
    found = []
    for path in Path("/proc").glob(f"[0-9]*/{part}"):
        try:
            if str(text).encode() in path.read_bytes().replace(b"\0", b" "):
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found
