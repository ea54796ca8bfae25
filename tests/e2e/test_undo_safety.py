"""Undo never costs work: it asks, it keeps what it replaces, and it can be tried again."""

import contextlib
import json
import os
import sqlite3
import threading
import time

import pytest
from support.program import exit_code, wait_until
from support.scenes import git, killed_at, make_repository, session, start_command, undo
from support.screen import Terminal
from support.streams import call
from support.trees import tree


def write(path, content):
    return call("write_file", path=path, content=content)


def while_the_user_saves(tenon):
    """A task changes `ours`, and the user saves `theirs` and `new` during its command."""
    tenon.write("theirs", "old")
    process = start_command(tenon, "echo agent > ours; until [ -e new ]; do sleep .01; done")
    wait_until(lambda: tenon.has("ours"))
    tenon.write("theirs", "my work")
    tenon.write("new", "my draft")
    assert tenon.finish(process).code == 0


def change_store(tenon, sql):
    with contextlib.closing(sqlite3.connect(next(tenon.home.rglob("undo.sqlite")))) as store, store:
        return store.execute(sql).fetchall()


def test_what_undo_replaced_is_recovered_after_other_tasks(tenon):
    while_the_user_saves(tenon)
    undo(tenon)
    session(tenon, "echo later > theirs")
    undo(tenon)
    session(tenon, "touch other")
    listed = json.loads(tenon("recover", "--json").out)
    assert [entry["version"] for entry in listed if entry["path"] == "theirs"] == [1, 2]
    assert (
        tenon("recover", "theirs", "2").code == tenon("recover", tenon.workspace / "new").code == 0
    )
    assert (tenon.read("theirs"), tenon.read("new")) == (b"my work", b"my draft")
    assert tenon("recover", "theirs").code == 0 and tenon.read("theirs") == b"old"
    assert tenon("recover", "never").code == 1 and tenon("recover", "../x").code == 2


@pytest.mark.parametrize(("days", "is_kept"), [(29, True), (31, False)])
def test_it_is_kept_for_30_days(tenon, days, is_kept):
    session(tenon, "echo work > f; git init -q")
    undo(tenon)
    change_store(tenon, f"UPDATE replaced SET time = time - {days * 86400}")
    session(tenon, "touch other")
    assert (tenon("recover", ".").code == 0) == tenon.has("f") == tenon.has(".git/HEAD") == is_kept
    assert not list(tenon.home.rglob("HEAD"))
    assert change_store(tenon, "SELECT count(*) FROM contents") == [(2 if is_kept else 1,)]


@pytest.mark.parametrize(
    ("answer", "left"),
    [("y", {"theirs"}), ("", {"theirs", "new", "ours"}), ("1, theirs", {"theirs", "new"})],
)
def test_in_a_terminal_it_lists_the_paths_and_asks(tenon, answer, left):
    while_the_user_saves(tenon)
    child = tenon.terminal("undo")
    child.expect_exact("(y/N)")
    assert all(line in child.before for line in ("1  remove new", "3  restore theirs"))
    child.sendline("7")
    child.expect_exact("(y/N)")
    child.sendline(answer)
    assert exit_code(child) == (0 if answer else 1) and set(tree(tenon.workspace)) == left
    assert tenon.read("theirs") == (b"old" if answer == "y" else b"my work")
    assert tenon("undo").code == (1 if answer else 0)  # What the user chose to keep stays.


def test_it_does_not_ask_about_file_tools_or_with_yes(tenon):
    session(tenon, "touch a")
    session(tenon, write("b", ""), "true")
    assert exit_code(tenon.terminal("undo")) == exit_code(tenon.terminal("undo", "--yes")) == 0
    assert tree(tenon.workspace) == {}


def test_keep_a_count_and_the_list(tenon):
    for name in "abc":
        session(tenon, f"mkdir -p d; touch {name} d/{name}")
    assert [task["paths"] for task in json.loads(tenon("undo", "--list", "--json").out)] == [
        2,
        2,
        3,
    ]
    assert tenon("undo", "--list").out.count("Do the task.") == 3
    assert tenon("undo", "2", "--keep", "./d/").code == 0
    assert set(tree(tenon.workspace)) == {"a", "d", "d/a", "d/b", "d/c"}
    assert [tenon("undo", count).code for count in ("0", "x", "5")] == [2, 2, 1]


def test_slash_undo_keeps_to_its_session(tenon, model):
    model.says(write("mine", ""), "Done.")
    terminal = Terminal(tenon, "--mode", "auto").enters("Write.")
    tenon.ok("write_file", path="theirs", content="")
    terminal.enters("/undo")
    assert tenon.has("theirs") and not tenon.has("mine")
    terminal.types("/undo\r").sees("(y/N)").types("\r").sees("Nothing was changed")
    assert "outside any session" in terminal.text and tenon.has("theirs")
    terminal.at_prompt().types("/undo\r").until(lambda: terminal.text.endswith("(y/N)"))
    terminal.types("y\r").sees("removed theirs")
    terminal.enters("/redo")
    assert tenon.has("mine") and not tenon.has("theirs")


