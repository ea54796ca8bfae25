"""git in the sandbox: a workspace inside a repository, and the user's own settings."""

import os

import pytest
from support.scenes import git, make_repository, session
from support.streams import call

GIT = {"needs": ["git"]}


def enter(tenon, folder):
    """Makes `folder` the place where tenon starts, and returns the repository's top."""
    top, tenon.workspace = tenon.workspace, tenon.workspace / folder
    tenon.workspace.mkdir(parents=True, exist_ok=True)
    return top


def with_git(tenon, command):
    run = tenon.sh(command, "--allow", "needs:git", **GIT)
    assert run.code == 0, run
    return run.out


def test_the_rest_of_the_repository_is_readable_under_the_same_hiding(boxed):
    make_repository(boxed)
    boxed.write(".env", "A=needle")
    boxed.write(".gitignore", "*.log\n.env\n")
    top = enter(boxed, "packages/app")
    boxed.write("noise.log", "one")
    boxed.write("main.py", "one")
    assert boxed.ok("read_file", path="../../a.txt") == "one\n"
    assert boxed.ok("read_file", path=str(top / "a.txt")) == "one\n"
    assert boxed.ok("search_files", query="one") == "main.py:1: one\n"
    assert "../../a.txt:1: one" in boxed.ok("search_files", query="one", path="../..")
    assert "hidden" in boxed.fails("read_file", path="../../.env")
    assert "only be read" in boxed.fails("write_file", path="../../a.txt", content="")
    assert "outside" in boxed.fails("list_files", path="../../..")
    out = boxed.sh("git log --oneline; git status -s .; cat ../../.env; echo x > ../../a.txt").out
    assert "First" in out and "?? ./" in out and "needle" not in out
    assert (top / "a.txt").read_text() == "one\n"


def test_the_model_is_told_of_the_repository(tenon, model):
    make_repository(tenon)
    top = enter(tenon, "sub")
    model.says("Done.")
    assert tenon.task().code == 0 and f"Repository: {top} " in model.requests[0].text()


@pytest.mark.parametrize("how", ["flag", "variable", "home"])
def test_a_named_workspace_and_one_in_a_home_repository_are_the_whole_boundary(wrapped, how):
    make_repository(wrapped)
    top = enter(wrapped, "sub")
    flags = ["-C", "."] if how == "flag" else []
    wrapped.env.update(
        {"variable": {"AGENT_WORKSPACE_ROOT": "."}, "home": {"HOME": top}}.get(how, {})
    )
    assert "outside" in wrapped.fails("read_file", *flags, path="../a.txt")
    assert wrapped.sh("cat ../a.txt", *flags).code == 1


def test_a_checkout_from_a_subfolder_is_whole(wrapped):
    make_repository(wrapped)
    git(wrapped, "branch", "old")
    top = enter(wrapped, "sub")
    (top / "a.txt").write_text("two\n")
    wrapped.write("b.txt")
    assert 'needs: ["git"]' in wrapped.sh("git add -A").out
    assert 'needs: ["git"]' in wrapped.sh("git stash").out
    with_git(wrapped, "git add -A :/ && git commit -qm Second && git checkout -q old")
    assert (top / "a.txt").read_text() == "one\n" and git(wrapped, "status", "-s", cwd=top) == ""


@pytest.mark.parametrize("kind", ["worktree", "submodule"])
def test_git_works_where_the_repository_is_elsewhere(wrapped, kind):
    make_repository(wrapped)
    if kind == "worktree":
        git(wrapped, "worktree", "add", "-q", "../linked")
    else:
        git(wrapped, "clone", "-q", ".", wrapped.outside / "library")
        add = ("submodule", "add", "-q", wrapped.outside / "library")
        git(wrapped, "-c", "protocol.file.allow=always", *add)
    wrapped.workspace = (
        wrapped.workspace / ("../linked" if kind == "worktree" else "library")
    ).resolve()
    wrapped.write("a.txt", "two\n")
    assert wrapped.sh("git status -s").out == " M a.txt\n"
    assert 'needs: ["git"]' in wrapped.sh("git commit -qam Second").out
    with_git(wrapped, "git commit -qam Second")
    assert git(wrapped, "log", "-1", "--format=%s") == "Second\n"


def test_a_git_file_that_a_command_wrote_opens_no_other_repository(wrapped):
    make_repository(wrapped)
    other, wrapped.workspace = wrapped.workspace, wrapped.outside
    wrapped.write(".git", f"gitdir: {other}/.git\n")
    assert wrapped.sh(f"git log || cat {other}/.git/HEAD").code == 1


def test_git_has_the_users_settings_without_credentials(boxed):
    make_repository(boxed)
    (boxed.home / "work.inc").write_text("[user]\nemail = work@example.invalid\n")
    (boxed.home / ".config/git").mkdir(parents=True)
    (boxed.home / ".config/git/ignore").write_text("*.swp\n")
    with (boxed.home / ".gitconfig").open("a") as settings:
        settings.write(
            f'[includeIf "gitdir:{boxed.workspace}/"]\npath = ~/work.inc\n'
            "[core]\nautocrlf = input\n"
            "[http]\nextraHeader = Authorization: Bearer needle\n"
            '[url "https://me:needle@git.invalid/"]\ninsteadOf = https://git.invalid/\n'
        )
    boxed.write("a.swp")
    boxed.write("a.txt", "one\r\n")
    assert (
        boxed.sh("git diff --stat 2>/dev/null; git ls-files -o --exclude-standard; echo").out
        == "\n"
    )
    boxed.sh("git config -l > settings; cat ~/.gitconfig $GIT_CONFIG_GLOBAL >> settings")
    assert b"work@" in boxed.read("settings") and b"needle" not in boxed.read("settings")
    with_git(boxed, "git commit --allow-empty -qm Second")
    assert git(boxed, "log", "-1", "--format=%ae") == "work@example.invalid\n"


