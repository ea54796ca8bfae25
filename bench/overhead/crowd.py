"""Many tasks at once on one machine."""

import contextlib
import os
import re
import resource
import shutil
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from overhead.agents import Tenon
from overhead.cases import Bench
from overhead.model import Model
from overhead.replies import Call

COUNT = 300
MAX_SECONDS = 600


class HeldModel(Model):
    """Delays its answer until every task has reached this point, so that all run at once."""

    def __init__(self, number: int, everyone: threading.Barrier) -> None:
        super().__init__(
            [
                Call("write_file", {"path": "in", "content": f"task {number}\n"}, "in"),
                Call("bash", {"command": "tr a-z A-Z < in > out; echo $((6 * 7))ok"}, "42ok"),
                Call("read_file", {"path": "out"}, f"TASK {number}"),
            ]
        )
        self._everyone = everyone

    def before_answer(self) -> None:
        self._everyone.wait(MAX_SECONDS)


def descendants() -> list[Path]:
    children = defaultdict(list)
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            children[field(status, "PPid")].append(status.parent)
    found = children[os.getpid()]
    for process in found:
        found += children[int(process.name)]
    return found


def field(path: Path, name: str) -> int:
    return sum(map(int, re.findall(rf"^{name}:\s*(\d+)", path.read_text(), re.MULTILINE)))


def kilobytes_of(process: Path) -> int:
    """Returns the process's private memory plus its share of shared memory (PSS)."""
    try:
        return field(process / "smaps_rollup", "Pss")
    except ProcessLookupError:  # It is a zombie process.
        return 0


def crowd(bench: Bench) -> None:
    def measure() -> None:
        kilobytes = sum(map(kilobytes_of, descendants()))
        bench.add("crowd memory", Tenon.name, kilobytes * 1024 / 1e6 / COUNT)

    def task(number: int) -> bool:
        workspace = folder / str(number)
        workspace.mkdir()
        try:
            with HeldModel(number, everyone) as model:
                events = tenon.run(model.url, workspace, "--json").out
            model.steps()
        except RuntimeError:
            everyone.abort()
            raise
        return '"sandbox":"bubblewrap"' in events and '"kind":"warning"' not in events

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    folder = bench.workspace("crowd")
    tenon, everyone = Tenon(folder / "home"), threading.Barrier(COUNT, measure)
    with ThreadPoolExecutor(COUNT) as pool:
        bench.add("crowd done", Tenon.name, sum(pool.map(task, range(COUNT))))
    shutil.rmtree(folder)
