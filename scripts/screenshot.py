"""Runs a real task in a terminal, and draws the screen as docs/screenshot.svg for the README.

The task was chosen because SmolLM3-3B fails its first attempt. Later attempts are random.
It uses the model that the LLM_ variables name:
    LLM_MODEL_ID=PATH/model.gguf build/venv/bin/python scripts/screenshot.py
"""

import io
import os
import tempfile
from html import escape
from itertools import groupby
from pathlib import Path

import pexpect
import pyte

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = 84
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 19, 14
COLOURS = {"red": "#f47067", "green": "#6bc46d", "cyan": "#56d4dd", "brown": "#daaa3f"}
DIM = "magenta"  # pyte has no dim text, so it gets a colour that tenon does not use.
TASK = "Fix to_cents() in price.py: it must return an exact int."
FILES = {
    "price.py": "def to_cents(price):\n    return price * 100\n",
    "test_price.py": """from price import to_cents

def test_cents():
    assert repr(to_cents(19.99)) == "1999"
""",
}


def converse(home: Path) -> str:
    """All that tenon printed."""
    workspace = home / "shop"
    workspace.mkdir()
    for name, content in FILES.items():
        (workspace / name).write_text(content)
    env = {name: value for name, value in os.environ.items() if name.startswith("LLM_")}
    env |= {"HOME": str(home), "PATH": "/usr/bin:/bin", "TERM": "xterm"}
    child = pexpect.spawn(
        str(ROOT / "build/bin/tenon"),
        ["--mode", "auto", "--check", "pytest -q --tb=no", "--attempts", "3"],
        cwd=workspace,
        env=env,
        encoding="utf-8",
        timeout=900,
        dimensions=(60, COLUMNS),
    )
    child.logfile_read = printed = io.StringIO()
    child.expect(">")
    child.send(TASK)
    child.expect(pexpect.TIMEOUT, timeout=1)  # Otherwise Enter would be part of a paste.
    child.send("\r")
    child.expect(r"files? changed")
    child.expect(pexpect.TIMEOUT, timeout=1)
    child.close(force=True)
    return printed.getvalue().replace(str(home), "~")


def svg_of(printed: str) -> str:
    screen = pyte.Screen(COLUMNS, 60)
    pyte.Stream(screen).feed(printed.replace("\x1b[0;2m", "\x1b[0;35m"))
    parts = []
    for y in range(screen.cursor.y + 1):
        cells = [(x, screen.buffer[y][x]) for x in range(len(screen.display[y].rstrip()))]
        for colour, group in groupby(cells, key=lambda item: item[1].fg):
            run = list(group)
            fill = "#8b949e" if colour == DIM else COLOURS.get(colour, "#e6edf3")
            place = (
                f'x="{MARGIN + run[0][0] * CELL_WIDTH:.0f}" y="{MARGIN + (y + 1) * CELL_HEIGHT}"'
            )
            words = escape("".join(cell.data for _, cell in run))
            parts.append(f'<text {place} fill="{fill}">{words}</text>\n')
    width = 2 * MARGIN + COLUMNS * CELL_WIDTH
    height = 3 * MARGIN + (screen.cursor.y + 1) * CELL_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        'font-family="Menlo, DejaVu Sans Mono, monospace" font-size="14" xml:space="preserve">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#161b22"/>\n{"".join(parts)}</svg>\n'
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (ROOT / "docs/screenshot.svg").write_text(svg_of(converse(Path(folder))))
