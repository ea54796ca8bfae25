"""diff, undo and redo."""

import contextlib
import json
import os
import random
import sqlite3
import subprocess

import pytest
from support.program import wait_until
from support.scenes import git, killed_at, make_repository, session, there_and_back, undo
from support.streams import call
from support.trees import random_commands, tree


def write(path, content):
    return call("write_file", path=path, content=content)


def test_every_kind_of_change(tenon):
    for name in (
        "edited",
        "deleted",
        "moved/inner",
        "mode",
        "data/ignored",
        "to-folder",
        "to-file/x",
    ):
        tenon.write(name, f"{name}\r\n")
    tenon.write(".gitignore", "data/")
    tenon.write(os.fsdecode(b"odd\xff\nname"), "odd")
    (tenon.workspace / "empty").mkdir()
    (tenon.workspace / "link").symlink_to("edited")
    there_and_back(
        tenon,
        call("edit_file", path="link", old_text="edited", new_text="changed"),
        write("new/deep/file", "new"),
        "rm -r deleted data odd* to-*; mv moved elsewhere; chmod 751 mode; rmdir empty; mkdir made",
        "ln -sfn /nowhere link; mkdir to-folder; echo x > to-file",
        "mkfifo pipe; chmod 555 new; exit 1",
    )


@pytest.mark.parametrize("seed", range(30))
def test_random_changes_are_undone_and_redone_exactly(tenon, seed):
    rng = random.Random(seed)
    subprocess.run(
        ["bash", "-c", random_commands(rng, 40)], cwd=tenon.workspace, capture_output=True
    )
    there_and_back(tenon, *(random_commands(rng, 15) for _ in range(3)), "touch last")


def test_an_ordinary_user_gets_unreadable_folders_back(boxed):
    boxed.write("closed/file", "old")
    there_and_back(
        boxed, "echo new > closed/file; touch closed/new; chmod 444 closed/*; chmod 555 closed"
    )


def test_many_tasks_back_and_forth(tenon):
    for number in "123":
        session(tenon, write("f", number))
        session(tenon, "cat f")
    for expected in (b"2", b"1"):
        undo(tenon)
        assert tenon.read("f") == expected
    undo(tenon)
    assert not tenon.has("f") and "nothing to undo" in tenon("undo").err
    undo(tenon, "redo")
    undo(tenon, "redo")
    assert tenon.read("f") == b"2"
    tenon.ok("write_file", path="g", content="")
    assert tenon("redo").code == 1
    undo(tenon)
    assert (tenon.read("f"), tenon.has("g")) == (b"2", False)


def test_what_the_user_changed_stays(tenon):
    for name in ("agent", "between", "both", "later"):
        tenon.write(name, "old\n")

    def the_user_works():
        tenon.write("between", "user")
        tenon.write("both", tenon.read("both") + b"user\n")
        return "echo again >> both; mkdir d; touch d/agent"

    session(tenon, "echo agent | tee -a agent both later", the_user_works)
    tenon.write("later", "user")
    tenon.write("d/user")
    report = undo(tenon)
    assert all(f"left alone {name}:" in report for name in ("both", "later", "d"))
    assert {name: state[1] for name, state in tree(tenon.workspace).items()} == {
        "agent": b"old\n",
        "between": b"user",
        "both": b"old\nagent\nuser\nagain\n",
        "later": b"user",
        "d": None,
        "d/user": b"",
    }


def test_undo_does_not_follow_a_link_that_the_user_put_in(tenon):
    tenon.write("d/f", "old")
    session(tenon, "rm d/f")
    (tenon.workspace / "d").rmdir()
    (tenon.workspace / "d").symlink_to(tenon.outside)
    assert "left alone d/f" in undo(tenon) and [*tenon.outside.iterdir()] == []


def test_a_change_that_keeps_size_and_time_is_seen(tenon):
    tenon.write("f", "old")
    there_and_back(tenon, "cp -p f /tmp/f; printf new > f; touch -r /tmp/f f")


def test_a_repository_is_never_touched(tenon):
    make_repository(tenon)
    commit = call("bash", command="echo two > a.txt; git commit -qam Second", needs=["git"])
    session(tenon, commit, flags=["--allow", "needs:git"])
    repository = tree(tenon.workspace / ".git")
    undo(tenon)
    assert tenon.read("a.txt") == b"one\n" and tree(tenon.workspace / ".git") == repository
    assert "Second" in git(tenon, "log")


