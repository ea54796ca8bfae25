"""Going back to an earlier prompt, and going on in a copy."""

import json
import signal

import pytest
from support.pictures import picture
from support.program import wait_until
from support.screen import CTRL_D, DOWN, ESC, Terminal, talk
from support.streams import call

pytestmark = pytest.mark.threads

AUTO = ["--mode", "auto"]


def three_tasks(model):
    model.says(call("write_file", path="a", content="1"), "Wrote a.")
    model.says(call("bash", command="echo 2 > a; echo 2 > b"), "Wrote b.", "Only words.")
    return ["First.", "Second.", "Third."]


def session_files(tenon):
    return sorted(tenon.home.rglob("sessions/*.jsonl"), key=lambda path: path.stat().st_mtime_ns)


def test_rewind_takes_back_the_files_and_the_conversation_and_loses_nothing(tenon, model):
    talk(tenon, *three_tasks(model), flags=AUTO)
    (original,) = session_files(tenon)
    before = original.read_bytes()
    model.says("New way.", "Old way.")
    said = talk(tenon, "/rewind", "/rewind 2", flags=["--continue"])
    assert "2  Second.\n     a, b" in said and f"/resume {original.stem}" in said
    assert (tenon.read("a"), tenon.has("b")) == (b"1", False) and original.read_bytes() == before
    tenon.task("--continue", prompt="Instead.")
    sent = model.requests[-1].text()
    assert "Wrote a." in sent and "Second." not in sent and "Only words." not in sent
    assert "Only words." in tenon("show", original.stem).out
    tenon.task("--resume", original.stem)
    sent = model.requests[-1].text()
    assert "Only words." in sent and "The user undid" in sent and "Instead." not in sent


@pytest.mark.parametrize(
    ("keys", "has_files", "has_words"),
    [("\r", False, False), (DOWN + "\r", True, False), ("3\r", False, True)],
)
def test_esc_twice_lists_the_prompts_and_offers_three_ways(
    tenon, model, keys, has_files, has_words
):
    terminal = Terminal(tenon, *AUTO)
    for prompt in three_tasks(model):
        terminal.enters(prompt)
    terminal.types(ESC + ESC).sees("❯ 1. Third.\n     no file changed\n  2. Second.\n     a, b")
    terminal.types("seco").sees("❯ 2. Second.").types("\r").sees("Only the files")
    model.says("Again.")
    terminal.types(keys).at_prompt("Second.").types(" Better.\r").sees("Again.")
    sent = model.requests[-1].text()
    assert (tenon.has("b"), "Only words." in sent) == (has_files, has_words)
    assert "Second. Better." in sent and "Search:" not in terminal.text


def test_esc_cancels_the_list(tenon, model):
    model.says(call("write_file", path="a", content=""), "Done.")
    terminal = Terminal(tenon, *AUTO).enters("Go.").types("/rewind\r").sees("Search:")
    terminal.types(ESC).sees("Nothing was changed.").at_prompt()
    assert tenon.has("a") and len(session_files(tenon)) == 1


def test_rewinding_further_also_undoes_what_an_abandoned_branch_left(tenon, model):
    talk(tenon, *three_tasks(model), "/rewind 2 conversation", flags=AUTO)
    assert tenon.has("b")
    model.says(call("write_file", path="c", content=""), "Wrote c.", "Fresh.")
    talk(tenon, "Other.", "/rewind 1", flags=["--continue", *AUTO])
    assert tenon.has("b") and not tenon.has("c")
    talk(tenon, "/rewind 1", "Start.", flags=["--continue"])
    assert list(tenon.workspace.iterdir()) == []
    sent = model.requests[-1].text()
    assert "First." not in sent and sent.count("You are in") == 1


def test_the_users_edits_and_other_sessions_are_left_alone(tenon, model):
    talk(tenon, *three_tasks(model), flags=AUTO)
    (original,) = session_files(tenon)
    assert tenon.ok("write_file", path="other", content="")
    tenon.write("b", "mine")
    said = talk(tenon, "/rewind 2", flags=["--resume", original.stem])
    assert "left alone b" in said and tenon.read("b") == b"mine" and tenon.has("other")


