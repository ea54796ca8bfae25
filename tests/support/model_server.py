"""A scripted model that speaks every wire format, and refuses what real services refuse."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from support import streams, strictness, vendors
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


def stream(*events):
    """A 200 with exactly these events."""
    return Raw(200, b"".join(map(streams.frame, events)).decode())


def failure(status, message, headers=None, **fields):
    """An error that, if it is retried, is so at once."""
    error = {"error": {"message": message, **fields}}
    return Raw(status, error, {"retry-after-ms": "1"} if headers is None else headers)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    size: int
    port: int

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    def results(self):
        """The content of every tool result, in any format."""
        found = []
        for message in self.messages:
            if message.get("role") == "tool":
                found.append(strictness.text_of(message["content"]))
            elif message.get("type") == "function_call_output":
                found.append(message["output"])
            elif isinstance(message.get("content"), list):
                found += [b["content"] for b in message["content"] if b["type"] == "tool_result"]
        return found

    def text(self):
        return json.dumps(self.messages, ensure_ascii=False)

    def json(self):
        """The body without the tools, whose schemas have all kinds of words."""
        return json.dumps({**self.body, "tools": None})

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
        self.vendor = None  # Whose own rules apply too.
        self.extra_fields = set()  # That a request's body may have.
        self.pages = {}  # What a GET of each path gives.
        self.refusal = lambda request: None  # May give a Raw, in place of the script's next step.
        self.chunk_size = None
        self.is_lenient = False

    def says(self, *steps):
        """A step is text, a Reply, a Raw, a Partial, an iterator of bytes, or a function from
        the request to one of those."""
        self.script += steps

    def handle(self, http):
        if http.command == "GET":
            page = self.pages.get(http.path)
            return respond(http, 404 if page is None else 200, json.dumps(page).encode())
        data = http.rfile.read(int(http.headers["Content-Length"]))
        try:
            events = self._check(http, data)
            refusal = self.refusal(self.requests[-1])
            strictness.require(refusal or self.script, "the script has no more replies")
        except (strictness.Rejected, ValueError, KeyError) as error:
            self.rejections.append(repr(error))
            return respond(http, 400, json.dumps({"error": {"message": repr(error)}}).encode())
        step = refusal or self.script.pop(0)
        step = step(self.requests[-1]) if callable(step) else step
        step = Reply(step) if isinstance(step, str) else step
        if isinstance(step, Raw):
            body = step.body if isinstance(step.body, str) else json.dumps(step.body)
            return respond(http, step.status, body.encode(), step.headers)
        if isinstance(step, Iterator):
            return self._stream(http, step, hang=False)
        if isinstance(step, Partial):
            return self._stream(
                http, self._chunks(list(events(step.reply))[: step.events]), step.hang
            )
        return self._stream(http, self._chunks(events(step)), hang=False)

    def _check(self, http, data):
        body = json.loads(data.decode())
        json.dumps(body, ensure_ascii=False).encode()  # Fails on an unpaired surrogate.
        headers = {name.lower(): value for name, value in http.headers.items()}
        self.requests.append(Received(http.path, headers, body, len(data), http.client_address[1]))
        strictness.require(body["model"] and body["stream"], "a model and a stream are needed")
        for name in self.extra_fields | vendors.check(self.vendor, self.requests[-1]):
            body = {key: value for key, value in body.items() if key != name}
        route = http.path.partition("?")[0]
        if route.endswith("/v1/messages"):
            strictness.require("anthropic-version" in headers, "anthropic-version is required")
            if not self.is_lenient:
                strictness.check_messages(body)
            return streams.messages_events
        if route.endswith("/v1/responses"):
            strictness.check_responses(body)
            return streams.responses_events
        strictness.require(route.endswith("/v1/chat/completions"), f"no route {http.path}")
        strictness.check_chat(body)
        return streams.chat_events

    def _chunks(self, events):
        """They split lines and characters."""
        data = b": keep-alive\n\n" + b"".join(map(streams.frame, events))
        size = self.chunk_size or max(97, len(data) // 50)
        return (data[at : at + size] for at in range(0, len(data), size))

    def _stream(self, http, chunks, hang):
        http.send_response(200)
        http.send_header("Content-Type", "text/event-stream")
        http.send_header("Transfer-Encoding", "chunked")
        http.end_headers()
        for chunk in filter(None, chunks):
            http.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if hang:
            self.closing.wait(60)
        http.wfile.write(b"0\r\n\r\n")
