"""The examples, and the manual's own, work as they stand."""

import json
import re
import shutil
import subprocess
import sys
import urllib.parse

import pytest
from support.embedding import build_against_installed
from support.loopback import LoopbackServer, respond
from support.pictures import picture, sent_images
from support.program import ROOT
from support.streams import call


@pytest.fixture
def examples(tenon):
    shutil.copytree(ROOT / "examples/tools", tenon.home / ".config/tenon/tools")


@pytest.mark.parametrize(
    ("expression", "value"),
    [("2 ** 70 + 1", "1180591620717411303425"), (" -(1 + 2) * max(3, sqrt(16))", "-12.0")],
)
def test_calculate(tenon, examples, expression, value):
    assert tenon.call("calculate", expression=expression).out == value + "\n"


@pytest.mark.parametrize("expression", ["__import__('os')", "().__class__", "9 ** 9 ** 9", "1 / 0"])
def test_calculate_refuses(tenon, examples, expression):
    assert "Error: " in tenon.fails("calculate", expression=expression).split("\n")[-2]


def test_run_python(tenon, examples):
    assert tenon.ok("run_python", code="open('a', 'w').write('b'); print(6 * 7)") == "42\n"
    assert tenon.read("a") == b"b" and "NameError" in tenon.fails("run_python", code="nothing")


class Issues(LoopbackServer):
    def handle(self, http):
        self.asked = urllib.parse.unquote_plus(http.path), http.headers["Authorization"]
        issue = {"number": 7, "title": "崩溃", "html_url": "u", "body": "long"}
        respond(http, 200, json.dumps({"items": [issue]}).encode())


def test_search_issues(tenon, examples):
    with Issues() as server:
        tenon.env.update(GITHUB_API_URL=server.url, GITHUB_TOKEN="token-0123456789")
        found = tenon.ok("search_issues", "--allow", "needs:network", repository="a/b", words="x&y")
    assert json.loads(found) == [{"number": 7, "title": "崩溃", "html_url": "u"}]
    assert "repo:a/b is:issue state:open x&y" in server.asked[0]
    assert server.asked[1] == "Bearer token-0123456789"


def test_a_tool_that_joins_two_others(tenon):
    shutil.copytree(ROOT / "examples/compose", tenon.home / ".config/tenon/tools")
    saved = tenon.ok("export_open_tickets", "--mode", "auto", path="open.csv")
    assert saved == "Saved 334 of 500 tickets.\n"
    assert tenon.read("open.csv").startswith(b"1,The cache loses a setting\n2,The login shows")


def test_the_walk_through_in_the_manual(tenon):
    """A block whose first line names a file is saved, and each `$` line must print what follows."""
    tenon.env["PATH"] += f":{tenon.binary.parent}"
    commands = 0
    for language, block in re.findall(
        r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/tools.md").read_text()
    ):
        if named := re.search(r"(?m)^# (\.tenon/\S+)$", block):
            tenon.write(named[1], block)
        for step in block.split("$ ")[1:] if language == "console" else []:
            command, _, expected = step.partition("\n")
            printed = subprocess.check_output(
                command, shell=True, cwd=tenon.workspace, env=tenon.env, text=True
            )
            assert printed == expected, command
            commands += 1
    assert commands >= 6


@pytest.mark.slow
def test_a_program_is_built_against_the_installed_package(tenon, model, tmp_path):
    tenon.binary = build_against_installed(ROOT / "examples/embed", tmp_path) / "embed"
    package_files = list((tmp_path / "prefix").rglob("*.cmake"))
    assert package_files and not any(str(ROOT) in path.read_text() for path in package_files)
    assert not any("-Werror" in path.read_text() for path in package_files)

    tenon.write("a", "1\n2\n")
    (tenon.outside / "b").write_text("1\n")
    model.says(call("count_lines", path="a"), call("count_lines", path="../outside/b"))
    model.says(call("bash", command="echo made > c; cat ../outside/b"), "Two.")
    assert tenon("Count.").out == "Two.\n"
    counted, outside, confined = model.requests[-1].results()
    assert (counted, outside[:7], tenon.read("c")) == ("2", "Refused", b"made\n")
    assert "No such file" in confined


@pytest.mark.slow
def test_python_loads_a_shared_library_that_has_tenon_in_it(tenon, model, tmp_path):
    example = ROOT / "examples/shared_library"
    library = build_against_installed(example, tmp_path) / "libagent.so"
    helper = tmp_path / "prefix/bin/tenon"
    tenon.binary = sys.executable

    def run(*helper):
        return tenon(example / "run_agent.py", library, "Go.", *helper)

    assert "AssistantOptions::helper" in run().out and "is not tenon" in run("/bin/true").out
    assert "commands can change" in run(shutil.copy(helper, tenon.workspace)).out
    (tenon.workspace / "tenon").unlink()
    tenon.write("a.png", picture())
    (tenon.outside / "b").write_text("needle")
    inner = """tenon call write_file '{"path": "c", "content": "made"}'"""
    model.says(call("read_file", path="a.png"), call("bash", command="sleep 600", background=True))
    model.says(call("bash", command=f"{inner}; cat ../outside/b"), "One.", "Two.")
    assert run(helper).out == "One.\n" and tenon.read("c") == b"made"
    assert "No such file" in model.requests[-1].results()[-1] and sent_images(
        model.requests[-1].body
    )
    tenon.env["PATH"] += f":{helper.parent}"
    assert run().out == "Two.\n"
