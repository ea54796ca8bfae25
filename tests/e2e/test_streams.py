"""Irregular streams and stop reasons. tests/unit/reply_reader_test.cpp has the full tables."""

import pytest
from support.model_server import Partial, Raw, stream
from support.streams import Reply, call, chunk, frame, responses_events

A, B = '{"path":"a"}', '{"path":"b"}'


def piece(arguments, name=None, **fields):
    function = {"arguments": arguments, **({} if name is None else {"name": name})}
    return chunk({"tool_calls": [{**fields, "function": function}]})


def opening(arguments="", **fields):
    return piece(arguments, "path_info", **fields)


CALL_STREAMS = {
    "no ids": ([opening(A[:4]), piece(A[4:]), opening(B)], "ab"),
    "one id for two": ([opening(A, index=0, id="x"), opening(B, index=1, id="x")], "ab"),
}


@pytest.mark.parametrize("name", CALL_STREAMS)
def test_calls_however_they_are_streamed(tenon, model, name):
    events, paths = CALL_STREAMS[name]
    model.says(stream(*events, chunk({}, "stop")), "Done.")  # As Gemini ends, and with no [DONE].
    run = tenon.task()
    calls = run.events("tool_call")
    assert [event["arguments"] for event in calls] == [{"path": path} for path in paths]
    assert len({event["id"] for event in calls}) == len(paths) and set(run.outcomes) == {"executed"}


def test_empty_arguments_are_an_empty_object(tenon, model):
    model.says(stream(piece("", "list_files", id="x"), chunk({}, "tool_calls")), "Done.")
    assert tenon.task().outcomes == ["executed"]
    assert model.requests[1].messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_arguments_that_parse_early_are_not_the_end(tenon, model):
    model.says(stream(opening(A, id="x"), piece(" and more"), chunk({}, "tool_calls")), "Done.")
    assert tenon.task().outcomes == ["failed"]


def test_odd_deltas(tenon, model):
    deltas = [{"role": "", "reasoning_content": "", "content": None, "tool_calls": []}]
    deltas += [{"content": [{"type": "text", "text": "Hi"}]}, {"content": "."}, None]
    model.says(stream(*map(chunk, deltas), chunk({}, "stop")))
    run = tenon.task()
    assert (run.done["answer"], run.events("reasoning")) == ("Hi.", [])


COUNTS = {"prompt_tokens": 100, "completion_tokens": 10}


@pytest.mark.parametrize(
    "ending",
    [
        [
            chunk({}, "stop"),
            {"choices": [], "usage": {**COUNTS, "prompt_tokens_details": {"cached_tokens": 40}}},
        ],
        [{**chunk({}, "stop"), "usage": {**COUNTS, "prompt_cache_hit_tokens": 40}}],
        [chunk({}, "stop", usage={**COUNTS, "cached_tokens": 40})],
    ],
)
def test_usage_wherever_it_is(tenon, model, ending):
    model.says(stream(chunk({"content": "Hi."}), *ending))
    assert list(tenon.task().done["usage"].values()) == [100, 10, 40]


def test_a_stream_that_comes_a_byte_at_a_time(tenon, model, api):
    model.chunk_size = 1
    model.says(Reply("看😀", [("path_info", {"path": "笔记"})], "想"), "好。")
    run = tenon.task()
    assert run.done["steps"][0]["arguments"] == {"path": "笔记"} and run.done["answer"] == "好。"
    assert list(run.done["usage"].values()) == [200, 20, 80]  # Totals so far are not added up.


def test_keep_alives_reset_the_idle_timer(tenon, model):
    def slow(http):
        for line in (b"\n", b": keep-alive\n\n", b": OPENROUTER PROCESSING\n\n") * 3:
            yield line
            model.closing.wait(0.4)
        yield frame(chunk({"content": "Hi."}, "stop"))

    model.says(slow)
    assert tenon.task("--stall-timeout", "2", "--max-tries", "1").done["answer"] == "Hi."


def test_a_server_that_stays_silent_after_a_whole_reply(tenon, model, api):
    model.says(Partial(Reply("Hi."), events=99, hang=True))
    tenon.timeout = 30
    assert tenon.task().done["answer"] == "Hi."


