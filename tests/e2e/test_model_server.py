"""The scripted server itself: the official clients read its streams, and it refuses bad input."""

import json

import anthropic
import openai
import pytest
from support.model_server import ModelServer
from support.streams import Reply

REPLY = Reply("我来看看。", [("read_file", {"path": "笔记.md"}), ("list_files", {})], "Think.")
USER = {"role": "user", "content": "hi"}


@pytest.fixture
def server():
    with ModelServer() as started:
        started.says(REPLY)
        yield started


def openai_client(server):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="none", http_client=http)


def anthropic_client(server):
    http = anthropic.DefaultHttpxClient(trust_env=False)
    return anthropic.Anthropic(base_url=server.url, api_key="none", http_client=http)


def test_the_openai_client_reads_the_stream(server):
    with openai_client(server).chat.completions.stream(model="m", messages=[USER]) as stream:
        final = stream.get_final_completion()
    message = final.choices[0].message
    assert message.content == REPLY.text
    calls = [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls]
    assert calls == REPLY.calls
    assert final.usage.prompt_tokens == 100


def test_the_anthropic_client_reads_the_stream(server):
    client = anthropic_client(server)
    with client.messages.stream(model="m", max_tokens=9, messages=[USER]) as stream:
        final = stream.get_final_message()
    thinking, text, *calls = final.content
    assert (thinking.thinking, thinking.signature, text.text) == ("Think.", "signed", REPLY.text)
    assert [(c.name, c.input) for c in calls] == REPLY.calls
    assert (final.stop_reason, final.usage.output_tokens) == ("tool_use", 10)


def test_the_openai_client_reads_the_responses_stream(server):
    question = [{"type": "message", **USER}]
    with openai_client(server).responses.stream(model="m", input=question) as stream:
        final = stream.get_final_response()
    thinking, _, *calls = final.output
    assert (thinking.summary[0].text, final.output_text) == ("Think.", REPLY.text)
    assert [(c.name, json.loads(c.arguments)) for c in calls] == REPLY.calls


CALL_ITEM = {"type": "function_call", "call_id": "a", "name": "t", "arguments": "{}"}
OUTPUT_ITEM = {"type": "function_call_output", "call_id": "a", "output": "x"}
THOUGHT_ITEM = {"type": "reasoning", "id": "rs_1", "summary": []}


@pytest.mark.parametrize(
    ("items", "complaint"),
    [
        ([CALL_ITEM], "No tool output found"),
        ([{**CALL_ITEM, "id": "fc_1"}, OUTPUT_ITEM], "required reasoning item"),
        ([{**THOUGHT_ITEM, "encrypted_content": "signed"}], "following item"),
        ([THOUGHT_ITEM, CALL_ITEM, OUTPUT_ITEM], "not persisted"),
    ],
)
def test_responses_refusals(server, items, complaint):
    with pytest.raises(openai.BadRequestError, match=complaint):
        openai_client(server).responses.create(model="m", input=items, stream=True)


def chat_call(arguments="{}"):
    call = {"id": "a", "type": "function", "function": {"name": "t", "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


CHAT_RESULT = {"role": "tool", "tool_call_id": "a", "content": "x"}


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([USER, chat_call(), USER], "followed by tool messages"),
        ([USER, CHAT_RESULT], "respond to a call"),
        ([USER, chat_call("{"), CHAT_RESULT], "invalid tool call arguments"),
        ([USER, chat_call(), CHAT_RESULT, chat_call(), CHAT_RESULT], "unique"),
        ([USER, {"role": "assistant", "content": ""}, USER], "must be set"),
        ([USER, USER], "alternate"),
        ([{**USER, "usage": 1}], "unknown fields"),
    ],
)
def test_chat_refusals(server, messages, complaint):
    with pytest.raises(openai.BadRequestError, match=complaint):
        openai_client(server).chat.completions.create(model="m", messages=messages, stream=True)


USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "t", "input": {}}]}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "x"}


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([USER, USE, USER], "without results"),
        ([USER, USE, {**USER, "content": [{"type": "text", "text": "x"}, RESULT]}], "without"),
        ([{**USER, "content": [RESULT]}], "unexpected tool_use_id"),
        ([{**USER, "content": " "}], "non-empty"),
        ([USER, USE, {**USER, "content": [RESULT]}], "must define tools"),
    ],
)
def test_messages_refusals(server, messages, complaint):
    client = anthropic_client(server)
    with pytest.raises(anthropic.BadRequestError, match=complaint):
        client.messages.create(model="m", max_tokens=9, messages=messages, stream=True)
