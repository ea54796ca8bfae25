"""A model's slips that would cost code or steps, and output that would waste its context."""

import unicodedata

import pytest
from support.scenes import own_tool, session, undo
from support.streams import call


def lines(count):
    return "".join(f"line {number}\n" for number in range(1, count + 1))


@pytest.mark.parametrize("comment", ["# ... rest unchanged", "// 其余代码保持不变"])
def test_a_placeholder_does_not_replace_code(tenon, comment):
    tenon.write("a.py", lines(150))
    short = f"line 1\n{comment}\nline 150\n"
    assert "edit_file" in tenon.fails("write_file", path="a.py", content=short)
    assert "left out" in tenon.fails("edit_file", path="a.py", old_text=lines(150), new_text=short)
    assert tenon.read("a.py").decode() == lines(150)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_lines_that_were_not_read_are_not_lost(tenon, line_end):
    tenon.write("a.txt", lines(3000).replace("\n", line_end))
    write = call("write_file", path="a.txt", content=lines(2000))
    edit = call("edit_file", path="a.txt", old_text="line 7\n", new_text="line 0\n")
    steps = [call("read_file", path="a.txt"), write, edit, write]
    results = session(tenon, *steps, call("read_file", path="a.txt", offset=2001), write)
    assert [result["outcome"] for result in results[1::2]] == ["failed", "failed", "executed"]
    assert "1000 lines" in results[1]["content"] and "offset=2001" in results[1]["content"]
    assert results[5]["content"] == "Replaced a.txt (2000 lines)."


def test_a_part_is_enough_if_the_rest_is_kept(tenon):
    tenon.write("a.txt", lines(30))
    write = call("write_file", path="a.txt", content=lines(30).removeprefix("line 1\n"))
    assert (
        session(tenon, call("read_file", path="a.txt", limit=2), write)[1]["outcome"] == "executed"
    )


def test_replacing_an_unread_file_says_what_was_lost_and_where_a_copy_is(tenon):
    tenon.write("a.txt", lines(150))
    out = tenon.ok("write_file", path="a.txt", content=lines(3))
    assert 'gone: 147 of 150. The first is "line 4"' in out
    assert tenon.ok("read_file", path=out.split()[-2]) == lines(150)
    out = tenon.ok("write_file", "--deny", "read_file:a.txt", path="a.txt", content="")
    assert "undo" in out and "line 1" not in out and "copy" not in out


@pytest.mark.parametrize(
    ("tool", "arguments", "real", "expected"),
    [
        ("Read", {"file_path": "a.txt"}, "read_file", "one"),
        ("readFile", {"filePath": "a.txt", "path": "a.txt"}, "read_file", "one"),
        ("Bash", {"cmd": "cat a.txt", "description": "Show it"}, "bash", "one"),
        ("Grep", {"pattern": "ONE", "-i": "true", "-n": True}, "search_files", "a.txt:1"),
        (
            "Edit",
            {"file_path": "a.txt", "old_string": "one", "newString": "two"},
            "edit_file",
            "+two",
        ),
        ("view", {"path": "a.txt", "start_line": 0, "end_line": 1}, "read_file", "one"),
        ("shell", {"command": ["bash", "-lc", "cat a.txt"]}, "bash", "one"),
        ("Glob", {"pattern": "*.txt"}, "find_files", "a.txt"),
    ],
)
def test_the_names_of_other_agents_are_accepted(tenon, tool, arguments, real, expected):
    tenon.write("a.txt", "one\n")
    (result,) = session(tenon, call(tool, **arguments))
    assert (result["tool"], result["outcome"]) == (real, "executed") and expected in result[
        "content"
    ]
    for flags in (["--deny", real], [f"--tools=-{real}"]):
        assert session(tenon, call(tool, **arguments), flags=flags)[0]["outcome"] != "executed"


def test_an_alias_with_two_meanings_is_an_error(tenon):
    assert 'no argument "file_path"' in tenon.fails("read_file", path="a", file_path="b")
    assert '"prompt" is missing' in tenon.fails("task", description="Do it")


def test_own_tools_declare_aliases(tenon):
    source = 'TOOL_ALIASES = {"who": "name", "hi": "greet"}\ndef greet(name: str) -> str:\n'
    own_tool(tenon, "greet.py", source + '    """Greets."""\n    return name\n')
    header = '# /// tool\n# description = "Says."\n# aliases = { words = "text" }\n# [args]\n'
    own_tool(
        tenon,
        "say.sh",
        f'#!/bin/sh\n{header}# text = {{ type = "string" }}\n# ///\necho $ARG_TEXT\n',
    )
    assert tenon.ok("hi", who="a") + tenon.ok("say", words="b") == "a\nb\n"