def test_an_entry_with_no_copy_is_moved_back_or_kept_for_recover(tenon):
    for name in ("app/.git/HEAD", "app/node_modules/x/index.js", "app/main.js"):
        tenon.write(name, name)
    there_and_back(tenon, "mv app moved")
    session(tenon, "mkdir -p venv pkg; touch venv/pyvenv.cfg pkg/m.py; python3 -m compileall pkg")
    assert "left alone" not in undo(tenon) and not tenon.has("venv") and not tenon.has("pkg")
    assert tenon("recover", "venv").code == 0 and tenon.has("venv/pyvenv.cfg")


def test_a_marker_file_neither_excludes_sources_nor_makes_old_files_new(tenon):
    tenon.write("src/main.c", "old")
    tenon.write("build/CMakeCache.txt")
    tenon.write("build/kept")
    session(tenon, "touch src/CMakeCache.txt; rm build/CMakeCache.txt", "echo new > src/main.c")
    undo(tenon)
    assert tenon.read("src/main.c") == b"old" and tenon.has("build/kept")


def test_a_file_tool_is_covered_in_a_folder_that_commands_are_not(tenon):
    tenon.write("node_modules/x.js", "old")
    steps = [write("node_modules/x.js", "new"), write("new/node_modules/y.js", "")]
    there_and_back(tenon, "true", *steps, "true")


def test_diff(tenon):
    assert tenon("diff").out == ""
    tenon.write("a", "one\ntwo\n")
    tenon.write("run")
    session(tenon, r"sed -i s/two/2/ a; printf '\0' > blob; chmod 755 run; ln -s a link")
    assert tenon("diff").out == (
        "# a: changed\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
        "# blob: new file, mode 644\n# Its content is binary.\n"
        "# link: new link to a\n"
        "# run: was file, mode 644; is file, mode 755\n"
    )


def test_the_model_is_told_once(tenon, model):
    model.says(write("f", "x"), "Written.", "I see.", "Fine.")
    tenon.task("--mode", "auto")
    undo(tenon)
    tenon.task("--continue")
    tenon.task("--continue")
    assert [r.text().count("The user undid") for r in model.requests] == [0, 0, 1, 1]
    assert "removed f" in model.requests[2].text()


def start_command(tenon, command, *flags):
    arguments = json.dumps({"command": f"{command}; touch ready; sleep 90"})
    process = tenon.start("call", "--allow", "bash", *flags, "bash", arguments)
    wait_until(lambda: tenon.has("ready"))
    return process


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
def test_a_kill_in_a_command_loses_nothing_and_later_work_is_the_users(tenon, tier):
    tenon.write("deleted", "old")
    tenon.write("changed", "old")
    tenon.write("both", "old")
    process = start_command(tenon, "rm deleted; echo new | tee changed both", "--sandbox", tier)
    (witness,) = tenon.home.rglob("running/*")
    process.kill()
    subprocess.run(["flock", witness, "true"], check=True)
    wait_until(lambda: tenon.write("user").stat().st_ctime_ns > witness.stat().st_mtime_ns)
    tenon.write("both", "user")
    assert "left alone both" in undo(tenon)
    contents = {name: state[1] for name, state in tree(tenon.workspace).items()}
    assert contents == {"deleted": b"old", "changed": b"old", "user": b"", "both": b"user"}


def test_two_tenons_in_one_workspace_keep_their_changes_apart(tenon):
    tenon.write("first", "old")
    process = start_command(tenon, "echo new > first")
    tenon.ok("bash", command="touch second")
    assert "right now" in tenon("undo").err
    process.terminate()
    assert tenon.finish(process).code == 130
    undo(tenon)
    assert (tenon.has("second"), tenon.read("first")) == (False, b"new\n")
    undo(tenon)
    assert tenon.read("first") == b"old"


