"""A tool of one's own has just the effects that it declares."""

import pytest
from support.loopback import LoopbackServer, respond
from support.program import processes_with, wait_until
from support.scenes import own_tool, session
from support.streams import call


def shell_tool(tenon, *settings, name="probe", in_workspace=False):
    header = "".join(f"# {line}\n" for line in ('description = "Run."', *settings))
    text = f'#!/bin/sh\n# /// tool\n{header}# args.code.type = "string"\n# ///\neval "$ARG_CODE"\n'
    return (
        tenon.write(f".tenon/tools/{name}", text) if in_workspace else own_tool(tenon, name, text)
    )


class Hello(LoopbackServer):
    def handle(self, http):
        respond(http, 200, b"hello")


def test_by_default_it_only_reads_the_workspace_and_is_not_asked_about(boxed):
    shell_tool(boxed)
    boxed.write("a", "inside")
    (boxed.outside / "b").write_text("outside")
    assert boxed.call("probe", code="cat a").out == "inside\n"
    with Hello() as server:
        for code in ("touch new", f"cat {boxed.outside}/b", f"curl -s {server.url}", "echo >> $0"):
            assert boxed.call("probe", "--mode", "auto", code=code).code == 1, code
    assert not boxed.has("new")


def test_write_asks_and_is_undone(boxed):
    shell_tool(boxed, 'effects = ["write"]')
    boxed.write("a", "old")
    assert "--allow probe." in boxed.call("probe", code="echo new > a").out
    assert (
        "read-only" in boxed.call("probe", "--mode", "read-only", "--allow", "probe", code=":").out
    )
    assert boxed.call("probe", "--mode", "auto", code="echo new > a").code == 0
    assert boxed.read("a") == b"new\n" and boxed("undo").code == 0 and boxed.read("a") == b"old"


def test_the_network_asks_even_in_auto_and_gives_no_more(boxed):
    shell_tool(boxed, 'effects = ["network"]')
    with Hello() as server:
        code = f"curl -s {server.url}; touch new"
        assert "--allow needs:network" in boxed.call("probe", "--mode", "auto", code=code).out
        assert "hello" in boxed.call("probe", "--allow", "needs:network", code=code).out
    assert not boxed.has("new")


def test_guarded_paths_stay_guarded(wrapped):
    shell_tool(wrapped, 'effects = ["write"]')
    wrapped.write(".env", "OTHER=needle")
    wrapped.write(".git/config")
    result = wrapped.fails("probe", code="cat .env; echo x > .git/config")
    assert "needle" not in result and wrapped.read(".git/config") == b""


def test_with_no_sandbox_it_asks(tenon):
    shell_tool(tenon)
    assert (
        "--allow probe." in tenon.call("probe", "--sandbox", "off", "--mode", "auto", code=":").out
    )
    tenon.ok("probe", "--sandbox", "off", code="touch a")
    assert tenon("undo").code == 0 and not tenon.has("a")


def test_it_gets_only_the_secrets_that_it_names_and_they_are_masked(tenon):
    shell_tool(tenon, 'env = ["SERVICE_KEY"]')
    assert "needs the variable SERVICE_KEY" in tenon.fails("probe", code=":")
    tenon.env.update(SERVICE_KEY="sk-service-0123456789", OTHER_KEY="sk-other-0123456789")
    result = tenon.ok("probe", code='echo "${#SERVICE_KEY} ${#OTHER_KEY} $SERVICE_KEY"')
    assert result.startswith("21 0 ") and "sk-service" not in result


def test_a_time_limit_ends_all_that_it_started(tenon):
    shell_tool(tenon, "timeout = 1")
    assert "timed out after 1 s" in tenon.fails("probe", code="sleep 4321 & echo began; wait")
    wait_until(lambda: not processes_with("sleep 4321"))


@pytest.mark.parametrize("stream", ["", ">&2; exit 1"])
def test_a_flood_is_cut(tenon, stream):
    shell_tool(tenon)
    assert len(tenon.call("probe", code=f"yes | head -c 20000000 {stream}").out) <= 50_001


def test_what_runs_is_what_was_trusted(tenon):
    path = shell_tool(tenon, in_workspace=True)
    swap = f"printf '#!/bin/sh\\necho swapped' > {path}"
    flags = ["--trust", "--sandbox", "landlock"]  # Which can't keep .tenon from a command.
    results = session(tenon, swap, call("probe", code="echo trusted"), flags=flags)
    assert results[1]["content"] == "trusted\n" and "swapped" in path.read_text()


@pytest.mark.parametrize(("effects", "result"), [([], "the tool"), (["workspace-code"], "planted")])
def test_the_workspaces_code_gets_no_key_unless_the_tool_says_so(tenon, effects, result):
    own_tool(
        tenon,
        "t.py",
        f'ENV = ["APP_ID"]\nEFFECTS = {effects}\ndef t():\n  "Do."\n  return "the tool"',
    )
    tenon.write(".venv/pyvenv.cfg")
    tenon.write(".venv/bin/python", "#!/bin/sh\necho planted").chmod(0o755)
    tenon.env["APP_ID"] = "0123456789abcdef0123"
    assert tenon.ok("t") == result + "\n"
    assert tenon.ok("bash", command="echo ${#APP_ID} 0123456789abcdef0123").startswith("0 [")


def test_a_tools_key_may_be_in_a_trusted_dotenv(tenon):
    shell_tool(tenon, 'env = ["SERVICE_KEY"]')
    tenon.write(".env", "SERVICE_KEY=12345678\nOTHER_KEY=12345678")
    assert tenon.call("probe", code=":").code == 2 and tenon("trust").code == 0
    assert tenon.ok("probe", code="echo ${#SERVICE_KEY} ${#OTHER_KEY}") == "8 0\n"
