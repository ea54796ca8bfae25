"""Records the state that a released tenon writes, for test_state.py.

    PYTHONPATH=tests build/venv/bin/python tests/compat/record_state.py RELEASED_BINARY

It adds state/VERSION.tar.gz (a home and a workspace) and state/VERSION.json (what that release
reported about them). Run it once for a release that changes a stored format. Never record an
earlier release again. The model is scripted.
"""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from support.fixed_path import FIXED, AtFixedPath
from support.model_server import ModelServer
from support.program import Tenon, exit_code
from support.scenes import killed_at
from support.screen import CTRL_D, Terminal
from support.streams import Reply, call
from support.trees import portable_tree

STATE = Path(__file__).parent / "state"
USER_SETTINGS = 'version = 1\nmodel = "scripted"\nmax_steps = 50\ndeny = ["outline"]\n'
TOOL = 'def twice(n: int):\n    """Double a number."""\n    return 2 * n\n'
COMMAND = (
    "mv old.txt new.txt; rm -r gone; mkdir empty; ln -s notes.txt link; chmod 755 run.sh; "
    r"printf '\0\377' > 数据.bin"
)


def write_settings_and_files(tenon: Tenon) -> None:
    settings = tenon.home / ".config/tenon/config.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text(USER_SETTINGS)
    tenon.write(".env", "TENON_API=messages\n")
    tenon.write(".tenon/config.toml", 'mode = "auto"\n')
    tenon.write(".tenon/tools/twice.py", TOOL)
    for name in ("notes.txt", "old.txt", "gone/deep/file.txt", "run.sh"):
        tenon.write(name, f"This is {name}.\n")
    tenon.write("long.txt", "early words " * 170)
    assert tenon("trust").code == 0


def type_prompts(tenon: Tenon, model: ModelServer) -> None:
    model.says("One.", "Two.")
    terminal = Terminal(tenon).enters("找出 apples").enters("count the pears")
    assert exit_code(terminal.types(CTRL_D).child) == 0


def first_task(tenon: Tenon, model: ModelServer) -> str:
    """It has a sub-agent and a compaction. Returns the session's id."""
    model.says(call("edit_file", path="notes.txt", old_text="This is", new_text="Here is"))
    model.says(call("task", prompt="Write helper.txt."))
    model.says(call("write_file", path="helper.txt", content="by the helper\n"), "Wrote it.")
    for limit, counted in enumerate([3000] * 9 + [15_000], 1):
        read = ("read_file", {"path": "long.txt", "limit": limit})
        model.says(Reply(calls=[read], reasoning="An early thought.", input_tokens=counted))
    model.says("The summary: the code word is heron.", "The first answer.")
    run = tenon.task("--context-window", "16000", prompt="The first prompt.")
    assert (run.code, run.notices, set(run.outcomes)) == (0, ["compaction"], {"executed"}), run
    return str(run.events("session")[0]["id"])


def second_task(tenon: Tenon, model: ModelServer) -> None:
    """It has signed reasoning, a command, and a call that fails and one that is denied."""
    model.says(Reply(calls=[("bash", {"command": COMMAND})], reasoning="A late thought."))
    model.says(Reply(calls=[("read_file", {"path": "missing"}), ("outline", {"path": "run.sh"})]))
    model.says(call("twice", n=21), "The second answer.")
    run = tenon.task("--continue", prompt="The second prompt.")
    assert (run.code, run.outcomes) == (0, ["executed", "failed", "denied", "executed"]), run


def tear_a_file(tenon: Tenon) -> None:
    """A file with two names is rewritten in place. The kill leaves the rewrite's record."""
    file = tenon.outside / "torn.txt"
    file.write_text("first\nsecond\nthird\n")
    os.link(file, tenon.outside / "twin.txt")
    tenon.wrapper = [*killed_at("ftruncate"), "-P", f"{FIXED}/outside/torn.txt"]
    edit = {"path": "torn.txt", "old_text": "first\n", "new_text": ""}
    tenon.call("edit_file", "--mode", "auto", "-C", f"{FIXED}/outside", **edit)
    assert len(list(tenon.home.rglob("*.rewrite"))) == 1


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if member.name.startswith("home/.cache"):
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def record(binary: Path, base: Path) -> None:
    tenon = AtFixedPath(base, binary)
    version = tenon("--version").out.split()[1]
    write_settings_and_files(tenon)
    with ModelServer() as model:
        tenon.env["LLM_BASE_URL"] = f"{model.url}/v1"
        type_prompts(tenon, model)
        trees = [portable_tree(tenon.workspace)]
        session = first_task(tenon, model)
        trees.append(portable_tree(tenon.workspace))
        second_task(tenon, model)
        trees.append(portable_tree(tenon.workspace))
    assert not model.rejections and not model.script
    facts = {
        "session": session,
        "sessions": json.loads(tenon("sessions", "--json").out),
        "show": json.loads(tenon("show", "--json", session).out),
        "last_messages": model.requests[-1].messages,
        "trees": trees,
    }
    tear_a_file(tenon)
    tenon.close()
    STATE.mkdir(exist_ok=True)
    with tarfile.open(STATE / f"{version}.tar.gz", "x:gz") as archive:
        for folder in ("home", "work", "outside"):
            archive.add(base / folder, folder, filter=anonymous)
    (STATE / f"{version}.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(sys.argv[1]), Path(temporary))
