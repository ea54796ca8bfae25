"""Reasoning is streamed, stored, and sent back as its service demands."""

import itertools

import pytest
from support.model_server import failure, stream
from support.streams import Reply, chunk

CALL = {"index": 0, "id": "a", "function": {"name": "list_files", "arguments": "{}"}}
THINKING = Reply("Look.", [("list_files", {})], reasoning="先想一想")
APIS = ["chat", "messages", "responses"]


def chat(*deltas):
    return stream(*map(chunk, deltas), chunk({}, "stop"))


def replayed(tenon, model, reply, *flags):
    """The first reply as it goes back, which is the same in the next step and after a resume."""
    model.says(reply, "Done.", "Again.")
    run = tenon.task(*flags)
    assert run.code == tenon.task("--continue", *flags).code == 0
    first, resumed = (request.messages[2] for request in model.requests[1:])
    assert first == resumed
    return first, "".join(event["text"] for event in run.events("reasoning"))


def test_it_is_streamed_and_goes_back_after_a_resume(tenon, model, api):
    model.says(THINKING, "Done.", "Again.")
    assert "".join(event["text"] for event in tenon.task().events("reasoning")) == "先想一想"
    tenon.task("--continue")
    for request in model.requests[1:]:
        assert "先想一想" in request.text() and ("signed" in request.text()) == (api != "chat")


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_at_an_unknown_url_it_goes_back_in_its_own_field(tenon, model, field):
    message, _ = replayed(tenon, model, chat({field: "Hm"}, {field: "."}, {"tool_calls": [CALL]}))
    assert {key: value for key, value in message.items() if "reason" in key} == {field: "Hm."}


def test_the_same_text_in_two_fields_counts_once(tenon, model):
    both = {"reasoning": "Hm.", "reasoning_content": "Hm."}
    assert replayed(tenon, model, chat(both, {"tool_calls": [CALL]}))[1] == "Hm."


def test_openrouters_details_are_joined_by_index(tenon, model):
    text = {"type": "reasoning.text", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "index": 1, "data": data} for data in "xy"]
    reply = chat(
        {"reasoning": "A", "reasoning_details": [{**text, "text": "A"}]},
        {"reasoning": "B", "reasoning_details": [{**text, "text": "B"}]},
        {"reasoning_details": [{**text, "signature": "s"}, *sealed]},
        {"tool_calls": [CALL]},
    )
    message, shown = replayed(tenon, model, reply)
    assert message["reasoning_details"] == [{**text, "text": "AB", "signature": "s"}, *sealed]
    assert shown == "AB"


SIGNATURE = {"extra_content": {"google": {"thought_signature": "real"}}}


@pytest.mark.parametrize("flags", [[], ["--provider", "gemini"]])
@pytest.mark.parametrize(
    "deltas",
    [
        [{"tool_calls": [{**CALL, **SIGNATURE}]}],
        [{"tool_calls": [CALL]}, {"tool_calls": [SIGNATURE]}],
        [SIGNATURE, {"tool_calls": [CALL]}],
    ],
)
def test_geminis_signature_stays_with_its_call(tenon, model, flags, deltas):
    second = {"tool_calls": [{**CALL, "index": 1, "id": "b"}]}
    message, _ = replayed(tenon, model, chat(*deltas, second), *flags)
    assert [c.get("extra_content") for c in message["tool_calls"]] == [*SIGNATURE.values(), None]


def test_gemini_gets_a_stand_in_for_another_models_calls(tenon, model):
    model.says(chat({"tool_calls": [{**CALL, **SIGNATURE}]}), "Done.", "Again.")
    tenon.task()
    tenon.task("--continue", "--provider", "gemini", "-m", "other")
    text = model.requests[-1].text()
    assert "skip_thought_signature_validator" in text and '"real"' not in text


