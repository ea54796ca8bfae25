"""A reply as the shortest stream that each wire format allows."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Event = dict[str, Any]
ANSWER = "All done."


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, object]
    gives: str  # Text that the result must contain, so that a failed call is never timed.


def chat(call: Call | None, call_id: str) -> list[Event]:
    delta: Event = {"role": "assistant", "content": ANSWER}
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        entry = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [entry]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    return [{"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}]


def messages(call: Call | None, call_id: str) -> list[Event]:
    block: Event = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": ANSWER}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call: Call | None, call_id: str) -> list[Event]:
    content = [{"type": "output_text", "text": ANSWER}]
    item: Event = {"type": "message", "role": "assistant", "content": content}
    if call:
        arguments = json.dumps(call.arguments)
        item = {"type": "function_call", "call_id": call_id, "name": call.tool}
        item["arguments"] = arguments
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {"id": f"resp_{call_id}", "status": "completed", "output": [item], "usage": usage}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


FORMATS: dict[str, Callable[[Call | None, str], list[Event]]] = {
    "/v1/chat/completions": chat,
    "/v1/messages": messages,
    "/v1/responses": responses,
}


def stream(path: str, call: Call | None, call_id: str) -> bytes:
    """Without a call, the reply is the final answer."""
    return "".join(
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in FORMATS[path](call, call_id)
    ).encode()
