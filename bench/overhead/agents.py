"""How each agent is started against a scripted model, and what its tools are called."""

import subprocess
import sysconfig
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from overhead.replies import ANSWER, Call

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(sysconfig.get_path("purelib"))
PROMPT = "Do the task."
PLAIN_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}


@dataclass
class Ran:
    started: float
    seconds: float
    out: str
    err: str


def timed(command: Sequence[object], folder: Path, **variables: str) -> Ran:
    """Raises if the command fails. Its output goes to files: reading pipes would delay the
    model, which runs in this process."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        code = subprocess.call(
            [*map(str, command)],
            cwd=folder,
            env=PLAIN_ENVIRONMENT | variables,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
        )
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        ran = Ran(started, seconds, out.read(), err.read())
    if code != 0:
        raise RuntimeError(f"{command} ended with {code}: {ran.err[-2000:]}")
    return ran


class Agent(ABC):
    name: str
    program: Path

    def __init__(self, home: Path) -> None:
        self.home = home
        home.mkdir(parents=True)

    @abstractmethod
    def launch(self, url: str) -> tuple[list[str], dict[str, str]]:
        """Returns the agent's arguments and environment variables."""

    @abstractmethod
    def shell(self, command: str, gives: str) -> Call: ...

    @abstractmethod
    def read(self, path: Path, gives: str) -> Call: ...

    def run(self, url: str, workspace: Path, *flags: str, under: Sequence[str] = ()) -> Ran:
        arguments, variables = self.launch(url)
        command = [*under, self.program, *arguments, *flags]
        ran = timed(command, workspace, HOME=str(self.home), **variables)
        if ANSWER not in ran.out:
            raise RuntimeError(f"{self.name} gave no answer: {ran}")
        return ran

    def version(self) -> str:
        words = timed([self.program, "--version"], self.home, HOME=str(self.home)).out.split()
        return next(word for word in words if word[0].isdigit())


class Tenon(Agent):
    name = "tenon"
    program = ROOT / "build/bench/archive/bin/tenon"

    def launch(self, url: str) -> tuple[list[str], dict[str, str]]:
        variables = {"LLM_BASE_URL": f"{url}/v1", "LLM_MODEL_ID": "scripted"}
        return ["run", "--mode", "auto", "--max-steps", "20000", PROMPT], variables

    def shell(self, command: str, gives: str) -> Call:
        return Call("bash", {"command": command}, gives)

    def read(self, path: Path, gives: str) -> Call:
        return Call("read_file", {"path": path.name}, gives)


class Codex(Agent):
    name = "Codex"
    program = PACKAGES / "codex_cli_bin/bin/codex"

    def launch(self, url: str) -> tuple[list[str], dict[str, str]]:
        (self.home / ".codex").mkdir(exist_ok=True)
        (self.home / ".codex/config.toml").write_text(f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            """)
        arguments = ["exec", "--skip-git-repo-check", "-s", "workspace-write", PROMPT]
        return arguments, {"SCRIPTED_KEY": "none"}

    def shell(self, command: str, gives: str) -> Call:
        return Call("exec_command", {"cmd": command}, gives)

    def read(self, path: Path, gives: str) -> Call:
        return self.shell(f"cat {path.name}", gives)  # Codex has no tool for reading.


class ClaudeCode(Agent):
    name = "Claude Code"
    program = PACKAGES / "claude_agent_sdk/_bundled/claude"

    def launch(self, url: str) -> tuple[list[str], dict[str, str]]:
        rights = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read,Edit,Write"]
        return ["-p", PROMPT, *rights], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def shell(self, command: str, gives: str) -> Call:
        return Call("Bash", {"command": command}, gives)

    def read(self, path: Path, gives: str) -> Call:
        return Call("Read", {"file_path": str(path)}, gives)
