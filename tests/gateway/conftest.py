"""LiteLLM's proxy in front of the scripted model. `./check gateway` runs these tests."""

import json
import socket
import subprocess

import pytest
from support.mcp_servers import is_listening
from support.model_server import ModelServer
from support.program import ROOT, wait_until
from support.scenes import free_port

GATEWAY_KEY = "sk-gateway-0123456789"
# The name that the gateway offers for each format behind it, LiteLLM's name, and the URL's path.
BACK_ENDS = {
    "chat": ("scripted", "custom_openai/scripted", "/v1"),
    "messages": ("claude-sonnet-5-5", "anthropic/claude-sonnet-5-5", ""),
    "responses": ("gpt-5.6-sol", "openai/responses/gpt-5.6-sol", "/v1"),
}


@pytest.fixture(scope="session")
def server():
    names = [name for _, name in socket.if_nameindex()]
    assert names == ["lo"], "The gateway must not reach a network. Use ./check gateway."
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def gateway_url(server, tmp_path_factory):
    home, port = tmp_path_factory.mktemp("gateway"), free_port()
    models = [
        {
            "model_name": name,
            "litellm_params": {
                "model": model,
                "api_base": server.url + path,
                "api_key": "sk-behind",
            },
        }
        for name, model, path in BACK_ENDS.values()
    ]
    config = {
        "model_list": models,
        "general_settings": {"master_key": GATEWAY_KEY},
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
    }
    (home / "config.yaml").write_text(json.dumps(config))
    command = [
        ROOT / "build/gateway/bin/litellm",
        "--config",
        "config.yaml",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with (
        open(home / "log", "w") as log,
        subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log) as proxy,
    ):
        try:
            wait_until(lambda: is_listening(port) or proxy.poll() is not None, 180)
            assert proxy.poll() is None, (home / "log").read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            proxy.kill()


@pytest.fixture(params=BACK_ENDS, ids="to {}".format)
def behind(request, tenon, api, server, gateway_url):
    """The scripted model, which `tenon` reaches through the gateway."""
    name = BACK_ENDS[request.param][0]
    tenon.env.update(LLM_BASE_URL=f"{gateway_url}/v1", LLM_MODEL_ID=name, LLM_API_KEY=GATEWAY_KEY)
    server.script, server.requests, server.rejections = [], [], []
    server.refusal = lambda _: None
    yield server
    assert server.rejections == []
    assert all(request.param in received.path for received in server.requests)
