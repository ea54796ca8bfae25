"""Runs an installed tenon as an ordinary user."""

import os

from support.embedding import run
from support.model_server import ModelServer
from support.scenes import own_tool
from support.streams import call

NOBODY = 65534
IS_ROOT = os.geteuid() == 0


def give_to_nobody(tenon):
    run("chown", "-R", f"{NOBODY}:{NOBODY}", tenon.workspace, tenon.home)


def do_a_task(tenon, with_python=True):
    """A command, a search, an edit in another encoding, a Python tool, and then undo."""
    calls = [
        call("bash", command="echo made > a"),
        call("search_files", query="made"),
        call("write_file", path="gbk", content="中", encoding="gbk"),
    ]
    if with_python:
        own_tool(tenon, "t.py", 'def twice(n: int):\n    """Double."""\n    return 2 * n\n')
        calls.append(call("twice", n=21))
    if IS_ROOT:
        give_to_nobody(tenon)
    with ModelServer() as model:
        model.says(*calls, "Done.")
        done = tenon.task("--mode", "auto", "--base-url", f"{model.url}/v1", "-m", "m")
    assert done.code == 0 and set(done.outcomes) == {"executed"}, done
    results = model.requests[-1].results()
    assert results[1] == "a:1: made\n" and results[3:] == ["42"] * with_python
    assert done.events("session")[0]["sandbox"] == "bubblewrap", done.err
    assert (tenon.workspace / "a").stat().st_uid != 0 and tenon.read("gbk") == "中".encode("gbk")
    assert tenon("undo").code == 0 and not tenon.has("a")
    assert tenon("--version").out.startswith("tenon 0.")
