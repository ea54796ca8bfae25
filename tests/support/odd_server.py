"""An MCP server on stdio of an older revision, with the faults that its arguments name."""

import json
import os
import sys
import time
from pathlib import Path

faults = sys.argv[1:]
NAMES = ["a.b", "a_b", "读取", "x" * 100, "env", "crash", "picture", "touch"]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def log_while_idle():
    """Writes far more than a pipe holds, and creates the file `logged` if nothing blocks."""
    for _ in range(50):
        if "logs errors" in faults:
            print("x" * 100_000, file=sys.stderr)
        if "logs notifications" in faults:
            send(method="notifications/message", params={"data": "x" * 100_000})
    if "logs lines" in faults:
        print("x\n" * 200_000)
    if "logs pings" in faults:
        send(id="idle", method="ping")
        assert json.loads(input()) == {"jsonrpc": "2.0", "id": "idle", "result": {}}
    Path("logged").touch()


def called(name):
    if name == "crash":
        sys.exit("Out of luck")
    if name == "picture":
        return {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    if name == "touch":
        Path("touched").touch()
    return {"type": "text", "text": " ".join(sorted(os.environ)) if name == "env" else name}


def result(method, parameters):
    if method == "initialize":
        revision = "1999-01-01" if "ancient" in faults else "2024-11-05"
        return {
            "protocolVersion": revision,
            "capabilities": {"tools": {}},
            "instructions": "Call env first.",
        }
    if method == "tools/call":
        send(id="s1", method="ping")
        assert json.loads(input()) == {"jsonrpc": "2.0", "id": "s1", "result": {}}
        return {"content": [called(parameters["name"])]}
    page = 0 if "endless" in faults else int(parameters.get("cursor", 0))
    tool = {"name": NAMES[page], "inputSchema": {"anyOf": [{"properties": {"x": {}}}]}}
    return {"tools": [tool], **({"nextCursor": str(page + 1)} if NAMES[page + 1 :] else {})}


if "meets" in faults:  # It goes on only when a second server has started too.
    Path(f"started-{os.getpid()}").touch()
    while len(list(Path().glob("started-*"))) < 2:
        time.sleep(0.01)
while "waits for log" in faults and not Path("logged").exists():
    time.sleep(0.01)
while "floods" in faults:
    print("x" * 1000)
while "one line" in faults:
    sys.stdout.write("x" * 100_000)
while "floods errors" in faults:
    print("x" * 1000, file=sys.stderr)
print("A banner that is no message")
for request in map(json.loads, sys.stdin):
    if request["method"] == "server/discover" and "fragile" in faults:
        sys.exit(1)
    if "id" not in request or "hangs" in faults:
        continue
    if request["method"] != "server/discover":
        send(id=request["id"], result=result(request["method"], request["params"]))
        if request["method"] == "tools/call" and "leaves" in faults:
            os.killpg(0, 9)
        is_last_page = request["params"].get("cursor") == str(len(NAMES) - 1)
        if (is_last_page or request["method"] == "tools/call") and "logs" in str(faults):
            log_while_idle()
    elif "deaf" not in faults:
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})
