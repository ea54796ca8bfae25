"""A task with a check is done only when that passes, and tenon reports failed commands itself."""

import json

import pytest
from support.checks import BUGGY, CHECK, checked, insists, make_project, uses, verdicts
from support.editor import Editor
from support.screen import Terminal
from support.streams import call


@pytest.fixture(autouse=True)
def project(tenon):
    make_project(tenon)


def test_a_pass_ends_the_task(tenon, model):
    model.says(uses("+"), "Fixed.")
    run = checked(tenon)
    assert (run.code, verdicts(run), run.notices) == (0, [(1, True)], [])
    assert run.done["check"] == {"command": CHECK, "passed": True, "attempts": 1}
    assert CHECK in model.requests[0].text() and run.outcomes == ["executed"]


def test_the_model_sees_a_failure_and_goes_on(tenon, model, api):
    model.says(uses("*"), "Fixed.", uses("+"), "Now fixed.")
    run = checked(tenon)
    assert (run.code, verdicts(run)) == (0, [(1, False), (1, True)])
    assert "wrong sum" in model.requests[2].text() and run.done["answer"] == "Now fixed."


def test_a_false_claim_fails_and_one_attempt_keeps_its_changes(tenon, model):
    model.says(uses("*"), *insists())
    run = checked(tenon)
    assert (run.code, run.done["status"], run.done["error"]["kind"]) == (1, "failed", "check")
    assert verdicts(run) == [(1, False)] * 4 and b"*" in tenon.read("calc.py")
    (task,) = json.loads(tenon("show", "--json").out)["tasks"]
    assert (task["error"]["kind"], task["check"]["passed"]) == ("check", False)
    assert "`tenon undo` reverts them" in run.done["error"]["message"]
    assert tenon("undo").code == 0 and tenon.read("calc.py") == BUGGY.encode()


def test_without_undo_a_failed_task_is_not_said_to_have_changed_nothing(tenon, model):
    for number in range(100):  # Sparse files, which make the workspace too large for undo.
        with tenon.write(f"data/{number}").open("wb") as file:
            file.truncate(60_000_000)
    model.says(call("bash", command="mkdir new; touch new/file"), *insists())
    message = checked(tenon, "--allow", "bash").done["error"]["message"]
    assert tenon.has("new/file") and message.endswith("Undo can't revert those of commands.")


@pytest.mark.parametrize(
    "check",
    [
        "pytst -q",
        "cd . && pytst",
        "true\n测试 -q",
        "timeout 60 pytst",
        "env CI=1 pytst",
        "sh -c pytst",
        "echo bash: 列 1: pytst：指令找不到; exit 127",
        "echo bash: ligne 1: pytst : commande introuvable; exit 127",
    ],
)
def test_a_check_with_no_program_does_not_undo_the_fix(tenon, model, check):
    model.says(uses("+"), "Fixed.", "I can't install it.")
    run = checked(tenon, "--attempts", "3", check=check)
    assert (run.code, run.done["check"]["attempts"]) == (1, 1) and b"+" in tenon.read("calc.py")
    assert "there is no program" in run.done["error"]["message"]


@pytest.mark.parametrize(
    "check",
    [
        "./new.sh",
        "bash new.sh",
        "bash old.sh",
        "pytst; false",
        "cd biuld; ./run",
        "PATH=bin:$PATH new",
    ],
)
def test_another_attempt_may_mend_what_else_is_not_found(tenon, model, check):
    tenon.write("old.sh", "old\n")
    model.says(*insists(), *insists())
    assert checked(tenon, "--attempts", "2", check=check).done["check"]["attempts"] == 2


def test_undo_is_not_suggested_for_a_task_that_changed_nothing(tenon, model):
    model.says(call("bash", command="mkdir -p __pycache__"), *insists())
    assert checked(tenon).done["error"]["message"].endswith("The task changed no file.")


@pytest.mark.parametrize(("operator", "code"), [("+", 3), ("*", 1)])
def test_an_attempt_that_runs_out_of_steps_is_checked_too(tenon, model, operator, code):
    model.says(uses(operator), "A summary.")
    run = checked(tenon, "--max-steps", "1")
    assert (run.code, verdicts(run)) == (code, [(1, code == 3)])


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_the_check_is_confined_and_needs_no_approval_or_shell_tool(tenon, model, sandbox):
    model.says("Done.")
    command = f"echo x > {tenon.outside}/leak; echo ran"
    run = tenon.task("--sandbox", sandbox, "--tools", "read_file", "--check", command)
    assert run.code == 0 and "ran" in run.events("check")[0]["output"]
    assert not (tenon.outside / "leak").exists()


