"""A conversation on a pseudo-terminal, read as a person would read it."""

import contextlib
import time

import pexpect
import pyte

UP, LEFT, ESC, CTRL_C, CTRL_D, CTRL_R = "\x1b[A", "\x1b[D", "\x1b", "\x03", "\x04", "\x12"
DOWN, BACK_TAB, CTRL_G, CTRL_O = "\x1b[B", "\x1b[Z", "\x07", "\x0f"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def talk(tenon, *lines, flags=()):
    """A conversation through a pipe. Returns what tenon itself said."""
    run = tenon(*flags, stdin="".join(f"{line}\n" for line in lines))
    assert run.code == 0, run.err
    return run.err


def script(tenon, text):
    path = tenon.outside / "my editor"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


class Terminal:
    def __init__(self, tenon, *args, columns=80, rows=30, env=None, **options):
        env = {"TERM": "xterm-256color", **(env or {})}
        self.child = tenon.terminal(*args, env=env, dimensions=(rows, columns), **options)
        self.screen = pyte.HistoryScreen(columns, rows, history=10_000)
        self.stream = pyte.Stream(self.screen)
        self.raw = ""
        self.timeout = tenon.timeout / 3

    def rows(self):
        """Those that have scrolled away, too."""
        buffers = [
            *self.screen.history.top,
            *(self.screen.buffer[y] for y in range(self.screen.lines)),
        ]
        return [[row[x] for x in range(max(row, default=-1) + 1)] for row in buffers]

    @property
    def lines(self):
        return ["".join(cell.data for cell in row).rstrip() for row in self.rows()]

    @property
    def text(self):
        return "\n".join(self.lines).rstrip()

    @property
    def status(self):
        """The row above the prompt."""
        return self.text.split("\n")[-2]

    def look_of(self, words):
        """The cell at which they last start."""
        for row in reversed(self.rows()):
            cells = [cell for cell in row if cell.data]
            if (at := "".join(cell.data for cell in cells).find(words)) >= 0:
                return cells[at]
        raise AssertionError(f"no {words!r} in\n{self.text}")

    def until(self, condition):
        deadline = time.monotonic() + self.timeout
        while not condition():
            assert time.monotonic() < deadline, f"The screen stayed at:\n{self.text}"
            with contextlib.suppress(pexpect.TIMEOUT, pexpect.EOF):
                while time.monotonic() < deadline:
                    data = self.child.read_nonblocking(65536, 0.02)
                    self.raw += data
                    self.stream.feed(data)
        return self

    def sees(self, words):
        return self.until(lambda: words in self.text)

    def at_prompt(self, draft=""):
        return self.until(lambda: self.text.endswith(f"\n> {draft}".rstrip()))

    def types(self, keys):
        self.child.send(keys)
        return self

    def enters(self, line):
        """At the prompt, and waits for the next one."""
        count = self.at_prompt().text.count("\n>")
        self.types(line + "\r")
        return self.until(lambda: self.text.count("\n>") > count).at_prompt()

    def resize(self, columns):
        self.screen.resize(columns=columns)
        self.child.setwinsize(self.screen.lines, columns)
