"""The requests that real services refuse."""

import json
import re

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Rejected(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Rejected(message)


def check_call(call_id, name, seen):
    require(NAME.fullmatch(call_id) and len(call_id) <= 40, f"bad call id {call_id!r}")
    require(call_id not in seen, "call ids must be unique")
    require(NAME.fullmatch(name), f"bad tool name {name!r}")
    seen.add(call_id)


def is_json_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def text_of(content):
    if isinstance(content, str):
        return content
    require(all(part["type"] == "text" for part in content), "a tool's message holds only text")
    return "".join(part["text"] for part in content)


def check_schema(schema):
    require(schema["type"] == "object", "a tool's schema must be of type object")
    require(not {"anyOf", "oneOf", "allOf"} & set(schema), "no combinators at a schema's root")


def check_chat(body):
    known = {"model", "stream", "stream_options", "messages", "tools", "tool_choice"}
    known |= {"response_format", "max_tokens", "max_completion_tokens", "temperature"}
    known |= {"reasoning_effort"}
    require(set(body) <= known, f"unknown fields {set(body) - known}")
    require(body.get("tools") != [], "tools must not be empty")
    require("tool_choice" not in body or "tools" in body, "tool_choice needs tools")
    for tool in body.get("tools", []):
        require(NAME.fullmatch(tool["function"]["name"]), "bad tool name")
        check_schema(tool["function"]["parameters"])
    fields = {
        "system": {"content"},
        "user": {"content"},
        "assistant": {
            "content",
            "tool_calls",
            "reasoning_content",
            "reasoning",
            "reasoning_details",
        },
        "tool": {"content", "tool_call_id"},
    }
    unanswered, seen, previous = set(), set(), None
    for index, message in enumerate(body["messages"]):
        role = message["role"]
        require(set(message) <= fields[role] | {"role"}, f"unknown fields in {message}")
        require(role != "system" or index == 0, "the system message must be at the beginning")
        require(role != previous or role == "tool", "roles must alternate")
        require(message.get("content") or message.get("tool_calls"), "content or calls must be set")
        if role == "tool":
            text_of(message["content"])
            require(message["tool_call_id"] in unanswered, "a result must respond to a call")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, "calls must be followed by tool messages")
        for call in message.get("tool_calls", []):
            check_call(call["id"], call["function"]["name"], seen)
            require(is_json_object(call["function"]["arguments"]), "invalid tool call arguments")
            unanswered.add(call["id"])
        previous = role
    require(not unanswered, "calls must be followed by tool messages")
    require(previous in ("user", "tool"), "the last message must be the user's or a tool's")


def check_block(block):
    fields = {
        "text": {"text"},
        "image": {"source"},
        "thinking": {"thinking", "signature"},
        "redacted_thinking": {"data"},
        "tool_use": {"id", "name", "input"},
        "tool_result": {"tool_use_id", "content", "is_error"},
    }[block["type"]]
    require(set(block) <= fields | {"type", "cache_control"}, f"unknown fields in {block}")
    require(block["type"] != "text" or block["text"].strip(), "text must be non-empty")
    require(block["type"] != "thinking" or block["signature"], "thinking needs its signature")
    require(block["type"] != "tool_use" or isinstance(block["input"], dict), "input is an object")
    require(not block.get("is_error") or block["content"], "an error result needs content")


def check_messages(body):
    known = {"model", "stream", "max_tokens", "system", "messages", "tools", "tool_choice"}
    known |= {"output_config", "thinking"}
    for tool in body.get("tools", []):
        check_schema(tool["input_schema"])
    require(set(body) <= known, f"unknown fields {set(body) - known}")
    require(body.get("max_tokens", 0) > 0, "max_tokens is required")
    require("tool_choice" not in body or "tools" in body, "tool_choice needs tools")
    require(json.dumps(body).count('"cache_control": {') <= 4, "at most 4 cache markers")
    unanswered, seen = [], set()
    for index, message in enumerate(body["messages"]):
        require(set(message) == {"role", "content"}, f"unknown fields in {message}")
        require(message["role"] == ("user", "assistant")[index % 2], "roles must alternate")
        blocks = message["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        require(blocks, "content must be non-empty")
        for block in blocks:
            check_block(block)
        results = [block.get("tool_use_id", "") for block in blocks[: len(unanswered)]]
        require(sorted(results) == sorted(unanswered), "ids were found without results")
        rest = blocks[len(unanswered) :]
        require(all(block["type"] != "tool_result" for block in rest), "unexpected tool_use_id")
        calls = [block for block in blocks if block["type"] == "tool_use"]
        for call in calls:
            check_call(call["id"], call["name"], seen)
        unanswered = [call["id"] for call in calls]
    require(len(body["messages"]) % 2 == 1, "the last message must be the user's")
    require(not seen or "tools" in body, "a history with calls must define tools")


def check_reasoning_links(items):
    reasoned = False
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item["type"] == "reasoning":
            reasoned = True
            require(item.get("encrypted_content") == "signed", "Items are not persisted")
            kept = following.get("type") in ("reasoning", "function_call")
            require(kept or following.get("role") == "assistant", "without its following item")
        elif item["type"] == "function_call_output" or item.get("role") == "user":
            reasoned = False
        else:
            require(reasoned or "id" not in item, "without its required reasoning item")


def check_responses(body):
    known = {"model", "stream", "store", "include", "instructions", "input", "tools", "text"}
    known |= {"tool_choice", "max_output_tokens", "reasoning", "temperature"}
    require(set(body) <= known, f"unknown fields {set(body) - known}")
    require(body.get("max_output_tokens", 16) >= 16, "max_output_tokens is at least 16")
    for tool in body.get("tools", []):
        require(NAME.fullmatch(tool["name"]) and tool["strict"] is False, "bad tool")
        check_schema(tool["parameters"])
    unanswered, seen = set(), set()
    for item in body["input"]:
        if item["type"] == "function_call":
            check_call(item["call_id"], item["name"], seen)
            require(is_json_object(item["arguments"]), "invalid tool call arguments")
            unanswered.add(item["call_id"])
        elif item["type"] == "function_call_output":
            require(item["call_id"] in unanswered, "No tool call found for this output")
            unanswered.remove(item["call_id"])
    require(not unanswered, "No tool output found")
    check_reasoning_links(body["input"])
