"""Each preset, with its URL replaced by a server that refuses what that service refuses."""

import pytest
from support.model_server import ModelServer, Raw, stream
from support.scenes import stored_window
from support.streams import Reply, call, chunk

KEY = "sk-test-0123456789"
KEYS = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "deepseek": "DEEPSEEK_API_KEY",
    "qwen": "DASHSCOPE_API_KEY",
    "kimi": "MOONSHOT_API_KEY",
    "glm": "ZAI_API_KEY",
    "minimax": "MINIMAX_API_KEY",
    "siliconflow": "SILICONFLOW_API_KEY",
    "volcengine": "ARK_API_KEY",
    "modelscope": "MODELSCOPE_API_KEY",
    "azure": "AZURE_OPENAI_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "mistral": "MISTRAL_API_KEY",
    "ollama": "OLLAMA_API_KEY",
    "llamacpp": "LLAMA_API_KEY",
    "vllm": "VLLM_API_KEY",
    "lmstudio": "LM_API_TOKEN",
}
ROUTES = {"openai": "responses", "azure": "responses", "anthropic": "messages"}


def use(tenon, model, provider):
    del tenon.env["LLM_MODEL_ID"]
    tenon.env.update({"TENON_PROVIDER": provider, KEYS[provider]: KEY})
    if provider == "azure":
        tenon.env["LLM_MODEL_ID"] = "a-deployment"
    model.vendor = provider
    model.pages["/v1/models"] = {"data": [{"id": "the-one"}, {"id": "text-embed"}]}


def awkward_session(tenon, model, *flags):
    """Everything that a strict service could object to in a history."""
    tenon.write("a", "emoji 😀".encode() + b" \xed\xa0\x80 bad")
    odd_calls = [
        {"index": 0, "id": "functions.read_file:0", "function": {"name": "read_file"}},
        {"index": 0, "function": {"arguments": '{"path": "a"}'}},
        {"index": 1, "id": "x" * 90, "function": {"name": "no.such tool", "arguments": "{oops"}},
        {"index": 2, "id": "functions.read_file:0", "function": {"name": "list_files"}},
    ]

    def odd(request):
        if request.path.endswith("completions"):
            return stream(*(chunk({"tool_calls": [c]}) for c in odd_calls), chunk({}, "stop"))
        return Reply(" ", [("read_file", {"path": "a"}), ("no.such tool", "{oops")])

    thinking = Reply(calls=[("path_info", {"path": "a"})], reasoning="Hm.")
    model.says(odd, Reply(reasoning="Only thought."), thinking, "Summary.", "Resumed.")
    assert tenon.task("--max-steps", "3", "--max-output-tokens", "999", *flags).code == 3
    assert tenon.task("--continue", *flags).done["answer"] == "Resumed."


@pytest.mark.parametrize("provider", KEYS)
@pytest.mark.parametrize(
    "effort", [[], ["--reasoning-effort", "none"], ["--reasoning-effort", "high"]]
)
def test_no_request_is_rejected(tenon, model, provider, effort):
    use(tenon, model, provider)
    awkward_session(tenon, model, *effort)
    route = ROUTES.get(provider, "chat/completions")
    for request in model.requests:
        assert (request.path, request.headers["authorization"]) == (f"/v1/{route}", f"Bearer {KEY}")
    field = {
        "openai": "max_output_tokens",
        "azure": "max_output_tokens",
        "kimi": "max_completion_tokens",
    }
    assert model.requests[0].body[field.get(provider, "max_tokens")] == 999


@pytest.mark.parametrize("provider", ["deepseek", "kimi", "gemini", "mistral", "vllm", "glm"])
def test_without_its_preset_the_service_does_reject(tenon, model, provider):
    model.vendor = provider
    model.says(call("list_files"), "Summary.")
    tenon.task("--max-steps", "1")
    assert model.rejections.pop()


def test_openai_through_chat(tenon, model):
    use(tenon, model, "openai")
    awkward_session(tenon, model, "--api", "chat", "-m", "gpt-5.6-sol")
    assert model.requests[0].body["max_completion_tokens"] == 999


