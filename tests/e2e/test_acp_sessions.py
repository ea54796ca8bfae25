"""The life of an editor's sessions. It includes the mistakes that other agents have made."""

import json
import os
import signal
import threading
from pathlib import Path

import acp
import pytest
from support.editor import Editor
from support.mcp_servers import odd, use_servers
from support.model_server import Partial
from support.program import processes_with, wait_until
from support.streams import Reply, call

pytestmark = pytest.mark.threads


@pytest.fixture
def editor(tenon, model):
    with Editor(tenon, "--mode", "auto") as started:
        started.new()
        yield started


def sleeping(tenon, model, editor):
    """Returns a turn whose command runs, and a function that finds that command's processes."""
    mark = f"sleep 600.{os.getpid()}"
    model.says(call("bash", command=f"touch started; {mark}"))
    turn = editor.begin("Wait.")
    wait_until(lambda: tenon.has("started"))
    return turn, lambda: processes_with(mark)


def error_code(action):
    with pytest.raises(acp.RequestError) as error:
        action()
    return error.value.code


def test_an_unknown_version_gets_version_1(tenon):
    with Editor(tenon, version=99) as editor:
        assert editor.greeting.protocol_version == 1
    abilities = editor.messages[0]["result"]["agentCapabilities"]["sessionCapabilities"]
    assert abilities["list"] == abilities["resume"] == abilities["close"] == {}


def test_no_update_comes_before_the_response_to_a_new_session(editor):
    wait_until(editor.updates)
    _, response, update = editor.messages
    assert response["result"]["sessionId"] == update["params"]["sessionId"]


def test_commands_are_announced_again_at_the_first_prompt(model, editor):
    model.says("Hello.")
    editor.prompt("Go.")
    first, second = editor.updates("available_commands_update")
    assert first == second


def test_commands_are_in_available_commands_and_have_no_slash(editor):
    (update,) = wait_until(editor.updates)
    assert {"undo", "diff", "compact"} <= {one["name"] for one in update["availableCommands"]}


def test_cancel_is_answered_with_cancelled_after_the_last_update(tenon, model, editor):
    turn, _ = sleeping(tenon, model, editor)
    editor.cancel()
    assert editor.ended(turn) == "cancelled" and "result" in editor.messages[-1]
    assert editor.calls()[0]["status"] == "failed"


def test_cancel_ends_the_command_and_the_prompts_that_wait(tenon, model, editor):
    turn, processes = sleeping(tenon, model, editor)
    waiting = editor.begin("Next.")
    editor.cancel()
    assert [editor.ended(turn), editor.ended(waiting)] == ["cancelled"] * 2
    assert not processes() and len(model.requests) == 1


def test_a_session_is_usable_after_a_cancel(model, editor):
    model.says(Partial(Reply("A long answer."), 3, hang=True), "Again.")
    turn = editor.begin("First.")
    wait_until(editor.text)
    editor.cancel()
    assert editor.ended(turn) == "cancelled"
    editor.cancel()  # With no turn, it does nothing.
    assert editor.says("Second.") == "Again." and "First." in model.requests[1].text()


@pytest.mark.parametrize("notifies", [True, False])
def test_cancel_at_a_question(tenon, model, editor, notifies):
    model.says(call("write_file", path="a", content=""), "Again.")
    editor.choose("mode", "ask")
    editor.answers = [lambda: (notifies and editor.cancel()) or "cancelled"]
    assert editor.prompt("Go.") == "cancelled" and not tenon.has("a")
    assert editor.says("Again.") == "Again."


def request(number, method, **parameters):
    return json.dumps({"id": number, "method": method, "params": parameters}).encode() + b"\n"


def test_a_prompt_just_after_a_cancel_at_a_question_runs(model, editor):
    model.says(call("write_file", path="a", content=""), "Instead.")
    editor.choose("mode", "ask")
    both = request(None, "session/cancel", sessionId=editor.session)
    both += request(
        "next", "session/prompt", sessionId=editor.session, prompt=[{"type": "text", "text": "No."}]
    )
    editor.answers = [lambda: editor.send(both) or "cancelled"]
    assert editor.prompt("Go.") == "cancelled"
    assert editor.response_to("next")["result"]["stopReason"] == "end_turn"


def test_a_session_is_resumed_just_after_its_close(tenon, model, editor):
    sleeping(tenon, model, editor)
    model.says("Back.")
    same = {"sessionId": editor.session, "cwd": str(tenon.workspace)}
    prompt = request("c", "session/prompt", prompt=[{"type": "text", "text": "Go."}], **same)
    editor.send(
        request("a", "session/close", **same) + request("b", "session/resume", **same) + prompt
    )
    assert editor.response_to("c")["result"]["stopReason"] == "end_turn"


