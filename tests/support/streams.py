"""A scripted reply, and its events in each wire format."""

import itertools
import json
from dataclasses import dataclass, field

CALL_NUMBERS = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as raw text)
    reasoning: str = ""
    ending: str = "complete"  # or "truncated", "refused"
    input_tokens: int = 100
    cached_tokens: int = 40

    def numbered_calls(self):
        for name, arguments in self.calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            yield f"id{next(CALL_NUMBERS)}", name, text


def call(name, /, **arguments):
    return Reply(calls=[(name, arguments)])


def pieces(text):
    size = max(3, len(text) // 40)
    return [text[at : at + size] for at in range(0, len(text), size)]


def chat_events(reply):
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

    def chunk(delta, reason=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"reasoning_content": piece}) for piece in pieces(reply.reasoning))
    yield from (chunk({"content": piece}) for piece in pieces(reply.text))
    for index, (call_id, name, arguments) in enumerate(reply.numbered_calls()):
        opening = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk({"tool_calls": [{"index": index, **opening}]})
        for piece in pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    usual = "tool_calls" if reply.calls else "stop"
    yield chunk({}, {"truncated": "length", "refused": "content_filter"}.get(reply.ending, usual))
    usage = {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": 10,
        "total_tokens": reply.input_tokens + 10,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
    }
    yield {**head, "choices": [], "usage": usage}
    yield "[DONE]"


def content_blocks(reply):
    if reply.reasoning:
        deltas = [{"type": "thinking_delta", "thinking": p} for p in pieces(reply.reasoning)]
        deltas.append({"type": "signature_delta", "signature": "signed"})
        yield {"type": "thinking", "thinking": "", "signature": ""}, deltas
    if reply.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces(reply.text)]
        yield {"type": "text", "text": ""}, deltas
    for call_id, name, arguments in reply.numbered_calls():
        deltas = [{"type": "input_json_delta", "partial_json": p} for p in pieces(arguments)]
        yield {"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas


def messages_events(reply):
    usage = {
        "input_tokens": reply.input_tokens - reply.cached_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "output_tokens": 1,
    }
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "ping"}
    for index, (block, deltas) in enumerate(content_blocks(reply)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    usual = "tool_use" if reply.calls else "end_turn"
    reason = {"truncated": "max_tokens", "refused": "refusal"}.get(reply.ending, usual)
    usage = {"input_tokens": None, "output_tokens": 10}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
