"""A tool that joins two other tools. The model sees none of the tickets."""

import csv
import io
import json

import tenon

EFFECTS = ["write"]


def export_open_tickets(path: str) -> str:
    """Save the number and title of each open ticket as CSV.

    Args:
        path: The file to write.
    """
    tickets = json.loads(tenon.call("list_tickets"))
    rows = [(ticket["number"], ticket["title"]) for ticket in tickets if ticket["state"] == "open"]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(rows)
    tenon.call("write_file", path=path, content=table.getvalue())
    return f"Saved {len(rows)} of {len(tickets)} tickets."
