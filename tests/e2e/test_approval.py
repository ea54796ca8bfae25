"""Modes, questions and rules on whole tools."""

import json

import pytest
from support.program import exit_code
from support.streams import Reply, call

pytestmark = pytest.mark.threads

READ = ("read_file", {"path": "a"})
WRITE = ("write_file", {"path": "written", "content": "x"})
COMMAND = ("bash", {"command": "touch ran"})
QUESTION = r"\(y/N\) "


@pytest.mark.parametrize(
    ("flags", "outcomes"),
    [
        ("", "executed denied denied"),
        ("--mode auto", "executed executed denied"),
        ("--mode auto --allow bash", "executed executed executed"),
        ("--allow write_file", "executed executed denied"),
        ("--mode read-only --allow write_file --allow bash", "executed denied denied"),
        ("--mode auto --deny write_file --deny read_file", "denied denied denied"),
        ("--allow bash --deny bash", "executed denied denied"),
    ],
)
def test_modes_and_rules_with_no_sandbox_and_no_terminal(tenon, model, flags, outcomes):
    tenon.write("a", "x")
    model.says(Reply(calls=[READ, WRITE, COMMAND]), "Done.")
    run = tenon.task("--sandbox", "off", *flags.split())
    assert (run.code, run.outcomes) == (0, outcomes.split())
    assert [tenon.has("written"), tenon.has("ran")] == [o == "executed" for o in run.outcomes[1:]]


def test_with_no_terminal_the_model_and_the_user_learn_how_to_allow_it(tenon, model):
    model.says(Reply(calls=[WRITE]), "I was refused.")
    run = tenon("run", "Go.", stdin="y\n")
    assert (
        "--allow write_file" in run.err and "--allow write_file" in model.requests[1].results()[0]
    )
    assert not tenon.has("written")


def test_allowing_a_command_does_not_grant_its_needs(tenon):
    refusal = tenon.fails("bash", command="true", needs=["network"])
    assert "--allow needs:network" in refusal
    tenon.ok("bash", "--allow", "needs:network", command="true", needs=["network"])
    assert "absolute" in tenon.fails("bash", command="true", needs=["root"])


def test_a_rule_for_no_tool_is_pointed_out(tenon):
    assert '"bsh" names no tool' in tenon.call("list_files", "--deny", "bsh").err


def test_a_rule_for_no_need_is_pointed_out(tenon):
    for need in ("gti", "5432", "pypi.org"):
        assert "names no need" in tenon.call("list_files", "--allow", f"needs:{need}").err
    for need in ("git", "port:5432", "network:pypi.org", "*", "~/data", "read:/srv"):
        assert "names no need" not in tenon.call("list_files", "--allow", f"needs:{need}").err


@pytest.mark.parametrize(
    ("typed", "runs"),
    [("y", True), ("YES", True), (" Y ", True), ("", False), ("n", False), ("yeah", False)],
)
def test_only_yes_runs_it(tenon, model, typed, runs):
    tenon.write("a", "one\ntwo\n")
    model.says(call("edit_file", path="a", old_text="two", new_text="2"), "Over.")
    child = tenon.terminal("run", "Go.")
    child.expect(QUESTION)
    assert "-two\r\n+2\r\n" in child.before and tenon.read("a") == b"one\ntwo\n"
    child.sendline(typed)
    assert exit_code(child) == 0
    assert (tenon.read("a") == b"one\n2\n") == runs
    assert ("said no" in model.requests[1].results()[0]) != runs


def test_always_covers_that_tool_for_the_session(tenon, model):
    model.says(Reply(calls=[WRITE, WRITE, COMMAND]), "Over.")
    child = tenon.terminal("run", "Go.")
    child.expect(QUESTION)
    child.sendline("a")
    child.expect(QUESTION)
    assert "$ touch ran" in child.before
    child.sendeof()
    assert exit_code(child) == 0
    assert tenon.has("written") and not tenon.has("ran")


def test_a_question_shows_control_characters(tenon):
    command = json.dumps({"command": "touch ran \x1b[2K\r\u202els"})
    child = tenon.terminal("call", "bash", command)
    child.expect(QUESTION)
    assert r"$ touch ran \x1b[2K\x0d\u202els" in child.before
    child.sendintr()
    assert exit_code(child) == 130 and not tenon.has("ran")


def test_piped_input_leaves_the_terminal_for_questions(tenon, model):
    model.says(Reply(calls=[WRITE]), "Over.")
    child = tenon.terminal("-c", f"echo piped | {tenon.binary} run Go.", program="/bin/sh")
    child.expect(QUESTION)
    child.sendline("y")
    assert exit_code(child) == 0
    assert tenon.has("written") and r"Go.\n\npiped" in model.requests[0].text()
