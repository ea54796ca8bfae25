"""Commands in a conversation. They work the same through a pipe."""

import json

import pytest
from support.model_server import ModelServer
from support.program import wait_until
from support.scenes import own_tool
from support.screen import Terminal, talk
from support.streams import call

pytestmark = pytest.mark.threads

NAMES = "help model mode tools reload diff undo redo compact new resume status trace quit"
NAMES += " plan rewind fork cost rules"


def test_help_status_tools_and_a_misspelling(tenon, model):
    said = talk(tenon, "/help", "/STATUS", "/tools", "/stauts")
    assert all(f"/{name} " in said for name in NAMES.split()) and 'Did you mean "/status"?' in said
    assert "Model      scripted" in said and "search_files" in said and model.requests == []


def test_a_prompt_may_start_with_a_path(tenon, model):
    model.says("Yes.")
    talk(tenon, "/etc/hosts is what?")
    assert "/etc/hosts is what?" in model.requests[0].text()


def test_diff_undo_and_redo(tenon, model):
    model.says(call("write_file", path="a", content="new\n"), "Done.", "Noted.")
    terminal = Terminal(tenon, "--mode", "auto").enters("Write.").enters("/diff")
    assert terminal.look_of("+new").fg == "green"
    assert "Undid: Write." in terminal.enters("/undo").text and not tenon.has("a")
    terminal.enters("And?").enters("/redo")
    assert "The user undid" in model.requests[-1].text() and tenon.has("a")


def test_mode_binds_the_sandbox_too(tenon, model):
    for name in "abc":
        model.says(call("bash", command=f"touch {name}"), "Done.")
    said = talk(
        tenon, "/mode auto", "A.", "/mode read-only", "B.", "/mode fast", "/mode auto", "C."
    )
    assert [tenon.has(name) for name in "abc"] == [True, False, True] and "The modes are" in said


def test_model_keeps_the_history_and_sends_no_key_to_another_service(tenon, model):
    model.says("One.", "Two.")
    tenon.env["LLM_API_KEY"] = "sk-first-0123456789"
    with ModelServer() as other:
        other.says("Three.")
        tenon.write(
            "../home/.config/tenon/config.toml",
            f'presets.other = {{base_url = "{other.url}", api = "messages"}}',
        )
        said = talk(tenon, "A.", "/model big", "/model anthropic", "B.", "/model other small", "C.")
    assert [request.body["model"] for request in model.requests] == ["scripted", "big"]
    (request,) = other.requests
    assert request.body["model"] == "small" and "One." in request.text() and "needs a key" in said
    assert "sk-first" not in str(request.headers) and other.rejections == []


def test_new_and_resume(tenon, model):
    model.says("One.", "Two.", "Three.")
    earlier = tenon.task(prompt="Earlier.").events("session")[0]["id"]
    said = talk(
        tenon, "/resume", "/resume nothing", f"/resume {earlier[-6:]}", "Later.", "/new", "Fresh."
    )
    assert earlier in said and "no session" in said
    assert ["Earlier." in request.text() for request in model.requests] == [True, True, False]


def test_new_forgets_always(tenon, model):
    model.says(*[call("write_file", path="a", content=""), "Done."] * 2)
    terminal = Terminal(tenon).at_prompt().types("Go.\r").sees("(y/N)").types("a\r").sees("Done.")
    terminal.enters("/new").types("Again.\r").until(lambda: terminal.text.count("(y/N)") == 2)


def test_compact(tenon, model):
    tenon.write("a", "word " * 3000)
    model.says(call("read_file", path="a"), "Read.", "A summary.", "Done.")
    said = talk(tenon, "/compact", "Read.", "/compact", "More.")
    assert "too little" in said and "was summarised" in said
    assert (
        "A summary." in model.requests[-1].text() and "word word" not in model.requests[-1].text()
    )


def test_reload_takes_new_tools_and_instructions_and_asks_for_trust(tenon, model):
    model.says("One.", call("mine"), call("theirs"), "Two.")
    terminal = Terminal(tenon).enters("A.")
    own_tool(tenon, "mine.py", 'def mine():\n    "Say."\n    return "mine"')
    tenon.write(".tenon/tools/theirs.py", 'def theirs():\n    "Say."\n    return "theirs"')
    tenon.write("AGENTS.md", "Be brief.")
    terminal.types("/reload\r").sees("(y/N)").types("y\r").sees("Reloaded").enters("B.")
    assert model.requests[-1].results() == ["mine", "theirs"]
    assert all(words in model.requests[-1].text() for words in ("Be brief.", "One."))


def test_trace(tenon, model):
    tenon.write("a", "one\ntwo\n")
    model.says(*[call("read_file", path="a"), "Done."] * 2)
    terminal = Terminal(tenon).enters("A.")
    assert "two" not in terminal.text and "  two" in terminal.enters("/trace").enters("B.").text


@pytest.mark.parametrize("mode", ["read-only", "ask"])
def test_ones_own_command_has_ones_own_rights_and_reaches_the_model(tenon, model, mode):
    model.says("Done.")
    said = talk(tenon, "!touch a ../outside/b; printf shown; exit 3", "Go.", flags=["--mode", mode])
    assert "shown\nIt ended with exit code 3." in said and "\\nshown" in model.requests[0].text()
    assert tenon.has("a") and (tenon.outside / "b").exists()


def test_an_interrupted_reload_leaves_the_tools_as_they_were(tenon, model):
    model.says("Done.")
    terminal = Terminal(tenon, "--tools", "read_file", "--trust").enters("/tools")
    slow = {"command": "sh", "args": ["-c", "touch started; sleep 60"]}
    tenon.write(".mcp.json", json.dumps({"mcpServers": {"slow": slow}}))
    terminal.types("/reload\r")
    wait_until(lambda: tenon.has("started"))
    terminal.types("\x03").sees("Interrupted.").at_prompt().types("Go.\r").sees("Done.")
    assert [tool["function"]["name"] for tool in model.requests[0].body["tools"]] == ["read_file"]


def test_reload_learns_new_keys(tenon, model):
    model.says(call("read_file", path="notes"), "Done.")
    terminal = Terminal(tenon, "--trust").enters("/tools")
    tenon.write(".env", "OPENAI_API_KEY=sk-needle0123456789")
    tenon.write("notes", "sk-needle0123456789")
    terminal.enters("/reload").enters("Go.")
    assert model.requests[1].results() == ["[secret hidden by tenon]"]


def test_resuming_the_session_that_is_open(tenon, model):
    model.says("Done.")
    tenon.task()
    said = talk(tenon, "/resume -", flags=["--continue"])
    assert "That session is already open" in said


def test_a_patch_that_is_read_is_not_shown_as_a_change(tenon, model):
    tenon.write("a.patch", "--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n")
    model.says(call("read_file", path="a.patch"), "Done.")
    assert "+new" not in Terminal(tenon).enters("Go.").text


def test_always_may_be_spelt_out(tenon, model):
    model.says(*(call("write_file", path=name, content="") for name in "ab"), "Done.")
    Terminal(tenon).types("Go.\r").sees("(y/N)").types("Always\r").sees("Done.")
    assert tenon.has("a") and tenon.has("b")


def test_an_argument_is_not_ignored_and_clear_leads_to_new(tenon, model):
    said = talk(tenon, "/redo 2", "/clear")
    assert "/redo takes no argument" in said and 'Did you mean "/new"?' in said