def test_an_open_session_is_resumed_with_other_folders(tenon, model, editor):
    (tenon.outside / "a").write_text("content")
    model.says("One.", call("read_file", path=str(tenon.outside / "a")), "Two.")
    editor.prompt("First.")
    editor.wait(
        editor.connection.resume_session(editor.session, str(tenon.workspace), [str(tenon.outside)])
    )
    editor.prompt("Second.")
    assert model.requests[-1].results() == ["content"] and "One." in model.requests[-1].text()


def test_a_session_is_open_in_one_place(tenon, model, editor):
    model.says("One.")
    editor.prompt("First.")
    with Editor(tenon) as other:
        with pytest.raises(acp.RequestError, match="in use"):
            other.load(editor.session)
        editor.end()
        other.load(editor.session)
        assert "in use" in tenon("run", "--continue", "Go.").err


def test_a_request_is_cancelled_by_its_id(model, editor):
    model.says(Partial(Reply("A long answer."), 3, hang=True))
    prompt = {"sessionId": editor.session, "prompt": [{"type": "text", "text": "Go."}]}
    editor.send({"id": "turn", "method": "session/prompt", "params": prompt})
    wait_until(editor.text)
    editor.send({"method": "$/cancel_request", "params": {"requestId": "turn"}})
    assert editor.response_to("turn")["result"]["stopReason"] == "cancelled"


def test_close_returns_when_the_turn_has_stopped(tenon, model, editor):
    turn, processes = sleeping(tenon, model, editor)
    editor.wait(editor.connection.close_session(editor.session))
    assert editor.messages[-2]["result"]["stopReason"] == editor.ended(turn) == "cancelled"
    assert not processes() and error_code(lambda: editor.prompt("Go.")) == -32002
    model.says("Resumed.")
    assert tenon("run", "--resume", editor.session, "Go on.").out == "Resumed.\n"


def test_load_refuses_another_folder(tenon, model, editor):
    model.says("Hello.")
    editor.prompt("Go.")
    assert error_code(lambda: editor.load(editor.session, tenon.outside)) == -32602
    with Editor(tenon) as other:
        assert error_code(lambda: other.load(editor.session, tenon.outside)) == -32602


def test_load_of_an_unknown_session_fails(tenon, model, editor):
    model.says("Hello.")
    editor.prompt("Go.")
    for unknown in ("none", "", editor.session[:8], "../" + editor.session):
        assert error_code(lambda name=unknown: editor.load(name)) == -32002


def test_a_panel_that_opens_again_loads_its_last_session(tenon, model, editor):
    model.says("One.", "Two.", "Three.")
    editor.load(editor.session)  # It is open, and has no prompt yet.
    editor.prompt("Go.")
    editor.load(editor.session)
    assert editor.text("user_message_chunk") == "Go." and editor.says("More.") == "Two."
    unused = editor.new()
    with Editor(tenon) as other:
        assert error_code(lambda: other.load(unused)) == -32002
        other.new()
        assert other.says("Go.") == "Three."


def test_a_session_of_the_terminal_is_loaded_and_goes_on_in_both(tenon, model):
    path = str(tenon.write("a.txt", "content"))
    model.says(
        Reply("Looking.", [("read_file", {"path": "a.txt"})], "Hm."), "One.", "Two.", "Three."
    )
    session = tenon.task(prompt="First.").events("session")[0]["id"]
    with Editor(tenon) as editor:
        editor.load(session)
        before_response = editor.messages[1 : editor.messages.index(editor.response_to(1))]
        assert [m["params"]["update"]["sessionUpdate"] for m in before_response] == [
            "user_message_chunk",
            "agent_thought_chunk",
            "agent_message_chunk",
            "tool_call",
            "tool_call_update",
            "agent_message_chunk",
        ]
        (read,) = editor.calls()
        assert (read["kind"], read["status"], read["locations"]) == (
            "read",
            "completed",
            [{"path": path}],
        )
        assert editor.says("Second.") == "Two." and "One." in model.requests[-1].text()
    assert tenon("run", "--continue", "Third.").out == "Three.\n"
    assert "Two." in model.requests[-1].text()


def test_resume_does_not_replay_and_load_shows_what_compaction_has_removed(tenon, model, editor):
    model.says("word " * 9000, "Two.", "The summary.", "Three.")
    for prompt in ("First.", "Second.", "/compact"):
        editor.prompt(prompt)
    editor.end()
    with Editor(tenon) as other:
        other.wait(other.connection.resume_session(editor.session, str(tenon.workspace)))
        assert other.says("Third.", session=editor.session) == other.text() == "Three."
        other.load(editor.session)
    assert other.text("user_message_chunk") == "First.Second.Third."
    assert "summary" not in other.text()