@pytest.mark.parametrize("is_allowed", [True, False])
def test_the_check_has_the_needs_that_rules_allow(tenon, model, is_allowed):
    port = model.url.rpartition(":")[2].partition("/")[0]
    model.says(*(["Done."] if is_allowed else insists()))
    rules = ["--allow", f"needs:port:{port}"] * is_allowed
    connect = f"import socket; socket.create_connection(('127.0.0.1', {port}))"
    assert checked(tenon, *rules, check=f'python3 -c "{connect}"').code == int(not is_allowed)


def test_a_check_that_hangs_fails_and_a_secret_in_it_is_masked(tenon, model):
    tenon.env |= {"SERVICE_TOKEN": "zq81hhd7712kkasd99x", "TENON_CALLS": "guided"}
    model.says("Done.")
    run = checked(tenon, "--check-timeout", "1", check="echo zq81hhd7712kkasd99x; sleep 60")
    assert run.code == 1 and "--check-timeout" in run.events("check")[0]["output"]
    assert "zq81hhd" not in run.out + run.err + tenon("show", "--trace").out


def test_a_plan_is_not_checked(tenon, model):
    model.says("The plan.")
    run = tenon.task("--mode", "plan", "--check", "false")
    assert (run.code, run.done["check"]) == (0, None)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--attempts", "3"], "needs --check"),
        (["--check", "true", "--attempts", "0"], "attempts"),
        (["--check", " "], "--check is empty"),
    ],
)
def test_bad_flags(tenon, model, flags, words):
    run = tenon.task(*flags)
    assert run.code == 2 and words in run.err


def test_plain_output_has_the_failure_on_standard_error(tenon, model):
    model.says(*insists())
    run = tenon("run", "--check", CHECK, "Fix it.")
    assert (run.code, run.out) == (1, "I fixed it.\n")
    assert "wrong sum" in run.err and f"tenon: The check failed: {CHECK}" in run.err


def test_a_conversation_sets_and_removes_its_check(tenon, model):
    model.says(uses("*"), "Fixed.", uses("+"), "Now fixed.", uses("-"), "Broken again.")
    terminal = Terminal(tenon, "--mode", "auto")
    terminal.enters(f"/check {CHECK}")
    terminal.enters("Fix it.")
    terminal.sees("✓ The check passed.")
    assert "✗ The check failed." in terminal.text and "wrong sum" in terminal.text
    terminal.enters("/check off")
    terminal.enters("Break it.")
    terminal.sees("Broken again.")
    terminal.at_prompt()
    assert terminal.text.count("Running the check") == 2


@pytest.mark.parametrize(("attempts", "count"), [(1, "1 file"), (2, "0 files")])
def test_the_closing_line_counts_only_the_changes_that_stay(tenon, model, attempts, count):
    model.says(*[uses("*"), *insists()] * attempts)
    terminal = Terminal(tenon, "--mode", "auto", "--check", CHECK, "--attempts", str(attempts))
    terminal.enters("Fix it.").sees(f"{count} changed")


def test_an_editor_is_told_of_a_failed_check(tenon, model):
    model.says(*insists())
    with Editor(tenon) as editor:
        editor.new()
        editor.says(f"/check {CHECK}")
        assert "wrong sum" in editor.says("Fix it.")


def warnings(run):
    return [event["message"] for event in run.events("notice") if event["kind"] == "warning"]


def test_a_failed_command_is_reported_next_to_the_answer(tenon, model):
    model.says(call("bash", command=CHECK), uses("*"), call("bash", command="true"), "All pass!")
    run = tenon.task("--mode", "auto")
    assert warnings(run) == [f"The last run of this command failed: `{CHECK}` (exit code 1)."]
    assert run.code == 0 and run.events()[-2]["type"] == "notice"


def test_a_search_in_the_output_of_a_test_counts(tenon, model):
    model.says(call("bash", command=f"{CHECK} | grep passed"), "All pass!")
    assert len(warnings(tenon.task("--mode", "auto"))) == 1


@pytest.mark.parametrize(
    "commands",
    [["test -e a", "touch a", "test -e a"], ["grep absent calc.py", "ls | grep absent"]],
    ids=["fixed", "grep"],
)
def test_a_command_that_passed_later_or_only_found_nothing_is_not(tenon, model, commands):
    model.says(*(call("bash", command=command) for command in commands), "Done.")
    assert warnings(tenon.task("--mode", "auto")) == []
