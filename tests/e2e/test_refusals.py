"""What tenon learns from a service that refuses a request."""

import time

import pytest
from support.model_server import Raw, failure
from support.streams import call

KEY = {"LLM_API_KEY": "sk-test-0123456789"}
CLAUDE = ["--provider", "anthropic", "-m", "claude-sonnet-5-6"]


def refuses(model, field, message, **fields):
    """Like a real service, it refuses every request that has the field."""
    model.refusal = lambda request: (
        f'"{field}"' in request.json() and failure(400, message, **fields)
    )


@pytest.mark.parametrize(
    ("flags", "field", "message"),
    [
        ([], "stream_options", "Unrecognized request argument supplied: stream_options"),
        ([], "stream_options", "不支持的参数: include_usage"),
        (
            ["--provider", "openai", "-m", "gpt-6.2-sol"],
            "summary",
            "Your organization must be verified to generate reasoning summaries.",
        ),
        (["--api", "responses"], "include", "Unknown parameter: 'include'."),
        (["--api", "responses"], "store", "`store` is not supported"),
        (
            ["--api", "messages"],
            "cache_control",
            "system.0.cache_control: Extra inputs are not permitted",
        ),
        (["-m", "claude-next"], "cache_control", "messages[0].content must be a string"),
        (CLAUDE, "block_binding", "Unexpected value for the `anthropic-beta` header"),
        (CLAUDE, "thinking", "adaptive thinking is not supported on this model"),
        (["--provider", "glm"], "tool_stream", 'Unknown name "tool_stream": Cannot find field.'),
        (["--provider", "kimi"], "prompt_cache_key", "property 'prompt_cache_key' is unsupported"),
    ],
)
def test_an_optional_field_is_left_out_from_then_on(tenon, model, flags, field, message):
    model.extra_fields = {"prompt_cache_key", "thinking", "tool_stream"}
    refuses(model, field, message)
    model.says(call("list_files"), "Done.")
    run = tenon.task(*flags, env=KEY)
    assert (run.code, run.notices, len(model.requests)) == (0, ["retry"], 3)


def test_the_header_of_a_field_goes_with_it(tenon, model):
    refuses(model, "block_binding", "thinking.block_binding: Extra inputs are not permitted")
    model.says("Hello.")
    tenon.task(*CLAUDE, env=KEY)
    assert ["anthropic-beta" in request.headers for request in model.requests] == [True, False]
    assert model.requests[1].body["thinking"]["type"] == "adaptive"


def test_the_users_effort_is_not_dropped_silently(tenon, model, api):
    model.refusal = lambda r: (
        'effort":' in r.json() and failure(400, "This model does not support effort")
    )
    model.says("Hello.")
    run = tenon.task("--reasoning-effort", "high")
    assert (run.code, run.notices) == (0, ["warning"]) and '"high" may have no effect' in run.err


def test_nor_changed_silently(tenon, model):
    model.vendor = "openai"
    model.says("Hello.")
    run = tenon.task(
        "--provider", "openai", "-m", "gpt-6.2-sol", "--reasoning-effort", "none", env=KEY
    )
    assert model.requests[0].body["reasoning"]["effort"] == "low" and 'gets "low"' in run.err


@pytest.mark.parametrize(
    ("provider", "name", "effort"),
    [
        ("glm", "glm-5.3", "none"),
        ("mistral", "mistral-medium-latest", "low"),
        ("anthropic", "claude-opus-5-6", "none"),
    ],
)
def test_a_model_gets_only_an_effort_that_it_takes(tenon, model, provider, name, effort):
    model.vendor = provider
    model.says("Hello.")
    run = tenon.task("--provider", provider, "-m", name, "--reasoning-effort", effort, env=KEY)
    assert (run.code, run.notices) == (0, ["warning"])


def test_a_chinese_word_needs_no_space_beside_it(tenon, model):
    refuses(model, "reasoning_effort", "不支持Qwen3思考参数")
    model.says("Hello.")
    run = tenon.task("--reasoning-effort", "high")
    assert (run.code, run.notices) == (0, ["warning"])