def test_a_killed_session_loads_with_each_call_once(tenon, model):
    model.says(call("bash", command="touch started; sleep 600"), "Back.")
    process = tenon.start("run", "--mode", "auto", "Go.")
    wait_until(lambda: tenon.has("started"))
    process.kill()
    process.wait()
    with Editor(tenon) as editor:
        (listed,) = editor.wait(editor.connection.list_sessions()).sessions
        editor.load(listed.session_id)
        assert editor.says("Go on.").endswith("Back.")
    assert [one["status"] for one in editor.calls()] == ["failed"]


def test_a_refused_permission_lets_the_model_reply(model, editor):
    model.says(call("write_file", path="a", content=""), "I could not.")
    editor.choose("mode", "ask")
    editor.answers = ["reject_once"]
    assert editor.says("Go.") == "I could not."


@pytest.mark.parametrize(
    "text", ["/etc/hosts is what?", "/nonesuch thing", "/undone", "/status is 500", "!ls"]
)
def test_a_prompt_that_is_no_command_reaches_the_model(model, editor, text):
    model.says("An answer.")
    assert editor.says(text).endswith("An answer.") and text in model.requests[0].text()


def test_no_child_uses_the_protocols_streams(tenon, model):
    use_servers(tenon, noisy=odd())
    model.says(call("bash", command="cat; echo noise; echo more > /dev/stdout"), "Done.")
    with Editor(tenon, "--mode", "auto", "--sandbox", "off") as editor:
        editor.answers = ["allow_once"]
        editor.new()
        assert editor.says("Go.").endswith("Done.")
    assert "noise" in model.requests[1].results()[0]


@pytest.mark.parametrize("ending", ["input", signal.SIGTERM])
def test_at_the_end_nothing_is_left_running(tenon, model, ending):
    use_servers(tenon, server=odd())
    model.says(call("bash", command="sleep 600", background=True))
    with Editor(tenon, "--mode", "auto") as editor:
        editor.new()
        sleeping(tenon, model, editor)
        if ending != "input":
            editor.exit_code = 130
            editor.process.send_signal(ending)
            editor.process.wait(tenon.timeout)
    assert not processes_with(str(tenon.home), "environ")


def test_requests_before_the_end_of_the_input_are_answered(tenon, model):
    request = f'{{"id": 1, "method": "session/new", "params": {{"cwd": "{tenon.workspace}"}}}}'
    run = tenon("acp", stdin=request)
    assert run.code == 0 and '"id":1' in run.out.splitlines()[0]


def test_sessions_are_listed_by_folder_and_in_pages(tenon, model, editor):
    model.says("A.", "B.")
    editor.prompt("Here.\nAnd more.")
    here = editor.session
    editor.new(tenon.outside)
    editor.prompt("There.")

    def listed(**parameters):
        return editor.wait(editor.connection.list_sessions(**parameters))

    assert [(one.title, one.cwd) for one in listed().sessions] == [
        ("There.", str(tenon.outside)),
        ("Here. And more.", str(tenon.workspace)),
    ]
    assert listed(cwd=str(tenon.home)).sessions == []
    (file,) = tenon.home.rglob(f"{here}.jsonl")
    for number in range(100):
        file.with_stem(f"copy-{number}").write_bytes(file.read_bytes())
    first = listed(cwd=str(tenon.workspace))
    last = listed(cwd=str(tenon.workspace), cursor=first.next_cursor)
    assert (
        len({one.session_id for one in first.sessions + last.sessions}) == 101
        and not last.next_cursor
    )


def test_sessions_work_at_once_share_a_watch_and_undo_their_own(tenon, model, editor):
    for number in range(3000):
        (tenon.workspace / f"folder{number}").mkdir()
    sessions = {"a": editor.session, "b": editor.new(), "c": editor.new(tenon.outside)}
    together = threading.Barrier(3, timeout=tenon.timeout)

    def reply(request):
        if request.results():
            return "Done."
        together.wait()
        return call("bash", command="touch " + request.text().partition("Touch ")[2][0])

    model.says(*[reply] * 6)
    turns = [editor.begin(f"Touch {name}.", session=session) for name, session in sessions.items()]
    assert [editor.ended(turn) for turn in turns] == ["end_turn"] * 3
    assert tenon.has("a") and tenon.has("b") and (tenon.outside / "c").exists()
    descriptors = Path(f"/proc/{editor.process.pid}/fd").iterdir()
    assert sum(fd.resolve().name == "anon_inode:inotify" for fd in descriptors) == 1
    editor.answers = ["allow_once"]
    editor.prompt("/undo", session=sessions["a"])
    assert not tenon.has("a") and tenon.has("b")
