"""Each call has an id that is unique in its session, on every event and record about it."""

import json
import sqlite3

import pytest
from support.model_server import Partial, stream
from support.program import wait_until
from support.streams import Reply, call

pytestmark = pytest.mark.threads


def records(tenon):
    (path,) = tenon.home.rglob("sessions/*.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_events_name_their_call_and_its_parent(tenon, model):
    model.says(call("task", prompt="Run it."), call("bash", command="echo hi", timeout="9"))
    model.says("Ran it.", "Done.")
    run = tenon.task("--mode", "auto")
    outer, inner = run.events("tool_call")
    assert "parent" not in outer and inner["parent"] == outer["id"]
    assert inner["id"].startswith("sub")
    assert [event.get("parent") for event in run.events("tool_result")] == [outer["id"], None]
    assert {event["id"] for event in run.events("output")} == {inner["id"]}
    assert [event["id"] for event in run.events("notice")] == [inner["id"]]
    intents = [(r["id"], r.get("parent")) for r in records(tenon) if r["type"] == "intent"]
    assert intents == [(outer["id"], None), (inner["id"], outer["id"])]


@pytest.mark.parametrize(
    ("command", "code"), [("true", 0), ("exit 7", 7), ("kill -9 $$", 137), ("sleep 9", None)]
)
def test_a_result_has_its_commands_exit_code(tenon, command, code):
    run = tenon.call("bash", "--json", "--mode", "auto", command=command, timeout=1)
    assert run.events("tool_result")[0].get("exit_code") == code


def test_other_results_have_no_exit_code(tenon):
    assert "exit_code" not in tenon.call("list_files", "--json").events("tool_result")[0]


def same_id(*calls):
    """A reply from a server that numbers its calls from 0 in every reply."""
    deltas = [
        {"index": n, "id": f"call_{n}", "function": {"name": name, "arguments": json.dumps(given)}}
        for n, (name, given) in enumerate(calls)
    ]
    return stream({"choices": [{"delta": {"tool_calls": deltas}, "finish_reason": "tool_calls"}]})


def test_ids_stay_unique_through_sub_agents_and_a_resume(tenon, model):
    look, job = ("list_files", {}), ("task", {"prompt": "Look."})
    ids = []
    for flags in ([], ["--continue"]):
        model.says(same_id(look), same_id(job, job), *[same_id(look), "Looked."] * 2, "Done.")
        ids += [event["id"] for event in tenon.task(*flags).events("tool_call")]
    assert len(set(ids)) == len(ids) == 10


def test_a_kill_in_a_sub_agent_leaves_the_parents_next_call_cancelled(tenon, model):
    look = ("list_files", {})
    model.says(same_id(("task", {"prompt": "Look."}), ("bash", {"command": "touch a"})))
    model.says(same_id(look, look), Partial(Reply("Slow"), 2, hang=True))
    process = tenon.start("run", "--mode", "auto", "Go.")
    wait_until(lambda: len(model.requests) == 3)
    process.kill()
    process.wait()
    steps = json.loads(tenon("show", "--json").out)["tasks"][0]["steps"]
    assert [step["outcome"] for step in steps] == ["executed", "executed", "unknown", "cancelled"]


def test_a_tool_that_an_agent_was_not_offered_does_not_run(tenon, model):
    plan = {"items": [{"text": "Step", "status": "done"}]}
    model.says(call("task", prompt="Plan."), call("todo", **plan), "No plan.", "Done.")
    run = tenon.task()
    assert run.outcomes == ["failed", "executed"]
    assert "todo" not in model.requests[2].results()[0].partition("Call one of these")[2]
    model.says(json.dumps({"name": "todo", "arguments": plan}), "Sorry.")
    run = tenon.task("--calls", "guided")
    assert run.outcomes == ["failed"] and not run.events("plan")


def test_the_journal_and_undo_share_each_tasks_id(tenon, model):
    for name, flags in [("a", []), ("b", ["--continue"])]:
        model.says(call("write_file", path=name, content=""), "Done.")
        tenon.task("--mode", "auto", *flags)
    with sqlite3.connect(next(tenon.home.rglob("undo.sqlite"))) as database:
        in_undo = [row[0].decode() for row in database.execute("SELECT task_id FROM tasks")]
    database.close()
    assert in_undo == [record["id"] for record in records(tenon) if record["type"] == "task"]
    assert len(set(in_undo)) == 2


def test_each_change_of_session_is_an_event(tenon, model):
    model.says("One.", "Two.")
    first = tenon.task().events("session")[0]["id"]
    run = tenon("--json", stdin=f"/new\n/resume {first}\nHi.\n")
    ids = [event["id"] for event in run.events("session")]
    assert len(set(ids)) == 3 and ids[2] == first
