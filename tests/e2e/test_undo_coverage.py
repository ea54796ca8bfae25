"""What undo does about folders that it does not copy, and files that are in use."""

import contextlib
import json
import os
import sqlite3
import subprocess
import time

import pytest
from support.program import wait_until
from support.scenes import git, make_repository, session, start_command, there_and_back, undo
from support.screen import Terminal
from support.streams import call
from support.trees import tree


@pytest.mark.parametrize("folder", ["app", "build", "cache"])
@pytest.mark.parametrize("marker", ["CMakeCache.txt", "pyvenv.cfg", "CACHEDIR.TAG"])
def test_a_marker_file_does_not_put_sources_out_of_reach(tenon, folder, marker):
    for name in (marker, "main.c", "CMakeFiles/main.o", "lib/util.py"):
        tenon.write(f"{folder}/{name}", name)
    there_and_back(tenon, f"rm {folder}/main.c; echo x > {folder}/lib/util.py")


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_a_database_that_is_open_is_left_alone(tenon, mode):
    with contextlib.closing(sqlite3.connect(tenon.workspace / "app.db")) as database:
        database.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE t (n)")
        process = start_command(tenon, "touch ours; until [ -e go ]; do sleep .01; done")
        wait_until(lambda: tenon.has("ours"))
        database.executescript("INSERT INTO t VALUES (1)")
        tenon.write("go")
        tenon.finish(process)
        report = undo(tenon)
        assert "left alone app.db" in report and "has it open" in report and not tenon.has("ours")
        assert "restored" not in report
        check = [
            "python3",
            "-c",
            "import sqlite3; print(*sqlite3.connect('app.db').execute('select * from t'))",
        ]
        assert subprocess.check_output(check, cwd=tenon.workspace) == b"(1,)\n"


def make_environment(tenon):
    tenon.write(".venv/pyvenv.cfg")
    for name in ("old.py", "gone.py", "__pycache__/old.pyc"):
        tenon.write(f".venv/lib/python3/site-packages/{name}", "old")


@pytest.mark.parametrize(
    ("between", "can_redo"),
    [("mkdir -p __pycache__; touch __pycache__/b.pyc", True), ("touch other.py", False)],
)
def test_a_test_run_between_undo_and_redo_does_not_end_redo(tenon, between, can_redo):
    tenon.write("a.py", "old\n")
    session(tenon, "echo new > a.py; mkdir __pycache__; touch __pycache__/a.pyc")
    undo(tenon)
    session(tenon, between)
    assert (tenon("redo").code == 0) == can_redo
    assert tenon.read("a.py") == (b"new\n" if can_redo else b"old\n")
    undo(tenon)
    assert tenon.read("a.py") == b"old\n" and not tenon.has("other.py")


def test_changes_in_folders_with_no_copy_are_named_and_new_files_removed(tenon, model):
    make_environment(tenon)
    tenon.write(".pytest_cache/CACHEDIR.TAG")
    plant = "cd .venv/lib/*/site*; touch x.pth __pycache__/n.pyc; sed -i s/o/n/ old.py; rm gone.py"
    noise = "touch .pytest_cache/x; mkdir __pycache__; git init -q; git config core.fsmonitor x"
    model.says(call("bash", command=plant), call("bash", command=noise), "Done.")
    terminal = Terminal(tenon, "--mode", "auto", columns=120).enters("Work.")
    assert "changed, and also .git; .venv\n" in terminal.text
    diff = tenon("diff").out
    assert all(word in diff for word in ("x.pth: new", "old.py: changed", "gone.py: del", ".git:"))
    assert "pycache" not in diff and "pytest" not in diff
    assert undo(tenon).count("left alone") == 2
    assert not tenon.has(".git") and not list(tenon.workspace.rglob("*.pth"))
    assert list(tenon.workspace.rglob("old.py"))
    undo(tenon, "redo")
    assert "fsmonitor" in tenon.read(".git/config").decode() and list(
        tenon.workspace.rglob("*.pth")
    )


def test_run_names_them_before_it_is_done_and_a_long_list_is_cut(tenon, model):
    tenon.write("node_modules/a/index.js")
    model.says(call("bash", command="touch node_modules/a/{1..50} node_modules/top"), "Done.")
    run = tenon.task("--mode", "auto")
    assert "node_modules" in run.events()[-2]["message"] and run.done
    lines = tenon("diff").out.splitlines()
    assert "top" in lines[0] and lines[20:] == ["# 31 more paths in node_modules"]