def test_a_responses_server_that_sends_only_the_end(tenon, model):
    model.says(stream(list(responses_events(call("list_files")))[-1]), "Done.")
    assert tenon.task("--api", "responses").outcomes == ["executed"]


def test_a_responses_server_that_numbers_no_item(tenon, model):
    events = list(responses_events(Reply("Look.", [("list_files", {"depth": 2})], "Hm.")))
    events.sort(key=lambda event: event["type"].endswith(("item.done", "completed")))
    model.says(
        stream(*({k: v for k, v in e.items() if k != "output_index"} for e in events)), "Done."
    )
    assert tenon.task("--api", "responses").done["steps"][0]["arguments"] == {"depth": 2}


def test_a_stream_cut_after_the_reply_is_accepted(tenon, model):
    model.says(Raw(200, frame(chunk({"content": "Hi."}, "stop")).decode() + 'data: {"usa'))
    assert tenon.task().done["answer"] == "Hi."


def ended(api, reason):
    """A reply with a call that writes, and this reason for its end."""
    arguments = '{"path": "a", "content": "b"}'
    if api == "chat":
        return stream(piece(arguments, "write_file", id="x"), chunk({}, reason))
    if api == "messages":
        block = {"type": "tool_use", "id": "x", "name": "write_file"}
        return stream(
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": {"partial_json": arguments}},
            {"type": "message_delta", "delta": {"stop_reason": reason}},
        )
    *events, last = responses_events(Reply(calls=[("write_file", arguments)], ending="truncated"))
    last["response"]["incomplete_details"]["reason"] = reason
    return stream(*events, last)


@pytest.mark.parametrize(
    ("meaning", "wire", "reason"),
    [
        ("cut off", "responses", "max_output_tokens"),
        ("refused", "messages", "refusal"),
        ("retried", "chat", "network_error"),
        ("run", "chat", "something_new"),
    ],
)
def test_stop_reasons(tenon, model, meaning, wire, reason):
    model.says(ended(wire, reason), "Done.")
    run = tenon.task("--api", wire, "--mode", "auto")
    assert tenon.has("a") == (meaning == "run")
    assert run.outcomes == {"cut off": ["failed"], "run": ["executed"]}.get(meaning, [])
    assert (run.done["error"] or {}).get("kind") == ("refusal" if meaning == "refused" else None)
    assert ("retry" in run.notices) == (meaning == "retried")


REFUSAL_ITEM = {"type": "message", "content": [{"type": "refusal", "refusal": "I can't."}]}


@pytest.mark.parametrize(
    ("wire", "events"),
    [
        ("chat", [chunk({"refusal": "I can't."}), chunk({}, "stop")]),
        ("responses", [{"type": "response.completed", "response": {"output": [REFUSAL_ITEM]}}]),
    ],
)
def test_a_refusal_in_words(tenon, model, wire, events):
    model.says(stream(*events))
    error = tenon.task("--api", wire).done["error"]
    assert error["kind"] == "refusal" and "I can't." in error["message"]


@pytest.mark.parametrize(
    ("first", "again", "limit"),
    [
        (b"", frame(chunk({"content": "x" * 50_000})), "8"),
        (b"", frame(piece("x" * 50_000, "bash", id="a")), "8"),
        (b"", frame(opening(A)), "1000 calls"),
        (b"data: ", b"x" * 50_000, "16"),
        (b"", b": " + b"x" * 50_000 + b"\n", "256"),
    ],
    ids=["text", "arguments", "calls", "one line", "comments"],
)
def test_an_endless_reply_hits_a_limit(tenon, model, first, again, limit):
    def endless(request):
        yield first
        while True:
            yield again

    model.says(endless)
    run = tenon("run", "Go.")
    assert run.code == 1 and f"limit of {limit}" in run.err and len(model.requests) == 1


def test_a_response_that_is_not_a_stream(tenon, model, api):
    model.says(Raw(200, "<html>Welcome</html>"))
    assert "--base-url" in tenon.task().done["error"]["message"]
