"""Turns results into a table."""

import math
from collections import defaultdict
from statistics import mean
from typing import Any

MEANS = {  # By heading: the key of a result, and its format.
    "Seconds": ("seconds", ",.0f"),
    "Steps": ("steps", ".1f"),
    "Tokens sent": ("input_tokens", ",.0f"),
    "Tokens written": ("output_tokens", ",.0f"),
}
COLUMNS = ("Tasks", "Agent", "First try", "All tries", *MEANS)


def wilson_interval(solved: int, count: int) -> tuple[float, float]:
    """At 95%."""
    z = 1.96
    middle = solved + z * z / 2
    spread = z * math.sqrt(solved * (count - solved) / count + z * z / 4)
    return max(0, (middle - spread) / (count + z * z)), (middle + spread) / (count + z * z)


def score(solved: int, count: int) -> str:
    low, high = wilson_interval(solved, count)
    return f"{solved} of {count} ({low:.0%} to {high:.0%})"


def table(results: list[dict[str, Any]]) -> str:
    groups = defaultdict(list)
    for row in results:
        groups[row["set"], row["agent"]].append(row)
    lines = [COLUMNS, ("---",) * len(COLUMNS)]
    for names, rows in sorted(groups.items()):
        tries = [row["tries"] for row in rows if row["solved"]]
        means = (format(mean(row[key] for row in rows), form) for key, form in MEANS.values())
        scores = (score(tries.count(1), len(rows)), score(len(tries), len(rows)))
        lines.append((*names, *scores, *means))
    text = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    false_claims = sum(row["claims_pass"] and not row["solved"] for row in results)
    return f"{text}\nRuns that ended with exit code 0 and failed their check: {false_claims}"
