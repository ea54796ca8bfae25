"""Tools that users write: how their files are read, and what they return."""

import codecs
import json
import shutil
import subprocess

import pytest
from support.scenes import own_tool

pytestmark = pytest.mark.threads

SCRIPT = """#!/bin/sh
# /// tool
# description = "Count the lines of a file."
# effects = []
# [args]
# path = { type = "string", description = "File to count" }
# label = { type = "string", default = "lines" }
# ///
echo "$(wc -l < "$ARG_PATH") $ARG_LABEL"
"""

FUNCTION = '''
def echo(text: str) -> str:
    """Say it again."""
    return text
'''


def listed(tenon, *flags):
    run = tenon("tools", "--json", *flags)
    assert run.code == 0, run.err
    return {tool["name"]: tool for tool in json.loads(run.out)}, run.err


def test_hints_defaults_and_the_docstring_give_the_schema(tenon):
    path = own_tool(
        tenon,
        "many.py",
        '''
        from typing import Literal, Optional
        import typing

        def many(a: str, b: int, c: list[float], d: dict[str, bool], e: Literal["x", "y"] = "x",
                 f: Optional[int] = None, *, g: "str | None", h=2, i: typing.Union[int, str] = 1):
            """Do it.

            Slowly.

            Args:
                a: The first,
                    note: on two lines.
                b (int): 第二个

            Returns:
                c: Not an argument.
            """

        def _private(a: str):
            """Hidden."""

        def undocumented(a: str):
            pass
        ''',
    )
    tools, warnings = listed(tenon)
    assert (warnings, list(tools)[-1], tools["many"]["source"]) == ("", "many", str(path))
    assert tools["many"]["description"] == "Do it.\n\nSlowly.\nReturns: c: Not an argument."
    assert tools["many"]["parameters"] == {
        "type": "object",
        "properties": {
            "a": {"type": "string", "description": "The first, note: on two lines."},
            "b": {"type": "integer", "description": "第二个"},
            "c": {"type": "array", "items": {"type": "number"}},
            "d": {"type": "object", "additionalProperties": {"type": "boolean"}},
            "e": {"type": "string", "enum": ["x", "y"], "default": "x"},
            "f": {"type": "integer"},
            "g": {"type": "string"},
            "h": {"type": "integer", "default": 2},
            "i": {"anyOf": [{"type": "integer"}, {"type": "string"}], "default": 1},
        },
        "required": ["a", "b", "c", "d"],
    }


def test_arguments_are_repaired_checked_and_passed(tenon):
    own_tool(
        tenon,
        "t.py",
        '''
        from typing import Literal
        async def t(n: int, /, names: list[str] | None, way: Literal["up", "down"] = "up"):
            """Show."""
            print("noise")
            __import__("os").system("echo more noise")
            return {"n": n, "names": names, "way": way, "字": {1}}
        ''',
    )
    assert tenon.ok("t", n=3.0) == '{"n": 3, "names": null, "way": "up", "字": [1]}\n'
    assert json.loads(tenon.ok("t", n="4", names='["a"]', way=None))["names"] == ["a"]
    assert '"up","down"' in tenon.fails("t", n=1, way="left")
    assert '"names" must be' in tenon.fails("t", n=1, names=[1])
    assert 'Did you mean "names"' in tenon.fails("t", n=1, name=[])


def test_an_exception_is_an_error_result_with_the_files_own_path(tenon):
    path = own_tool(tenon, "t.py", 'def t():\n    """Fail."""\n    raise ValueError("坏了")\n')
    result = tenon.fails("t")
    assert f'"{path}", line 3' in result and "ValueError: 坏了" in result


