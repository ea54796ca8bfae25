"""Choosing a service, and what settings add to its requests."""

import pytest
from support.model_server import ModelServer, Raw, failure

KEY = "sk-test-0123456789"


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
def test_the_messages_url_may_end_in_v1(tenon, model, suffix):
    model.says("Hello.")
    assert tenon.task("--api", "messages", "--base-url", model.url + suffix).code == 0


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


def configure(tenon, text):
    path = tenon.home / ".config/tenon/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_headers_and_extra_fields_from_flags_and_settings(tenon, model):
    configure(
        tenon,
        """
        max_output_tokens = 500
        [headers]
        X-Team = "file"
        Authorization = "Token ${GATE_TOKEN}"
        [extra_body]
        top_p = 0.9
        route = { order = ["a", "b"], fast = true }
        """,
    )
    model.extra_fields = {"top_p", "route"}
    model.says("Hello.")
    patch = '{"route": {"fast": false}, "stream_options": null}'
    env = {"GATE_TOKEN": KEY, "LLM_API_KEY": "other"}
    assert tenon.task("--headers", "x-team: flag", "--extra-body", patch, env=env).code == 0
    (request,) = model.requests
    assert (request.headers["x-team"], request.headers["authorization"]) == ("flag", f"Token {KEY}")
    assert (request.body["top_p"], request.body["max_tokens"]) == (0.9, 500)
    assert request.body["route"] == {"order": ["a", "b"], "fast": False}
    assert "stream_options" not in request.body


def test_of_a_repeated_header_or_field_the_last_counts(tenon, model):
    model.extra_fields = {"top_p"}
    model.says("Hello.")
    flags = [("--headers", f"X-A: {n}", "--extra-body", f'{{"top_p": 0.{n}}}') for n in (1, 2)]
    assert tenon.task(*flags[0], *flags[1]).code == 0
    assert (model.requests[0].headers["x-a"], model.requests[0].body["top_p"]) == ("2", 0.2)


def test_a_headers_value_is_not_shown(tenon, model):
    model.says(failure(401, f"{KEY} is wrong"))
    run = tenon.task("--headers", f"X-Gate: Bearer {KEY}")
    assert run.code == 1 and KEY not in run.out + run.err


@pytest.mark.parametrize("chosen_by", ["its key", "its key in .env", "its name", "its URL"])
def test_a_preset_of_ones_own(tenon, chosen_by):
    with ModelServer() as server:
        configure(
            tenon,
            f"""
            [presets.Work]
            base_url = "{server.url}/v1/"
            key_variable = "WORK_KEY"
            model = "big"
            like = "deepseek"
            headers = {{ X-Team = "a" }}
            """,
        )
        server.vendor = "deepseek"
        server.says("One.", "Two.")
        flags = {
            "its key in .env": ["--trust"],
            "its name": ["--provider", "work"],
            "its URL": ["--base-url", server.url.replace("127.0.0.1", "localhost") + "/v1"],
        }.get(chosen_by, [])
        if ".env" in chosen_by:
            tenon.write(".env", f"WORK_KEY={KEY}")
        else:
            tenon.env["WORK_KEY"] = KEY
        assert tenon.task(*flags).code == tenon.task("--continue", *flags).code == 0
    request = server.requests[1]
    assert (request.body["model"], request.headers["x-team"]) == ("big", "a")
    assert request.headers["authorization"] == f"Bearer {KEY}" and server.rejections == []


def test_a_vendors_key_alone_is_a_whole_set_up(tenon):
    with ModelServer() as server:
        configure(tenon, f'presets.deepseek.base_url = "{server.url}/v1"')
        server.says("Hello.")
        assert tenon("run", "Hi.", env={"DEEPSEEK_API_KEY": KEY}).out == "Hello.\n"
    assert server.requests[0].body["model"] == "deepseek-flash"


def test_a_preset_that_is_like_another_does_not_get_its_key(tenon, model):
    configure(tenon, f'presets.gate = {{ like = "deepseek", base_url = "{model.url}/v1" }}')
    model.says("Hello.")
    assert tenon.task("--provider", "gate", env={"DEEPSEEK_API_KEY": KEY}).code == 0
    assert KEY not in str(model.requests[0].headers)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[presets.a]\nmodel = 'm'", "needs a base_url"),
        (
            "[presets.a]\nbase_ulr = 'x'",
            ':2: base_ulr: there is no such setting. Did you mean "base_url"',
        ),
        ("[presets.a]\nbase_url = 'http://a'\nkey_variable = 'WORK'", "end in KEY"),
        ("[presets.a]\nlike = 'depseek'", 'Did you mean "deepseek"'),
        ("presets = 1", "[presets.NAME]"),
        ("headers = ['no colon']", "Name: value"),
        ("headers = { A = '${UNSET}' }", "UNSET"),
        ("extra_body = '[1]'", "JSON object"),
        ("reasoning_effort = 'lots'", "xhigh"),
    ],
)
def test_bad_model_settings(tenon, model, text, words):
    configure(tenon, text)
    run = tenon.task()
    assert run.code == 2 and words in run.err, run.err
