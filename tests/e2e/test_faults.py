"""What breaks under a running task gives a clear error in bounded memory, and the session resumes.

Time is bounded by the limit that every run of the program has here.
"""

import contextlib
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.model_server import ModelServer, Raw
from support.program import IS_SANITIZED, ROOT, wait_until
from support.streams import Reply, call, chunk, frame

pytestmark = pytest.mark.threads

DEEP = "[" * 100_000 + "]" * 100_000
MEMORY = 400_000_000


@pytest.fixture(autouse=True)
def bounded_memory(tenon):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))

    if not IS_SANITIZED:  # A sanitizer reserves terabytes.
        tenon.popen_options["preexec_fn"] = limit


def first_step():
    return call("bash", command="echo first $((6 * 7))")


def assert_resumes(tenon, *flags):
    """With the first step, and with a request that a strict service takes."""
    with ModelServer() as server:
        server.says(call("bash", command="echo again > again; cat again"), "Resumed.")
        url = ("--base-url", f"{server.url}/v1", "-m", "scripted")
        run = tenon.task("--continue", "--mode", "auto", *url, *flags, prompt="Go on.")
    assert (run.code, server.rejections, run.done["answer"]) == (0, [], "Resumed."), run
    results = server.requests[-1].results()
    assert results[0] == "first 42\n" and results[-1].endswith("again\n")


class SmallDisk:
    """A file system of its own at a folder, in a mount namespace that tenon then runs in."""

    def __init__(self, tenon, folder):
        script = 'mount -t tmpfs -o size=2m none "$0" && echo && exec cat'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline() == b"\n"
        self.folder = Path(f"/proc/{self._holder.pid}/root{folder}")
        self._mounted_at = folder
        self._enter = ["nsenter", f"-t{self._holder.pid}", "-U", "-m", "--preserve-credentials"]
        tenon.wrapper = [*self._enter, "env", "-C", tenon.workspace]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._holder.communicate()

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.folder / "filler").write_bytes(bytes(3_000_000))

    def free(self):
        (self.folder / "filler").unlink()

    def remount(self, option):
        command = [*self._enter, "mount", "-o", f"remount,{option}", self._mounted_at]
        subprocess.run(command, check=True)


def after(fault, reply):
    """A step of the script, before which something happens."""

    def step(_):
        fault()
        return reply

    return step


def test_a_full_disk_under_the_session(tenon, model):
    tenon.write("f", "old")
    with SmallDisk(tenon, tenon.home) as disk:
        model.says(first_step(), after(disk.fill, call("write_file", path="f", content="x" * 9000)))
        run = tenon.task("--mode", "auto")
        assert run.code == 1 and run.done["error"]["kind"] == "storage"
        assert "No space left" in run.done["error"]["message"] and tenon.read("f") == b"old"
        disk.free()
        assert_resumes(tenon)


def test_a_full_disk_under_undo_stops_the_call_that_it_cannot_cover(tenon, model):
    def add_what_does_not_fit():
        tenon.write("large", os.urandom(5_000_000))

    with SmallDisk(tenon, tenon.home):
        model.says(first_step(), after(add_what_does_not_fit, call("bash", command="rm large")))
        model.says("It failed.")
        run = tenon.task("--mode", "auto")
        assert run.outcomes == ["executed", "failed"] and tenon.has("large")
        assert "disk is full" in run.events("tool_result")[1]["content"]
        (tenon.workspace / "large").unlink()
        assert_resumes(tenon)


@pytest.mark.parametrize("cause", ["No space left", "Read-only file system"])
def test_a_workspace_that_takes_no_more(tenon, model, cause):
    with SmallDisk(tenon, tenon.workspace) as disk:
        (disk.folder / "f").write_text("old")
        fault, repair = (disk.fill, disk.free)
        if cause.startswith("Read-only"):
            fault, repair = (lambda: disk.remount("ro"), lambda: disk.remount("rw"))
        model.says(first_step(), after(fault, call("write_file", path="f", content="x" * 9000)))
        model.says(call("edit_file", path="f", old_text="old", new_text="x" * 9000))
        model.says(call("bash", command="echo new > g"), call("read_file", path="f"), "It failed.")
        *failures, read = tenon.task("--mode", "auto").events("tool_result")[1:]
        assert [cause in failure["content"] for failure in failures] == [True] * 3, failures
        assert read["content"] == "old"
        repair()
        assert_resumes(tenon)


@pytest.mark.parametrize("is_made_again", [False, True])
@pytest.mark.parametrize(
    "reply",
    [
        call("read_file", path="f"),
        call("list_files"),
        call("search_files", query="old"),
        call("write_file", path="f", content="new"),
        call("bash", command="echo new > f"),
    ],
    ids=lambda reply: reply.calls[0][0],
)
def test_a_deleted_workspace(tenon, model, reply, is_made_again):
    def delete():
        shutil.rmtree(tenon.workspace)
        if is_made_again:
            tenon.workspace.mkdir()

    tenon.write("f", "old")
    model.says(first_step(), after(delete, reply), "It failed.")
    result = tenon.task("--mode", "auto").events("tool_result")[1]
    assert result["outcome"] == "failed" and "was deleted" in result["content"]
    tenon.workspace.mkdir(exist_ok=True)
    assert not tenon.has("f")
    (record,) = tenon.home.rglob("sessions/*.jsonl")
    saved = record.read_bytes()
    assert "no session" in tenon.task("--continue").err  # The new folder is another workspace.
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_bytes(saved)
    assert_resumes(tenon)


