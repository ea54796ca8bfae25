"""Setups that several test files need."""

import json
import socket
import subprocess
import textwrap

from support.model_server import ModelServer
from support.streams import call
from support.trees import tree

PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nneedle\n-----END OPENSSH PRIVATE KEY-----\n"


def session(tenon, *steps, flags=()):
    """Runs one task in `auto`, and returns its results. A step is a command, a reply, or a function
    that is called between two steps and returns one of those."""

    def scripted(step):
        if callable(step):
            return lambda _: scripted(step())
        return call("bash", command=step) if isinstance(step, str) else step

    with ModelServer() as server:
        server.says(*map(scripted, steps), "Done.")
        url = f"{server.url}/v1"
        run = tenon.task("--mode", "auto", "--base-url", url, "-m", "scripted", *flags)
    assert (run.code, server.rejections) == (0, []), run.err
    return run.events("tool_result")


def undo(tenon, command="undo"):
    run = tenon(command)
    assert run.code == 0, run
    return run.out


def there_and_back(tenon, *steps):
    first = tree(tenon.workspace)
    last = session(tenon, *steps)[-1]
    assert last["outcome"] == "executed" or "exit_code" in last  # Nothing stopped it from running.
    second = tree(tenon.workspace)
    assert "left alone" not in undo(tenon) and tree(tenon.workspace) == first
    assert "left alone" not in undo(tenon, "redo") and tree(tenon.workspace) == second


def git(tenon, *args, cwd=None):
    env = {"PATH": "/usr/bin:/bin", "HOME": str(tenon.home)}
    command = ["git", "-c", "safe.directory=*", *map(str, args)]
    done = subprocess.run(command, cwd=cwd or tenon.workspace, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def make_repository(tenon):
    (tenon.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    tenon.write("a.txt", "one\n")
    git(tenon, "init", "-q")
    git(tenon, "add", "a.txt")
    git(tenon, "commit", "-qm", "First")


def stored_window(tenon):
    (path,) = tenon.home.rglob("sessions/*.jsonl")
    records = map(json.loads, path.read_text().splitlines())
    return next(record["window"] for record in records if record["type"] == "task")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def killed_at(system_call, when=1):
    """A wrapper that kills tenon as it makes that call."""
    return ["strace", "-fqo/dev/null", f"-einject={system_call}:signal=KILL:when={when}"]


def own_tool(tenon, name, content):
    """One of the user's own, which needs no trust."""
    path = tenon.home / ".config/tenon/tools" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(textwrap.dedent(content).encode() if isinstance(content, str) else content)
    return path


def hooks_of(**events):
    """Each event has a command, a handler, or a list of those. A handler may hold its matcher."""

    def group(handler):
        handler = {"command": handler} if isinstance(handler, str) else dict(handler)
        matcher = {"matcher": handler.pop("matcher")} if "matcher" in handler else {}
        return {**matcher, "hooks": [{"type": "command", **handler}]}

    listed = {name: given if isinstance(given, list) else [given] for name, given in events.items()}
    return {"hooks": {name: list(map(group, handlers)) for name, handlers in listed.items()}}


def in_home(tenon, name, content):
    path = tenon.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def own_hooks(tenon, **events):
    """The user's own, which need no trust."""
    return in_home(tenon, ".config/tenon/hooks.json", hooks_of(**events))


def start_command(tenon, command):
    return tenon.start("call", "--mode", "auto", "bash", json.dumps({"command": command}))
