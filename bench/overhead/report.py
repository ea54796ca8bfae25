"""Formats the measurements as a table and as a chart."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from overhead.agents import ClaudeCode, Codex, Tenon
from overhead.cases import FLOOR
from overhead.crowd import COUNT

Figures = dict[str, dict[str, float]]  # By workload, then by agent.
PEERS = (Codex.name, ClaudeCode.name)
START, END = "<!-- bench/overhead/run writes from here -->", "<!-- to here -->"


@dataclass
class Row:
    work: str
    title: str
    floor: str
    most: float  # The target, as a multiple of the baseline.
    floor_from: tuple[str, str] | None = None  # Another workload and agent as the baseline.


ROWS = [
    Row("answer", "One answer, start to exit", "`curl`", 1),
    Row("first reads", "Read 2 KB, near step 1", "resend", 3),
    Row("last reads", "Read 2 KB, near step 300", "resend", 3),
    Row("echo", "`echo`", "`bash -c`", 2.5),
    Row("tree echo", "`echo` among 30,000 files", "tenon, no files", 3, ("echo", Tenon.name)),
    Row(
        "new folder",
        "`mkdir` among 30,000 folders",
        "tenon, no new folder",
        2,
        ("no folder", Tenon.name),
    ),
    Row("search", "Search Linux", "`rg`", 1.2),
    Row("first look", "First command in Linux, not yet indexed", "`git add -A`", 1),
    Row("later look", "First command in Linux, already indexed", "`git status`", 1),
    Row("resume", "Resume 10,000 steps", "parse", 2),
]


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def table_row(row: Row, figures: Figures) -> str:
    times = figures[row.work]
    work, who = row.floor_from or (row.work, FLOOR)
    ours, floor = times[Tenon.name], figures[work][who]
    verdict = f"{row.most:g}" + ("" if ours / floor <= row.most else ", **missed**")
    peers = [
        f"{duration(times[peer])} ({times[peer] / ours:.0f}×)" if peer in times else ""
        for peer in PEERS
    ]
    cells = [duration(ours), f"{duration(floor)} ({row.floor})", f"{ours / floor:.2f}", verdict]
    return "| " + " | ".join([row.title, *cells, *peers]) + " |"


def remarks(figures: Figures) -> list[str]:
    ours = {work: values[Tenon.name] for work, values in figures.items() if Tenon.name in values}
    lines = []
    if "sync" in figures:
        lines.append(f"Syncing one line to this disk takes {duration(figures['sync'][FLOOR])}.")
    if "cut search" in ours:
        lines.append(f"A search of Linux that stops at 50 matches: {duration(ours['cut search'])}.")
    if "repository start" in ours:
        lines.append(
            f"If Linux is a git repository, the first request is sent after "
            f"{duration(ours['repository start'])}, because the sandbox's scan and `git status` "
            f"come first. The first command then takes {duration(ours['repository command'])}."
        )
    if "memory" in figures:
        peaks = ", ".join(f"{who} {peak:.0f} MB" for who, peak in figures["memory"].items())
        lines.append(f"Peak memory over 300 steps: {peaks}. The target is 25 MB.")
    if "memory" in ours and "long memory" in ours:
        growth = ours["long memory"] - ours["memory"]
        history = ours["long history"] - ours["history"]
        lines.append(
            f"Over 3,000 steps: {ours['long memory']:.0f} MB. That is "
            f"{ours['long memory'] / ours['memory']:.1f} times the memory for "
            f"{ours['long history'] / ours['history']:.1f} times the history, or "
            f"{growth / history:.1f} bytes for each extra byte of history."
        )
    if "crowd done" in ours:
        lines.append(
            f"{COUNT} tasks at once: {ours['crowd done']:.0f} done, each using "
            f"{ours['crowd memory']:.1f} MB with its sandbox."
        )
    return [f"- {line}" for line in lines]


def markdown(figures: Figures, versions: dict[str, str], rounds: int) -> str:
    heads = ["Work", "tenon", "Baseline", "Ratio", "Target", *PEERS]
    cores = len(os.sched_getaffinity(0))
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    return "\n".join(
        [
            "| " + " | ".join(heads) + " |",
            "|---" * len(heads) + "|",
            *(table_row(row, figures) for row in ROWS if row.work in figures),
            "",
            *remarks(figures),
            "",
            f"Medians of {rounds} runs on {' '.join([f'{cores} cores', *processor])}: "
            + ", ".join(f"{name} {version}" for name, version in versions.items())
            + ".",
        ]
    )


def replace_in(page: Path, text: str) -> None:
    before, rest = page.read_text().split(START)
    page.write_text(f"{before}{START}\n{text}\n{END}{rest.split(END)[1]}")


def draw(figures: Figures, path: Path) -> None:
    """Draws the workloads that every agent runs, on a logarithmic scale."""
    rows = [row for row in ROWS if Codex.name in figures[row.work]]
    colours = {FLOOR: "#999999", Tenon.name: "#0072b2", PEERS[0]: "#e69f00", PEERS[1]: "#cc79a7"}
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for place, (who, colour) in enumerate(colours.items()):
        times = {
            i: figures[row.work][who] for i, row in enumerate(rows) if who in figures[row.work]
        }
        places = [i + (place - 1.5) * 0.21 for i in times]
        bars = axes.barh(places, [t * 1000 for t in times.values()], 0.2, label=who, color=colour)
        axes.bar_label(bars, [duration(t) for t in times.values()], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [row.title.replace("`", "") for row in rows])
    axes.set(xscale="log", xlabel="Milliseconds of overhead, on a logarithmic scale")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(colours), frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tenon"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