@pytest.mark.parametrize("flags", [["--json"], []])
def test_a_reader_that_leaves_stops_the_task(tenon, model, flags):
    touch = Reply("Now this.\n", [("bash", {"command": "touch unseen"})])
    model.says(first_step(), after(lambda: process.stdout.close(), touch), "Done.")
    process = tenon.start("run", "--mode", "auto", *flags, "Go.")
    assert process.wait(tenon.timeout) == 1
    assert b"Standard output could not be written" in process.stderr.read()
    assert not flags or not tenon.has("unseen")
    assert_resumes(tenon)


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_an_output_that_takes_nothing(tenon, model, redirection):
    model.says(first_step(), "The answer.")
    tenon.wrapper = ["sh", "-c", f'exec "$@" {redirection}', "sh"]
    run = tenon("run", "--mode", "auto", "Go.")
    assert run.code == 1 and "Standard output could not be written" in run.err
    tenon.wrapper = []
    assert_resumes(tenon)


def descendants(pid):
    children = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It has just ended.
            children += map(int, (thread / "children").read_text().split())
    return [found for child in children for found in (child, *descendants(child))]


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
@pytest.mark.parametrize("which", [0, -1], ids=["of the session", "of the command"])
def test_a_killed_supervisor(tenon, model, tier, which):
    flags = ("--mode", "auto", "--allow", "bash", "--sandbox", tier)
    command = "sleep 600 & : > started; wait"  # No process ends while they are listed.
    model.says(first_step(), call("bash", command=command), "It failed.")
    process = tenon.start("run", "--json", *flags, "Go.")
    wait_until(lambda: tenon.has("started"))
    own = descendants(process.pid)
    supervisors = [pid for pid in own if Path(f"/proc/{pid}/comm").read_text() == "supervisor\n"]
    os.kill(supervisors[which], signal.SIGKILL)
    result = tenon.finish(process).events("tool_result")[1]
    assert result["outcome"] == "failed" and "supervisor" in result["content"]
    wait_until(lambda: not any(os.path.exists(f"/proc/{pid}/exe") for pid in own))
    assert_resumes(tenon, *flags[2:])


SERVER = """
from support.model_server import ModelServer, Partial
from support.streams import Reply, call
with ModelServer() as server:
    server.says(call("bash", command="echo first $((6 * 7))"))
    server.says(Partial(Reply("Half of it"), 3, True))
    print(server.url, flush=True)
    input()
"""


def test_a_killed_model_server(tenon):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=ROOT / "tests", **pipes) as server:
        url = server.stdout.readline().strip()
        flags = ("--base-url", f"{url}/v1", "-m", "scripted", "--max-tries", "2")
        process = tenon.start("run", "--json", "--mode", "auto", *flags, "Go.", bufsize=0)
        while json.loads(process.stdout.readline())["type"] != "text":
            pass
        server.kill()
    run = tenon.finish(process)
    assert run.code == 1 and run.notices == ["retry"]
    assert run.done["error"]["kind"] == "network"
    assert url.removeprefix("http://") in run.done["error"]["message"]
    assert_resumes(tenon)


@pytest.mark.parametrize(
    ("body", "cause"),
    [(f"data: {DEEP}\n\n", "nests deeper than"), (DEEP, "did not stream")],
    ids=["in an event", "as a body"],
)
def test_a_reply_that_nests_too_deeply(tenon, model, api, body, cause):
    model.says(first_step(), Raw(200, body))
    run = tenon.task("--mode", "auto", "--max-tries", "1")
    assert run.code == 1 and cause in run.done["error"]["message"]
    assert_resumes(tenon)


def test_arguments_that_nest_too_deeply(tenon, model, api):
    model.says(first_step(), Reply(calls=[("read_file", f'{{"path": {DEEP}}}')]), "It failed.")
    result = tenon.task("--mode", "auto", "--context-window", "900000").events("tool_result")[1]
    assert result["outcome"] == "failed" and "nests deeper than" in result["content"]
    assert_resumes(tenon, "--context-window", "900000")


def test_other_json_that_nests_too_deeply(tenon, model):
    assert "nests deeper than" in tenon("call", "read_file", "-", stdin=DEEP).out
    assert "nests deeper than" in tenon("mcp", stdin=DEEP + "\n").out
    model.says(first_step(), "Done.")
    tenon.task("--mode", "auto")
    (journal,) = tenon.home.rglob("sessions/*.jsonl")
    journal.write_text(journal.read_text() + f'{{"v":1,"deep":{DEEP}}}\n')
    assert_resumes(tenon)
    tenon.write(".mcp.json", DEEP)
    assert "nests deeper than" in tenon("tools", "--trust").err


MEGABYTE = b"x" * 1_000_000


@pytest.mark.parametrize(
    ("start", "part"),
    [
        (b"", frame(chunk({"content": MEGABYTE.decode()}))),
        (b"", frame(chunk({"reasoning_content": MEGABYTE.decode()}))),
        (b'data: {"choices": "', MEGABYTE),
        (b'{"choices": "', MEGABYTE),
        (b"", b"data: {}\n\n" * 1000 + b": " + MEGABYTE + b"\n"),
    ],
    ids=["text", "reasoning", "one event", "no stream", "nothing"],
)
def test_a_reply_of_a_gigabyte(tenon, model, start, part):
    parts = itertools.repeat(part, 1000)
    model.says(first_step(), itertools.chain([start], parts))
    run = tenon("run", "--mode", "auto", "Go.")
    assert run.code == 1 and "limit of" in run.err[-300:], run.err[-300:]
    assert len(list(parts)) > 700
    assert_resumes(tenon)
