"""Secrets are masked once, in typed events, so every front end gets them masked."""

import json

import pytest
from support.model_server import stream
from support.streams import call

MASK = "[secret hidden by tenon]"


@pytest.mark.parametrize(
    ("secret", "argument"),
    [("73915482", 73915482), ("73915482", [1.73915482]), ('quote"and\\slash', 'quote"and\\slash')],
)
def test_json_stays_valid_and_has_no_secret(tenon, model, secret, argument):
    tenon.env["DB_PASS"] = secret
    model.says(call("read_file", path="a", offset=argument), "Done.")
    run = tenon.task()
    shown = json.loads(tenon("show", "--json").out)["tasks"][0]["steps"][0]
    for step in (run.events("tool_call")[0], run.done["steps"][0], shown):
        assert step["arguments"]["path"] == "a" and MASK in str(step["arguments"]["offset"])
    assert json.dumps(secret)[1:-1] not in run.out


def test_a_secret_that_is_a_word_of_the_format_changes_no_event(tenon, model):
    tenon.env["DB_PASS"] = "tool_result"
    model.says(call("list_files"), "Done.")
    assert len(tenon.task().events("tool_result")) == 1


@pytest.mark.parametrize(
    ("field", "kind"), [("content", "text"), ("reasoning_content", "reasoning")]
)
def test_a_secret_that_streams_in_fragments_is_masked(tenon, model, field, kind):
    tenon.env["DB_PASS"] = "hunter2hunter2"
    deltas = [{field: letter} for letter in "It is hunter2hunter2, not hunt"] + [{"content": "!"}]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    model.says(stream(*events, {"choices": [{"delta": {}, "finish_reason": "stop"}]}))
    said = "".join(event["text"] for event in tenon.task().events(kind))
    assert said.rstrip("!") == f"It is {MASK}, not hunt"
