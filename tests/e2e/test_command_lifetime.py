"""When a call ends, and when the processes that it started do."""

import re

import pytest
from support.model_server import ModelServer
from support.program import exit_code, processes_with, wait_until
from support.scenes import session
from support.streams import call

pytestmark = pytest.mark.threads


def sleepers(name):
    """Three that are hard to catch: in the group, in a session of their own, and orphaned."""
    sleep = f"bash -c 'trap \"\" TERM HUP; exec -a {name} sleep 90'"
    return f"{sleep} & setsid {sleep} & (setsid {sleep} &);"


def sleeping(name):
    return set(processes_with(f"{name} 90 ")) - set(processes_with("trap"))


def test_background_processes_outlive_their_call_but_not_the_session(supervised):
    name = f"{supervised.base}/sleeper"
    chatter = "(while echo more; do echo >> ticks; sleep 0.01; done) &"

    def while_they_live():
        wait_until(lambda: len(sleeping(name)) == 3)
        wait_until(lambda: supervised.has("ticks") and len(supervised.read("ticks")) > 20)
        return "true"

    results = session(
        supervised, sleepers(name) + chatter, while_they_live, flags=["--allow", "bash"]
    )
    assert [result["outcome"] for result in results] == ["executed"] * 2
    assert not sleeping(name)


def test_everything_ends_with_a_killed_tenon(supervised):
    name = f"{supervised.base}/sleeper"
    with ModelServer() as server:
        server.says(call("bash", command=sleepers(name) + "wait"))
        flags = ("--allow", "bash", "--base-url", f"{server.url}/v1", "-m", "scripted")
        process = supervised.start("run", *flags, "Go.")
        wait_until(lambda: len(sleeping(name)) == 3)
        process.kill()
    wait_until(lambda: not sleeping(name))


def test_a_timeout_ends_the_whole_tree_and_no_other(supervised):
    earlier, name = f"{supervised.base}/earlier", f"{supervised.base}/sleeper"
    counts = []
    results = session(
        supervised,
        sleepers(earlier),
        call("bash", command=f"echo so far; {sleepers(name)} wait", timeout=1),
        lambda: counts.extend([len(sleeping(earlier)), len(sleeping(name))]) or "true",
        flags=["--allow", "bash"],
    )
    assert "timed out" in results[1]["content"] and "so far" in results[1]["content"]
    assert counts == [3, 0]


def test_a_command_that_kills_its_supervisor_ends_with_it(supervised):
    name = f"{supervised.base}/sleeper"
    steps = (f"{sleepers(name)} kill -9 $PPID; wait", "echo again")
    first, second = session(supervised, *steps, flags=["--allow", "bash"])
    assert "supervisor" in first["content"] and second["content"] == "again\n"
    assert not sleeping(name)


def test_later_commands_share_a_private_loopback_and_tmp(wrapped):
    fetch = "curl -s --noproxy '*' --retry 20 --retry-delay 1 --retry-connrefused 127.0.0.1:8123/a"
    serve = "cd /tmp; echo served > a; python3 -m http.server -b 127.0.0.1 8123 &"
    assert session(wrapped, serve, fetch)[1]["content"].endswith("served\n")


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
def test_nothing_waits_for_a_terminal(tenon, model, tier):
    tenon.env.update(EDITOR="sleep 90 #", PAGER="sleep 90 #")
    commit = "git init -q; git -c user.name=a -c user.email=a@a commit --allow-empty"
    commands = [
        "read x",
        "read x < /dev/tty",
        "python3 -c 'import getpass; getpass.getpass()'",
        commit,
    ]
    model.says(*(call("bash", command=command) for command in commands), "Over.")
    child = tenon.terminal("run", "--sandbox", tier, "--allow", "bash", "Go.")
    assert exit_code(child) == 0
    assert all("exit code" in result for result in model.requests[-1].results())


def saved_path(result):
    return re.search(r" in (/\S+\.txt) ", result)[1]


def test_long_output_goes_to_a_file_that_every_tool_can_read(boxed):
    path = saved_path(boxed.sh("seq 1 200000").out)
    assert boxed.ok("read_file", path=path, offset=123_456, limit=1).startswith("123456\n")
    assert boxed.ok("search_files", path=path, query="123456").endswith(":123456: 123456\n")
    assert boxed.sh(f"wc -l < {path}").out == "200000\n"
    assert boxed.sh(f"rm {path}").code == 1
    assert "outside" in boxed.fails("write_file", path=path, content="")
    assert [*boxed.workspace.iterdir()] == []


def test_saved_output_is_limited_by_file_and_in_all(tenon):
    results = session(tenon, *(f"yes {n} | head -c 70000000; echo end" for n in range(6)))
    assert all("first 64 MB" in r["content"] and r["content"].endswith("end\n") for r in results)
    files = [*tenon.home.rglob("*.txt")]
    assert [file.stat().st_size for file in files] == [64_000_000] * 4
    for file in files:
        file.unlink()