def test_hooks_and_settings_of_a_repository_are_named_but_commits_are_not(tenon):
    make_repository(tenon)
    flags = ["--allow", "needs:git"]
    commit = "echo two > a.txt; git commit -qam Second; touch .git/hooks/pre-push; git config a.b c"
    session(tenon, call("bash", command=commit, needs=["git"]), flags=flags)
    named = [line.split(":")[0] for line in tenon("diff").out.splitlines() if ".git" in line]
    assert named == ["# .git/config", "# .git/hooks/pre-push"]


def test_a_repository_that_the_user_has_worked_in_since_stays(tenon):
    session(tenon, "git init -q")
    time.sleep(0.02)
    make_repository(tenon)
    assert "left alone .git" in undo(tenon) and "First" in git(tenon, "log")


def test_a_nested_repository_that_was_swapped_for_a_copy(tenon):
    tenon.write("sub/.git/config", "mine")
    first = tree(tenon.workspace)
    session(tenon, "mv sub moved; cp -a moved sub; echo planted > sub/.git/config")
    assert "sub/.git: changed" in tenon("diff").out
    assert "left alone" not in undo(tenon) and tree(tenon.workspace) == first


@pytest.mark.parametrize(
    "hide",
    [
        "truncate -s 70M d/f",
        "chmod 0 d/f",
        "mkdir d/e; touch d/e/new; chmod 0 d/e d",
        "touch d/CACHEDIR.TAG d/pyvenv.cfg; mv d build",
        "mv d node_modules",
        "for n in {1..34}; do truncate -s 60M part$n; done",
    ],
)
def test_what_was_covered_stays_covered(wrapped, hide):
    wrapped.write("d/f", "old")
    wrapped.write("other", "old")
    first = tree(wrapped.workspace)
    results = session(wrapped, f"echo new > d/f; {hide}", "echo new > other")
    assert results[1]["outcome"] == "executed"
    assert "left alone" not in undo(wrapped) and tree(wrapped.workspace) == first


def test_what_has_no_copy_is_kept_on_another_file_system(tenon):
    script = f'mount -t tmpfs none {tenon.home} && "$0" call --mode auto bash "$1" && "$0" undo'
    script += ' && [ ! -e .git ] && "$0" recover .git'
    tenon.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    assert tenon('{"command": "git init -q"}').code == 0 and tenon.has(".git/HEAD")


@pytest.mark.parametrize(
    ("source", "marker", "content"),
    [
        (
            "app/src/main.c",
            "app/CMakeCache.txt",
            "CMAKE_HOME_DIRECTORY:INTERNAL=/a/src\nCMAKE_CACHEFILE_DIR:INTERNAL=/a\n",
        ),
        ("debugger/core/main.c", "debugger/CMakeCache.txt", ""),
        ("release/src/main.c", "release/CMakeCache.txt", ""),
        ("builder/main.cxx", "builder/CACHEDIR.TAG", ""),
        ("tool/bin/deploy.sh", "tool/pyvenv.cfg", ""),
    ],
)
def test_sources_deeper_beside_a_marker_are_covered(tenon, source, marker, content):
    tenon.write(source, "mine")
    tenon.write(marker, content)
    there_and_back(tenon, f"rm {source}")


def test_the_files_of_a_database_server_that_is_not_running_stop_nothing(tenon):
    tenon.write("src/main.c", "mine")
    there_and_back(tenon, "rm src/main.c; echo 1 | tee src/postmaster.pid src/PG_VERSION")


def test_the_folder_of_a_running_database_server_is_left_alone(tenon):
    folder = tenon.write("data/PG_VERSION").parent
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=folder) as server:
        tenon.write("data/postmaster.pid", str(server.pid))
        session(tenon, "touch data/table")
        assert "left alone data/table" in undo(tenon)


def test_a_compiled_file_is_removed_but_does_not_use_up_an_undo(tenon):
    tenon.write("__pycache__/old.pyc")
    tenon.write("__pycache__/other.pyc")
    session(tenon, call("write_file", path="a.py", content=""))
    session(tenon, "echo planted | tee __pycache__/old.pyc __pycache__/new.pyc")
    assert (
        "a.py" in tenon("diff").out and len(json.loads(tenon("undo", "--list", "--json").out)) == 1
    )
    assert "pyc" not in undo(tenon) and not tenon.has("a.py")
    assert os.listdir(tenon.workspace / "__pycache__") == ["other.pyc"]
