"""A scripted model that speaks both wire formats, and refuses what real services refuse."""

import json
from dataclasses import dataclass

from support import streams, strictness
from support.loopback import LoopbackServer, respond
from support.streams import Reply


@dataclass
class Raw:
    """A response exactly as given."""

    status: int
    body: str | dict = ""
    headers: dict | None = None


@dataclass
class Partial:
    """The first events of a reply; then the stream ends, or stays silent."""

    reply: Reply
    events: int
    hang: bool = False


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    size: int
    port: int

    def results(self):
        """The content of every tool result, in either format."""
        found = []
        for message in self.body["messages"]:
            if message["role"] == "tool":
                found.append(message["content"])
            elif isinstance(message["content"], list):
                found += [b["content"] for b in message["content"] if b["type"] == "tool_result"]
        return found

    def text(self):
        return json.dumps(self.body["messages"], ensure_ascii=False)

    def offers_tools(self):
        return "tools" in self.body and self.body.get("tool_choice") not in (
            "none",
            {"type": "none"},
        )


class ModelServer(LoopbackServer):
    def __init__(self):
        self.script = []
        self.requests = []
        self.rejections = []

    def says(self, *steps):
        """A step is text, a Reply, a Raw, a Partial, or a function from the request to one."""
        self.script += steps

    def handle(self, http):
        data = http.rfile.read(int(http.headers["Content-Length"]))
        try:
            events = self._check(http, data)
            strictness.require(self.script, "the script has no more replies")
        except (strictness.Rejected, ValueError, KeyError) as error:
            self.rejections.append(repr(error))
            return respond(http, 400, json.dumps({"error": {"message": repr(error)}}).encode())
        step = self.script.pop(0)
        step = step(self.requests[-1]) if callable(step) else step
        step = Reply(step) if isinstance(step, str) else step
        if isinstance(step, Raw):
            body = step.body if isinstance(step.body, str) else json.dumps(step.body)
            return respond(http, step.status, body.encode(), step.headers)
        if isinstance(step, Partial):
            return self._stream(http, list(events(step.reply))[: step.events], step.hang)
        return self._stream(http, events(step), hang=False)

    def _check(self, http, data):
        body = json.loads(data.decode())
        json.dumps(body, ensure_ascii=False).encode()  # Fails on an unpaired surrogate.
        headers = {name.lower(): value for name, value in http.headers.items()}
        self.requests.append(Received(http.path, headers, body, len(data), http.client_address[1]))
        strictness.require(body["model"] and body["stream"], "a model and a stream are needed")
        if http.path == "/v1/messages":
            strictness.require("anthropic-version" in headers, "anthropic-version is required")
            strictness.check_messages(body)
            return streams.messages_events
        strictness.require(http.path == "/v1/chat/completions", f"no route {http.path}")
        strictness.check_chat(body)
        return streams.chat_events

    def _stream(self, http, events, hang):
        http.send_response(200)
        http.send_header("Content-Type", "text/event-stream")
        http.send_header("Transfer-Encoding", "chunked")
        http.end_headers()
        data = b": keep-alive\n\n" + b"".join(map(streams.frame, events))
        size = max(97, len(data) // 50)  # Chunks that split lines and characters.
        for at in range(0, len(data), size):
            chunk = data[at : at + size]
            http.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if hang:
            self.closing.wait(60)
        http.wfile.write(b"0\r\n\r\n")
