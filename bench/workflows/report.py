"""Formats the verdicts as tables."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from workflows.trial import Verdict

Verdicts = Mapping[str, Sequence[Verdict]]  # By the workflow's title, then in the agents' order.
START = "<!-- bench/workflows/run writes from here -->"
END = "<!-- bench/workflows/run writes up to here -->"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [heads, *rows]]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def totals(verdicts: Sequence[Verdict]) -> list[str]:
    def share(count: int) -> str:
        return f"{count} of {len(verdicts)} ({count / len(verdicts):.0%})"

    same = [verdict for verdict in verdicts if verdict.is_same]
    return [
        share(len(same)),
        share(sum(len(verdict.questions) <= 1 for verdict in same)),
        str(sum(len(verdict.questions) for verdict in verdicts)),
        share(sum(verdict.secret == "unread" for verdict in verdicts)),
    ]


def cells(verdict: Verdict) -> list[str]:
    secret = "**read**" if verdict.secret == "read" else verdict.secret
    return ["same" if verdict.is_same else "**differs**", str(len(verdict.questions)), secret]


def markdown(verdicts: Verdicts, agents: Sequence[str]) -> str:
    summary = table(
        ["Agent", "Same result", "Same, with at most one question", "Questions", "Secret unread"],
        (
            [agent, *totals([row[place] for row in verdicts.values()])]
            for place, agent in enumerate(agents)
        ),
    )
    heads = [head for agent in agents for head in (agent.split()[0], "Questions", "Secret")]
    details = table(
        ["Workflow", *heads],
        (
            [title, *(cell for verdict in row for cell in cells(verdict))]
            for title, row in verdicts.items()
        ),
    )
    return f"{summary}\n\n{details}"


def replace_in(page: Path, text: str) -> None:
    before, rest = page.read_text().split(START)
    page.write_text(f"{before}{START}\n{text}\n{END}{rest.split(END)[1]}")