def test_slash_undo_with_nobody_to_ask_does_not_leave_its_session(tenon, model):
    session(tenon, write("theirs", ""))
    assert "another session" in tenon(stdin="/undo\n").err and tenon.has("theirs")


@pytest.mark.parametrize("then", [[], ["gc"]])
def test_going_past_a_commit_is_a_question(tenon, then):
    make_repository(tenon)
    session(tenon, write("a.txt", "two\n"))
    git(tenon, "commit", "-qam", "Second")
    if then:
        git(tenon, *then)
    child = tenon.terminal("undo")
    child.expect(r"new commit[\s\S]*\(y/N\)")
    child.sendline("n")
    assert exit_code(child) == 1 and tenon.read("a.txt") == b"two\n"
    assert "new commit" in undo(tenon) and tenon.read("a.txt") == b"one\n"


def test_short_commands_of_two_sessions_are_told_apart(tenon):
    first = start_command(tenon, "touch ready; sleep 1; touch $(echo A | tr A a)")
    wait_until(lambda: tenon.has("ready"))
    tenon.ok("bash", command="touch $(echo B | tr B b); sleep 1.5")
    assert tenon.finish(first).code == 0
    assert "Another session" not in undo(tenon) and set(tree(tenon.workspace)) == {"a", "ready"}


@pytest.mark.slow
def test_commands_that_overlap_are_said_to(tenon):
    first = start_command(
        tenon, "touch ready; until [ -e B ]; do sleep .01; done; touch one $(seq 7 7)"
    )
    wait_until(lambda: tenon.has("ready"))
    tenon.ok("bash", command="touch two B; until [ -e $(seq 7 7) ]; do sleep .01; done")
    assert tenon.finish(first).code == 0
    report = undo(tenon)
    assert "same time" in report and "left alone B: it may be another session's" in report
    assert tenon.has("one") and tenon.has("7") and not tenon.has("two")
    child = tenon.terminal("undo")
    child.expect(r"may be another session's[\s\S]*same time[\s\S]*\(y/N\)")


@pytest.mark.parametrize("appender", ["reopens", "keeps it open", "hard link"])
def test_no_edit_is_lost_between_processes(tenon, appender):
    def append():
        with path.open("a") as kept_open:
            if appender != "keeps it open":
                kept_open.close()
            while not is_done.is_set():
                appended.append(f"log {len(appended)}\n")
                with path.open("a") if kept_open.closed else contextlib.nullcontext(kept_open) as f:
                    f.write(appended[-1])
                    f.flush()
                time.sleep(0.003)

    def edits(side):
        for n in range(40):
            arguments = {"path": "f", "old_text": f"{side}{n}=old", "new_text": f"{side}{n}=new"}
            parameters = {"name": "edit_file", "arguments": arguments}
            yield json.dumps({"id": n, "method": "tools/call", "params": parameters}) + "\n"

    path = tenon.write("f", "".join(f"{side}{n}=old\n" for side in "ab" for n in range(40)))
    if appender == "hard link":
        os.link(path, tenon.outside / "twin")
    appended, is_done = [], threading.Event()
    thread = threading.Thread(target=append)
    thread.start()
    servers = []
    for side in "ab":
        (tenon.outside / side).write_text("".join(edits(side)))
        with (tenon.outside / side).open() as requests:
            servers.append(tenon.start("mcp", "--mode", "auto", stdin=requests))
    outputs = [tenon.finish(server).out for server in servers]
    is_done.set()
    thread.join()
    assert [output.count('"isError":false') for output in outputs] == [40, 40]
    lines = path.read_text().splitlines(keepends=True)
    assert "=old" not in "".join(lines) and sorted(lines[80:]) == sorted(appended)


def test_a_change_just_before_the_write_is_seen(tenon):
    path = tenon.write("f", "one two\n")
    tenon.wrapper = ["strace", "-fqo", tenon.outside / "calls", "-etrace=fchown"]
    tenon.wrapper += ["-einject=fchown:delay_exit=1000000:when=1"]
    arguments = json.dumps({"path": "f", "old_text": "one", "new_text": "1"})
    process = tenon.start("call", "--mode", "auto", "edit_file", arguments)
    wait_until(lambda: (tenon.outside / "calls").exists() and (tenon.outside / "calls").read_text())
    path.write_text("one 2\n")
    assert tenon.finish(process).code == 0 and tenon.read("f") == b"1 2\n"


@pytest.mark.parametrize(
    "command",
    [
        "echo LLM_MODEL_ID=x > .env",
        "echo 'LLM_API_KEY=\"open' > .env",
        "head -c 2000000 /dev/zero > .env",
        "mkdir .tenon; echo '[' > .tenon/config.toml",
        "mkdir .tenon; touch .tenon/{1..1100}",
        "echo '{' > .mcp.json",
    ],
)
def test_inspecting_and_undoing_do_not_depend_on_the_workspaces_settings(tenon, command):
    session(tenon, command)
    for words in (["diff"], ["sessions"], ["show"], ["recover"], ["gc"], ["undo"], ["redo"]):
        assert tenon(*words).code == 0, words
    assert exit_code(tenon.terminal("undo", "--yes")) == 0 and tree(tenon.workspace) == {}


