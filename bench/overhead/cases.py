"""The workloads that are measured. Each call of a case adds one set of samples."""

import os
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from overhead.agents import ROOT, Agent, Tenon, timed
from overhead.model import Model
from overhead.replies import Call

FLOOR = "floor"
FLOOR_PROGRAM = ROOT / "build/bin/floor"
LINUX = ROOT / "build/bench/linux"
IN_LINUX = ("--workspace", str(LINUX))  # Otherwise tenon would find its own repository above it.
WHOLE_HISTORY = ("--context-window", "100000000")  # Prevents compaction.
PEAK_MEMORY = ("/usr/bin/time", "--format=%M")
NEAR = 20  # How many of the first or last steps are sampled.


class Bench:
    """The agents, a folder to work in, and the samples by workload and agent."""

    def __init__(self, folder: Path, peers: Sequence[type[Agent]]) -> None:
        self.folder = folder
        self.tenon = Tenon(folder / "homes/tenon")
        self.agents = [self.tenon, *(peer(folder / "homes" / peer.__name__) for peer in peers)]
        self.samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, work: str, who: str, *values: float) -> None:
        self.samples[work][who].append(statistics.median(values))

    def workspace(self, name: str, fill: Callable[[Path], None] | None = None) -> Path:
        path = self.folder / name
        if not path.exists():
            path.mkdir()
            if fill:
                fill(path)
                os.sync()
                time.sleep(3)  # tenon and git both reread a file whose timestamp is recent.
        return path

    def floor(self, *arguments: object) -> list[float]:
        return [*map(float, timed([FLOOR_PROGRAM, *arguments], self.folder).out.split())]


def one_answer(bench: Bench) -> None:
    workspace, request = bench.workspace("empty"), bench.folder / "request.json"
    times = defaultdict(list)
    for _ in range(7):
        for agent in bench.agents:
            with Model(keeps_bodies=True) as model:
                times[agent.name].append(agent.run(model.url, workspace).seconds)
            if agent is bench.tenon:
                request.write_bytes(model.exchanges[0].body)
        with Model() as model:
            url = f"{model.url}/v1/chat/completions"
            post = ["curl", "--silent", "--fail", "--data-binary", f"@{request}", url]
            times[FLOOR].append(timed(post, workspace).seconds)
    for who, values in times.items():
        bench.add("answer", who, *values)


def fill_with_texts(workspace: Path) -> None:
    for number in range(3000):
        lines = (f'    total += weigh("item {number}.{line}", scale=0.5)\n' for line in range(60))
        (workspace / f"{number}.py").write_text("".join(lines)[:2048])


def reads(bench: Bench, agent: Agent, count: int) -> tuple[Path, list[Call]]:
    workspace = bench.workspace("texts", fill_with_texts)
    numbers = (step % 3000 for step in range(count))
    return workspace, [agent.read(workspace / f"{n}.py", f"item {n}.40") for n in numbers]


def megabytes(errors: str) -> float:
    return int(errors.split()[-1]) * 1024 / 1e6


def reading_steps(bench: Bench) -> None:
    def add_steps(who: str, model: Model) -> None:
        bench.add("first reads", who, *model.steps()[:NEAR])
        bench.add("last reads", who, *model.steps()[-NEAR:])

    for agent in bench.agents:
        workspace, calls = reads(bench, agent, 300)
        flags = WHOLE_HISTORY if agent is bench.tenon else ()
        with Model(calls, keeps_bodies=agent is bench.tenon) as model:
            ran = agent.run(model.url, workspace, *flags, under=PEAK_MEMORY)
        add_steps(agent.name, model)
        bench.add("memory", agent.name, megabytes(ran.err))
        if agent is bench.tenon:
            bench.add("history", agent.name, model.exchanges[-1].size / 1e6)
            requests = bench.folder / "requests"
            requests.write_bytes(b"\n".join(exchange.body for exchange in model.exchanges))
            with Model(calls, keeps_bodies=True) as model:
                bench.floor("resend", f"{model.url}/v1/chat/completions", requests)
            add_steps(FLOOR, model)
            requests.unlink()


def long_task(bench: Bench) -> None:
    workspace, calls = reads(bench, bench.tenon, 3000)
    with Model(calls) as model:
        ran = bench.tenon.run(model.url, workspace, *WHOLE_HISTORY, under=PEAK_MEMORY)
    model.steps()
    bench.add("long memory", Tenon.name, megabytes(ran.err))
    bench.add("long history", Tenon.name, model.exchanges[-1].size / 1e6)


def fill_with_tree(workspace: Path) -> None:
    for number in range(30_000):
        folder = workspace / f"part{number // 1000}" / f"unit{number // 10}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number}.txt").write_text(f"{number}\n")


