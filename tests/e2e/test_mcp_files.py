"""MCP files and servers as other programs have them, with the official SDK's server."""

import json
import sys

import pytest
from support.loopback import LoopbackServer, respond
from support.mcp_servers import SDK_SERVER, odd, remote_names, sdk_over_http, use_servers
from support.scenes import session
from support.streams import call

pytestmark = pytest.mark.threads

ENTRY = json.dumps(odd())


def use_file(tenon, text):
    tenon.write(".mcp.json", text)
    assert tenon("trust").code == 0


@pytest.mark.parametrize(
    "text",
    [
        '{"servers": {"s": ENTRY}, "inputs": []}',
        '{"s": ENTRY}',
        '{"mcpServers": {}, "context_servers": {"s": ENTRY}}',
        '{"$schema": "https://example.test/s.json", "mcp": {"s": ENTRY}}',
        '{"mcp": {"servers": {"s": ENTRY}}}',
        '\ufeff// Ours\r\n{"mcpServers": { /* "a": {} */ "s": ENTRY, // It\'s "odd"\r\n},}\r\n',
    ],
)
def test_each_layout(tenon, text):
    use_file(tenon, text.replace("ENTRY", ENTRY))
    names, warnings = remote_names(tenon)
    assert "s__a_b" in names and "warning" not in warnings


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("// Nothing yet\n", "is empty"),
        ('{"mcpservers": 1}', '"mcpServers"'),
        ('{"servers": {}}', "list is empty"),
        ('{"s": {"command": "x", "enabled": false}}', "disabled"),
        ('{"s": {"command": "${input:program}"}}', "only an editor"),
        ('{"s": {"command": "${env:UNSET}"}}', "UNSET"),
    ],
)
def test_a_file_that_yields_no_server_says_why(tenon, text, reason):
    use_file(tenon, text)
    names, warnings = remote_names(tenon)
    assert names == [] and reason in warnings


def test_an_editors_variables(tenon):
    mark = tenon.outside / "arguments"
    script = f'echo "$@" $X > {mark}; exec {sys.executable} {SDK_SERVER} stdio'
    entry = {"command": "sh", "env": {"X": "${env:WHO}"}}
    tenon.env["WHO"] = "me"
    use_servers(
        tenon, s={**entry, "args": ["-c", script, "-", "${workspaceFolder}/a//b", "${userHome}"]}
    )
    assert "s__math_add" in remote_names(tenon)[0]
    assert mark.read_text() == f"{tenon.workspace}/a//b {tenon.home} me\n"


def test_a_timeout_is_in_milliseconds_but_not_in_toml(tenon):
    server = {"command": sys.executable, "args": [SDK_SERVER, "stdio"]}
    use_servers(tenon, s={**server, "timeout": 1000}, slow=odd(timeout="600000", startup_timeout=0))
    assert "warning" not in remote_names(tenon)[1]
    (late,) = session(
        tenon, call("s__wait", mark=str(tenon.outside / "mark")), flags=["--allow", "s__*"]
    )
    assert "did not answer in 1 s" in late["content"]
    (tenon.workspace / ".mcp.json").unlink()
    config = tenon.home / ".config/tenon/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('[mcpServers.s]\ncommand = "true"\ntimeout = 600000\n')
    assert "seconds" in remote_names(tenon)[1]


@pytest.mark.parametrize(
    ("transport", "path", "more"),
    [("http", "/mcp/", {}), ("sse", "/sse", {"type": "sse"}), ("sse", "/sse", {})],
    ids=["redirect", "sse", "sse without a type"],
)
def test_over_http(tenon, transport, path, more):
    with sdk_over_http(tenon, transport) as port:
        use_servers(tenon, s={"url": f"http://127.0.0.1:{port}{path}", "timeout": 3, **more})
        add = call("s__math_add", a=1, b=2)
        wait = call("s__wait", mark=str(tenon.outside / "mark"))
        first, late, last = session(tenon, add, wait, add, flags=["--allow", "s__*"])
    assert (first["content"], late["outcome"], last["content"]) == ("3", "failed", "3")


class Pointing(LoopbackServer):
    def __init__(self, target=None):
        self.target, self.seen = target, 0

    def handle(self, http):
        self.seen += 1
        http.rfile.read(int(http.headers.get("Content-Length", 0)))
        if http.path == "/sse":
            return respond(http, 200, f"event: endpoint\ndata: {self.target}\n\n".encode())
        respond(http, 307, headers={"Location": self.target})


@pytest.mark.parametrize(("path", "kind"), [("/mcp", "http"), ("/sse", "sse")])
def test_the_headers_never_go_to_another_origin(tenon, path, kind):
    with Pointing() as other, Pointing(f"{other.url}/mcp") as server:
        use_servers(tenon, s={"url": server.url + path, "type": kind, "headers": {"X-Key": "k"}})
        assert "another host or port" in remote_names(tenon)[1] and other.seen == 0


@pytest.mark.parametrize("provider", ["kimi", "gemini"])
def test_a_leading_digit_and_references(tenon, model, provider):
    use_servers(tenon, **{"12306": {"command": sys.executable, "args": [SDK_SERVER, "stdio"]}})
    model.vendor = provider

    def book(request):
        (name,) = [
            t["function"]["name"] for t in request.body["tools"] if "book" in t["function"]["name"]
        ]
        return call(name, trip={"seats": "2", "stops": '["a", "b"]'})

    model.says(book, "Done.")
    run = tenon.task("--provider", provider, "--allow", "12306__*")
    assert model.requests[1].results() == ["2 seats from a to b"] and "repair" in run.notices
    assert run.events("tool_call")[0]["tool"] == "12306__book"
