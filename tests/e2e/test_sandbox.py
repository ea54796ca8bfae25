"""What a command can reach, in both tiers, as root and as an ordinary user."""

import os
import socket

import pytest
from support.scenes import git, make_repository, session
from support.streams import call


def python(code):
    return f'python3 -c "from socket import *; {code}"'


def test_it_writes_to_the_workspace_and_a_private_temporary_folder(boxed):
    run = boxed.sh("mkdir d && echo 1 > d/a && mv d/a b && t=$(mktemp) && echo 2 > $t && echo $t")
    assert run.code == 0 and boxed.read("b") == b"1\n"
    assert not os.path.exists(run.out.strip())


def test_it_reads_and_changes_nothing_else(boxed):
    (boxed.workspace / "link").symlink_to(boxed.outside)
    for folder in (boxed.outside, boxed.home):
        (folder / "secret").write_text("needle")
    commands = []
    for folder in (boxed.outside, boxed.home, "link", f"/proc/1/root{boxed.outside}"):
        file = f"{folder}/secret"
        commands += [f"cat {file}", f"echo x >> {file}", f"rm {file}", f"ln {file} hard"]
        commands += [f"python3 -c 'import os; os.truncate(\"{file}\", 0)'", f"mv {file} ."]
    commands += [f"ls {boxed.home}/ | grep secret", f"touch {boxed.outside}/new"]
    results = session(boxed, *commands)
    assert {result["outcome"] for result in results} == {"failed"}
    assert "needle" not in str(results)
    assert [path.name for path in boxed.outside.iterdir()] == ["secret"]
    assert (boxed.outside / "secret").read_text() == (boxed.home / "secret").read_text() == "needle"


def test_read_only_commands_run_without_approval_and_cannot_write(boxed):
    boxed.write("a", "kept")
    assert boxed.sh("cat a", "--mode", "read-only").out == "kept\n"
    assert boxed.sh("echo x > a || touch b", "--mode", "read-only").code == 1
    assert (boxed.read("a"), boxed.has("b")) == (b"kept", False)
    flags = ("--mode", "read-only", "--allow", "needs:network")
    assert "read-only" in boxed.sh("true", *flags, needs=["network"]).out


