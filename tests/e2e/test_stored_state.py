"""State follows its workspace, and does not pile up."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
from support.program import exit_code, processes_with, wait_until
from support.scenes import session, undo


def state(tenon):
    return tenon.home / ".local/state/tenon"


def stored(tenon):
    return {entry["workspace"]: entry for entry in json.loads(tenon("gc", "--json").out)}


def work_in(tenon, folder, size=0):
    usual, tenon.workspace = tenon.workspace, folder
    tenon.write("data", os.urandom(size))
    session(tenon, "touch made")
    tenon.workspace = usual
    return folder


def age(tenon, days):
    then = time.time() - days * 86400
    for path in state(tenon).rglob("*"):
        os.utime(path, (then, then), follow_symlinks=False)


def sessions(tenon, *flags):
    return json.loads(tenon("sessions", "--json", *flags).out)


def test_gc_shows_and_frees_only_what_is_gone(tenon):
    kept, gone, renamed = (work_in(tenon, tenon.outside / name, 500_000) for name in "abc")
    shutil.rmtree(gone)
    renamed = renamed.rename(tenon.outside / "d")
    run = tenon("gc")
    assert re.search(f"kB .* gone +{gone}", run.out) and "--yes" in run.err
    assert [entry["status"] for entry in stored(tenon).values()].count("present") == 2
    child = tenon.terminal("gc")
    child.expect_exact("(y/N)")
    child.sendline("n")
    assert exit_code(child) == 0 and len(stored(tenon)) == 3
    assert "Freed" in tenon("gc", "--yes").err and set(stored(tenon)) == {str(kept), str(renamed)}
    assert (
        tenon("undo", "-C", renamed).code == 0
        and len(list((state(tenon) / "identities").iterdir())) == 2
    )


def test_gc_leaves_a_session_that_is_running(tenon):
    folder = work_in(tenon, tenon.outside / "a")
    command = json.dumps({"command": "touch ready; sleep 60"})
    tenon.start("call", "-C", folder, "--mode", "auto", "bash", command)
    wait_until((folder / "ready").exists)
    shutil.rmtree(folder)
    tenon("gc", "--yes")
    assert stored(tenon)[str(folder)]["sessions"] == 1


def test_a_disk_that_is_not_mounted_is_not_gone(tenon):
    script = f'mount -t tmpfs none {tenon.outside} && cd {tenon.outside} && mkdir a && cd a && "$@"'
    tenon.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    session(tenon, "touch made")
    tenon.wrapper = []
    tenon("gc", "--yes")
    assert [entry["status"] for entry in stored(tenon).values()] == ["unknown"]


@pytest.mark.parametrize(("days", "is_kept"), [(0, True), (29, True), (31, False)])
def test_the_sweep_frees_what_has_been_gone_for_30_days(tenon, days, is_kept):
    gone, kept = work_in(tenon, tenon.outside / "a"), work_in(tenon, tenon.outside / "b")
    shutil.rmtree(gone)
    age(tenon, 90)
    tenon.ok("list_files")  # The days count from now, and not from its last use.
    age(tenon, days)
    tenon.ok("list_files")
    assert (str(gone) in stored(tenon)) == is_kept and str(kept) in stored(tenon)


def test_the_sweep_comes_after_the_work_and_at_most_hourly(tenon):
    def calls():
        tenon.ok("read_file", path="wanted")
        return log.read_text()

    other = work_in(tenon, tenon.outside / "a")
    tenon.write("wanted")
    age(tenon, 1)
    log = tenon.outside / "calls"
    tenon.wrapper = ["strace", "-qo", log, "-etrace=%file"]
    first = calls()
    assert first.rindex('"wanted"') < first.index(str(other)) and str(other) not in calls()


def test_the_cap_takes_the_oldest_undo_history_and_keeps_what_recover_needs(tenon):
    oldest = work_in(tenon, tenon.outside / "a", 2_000_000)
    assert tenon("undo", "-C", oldest).code == 0
    age(tenon, 2)
    newest = work_in(tenon, tenon.outside / "b", 2_000_000)
    age_of_sweep = time.time() - 7200
    os.utime(state(tenon) / "swept", (age_of_sweep, age_of_sweep))
    tenon.ok("list_files", "--max-state-mb", "3")
    assert sum(entry["bytes"] for entry in stored(tenon).values()) < 3_000_000
    assert tenon("undo", "-C", newest).code == tenon("recover", "-C", oldest, "made").code == 0
    assert len(sessions(tenon, "-C", oldest)) == 1


@pytest.mark.parametrize("then", [["gc", "--yes"], ["call", "list_files", "{}"]])
def test_the_temporary_folder_of_a_killed_tenon_is_removed(tenon, then):
    def start(name):
        command = f"mkdir /tmp/ro; touch /tmp/ro/f {name}; chmod 500 /tmp/ro"
        command += f"; exec -a {tenon.home}/{name} sleep 60"
        process = tenon.start("call", "--mode", "auto", "bash", json.dumps({"command": command}))
        wait_until(lambda: processes_with(f"{tenon.home}/{name} 60"))
        return process

    tenon.env["TMPDIR"] = tenon.outside
    process = start("killed")
    tenon(*then)
    assert len(list(tenon.outside.iterdir())) == 2
    process.kill()
    process.wait()
    wait_until(lambda: not processes_with(f"{tenon.home}/killed"))
    tenon(*then)
    assert not list(tenon.outside.iterdir())


@pytest.mark.parametrize("is_replaced_first", [False, True])
def test_state_follows_a_renamed_workspace_and_not_its_path(tenon, model, is_replaced_first):
    old = work_in(tenon, tenon.outside / "a/project")
    new = old.rename(tenon.home / "renamed")
    old.mkdir()
    (old / "made").touch()
    if is_replaced_first:
        assert sessions(tenon, "-C", old) == [] and tenon("undo", "-C", old).code == 1
    tenon.workspace = new
    model.says("Here.")
    assert tenon.task("--continue").code == 0 and str(new) in model.requests[0].text()
    undo(tenon)
    assert not tenon.has("made") and (old / "made").exists() and sessions(tenon, "-C", old) == []


def test_a_folder_that_was_deleted_and_made_again_is_another_workspace(tenon):
    session(tenon, "touch made")
    shutil.rmtree(tenon.workspace)
    tenon.write("made")
    assert sessions(tenon) == [] and tenon("undo").code == 1 and tenon.has("made")
    assert [entry["status"] for entry in stored(tenon).values()] == ["gone"]


def test_a_backup_of_both_the_state_and_the_workspace_opens(tenon):
    session(tenon, "touch made")
    for folder in (tenon.home, tenon.workspace):
        moved = folder.rename(tenon.outside / folder.name)
        subprocess.run(["cp", "-a", moved, folder], check=True)
    assert len(sessions(tenon)) == 1 and "removed made" in undo(tenon)


@pytest.mark.parametrize("is_finished", [True, False])
def test_listing_sessions_does_not_read_them_whole(tenon, model, is_finished):
    model.says("One.", "Two.")
    tenon.task(prompt="First.")
    tenon.task("--continue", prompt="Second.")
    (path,) = state(tenon).rglob("sessions/*.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text(
        "".join([*lines[:3], lines[3] * 20_000, *lines[4 : None if is_finished else -1]])
    )
    expected = {"goal": "First.", "tasks": 2, "status": "done" if is_finished else "interrupted"}
    if not is_finished:
        assert expected.items() <= sessions(tenon)[0].items()  # This one fills the cache.
    log = tenon.outside / "calls"
    tenon.wrapper = ["strace", "-qo", log, "-etrace=read,pread64", "-P", path]
    assert expected.items() <= sessions(tenon)[0].items()
    assert 0 < sum(map(int, re.findall(r"= (\d+)$", log.read_text(), re.MULTILINE))) < 20_000


def test_the_cap_deletes_nothing_when_that_would_not_help(tenon):
    small = work_in(tenon, tenon.outside / "a")
    tenon.write("large", os.urandom(5_000_000))
    age(tenon, 1)
    session(tenon, "touch made", flags=["--max-state-mb", "3"])
    assert len(sessions(tenon, "-C", small)) == 1 and tenon("undo", "-C", small).code == 0
    undo(tenon)


def test_a_workspace_cannot_set_the_cap(tenon):
    tenon.write(".tenon/config.toml", "max_state_mb = 1")
    assert "all workspaces" in tenon("tools", "--trust").err


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_workspace_that_was_moved_into_an_archive_is_present(tenon, is_linked):
    old = work_in(tenon, tenon.outside / "project")
    archive = tenon.home / "far/away" if is_linked else tenon.outside / "archive"
    archive.mkdir(parents=True)
    new = old.rename(archive / "project")
    if is_linked:
        old.symlink_to(new)
    tenon("gc", "--yes")
    assert len(sessions(tenon, "-C", new)) == 1


def without_markers(tenon):
    """As the first release leaves the state."""
    for marker in state(tenon).glob("workspaces/*/workspace"):
        marker.unlink()
    shutil.rmtree(state(tenon) / "identities")


def test_old_state_of_a_disk_that_may_be_unmounted_is_kept(tenon):
    shutil.rmtree(work_in(tenon, tenon.outside / "mount/project"))
    without_markers(tenon)
    tenon("gc", "--yes")
    assert [entry["status"] for entry in stored(tenon).values()] == ["unknown"]


@pytest.mark.parametrize("is_copied", [False, True])
def test_old_or_copied_state_follows_a_rename_too(tenon, is_copied):
    old = work_in(tenon, tenon.outside / "a")
    if is_copied:
        subprocess.run(
            ["cp", "-a", state(tenon).rename(tenon.home / "b"), state(tenon)], check=True
        )
        sessions(tenon, "-C", old)
    else:
        without_markers(tenon)
        age(tenon, 1)
        tenon.ok("list_files")
    new = old.rename(tenon.outside / "b")
    old.mkdir()
    (old / "made").touch()
    assert tenon("undo", "-C", old).code == 1 and tenon("undo", "-C", new).code == 0


def test_gc_works_in_a_folder_that_was_deleted(tenon):
    session(tenon, "touch made")
    tenon.wrapper = ["sh", "-c", 'rm -r "$PWD" && exec "$@"', "sh"]
    assert "Freed" in tenon("gc", "--yes").err and not list(state(tenon).rglob("*.jsonl"))
