"""What an editor sends to `tenon acp`, and what it is shown."""

import json

import acp
import pytest
from support.editor import Editor
from support.model_server import Partial, failure
from support.program import wait_until
from support.scenes import in_home, own_tool
from support.streams import Reply, call

pytestmark = pytest.mark.threads
SECRET = "sk-0123456789abcdefghij"


@pytest.fixture
def editor(tenon, model):
    with Editor(tenon) as started:
        yield started


@pytest.fixture
def auto(tenon, model):
    with Editor(tenon, "--mode", "auto") as started:
        started.new()
        yield started


def shown(call):
    return "".join(item["content"]["text"] for item in call["content"] if item["type"] == "content")


def test_text_and_reasoning_are_streamed_and_the_cost_is_shown(tenon, model, api):
    in_home(tenon, ".config/tenon/config.toml", "[prices.scripted]\ninput = 1000\noutput = 2000")
    model.chunk_size = 7  # The service's pieces end inside characters.
    model.says(Reply("你好，世界 😀" * 3, reasoning="想一想。" * 3))
    with Editor(tenon) as editor:
        editor.new()
        done = editor.begin("Greet.").result(tenon.timeout)
    assert (done.stop_reason, done.usage.input_tokens) == ("end_turn", 100)
    assert editor.text() == "你好，世界 😀" * 3 and len(editor.updates("agent_message_chunk")) > 3
    assert editor.text("agent_thought_chunk") == "想一想。" * 3
    usage = editor.updates("usage_update")[-1]
    assert usage["cost"] == {"amount": pytest.approx(0.12), "currency": "USD"}
    assert 0 < usage["used"] < usage["size"]
    assert editor.updates("session_info_update")[0]["title"] == "Greet."


def test_calls_have_a_kind_a_title_locations_and_diffs(tenon, model, auto):
    path = str(tenon.write("a.txt", "one\r\n```\r\n二\r\n".encode("utf-16")))
    model.says(
        call("read_file", path="a.txt"),
        call("edit_file", path="a.txt", old_text="二", new_text="三"),
    )
    model.says(call("write_file", path="d/b.txt", content="新\n", encoding="gbk"))
    model.says(call("bash", command="exit 3"), call("nonesuch"), "Done.")
    auto.prompt("Go.")
    read, edit, write, command, unknown = auto.calls()
    assert (read["kind"], read["title"], read["locations"]) == (
        "read",
        "read_file a.txt",
        [{"path": path}],
    )
    assert shown(read) == "````\none\n```\n二\n````"
    assert edit["content"] == [
        {"type": "diff", "path": path, "oldText": "one\n```\n二\n", "newText": "one\n```\n三\n"}
    ]
    assert (edit["kind"], edit["status"], edit["locations"][0]["line"]) == ("edit", "completed", 3)
    assert [(d["oldText"], d["newText"]) for d in write["content"]] == [(None, "新\n")]
    assert (command["kind"], command["status"], command["rawOutput"]["exit_code"]) == (
        "execute",
        "failed",
        3,
    )
    assert (unknown["kind"], unknown["status"]) == ("other", "failed")
    assert not [m for m in auto.messages if m.get("method", "").startswith(("fs/", "terminal/"))]


def test_a_users_tool_is_shown_like_any_other(tenon, model):
    own_tool(
        tenon,
        "shout.py",
        '''
        import tenon
        def shout(path: str):
            """Shout a file."""
            return tenon.call("read_file", path=path).upper()
        ''',
    )
    tenon.write("a.txt", "quiet")
    model.says(call("shout", path="a.txt"), "Done.")
    with Editor(tenon) as editor:
        editor.new()
        editor.prompt("Go.")
    outer, inner = editor.calls()
    assert outer["title"] == "shout a.txt" and "QUIET" in shown(outer)
    assert inner["_meta"]["tenon"]["parent"] == outer["toolCallId"]


def test_output_is_live_and_the_plan_is_shown(tenon, model, auto):
    items = [{"text": "Look", "status": "done"}, {"text": "Fix", "status": "in_progress"}]
    model.says(call("todo", items=items))
    model.says(call("bash", command="echo early; until [ -e go ]; do sleep 0.05; done"), "Done.")
    turn = auto.begin("Go.")
    wait_until(lambda: any("content" in c and "early" in shown(c) for c in auto.calls()))
    assert auto.calls()[-1]["status"] == "in_progress"
    tenon.write("go")
    assert auto.ended(turn) == "end_turn"
    (plan,) = auto.updates("plan")
    assert [(e["content"], e["status"]) for e in plan["entries"]] == [
        ("Look", "completed"),
        ("Fix", "in_progress"),
    ]