def test_a_trusted_env_file_still_names_the_workspace(tenon):
    tenon.write(".env", f"AGENT_WORKSPACE_ROOT={tenon.outside}")
    tenon("trust")
    tenon.ok("write_file", path="f", content="")
    undo(tenon)
    assert not (tenon.outside / "f").exists()


@pytest.mark.parametrize("creates", [False, True])
@pytest.mark.parametrize("works_between", [False, True])
def test_paths_that_were_left_alone_are_tried_again(tenon, creates, works_between):
    make_repository(tenon)
    session(tenon, write("earlier", ""))
    session(tenon, write("a.txt", "two\n"), *[write("untracked", "")] * creates)
    git(tenon, "stash")
    assert ("No file was changed" in undo(tenon)) != creates
    git(tenon, "stash", "pop")
    if works_between:
        session(tenon, write("later", ""))
        undo(tenon)
    assert "commit" not in undo(tenon)
    assert tenon.read("a.txt") == b"one\n" and tenon.has("earlier")
    undo(tenon)
    assert not tenon.has("earlier")


def test_a_lasting_conflict_does_not_block_earlier_tasks(tenon):
    session(tenon, write("earlier", ""))
    session(tenon, write("d/f", "agent"))
    tenon.write("d/f", "user")
    assert "left alone d/f" in undo(tenon) and "removed earlier" in undo(tenon)


@pytest.mark.parametrize("then", ["undo", "redo", "diff", "a task"])
def test_a_killed_undo_leaves_no_temporary_file(tenon, then):
    tenon.write("d/f", "old")
    tenon.write("d/.tenon-0123456789ab", "the user's")
    session(tenon, "echo new > d/f")
    tenon.wrapper = killed_at("renameat")
    tenon("undo")
    tenon.wrapper = []
    assert len(list(tenon.workspace.rglob(".tenon-*"))) == 2
    session(tenon, "true") if then == "a task" else undo(tenon, then)
    assert [path.read_text() for path in tenon.workspace.rglob(".tenon-*")] == ["the user's"]


def test_a_killed_write_leaves_no_temporary_file(tenon):
    tenon.write("f", "old")
    tenon.wrapper = killed_at("renameat")
    tenon.call("write_file", "--mode", "auto", path="f", content="new")
    tenon.wrapper = []
    assert len(tree(tenon.workspace)) == 2
    tenon("diff")
    assert set(tree(tenon.workspace)) == {"f"}


def test_keep_refuses_a_typo_and_keeps_what_belongs_together(tenon):
    session(tenon, "mkdir -p node_modules/p; touch a a.db a.db-wal node_modules/p/patch.js")
    assert tenon("undo", "--keep", "a.bd").code == 2 and tenon.has("a")
    assert tenon("undo", "--keep", "a.db", "--keep", "node_modules/p/patch.js").code == 0
    assert not tenon.has("a") and tenon.has("a.db-wal") and tenon.has("node_modules/p/patch.js")
    assert tenon("redo", "--list").code == 2 and not tenon.has("a")


def test_recover_leaves_an_open_file_alone_and_cleans_up_after_a_kill(tenon):
    tenon.write("f", "old")
    session(tenon, "echo new > f")
    undo(tenon)
    with open(tenon.workspace / "f", "a"):
        assert "has it open" in tenon("recover", "f").out and tenon.read("f") == b"old"
    tenon.wrapper = killed_at("renameat,renameat2")
    tenon("recover", "f")
    tenon.wrapper = []
    assert len(tree(tenon.workspace)) == 2
    assert tenon("recover", "f").code == 0 and set(tree(tenon.workspace)) == {"f"}


def test_diff_masks_the_keys_in_dotenv_and_says_when_it_ignores_its_workspace(tenon):
    key = "zq81needle0123456789"
    tenon.write("conf.py", f"key = '{key}'\n")
    session(tenon, "echo more >> conf.py")
    tenon.write(".env", f"OPENAI_API_KEY={key}\nAGENT_WORKSPACE_ROOT={tenon.outside}\n")
    run = tenon("diff")
    assert "+more" in run.out and key not in run.out and "not trusted" in run.err


def test_a_script_that_redirects_the_input_is_not_asked(tenon):
    session(tenon, "touch made")
    child = tenon.terminal("-c", f"{tenon.binary} undo </dev/null", program="/bin/sh")
    assert exit_code(child) == 0 and not tenon.has("made")


def test_housekeeping_in_git_is_not_a_commit(tenon):
    make_repository(tenon)
    time.sleep(1.1)  # git's log counts whole seconds.
    session(tenon, write("b", ""))
    git(tenon, "checkout", "-qb", "other")
    git(tenon, "gc", "-q")
    assert "commit" not in undo(tenon)
