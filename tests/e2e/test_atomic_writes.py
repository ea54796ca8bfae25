"""A write is atomic, and keeps the file's metadata."""

import json
import os
import resource

import pytest
from support.scenes import killed_at

BEFORE = "first\n" + "filler\n" * 3000
SHRINK = {"path": "f", "old_text": "first\n", "new_text": ""}


@pytest.fixture(params=["one name", "hard links"])
def file(request, tenon):
    path = tenon.write("f", BEFORE)
    if request.param == "hard links":
        os.link(path, tenon.outside / "twin")
    return path


def test_mode_owner_attributes_and_links_survive(tenon, file):
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    file.chmod(0o2751)
    os.setxattr(file, "user.note", b"kept")
    (tenon.workspace / "link").symlink_to("f")
    before = file.stat()
    tenon.ok("edit_file", path="link", old_text="first", new_text="the very first")
    after = file.stat()
    for field in ("st_mode", "st_uid", "st_gid", "st_nlink"):
        assert getattr(after, field) == getattr(before, field)
    assert os.getxattr(file, "user.note") == b"kept" and (tenon.workspace / "link").is_symlink()
    assert all(
        path.read_text() == "the very " + BEFORE for path in [file, *tenon.outside.iterdir()]
    )


def test_a_new_file_obeys_the_umask(tenon):
    tenon("call", "--mode", "auto", "write_file", '{"path": "f", "content": ""}', umask=0o027)
    assert (tenon.workspace / "f").stat().st_mode & 0o777 == 0o640


def test_a_file_in_a_read_only_folder(wrapped):
    path = wrapped.write("locked/f", "old")
    path.parent.chmod(0o555)
    wrapped.ok("edit_file", path="locked/f", old_text="old", new_text="new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("link", ["", "ln f twin;"])
def test_a_full_disk_changes_nothing(tenon, link):
    script = f"""mount -t tmpfs -o size=64k none "$PWD"; cd "$PWD"; echo old > f; {link}
        "$@"; cat f; ls -A | grep -v twin"""
    tenon.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    run = tenon.call("write_file", "--mode", "auto", path="f", content="x" * 100_000)
    assert "No space left" in run.out and run.out.endswith("\nold\nf\n")


def test_a_write_that_fails_midway_changes_nothing(tenon, file):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    run = tenon("call", "--mode", "auto", "edit_file", json.dumps(SHRINK), preexec_fn=limit)
    assert run.code == 1 and "too large" in run.out
    assert file.read_text() == BEFORE and os.listdir(tenon.workspace) == ["f"]


@pytest.mark.parametrize(
    "moment",
    [("write", 1), ("write", 2), ("fsync", 1), ("fsync", 3), ("ftruncate", 1), ("linkat", 1)],
)
def test_a_kill_leaves_the_old_file_or_the_new(tenon, file, moment):
    tenon.wrapper = killed_at(*moment) + (["-P", file] if moment[0] == "ftruncate" else [])
    tenon.call("edit_file", "--mode", "auto", **SHRINK)
    tenon.wrapper = []
    assert tenon.ok("list_files") == "f\n"
    assert file.read_text() in (BEFORE, BEFORE.removeprefix("first\n"))
    assert not [*tenon.home.rglob("*.rewrite")]


def interrupt_write(tenon):
    file = tenon.write("f", BEFORE)
    os.link(file, tenon.outside / "twin")
    tenon.wrapper = [*killed_at("ftruncate"), "-P", file]
    tenon.call("edit_file", "--mode", "auto", **SHRINK)
    tenon.wrapper = []
    assert len(file.read_text()) == len(BEFORE) and file.read_text() != BEFORE
    return file


def test_a_half_written_file_is_restored_at_the_next_start(tenon):
    interrupt_write(tenon)
    assert "has been restored" in tenon.call("list_files").err
    assert (tenon.outside / "twin").read_text() == BEFORE


def test_a_half_written_file_that_the_user_has_fixed_is_not_restored(tenon):
    file = interrupt_write(tenon)
    file.write_text("fixed")
    assert "was not restored" in tenon.call("list_files").err and file.read_text() == "fixed"
    assert [path.read_text() for path in tenon.home.rglob("*.saved")] == [BEFORE]
