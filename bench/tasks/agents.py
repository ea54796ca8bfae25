"""Runs each agent on one task, with the same model and the same number of tries."""

import json
import os
import re
import subprocess
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from relay import relay_to
from task import CHECK_SECONDS, ENVIRONMENT, Task, confined

HERE = Path(__file__).resolve().parent
AGENTS = ("tenon-guided", "tenon-native", "plain", "aider")
MAX_SECONDS = 3600
STREAMING = {"stream": True, "stream_options": {"include_usage": True}}
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


@dataclass
class Outcome:
    answers: list[str] = field(default_factory=list)
    tries: int = 0
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    log: list[Any] = field(default_factory=list)
    claims_pass: bool = False  # It ended with exit code 0, although it had a check.


def last_json_lines(command: list[str], workspace: Path) -> list[Any]:
    """The folder that holds `workspace` is the agent's home."""
    env = {name: value for name, value in os.environ.items() if name.startswith(("LLM_", "TENON_"))}
    env |= {**ENVIRONMENT, "HOME": str(workspace.parent)}
    done = subprocess.run(
        command, cwd=workspace, env=env, input=b"", capture_output=True, timeout=MAX_SECONDS
    )
    if not done.stdout.endswith(b"}\n"):
        raise SystemExit(f"The agent could not run:\n{done.stderr.decode()[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b'{"type"')]


def ask(prompt: str, **settings: Any) -> tuple[str, dict[str, int]]:
    """Returns the reply and its usage."""
    body = {"model": os.environ["LLM_MODEL_ID"], "messages": [{"role": "user", "content": prompt}]}
    request = urllib.request.Request(
        os.environ["LLM_BASE_URL"] + "/chat/completions",
        json.dumps(body | STREAMING | NO_THINKING | settings).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request, timeout=MAX_SECONDS) as response:
        chunks = [json.loads(line[5:]) for line in response if line.startswith(b"data: {")]
    deltas = [choice["delta"] for chunk in chunks for choice in chunk["choices"]]
    return "".join(delta.get("content") or "" for delta in deltas), chunks[-1]["usage"]


def passes(command: str, workspace: Path) -> bool:
    boxed = confined(["timeout", str(CHECK_SECONDS), "sh", "-c", command], workspace)
    env = {**ENVIRONMENT, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(boxed, cwd=workspace, env=env, capture_output=True).returncode == 0


@dataclass
class Launcher:
    tenon: Path
    python: Path  # A Python that has Aider installed.
    max_steps: int
    max_tokens: int
    max_tries: int

    def run(self, agent: str, task: Task, workspace: Path) -> Outcome:
        tries = self.max_tries if task.command else 1
        if agent.startswith("tenon-"):
            return self._tenon(agent.removeprefix("tenon-"), task, workspace, tries)
        return (self._plain if agent == "plain" else self._aider)(task, workspace, tries)

    def _tenon(self, calls: str, task: Task, workspace: Path, tries: int) -> Outcome:
        command = [str(self.tenon), "run", "--json", "--mode", "auto", "--calls", calls]
        command += ["--max-steps", str(self.max_steps), "--max-output-tokens", str(self.max_tokens)]
        if task.command:
            command += ["--check", task.command, "--attempts", str(tries)]
            command += ["--check-timeout", str(CHECK_SECONDS)]
        events = last_json_lines([*command, "--", task.prompt], workspace)
        done = events[-1]
        if done["error"] and done["error"]["kind"] not in ("context", "refusal", "check"):
            raise SystemExit(f"tenon could not run: {done['error']['message']}")
        return Outcome(
            [done["answer"]] if done["status"] == "done" else [],
            done["check"]["attempts"] if task.command else 1,
            done["steps_used"],
            done["usage"]["input_tokens"],
            done["usage"]["output_tokens"],
            [event for event in events if event["type"] not in ("text", "step", "progress")],
            bool(task.command) and done["status"] == "done",
        )

    def _plain(self, task: Task, workspace: Path, tries: int) -> Outcome:
        """One prompt for the whole file, sampled afresh until the test passes."""
        (name,) = task.changes
        prompt = (
            f"{name}:\n```python\n{task.files[name]}```\n\n{task.prompt}\n"
            "Reply with the whole new file in one code block."
        )
        outcome = Outcome()
        while outcome.tries < tries:
            text, usage = ask(
                prompt, max_tokens=self.max_tokens, temperature=0.8 if outcome.tries else 0
            )
            outcome.tries += 1
            outcome.steps += 1
            outcome.input_tokens += usage["prompt_tokens"]
            outcome.output_tokens += usage["completion_tokens"]
            outcome.log.append(text)
            blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", text)
            (workspace / name).write_text(max(reversed(blocks), key=len, default=text))
            if task.command and passes(task.command, workspace):
                break
        return outcome

    def _aider(self, task: Task, workspace: Path, tries: int) -> Outcome:
        """It has no network, and reaches the model through a Unix socket."""
        (name,) = task.changes
        socket = workspace.parent / "model.sock"
        job = {
            "socket": str(socket),
            "file": name,
            "prompt": task.prompt,
            "test": task.command and f"timeout {CHECK_SECONDS} {task.command}",
            "tries": tries,
            "parameters": {"max_tokens": self.max_tokens, "extra_body": NO_THINKING},
        }
        command = [str(self.python), str(HERE / "with_aider.py"), json.dumps(job)]
        with relay_to(os.environ["LLM_BASE_URL"], socket):
            result = last_json_lines(confined(command, workspace.parent), workspace)[-1]
        return Outcome([], *(result[key] for key in ("tries", "tries", "read", "written", "log")))
