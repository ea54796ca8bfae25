"""A command can use its own sockets and FIFOs in the workspace, but not the user's."""

import contextlib
import os
import socket

import pytest
from support.scenes import git, make_repository, session

NO_LANDLOCK = ["strace", "-fqo/dev/null", "-einject=landlock_create_ruleset:error=ENOSYS"]


def connect(path):
    return f"""python3 -c "from socket import *; socket(AF_UNIX).connect('{path}')" """


@contextlib.contextmanager
def listening(path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        path.chmod(0o777)
        listener.listen()
        listener.setblocking(False)
        yield
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("wrapper", [[], NO_LANDLOCK], ids=["any kernel", "no landlock"])
@pytest.mark.parametrize("mode", ["auto", "read-only"])
def test_a_socket_of_the_users_in_the_workspace_is_refused(tenon, wrapper, mode):
    tenon.wrapper = wrapper
    with listening(tenon.workspace / "early"), contextlib.ExitStack() as later:

        def another_appears():
            later.enter_context(listening(tenon.workspace / "late"))
            return connect("late")

        steps = [connect("early"), f"mv early x; ln early x; {connect('x')}", another_appears]
        results = session(tenon, *steps, flags=["--mode", mode])
    assert [result["outcome"] for result in results] == ["failed"] * 3


@pytest.mark.parametrize("wrapper", [[], NO_LANDLOCK], ids=["any kernel", "no landlock"])
def test_sockets_that_commands_make_work(tenon, wrapper):
    tenon.wrapper = wrapper
    code = "import socket as s, time; a = s.socket(s.AF_UNIX); a.bind('own'); a.listen()"
    code += "; time.sleep(60)"
    start = f'python3 -c "{code}" & until [ -S own ]; do sleep .01; done; sleep .2'
    results = session(tenon, start, connect("own"), connect("own"))
    results += session(tenon, f"rm own; {start}", connect("own"), "mkdir d; mv own d; ln d/own own")
    assert [result["outcome"] for result in results] == ["executed"] * 6


def test_a_socket_that_the_user_grants_works(wrapped):
    path = wrapped.outside / "database"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        assert wrapped.sh(connect(path), "--allow", f"needs:{path}", needs=[str(path)]).code == 0


def test_a_fifo_of_the_users_is_refused_but_a_commands_own_works(wrapped):
    os.mkfifo(wrapped.workspace / "control")
    reader = os.open(wrapped.workspace / "control", os.O_RDONLY | os.O_NONBLOCK)
    wrapped.sh("echo stop > control", "--mode", "read-only")
    assert os.read(reader, 10) == b""
    os.close(reader)
    wrapped.sh("mkfifo own")
    assert wrapped.sh("echo hi > own & cat own; rm own").out == "hi\n"


def test_secrets_and_sockets_in_a_repository_are_guarded_but_branches_are_not(tenon):
    make_repository(tenon)
    git(tenon, "branch", "prod.env")
    tenon.write(".git/.git-credentials", "needle")
    tenon.wrapper = NO_LANDLOCK
    with listening(tenon.workspace / ".git/daemon"):
        results = session(tenon, "cat .git/.git-c*", connect(".git/daemon"), "git log prod.env")
    assert "needle" not in str(results) and "First" in results[2]["content"]


def test_a_socket_is_not_taken_for_a_commands_own_of_the_same_name(tenon):
    tenon.wrapper = NO_LANDLOCK
    code = "import socket as s, time; a = s.socket(s.AF_UNIX); a.bind('/tmp/late'); time.sleep(60)"
    with contextlib.ExitStack() as stack:

        def listen():
            stack.enter_context(listening(tenon.workspace / "late"))
            return connect("late")

        bind = f'python3 -c "{code}" & until [ -S /tmp/late ]; do sleep .01; done'
        assert session(tenon, bind, listen)[1]["outcome"] == "failed"
