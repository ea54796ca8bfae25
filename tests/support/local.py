"""Helpers for the tests that run the real engine."""

import shutil
from pathlib import Path

from support.program import ROOT, processes_with

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY_FOLDER = ROOT / "build/tiny-model"
LLAMA_SERVER = ROOT / "build/libexec/llama.cpp/bin/llama-server"


def use_engine(tenon, engine="llamacpp"):
    tenon.timeout = 900
    tenon.env["TENON_ENGINE"] = engine
    if program := shutil.which("ollama"):
        tenon.env["PATH"] += f":{Path(program).parent}"


def blobs(tenon):
    """Every large file in the cache that is no link and no saved state."""
    files = (path for path in (tenon.home / ".cache").rglob("*") if path.parent.name != "states")
    return [path for path in files if path.is_file() and path.lstat().st_size > 1e5]


def engine_processes(tenon):
    cache = tenon.env.get("XDG_CACHE_HOME", tenon.home / ".cache")
    return processes_with(f"HOME={cache}/tenon/", "environ")


class Served:
    """`tenon serve`, for the length of a `with` block."""

    def __init__(self, tenon, model, *flags):
        self.tenon = tenon
        self.process = tenon.start("serve", "-m", model, *flags)

    def __enter__(self):
        lines = [self.process.stdout.readline().decode().strip() for _ in range(2)]
        assert all(lines), self.process.stderr.read()
        self.env = dict(line.split("=", 1) for line in lines)
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.finished = self.tenon.finish(self.process)