def test_mistrals_thinking_parts(tenon, model):
    part = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    words = {"type": "text", "text": "Look."}
    reply = chat({"content": [part]}, {"content": [words]}, {"tool_calls": [CALL]})
    model.vendor = "mistral"
    message, shown = replayed(tenon, model, reply, "--provider", "mistral")
    assert (message["content"], shown) == ([part, words], "Hm.")


def blocks_stream(blocks, reason="tool_use"):
    starts = [
        {"type": "content_block_start", "index": index, "content_block": block}
        for index, block in enumerate(blocks)
    ]
    return stream(*starts, {"type": "message_delta", "delta": {"stop_reason": reason}})


def test_anthropics_blocks_go_back_unchanged_and_in_order(tenon, model):
    blocks = [
        {"type": "thinking", "thinking": "", "signature": "one"},
        {"type": "tool_use", "id": "a", "name": "list_files", "input": {}},
        {"type": "redacted_thinking", "data": "two"},
        {"type": "tool_use", "id": "b", "name": "list_files", "input": {"depth": 2}},
    ]
    unsigned = {"type": "thinking", "thinking": "Cut off", "signature": ""}
    model.says(blocks_stream([*blocks, unsigned]), "Done.")
    tenon.task("--api", "messages")
    assert model.requests[1].messages[1]["content"] == blocks


def test_a_paused_turn_is_sent_again_untouched(tenon, model):
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"q": "x"}}
    model.says(blocks_stream([search], "pause_turn"), "Found.")
    model.is_lenient = True
    run = tenon.task("--api", "messages")
    assert (run.done["answer"], run.done["steps_used"]) == ("Found.", 1)
    assert model.requests[1].messages[-1] == {"role": "assistant", "content": [search]}


def test_responses_items_go_back_with_their_ids_and_phase(tenon, model):
    model.says(THINKING, Reply("Done."), "Again.")
    tenon.task("--api", "responses")
    tenon.task("--api", "responses", "--continue")
    _, thought, remark, call, _, answer, _ = model.requests[-1].messages
    assert [item["id"][:3] for item in (thought, remark, call)] == ["rs_", "msg", "fc_"]
    assert (remark["phase"], answer["phase"]) == ("commentary", "final_answer")
    assert call["status"] == "completed"


def test_reasoning_that_the_service_rejects_is_omitted_from_then_on(tenon, model):
    bound = failure(400, "This thinking block is bound to a different conversation.")
    thought = {"type": "thinking", "thinking": "Later", "signature": "new"}
    later = blocks_stream([thought, {"type": "tool_use", "id": "b", "name": "list_files"}])
    model.says(THINKING, bound, later, "Done.")
    assert tenon.task("--api", "messages").code == 0
    assert ["先想一想" in request.text() for request in model.requests] == [
        False,
        True,
        False,
        False,
    ]
    assert "Later" in model.requests[-1].text()


@pytest.mark.parametrize(("first", "second"), list(itertools.product(APIS, APIS)))
def test_a_session_changes_model_and_format(tenon, model, first, second):
    model.says(THINKING, "One.", THINKING, "Two.")
    tenon.task("--api", first)
    assert tenon.task("--continue", "--api", second, "-m", "other").done["answer"] == "Two."
    before, after = model.requests[2:]
    assert "One." in before.text() and len(before.results()) == 1
    assert "先想一想" not in before.text() and after.text().count("先想一想") == 1


def test_a_field_that_a_service_has_sent_goes_back_even_if_empty(tenon, model):
    model.says(THINKING, Reply(calls=[("path_info", {"path": "."})]), "Done.")
    tenon.task()
    assert model.requests[-1].messages[-2]["reasoning_content"] == ""


def test_openrouters_signatures_outlast_a_compaction(tenon, model):
    tenon.write("a", "word " * 6000)
    read = {**CALL, "function": {"name": "read_file", "arguments": '{"path": "a"}'}}
    sealed = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "sealed"}]}
    model.says(chat(sealed, {"tool_calls": [read]}), failure(400, "prompt is too long"), "Done.")
    assert tenon.task().notices == ["compaction"] and "sealed" in model.requests[-1].text()