def first_request(tenon, model, provider, *flags):
    use(tenon, model, provider)
    model.says("Hello.")
    run = tenon.task(*flags)
    assert run.code == 0, run.err
    return model.requests[0], run


@pytest.mark.parametrize(
    ("provider", "effort", "fields"),
    [
        ("openai", "high", {"reasoning": {"effort": "high", "summary": "auto"}, "store": False}),
        ("anthropic", "max", {"output_config": {"effort": "max"}}),
        ("anthropic", "none", {"output_config": {"effort": "low"}}),
        ("deepseek", "max", {"reasoning_effort": "max", "thinking": None}),
        ("deepseek", "none", {"reasoning_effort": None, "thinking": {"type": "disabled"}}),
        ("qwen", "low", {"enable_thinking": True, "preserve_thinking": True}),
        ("qwen", "none", {"enable_thinking": False, "reasoning_effort": None}),
        ("kimi", "high", {"thinking": {"type": "enabled", "keep": "all"}}),
        ("kimi", "none", {"thinking": {"type": "disabled"}}),
        ("glm", "high", {"thinking": {"type": "enabled", "clear_thinking": False}}),
        ("glm", "low", {"tool_stream": True}),
        ("openrouter", "low", {"reasoning": {"effort": "low"}, "reasoning_effort": None}),
    ],
)
def test_the_effort_in_each_services_words(tenon, model, provider, effort, fields):
    request, _ = first_request(tenon, model, provider, "--reasoning-effort", effort)
    assert {name: request.body.get(name) for name in fields} == fields


def test_anthropic_is_asked_to_drop_thinking_that_no_longer_fits(tenon, model):
    request, _ = first_request(tenon, model, "anthropic")
    assert request.body["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}


def test_openrouter_caches_for_anthropic_and_keeps_its_route(tenon, model):
    request, run = first_request(tenon, model, "openrouter", "-m", "anthropic/claude")
    assert request.body["cache_control"] == {"type": "ephemeral"}
    assert request.headers["x-session-id"] == run.events("session")[0]["id"]


def test_glms_chinese_key_counts_too(tenon, model):
    model.vendor = "glm"
    model.says("Hello.")
    tenon.task("--provider", "glm", env={"ZHIPUAI_API_KEY": KEY})
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_server_with_several_models_asks_for_one(tenon, model):
    use(tenon, model, "lmstudio")
    model.pages["/v1/models"]["data"].append({"id": "another"})
    run = tenon.task()
    assert run.code == 2 and "the-one, another" in run.err


def instance(name, window):
    loaded = [{"id": name, "config": {"context_length": window}}]
    return {"key": name, "max_context_length": 99999, "loaded_instances": loaded}


@pytest.mark.parametrize(
    ("provider", "path", "page"),
    [
        ("llamacpp", "/props", {"default_generation_settings": {"n_ctx": 9000}}),
        ("vllm", "/v1/models", {"data": [{"id": "the-one", "max_model_len": 9000}]}),
        ("lmstudio", "/api/v1/models", {"models": [instance("a", 1), instance("the-one", 9000)]}),
    ],
)
def test_the_window_is_the_servers(tenon, model, provider, path, page):
    use(tenon, model, provider)
    model.pages[path] = page
    model.says("Hello.")
    assert tenon.task().code == 0 and stored_window(tenon) == 9000


def test_an_ollama_that_does_not_report_its_window_gets_a_warning(tenon, model):
    _, run = first_request(tenon, model, "ollama")
    assert "OLLAMA_CONTEXT_LENGTH" in run.err and stored_window(tenon) == 4096


def test_the_responses_route_of_an_unknown_server(tenon, model):
    model.says(Raw(404, "404 page not found"))
    run = tenon.task("--api", "responses")
    assert run.code == 2 and "--api" in run.err


def test_the_vendors_own_variable_for_its_url(tenon, model):
    model.vendor = "openai"
    model.says("Hello.")
    env = {"LLM_BASE_URL": None, "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": KEY}
    with ModelServer() as dead_end:
        assert tenon.task(env={**env, "https_proxy": dead_end.url}).code == 0