def test_a_retry_that_repeats_the_text_shows_it_once(model, auto):
    reply = Reply("The answer is forty-two.", reasoning="Let me think.")
    model.says(Partial(reply, 9), Partial(reply, 7), reply)
    assert auto.says("Go.") == reply.text
    assert auto.text("agent_thought_chunk") == reply.reasoning and len(model.requests) == 3


@pytest.mark.parametrize("second", ["The result is 7.", "The"])
def test_a_retry_with_another_text_withdraws_the_first(model, auto, second):
    model.says(Partial(Reply("The answer is forty-two."), 5), second)
    first, note, last = auto.says("Go.").split("\n\n")
    assert (first, last) == ("The answer i", second) and "withdrawn" in note


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply("Half", ending="truncated"), "max_tokens"),
        (Reply("No.", ending="refused"), "refusal"),
        (call("list_files"), "max_turn_requests"),
    ],
)
def test_reasons_for_a_turns_end(tenon, model, reply, reason):
    model.says(reply, reply, "Summary.")
    with Editor(tenon, "--max-steps", "2") as editor:
        editor.new()
        assert editor.prompt("Go.") == reason


@pytest.mark.parametrize(("status", "code"), [(401, -32000), (400, -32603)])
def test_a_services_failure_is_an_error_and_the_session_goes_on(tenon, model, status, code):
    tenon.env["LLM_API_KEY"] = SECRET
    model.says(failure(status, f"Bad {SECRET}"), "Fine.")
    with Editor(tenon) as editor:
        editor.new()
        with pytest.raises(acp.RequestError) as error:
            editor.prompt("Go.")
        assert error.value.code == code and editor.says("Again.") == "Fine."
    assert SECRET not in json.dumps(editor.messages)


def test_questions_show_the_change_and_each_answer_counts(tenon, model, editor):
    path = str(tenon.write("a.txt", "one\ntwo"))
    edit = call("edit_file", path="a.txt", old_text="two", new_text="2")
    write = call("write_file", path="b", content="b\n")
    model.says(edit, edit, edit, write, call("write_file", path="c", content="c"))
    model.says(call("bash", command="touch d"), "Done.", call("bash", command="touch e"), "Done.")
    editor.answers = ["reject_once", "an id that was not offered", "allow_once", "always", "save"]
    editor.new()
    editor.prompt("Go.")
    assert [c["status"] for c in editor.calls()] == ["failed"] * 2 + ["completed"] * 4
    assert editor.questions[0]["content"] == [
        {"type": "diff", "path": path, "oldText": "one\ntwo", "newText": "one\n2"}
    ]
    assert "oldText" not in editor.questions[3]["content"][0]
    assert (
        "touch d" in shown(editor.questions[4])
        and "touch" in editor.questions[4]["options"]["save"]
    )
    assert [q["toolCallId"] for q in editor.questions[:2]] == [
        c["toolCallId"] for c in editor.calls()[:2]
    ]
    editor.new()
    editor.prompt("Go.")
    assert tenon.has("e") and len(editor.questions) == 5


def test_the_mode_is_a_mode_and_an_option_and_counts_from_the_next_call(tenon, model, editor):
    def switch(_):
        editor.wait(editor.connection.set_session_mode(editor.session, "read-only"))
        return call("write_file", path="b", content="")

    model.says(call("write_file", path="a", content=""), switch, "Done.")
    editor.new()
    assert editor.opened.modes.current_mode_id == "ask"
    assert editor.choose("mode", "edit") == {"mode": "edit", "model": "scripted"}
    editor.prompt("Go.")
    assert tenon.has("a") and not tenon.has("b")
    assert editor.updates("current_mode_update")[-1]["currentModeId"] == "edit"
    assert (
        editor.updates("config_option_update")[-1]["configOptions"][0]["currentValue"]
        == "read-only"
    )


