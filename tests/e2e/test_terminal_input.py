"""Typing: the editor, attachments, questions, and keys while the agent works."""

import os
import re
import signal
import termios

import pytest
from support.model_server import Partial
from support.program import exit_code, wait_until
from support.screen import (
    CTRL_C,
    CTRL_D,
    CTRL_G,
    CTRL_R,
    DOWN,
    ESC,
    LEFT,
    UP,
    Terminal,
    pasted,
    script,
)
from support.streams import Reply, call

pytestmark = pytest.mark.threads

WAITING = call("bash", command="touch began; until [ -e go ]; do sleep 0.02; done")


def last_prompt(model):
    return model.requests[-1].messages[-1]["content"].split("\n\n")[-1]


def test_the_cursor_is_right_in_chinese_and_emoji(tenon, model):
    model.says("Done.")
    terminal = Terminal(tenon, env={"LANG": "C"}).at_prompt()
    terminal.types("你好😀世界" + LEFT * 3).until(
        lambda: terminal.screen.cursor.x == 6 and "界" in terminal.text
    )
    terminal.types("\x7f们").at_prompt("你们😀世界").types("\r").sees("Done.")
    assert last_prompt(model) == "你们😀世界"


def test_history_outlasts_the_session_and_is_searched(tenon, model):
    model.says("One.", "Two.", "Three.")
    tenon.env["SOME_KEY"] = "sk-0123456789abcdef"
    first = Terminal(tenon).enters("找出 apples").enters("use sk-0123456789abcdef")
    assert exit_code(first.types(CTRL_D).child) == 0
    second = Terminal(tenon).at_prompt().types(UP).sees("> use ")
    assert "sk-0123" not in second.text
    second.types("\x15" + CTRL_R + "appl").sees("找出 apples").types("\r").sees("Three.")
    assert last_prompt(model) == "找出 apples"


@pytest.mark.parametrize(
    ("keys", "prompt"),
    [
        ("a\x1b\rb", "a\nb"),
        ("a\\\rb", "a\nb"),
        (pasted("a\r\tb\r/quit") + "!", "a\n\tb\n/quit!"),
        ("x " + pasted("line\r" * 500) + "y", "x " + "line\n" * 500 + "y"),
    ],
    ids=["Alt-Enter", "backslash", "a paste", "a long paste"],
)
def test_several_lines_stay_one_draft(tenon, model, keys, prompt):
    model.says("Done.")
    Terminal(tenon).at_prompt().types(keys + "\r").sees("Done.")
    assert [last_prompt(model)] == [prompt] * len(model.requests)


def test_ctrl_c_drops_the_draft(tenon, model):
    model.says("Done.")
    terminal = Terminal(tenon).at_prompt().types("junk").at_prompt("junk").types(CTRL_C)
    terminal.sees("Ctrl-D").enters("Go.")
    assert last_prompt(model) == "Go."


def test_tab_completes_commands_and_paths(tenon, model):
    for name in ("文档/设计 稿.md", "文档/说明.md", ".env", ".envoy"):
        tenon.write(name)
    terminal = Terminal(tenon).at_prompt()
    terminal.types("/sta\t").at_prompt("/status").types("\x15/re\t").sees("/reload  /redo  /resume")
    terminal.at_prompt("/re").types("\x15see @文\t设\t").at_prompt("see @文档/设计 稿.md")
    terminal.types("@.en\t").at_prompt("see @文档/设计 稿.md @.envoy")


def test_a_path_is_attached_through_the_usual_checks(tenon, model):
    for name in (
        "设计 稿.md",
        "docs/a.txt",
        ".env",
        "private.txt",
        "../outside/b.txt",
        "example.com",
    ):
        tenon.write(name, f"inside {name}")
    model.says("Done.")
    terminal = Terminal(tenon, "--deny", "read_file:private.txt", columns=200)
    terminal.enters(
        "看@设计 稿.md里，@docs, @.env @private.txt "
        "@../outside/b.txt @no/such.py me@example.com @all"
    )
    text = model.requests[0].text()
    assert re.findall(r"inside [^\\]+", text) == ["inside 设计 稿.md", "inside ../outside/b.txt"]
    assert "a.txt" in text
    assert text.index("You are in") < text.index("<attached") and terminal.text.count("✗") == 3


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [("y", "Created"), ("", "said no"), ("用 b.txt", "They said: 用 b.txt"), (CTRL_D, "said no")],
)
def test_a_question(tenon, model, typed, outcome):
    model.says(call("write_file", path="a", content="new\n"), "Done.")
    terminal = Terminal(tenon).at_prompt().types("Go.\r").sees("Allow write_file? (y/N)")
    assert (
        "always allow write_file in this session" in terminal.text
        and terminal.look_of("+new").fg == "green"
    )
    terminal.types(typed + "\r").sees("Done.")
    assert outcome in model.requests[1].results()[0]


