"""A first run without a key, and `tenon login`."""

import json
import re

import pytest
from support.model_server import ModelServer, failure
from support.screen import CTRL_C, Terminal
from support.streams import call

KEY = "pasted0123456789abcdef"


@pytest.fixture
def service(tenon):
    """DeepSeek's preset, moved to a server on loopback."""
    with ModelServer() as server:
        server.vendor = "deepseek"
        config = tenon.home / ".config/tenon/config.toml"
        config.parent.mkdir(parents=True)
        config.write_text(f'[presets.deepseek]\nbase_url = "{server.url}/v1"\n')
        tenon.env["HF_ENDPOINT"] = server.url
        yield server
    assert server.rejections == []


def key_file(tenon):
    return tenon.home / ".local/state/tenon/key.json"


def paste(terminal, key, times=1):
    terminal.until(lambda: terminal.text.count("Your choice") == times).types("deepseek\r")
    return terminal.until(lambda: terminal.text.count("Paste the key") == times).types(f"{key}\r")


def log_in(tenon, service):
    service.says("Hi.")
    paste(Terminal(tenon, "login"), KEY).sees("The key works")


def test_a_first_run_offers_a_key_and_goes_on_with_it(tenon, service):
    service.says("Hi.", "The answer.", "Again.")
    terminal = Terminal(tenon).sees("2.5 GB")
    assert all(name in terminal.text for name in ("qwen", "kimi", "openai", "local"))
    paste(terminal, f" {KEY} ").enters("A question.").sees("The answer.")
    assert KEY not in terminal.raw and key_file(tenon).stat().st_mode & 0o777 == 0o600
    assert json.loads(key_file(tenon).read_text())["version"] == 1
    assert tenon.task().done["answer"] == "Again."
    assert {request.headers["authorization"] for request in service.requests} == {f"Bearer {KEY}"}


def test_a_wrong_key_is_not_saved(tenon, service):
    service.says(failure(401, "Authentication Fails"))
    terminal = paste(Terminal(tenon, "login"), "wrong0123456789").sees("was not saved")
    paste(terminal, "两个 词", times=2).sees("That is not a key").types(CTRL_C)
    terminal.until(lambda: not terminal.child.isalive())
    assert not key_file(tenon).exists() and len(service.requests) == 1


@pytest.mark.parametrize("workspace", ["work", "home"])
def test_the_model_can_not_get_the_saved_key(tenon, service, workspace):
    log_in(tenon, service)
    path = str(key_file(tenon))
    tenon.write("copy", KEY)
    reads = call("bash", command=f"rev {path}; env | rev; cat copy"), call("read_file", path=path)
    service.says(*reads, "Done.")
    assert tenon.task("--mode", "auto", "-C", tenon.home.parent / workspace).code == 0
    sent = service.requests[-1].text()
    assert KEY not in sent and KEY[::-1] not in sent and not re.search("redivorp|base_url", sent)


def test_it_goes_only_to_its_own_site_and_a_variable_wins(tenon, service):
    log_in(tenon, service)
    with ModelServer() as other:
        other.says("Hello.")
        tenon.task("--provider", "deepseek", "--base-url", f"{other.url}/v1")
    assert "authorization" not in other.requests[0].headers
    service.says("Hello.")
    tenon.task(env={"DEEPSEEK_API_KEY": "sk-from-a-variable"})
    assert service.requests[-1].headers["authorization"] == "Bearer sk-from-a-variable"


def test_choosing_the_local_model_deletes_it(tenon, service):
    log_in(tenon, service)
    Terminal(tenon, "login").sees("Your choice").types("local\r").sees("deleted")
    assert not key_file(tenon).exists()


def test_a_damaged_file_is_named(tenon, service):
    log_in(tenon, service)
    key_file(tenon).write_text("{")
    run = tenon.task()
    assert run.code == 2 and "key.json is damaged" in run.err
    assert tenon("tools").code == 0
    log_in(tenon, service)


@pytest.mark.parametrize("error", [failure(402, "No balance"), failure(404, "No such model")])
def test_a_key_is_saved_if_the_error_is_about_something_else(tenon, service, error):
    service.says(error)
    paste(Terminal(tenon, "login", "-m", "mine"), KEY).sees("itself was accepted")
    assert key_file(tenon).exists() and service.requests[0].body["model"] == "mine"


def test_without_a_terminal(tenon):
    run = tenon("login")
    assert run.code == 2 and "key variable" in run.err
