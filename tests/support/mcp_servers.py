"""MCP servers for tenon to use."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

from support.program import ROOT, wait_until
from support.scenes import free_port

SDK_SERVER = str(ROOT / "tests/support/sdk_server.py")


def use_servers(tenon, **servers):
    tenon.write(".mcp.json", json.dumps({"mcpServers": servers}))
    assert tenon("trust").code == 0


def odd(*faults, **settings):
    return {
        "command": "python3",
        "args": [str(ROOT / "tests/support/odd_server.py"), *faults],
        **settings,
    }


def remote_names(tenon):
    run = tenon("tools", "--json")
    return [tool["name"] for tool in json.loads(run.out) if "mcp" in tool["source"]], run.err


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def sdk_over_http(tenon, transport):
    """Gives its port."""
    port = free_port()
    command = [sys.executable, SDK_SERVER, transport, str(port)]
    with subprocess.Popen(command, env=tenon.env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port), 60)
            yield port
        finally:
            server.kill()
