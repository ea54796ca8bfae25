"""Helpers for the tests that run the real engine."""

import shutil
from pathlib import Path

from support.program import ROOT

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY_FOLDER = ROOT / "build/tiny-model"


def use_engine(tenon):
    tenon.timeout = 900
    if program := shutil.which("ollama"):
        tenon.env["PATH"] += f":{Path(program).parent}"


def blobs(tenon):
    """Every large file in the cache."""
    cache = tenon.home / ".cache"
    return [path for path in cache.rglob("*") if path.is_file() and path.stat().st_size > 1e5]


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