def test_read_only_wins_over_an_answer_to_an_older_question(tenon, model, editor):
    model.says(call("write_file", path="a", content=""), "Done.")
    editor.answers = [lambda: editor.choose("mode", "plan") and "allow_once"]
    editor.new()
    editor.prompt("Go.")
    assert not tenon.has("a")


def test_the_model_is_an_option(tenon, model):
    in_home(tenon, ".config/tenon/config.toml", "[models.other]\ncontext_window = 50000")
    model.says("A.", "B.")
    with Editor(tenon) as editor:
        editor.new()
        assert [one.value for one in editor.opened.config_options[1].options] == [
            "scripted",
            "other",
        ]
        for name in ("other", "scripted"):
            assert editor.choose("model", name)["model"] == name
            editor.prompt("Go.")
        for option, value in [("model", "none"), ("mode", "none"), ("none", "ask")]:
            with pytest.raises(acp.RequestError) as error:
                editor.choose(option, value)
            assert error.value.code == -32602
    assert [request.body["model"] for request in model.requests] == ["other", "scripted"]
    assert "A." in model.requests[1].text() and editor.updates("usage_update")[0]["size"] == 50000


def test_without_a_key_the_editor_is_told_to_log_in(tenon):
    with Editor(
        tenon, "--provider", "deepseek", capabilities={"auth": {"terminal": True}}
    ) as editor:
        (method,) = editor.greeting.auth_methods
        with pytest.raises(acp.RequestError, match="DEEPSEEK_API_KEY") as error:
            editor.new()
    assert error.value.code == -32000
    assert tenon("acp", *method.args).err == tenon("login").err


@pytest.mark.parametrize(("answer", "is_trusted"), [("allow_always", True), ("reject_once", False)])
def test_trust_is_asked_in_the_editor_and_only_once(tenon, model, editor, answer, is_trusted):
    tenon.write(".tenon/config.toml", 'mode = "auto"\nappend_system_prompt = "Be brief."')
    editor.answers = [answer]
    model.says("A.", "B.")
    for _ in range(2):
        editor.new()
        editor.prompt("Go.")
    (question,) = editor.questions
    assert "config.toml" in shown(question)
    assert [("Be brief." in request.text()) for request in model.requests] == [is_trusted] * 2
    assert bool(editor.updates("current_mode_update")) == is_trusted
    assert (tenon("tools").code == 0) == is_trusted


def test_the_key_may_be_in_the_workspaces_untrusted_env_file(tenon, model):
    tenon.write(".env", f"LLM_BASE_URL={tenon.env.pop('LLM_BASE_URL')}\nLLM_API_KEY={SECRET}")
    model.says("Hello.")
    with Editor(tenon) as editor:
        editor.answers = ["allow_always"]
        editor.new()
        assert editor.says("Go.") == "Hello."
    assert SECRET in model.requests[0].headers["authorization"]
    assert SECRET not in json.dumps(editor.messages)


def test_diff_undo_redo_and_compact(tenon, model, auto):
    tenon.write("big", "word " * 9000)
    model.says(call("bash", command="echo new > a"), call("read_file", path="big"), "Done.")
    model.says("More.", "The summary.", "Fine.")
    auto.prompt("Go.")
    assert "```diff\n" in auto.says("/diff") and "+new" in auto.text()
    auto.answers = ["reject_once", "allow_once"]
    assert "Nothing was changed" in auto.says("/undo") and tenon.has("a")
    assert "removed a" in auto.says("/undo") and not tenon.has("a")
    assert "nothing to undo" in auto.says("/undo")
    assert "Redid" in auto.says("/redo") and tenon.has("a")
    auto.prompt("Next.")
    auto.prompt("/compact")
    auto.prompt("Last.")
    assert "The summary." in model.requests[-1].text()


def test_a_users_command_is_announced_and_expanded(tenon, model, editor):
    in_home(
        tenon,
        ".claude/commands/review.md",
        "---\ndescription: Review\nargument-hint: FILE\n---\nReview $ARGUMENTS well.",
    )
    model.says("Done.")
    editor.new()
    (update,) = wait_until(lambda: editor.updates("available_commands_update"))
    assert {"name": "review", "description": "Review", "input": {"hint": "FILE"}} in update[
        "availableCommands"
    ]
    editor.prompt("/review a.py")
    assert "Review a.py well." in model.requests[0].text()
