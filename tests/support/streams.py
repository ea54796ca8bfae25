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


CHUNK_HEAD = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}


def chunk(delta, reason=None, **more):
    choice = {"index": 0, "delta": delta, "finish_reason": reason, **more}
    return {**CHUNK_HEAD, "choices": [choice]}


def chat_events(reply):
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
    yield {**CHUNK_HEAD, "choices": [], "usage": usage}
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


def output_items(reply):
    """Each item as it ends, the name of its deltas, and their text."""
    number = next(CALL_NUMBERS)
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        item = {"type": "reasoning", "id": f"rs_{number}", "summary": summary}
        yield {**item, "encrypted_content": "signed"}, "reasoning_summary_text", reply.reasoning
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        phase = "commentary" if reply.calls else "final_answer"
        yield {**item, "status": "completed", "phase": phase}, "output_text", reply.text
    for call_id, name, arguments in reply.numbered_calls():
        item = {"type": "function_call", "id": f"fc_{number}_{call_id}", "call_id": call_id}
        yield {**item, "name": name, "arguments": arguments}, "function_call_arguments", arguments


def responses_events(reply):
    head = {"id": "r1", "object": "response", "created_at": 1, "model": "scripted", "output": []}
    yield {"type": "response.created", "response": {**head, "status": "in_progress"}}
    items = list(output_items(reply))
    for index, (item, kind, text) in enumerate(items):
        place = {"output_index": index, "item_id": item["id"], "content_index": 0}
        empty = {"summary": [], "content": [], "arguments": "", "encrypted_content": "part"}
        opening = {key: empty.get(key, value) for key, value in item.items()}
        yield {"type": "response.output_item.added", "output_index": index, "item": opening}
        if kind == "output_text":
            part = {**item["content"][0], "text": ""}
            yield {"type": "response.content_part.added", **place, "part": part}
        for piece in pieces(text):
            yield {"type": f"response.{kind}.delta", **place, "delta": piece, "logprobs": []}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    cause = {"truncated": "max_output_tokens", "refused": "content_filter"}.get(reply.ending)
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 10}
    usage["input_tokens_details"] = {"cached_tokens": reply.cached_tokens}
    status = "incomplete" if cause else "completed"
    response = {**head, "status": status, "output": [item for item, *_ in items], "usage": usage}
    response["incomplete_details"] = cause and {"reason": cause}
    yield {"type": f"response.{status}", "response": response}


def frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