def test_a_rebase_continues_with_no_editor(wrapped):
    make_repository(wrapped)
    start = "git branch side; echo two > a.txt; git commit -qam Two; git branch base"
    start += "; git checkout -q side"
    with_git(wrapped, f"{start}; echo three > a.txt; git commit -qam Three; ! git rebase base")
    with_git(wrapped, "echo both > a.txt; git add a.txt; git rebase --continue")
    assert git(wrapped, "log", "--format=%s").split() == ["Three", "Two", "First"]


def test_a_tracked_dotenv_is_an_ordinary_file_with_masked_values(wrapped):
    make_repository(wrapped)
    wrapped.write(".env.development", "PORT=3000\nAPI_KEY=sk-needle9Xk2LmQ7vB4nZ8\n")
    git(wrapped, "add", "-A")
    git(wrapped, "commit", "-qm", "Settings")
    wrapped.write(".env", "API_KEY=sk-other9Xk2LmQ7vB4nZ8\n")
    wrapped.write("a.txt", "two\n")
    steps = [call("bash", command="git add -A && git commit -qm Two", **GIT), "git show HEAD~"]
    steps.append(call("read_file", path=".env.development"))
    results = session(wrapped, *steps, flags=["--allow", "needs:git"])
    assert {result["outcome"] for result in results} == {"executed"}
    assert "needle" not in str(results) and "PORT=3000" in results[2]["content"]
    assert git(wrapped, "show", "--name-only", "--format=") == "a.txt\n"


def test_a_stand_in_is_not_committed_even_by_force(wrapped):
    make_repository(wrapped)
    wrapped.write(".env", "API_KEY=sk-needle9Xk2LmQ7vB4nZ8\n")
    wrapped.sh("git add -f .env; git commit -qm Oops", "--allow", "needs:git", **GIT)
    assert git(wrapped, "ls-files") == "a.txt\n"


def test_one_hint_names_all_that_a_fetch_needs(wrapped):
    make_repository(wrapped)
    git(wrapped, "remote", "add", "origin", "https://git.invalid/project")
    assert 'needs: ["git", "network:git.invalid"]' in wrapped.sh("git pull").out


def test_git_does_not_take_other_worktrees_for_deleted(boxed):
    make_repository(boxed)
    git(boxed, "worktree", "add", "-q", "../linked")
    with_git(boxed, "git worktree prune")
    assert git(boxed, "status", "-s", cwd=boxed.workspace / "../linked") == ""


@pytest.mark.parametrize("move", ["mv api other", "cp -r api other"])
def test_a_stand_in_is_not_committed_from_another_folder(wrapped, move):
    make_repository(wrapped)
    wrapped.write("api/.env", "API_KEY=needle")
    wrapped.sh(f"{move}; git add -A; git commit -qm All", "--allow", "needs:git", **GIT)
    assert git(wrapped, "ls-files") == "a.txt\n"


def test_git_keeps_its_own_content_for_a_hidden_file_that_a_branch_tracks(wrapped):
    make_repository(wrapped)
    wrapped.write(".env", "API_KEY=sample\n")
    for step in ("checkout -qb side", "add .env", "commit -qm Sample", "checkout -q -"):
        git(wrapped, *step.split())
    wrapped.write(".env", "API_KEY=needle-of-the-user\n")
    with_git(wrapped, "git checkout -q side; echo 2 > a.txt; git commit -qam Two")
    assert git(wrapped, "show", "HEAD:.env") == "API_KEY=sample\n"
    assert b"needle" in wrapped.read(".env")


@pytest.mark.parametrize("is_relative", [False, True])
def test_the_identity_comes_from_any_file_that_the_repository_includes(wrapped, is_relative):
    make_repository(wrapped)
    identity = wrapped.home / "work.inc"
    identity.write_text("[user]\nname = Work\nemail = work@example.invalid\n[a]\nb = needle\n")
    path = os.path.relpath(identity, wrapped.workspace / ".git") if is_relative else identity
    git(wrapped, "config", "include.path", str(path))
    assert "needle" not in with_git(wrapped, "git commit --allow-empty -qm Second; git config -l")
    assert git(wrapped, "log", "-1", "--format=%ae") == "work@example.invalid\n"


def test_a_remote_in_a_folder_outside_is_named(boxed):
    make_repository(boxed)
    other = boxed.home / "other.git"
    git(boxed, "clone", "-q", "--bare", ".", str(other))
    git(boxed, "clone", "-q", "--shared", str(other), "shared")
    assert f'"read:{other}"' in boxed.sh(f"git ls-remote {other}").out
    assert f'"read:{other}/objects"' in boxed.sh("git -C shared log").out


def test_packages_of_pip_install_user_are_found(boxed):
    version = boxed.sh("python3 -c 'import sys; print(*sys.version_info[:2], sep=\".\")'").out
    packages = boxed.home / f".local/lib/python{version.strip()}/site-packages"
    packages.mkdir(parents=True)
    (packages / "mine.py").write_text("print('found')")
    assert boxed.sh("python3 -c 'import mine'").out == "found\n"
