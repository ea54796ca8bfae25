"""A path that a deny rule hides does not break the commands that only come across it."""

import pytest
from support.scenes import git, make_repository

RULES = ["--deny", "read_file:private/**", "--deny", "read_file:.env*", "--allow", "needs:*"]
FILES = {
    ".env.example": "KEY=classified, and long enough for the mark\n",
    "private/short": "classified",
    "private/.gitkeep": "",
    "private/deep/密 码.txt": "classified\r\n" * 1000,
    "private/run.sh": "#!/bin/sh\necho classified\n",
}


def commit(tenon, files):
    make_repository(tenon)
    for name, text in files.items():
        tenon.write(name, text).chmod(0o755 if name.endswith(".sh") else 0o644)
    git(tenon, "add", "-A")
    git(tenon, "commit", "-qm", "Second")
    tenon.write("a.txt", "two\n")


def shell(tenon, command, *needs, flags=()):
    return tenon.call("bash", "--allow", "bash", *RULES, *flags, command=command, needs=list(needs))


def last_commit(tenon):
    return git(tenon, "show", "--name-status", "--format=").split()


def test_they_are_files_that_say_nothing(tenon):
    commit(tenon, FILES)
    tenon.write(".env", "KEY=classified\n")
    tenon.write("private/untracked", "classified")
    command = "test -f .env && cp -r . /tmp/copy && ls private && cat .env* private/{short,*/*}"
    for needs in ([], ["secrets"], ["git"]):
        run = shell(tenon, f"{command} && rm -rf /tmp/copy && ! touch .env private/short", *needs)
        assert run.code == 0 and "hidden-by-tenon" in run.out
        assert not any(word in run.out for word in ("classified", "KEY", "untracked"))


def test_git_takes_them_for_unchanged(tenon):
    commit(tenon, FILES)
    tenon.write(".env", "KEY=classified\n")
    assert shell(tenon, "git status --short; git diff --name-only").out == " M a.txt\na.txt\n"
    run = shell(tenon, "git stash -q && git stash pop -q && git add -A && git commit -qam x", "git")
    assert run.code == 0 and last_commit(tenon) == ["M", "a.txt"]
    assert git(tenon, "status", "--short") == "?? .env\n"


def test_the_users_own_change_is_neither_committed_nor_lost(tenon):
    commit(tenon, FILES)
    tenon.write("private/short", "CLASSIFIED")
    tenon.write(".env.example", "new")
    assert shell(tenon, "git commit -qam x", "git").code == 0
    assert last_commit(tenon) == ["M", "a.txt"]
    assert git(tenon, "status", "--short") == " M .env.example\n M private/short\n"


@pytest.mark.parametrize(
    "files",
    [
        {f"private/{number}.csv": "classified" for number in range(501)},
        {"private/large": "classified" * 200_000},
        {".env.large": "classified" * 200_000},
        {"private/a": "classified", ".gitattributes": "private/* filter=lfs\n"},
    ],
)
def test_where_git_cannot_it_refuses_to_commit_everything(tenon, files):
    commit(tenon, files)
    run = shell(tenon, "git commit -qam x", "git")
    assert run.code == 1 and "because of a --deny rule" in run.out
    assert shell(tenon, "git add a.txt && git commit -qm x", "git").code == 0
    assert last_commit(tenon) == ["M", "a.txt"] and git(tenon, "status", "--short") == ""


def test_a_failure_names_the_rule(tenon):
    tenon.write(".env", "KEY=classified\n")
    run = shell(tenon, "grep KEY .env")
    assert ".env, because of a --deny rule" in run.out and "secrets" not in run.out


def test_a_filter_for_other_files_is_no_obstacle(tenon):
    commit(tenon, FILES | {".gitattributes": "*.psd filter=lfs\n"})
    assert shell(tenon, "git commit -qam x", "git").code == 0
    assert last_commit(tenon) == ["M", "a.txt"]


@pytest.mark.parametrize("command", ["git reset -q --hard", "git restore .", "git checkout -- ."])
def test_git_does_not_try_to_replace_them(tenon, command):
    commit(tenon, FILES)
    assert shell(tenon, command, "git").code == 0 and git(tenon, "status", "--short") == ""


@pytest.mark.parametrize("has_attributes", [False, True])
def test_with_a_writable_home_folder(tenon, has_attributes):
    commit(tenon, FILES)
    if has_attributes:
        tenon.write("../home/.config/git/attributes", "*.py diff=python\n")
    run = shell(tenon, "git commit -qam x", "git", flags=["--add-dir", str(tenon.home)])
    assert run.code == has_attributes and (has_attributes or last_commit(tenon) == ["M", "a.txt"])


def add_a_file_on_a_branch(tenon):
    git(tenon, "checkout", "-qb", "other")
    tenon.write("private/new", "classified")
    git(tenon, "add", "private/new")
    git(tenon, "commit", "-qm", "Third")
    git(tenon, "checkout", "-q", "-")
    shell(tenon, "git checkout other", "git")


def announce_a_file(tenon):
    tenon.write(".env", "classified")
    git(tenon, "add", "-N", ".env")


@pytest.mark.parametrize(
    ("prepare", "command"),
    [
        (add_a_file_on_a_branch, "git commit -am x"),
        (announce_a_file, "git commit -am x"),
        (lambda tenon: git(tenon, "update-index", "--split-index"), "git commit -am x"),
        (lambda tenon: None, "git rm -rq --cached . && git add . && git commit -m x"),
    ],
)
def test_git_refuses_rather_than_commit_a_wrong_file(tenon, prepare, command):
    commit(tenon, FILES)
    prepare(tenon)
    head = git(tenon, "rev-parse", "HEAD")
    assert shell(tenon, command, "git").code == 1 and git(tenon, "rev-parse", "HEAD") == head


def test_a_sparse_checkout_stays_as_it_is(tenon):
    commit(tenon, FILES | {"private/small/a": "classified"})
    git(tenon, "sparse-checkout", "set", "private/small")
    assert shell(tenon, "git status; git commit -qam x", "git").code == 0
    assert last_commit(tenon) == ["M", "a.txt"] and git(tenon, "status", "--short") == ""


def test_a_blank_is_not_newer_than_what_was_built_from_the_file(tenon):
    commit(tenon, FILES)
    assert shell(tenon, "test a.txt -nt .env.example -a a.txt -nt private/short").code == 0


def test_a_missing_module_is_put_down_to_the_rule(tenon):
    tenon.write("node_modules/left/index.js")
    command = "echo Cannot find module left; false"
    run = shell(tenon, command, flags=["--deny", "read_file:node_modules/**"])
    assert "node_modules, because of a --deny rule" in run.out