@pytest.mark.parametrize("then", ["undo", "redo"])
@pytest.mark.parametrize(
    "moment", [("unlinkat", 1), ("unlinkat", 3), ("linkat", 2), ("symlinkat", 1), ("chmod", 1)]
)
def test_a_kill_in_an_undo_loses_nothing(tenon, moment, then):
    for name in ("a", "b", "d/c", "x"):
        tenon.write(name, name)
    (tenon.workspace / "link").symlink_to("a")
    trees = {"undo": tree(tenon.workspace)}
    session(tenon, "echo 1 > a; rm -r b d x; echo 2 > d; mkdir x; touch x/y; ln -sfn b link")
    trees["redo"] = tree(tenon.workspace)
    tenon.wrapper = killed_at(*moment)
    assert tenon("undo").code != 0
    tenon.wrapper = []
    assert "left alone" not in undo(tenon, then)
    assert tree(tenon.workspace) == trees[then]


def sparse(tenon, name, size):
    os.truncate(tenon.write(name), size)


def test_a_file_over_the_limit_is_reported_before_the_command(tenon, model):
    sparse(tenon, "huge", 65_000_000)
    model.says(call("bash", command="rm huge"), "Done.")
    events = tenon.task("--mode", "auto").events()
    kinds = [event["type"] for event in events]
    assert kinds.index("notice") < kinds.index("tool_result")
    assert "64 MB: huge" in events[kinds.index("notice")]["message"]
    assert "left alone huge: undo has no copy" in undo(tenon)


def test_where_undo_cannot_cover_commands_they_ask_even_in_auto(tenon):
    for number in range(34):
        sparse(tenon, f"part{number}", 60_000_000)
    run = tenon.call("bash", "--mode", "auto", command="touch ran")
    assert "--allow bash" in run.out and "2.0 GB" in run.err and not tenon.has("ran")
    tenon.ok("write_file", path="f", content="")
    undo(tenon)
    assert not tenon.has("f")


def the_store(tenon):
    (path,) = tenon.home.rglob("undo.sqlite")
    return path


def test_a_damaged_or_newer_store_is_reported_and_not_changed(tenon):
    tenon.ok("write_file", path="f", content="")
    with sqlite3.connect(the_store(tenon)) as database:
        database.execute("PRAGMA user_version = 3")
    database.close()
    assert "Update tenon" in tenon("undo").err
    the_store(tenon).write_text("garbage " * 1000)
    run = tenon.call("bash", "--mode", "auto", command="true")
    assert run.code == 1 and "Move it away" in run.err
    assert the_store(tenon).read_text() == "garbage " * 1000


@pytest.mark.slow
def test_old_tasks_and_their_content_are_pruned(tenon):
    for number in range(103):
        tenon.ok("write_file", path="f", content=str(number))
    with sqlite3.connect(the_store(tenon)) as database:
        counts = [
            database.execute(f"SELECT count(*) FROM {t}").fetchone() for t in ("tasks", "contents")
        ]
    assert counts == [(100,), (101,)]


def test_a_renamed_file_whose_old_name_is_taken_keeps_the_new_one(tenon):
    tenon.write("notes", "precious")
    tenon.write("d/f", "inner")
    session(tenon, "mv notes archive; mv d e; touch other")
    tenon.write("notes", "fresh")
    tenon.write("d", "fresh")
    assert "left alone archive" in undo(tenon) and not tenon.has("other")
    assert (tenon.read("archive"), tenon.read("e/f")) == (b"precious", b"inner")


def test_a_file_with_no_copy_is_not_overwritten(tenon):
    tenon.write("data", "old")
    sparse(tenon, "huge", 65_000_000)
    session(tenon, "mv huge data; echo row >> data")
    assert "left alone data" in undo(tenon)
    assert (tenon.workspace / "data").stat().st_size == 65_000_004


def test_deleted_files_are_restored_after_a_command_exceeds_the_limit(tenon):
    tenon.write("kept", "old")
    session(tenon, "rm kept; for n in $(seq 34); do truncate -s 60M part$n; done", write("f", ""))
    undo(tenon)
    assert tenon.read("kept") == b"old" and not tenon.has("f")


def test_an_interrupt_ends_the_wait_for_another_process_and_loses_nothing(tenon):
    command = json.dumps({"command": "touch made; sleep 60"})
    process = tenon.start("call", "--mode", "auto", "bash", command)
    wait_until(lambda: tenon.has("made"))
    with contextlib.closing(sqlite3.connect(next(tenon.home.rglob("undo.sqlite")))) as other:
        other.execute("BEGIN IMMEDIATE")
        process.terminate()
        assert tenon.finish(process).code == 130
    assert "removed made" in undo(tenon)
