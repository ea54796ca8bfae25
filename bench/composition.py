"""Counts the tokens of one job over 500 records, with and without calls between tools.

The model is scripted, and takes the fewest steps that each way allows. Each way must write the
same file. The argument is a Hugging Face `tokenizer.json`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parent.parent
PROMPT = "Save the number and title of each open ticket in open.csv."
PIPE = (
    'tenon call list_tickets | jq \'{path: "open.csv", content: (map(select(.state == "open")'
    ' | "\\(.number),\\(.title)\\n") | add)}\' | tenon call write_file -'
)

Call = tuple[str, dict[str, object]]
Way = Callable[[list[str]], Iterator[Call]]  # The list has the results so far.


def through_the_model(results: list[str]) -> Iterator[Call]:
    yield "list_tickets", {"count": 250}  # All 500 are more than one result may hold.
    yield "list_tickets", {"start": 251}
    tickets = json.loads(results[0]) + json.loads(results[1])
    rows = [f"{one['number']},{one['title']}\n" for one in tickets if one["state"] == "open"]
    yield "write_file", {"path": "open.csv", "content": "".join(rows)}


def through_a_pipe(_: list[str]) -> Iterator[Call]:
    yield "bash", {"command": PIPE}


def through_a_tool(_: list[str]) -> Iterator[Call]:
    yield "export_open_tickets", {"path": "open.csv"}


class ScriptedModel(HTTPServer):
    def __init__(self, way: Way) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.results: list[str] = []
        self.calls = way(self.results)
        self.sent: list[str] = []
        self.written: list[str] = []

    def reply_to(self, request: dict[str, Any]) -> dict[str, object]:
        self.sent.append(json.dumps([request["tools"], request["messages"]]))
        self.results[:] = [one["content"] for one in request["messages"] if one["role"] == "tool"]
        call = next(self.calls, None)
        self.written.append(json.dumps(call or "Done."))
        if call is None:
            return {"delta": {"content": "Done."}, "finish_reason": "stop"}
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        entry = {"index": 0, "id": f"call{len(self.sent)}", "function": function}
        return {"delta": {"tool_calls": [entry]}, "finish_reason": "tool_calls"}


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chunk = json.dumps({"choices": [self.server.reply_to(request)]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


def run(way: Way) -> tuple[ScriptedModel, str]:
    """Returns the model, and the file that the task wrote."""
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(way) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        home, workspace = Path(folder, "home"), Path(folder, "work")
        workspace.mkdir()
        shutil.copytree(ROOT / "examples/compose", home / ".config/tenon/tools")
        url = f"http://127.0.0.1:{model.server_port}/v1"
        flags = ["--mode", "auto", "--base-url", url, "--model", "scripted"]
        subprocess.run(
            [ROOT / "build/bin/tenon", "run", *flags, PROMPT],
            cwd=workspace,
            env={"HOME": str(home), "PATH": "/usr/bin:/bin"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        model.shutdown()
        return model, (workspace / "open.csv").read_text()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: composition.py TOKENIZER.json")
    tokenizer = Tokenizer.from_file(sys.argv[1])

    def tokens(texts: list[str]) -> int:
        return sum(len(tokenizer.encode(text).ids) for text in texts)

    runs = {
        "The model": run(through_the_model),
        "A pipe in one command": run(through_a_pipe),
        "A Python tool": run(through_a_tool),
    }
    if len({written for _, written in runs.values()}) != 1:
        sys.exit("The ways wrote different files.")
    baseline = tokens(runs["The model"][0].sent)
    print("| The records pass through | Requests | Tokens sent | Ratio | Tokens written |")
    print("|---|---|---|---|---|")
    for name, (model, _) in runs.items():
        sent, written = tokens(model.sent), tokens(model.written)
        print(f"| {name} | {len(model.sent)} | {sent:,} | {sent / baseline:.2f} | {written:,} |")


if __name__ == "__main__":
    main()
