"""Starts each agent on one task, with the same limits."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from task import confined

HERE = Path(__file__).resolve().parent
AGENTS = ("tenon-guided", "tenon-native", "textbook", "mini")
MAX_SECONDS = 3600
PASSED_ON = ("LLM_", "TENON_", "SSL_CERT_FILE")


@dataclass
class Outcome:
    answers: list[str]
    steps: int
    input_tokens: int
    output_tokens: int
    log: list[Any]


@dataclass
class Launcher:
    tenon: Path
    python: Path  # A Python that has mini-swe-agent installed.
    max_steps: int
    max_tokens: int
    max_repeats: int
    models: dict[str, str]  # The model of each agent that does not use LLM_MODEL_ID.

    def run(self, agent: str, prompt: str, workspace: Path) -> Outcome:
        """The folder that holds `workspace` is the agent's home."""
        if agent.startswith("tenon-"):
            return self._run_tenon(agent, prompt, workspace)
        command = [self.python, HERE / f"{agent}.py", prompt, self.max_steps, self.max_tokens]
        boxed = confined(list(map(str, command)), workspace.parent, network=True)
        outcome = json.loads(self._output_lines(agent, boxed, workspace)[-1])
        usages = outcome["usages"]
        read, written = (
            sum(u[key] for u in usages) for key in ("prompt_tokens", "completion_tokens")
        )
        return Outcome(outcome["answers"], len(usages), read, written, outcome["log"])

    def _run_tenon(self, agent: str, prompt: str, workspace: Path) -> Outcome:
        command = [
            *(str(self.tenon), "run", "--json", "--mode", "auto"),
            *("--calls", agent.removeprefix("tenon-"), "--max-steps", str(self.max_steps)),
            *("--max-output-tokens", str(self.max_tokens), "--", prompt),
        ]
        events = list(map(json.loads, self._output_lines(agent, command, workspace)))
        done = events[-1]
        if done["error"] and done["error"]["kind"] not in ("context", "refusal"):
            raise SystemExit(f"{agent} could not run: {done['error']['message']}")
        log = [event for event in events if event["type"] in ("tool_call", "tool_result", "notice")]
        # The summary after the last step is one more reply, which the others do not get.
        answers = [done["answer"]] if done["status"] == "done" else []
        usage = done["usage"]
        return Outcome(
            answers, done["steps_used"], usage["input_tokens"], usage["output_tokens"], log
        )

    def _output_lines(self, agent: str, command: list[str], workspace: Path) -> list[str]:
        env = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
        env |= {"HOME": str(workspace.parent), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Stops a price list from being downloaded.
        env["MAX_REPEATS"] = str(self.max_repeats)
        if agent in self.models:
            env["LLM_MODEL_ID"] = self.models[agent]
        done = subprocess.run(
            command, cwd=workspace, env=env, input=b"", capture_output=True, timeout=MAX_SECONDS
        )
        if not done.stdout.endswith(b"}\n"):
            raise SystemExit(f"{agent} could not run:\n{done.stderr.decode()[-2000:]}")
        return done.stdout.decode().rstrip("\n").split("\n")
