"""`tenon mcp`, for the official SDK's client and for one that writes its own lines."""

import json
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.program import processes_with, wait_until
from support.scenes import own_tool

pytestmark = pytest.mark.threads


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client(tenon, mode):
    own_tool(tenon, "t.py", 'def twice(n: int):\n    """Double."""\n    return 2 * n\n')
    (tenon.outside / "b").write_text("outside")
    flags = ["--allow", "write_file:docs/**", "--allow", "bash", "--deny", "read_file:private"]
    server = StdioServerParameters(
        command=str(tenon.binary), args=["mcp", *flags], env=tenon.env, cwd=tenon.workspace
    )
    calls = [
        ("twice", {"n": 21}, False, "42"),
        ("write_file", {"path": "docs/a", "content": "好"}, False, "Created"),
        ("read_file", {"path": "docs/a"}, False, "好"),
        ("write_file", {"path": "a", "content": ""}, True, "--allow"),
        ("read_file", {"path": "../outside/b"}, True, "outside the workspace"),
        ("read_file", {"path": "private"}, True, "--deny"),
        ("bash", {"command": "cat ../outside/b"}, True, "No such file"),
        ("read_fil", {}, True, "read_file"),
    ]

    async def use():
        async with Client(server, mode=mode) as client:
            assert (client.protocol_version == "2026-07-28") == (mode == "auto")
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == [tool["name"] for tool in json.loads(tenon("tools", "--json").out)]
            for name, arguments, is_error, words in calls:
                result = await client.call_tool(name, arguments)
                assert result.is_error == is_error and words in result.content[0].text, result

    anyio.run(use)
    assert tenon("undo").code == 0 and not tenon.has("docs")


def line(method, number=None, **parameters):
    message = {"jsonrpc": "2.0", "method": method, "params": parameters}
    return json.dumps(message if number is None else {**message, "id": number}) + "\n"


def test_bad_requests_get_errors_and_the_rest_their_answers(tenon):
    tenon.write(
        ".mcp.json",
        json.dumps({"mcpServers": {"self": {"command": str(tenon.binary), "args": ["mcp"]}}}),
    )
    future = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    requests = (
        "{broken\n[]\n"
        + "[" * 100_000
        + "\n"
        + line("prompts/list", 1)
        + line("tools/list", 2, _meta=future)
    )
    requests += line("initialize", 3, protocolVersion="2025-03-26") + line(
        "tools/call", "last", name="list_files"
    )
    *errors, started, listed = map(
        json.loads, tenon("mcp", stdin=requests.strip()).out.splitlines()
    )
    assert [error["error"]["code"] for error in errors] == [-32700, -32600, -32700, -32601, -32022]
    assert started["result"]["protocolVersion"] == "2025-03-26"
    assert (listed["id"], listed["result"]["content"][0]["text"]) == ("last", ".mcp.json\n")


def test_a_cancelled_call_ends_and_gets_no_response(tenon):
    process = tenon.start("mcp", "--mode", "auto", stdin=subprocess.PIPE, bufsize=0)
    process.stdin.write(
        line("tools/call", 1, name="bash", arguments={"command": "sleep 6543"}).encode()
    )
    wait_until(lambda: processes_with("sleep 6543"))
    process.stdin.write(line("ping", 2).encode())
    assert json.loads(process.stdout.readline())["id"] == 2
    rest = line("notifications/cancelled", requestId=1) + line("tools/call", 3, name="list_files")
    run = tenon.finish(process, rest.encode())
    assert (run.code, json.loads(run.out)["id"]) == (0, 3)
    wait_until(lambda: not processes_with("sleep 6543"))