def echoes(agent: Agent, count: int) -> list[Call]:
    return [agent.shell(f"echo said {n}''times", f"said {n}times") for n in range(count)]


def echo_steps(bench: Bench) -> None:
    places = {
        "echo": bench.workspace("empty"),
        "tree echo": bench.workspace("tree", fill_with_tree),
    }
    for agent in bench.agents:
        for work, workspace in places.items():
            os.sync()
            with Model(echoes(agent, 40)) as model:
                agent.run(model.url, workspace)
            bench.add(work, agent.name, *model.steps())
    os.sync()
    bench.add("echo", FLOOR, *bench.floor("echo", 40))
    bench.add("sync", FLOOR, *bench.floor("sync", 40, "synced"))


def fill_with_folders(workspace: Path) -> None:
    for number in range(30_000):
        (workspace / f"part{number // 100}" / f"unit{number}").mkdir(parents=True)


def folder_steps(bench: Bench) -> None:
    """Each command's folder is noticed in the next step, so the two kinds run separately."""
    workspace = bench.workspace("folders", fill_with_folders)
    for work, target in {"new folder": "made{}", "no folder": "."}.items():
        calls = [
            bench.tenon.shell(f"mkdir -p {target.format(n)}; echo did {n}''times", f"did {n}times")
            for n in range(40)
        ]
        os.sync()
        with Model(calls) as model:
            bench.tenon.run(model.url, workspace)
        bench.add(work, Tenon.name, *model.steps())
    for folder in workspace.glob("made*"):
        folder.rmdir()


def search(bench: Bench) -> None:
    rare, common = "tcp_slow_start_after_idle", "return"
    with Model(
        [
            Call("search_files", {"query": rare}, "sysctl_net_ipv4.c"),
            Call("search_files", {"query": common}, "there are more matches"),
        ]
    ) as model:
        bare = ["rg", "--hidden", "--no-require-git", "--line-number", "--fixed-strings", rare]
        timed(bare, LINUX)  # Fills the page cache.
        bench.tenon.run(model.url, LINUX, *IN_LINUX)
    bench.add("search", Tenon.name, model.steps()[0])
    bench.add("cut search", Tenon.name, model.steps()[1])
    bench.add("search", FLOOR, timed(bare, LINUX).seconds)


def start_in_repository(bench: Bench, tenon: Tenon, repository: Path) -> None:
    starts, commands = [], []
    own = shutil.move(repository, LINUX / ".git")
    try:
        for _ in range(5):
            with Model(echoes(tenon, 1)) as model:
                started = tenon.run(model.url, LINUX, *IN_LINUX).started
            starts.append(model.exchanges[0].received - started)
            commands.append(model.steps()[0])
    finally:
        shutil.rmtree(own)
    bench.add("repository start", Tenon.name, *starts)
    bench.add("repository command", Tenon.name, *commands)


def look_at_linux(bench: Bench) -> None:
    def git(*arguments: str) -> float:
        places = ["--git-dir", repository, "--work-tree", LINUX]
        return timed(["git", "-c", "gc.auto=0", *places, *arguments], LINUX).seconds

    def first_command() -> tuple[float, str]:
        with Model(echoes(tenon, 1)) as model:
            out = tenon.run(model.url, LINUX, "--json", *IN_LINUX).out
        return model.steps()[0], out

    tenon, repository = Tenon(bench.folder / "homes/linux"), bench.folder / "linux.git"
    git("init")
    bench.add("first look", FLOOR, git("add", "-A"))
    git("-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-qm", "All")
    os.sync()
    seconds, events = first_command()
    if '"type":"progress"' not in events:
        raise RuntimeError("The first scan showed no progress.")
    bench.add("first look", Tenon.name, seconds)
    os.sync()
    bench.add("later look", FLOOR, *(git("status") for _ in range(5)))
    bench.add("later look", Tenon.name, *(first_command()[0] for _ in range(5)))
    start_in_repository(bench, tenon, repository)
    shutil.rmtree(tenon.home)


def resume(bench: Bench) -> None:
    tenon = Tenon(bench.folder / "homes/resume")
    workspace, calls = reads(bench, tenon, 10_000)
    with Model(calls) as model:
        tenon.run(model.url, workspace)
    model.steps()
    (journal,) = tenon.home.rglob("sessions/*.jsonl")
    for _ in range(3):
        with Model() as model:
            started = tenon.run(model.url, workspace, "--continue").started
        bench.add("resume", Tenon.name, model.exchanges[0].received - started)
        bench.add("resume", FLOOR, *bench.floor("parse", journal))
    shutil.rmtree(tenon.home)
