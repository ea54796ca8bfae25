"""What one service refuses and others accept. Each check returns the fields that are its own."""

import json
import re

from support.strictness import require


def replies(body):
    return [message for message in body.get("messages", []) if message["role"] == "assistant"]


def refuse_reasoning(body):
    for message in replies(body):
        require(not any("reasoning" in key for key in message), "extra_forbidden")


def openai(request):
    body = request.body
    require("max_tokens" not in body, "max_tokens is not supported with this model")
    refuse_reasoning(body)
    if "messages" in body and "tools" in body and re.match(r"gpt-(5\.6|6)", body["model"]):
        require(body.get("reasoning_effort") == "none", "Function tools with reasoning_effort")
    effort = body.get("reasoning_effort") or body.get("reasoning", {}).get("effort")
    require(
        not (body["model"].startswith("gpt-6.") and effort in ("none", "minimal")), "no such effort"
    )
    return {"prompt_cache_key"}


def azure(request):
    require("api-key" in request.headers, "Access denied due to missing subscription key")
    return openai(request)


def standard(request):
    return set()


def anthropic(request):
    body = request.body
    thinking = body.get("thinking", {})
    require(not {"temperature", "top_p", "top_k"} & set(body), "sampling fields are removed")
    require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "no forced tool")
    require("budget_tokens" not in thinking, "budget_tokens is not supported for this model")
    if re.search("-5-[5-9]", body["model"]):
        require(thinking.get("type") != "disabled", "disabled is not supported for this model")
    require("block_binding" not in thinking or "anthropic-beta" in request.headers, "a beta field")
    return set()


def deepseek(request):
    for message in replies(request.body):
        require("reasoning_content" in message, "reasoning_content must be passed back")
        require(message["content"] is not None, "content or tool_calls must be set")
    return {"thinking"}


def qwen(request):
    return {"enable_thinking", "preserve_thinking"}


def is_typed(schema):
    children = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return bool({"type", "anyOf", "$ref"} & set(schema)) and all(map(is_typed, children))


def kimi(request):
    body = request.body
    for message in replies(body):
        require(message.get("content") != "", "text content is empty")
        require("reasoning_content" in message, "reasoning_content is missing")
    for tool in body.get("tools", []):
        require(is_typed(tool["function"]["parameters"]), "every property needs a type")
        require(tool["function"]["name"][0].isalpha(), "function name must start with a letter")
        require(not re.search(r'"\$ref"|"prefixItems"|"items": \[', json.dumps(tool)), "bad schema")
    require("temperature" not in body, "invalid temperature")
    require(not {"thinking", "reasoning_effort"} <= set(body), "thinking with reasoning_effort")
    return {"thinking", "prompt_cache_key"}


def glm(request):
    body = request.body
    require(body.get("tool_choice", "auto") == "auto", "tool_choice must be auto")
    require(any(message["role"] == "user" for message in body["messages"]), "no user message")
    is_off = body.get("thinking", {}).get("type") == "disabled"
    require(not (is_off and body["model"] == "glm-5.3"), "this model always thinks")
    return {"thinking", "tool_stream"}


def gemini(request):
    require(not {"store", "stream_options"} & set(request.body), "Unknown name")
    unknown = r'"(\$\w+|additionalProperties|prefixItems|const|default|exclusiveM\w+)":|"type": \['
    require(not re.search(unknown, json.dumps(request.body.get("tools"))), "Unknown name in tools")
    for message in replies(request.body):
        for call in message.get("tool_calls", [])[:1]:
            require("extra_content" in call, "missing a thought_signature")
    return set()


def openrouter(request):
    return {"reasoning", "cache_control"}


def mistral_template(request):
    previous = None
    for message in request.body["messages"]:
        require((previous, message["role"]) != ("tool", "user"), "role 'user' after role 'tool'")
        previous = message["role"]
        for call in message.get("tool_calls", []):
            require(re.fullmatch("[a-zA-Z0-9]{9}", call["id"]), "ids with a length of 9")
    return set()


def mistral(request):
    require("stream_options" not in request.body, "extra_forbidden")
    require(request.body.get("reasoning_effort") in (None, "none", "high"), "no such effort")
    refuse_reasoning(request.body)
    return mistral_template(request) | {"prompt_cache_key"}


def ollama(request):
    require(not {"tool_choice", "max_completion_tokens"} & set(request.body), "would be ignored")
    return set()


CHECKS = {
    **{f.__name__: f for f in (openai, anthropic, deepseek, qwen, kimi, glm, gemini, openrouter)},
    **dict.fromkeys(("llamacpp", "vllm", "lmstudio"), mistral_template),
    **dict.fromkeys(("minimax", "siliconflow", "volcengine", "modelscope"), standard),
    "azure": azure,
    "mistral": mistral,
    "ollama": ollama,
}


def check(vendor, request):
    return CHECKS[vendor](request) if vendor else set()