def test_keys_typed_before_a_question_do_not_answer_it(tenon, model):
    model.says(WAITING, call("write_file", path="a", content=""), "Done.")
    terminal = Terminal(tenon, "--allow", "bash").at_prompt().types("Go.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types("y\r").sees("› y").types("y").sees("› y\n› y")
    tenon.write("go")
    terminal.sees("(y/N)").types("\r").sees("Done.").at_prompt("y")
    assert not tenon.has("a")


@pytest.mark.parametrize("key", [ESC, CTRL_C])
@pytest.mark.parametrize(
    ("step", "sign"),
    [
        (Partial(Reply("Slow words"), 3, hang=True), "Slow w"),
        (WAITING, "bash touch"),
        (call("write_file", path="a", content=""), "(y/N)"),
    ],
)
def test_an_interrupt(tenon, model, key, step, sign):
    model.says(step, "Next.")
    terminal = Terminal(tenon, "--allow", "bash").at_prompt().types("Go.\r").sees(sign)
    assert "Next." in terminal.types(key).sees("Interrupted.").enters("Again.").text


def test_what_is_typed_meanwhile_reaches_the_next_step(tenon, model):
    model.says(WAITING, "Done.")
    terminal = Terminal(tenon, "--mode", "auto").at_prompt().types("Go.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types("也改 Bx\x7f\r/mode\rhalf" + UP).sees("› half")
    tenon.write("go")
    terminal.sees("The mode is auto").at_prompt("half")
    assert last_prompt(model) == "也改 B" and len(model.requests) == 2


@pytest.mark.parametrize(
    "ending",
    [
        "/quit\r",
        CTRL_D,
        signal.SIGTERM,
        signal.SIGQUIT,
        signal.SIGSEGV,
        signal.SIGABRT,
        "at work",
        "no start",
    ],
)
def test_the_terminal_is_restored(tenon, model, ending):
    model.says(Partial(Reply("Slow words"), 3, hang=True))
    flags = "--resume none" if ending == "no start" else ""
    command = (
        f"sh -c 'ulimit -c 0; echo $$ > pid; exec {tenon.binary} {flags}'; echo ended; sleep 60"
    )
    # A sanitizer would report the signal that this test sends.
    ignore_it = "; ".join(f"export {x}SAN_OPTIONS=${x}SAN_OPTIONS:handle_segv=0" for x in "AT")
    command = f"{ignore_it}; {command}"
    terminal = Terminal(tenon, "-c", command, program="/bin/sh")
    if ending == "at work":
        terminal.at_prompt().types("Go.\r").sees("Slow w")
        ending = signal.SIGTERM
    elif ending != "no start":
        terminal.at_prompt()
    if isinstance(ending, signal.Signals):
        os.kill(int(tenon.read("pid")), ending)
    elif ending != "no start":
        terminal.types(ending)
    terminal.sees("ended")
    input_modes, _, _, local_modes, *_ = termios.tcgetattr(terminal.child.child_fd)
    assert (
        local_modes & termios.ICANON and local_modes & termios.ECHO and input_modes & termios.ICRNL
    )
    assert terminal.raw.rindex("?2004l") > terminal.raw.rindex("?2004h")


def test_a_sentence_under_way_does_not_end_in_an_answer(tenon, model):
    model.says(WAITING, call("write_file", path="a", content=""), "Done.")
    terminal = Terminal(tenon, "--allow", "bash").at_prompt().types("Go.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types("keep the dat").sees("› keep the dat")
    tenon.write("go")
    terminal.sees("(y/N) keep the dat").types("a\r").sees("Done.")
    assert not tenon.has("a") and "They said: keep the data" in model.requests[-1].results()[1]


def test_editing_at_the_start_of_a_wrapped_chinese_draft(tenon, model):
    draft = "x" + "中文" * 25
    terminal = Terminal(tenon).at_prompt().types(draft + "\x01yy\x7f")
    terminal.until(
        lambda: (
            terminal.text.replace("\n", "").endswith(f"> y{draft}")
            and terminal.screen.cursor.x == 3
        )
    )


@pytest.mark.parametrize("key", ["\n", "\x1b[13;2u", "\x1b[27;2;13~", "\x1bOM"])
def test_ctrl_j_and_shift_enter_start_a_line_also_at_work(tenon, model, key):
    model.says(WAITING, "Done.")
    terminal = Terminal(tenon, "--mode", "auto").at_prompt().types("a").at_prompt("a")
    terminal.types(key).types("b").at_prompt("a\nb").types("\r")
    wait_until(lambda: tenon.has("began"))
    assert last_prompt(model) == "a\nb"
    terminal.types(f"c{key}d\r").sees("› d")
    tenon.write("go")
    terminal.sees("Done.")
    assert last_prompt(model) == "c\nd"


@pytest.mark.parametrize("end", ["\r", "\n", "\r\n"])
@pytest.mark.parametrize("count", [2, 1500])
def test_a_paste_without_brackets_is_one_draft(tenon, model, end, count):
    lines = [f"第 {n}\t/quit" for n in range(count)]
    model.says("Done.")
    terminal = Terminal(tenon).at_prompt().types("".join(line + end for line in lines))
    terminal.sees(f"第 {count - 1}    /quit").types("\r").sees("Done.")
    assert len(model.requests) == 1 and last_prompt(model) == "\n".join(lines)


def test_ctrl_g_opens_the_editor_on_a_normal_terminal(tenon, model):
    editor = script(
        tenon, 'stty -a | grep -q " icanon" && printf "中文\\r\\n" >> "$1" && ! [ -e fail ]'
    )
    model.says("Done.")
    terminal = Terminal(tenon, env={"EDITOR": editor}).at_prompt().types("a" + CTRL_G)
    terminal.at_prompt("a\n中文")
    tenon.write("fail")
    terminal.types(CTRL_G).sees("unchanged").at_prompt("a\n中文").types("\r").sees("Done.")
    assert last_prompt(model) == "a\n中文"


def test_up_and_down_move_in_the_draft_before_the_history(tenon, model):
    model.says("One.", "Two.")
    terminal = Terminal(tenon, columns=40).enters("Earlier.")
    terminal.types(pasted("alpha " * 5 + "straddling\n中文中文")).sees(
        "alpha\nstraddling\n中文中文"
    )
    terminal.types(UP + "1" + UP + "2" + DOWN + DOWN + "3\r").sees("Two.")
    assert last_prompt(model) == "alpha a2lpha alpha alpha alpha straddli1ng\n中文中文3"
    terminal.at_prompt().types(UP * 4).at_prompt("Earlier.")


def test_at_finds_a_file_by_any_part_also_at_work(tenon, model):
    for name in ("src/core/Parser.py", "docs/old/parsers.md", "build/parser.o", "src/.env.parser"):
        tenon.write(name, f"inside {name}")
    tenon.write(".ignore", "build")
    model.says(WAITING, "Done.")
    terminal = Terminal(tenon, "--mode", "auto").at_prompt().types("@pars\t")
    terminal.sees("\nsrc/core/Parser.py  docs/old/parsers.md\n").types("\t\t")
    terminal.at_prompt("@docs/old/parsers.md").types("\x15Go.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types("see @ore/p\t").sees("› see @src/core/Parser.py").types("\r" + LEFT + "x").sees(
        "› x"
    )
    tenon.write("go")
    terminal.sees("Done.")
    assert "inside src/core/Parser.py" in model.requests[1].text()


@pytest.mark.parametrize("prompt", ["Say hello.", "你好", "hello"])
def test_a_prompt_as_an_argument(tenon, model, prompt):
    model.says("Done.")
    Terminal(tenon, prompt).sees(f"> {prompt}\nDone.").at_prompt()
    assert last_prompt(model) == prompt


def test_one_word_near_a_subcommand_is_no_prompt(tenon, model):
    terminal = Terminal(tenon, "docter").sees('Did you mean "doctor"?')
    assert exit_code(terminal.child) == 2
