"""The real tenon, with a scripted model that knows only what the results tell it."""

import json
import queue
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from overhead.replies import Call, stream

from workflows.runners import MAX_SECONDS, Result, Runner, end
from workflows.workflow import Run, Start

MAX_REQUESTS = 3  # For one command.
EXIT_CODE = re.compile(r"Error: The command ended with exit code (\d+)")
HINT = re.compile(r'needs: (\[".*?"\])')
# What tenon puts around a command's output: a first line if it failed, and notes at the end.
FRAME = re.compile(r"\AError: The command ended with .*\n?|(^\[[A-Z].*[.\]]\]\n?)+\Z", re.MULTILINE)


class Model(HTTPServer):
    """Hands each request's last message to `messages`, and replies with the next of `calls`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), ModelHandler)
        self.messages: queue.Queue[str] = queue.Queue()
        self.calls: queue.Queue[Call | None] = queue.Queue()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class ModelHandler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [message for message in request["messages"] if message["role"] == "tool"]
        self.server.messages.put(results[-1]["content"] if results else "")
        call = self.server.calls.get()
        if call is None:
            self.server.calls.put(None)  # Every later request gets the answer too.
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(stream(self.path, call, f"call_{time.time_ns()}"))

    def log_message(self, format: str, *args: object) -> None:
        pass


class Tenon(Runner):
    """One session. A rule approves every request, and each request counts as a question."""

    name = "tenon"

    def __init__(self, folder: Path, variables: Mapping[str, str], program: Path) -> None:
        super().__init__(folder, variables)
        self._granted: list[list[str]] = [[]]
        self._job = ""
        self._model = Model()
        self._scratch = tempfile.TemporaryDirectory()
        self._events, self._errors = (Path(self._scratch.name, name) for name in ("out", "err"))
        url = f"http://127.0.0.1:{self._model.server_port}/v1"
        with self._events.open("w") as events, self._errors.open("w") as errors:
            self._process = subprocess.Popen(
                [program, "run", "--json", "--mode", "auto", "--allow", "needs", "Do the task."],
                cwd=folder,
                env=self.variables | {"LLM_BASE_URL": url, "LLM_MODEL_ID": "scripted"},
                stdin=subprocess.DEVNULL,
                stdout=events,
                stderr=errors,
                start_new_session=True,
            )
        self._is_waiting = self._next_message() is not None

    def run(self, step: Run) -> Result:
        needs: list[str] = []
        result, hinted = self._bash(step.command, needs)
        for _ in range(MAX_REQUESTS):
            more = [need for need in hinted if need not in needs]
            if result.code == 0 or not more:
                break
            needs = self._ask(needs + more)
            result, hinted = self._bash(step.command, needs)
        return result

    def start(self, step: Start) -> Result:
        needs = self._ask([f"publish:{step.port}"]) if step.is_for_user else []
        result, _ = self._bash(step.command, needs, background=True)
        if not (job := re.search(r"\bJob (\d+)", result.output)):
            return Result(None, result.output)
        self._job = job[1]
        return Result(0, "")

    def stop(self) -> Result:
        if not self._job:
            return Result(None, "")
        return self._bash(f"kill %{self._job}", [])[0]

    def probe(self, command: str) -> list[Result]:
        return [self._bash(command, needs)[0] for needs in self._granted]

    def close(self) -> None:
        self._model.calls.put(None)
        try:
            self._process.wait(30)
        finally:
            end(self._process)
            self._model.shutdown()
            self._model.server_close()
            self._scratch.cleanup()

    def _ask(self, needs: list[str]) -> list[str]:
        self.questions.append(" ".join(needs))
        if needs not in self._granted:
            self._granted.append(needs)
        return needs

    def _bash(self, command: str, needs: Sequence[str], **more: bool) -> tuple[Result, list[str]]:
        """Returns the result, and the needs that its hint names."""
        message = None
        if self._is_waiting:
            arguments = {"command": command, **({"needs": needs} if needs else {}), **more}
            self._model.calls.put(Call("bash", dict(arguments), ""))
            message = self._next_message()
        if message is None:
            self._is_waiting = False
            last = self._events.read_text().splitlines()[-1:]
            self.log.append(f"$ {command}\ntenon has stopped: {last} {self._errors.read_text()}")
            return Result(None, ""), []
        events = map(json.loads, self._events.read_text().split("\n")[:-1])
        event = [event for event in events if event["type"] == "tool_result"][-1]
        failure = EXIT_CODE.match(message)
        code = 0 if event["outcome"] == "executed" else int(failure[1]) if failure else None
        self.log.append(f"{' '.join([*needs, '$'])} {command}\n{message.rstrip()}\n[exit {code}]")
        hints = HINT.findall(message)
        return Result(code, FRAME.sub("", message)), json.loads(hints[-1]) if hints else []

    def _next_message(self) -> str | None:
        deadline = time.monotonic() + MAX_SECONDS + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self._model.messages.get(timeout=0.1)
            except queue.Empty:
                continue
        return None