def test_a_field_of_the_users_own_stays(tenon, model):
    config = tenon.home / ".config/tenon/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("extra_body = { temperature = 2 }\n")
    refuses(model, "temperature", "Unsupported parameter: temperature")
    run = tenon.task()
    assert (run.code, len(model.requests)) == (1, 1)
    assert "a field that you set" in run.err and "model's name" not in run.err


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens: the valid range is [1, 8000] for model-3-20240307",
        "max_tokens exceeds the limit of 8000 tokens",
        "The maximum tokens you requested exceeds the model limit of 8000.",
    ],
)
def test_an_output_limit_is_lowered_only_if_tenon_chose_it(tenon, model, message):
    too_high = failure(400, message)
    model.refusal = lambda request: request.body["max_tokens"] > 8000 and too_high
    model.says("Hello.")
    assert tenon.task("--api", "messages").code == 0
    assert [request.body["max_tokens"] for request in model.requests] == [32_000, 8000]
    run = tenon.task("--api", "messages", "--max-output-tokens", "9000")
    assert run.code != 0 and "Lower --max-output-tokens" in run.err


def test_the_output_limit_gets_the_name_that_the_service_wants(tenon, model):
    refuses(
        model, "max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'."
    )
    model.says("Hello.")
    assert tenon.task("--max-output-tokens", "999").code == 0
    assert model.requests[1].body["max_completion_tokens"] == 999


def test_a_lower_limit_that_does_not_end_an_overflow_is_not_kept(tenon, model):
    tenon.write("a", "word " * 6000)
    overflow = failure(
        400, "The maximum context length is 9. You asked for 32000 in the completion"
    )
    model.says(call("read_file", path="a"), overflow, overflow, "Done.")
    assert tenon.task("--api", "messages").code == 0
    assert [request.body["max_tokens"] for request in model.requests[-2:]] == [8192, 32_000]


def test_an_effort_that_is_named_only_by_its_value(tenon, model):
    refuses(model, "xhigh", "Unsupported value: 'xhigh'.")
    model.says("Hello.")
    assert tenon.task("--reasoning-effort", "xhigh").notices == ["warning"]


def test_a_field_that_is_named_only_in_the_details(tenon, model):
    refuses(model, "stream_options", "Bad request", details=[{"field": "stream_options"}])
    model.says("Hello.")
    assert tenon.task().code == 0


def test_a_rate_limit_does_not_use_up_the_tries_for_an_outage(tenon, model):
    model.says(*[failure(429, "Slow down")] * 8, failure(503, "Busy"), "Hello.")
    assert tenon.task().code == 0


def test_a_refusal_that_never_ends_is_reported(tenon, model):
    model.refusal = lambda _: failure(400, "stream_options is odd, and so is the rest")
    run = tenon.task()
    assert (run.code, len(model.requests)) == (1, 2) and "so is the rest" in run.err


def test_an_overflow_in_unknown_words_is_compacted(tenon, model):
    tenon.write("a", "word " * 6000)
    overflow = Raw(
        400,
        {
            "code": 20015,
            "message": "length of prompt_tokens (9) must be less than max_prompt_tokens (8)",
        },
    )
    model.says(call("read_file", path="a"), overflow, "Done.")
    run = tenon.task()
    assert (run.code, run.notices) == (0, ["compaction"])


def test_a_rate_limit_is_outlasted_even_if_its_hint_is_too_short(tenon, model):
    """The limit lifts after a thousand times the hint, so eight tries would not be enough."""
    times = []

    def limit(_):
        times.append(time.monotonic())
        return times[-1] < times[0] + 1 and failure(429, "Try again after 1 ms")

    model.refusal = limit
    model.says("Hello.")
    assert tenon.task().code == 0 and len(times) < 15


def test_max_tries_still_limits_it(tenon, model):
    model.refusal = lambda _: failure(429, "Slow down")
    run = tenon.task("--max-tries", "3")
    assert (run.done["error"]["kind"], len(model.requests)) == ("rate_limit", 3)