def test_a_prompt_goes_with_its_attachments_and_returns_as_it_was_typed(tenon, model):
    tenon.write("notes", "needle")
    tenon.write(".claude/commands/look.md", "Look at @notes for $1.")
    model.says("One.", "Two.", "Three.")
    said = talk(tenon, "Hello.", "/look faults", "/rewind 1", "Next.")
    assert "The prompt was:\n/look faults" in said
    assert ["needle" in request.text() for request in model.requests] == [False, True, False]


def test_rewinding_past_a_compaction_brings_the_steps_back(tenon, model):
    tenon.write("a", "word " * 3000)
    model.says(call("read_file", path="a"), "Read.", "Two.", "A summary.", "Three.")
    talk(tenon, "Read.", "Second.", "/compact", "/rewind 1", "Third.")
    sent = model.requests[-1].text()
    assert "word word" in sent and "A summary." not in sent


@pytest.mark.parametrize("argument", ["0", "2", "-1", "x", "1 all", "9" * 30])
def test_a_wrong_number_changes_nothing(tenon, model, argument):
    model.says(call("write_file", path="a", content=""), "Done.")
    said = talk(tenon, "Go.", f"/rewind {argument}", flags=AUTO)
    assert tenon.has("a") and ("a number from 1" in said or "has 1 prompt" in said)


def test_a_fork_has_the_history_the_images_and_the_undo(tenon, model):
    tenon.write("p.png", picture())
    model.says(call("read_file", path="p.png"), call("write_file", path="a", content=""), "One.")
    tenon.task(*AUTO)
    (original,) = session_files(tenon)
    before = original.read_bytes()
    model.says("Two.", "Three.")
    copy = tenon.task("--continue", "--fork").events("session")[0]["id"]
    said = talk(tenon, "/fork", "/undo", "Go.", flags=["--resume", copy])
    assert "Undid" in said and not tenon.has("a") and original.read_bytes() == before
    assert all(part in model.requests[-1].text() for part in ("One.", "Two.", "data:image/png"))
    assert [one["tasks"] for one in json.loads(tenon("sessions", "--json").out)] == [3, 2, 1]


def test_a_resumed_conversation_is_picked_from_a_list_and_shows_its_end(tenon, model):
    model.says("About **apples**.", "Pears.", "Plums.")
    for prompt in ("找出 apples", "Find pears.", "Find plums."):
        tenon.task(prompt=prompt)
    terminal = Terminal(tenon, "--resume").sees("❯ 1. Find plums.").types("找出")
    terminal.sees("❯ 3.").types("\r").sees("> 找出 apples\nAbout apples.").at_prompt()
    terminal.types("/resume\r").sees("Search:").types(DOWN + "\r").sees("> Find pears.\nPears.")
    assert terminal.at_prompt().types(CTRL_D) and len(model.requests) == 3


@pytest.mark.parametrize("args", [["--resume"], ["run", "Go.", "--resume"], ["--fork"]])
def test_no_list_without_a_terminal_and_no_fork_of_nothing(tenon, model, args):
    model.says("Done.")
    tenon.task()
    run = tenon(*args)
    assert run.code == 2 and "--resume" in run.err and len(model.requests) == 1


def test_a_killed_session_is_resumed_in_a_terminal(tenon, model):
    model.says(call("write_file", path="a", content=""))
    Terminal(tenon, "Go now.").sees("(y/N)").child.kill(signal.SIGKILL)
    wait_until(lambda: tenon("--continue", "--fork").code == 0)
    original = min(session_files(tenon), key=lambda path: path.stat().st_size)
    Terminal(tenon, "--resume", original.stem).sees("tenon was killed").at_prompt()


def test_a_plan_waits_after_a_resume_and_is_asked_for_again_after_a_rewind(tenon, model):
    model.says("The plan.", "Done.")
    tenon.task("--mode", "plan", prompt="Add a.")
    terminal = Terminal(tenon, "--continue").at_prompt().types("/plan\r").sees("(y/N)")
    terminal.types("auto\r").sees("Done.").at_prompt().types("/rewind 2\r").at_prompt(
        "/plan Add a."
    )
