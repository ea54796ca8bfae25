"""A workspace of over 64 entries is watched, not scanned. The results must be the same."""

import contextlib
import json
import mmap
import os
import random
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

import pytest
from support.program import processes_with, wait_until
from support.scenes import session, there_and_back
from support.streams import call
from support.trees import random_commands, tree


def pad(tenon, folders=70):
    for number in range(folders):
        tenon.write(f"padding/{number}/untouched", str(number))


def limited(setting, value):
    """A wrapper that sets an inotify limit, without changing the machine's own."""
    script = f'echo {value} > /proc/sys/user/{setting} && exec "$@"'
    return ["unshare", "--map-root-user", "sh", "-c", script, "sh"]


def test_a_command_does_not_scan_the_files_that_it_leaves_unchanged(tenon):
    def looks_at_padding(commands):
        log = tenon.outside / "calls"
        tenon.wrapper = ["strace", "-fyo", log, "-etrace=%file,getdents64"]
        session(tenon, *(f"echo {number} >> log" for number in range(commands)))
        return log.read_text().count("padding/")

    pad(tenon)
    time.sleep(3.1)  # Until then, a file's times are too recent to trust.
    looks_at_padding(1)
    assert looks_at_padding(2) == looks_at_padding(12) > 0


def inotify_watches(tenon):
    """The number of watches in each of tenon's inotify instances."""
    (process,) = processes_with(f"--workspace {tenon.workspace}")
    counts = []
    for path in Path(f"/proc/{process}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            counts.append(path.read_text().count("inotify wd:"))
    return [count for count in counts if count]


@pytest.mark.parametrize(("limit", "expected"), [(10_000, 113), (90, 72)])
def test_undo_and_the_guards_share_one_watch_but_not_their_folders(tenon, limit, expected):
    def add_a_repository():
        watches.extend(inotify_watches(tenon))
        tenon.write("node_modules/7/.git/config", "kept")
        return "echo x > node_modules/7/.git/config; touch node_modules/8/built ours"

    watches = []
    pad(tenon)
    for number in range(40):  # Only the guards look here. With 90 watches, only they must scan.
        tenon.write(f"node_modules/{number}/index.js")
    tenon.wrapper = limited("max_inotify_watches", limit)
    flags = ["--sandbox", "bubblewrap", "--workspace", tenon.workspace]
    session(tenon, "true", add_a_repository, flags=flags)
    assert watches == [expected] and tenon.read("node_modules/7/.git/config") == b"kept"
    assert tenon("undo").code == 0 and not tenon.has("ours")
    assert tenon.has("node_modules/7/.git") and not tenon.has("node_modules/8/built")


@pytest.mark.parametrize("seed", range(20))
def test_random_changes_are_undone_and_redone_exactly(tenon, seed):
    rng = random.Random(seed)
    pad(tenon)
    commands = random_commands(rng, 40)
    subprocess.run(["bash", "-c", commands], cwd=tenon.workspace, capture_output=True)
    there_and_back(tenon, *(random_commands(rng, 8) for _ in range(8)), "touch last")


@pytest.mark.parametrize(
    "limit",
    [("max_inotify_watches", 20), ("max_inotify_watches", 90), ("max_inotify_instances", 0)],
)
def test_when_watches_run_out(tenon, limit):
    pad(tenon)
    tenon.wrapper = limited(*limit)
    there_and_back(tenon, "mkdir -p new/{1..40}", "echo x | tee new/{1..40}/f", "rm -r padding/6?")


def test_when_the_queue_of_events_overflows(tenon):
    def the_user_works():
        tenon.write("theirs", "user")
        return "true"

    pad(tenon)
    first = tree(tenon.workspace)
    events = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    flood = f"for ((i = 0; i < {events}; i++)); do : > a; : > b; done"
    session(tenon, "true", f"{flood}; rm -r padding/1; echo x > padding/2/late", the_user_works)
    assert tenon("undo").code == 0 and tenon.read("theirs") == b"user"
    (tenon.workspace / "theirs").unlink()
    assert tree(tenon.workspace) == first


@pytest.mark.parametrize(
    "steps",
    [
        ["mv padding moved", "echo x > moved/3/untouched", "mkdir padding; mv moved/4 padding"],
        ["mkdir -p a/b/c; echo 1 > a/b/c/f", "echo 2 > a/b/c/f; mv a/b b", "echo 3 >> b/c/f"],
        ["rm -r padding/5; mkdir padding/5", "echo x > padding/5/untouched"],
        ["ln padding/1/untouched twin", "echo x >> twin", "rm twin"],
        ["ln padding/1/untouched twin; echo x >> twin; rm twin"],
        [
            "ln padding/1/untouched twin; echo x >> twin; rm twin",
            call("edit_file", path="padding/1/untouched", old_text="x", new_text="y"),
        ],
        ["ln padding/1/untouched twin; echo x >> twin; touch other; mv other twin"],
    ],
    ids=["moved", "new", "made again", "hard link", "passing link", "then edited", "link replaced"],
)
def test_what_a_watch_can_lose_track_of(tenon, steps):
    pad(tenon)
    time.sleep(3.1 if "twin" in steps[0] else 0)  # A recent file is always checked.
    there_and_back(tenon, "true", *steps)


def test_what_the_user_changes_between_calls_stays(tenon):
    def the_user_works():
        tenon.write("padding/1/untouched", "user")
        tenon.write("theirs/new", "user")
        os.link(tenon.workspace / "padding/2/untouched", tenon.outside / "twin")
        time.sleep(0.05)  # Longer than the file system's tick, so clearly after the command.
        (tenon.outside / "twin").write_text("user")  # No watch reports this.
        time.sleep(0.05)
        return "echo agent > padding/3/untouched"

    pad(tenon)
    time.sleep(3.1)
    session(tenon, "touch ours", the_user_works)
    assert tenon("undo").code == 0 and not tenon.has("ours")
    kept = [tenon.read(f"padding/{number}/untouched") for number in (1, 2, 3)]
    assert [*kept, tenon.read("theirs/new")] == [b"user", b"user", b"3", b"user"]


@pytest.mark.parametrize("watches", [10_000, 20])
def test_secrets_are_hidden_as_they_appear(tenon, watches):
    def appears(name):
        return lambda: tenon.write("draft", "A=needle").rename(tenon.write(name)) and f"cat {name}"

    pad(tenon)
    tenon.wrapper = limited("max_inotify_watches", watches)
    names = ["padding/7/.env", "new/deep/id_rsa", "padding/7/.env"]
    steps = ["true", *map(appears, names), "mv padding/7 seven", "cat seven/.env; echo end"]
    results = session(tenon, *steps, flags=["--sandbox", "bubblewrap"])
    assert "needle" not in str(results) and results[-1]["content"].endswith("end\n")


def test_the_users_mapped_write_that_is_reported_during_a_command_stays(tenon):
    def the_user_writes():
        mapping[:1] = b"U"
        time.sleep(2.1)
        closer.start()
        return "touch ours; until [ -e closed ]; do sleep .01; done"

    def close():
        wait_until(lambda: tenon.has("ours"))
        mapping.close()
        tenon.write("closed")

    pad(tenon)
    with (tenon.workspace / "padding/1/untouched").open("r+b") as file:
        mapping, closer = mmap.mmap(file.fileno(), 0), threading.Thread(target=close)
    time.sleep(3.1)
    session(tenon, "true", the_user_writes)
    assert "removed ours" in tenon("undo").out and tenon.read("padding/1/untouched") == b"U"


def test_a_folder_that_is_mounted_meanwhile(tenon):
    def the_user_mounts():
        (process,) = processes_with(f"--workspace {tenon.workspace}")
        enter = ["nsenter", f"-t{process}", "-U", "-m", "--preserve-credentials"]
        place = tenon.workspace / "padding/1"
        subprocess.run([*enter, "mount", "--bind", tenon.outside, place], check=True)
        tenon.write(".env", "A=1")  # So that the sandbox starts again, and sees the mount.
        return "cat padding/1/plain padding/1/.env"

    pad(tenon)
    tenon.write("../outside/plain", "mounted")
    tenon.write("../outside/.env", "A=needle")
    tenon.wrapper = ["unshare", "--map-root-user", "--mount"]
    results = session(tenon, "true", the_user_mounts, flags=["--workspace", tenon.workspace])
    assert "mounted" in results[1]["content"] and "needle" not in results[1]["content"]


def test_a_write_in_a_folder_that_became_unreadable(boxed):
    def the_user_writes():
        os.write(log.fileno(), b"more")
        return "echo one"

    pad(boxed)
    with boxed.write("d/keys.log").open("ab") as log:
        results = session(boxed, "true", "chmod 600 d", "true", the_user_writes, "echo two")
    assert [result["content"] for result in results[-2:]] == ["one\n", "two\n"]


def test_what_a_failed_transaction_had_seen_is_seen_again(tenon):
    def change_store(sql):
        with contextlib.closing(sqlite3.connect(next(tenon.home.rglob("undo.sqlite")))) as store:
            store.execute(sql)

    def another_task_is_killed():
        command = f"rm padding/1/untouched; touch mark; exec -a {tenon.outside}/sleeper sleep 60"
        other = tenon.start("call", "--mode", "auto", "bash", json.dumps({"command": command}))
        wait_until(lambda: tenon.has("mark"))
        other.kill()
        wait_until(lambda: not processes_with(f"{tenon.outside}/sleeper"))
        change_store("CREATE TRIGGER t BEFORE INSERT ON actions BEGIN SELECT RAISE(FAIL, ''); END")
        return "true"

    pad(tenon)
    time.sleep(3.1)
    results = session(
        tenon, "true", another_task_is_killed, lambda: change_store("DROP TRIGGER t") or "true"
    )
    assert [result["outcome"] for result in results] == ["executed", "failed", "executed"]
    assert "removed mark" in tenon("undo").out and tenon.read("padding/1/untouched") == b"1"