def test_a_query_that_looks_like_a_regex_is_said_to_be_literal(tenon):
    tenon.write("a.txt", "one\n")
    assert "literally" in tenon.ok("search_files", query="one|two")
    assert "literally" not in tenon.ok("search_files", query="two") + tenon.ok(
        "search_files", query="a|b", regex=True
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_match_in_a_long_line_is_shown_with_its_surroundings(tenon, encoding):
    text = f"{'长' * 40_000}(needle 1){'x' * 900}\nshort\n{'y' * 700}(needle 2)\n"
    tenon.write("a.js", text.encode(encoding))
    first, second = tenon.ok("search_files", query="needle").splitlines()
    assert "长(needle 1)x" in first and len(first) < 400 and second.endswith("y(needle 2)")
    column = int(first.split("column ")[1].partition("]")[0])
    assert tenon.ok("read_file", path="a.js", column=column, max_chars=80)[:70] in first


@pytest.mark.parametrize(
    ("theirs", "ours"), [("\t", "    "), ("\t", "  "), ("\t", " " * 8), ("    ", "\t")]
)
def test_an_edit_keeps_the_kind_of_indentation_that_the_file_has(tenon, theirs, ours):
    tenon.write("a.go", "f {\n>if a {\n>>b\n>}\n}\n".replace(">", theirs))
    old, new = (
        text.replace(">", ours) for text in (">if a {\n>>b\n", ">if a {\n>>for {\n>>>b\n>>}\n")
    )
    tenon.ok("edit_file", path="a.go", old_text=old, new_text=new)
    assert tenon.read("a.go").decode() == "f {\n>if a {\n>>for {\n>>>b\n>>}\n>}\n}\n".replace(
        ">", theirs
    )


def test_tabs_that_cannot_be_matched_are_named(tenon):
    tenon.write("a.tsv", "a\tb\n")
    assert "has tabs" in tenon.fails("edit_file", path="a.tsv", old_text="a  b", new_text="c  d")


@pytest.mark.parametrize(
    ("real", "written"),
    [
        (unicodedata.normalize("NFD", "café/résumé.md"), "café/résumé.md"),
        ("at 9\u202fPM/a\xa0b.md", "at 9 PM/a b.md"),
    ],
)
def test_a_name_that_looks_the_same_is_that_file_for_every_tool(tenon, real, written):
    tenon.write(real, "# one\n")
    folder = written.partition("/")[0]
    assert tenon.ok("read_file", path=written) == "# one\n" and "one" in tenon.ok(
        "outline", path=written
    )
    assert "file" in tenon.ok("path_info", path=written) and ".md" in tenon.ok(
        "bash", command="ls", cwd=folder
    )
    assert "one" in tenon.ok("search_files", query="one", path=folder)
    assert real in tenon.ok("find_files", pattern=written.partition("/")[2])
    assert "--deny" in tenon.fails("read_file", "--deny", f"read_file:{real}", path=written)
    tenon.ok("edit_file", path=written, old_text="one", new_text="two")
    tenon.ok("write_file", path=written, content="more\n", append=True)
    assert tenon.read(real) == b"# two\nmore\n" and len(list(tenon.workspace.rglob("*"))) == 2
    undo(tenon)
    assert tenon.read(real) == b"# two\n"


def test_a_name_that_looks_like_two_is_neither(tenon):
    tenon.write("a\xa0b")
    tenon.write("a\u202fb")
    assert "does not exist" in tenon.fails("read_file", path="a b")


def test_a_part_gives_the_total_and_says_cut_only_if_it_was(tenon):
    tenon.write("a.txt", lines(2500))
    asks = [{"offset": 9, "limit": 2, "line_numbers": True}, {}, {"offset": 2500}]
    asked, cut, end = (
        r["content"] for r in session(tenon, *(call("read_file", path="a.txt", **a) for a in asks))
    )
    assert asked.startswith("9\tline 9\n10\tline 10\n\n[Lines 9-10 of 2500. For the rest")
    assert "[Cut here. Lines 1-2000 of 2500." in cut and end.endswith("[Lines 2500-2500 of 2500.]")


def test_a_model_gets_plain_output_and_a_program_gets_the_bytes(tenon):
    command = r"printf '\r\033[32m%s%%\033[0m' $(seq 20000); echo; echo done"
    timeout = call("bash", command="sleep 30", timeout=1)
    plain, late = session(tenon, command, timeout)
    assert plain["content"] == "20000%\ndone\n" and "`timeout`" in late["content"]
    raw = tenon.call("bash", "--json", "--mode", "auto", command=r"printf 'a\r\033[1mb'")
    assert raw.events()[-1]["content"] == "a\r\x1b[1mb"


def test_what_was_read_moves_with_an_edit(tenon):
    tenon.write("a.txt", lines(2100))
    edit = call("edit_file", path="a.txt", old_text=lines(200), new_text="")
    write = call("write_file", path="a.txt", content=lines(2000).removeprefix(lines(200)))
    assert "100 lines" in session(tenon, call("read_file", path="a.txt"), edit, write)[2]["content"]


def test_the_window_of_a_long_line_cuts_no_secret(tenon):
    key = "sk-needle9Xk2LmQ7vB4nZ8aaBBccDD11223344"
    tenon.write(".env", f"API_KEY={key}\n")
    tenon.write("a.js", "".join(f"{'x' * 5000} {key} {'z' * gap}FIND\n" for gap in (113, 130, 0)))
    out = tenon.ok("search_files", query="FIND")
    assert out.count("FIND") == 3 and "11223344" not in out


def test_lines_that_end_in_cr_are_not_dropped_silently(tenon):
    tenon.write("a.csv", "a,1\rb,2\rc,3\r")
    assert "2 lines that ended in CR" in session(tenon, "cat a.csv")[0]["content"]
