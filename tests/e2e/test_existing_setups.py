"""The variables, URLs and models that users already have from other programs."""

import pytest
from support.loopback import respond
from support.model_server import ModelServer, Raw, failure, stream
from support.scenes import stored_window
from support.streams import Reply, call, chunk

KEY = "sk-test-0123456789"
OWN_VARIABLES = {"LLM_BASE_URL": None, "LLM_MODEL_ID": None}


def test_the_three_variables_of_claude_code_are_enough(tenon, model):
    model.says(call("list_files"), "Done.")
    env = {
        "ANTHROPIC_BASE_URL": f"{model.url}/anthropic",
        "ANTHROPIC_AUTH_TOKEN": KEY,
        "ANTHROPIC_MODEL": "deepseek-v4-pro[1m]",
    }
    assert tenon.task(env=OWN_VARIABLES | env).done["answer"] == "Done."
    request = model.requests[0]
    assert (request.path, request.body["model"]) == ("/anthropic/v1/messages", "deepseek-v4-pro")
    assert (
        request.headers["authorization"] == f"Bearer {KEY}" and "x-api-key" not in request.headers
    )
    assert stored_window(tenon) == 1_000_000


def test_the_token_is_kept_from_commands_and_the_model(tenon, model):
    tenon.write("notes", KEY)
    model.says(call("bash", command="env; cat notes"), "Done.")
    env = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_AUTH_TOKEN": KEY, "ANTHROPIC_MODEL": "m"}
    assert tenon.task("--mode", "auto", env=OWN_VARIABLES | env).outcomes == ["executed"]
    assert KEY not in model.requests[1].text()


def at_openais_variable(model):
    return {"LLM_BASE_URL": None, "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": KEY}


def test_openais_variable_at_another_host_uses_chat(tenon, model):
    model.says("Hello.")
    assert tenon.task(env=at_openais_variable(model)).code == 0
    assert (model.requests[0].path, stored_window(tenon)) == ("/v1/chat/completions", 128_000)


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(404, "404 page not found"),
        failure(404, "This is not a chat model"),
        failure(400, "Not supported on the chat completions endpoint"),
    ],
)
def test_and_responses_if_the_host_has_only_that(tenon, model, refusal):
    model.says(refusal, call("list_files"), "Done.")
    assert tenon.task(env=at_openais_variable(model)).code == 0
    assert [r.path for r in model.requests] == ["/v1/chat/completions", *["/v1/responses"] * 2]


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("/v1?api-version=2026-01-01", "/v1/chat/completions?api-version=2026-01-01"),
        ("/v1/?a=1&b=2", "/v1/chat/completions?a=1&b=2"),
        ("/v1/chat/completions?a=1", "/v1/chat/completions?a=1"),
        ("/v1/responses", "/v1/responses"),
        ("/anthropic/", "/anthropic/v1/messages"),
        ("/anthropic/v1?beta=true", "/anthropic/v1/messages?beta=true"),
    ],
)
def test_a_url_as_a_portal_shows_it(tenon, model, given, asked):
    model.says("Hello.")
    assert tenon.task("--base-url", model.url + given).code == 0
    assert model.requests[0].path == asked


def test_a_refused_key_is_sent_nowhere_else_and_the_other_sites_are_named(tenon, model):
    model.vendor = "kimi"
    model.says(failure(401, "Invalid Authentication"))
    run = tenon.task("--provider", "kimi", env={"MOONSHOT_API_KEY": KEY})
    assert "https://api.moonshot.cn/v1" in run.err and "https://api.kimi.com/coding/v1" in run.err
    assert (len(model.requests), run.notices) == (1, [])


class Ollama(ModelServer):
    def handle(self, http):
        if http.command == "GET" or not http.path.startswith("/api/"):
            return super().handle(http)
        http.rfile.read(int(http.headers["Content-Length"]))
        return respond(http, 200, b"{}")


def test_ollama_is_recognised_at_any_port(tenon):
    with Ollama() as server:
        server.pages["/api/version"] = {"version": "0.24.0"}
        server.pages["/api/ps"] = {"models": [{"name": "m:latest", "context_length": 8192}]}
        server.says("Hello.")
        run = tenon.task("--base-url", f"{server.url}/v1", "-m", "m:latest")
    assert "OLLAMA_CONTEXT_LENGTH" in run.err and stored_window(tenon) == 8192


@pytest.mark.parametrize(
    "lost",
    [
        Raw(500, {"error": {"message": "invalid character '}' looking for beginning of value"}}),
        stream(chunk({"content": "I will write it."}), chunk({"content": ""})),
        stream(
            chunk({}, "length"), {"choices": [], "usage": {"completion_tokens": 4096}}, "[DONE]"
        ),
    ],
    ids=["bad JSON", "bad JSON after text", "cut off"],
)
def test_the_model_is_told_of_a_call_that_ollama_swallowed(tenon, model, lost):
    model.vendor = "ollama"
    model.says(lost, call("list_files"), "Done.")
    run = tenon.task("--provider", "ollama", "--context-window", "32000")
    assert (run.code, run.outcomes) == (0, ["executed"])
    assert "smaller parts" in model.requests[1].text()


def test_done_without_a_finish_reason_is_complete(tenon, model):
    listing = {"index": 0, "id": "a", "function": {"name": "list_files", "arguments": "{}"}}
    model.says(stream(chunk({"tool_calls": [listing]}), "[DONE]"))
    model.says(stream(chunk({"content": "Done."}), "[DONE]"))
    run = tenon.task()
    assert (run.code, run.outcomes, run.notices) == (0, ["executed"], [])


def test_a_reply_that_is_cut_off_while_thinking_goes_on(tenon, model, api):
    model.says(Reply(reasoning="So the port is", ending="truncated"), "8080.")
    run = tenon.task()
    assert (run.code, run.done["answer"]) == (0, "8080.")
    assert "So the port is" in model.requests[1].text()


def test_but_not_for_ever(tenon, model):
    model.says(*[Reply(reasoning="Hm", ending="truncated")] * 4)
    run = tenon.task()
    assert (run.code, len(model.requests)) == (3, 4) and "--max-output-tokens" in run.err


def test_the_user_overrides_a_models_facts(tenon, model, api):
    config = tenon.home / ".config/tenon/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(
        '[models."GLM-*"]\ncontext_window = 50000\nmax_output_tokens = 99\n'
        '[models."glm-5.3"]\nmax_output_tokens = 7000\n[models.other]\ncontext_window = 9000\n'
    )
    model.says("Hello.")
    assert tenon.task("-m", "zai/glm-5.3").code == 0
    field = "max_output_tokens" if api == "responses" else "max_tokens"
    assert (model.requests[0].body[field], stored_window(tenon)) == (7000, 50_000)


@pytest.mark.parametrize(
    ("flags", "is_marked"),
    [
        (["--provider", "qwen", "-m", "qwen-plus"], True),
        (["-m", "bedrock/claude-sonnet-5-5"], True),
        (["--provider", "qwen", "-m", "deepseek-v3"], False),
        (["-m", "gpt-4o"], False),
    ],
)
def test_cache_marks_in_chat(tenon, model, flags, is_marked):
    model.extra_fields = {"preserve_thinking"}
    model.says(call("list_files"), call("path_info", path="."), "Done.")
    assert tenon.task(*flags).code == 0
    for request in model.requests:
        marked = [
            at for at, message in enumerate(request.messages) if "cache_control" in str(message)
        ]
        assert marked[:1] + marked[-1:] == ([0, len(request.messages) - 1] if is_marked else [])
        assert len(marked) <= 4