def test_a_file_is_described_without_being_run_and_only_once(tenon):
    mark = tenon.outside / "mark"
    path = own_tool(tenon, "t.py", f"open({str(mark)!r}, 'w')\nimport not_installed\n{FUNCTION}")
    log = tenon.outside / "log"
    tenon.wrapper = ["strace", "-fqo", log, "-etrace=execve"]
    starts_python = []
    for text in (None, None, FUNCTION):
        if text:
            path.write_text(text)
        assert "echo" in listed(tenon)[0] and not mark.exists()
        starts_python.append("python" in log.read_text())
    assert starts_python == [True, False, True]


def test_a_function_runs_in_the_workspaces_virtual_environment(tenon):
    subprocess.run(
        ["/usr/bin/python3", "-m", "venv", "--without-pip", tenon.workspace / ".venv"], check=True
    )
    (next(tenon.workspace.glob(".venv/lib/*/site-packages")) / "installed.py").write_text("A = 1")
    tenon.write("project.py", "B = 2")
    tenon.write("json.py", "raise SystemExit('shadowed')")
    own_tool(tenon, "_helper.py", "C = 3")
    code = 'import installed, project, _helper\ndef t():\n    """Add."""\n'
    own_tool(tenon, "t.py", code + "    return installed.A + project.B + _helper.C\n")
    assert tenon.ok("t") == "6\n" and not tenon.has("__pycache__")


def test_an_executable_gets_variables_and_json(tenon):
    tenon.write("a b", "1\n2\n")
    own_tool(tenon, "count.sh", SCRIPT)
    assert tenon.ok("count", path="a b") == "2 lines\n"
    assert tenon.ok("count", path="a b", label="$(id); `id`") == "2 $(id); `id`\n"
    own_tool(tenon, "count.sh", SCRIPT.replace('echo "', "echo noise >&2; cat #"))
    large = "x" * 200_000
    assert json.loads(tenon.ok("count", path="a")) == {"path": "a", "label": "lines"}
    assert "Cut here" in tenon.ok("count", path=large)
    own_tool(tenon, "count.sh", SCRIPT + "echo why >&2; exit 4")
    assert "exit code 4.\n2 lines\nwhy" in tenon.fails("count", path="a b")


def test_a_compiled_program_with_the_header_in_it(tenon):
    header = b'\n// /// tool\n// description = "Succeed."\n// ///\n'
    with open(shutil.which("true"), "rb") as program:
        own_tool(tenon, "succeed", program.read() + header)
    assert tenon.call("succeed").code == 0


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "  \n").replace("# ///", "#///").encode(),
    ],
)
def test_files_as_people_save_them(tenon, saved):
    tenon.write("a", "1\n")
    own_tool(tenon, "count.sh", saved(SCRIPT))
    own_tool(tenon, "echo.py", saved(FUNCTION))
    assert (tenon.ok("count", path="a"), tenon.ok("echo", text="好")) == ("1 lines\n", "好\n")


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("a.py", "\ndef a(:\n", 2, "not Python"),
        ("a.py", '\ndef a(x):\n  "Do."', 2, "needs a type hint"),
        ("a.py", 'def a(\n x: set[int]):\n  "Do."', 2, "set[int]"),
        ("a.py", 'EFFECTS = ["wirte"]\ndef a():\n  "Do."', 1, 'Did you mean "write"'),
        ("a.py", '\nEFFECTS = choose()\ndef a():\n  "Do."', 2, "plain value"),
        ("a.py", 'TIMEOUT = 0\ndef a():\n  "Do."', 1, "seconds"),
        ("a.py", "def a():\n  pass", 1, "docstring"),
        ("a.py", '\n\ndef bash():\n  "Do."', 3, "already a tool"),
        ("a.py", 'def 工具():\n  "Do."', 1, "can't name a tool"),
        ("a.py", "\n# 注释".encode("gbk"), 2, "UTF-8"),
        ("z.py", FUNCTION, 2, "echo.py"),
        ("a.sh", "#!/bin/sh\necho", 1, "no `# /// tool` header"),
        ("a.sh", SCRIPT.replace("# ///\n", ""), 2, "not closed"),
        ("a.sh", SCRIPT.replace("[]", "["), 5, "not TOML"),
        ("a.sh", SCRIPT.replace("effects", "efects"), 4, 'Did you mean "effects"'),
        ("a.sh", SCRIPT.replace('"string", default', '"str", default'), 7, 'mean "string"'),
        ("a.sh", SCRIPT.replace('"lines" }', "3 }"), 7, "default does not fit"),
        ("a.sh", SCRIPT.replace("#!/bin/sh", ""), 1, "first line"),
    ],
)
def test_a_broken_file_is_a_warning_and_the_others_load(tenon, name, text, line, words):
    own_tool(tenon, "echo.py", FUNCTION)
    own_tool(tenon, "README.md", "Notes.")
    path = own_tool(tenon, name, text)
    tools, warnings = listed(tenon)
    assert "echo" in tools and "a" not in tools and tools["bash"]["source"] == "built-in"
    assert warnings.startswith(f"warning: {path}:{line}: ") and words in warnings
    assert warnings.count("warning:") == 1


