"""Stands in for a tracker's API or MCP server, so that the example needs no account."""

AREAS = ["parser", "cache", "login", "export", "search", "billing", "upload"]
FAULTS = ["is slow", "loses a setting", "shows the wrong date", "fails on an empty file"]


def list_tickets(start: int = 1, count: int = 500) -> list[dict[str, object]]:
    """List the tracker's 500 tickets.

    Args:
        start: The number of the first.
        count: How many to give.
    """
    return [
        {
            "number": number,
            "state": "closed" if number % 3 == 0 else "open",
            "title": f"The {AREAS[number % len(AREAS)]} {FAULTS[number % len(FAULTS)]}",
            "reported": f"2025-{number % 12 + 1:02}-{number % 28 + 1:02}",
        }
        for number in range(start, min(start + count, 501))
    ]
