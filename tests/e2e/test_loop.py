"""The loop, through each wire format."""

import json
import signal

import pytest
from support.model_server import Partial
from support.program import wait_until
from support.streams import Reply, call

pytestmark = pytest.mark.usefixtures("api")


def test_a_task_of_many_turns_and_many_calls(tenon, model):
    tenon.write("a.txt", "第一")
    model.says(
        Reply("Looking.", [("read_file", {"path": "a.txt"}), ("path_info", {"path": "b.txt"})]),
        call("write_file", path="b.txt", content="二"),
        "完成了。",
    )
    run = tenon.task("--mode", "auto", prompt="复制")
    assert (run.code, tenon.read("b.txt").decode()) == (0, "二")
    assert model.requests[1].results() == ["第一", "b.txt: missing"]
    assert run.done == {
        "type": "done",
        "goal": "复制",
        "status": "done",
        "steps_used": 3,
        "steps": [
            {"tool": "read_file", "arguments": {"path": "a.txt"}, "outcome": "executed"},
            {"tool": "path_info", "arguments": {"path": "b.txt"}, "outcome": "executed"},
            {
                "tool": "write_file",
                "arguments": {"path": "b.txt", "content": "二"},
                "outcome": "executed",
            },
        ],
        "answer": "完成了。",
        "usage": {"input_tokens": 300, "output_tokens": 30, "cached_tokens": 120},
        "cost": None,
        "check": None,
        "error": None,
    }
    assert len({request.port for request in model.requests}) == 1


def test_events(tenon, model):
    model.says(Reply(calls=[("list_files", {})], reasoning="Let me see."), "Nothing there.")
    run = tenon.task("--max-steps", "7")
    session, step, *_ = run.events()
    assert session.keys() == {"type", "id", "workspace", "model", "sandbox"}
    assert (session["workspace"], session["model"]) == (str(tenon.workspace), "scripted")
    assert step == {"type": "step", "step": 1, "max_steps": 7}
    assert "".join(event["text"] for event in run.events("reasoning")) == "Let me see."
    assert "".join(event["text"] for event in run.events("text")) == "Nothing there."
    (made,), (result,) = run.events("tool_call"), run.events("tool_result")
    assert made == {"type": "tool_call", "id": result["id"], "tool": "list_files", "arguments": {}}
    assert result.keys() == {"type", "id", "tool", "outcome", "content", "ms"}
    assert "Let me see." in model.requests[1].text()


def test_only_the_answer_goes_to_standard_output(tenon, model):
    model.says(Reply("A remark.", [("list_files", {})]), "The answer.")
    run = tenon("run", "Go.")
    assert run.out == "The answer.\n"
    assert "A remark." in run.err and "list_files" in run.err and "The answer" not in run.err


@pytest.mark.parametrize(
    ("name", "arguments", "hints"),
    [
        ("reed_file", "{}", ['no tool named "reed_file"', "read_file"]),
        ("读 file!", "{}", ["no tool named"]),
        ("read_file", '{"path": "a', ["not valid JSON", "read_file(path: string"]),
        ("read_file", "[]", ["JSON object"]),
        ("read_file", "", ['"path" is missing']),
        ("read_file", '{"path": 1}', ['"path" must be a string']),
        ("read_file", '{"what": "a"}', ['no argument "what"', '"path" is missing']),
        ("read_file", '{"path": "\\ud800"}', ["not valid JSON"]),
        ("read_file", "[" * 100_000, ["nests deeper"]),
    ],
    ids=range(9),
)
def test_a_bad_call_gets_a_result_that_corrects_it(tenon, model, name, arguments, hints):
    model.says(Reply(calls=[(name, arguments)]), "Sorry.")
    run = tenon.task()
    assert (run.code, run.outcomes) == (0, ["failed"])
    (result,) = model.requests[1].results()
    assert all(hint in result for hint in hints), result


def test_the_step_limit_asks_for_a_summary_and_runs_none_of_its_calls(tenon, model):
    late = [("write_file", {"path": "late", "content": ""})]
    model.says(call("list_files"), call("list_files"), Reply("Half is done.", late))
    run = tenon.task("--mode", "auto", "--max-steps", "2")
    assert (run.code, run.done["status"], run.done["steps_used"]) == (3, "stopped", 2)
    assert run.done["answer"] == "Half is done."
    assert [request.offers_tools() for request in model.requests] == [True, True, False]
    assert "what is left" in model.requests[2].text()
    assert not tenon.has("late") and len(run.events("tool_call")) == 2


def test_no_call_runs_from_a_reply_that_was_cut_off(tenon, model):
    cut = Reply(calls=[("write_file", {"path": "a", "content": "half"})], ending="truncated")
    model.says(cut, Reply("Too lo", ending="truncated"))
    run = tenon.task("--mode", "auto")
    assert (run.code, run.outcomes, run.done["answer"]) == (3, ["failed"], "Too lo")
    assert not tenon.has("a")


def test_the_system_prompt_is_short_and_the_same_in_every_folder(tenon, model, api):
    model.says("One.", "Two.")
    tenon.task()
    tenon.task("-C", tenon.outside)
    first, second = (
        json.dumps(
            [r.body.get("system") or r.body.get("instructions") or r.messages[0], r.body["tools"]]
        )
        for r in model.requests
    )
    assert first == second and len(first.encode()) < 7000
    assert "Linux" in first and "user's language" in first
    assert str(tenon.outside) in model.requests[1].text()


def test_invalid_utf8_never_reaches_the_model(tenon, model):
    model.says(call("bash", command=r"printf 'a\377b'"), "Fine.")
    run = tenon.task("--allow", "bash", prompt=b"caf\xe9", stdin=b"\xff!")
    assert run.done["goal"] == "caf\ufffd\n\n\ufffd!"
    assert model.requests[1].results() == ["a\ufffdb"]


def test_a_result_takes_at_most_a_quarter_of_the_window(tenon, model):
    tenon.write("long.txt", "汉字" * 20_000)
    model.says(call("read_file", path="long.txt"), "Read.")
    tenon.task("--context-window", "8000")
    (result,) = model.requests[1].results()
    assert 1000 < len(result) < 2000 and "\ufffd" not in result and "column=" in result


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_stream(tenon, model, number):
    model.says(Partial(Reply("Never finished"), events=4, hang=True))
    process = tenon.start("run", "--json", "Go.")
    wait_until(lambda: model.requests)
    process.send_signal(number)
    run = tenon.finish(process)
    assert (run.code, run.done["status"]) == (130, "interrupted")


def test_a_signal_gives_each_open_call_its_result(tenon, model):
    calls = [("bash", {"command": "touch began; sleep 50"}), ("bash", {"command": "touch next"})]
    model.says(Reply(calls=calls))
    process = tenon.start("run", "--json", "--allow", "bash", "Go.")
    wait_until(lambda: tenon.has("began"))
    process.send_signal(signal.SIGINT)
    run = tenon.finish(process)
    assert (run.code, run.outcomes) == (130, ["cancelled", "cancelled"])
    assert not tenon.has("next")
