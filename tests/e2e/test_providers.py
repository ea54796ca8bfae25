"""Choosing a service, what is sent to it, and its errors."""

import socket

import pytest
from support.model_server import ModelServer, Partial, Raw
from support.streams import Reply, call, frame

KEY = "sk-test-0123456789"


def error_body(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (Raw(401, error_body(f"Incorrect key {KEY}")), "auth", "LLM_API_KEY"),
        (Raw(402, error_body("Insufficient Balance")), "quota", "Insufficient Balance"),
        (Raw(429, error_body("No more", code="insufficient_quota")), "quota", "credit"),
        (Raw(429, [error_body("Slow down")]), "rate_limit", "Slow down"),
        (Raw(400, error_body("prompt is too long")), "context", "window"),
        (Raw(404, {"error": "no such model"}), "config", "no such model"),
        (Raw(502, "<html>Bad gateway</html>"), "provider", "Bad gateway"),
        (Raw(200, frame(error_body("Overloaded")).decode()), "provider", "Overloaded"),
        (Raw(200, "<html>Welcome</html>"), "provider", "--base-url"),
        (Raw(200, "data: {broken\n\n"), "provider", "not JSON"),
        (Reply(ending="refused"), "refusal", "declined"),
    ],
)
def test_errors_are_classed_and_explained(tenon, model, api, response, kind, words):
    model.says(*[response] * 10)
    run = tenon.task("--trace", env={"LLM_API_KEY": KEY})
    assert (run.code, run.done["status"]) == (2 if kind == "config" else 1, "failed")
    assert run.done["error"]["kind"] == kind
    assert words in run.done["error"]["message"] and words in run.err
    assert KEY not in run.out + run.err


def test_no_call_runs_from_a_stream_that_broke_off(tenon, model, api):
    model.says(Partial(call("write_file", path="a", content="b"), events=-3))
    run = tenon.task("--mode", "auto")
    assert run.done["error"]["kind"] == "network" and not tenon.has("a")


def test_a_server_that_is_not_there(tenon):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        run = tenon.task("--base-url", f"http://{address}", "-m", "m")
    assert (run.code, run.done["error"]["kind"]) == (1, "network") and address in run.err


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
def test_the_messages_url_may_end_in_v1(tenon, model, suffix):
    model.says("Hello.")
    assert tenon.task("--api", "messages", "--base-url", model.url + suffix).code == 0


@pytest.mark.parametrize(
    ("provider", "variable", "path"),
    [
        ("openai", "OPENAI_API_KEY", "/v1/chat/completions"),
        ("anthropic", "ANTHROPIC_API_KEY", "/v1/messages"),
        ("deepseek", "DEEPSEEK_API_KEY", "/v1/chat/completions"),
        ("qwen", "DASHSCOPE_API_KEY", "/v1/chat/completions"),
    ],
)
def test_a_preset_gives_the_key_the_format_and_a_model(tenon, model, provider, variable, path):
    model.says("Hello.")
    assert tenon.task("--provider", provider, env={variable: KEY, "LLM_MODEL_ID": None}).code == 0
    (request,) = model.requests
    assert (request.path, request.headers["authorization"]) == (path, f"Bearer {KEY}")


def test_a_vendors_key_does_not_go_to_another_url(tenon, model):
    model.says("Hello.")
    tenon.task(env={"OPENAI_API_KEY": KEY})
    assert KEY not in str(model.requests[0].headers)


def test_a_key_does_not_follow_a_redirect(tenon, model):
    with ModelServer() as other:
        model.says(Raw(307, headers={"Location": f"{other.url}/v1/chat/completions"}))
        assert tenon.task(env={"LLM_API_KEY": KEY}).code == 2
        assert other.requests == []


def test_a_key_cannot_add_a_header(tenon, model):
    run = tenon.task(env={"LLM_API_KEY": "abc\r\nX-Evil: 1"})
    assert (run.code, model.requests) == (2, []) and "line break" in run.err


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"LLM_API_KEY": KEY}, ["LLM_BASE_URL", "--provider"]),
        ({"OPENAI_API_KEY": KEY, "DEEPSEEK_API_KEY": KEY}, ["openai", "deepseek", "--provider"]),
        ({"TENON_PROVIDER": "anthropic"}, ["ANTHROPIC_API_KEY"]),
        ({"TENON_PROVIDER": "nobody"}, ["TENON_PROVIDER", "openai"]),
        ({"LLM_BASE_URL": "URL"}, ["LLM_MODEL_ID"]),
        ({"LLM_MODEL_ID": "gpt-5"}, ["GGUF", "--base-url"]),
    ],
)
def test_an_unclear_choice_is_an_error(tenon, env, words):
    with ModelServer() as server:
        env = {name: server.url if value == "URL" else value for name, value in env.items()}
        run = tenon.task(env={**env, "https_proxy": server.url})
    assert (run.code, run.done["error"]["kind"]) == (2, "config")
    assert all(word in run.err for word in words), run.err
