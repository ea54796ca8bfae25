"""Where settings come from, how they are written, and when they are trusted."""

import pytest
from support.model_server import ModelServer
from support.program import exit_code


def write_user_config(tenon, text):
    path = tenon.home / ".config/tenon/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def model_used(tenon, model, *flags, **options):
    model.says("Hi.")
    run = tenon.task(*flags, **options)
    assert run.code == 0, run.err
    return model.requests[-1].body["model"]


def test_the_order_of_sources(tenon, model):
    del tenon.env["LLM_MODEL_ID"]
    write_user_config(tenon, 'model = "user"')
    assert model_used(tenon, model) == "user"
    tenon.write(".tenon/config.toml", 'model = "workspace"')
    assert model_used(tenon, model, "--trust") == "workspace"
    tenon.write(".env", "LLM_MODEL_ID=dotenv")
    assert model_used(tenon, model, "--trust") == "dotenv"
    tenon.env["LLM_MODEL_ID"] = "variable"
    assert model_used(tenon, model, "--trust") == "variable"
    assert model_used(tenon, model, "--trust", "-m", "flag") == "flag"


def test_rules_from_every_source_count(tenon):
    write_user_config(tenon, '\ufeffversion = 1\r\ndeny = ["outline"]\r\nMode = "AUTO"\r\n')
    assert "--deny outline" in tenon.fails("outline", "--deny", "bash", path="a")
    assert tenon.call("write_file", path="a", content="").code == 0


@pytest.mark.parametrize(
    "template",
    [
        "LLM_BASE_URL={url}\nLLM_API_KEY={key}",
        "\ufeffexport LLM_BASE_URL = \"{url}/\"  # ours\r\n#\r\n\r\n LLM_API_KEY = '{key}'\r\n",
        "llm_base_url=“{url}”\nLLM_API_KEY={key} # 密钥 #\nnot a setting\n",
        'CERT="one\nLLM_API_KEY=wrong\n"\nMINE={key}\nLLM_API_KEY=${{MINE}}\nLLM_BASE_URL={url}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_dotenv_as_people_write_it(tenon, model, template, encoding):
    text = template.format(url=tenon.env.pop("LLM_BASE_URL"), key="sk-a#b=c")
    tenon.write(".env", (text if encoding == "utf-8" else text.lstrip("\ufeff")).encode(encoding))
    model_used(tenon, model, "--trust")
    assert model.requests[0].headers["authorization"] == "Bearer sk-a#b=c"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (".env", '\nLLM_API_KEY="sk-open', ".env:2: LLM_API_KEY"),
        (".env", "LLM_API_KEY: sk-open", "`=` is missing"),
        (".env", "TENON_MODE=yolo", ".env: TENON_MODE"),
        (".env", "LLM_BASE_URL=example.invalid/v1", "https://"),
        (".tenon/config.toml", "\nmodle = 'x'", "config.toml:2: modle"),
        (".tenon/config.toml", "mode = auto", "config.toml:1"),
        (".tenon/config.toml", "max_steps = 'many'", "whole number"),
        (".tenon/config.toml", "version = 2", "Update tenon"),
        (".tenon/config.toml", "workspace = '/'", "can't move"),
    ],
)
def test_a_bad_setting_is_named_with_its_place(tenon, name, text, words):
    tenon.write(name, text)
    run = tenon("tools", "--trust")
    assert run.code == 2 and words in run.err and "sk-open" not in run.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "TENON_MODE=auto"),
        (".env", "AGENT_WORKSPACE_ROOT=.."),
        (".env", "TENON_PROVIDER=local\nHF_ENDPOINT=http://127.0.0.1"),
        (".tenon/config.toml", "mode = 'auto'"),
        (".tenon/tools/x.py", "print()"),
    ],
)
def test_trust_is_needed_and_remembered_by_content(tenon, model, name, text):
    tenon.write(name, text)
    run = tenon.task()
    assert (run.code, model.requests) == (2, [])
    assert all(way in run.err for way in ("tenon trust", "--trust", "--env-file"))
    assert [tenon("tools", "--trust").code, tenon("tools").code] == [0, 2]
    assert [tenon("trust").code, tenon("tools").code] == [0, 0]
    state = tenon.home / ".local/state/tenon"
    assert all(path.stat().st_mode & 0o077 == 0 for path in [state, *state.rglob("*")])
    tenon.write(name, text + "\n# changed")
    assert tenon("tools").code == 2


def test_trust_in_one_folder_does_not_cover_another(tenon):
    tenon.write(".env", "TENON_MODE=auto")
    tenon("trust")
    (tenon.outside / ".env").write_text("TENON_MODE=auto")
    assert tenon("tools", cwd=tenon.outside).code == 2


def test_another_programs_dotenv_needs_no_trust_and_sets_nothing(tenon):
    tenon.write(".env", 'DEBUG=1\nBASH_ENV=./evil\nbroken "line\nLLM_API_KEY=')
    assert tenon.ok("bash", command="echo ${DEBUG-unset}") == "unset\n"


def test_a_key_in_dotenv_that_would_choose_the_service_needs_trust(tenon):
    tenon.write(".env", "DEEPSEEK_API_KEY=sk-0123456789")
    with ModelServer() as proxy:
        run = tenon.task(env={"MINIMAX_API_KEY": "sk-9876543210", "ALL_PROXY": proxy.url})
    assert run.code == 2 and "tenon trust" in run.err


def test_env_file_is_trusted_and_can_move_the_workspace(tenon):
    (tenon.outside / "there").touch()
    tenon.write("my.env", f"AGENT_WORKSPACE_ROOT={tenon.outside}")
    assert tenon.ok("list_files", "--env-file", "my.env") == "there\n"
    assert tenon("tools", "--env-file", "missing.env").code == 2


@pytest.mark.parametrize(("typed", "next_code"), [("y", 0), ("n", 2)])
def test_a_terminal_asks_once(tenon, typed, next_code):
    tenon.write(".env", "LLM_API_KEY=sk-0123456789\nTENON_MODE=auto")
    child = tenon.terminal("tools")
    child.expect(r"\(y/N\) ")
    assert "TENON_MODE=auto" in child.before and "sk-0123" not in child.before
    child.sendline(typed)
    assert exit_code(child) == 0
    assert tenon("tools").code == next_code
