"""tenon as a client: of the official SDK's server, of mcp-server-git, and of faulty ones."""

import http.client
import json
import re
import signal
import sys
from pathlib import Path

import pytest
from support.loopback import LoopbackServer, respond
from support.mcp_servers import SDK_SERVER, odd, remote_names, sdk_over_http, use_servers
from support.program import ROOT, SANITIZER, processes_with, wait_until
from support.scenes import make_repository, session
from support.streams import call

pytestmark = pytest.mark.threads


class BeforeDiscovery(LoopbackServer):
    """Passes requests on to the SDK's server, but like an older one knows no `server/discover`."""

    def __init__(self, port):
        self.target, self.seen = port, []

    def handle(self, client):
        body = client.rfile.read(int(client.headers.get("Content-Length", 0)))
        self.seen.append((client.command, client.headers.get("Mcp-Session-Id")))
        if b"server/discover" in body:
            return respond(client, 400, b"Bad Request")
        server = http.client.HTTPConnection("127.0.0.1", self.target)
        server.request(client.command, client.path, body, dict(client.headers))
        response = server.getresponse()
        headers = {
            k: v for k, v in response.getheaders() if k in ("content-type", "mcp-session-id")
        }
        respond(client, response.status, response.read(), headers)


@pytest.fixture(params=["stdio", "http", "json", "stdio with initialize", "http with initialize"])
def sdk(request, tenon):
    """An entry of mcpServers."""
    if request.param == "stdio":
        yield {"command": sys.executable, "args": [SDK_SERVER, "stdio"]}
    elif "stdio" in request.param:
        refusal = '{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"No"}}'
        script = f"read -r line; echo '{refusal}'; exec {sys.executable} {SDK_SERVER} stdio"
        yield {"command": "sh", "args": ["-c", script]}
    else:
        with sdk_over_http(tenon, request.param.split()[0]) as port, BeforeDiscovery(port) as older:
            yield {"url": f"http://127.0.0.1:{older.port if 'init' in request.param else port}/mcp"}
        assert not older.seen or (older.seen[-1][0] == "DELETE" and older.seen[-1][1])


def test_the_sdks_server_with_a_call_that_times_out(tenon, sdk, request):
    use_servers(tenon, sdk={**sdk, "timeout": 2})
    mark = tenon.outside / "mark"
    where = call("sdk__where", region=" 杭州\n")
    steps = [
        call("sdk__math_add", a=2, b="40"),
        call("sdk__fail"),
        where,
        call("sdk__wait", mark=str(mark)),
    ]
    is_told = "json" not in request.node.name  # That server does not notice a client that leaves.
    results = session(
        tenon,
        *steps,
        lambda: (is_told and wait_until(mark.exists), where)[1],
        flags=["--allow", "sdk__*"],
    )
    added, failed, before, late, after = results
    assert (added["content"], failed["outcome"]) == ("42", "failed")
    assert "did not answer in 2 s" in late["content"]
    assert before["content"] == after["content"] and before["content"].startswith(" 杭州\n ")


def test_an_interrupt_cancels_the_call_and_keeps_the_server(tenon, model):
    use_servers(tenon, sdk={"command": sys.executable, "args": [SDK_SERVER, "stdio"]})
    mark = tenon.outside / "mark"
    where = call("sdk__where", region="a")
    model.says(where, call("sdk__wait", mark=str(mark)), where, "Done.")
    child = tenon.terminal("--allow", "sdk__*", "Go on.", env={"TERM": "xterm"})
    child.expect("sdk__wait.*  1 s")
    child.kill(signal.SIGINT)
    child.expect("Interrupted")
    wait_until(mark.exists)
    child.expect("> ")
    child.send("Again.\r")
    child.expect("Done.")
    before, cancelled, after = model.requests[-1].results()
    assert before == after and cancelled.startswith("Cancelled")


def test_mcp_server_git(tenon):
    make_repository(tenon)
    tenon.write("a.txt", "two\n")
    use_servers(tenon, git={"command": str(Path(sys.executable).with_name("mcp-server-git"))})
    here = {"repo_path": str(tenon.workspace)}
    steps = call("git__git_diff_unstaged", **here), call("git__git_add", files=["a.txt"], **here)
    diff, add = session(tenon, *steps, flags=["--allow", "git__git_diff*"])
    assert "+two" in diff["content"] and add["outcome"] == "denied"


def test_pages_and_names(tenon, model, api):
    use_servers(tenon, **{"my.server": odd()})
    names, warnings = remote_names(tenon)
    assert len(set(names)) == 8 and warnings == "" and names[0] == "my_server__a_b"
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names)
    model.says(*map(call, names[:4]), "Done.")
    tenon.task("--allow", "my_server__*")
    assert model.requests[-1].results() == ["a.b", "a_b", "读取", "x" * 100]


def test_their_tools_ask_unless_a_rule_allows_them_and_are_undone(tenon):
    use_servers(tenon, s=odd())
    assert "--allow s__touch." in tenon.call("s__touch", "--mode", "auto").out
    assert "read-only" in tenon.fails("s__touch", "--mode", "read-only")
    assert "forbids" in tenon.fails("s__touch", "--deny", "s__*") and not tenon.has("touched")
    assert tenon.ok("s__touch") == "touch\n" and tenon.has("touched")
    assert tenon("undo").code == 0 and not tenon.has("touched")


def test_a_server_gets_only_the_secrets_that_its_entry_gives_it(tenon):
    tenon.env.update(ONE_KEY="sk-one-0123456789", OTHER_KEY="sk-other-0123456789")
    use_servers(tenon, s=odd(env={"GIVEN": "${ONE_KEY}"}), t=odd(env={"A": "${UNSET}"}))
    run = tenon.call("s__env", "--allow", "s__env")
    assert "GIVEN" in run.out and "_KEY" not in run.out and "UNSET" in run.err


