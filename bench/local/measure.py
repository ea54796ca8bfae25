"""Prints how fast a GGUF model answers through tenon, as ratios in one run."""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"
LLAMA = BUILD / "libexec/llama.cpp/bin"
ONE_READ = "What host is in settings.toml?"
FIVE_STEPS = "Read a.txt, then b.txt, then c.txt, then d.txt. Then tell me the word in each."
FILES = {
    "settings.toml": '[server]\nhost = "example.org"\nport = 8417\n',
    **{f"{word[0]}.txt": word + "\n" for word in ("apple", "bread", "cheese", "dates")},
}
TIMING = re.compile(r"(prompt eval| eval) time = +([\d.]+) ms / +(\d+) tokens")


@dataclass
class Work:
    seconds: float = 0
    tokens: int = 0


@dataclass
class Task:
    seconds: float
    seconds_when_loaded: float
    done: dict[str, Any]
    reading: Work
    writing: Work

    @property
    def replies(self) -> int:
        return int(self.done["steps_used"] + (self.done["status"] == "stopped"))


class Scene:
    """A workspace, a home, and a llama-server that keeps its log and takes more flags."""

    def __init__(self, base: Path, model: Path, flags: str, baseline: Path) -> None:
        self.baseline = baseline
        self.model, self.workspace, self.log = model, base / "work", base / "log"
        self.workspace.mkdir()
        for name, content in FILES.items():
            (self.workspace / name).write_text(content)
        server = base / "llama-server"
        real, log = shlex.quote(str(LLAMA / "llama-server")), shlex.quote(str(self.log))
        server.write_text(f'#!/bin/sh\nexec {real} "$@" {flags} --log-file {log}\n')
        server.chmod(0o755)
        ollama = BUILD / "libexec/ollama/bin"
        self.env = {"HOME": str(base), "PATH": f"{base}:{ollama}:/usr/bin:/bin"}

    def start(self, engine: str, *words: str) -> "subprocess.Popen[bytes]":
        program = self.baseline if engine == "ollama" else BUILD / "bin/tenon"
        command = [str(program), *words, "-m", str(self.model)]
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            command,
            cwd=self.workspace,
            env=self.env | {"TENON_ENGINE": engine},
            stdin=quiet,
            stdout=subprocess.PIPE,
            stderr=quiet,
        )

    def import_into_ollama(self) -> None:
        with self.start("ollama", "serve") as server:
            assert server.stdout and server.stdout.readline()
            server.terminate()

    def task(self, engine: str, prompt: str, calls: int) -> Task:
        """After that many calls the model must answer, so one that wanders does no more work."""
        limits = ["--max-steps", str(calls), "--max-output-tokens", "48"]
        self.log.write_text("")
        began = time.monotonic()
        tenon = self.start(engine, "run", "--json", "--calls", "guided", *limits, prompt)
        output, _ = tenon.communicate()
        seconds = time.monotonic() - began
        done = json.loads(output.splitlines()[-1])
        assert done["error"] is None, done
        log = self.log.read_text()
        work = {"prompt eval": Work(), " eval": Work()}
        for kind, milliseconds, tokens in TIMING.findall(log):
            work[kind].seconds += float(milliseconds) / 1000
            work[kind].tokens += int(tokens)
        loaded = re.search(r"(?m)^(\d+)\.(\d+)\.(\d+)\.\d+ .*model loaded", log)
        loading = int(loaded[1]) * 60 + int(loaded[2]) + int(loaded[3]) / 1000 if loaded else 0
        return Task(seconds, seconds - loading, done, work["prompt eval"], work[" eval"])


def writing_limit(model: Path, depth: int) -> float:
    command = [str(LLAMA / "llama-bench"), "-m", str(model), "-d", str(depth)]
    # With tenon's attention, since the default is slower on a CPU and would be no limit.
    options = ["-fa", "off", "-b", "128", "-p", "0", "-n", "32", "-r", "3", "-o", "json"]
    output = subprocess.check_output([*command, *options], cwd="/", stderr=subprocess.DEVNULL)
    return float(json.loads(output)[0]["avg_ts"])


def describe(name: str, task: Task) -> None:
    usage = task.done["usage"]
    print(
        f"{name}: {task.seconds:.1f} s, {task.replies} replies, {usage['input_tokens']} "
        f"tokens in, {task.reading.tokens or 'unknown'} of them read, {usage['output_tokens']} "
        f"out. Answer: {task.done['answer']!r}",
        flush=True,
    )


def speed_up(baseline: Task, task: Task) -> str:
    if baseline.done["usage"]["input_tokens"] < task.done["usage"]["input_tokens"] / 4:
        return "Unknown: Ollama did not give this model the whole prompt"
    return f"{baseline.seconds / task.seconds:.1f} times Ollama"


def measure(scene: Scene) -> None:
    scene.import_into_ollama()
    tasks = {}
    for name, engine, prompt, calls in [
        ("Ollama", "ollama", ONE_READ, 1),
        ("First use", "llamacpp", ONE_READ, 1),
        ("Second use", "llamacpp", ONE_READ, 1),
        ("Five steps", "llamacpp", FIVE_STEPS, 4),
    ]:
        tasks[name] = scene.task(engine, prompt, calls)
        describe(name, tasks[name])
    ollama, first, second, long = tasks.values()
    busy = long.reading.seconds + long.writing.seconds
    speed = long.writing.tokens / long.writing.seconds
    limit = writing_limit(scene.model, long.done["usage"]["input_tokens"] // long.replies)
    rows = [
        ("One read, second use", speed_up(ollama, second), "8"),
        ("One read, first use", speed_up(ollama, first), "2.5"),
        ("Not reading or writing", f"{1 - busy / long.seconds_when_loaded:.1%}", "5%"),
        ("The same, with the model's loading", f"{1 - busy / long.seconds:.1%}", ""),
        ("Guided writing", f"{speed / limit:.0%} of {limit:.1f} tokens a second", "90%"),
    ]
    print("\n| Work | Measured | Target |\n|---|---|---|")
    for row in rows:
        print("|", " | ".join(row), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("--flags", default="", help="more flags for llama-server, to try them")
    parser.add_argument(
        "--baseline", type=Path, default=BUILD / "bin/tenon", help="the tenon that runs on Ollama"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tenon-bench-") as base:
        measure(
            Scene(
                Path(base), arguments.model.resolve(), arguments.flags, arguments.baseline.resolve()
            )
        )


if __name__ == "__main__":
    main()