def test_a_workspaces_tools_need_trust_after_each_change(tenon):
    path = tenon.write(".tenon/tools/echo.py", FUNCTION)
    assert tenon.call("echo", text="a").code == 2
    assert "tools/echo.py" in tenon("trust").out and tenon.ok("echo", text="a") == "a\n"
    path.write_text(FUNCTION + "\n")
    assert tenon.call("echo", text="a").code == 2


@pytest.mark.parametrize(("name", "result"), [("longest", '["three", "a"]'), ("longest.sh", "2")])
def test_a_new_tool_works_at_once(tenon, name, result):
    tenon.write("README.md", "a\nthree\n")
    assert tenon("tools", "new", name).code == 0
    assert tenon.call("longest", path="README.md").out == result + "\n"
    for unfit in (name, "bash", "../up", "a b"):
        assert tenon("tools", "new", unfit).code == 2


def test_a_new_tool_does_not_make_a_cloned_folder_trusted(tenon):
    tenon.write(".tenon/tools/echo.py", FUNCTION)
    assert tenon("tools", "new", "mine", "--trust").code == 0
    assert tenon("tools").code == 2


@pytest.mark.parametrize(
    ("setting", "offered"),
    [
        ("read_file,*_files", {"read_file", "list_files", "find_files", "search_files"}),
        ("none", set()),
    ],
)
def test_a_setting_picks_the_tools(tenon, model, setting, offered):
    model.says("Hello.")
    assert tenon.task("--tools", setting).notices == []
    assert {tool["function"]["name"] for tool in model.requests[0].body.get("tools", [])} == offered
    assert "no tool named" in tenon.fails("bash", "--tools", setting, command="ls")


def test_a_setting_leaves_tools_out(tenon):
    tools, warnings = listed(tenon, "--tools=-bash,-taks")
    assert "read_file" in tools and "bash" not in tools and 'Did you mean "task"' in warnings


def test_values_that_json_has_no_form_for(tenon):
    own_tool(
        tenon,
        "t.py",
        '''
        from pathlib import Path
        from typing import Annotated, Literal
        Unit = Literal["c", "f"]
        def t(x: float, path: Annotated[Path, "Where"], unit: Unit, limit: int | None = 10):
            """Show."""
            return iter([x.is_integer(), path.suffix, limit, b"raw", {"a": 1}.keys()])
        def long():
            """Fail."""
            raise ValueError("bad input " + "x" * 9000)
        ''',
    )
    assert json.loads(tenon.ok("t", x=2, path="a.md", unit="c", limit=None)) == [
        True,
        ".md",
        None,
        "raw",
        ["a"],
    ]
    assert "ValueError: bad input" in tenon.fails("long") and "nothing" not in tenon.fails("long")


def test_a_crowded_folder_of_ones_own_is_a_warning(tenon):
    for number in range(1001):
        own_tool(tenon, f"node_modules/{number}", "")
    assert "left out" in listed(tenon)[1]