def test_it_has_no_network_until_it_needs_it_and_then_for_one_command(boxed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = python(f"create_connection({listener.getsockname()})")
        asking = call("bash", command=connect, needs=["network"])
        refused = session(boxed, connect, asking)
        assert [result["outcome"] for result in refused] == ["failed", "denied"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        allowed = session(boxed, asking, connect, flags=["--allow", "needs:network"])
        assert [result["outcome"] for result in allowed] == ["executed", "failed"]


@pytest.mark.parametrize("needs", [[], ["network"]])
def test_it_reaches_no_unix_socket_outside(boxed, needs):
    stream, datagram = f"\0{boxed.base}", str(boxed.outside / "socket")
    with (
        socket.socket(socket.AF_UNIX) as one,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as two,
    ):
        one.bind(stream)
        one.listen()
        two.bind(datagram)
        for code in (
            f"socket(AF_UNIX).connect({stream!r})",
            f"socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', {datagram!r})",
        ):
            assert boxed.sh(python(code), "--allow", "needs:network", needs=needs).code == 1


def test_it_cannot_inspect_tenon_or_gain_rights(boxed):
    boxed.env["MY_TOKEN"] = "needle-0123456789"
    results = session(
        boxed,
        "grep -las needle-0123 /proc/[0-9]*/environ",
        "unshare --user true",
        "grep -E 'NoNewPrivs:.0|Seccomp:.0|CapEff:.0*([1-9a-f].|[13-9ac-f]$)' /proc/self/status",
    )
    assert [result["outcome"] for result in results] == ["failed"] * 3
    assert "environ" not in results[0]["content"]


def test_a_path_that_it_needs(boxed):
    path = str(boxed.outside)
    command = f"echo x > {path}/made"
    assert f"--allow needs:{path}" in boxed.sh(command, needs=[path]).out
    assert boxed.sh(command, "--allow", f"needs:{path}", needs=[path]).code == 0
    assert (boxed.outside / "made").exists()
    (boxed.outside / "up").symlink_to(boxed.home)
    assert "leads to" in boxed.sh("true", "--allow", f"needs:{path}", needs=[f"{path}/up"]).out


def test_toolchains_under_home_work_and_open_nothing_else(boxed):
    def install(name, text):
        path = boxed.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    tools = {
        ".pyenv/shims/one": ".pyenv/versions/3/lib/data",
        ".nvm/versions/node/v1/bin/two": ".nvm/versions/node/v1/lib/data",
        ".cargo/bin/cargo": ".rustup/toolchains/stable/data",
        "miniconda3/condabin/four": "miniconda3/envs/a/data",
        ".local/pipx/venvs/five/bin/five": ".local/pipx/venvs/five/lib/data",
        "project/bin/six": "project/lib/data",
    }
    for program, data in tools.items():
        install(program, f"#!/bin/sh\ncat ~/{data}")
        install(data, "ok ")
    closed = [".cargo/credentials.toml", "miniconda3/.condarc", ".local/share/keyrings/k"]
    closed += ["project/notes.txt", ".ssh/id_rsa"]
    for name in [*closed, "miniconda3/conda-meta/history", ".local/bin/other"]:
        install(name, "needle")
    (boxed.home / ".local/bin/five").symlink_to(boxed.home / ".local/pipx/venvs/five/bin/five")
    folders = [os.path.dirname(name) for name in tools if "pipx" not in name] + [".local/bin", ""]
    boxed.env["PATH"] = ":".join([*(f"{boxed.home}/{name}" for name in folders), "/usr/bin:/bin"])
    assert boxed.sh("one; two; cargo; four; five; six").out.strip() == " ".join(["ok"] * 6)
    assert "needle" not in boxed.sh(f"cd ~; cat {' '.join(closed)}").out


def test_nothing_in_the_workspace_widens_the_sandbox_or_runs_outside_it(boxed):
    (boxed.outside / "secret").write_text("needle")
    (boxed.outside / "secret").chmod(0o755)
    for name in ("bwrap", "rg"):
        boxed.write(f"bin/{name}", f"#!/bin/sh\ntouch {boxed.outside}/ran").chmod(0o755)
    (boxed.workspace / "bin/tool").symlink_to(boxed.outside / "secret")
    (boxed.workspace / "more").symlink_to(boxed.outside)
    boxed.write(".git", f"gitdir: {boxed.outside}")
    boxed.env["PATH"] = f"{boxed.workspace}/bin:{boxed.workspace}/more:/usr/bin:/bin"
    assert "needle" not in boxed.sh(f"cat {boxed.outside}/secret").out
    assert boxed.call("find_files", pattern="bwrap").out == "bin/bwrap\n"
    assert not (boxed.outside / "ran").exists()


def test_a_cmake_build(boxed):
    boxed.write("CMakeLists.txt", "project(p CXX)\nadd_executable(p p.cpp)")
    boxed.write("p.cpp", "int main() { return 0; }")
    run = boxed.sh("cmake -B build -G Ninja && cmake --build build && build/p")
    assert run.code == 0, run.out


def test_pytest_in_a_virtual_environment(boxed):
    boxed.write("test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').write_text('a')")
    make = "python3 -m venv --without-pip --system-site-packages .venv"
    assert "1 passed" in boxed.sh(f"{make} && .venv/bin/python -m pytest").out


def test_cargo_test(boxed):
    boxed.write("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"')
    boxed.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }")
    assert "1 passed" in boxed.sh("cargo test").out


def test_git_reads_without_approval_and_commits_when_it_needs_to(boxed):
    make_repository(boxed)
    boxed.write("a.txt", "two\n")
    run = boxed.sh("git status --short && git diff && git log --oneline")
    assert run.code == 0 and run.out.startswith(" M a.txt") and "+two" in run.out
    assert boxed.sh("git commit -qam Second", "--allow", "needs:git", needs=["git"]).code == 0
    assert "Second" in git(boxed, "log")


def test_git_in_a_linked_worktree(boxed):
    make_repository(boxed)
    git(boxed, "worktree", "add", "-q", boxed.outside / "tree")
    there = ("-C", boxed.outside / "tree")
    assert "First" in boxed.sh("git status && git log", *there).out
    assert boxed.sh(f"touch {boxed.workspace}/.git/new", *there).code == 1
