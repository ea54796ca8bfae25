"""Drives `tenon acp` as an editor does, through the protocol's official SDK."""

import asyncio
import json
import subprocess
import threading

import acp
from acp import schema

from support.program import wait_until

MAX_LINE = 100_000_000


class Editor:
    """Blocking calls, with the connection on a thread of its own. Every message is also kept as it
    was on the wire, and one that the SDK rejects fails the test."""

    def __init__(self, tenon, *flags, capabilities=None, version=1):
        self.tenon = tenon
        self.messages = []
        self.questions = []
        self.answers = []  # Each is an option's id or kind, or a function of the question.
        self.exit_code = 0
        self._understood = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        # The process's folder must not matter.
        self.process = tenon.start("acp", *flags, stdin=subprocess.PIPE, cwd=tenon.outside)
        self.connection = self.wait(self._connect())
        abilities = schema.ClientCapabilities.model_validate(capabilities or {})
        self.greeting = self.wait(self.connection.initialize(version, abilities))

    async def _connect(self):
        raw, checked = asyncio.StreamReader(MAX_LINE), asyncio.StreamReader(MAX_LINE)
        loop = self._loop
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(raw), self.process.stdout)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), self.process.stdin
        )
        self._writer = asyncio.StreamWriter(transport, protocol, None, loop)

        async def copy():
            while line := await raw.readline():
                self.messages.append(json.loads(line.decode()))
                checked.feed_data(line)
            checked.feed_eof()

        self._copying = loop.create_task(copy())
        return acp.connect_to_agent(self, self._writer, checked)

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        try:
            if error is None:
                self.end()
        finally:
            self.wait(self.connection.close())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    def end(self):
        self._loop.call_soon_threadsafe(self._writer.close)
        assert self.process.wait(self.tenon.timeout) == self.exit_code, self.process.stderr.read()
        self.wait(asyncio.wait_for(self._copying, self.tenon.timeout))
        wait_until(lambda: self._understood == len(self.updates()))

    def start(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def wait(self, coroutine):
        return self.start(coroutine).result(self.tenon.timeout)

    def send(self, message):
        """For what the SDK can't say."""
        line = (
            message
            if isinstance(message, bytes)
            else json.dumps({"jsonrpc": "2.0", **message}).encode()
        )
        self._loop.call_soon_threadsafe(self._writer.write, line + b"\n")

    def response_to(self, number):
        def found():
            return [m for m in self.messages if m.get("id") == number and "method" not in m]

        return wait_until(found, self.tenon.timeout)[0]

    async def session_update(self, session_id, update, **_):
        self._understood += 1

    async def request_permission(self, session_id, tool_call, options, **_):
        question = tool_call.model_dump(by_alias=True, exclude_none=True)
        self.questions.append({**question, "options": {o.option_id: o.name for o in options}})
        answer = self.answers.pop(0)
        if callable(answer):
            answer = await asyncio.to_thread(answer)
        if answer == "cancelled":
            return {"outcome": {"outcome": "cancelled"}}
        chosen = next((o.option_id for o in options if o.kind == answer), answer)
        return {"outcome": {"outcome": "selected", "optionId": chosen}}

    def new(self, folder=None, **more):
        folder = str(folder or self.tenon.workspace)
        self.opened = self.wait(self.connection.new_session(folder, **more))
        self.session = self.opened.session_id
        return self.session

    def load(self, session, folder=None):
        self.opened = self.wait(
            self.connection.load_session(str(folder or self.tenon.workspace), session)
        )
        self.session = session

    def begin(self, *blocks, session=None):
        blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
        return self.start(self.connection.prompt(session or self.session, blocks))

    def ended(self, turn):
        return turn.result(self.tenon.timeout).stop_reason

    def prompt(self, *blocks, session=None):
        """Returns the reason for the turn's end."""
        return self.ended(self.begin(*blocks, session=session))

    def says(self, *blocks, session=None):
        """Returns what a turn has said."""
        before = len(self.text(session=session))
        assert self.prompt(*blocks, session=session) == "end_turn"
        return self.text(session=session)[before:]

    def cancel(self):
        self.wait(self.connection.cancel(self.session))

    def choose(self, option, value):
        done = self.wait(self.connection.set_config_option(option, self.session, value))
        return {one.id: one.current_value for one in done.config_options}

    def updates(self, kind=None, session=None):
        sent = [m["params"] for m in self.messages if m.get("method") == "session/update"]
        return [
            one["update"]
            for one in sent
            if kind in (None, one["update"]["sessionUpdate"])
            and session in (None, one["sessionId"])
        ]

    def text(self, kind="agent_message_chunk", session=None):
        return "".join(update["content"]["text"] for update in self.updates(kind, session))

    def calls(self):
        """Each as the editor shows it now."""
        calls = {}
        for update in self.updates():
            if update["sessionUpdate"] == "tool_call":
                assert update["toolCallId"] not in calls
                calls[update["toolCallId"]] = dict(update)
            elif update["sessionUpdate"] == "tool_call_update":
                calls[update["toolCallId"]].update(update)
        return list(calls.values())