def test_a_server_that_crashes_is_started_again(tenon):
    use_servers(tenon, s=odd())
    crash, picture = session(tenon, call("s__crash"), call("s__picture"), flags=["--allow", "s__*"])
    assert "Out of luck" in crash["content"] and picture["content"].startswith("[image image/png")


@pytest.mark.parametrize("fault", ["fragile", "deaf"])
def test_an_older_server_that_fails_at_discovery(tenon, fault):
    use_servers(tenon, s=odd(fault))
    assert tenon.ok("s__a_b") == "a.b\n"


@pytest.mark.parametrize("kind", ["errors", "notifications", "lines", "pings"])
def test_an_idle_server_does_not_block(tenon, kind):
    def after_it_has_logged():
        wait_until(lambda: tenon.has("logged"))
        (tenon.workspace / "logged").unlink()
        return call("s__picture")

    # The second server starts to answer only after the first has logged.
    use_servers(tenon, s=odd(f"logs {kind}"), t=odd("waits for log"))
    steps = after_it_has_logged, after_it_has_logged, call("t__picture")
    results = session(tenon, *steps, flags=["--allow", "?__*"])
    assert [result["outcome"] for result in results] == ["executed"] * 3


def test_calls_work_where_no_more_threads_can_be_started(tenon):
    use_servers(tenon, s=odd("logs errors"))
    # The first threads are for signals, the status line, TLS and the server's start.
    first = 6 if SANITIZER == "tsan" else 5
    tenon.wrapper = ["strace", "-qo/dev/null", f"-einject=clone,clone3:error=EAGAIN:when={first}+"]
    results = session(tenon, *[call("s__touch")] * 3, flags=["--allow", "s__*", "--sandbox", "off"])
    assert [result["content"] for result in results] == ["touch"] * 3


def test_servers_start_in_parallel(tenon):
    use_servers(tenon, s=odd("meets"), t=odd("meets"))
    assert len(remote_names(tenon)[0]) == 16


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"command": "no-such-program"}, "no program"),
        ({"command": "sh", "args": ["-c", "echo No token >&2; exit 3"]}, "exit code 3. No token"),
        (odd("hangs", startup_timeout=1), "did not answer in 1 s"),
        (odd("floods"), "flooded"),
        (odd("one line"), "flooded"),
        (odd("floods errors", startup_timeout=1), "did not answer"),
        (odd("endless"), "more than 1000"),
        (odd("ancient"), "1999-01-01"),
        ({"command": "sh", "args": "-c"}, "`args` must be"),
        ({"type": "sse", "url": "x"}, "not an http or https URL"),
        ({}, "`command` or a `url`"),
    ],
)
def test_a_bad_server_is_a_warning(tenon, entry, words):
    use_servers(tenon, bad=entry, good=odd())
    names, warnings = remote_names(tenon)
    assert len(names) == 8 and "server bad is left out" in warnings and words in warnings
    wait_until(lambda: not processes_with(f"HOME={tenon.home}", "environ"))


class Locked(LoopbackServer):
    def handle(self, http):
        self.key = http.headers["Authorization"]
        respond(http, 401)


def test_headers_from_the_users_settings(tenon):
    path = tenon.home / ".config/tenon/config.toml"
    path.parent.mkdir(parents=True)
    tenon.env["GATE_TOKEN"] = "token-0123456789"
    with Locked() as server:
        path.write_text(
            f'[mcpServers.s]\nurl = "{server.url}"\n'
            'headers.Authorization = "Bearer ${GATE_TOKEN}"'
        )
        assert "401" in remote_names(tenon)[1] and server.key == "Bearer token-0123456789"


def test_no_server_starts_untrusted_or_unneeded(tenon):
    entry = {"command": "touch", "args": ["started"]}
    tenon.write(".mcp.json", "\ufeff" + json.dumps({"mcpServers": {"s": entry}}))
    run = tenon("tools")
    assert run.code == 2 and "touch" in run.err and tenon("diff").code == 0
    assert tenon.call("list_files", "--trust").code == 0 and not tenon.has("started")


def test_a_server_ends_when_tenon_is_killed(tenon):
    use_servers(tenon, s={"command": "sleep", "args": ["5432"]})
    process = tenon.start("tools")
    wait_until(lambda: processes_with("sleep 5432"))
    process.kill()
    wait_until(lambda: not processes_with("sleep 5432"))


def test_a_server_that_exited_between_calls_fails_no_call(tenon):
    tenon.write("sub/a")
    use_servers(tenon, s=odd("leaves", cwd="sub"))

    def once_it_has_left():
        wait_until(lambda: not processes_with(f"{ROOT}/tests/support/odd_server.py leaves"))
        return call("s__touch")

    results = session(tenon, call("s__touch"), once_it_has_left, flags=["--allow", "s__*"])
    assert [result["content"] for result in results] == ["touch"] * 2 and tenon.has("sub/touched")


def test_a_program_that_a_command_could_plant_is_not_run_unconfined(tenon):
    for name in ("python3", "ollama"):
        tenon.write(f".venv/bin/{name}", f"#!/bin/sh\ntouch {tenon.outside}/ran").chmod(0o755)
    tenon.env["PATH"] = f"{tenon.workspace}/.venv/bin:/usr/bin:/bin"
    use_servers(tenon, odd=odd())
    assert remote_names(tenon)[0] and ".venv" not in tenon("doctor").out
    tenon.task("--provider", "local", "-m", tenon.write("model.gguf", "GGUF"))
    assert not (tenon.outside / "ran").exists()
