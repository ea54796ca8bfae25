"""What the screen shows."""

import re

import pytest
from support.model_server import Partial
from support.program import exit_code
from support.screen import CTRL_O, ESC, Terminal
from support.streams import Reply, call

pytestmark = pytest.mark.threads

ANSWER = """# Title
Some **bold**, *slanted* and `coded` words, and a [link](http://a.test).

- one
  - inner
3. three

```py
def f(*a, **b):  # not *markup*
```

| 名称 | Count |
|---|--:|
| 苹果😀 | 7 |
| pear | 1200 |
"""
SHOWN = """Title
Some bold, slanted and coded words, and a link (http://a.test).

• one
  • inner
3. three

def f(*a, **b):  # not *markup*

名称   │ Count
───────┼──────
苹果😀 │     7
pear   │  1200
"""


def test_markdown_and_reasoning(tenon, model):
    model.says(Reply(ANSWER, reasoning="Pondering."))
    terminal = Terminal(tenon).enters("Go.")
    assert f"> Go.\nPondering.\n{SHOWN}" in terminal.text
    assert (
        terminal.look_of("Title").bold
        and terminal.look_of("bold").bold
        and not terminal.look_of("Some").bold
    )
    assert terminal.look_of("slanted").italics and terminal.look_of("coded").fg == "cyan"
    assert "\x1b[0;2mPondering." in terminal.raw and "\x1b[?1049" not in terminal.raw


def test_a_task_has_a_line_for_each_call_a_diff_and_a_closing_line(tenon, model):
    tenon.write("a.txt", "one\ntwo\n")
    model.says(call("edit_file", path="a.txt", old_text="two", new_text="2"))
    model.says(call("bash", command="mkdir d; touch d/b; echo why; exit 3"), "Done.")
    terminal = Terminal(tenon, "--mode", "auto", "--context-window", "10000").enters("Go.")
    assert re.search(
        r"\n✓ edit_file a.txt  \d+ ms\n  @@.*\n   one\n  -two\n  \+2\n✗ bash mkdir", terminal.text
    )
    assert (terminal.look_of("-two").fg, terminal.look_of("+2").fg) == ("red", "green")
    assert re.search(
        r"  why\nDone.\nwarning: The last run of this command failed: [^·]*\n"
        r"3 steps · 300 tokens in, 40% cached · 30 out "
        r"· context \d+% · 2 files changed",
        terminal.text,
    )


def test_a_command_shows_its_latest_output_while_it_runs(tenon, model):
    command = "seq 100; sleep 0.05; echo the end; until [ -e go ]; do sleep 0.02; done"
    model.says(call("bash", command=command), "Done.")
    terminal = Terminal(tenon, "--mode", "auto", columns=120).at_prompt().types("Go.\r")
    terminal.until(
        lambda: re.search(
            r"[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] bash seq.* \d+ s.*\n  97\n  98\n  99\n  100\n  the end$", terminal.text
        )
    )
    tenon.write("go")
    assert "s\n  99\n  100\n  the end\nDone." in terminal.sees("Done.").text


def test_a_long_answer_stays_in_the_scrollback_once(tenon, model):
    model.says("".join(f"line {n}\n" for n in range(300)))
    lines = Terminal(tenon, rows=10).enters("Go.").lines
    assert [line for line in lines if line.startswith("line")] == [f"line {n}" for n in range(300)]


HOSTILE = "a\x1b[2J\x1b]0;t\x07b\rc\u202ed\x9b"


def test_control_sequences_are_shown_wherever_they_come_from(tenon, model):
    tenon.write("a", f"{HOSTILE}\n")
    table = f"| {HOSTILE} | b |\n|-|-|\n| &#27;[2J | c |\n"
    model.says(
        Reply(
            f"{HOSTILE}\n```\n{HOSTILE}\n```\n{table}",
            [("bash", {"command": f"cat a; exit 1 # {HOSTILE}"})],
            HOSTILE,
        )
    )
    model.says(call("todo", items=[{"text": HOSTILE, "status": "done"}]), "Done.")
    terminal = Terminal(tenon, columns=200).at_prompt().types("Go.\r").sees("(y/N)")
    assert r"exit 1 # a\x1b[2J\x1b]0;t\x07b\x0dc\u202ed\u009b" in terminal.text
    terminal.types("y\r").sees("Done.").enters("!cat a")
    assert not re.search("\x1b\\[2J|\x1b](?!2;tenon: )|\x07b|\u202e|\x9b|b\rc", terminal.raw)
    assert terminal.text.count(r"b\x0dc\u202ed") >= 6
    assert terminal.text.count(r"c\u202ed") >= 7  # A command's result has only its last frame.


def test_no_color(tenon, model):
    model.says(ANSWER)
    terminal = Terminal(tenon, env={"NO_COLOR": "1"}).enters("Go.")
    assert SHOWN in terminal.text and not re.search(r"\x1b\[[\d;]*m", terminal.raw)


def test_a_dumb_terminal_gets_no_control_sequence(tenon, model):
    model.says(call("bash", command="sleep 1"), "**Done.**")
    terminal = (
        Terminal(tenon, "--mode", "auto", env={"TERM": "dumb"}).enters("Go.").enters("/status")
    )
    assert "**Done.**" in terminal.text and "\x1b" not in terminal.raw


