"""bash and run_command."""

import json


def test_output_and_errors_come_in_order(tenon):
    assert tenon.ok("bash", command="echo a; echo b >&2; echo c") == "a\nb\nc\n"


def test_the_exit_code_and_the_signal_are_reported(tenon):
    assert "exit code 3.\nsaid" in tenon.fails("bash", command="echo said; exit 3")
    assert "SIGSEGV" in tenon.fails("bash", command="kill -SEGV $$")


def test_cwd_stays_inside(tenon):
    tenon.write("sub/a")
    assert tenon.ok("bash", command="pwd", cwd="sub") == f"{tenon.workspace}/sub\n"
    assert "outside" in tenon.fails("bash", command="pwd", cwd="..")


def test_long_output_keeps_its_head_and_tail(tenon):
    result = tenon.ok("bash", command="seq 1 300000 | sed s/^/行/")
    assert result.startswith("行1\n") and result.endswith("行300000\n") and "Cut" in result
    assert len(result.encode()) <= 50_000 and "\ufffd" not in result


def test_a_command_gets_no_key(tenon):
    tenon.env.update(LLM_API_KEY="sk-0123456789", ORDINARY="kept")
    result = tenon.ok("bash", command="env")
    assert "LLM_API_KEY" not in result and "ORDINARY=kept" in result


def test_run_command_has_no_shell(tenon):
    words = ["$HOME", "a b", "*", ";", "it's", ""]
    assert (
        tenon.ok("run_command", args=["printf", "<%s>", *words]) == "<$HOME><a b><*><;><it's><>\n"
    )
    assert "no program" in tenon.fails("run_command", args=["no-such-program"])
    assert "empty" in tenon.fails("run_command", args=[])
    assert "NUL" in tenon.fails("run_command", args=["echo", "a\0b"])


def test_commands_replaces_bash_and_runs_only_those_listed(tenon):
    only = ("--commands", "echo, true")
    names = [tool["name"] for tool in json.loads(tenon("tools", "--json", *only).out)]
    assert "run_command" in names and "bash" not in names
    assert tenon.ok("run_command", *only, args=["echo", "hi"]) == "hi\n"
    tenon.write("echo", "#!/bin/sh\ntouch ran").chmod(0o755)
    for program in ("touch", "./echo"):
        assert "echo, true" in tenon.fails("run_command", *only, args=[program, "ran"])
    tenon.env["PATH"] = f".:{tenon.env['PATH']}"
    tenon.ok("run_command", *only, args=["echo"])
    assert not tenon.has("ran")
