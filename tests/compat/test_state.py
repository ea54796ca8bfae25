"""The current program opens, resumes and undoes what each release stored. See record_state.py."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from support.fixed_path import FIXED, AtFixedPath
from support.scenes import undo
from support.screen import CTRL_R, UP, Terminal, talk
from support.streams import call
from support.trees import portable_tree

STATE = Path(__file__).parent / "state"


@pytest.fixture(params=["0.1.0"])
def release(request):
    return request.param


@pytest.fixture
def recorded(release):
    return json.loads((STATE / f"{release}.json").read_text())


@pytest.fixture
def tenon(tmp_path, release):
    program = AtFixedPath(tmp_path)
    archive = STATE / f"{release}.tar.gz"
    subprocess.run(["tar", "-xpf", archive, "--no-same-owner", "-C", tmp_path], check=True)
    # A rewrite's record names its file's inode, which no archive can keep.
    (record,) = program.home.rglob("*.rewrite")
    inode = (program.outside / "torn.txt").stat().st_ino
    record.write_bytes(re.sub(rb'"inode":\d+', b'"inode":%d' % inode, record.read_bytes()))
    yield program
    program.close()


def known_part(now, then):
    """`now` without the fields that `then` lacks, since later releases may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def blocks(messages, *kinds):
    found = [block for message in messages for block in message["content"]]
    return [block for block in found if block["type"] in kinds]


def test_sessions_are_listed_and_shown_as_the_release_did(tenon, recorded):
    listed = json.loads(tenon("sessions", "--json").out)
    assert known_part(listed, recorded["sessions"]) == recorded["sessions"]
    shown = json.loads(tenon("show", "--json", recorded["session"]).out)
    assert known_part(shown, recorded["show"]) == recorded["show"]
    assert "The second answer." in tenon("show", recorded["session"]).out


def test_a_resumed_session_sends_its_history_unchanged(tenon, model, recorded):
    model.says("Resumed.")
    run = tenon.task("--resume", recorded["session"])
    assert (run.code, run.events("session")[0]["id"]) == (0, recorded["session"])
    kinds = ("thinking", "tool_use", "tool_result")
    then = blocks(recorded["last_messages"], *kinds)
    for block in then:
        block.pop("cache_control", None)
    assert {block["type"] for block in then} == set(kinds)
    assert known_part(blocks(model.requests[0].messages, *kinds), then) == then


def test_a_session_goes_on_in_any_wire_format_and_is_then_undone(tenon, model, api, recorded):
    model.says(call("task", prompt="Add a file."), call("bash", command="echo new > added"))
    model.says("Added.", "The third answer.", "The fourth answer.")
    run = tenon.task("--resume", recorded["session"], prompt="The third prompt.")
    assert (run.code, run.outcomes) == (0, ["executed"] * 2), run.err
    assert tenon.task("--continue").code == 0  # It reads old and new records from one file.
    sent = model.requests[-1].text()
    for kept in ("first prompt", "heron", "second prompt", "second answer", "third answer"):
        assert kept in sent
    assert "Here is" not in sent and "by the helper" not in sent  # The summary replaced these.
    shown = json.loads(tenon("show", "--json").out)["tasks"]
    assert known_part(shown[:2], recorded["show"]["tasks"]) == recorded["show"]["tasks"]
    assert len(shown) == 4
    for earlier in reversed(recorded["trees"]):
        undo(tenon)
        assert portable_tree(tenon.workspace) == earlier


def test_tasks_are_undone_and_redone(tenon, recorded):
    first, second, third = recorded["trees"]
    assert portable_tree(tenon.workspace) == third
    assert "-This is gone/deep/file.txt." in tenon("diff").out
    for command, after in [("undo", second), ("undo", first), ("redo", second), ("redo", third)]:
        undo(tenon, command)
        assert portable_tree(tenon.workspace) == after
    assert tenon("redo").code == 1


def test_the_users_settings_count(tenon):
    assert tenon.call("outline", path=".tenon/tools/twice.py").code == 1
    (tenon.home / ".config/tenon/config.toml").unlink()
    assert tenon.call("outline", path=".tenon/tools/twice.py").code == 0


@pytest.mark.parametrize("name", [".env", ".tenon/config.toml", ".tenon/tools/twice.py"])
def test_trust_holds_until_the_content_changes(tenon, name):
    assert tenon.call("twice", n=4).out == "8\n"
    tenon.write(name, tenon.read(name) + b"# changed\n")
    assert tenon.call("twice", n=4).code == 2


def test_earlier_prompts_are_recalled_and_searched(tenon, model):
    model.says("Found.")
    terminal = Terminal(tenon).at_prompt().types(UP).at_prompt("count the pears")
    terminal.types("\x15" + CTRL_R + "appl").sees("找出 apples").types("\r").sees("Found.")
    assert "找出 apples" in model.requests[0].text()


def test_a_write_that_was_cut_short_is_rolled_back(tenon):
    original = "first\nsecond\nthird\n"
    assert (tenon.outside / "twin.txt").read_text() != original
    assert tenon.call("list_files", "--trust", "-C", f"{FIXED}/outside").code == 0
    assert (tenon.outside / "twin.txt").read_text() == original
    assert not list(tenon.home.rglob("*.rewrite"))


@pytest.mark.parametrize("counts", [[2], [1, 1]])
def test_a_session_is_rewound(tenon, model, recorded, counts):
    for count in counts:
        talk(tenon, f"/rewind {count}", flags=["--continue"])
        trees = recorded["trees"]
        del trees[-count:]
        assert portable_tree(tenon.workspace) == trees[-1]
    model.says("Done.")
    assert tenon.task("--continue").code == 0 and "first prompt" not in model.requests[0].text()
    assert "The second answer." in tenon("show", recorded["session"]).out