def test_forty_columns(tenon, model):
    prose = "这是一段很长的中文，用来检查换行是否正确。" * 3
    table = "| Name | Meaning |\n|-|-|\n| first | " + "many words " * 6 + "|\n"
    model.says(call("path_info", path="folder/" * 12), f"- {'word ' * 12}\n\n{prose}\n\n{table}")
    terminal = Terminal(tenon, columns=40).enters("Go.")
    assert re.search(r"\n✓ path_info folder/.*…  \d+ ms\n• (word ){6}word\n  word", terminal.text)
    assert prose in terminal.text.replace("\n", "") and not re.search("\n[，。]", terminal.text)
    assert {line.index("│") for line in terminal.lines if "│" in line} == {6}
    assert not any(row[39:] and row[39].data != " " for row in terminal.rows())


def test_a_resize_at_work_and_at_the_prompt(tenon, model):
    model.says(Partial(Reply("Kept line.\n" + "word " * 30), 40, hang=True))
    terminal = Terminal(tenon).at_prompt().types("Go.\r").sees("word " * 14)
    terminal.resize(40)
    terminal.until(lambda: "word " * 9 not in terminal.text).types(ESC).sees("Interrupted.")
    assert terminal.text.count("Kept line.") == 1 and "Writing" not in terminal.text
    terminal.at_prompt().types("abc").at_prompt("abc").resize(31)
    terminal.types("d" * 30 + "\x01").until(
        lambda: terminal.text.endswith("\nddddd") and terminal.screen.cursor.x == 2
    )
    assert exit_code(terminal.types("\x0b/quit\r").child) == 0


def test_what_only_looks_like_markup_is_kept(tenon, model):
    literal = "See __init__.py, 2*3*4, **/*.py and **/*.js\n    # x = a*b*c\n"
    model.says(f"{literal}- ```sh\n  rm *.o *.a*\n  ```\n**End**")
    assert f"{literal}  rm *.o *.a*\nEnd" in Terminal(tenon).enters("Go.").text


@pytest.mark.parametrize("kind", ["xterm", "dumb"])
def test_a_key_that_streams_in_pieces_is_masked(tenon, model, kind):
    key = "sk-test-0123456789abcdefXYZ"
    model.says(Reply(f"It is {key}, or sk", reasoning=key))
    terminal = Terminal(tenon, env={"TERM": kind, "LLM_API_KEY": key}).enters("Go.")
    assert "0123" not in terminal.raw and ", or sk" in terminal.text


def test_a_failed_command_keeps_the_cause_and_ctrl_o_shows_all(tenon, model):
    command = "seq 40; echo 'a.c:3: error: no x'; seq 41 80; exit 2"
    model.says(call("bash", command=command), "Done.")
    terminal = Terminal(tenon, "--mode", "auto").enters("Go.")
    assert "exit code 2.\n  …\n  a.c:3: error: no x\n  …\n  78\n  79\n  80\nDone." in terminal.text
    terminal.types("ab\x1b[D" + CTRL_O).sees("\n39\n40\na.c:3").types("c").at_prompt("acb")


def test_a_changed_line_is_not_taken_for_the_header_of_a_diff(tenon, model):
    tenon.write("a.txt", "-- old\n")
    model.says(call("write_file", path="a.txt", content="++ new\n"))
    terminal = Terminal(tenon, "Go now.").sees("(y/N)")
    assert (terminal.look_of("--- old").fg, terminal.look_of("+++ new").fg) == ("red", "green")


def test_a_question_names_its_file_under_a_long_diff(tenon, model):
    model.says(call("write_file", path="src/长.txt", content="line\n" * 100))
    terminal = Terminal(tenon, "Go now.", columns=40, rows=16).sees("(y/N)")
    assert "write_file src/长.txt" in terminal.lines[-16:]


@pytest.mark.parametrize(
    ("flags", "program", "sign"),
    [([], "", "\a"), ([], "WezTerm", "\x1b]9;tenon: needs an answer"), (["--bell", "off"], "", "")],
)
def test_the_title_has_the_state_and_a_question_rings(tenon, model, flags, program, sign):
    model.says("One.", call("write_file", path="a", content=""), "Done.")
    terminal = Terminal(tenon, *flags, env={"TERM_PROGRAM": program}).enters("Go.")
    assert terminal.screen.title.startswith("tenon: ready") and "\a" not in terminal.raw
    terminal.types("More.\r").sees("(y/N)")
    assert "tenon: working" in terminal.raw and "needs an answer" in terminal.screen.title
    assert sign in terminal.raw and ("\a" in terminal.raw) == bool(sign)


@pytest.mark.slow
def test_a_long_task_rings_at_its_end(tenon, model):
    model.says(call("bash", command="sleep 10"), "Done.")
    assert Terminal(tenon, "--mode", "auto").enters("Go.").raw.count("\a") == 1


@pytest.mark.parametrize("has_bat", [True, False])
def test_code_and_diffs_have_syntax_colours(tenon, model, has_bat):
    tenon.write("a.py", "import os\n")
    model.says(call("edit_file", path="a.py", old_text="import os", new_text="return x"))
    model.says("```python\nclass A: pass\n```\n```nosuch\nwhile 1\n```")
    terminal = Terminal(tenon, "--mode", "auto", env={} if has_bat else {"PATH": "/nowhere"})
    terminal.enters("Go.")
    looks = [
        terminal.look_of(words).fg for words in ("class", "return", "+return", "import", "while")
    ]
    assert looks == [*(["magenta"] * 2 if has_bat else ["cyan", "green"]), "green", "red", "cyan"]
