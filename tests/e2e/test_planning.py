"""The modes plan and edit, changing the mode, and answers that last."""

import json

import pytest
from support.program import exit_code, wait_until
from support.screen import BACK_TAB, Terminal, script, talk
from support.streams import call

pytestmark = pytest.mark.threads

WRITE = call("write_file", path="a", content="")
PLAN = "1. Write the heron file."


def asked(terminal, count=1):
    return terminal.until(
        lambda: terminal.text.count("(y/N)") == count and terminal.text.endswith("(y/N)")
    )


def test_in_plan_mode_nothing_changes_and_the_model_is_asked_for_a_plan(tenon, model):
    model.says(WRITE, call("bash", command="touch b"), PLAN)
    run = tenon.task("--mode", "plan", "--allow", "write_file", "--allow", "bash")
    assert run.outcomes == ["denied", "failed"] and list(tenon.workspace.iterdir()) == []
    assert "answer with a plan" in model.requests[0].text() and run.done["answer"] == PLAN


def test_in_edit_mode_only_file_tools_and_looking_run_unasked(tenon, model):
    model.says(WRITE, call("bash", command="ls"), call("bash", command="touch b"), "Done.")
    assert tenon.task("--mode", "edit").outcomes == ["executed", "executed", "denied"]


@pytest.mark.parametrize(("reply", "mode"), [("y", "ask"), ("edit", "edit"), ("AUTO", "auto")])
def test_a_plan_is_approved_into_a_mode(tenon, model, reply, mode):
    model.says(PLAN, call("list_files"), "Done.")
    terminal = asked(Terminal(tenon).at_prompt().types("/plan Add a file.\r"))
    terminal.types(reply + "\r").sees("Done.").at_prompt()
    assert terminal.status.startswith(f"{mode} · ")
    assert f"Mode: {mode}" in model.requests[1].text() and "approved" in model.requests[1].text()


def test_a_plan_is_answered_with_words_edited_and_outlasts_compaction(tenon, model):
    tenon.write("big", "word " * 3000)
    editor = script(tenon, 'sed -i s/heron/egret/ "$1"')
    model.says("A first plan.", PLAN, call("read_file", path="big"), "Done.", "Summary.", "Ok.")
    terminal = Terminal(tenon, "--mode", "plan", "Add a file.", env={"EDITOR": editor})
    asked(terminal).types("更短一些\r")
    asked(terminal, 2).types("\r").sees("still plan").at_prompt().types("/plan\r")
    asked(terminal, 3).types("e\r")
    asked(terminal, 4).types("auto\r").sees("Done.")
    terminal.enters("/compact").enters("More.")
    sent = model.requests[-1].text()
    assert "更短一些" in model.requests[1].text() and "word word" not in sent
    assert "1. Write the egret file." in sent and "heron" not in sent


def test_shift_tab_goes_through_the_modes_and_keeps_the_draft_and_the_jobs(tenon, model):
    model.says(call("bash", command="sleep 60", background=True), "Started.", WRITE, "Done.")
    terminal = Terminal(tenon, "--mode", "auto").enters("Serve.").types("Go")
    for mode in ("plan", "ask", "edit"):
        terminal.types(BACK_TAB).until(lambda m=mode: terminal.status.startswith(m))
    terminal.at_prompt("Go").types(".\r").sees("Done.")
    assert tenon.has("a") and "running" in terminal.enters("/jobs").text


def test_a_mode_chosen_during_a_task_counts_from_the_next_call(tenon, model):
    waiting = call("bash", command="touch began; until [ -e go ]; do sleep 0.02; done")
    model.says(waiting, call("bash", command="touch a"), "Done.")
    terminal = Terminal(tenon, "--mode", "auto").at_prompt().types("Go.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types(BACK_TAB).sees("plan · context")
    tenon.write("go")
    asked(terminal)
    assert not tenon.has("a") and "Mode: plan" in model.requests[-1].results()[1]


@pytest.mark.parametrize("kind", ["xterm", "dumb"])
def test_a_command_at_a_question_is_a_command(tenon, model, kind):
    model.says(WRITE, "Done.")
    terminal = Terminal(tenon, env={"TERM": kind}).at_prompt().types("Go.\r")
    for count, line in enumerate(["/status", "/nosuch", "/undo", "/mode auto"], 1):
        asked(terminal, count).types(line + "\r")
    terminal.sees("Undid: Go.")
    assert "Sandbox  " in terminal.text and "no command /nosuch" in terminal.text
    assert model.requests[1].results()[0].startswith("Created") and len(model.requests) == 2


@pytest.mark.parametrize(("keys", "runs"), [(BACK_TAB, True), ("/mode read-only\r", False)])
def test_the_new_mode_decides_the_open_question(tenon, model, keys, runs):
    model.says(WRITE, "Done.")
    asked(Terminal(tenon, "Go now.")).types(keys).sees("Done.")
    assert tenon.has("a") == runs and "/mode" not in model.requests[1].text()


def test_read_only_at_an_inner_question_binds_the_next_inner_command(tenon, model):
    inner = """tenon call bash '{"command": "touch %s"}'"""
    model.says(call("bash", command=f"{inner % 'a'}; {inner % 'b'}; echo went on"), "Done.")
    terminal = asked(Terminal(tenon, "Go now.")).types("y\r")
    asked(terminal, 2).types("/mode read-only\r").sees("Done.")
    assert list(tenon.workspace.iterdir()) == [] and "went on" in model.requests[1].results()[0]


def test_quit_at_a_question_and_mode_in_a_single_task(tenon, model):
    model.says(WRITE, WRITE, "Done.")
    assert exit_code(asked(Terminal(tenon, "Go now.")).types("/quit\r").child) == 0
    assert not tenon.has("a")
    single = asked(Terminal(tenon, "run", "Go.")).types("/mode edit\r")
    assert exit_code(single.child) == 0 and tenon.has("a")


def test_p_saves_the_rule_that_it_shows_outside_the_workspace(tenon, model):
    model.says(call("bash", command="mkdir one", needs=["port:5432"]), "Done.")
    terminal = asked(Terminal(tenon, "Go now.", columns=120))
    assert "p: allow bash:mkdir * and needs:port:5432 in this workspace" in terminal.text
    terminal.types("p\r").sees("Done.")
    assert [path.name for path in tenon.workspace.iterdir()] == ["one"]

    def outcome(command, *flags):
        model.says(call("bash", command=command), "Done.")
        return tenon.task(*flags).outcomes[0]

    assert [outcome(one) for one in ("mkdir two", "mkdir x; touch y")] == ["executed", "denied"]
    assert outcome("mkdir three", "--deny", "bash:mkdir *") == "denied"
    assert outcome("mkdir three", "-C", str(tenon.outside)) == "denied"
    said = talk(tenon, "/rules", "/rules remove 3", "/rules remove 1")
    assert "1  bash:mkdir *\n  2  needs:port:5432" in said and "no such saved rule" in said
    assert outcome("mkdir three") == "denied"


def test_p_is_not_offered_for_arbitrary_code(tenon, model):
    model.says(call("bash", command='python3 -c \'open("a", "w")\''), "Done.")
    terminal = asked(Terminal(tenon, "Go now.")).types("p\r")
    asked(terminal, 2).sees("no safe rule").types("\r").sees("Done.")
    assert "p: allow" not in terminal.text and not tenon.has("a")


@pytest.mark.parametrize("content", ["{broken", json.dumps({"version": 2, "allow": ["bash"]})])
def test_rules_that_cannot_be_read_are_reported_and_kept(tenon, model, content):
    model.says("Hello.", WRITE, "Done.")
    tenon.task()
    (sessions,) = tenon.home.rglob("sessions")
    (sessions.parent / "rules.json").write_text(content)
    asked(Terminal(tenon, "Go now.", columns=200)).types("p\r").sees("not saved").sees("Done.")
    assert tenon.has("a") and (sessions.parent / "rules.json").read_text() == content
