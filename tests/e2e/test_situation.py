"""What a model is told about where it is, and the project's instructions."""

import datetime
import json

import pytest
from support.program import ROOT
from support.scenes import git, make_repository
from support.screen import Terminal
from support.streams import Reply, call


def system_prompt(tenon, model, *flags):
    model.says("Done.")
    run = tenon.task(*flags)
    assert run.code == 0, run
    return model.requests[-1].messages[0]["content"]


def in_subfolder(tenon, name):
    tenon.workspace /= name
    tenon.workspace.mkdir(parents=True, exist_ok=True)


def test_the_first_prompt_has_the_date_the_repository_and_the_mode(tenon, model):
    make_repository(tenon)
    top = tenon.workspace
    git(tenon, "switch", "-qc", "feature/登录")
    tenon.write("a.txt", "two\n")
    tenon.write("denied.txt")
    for number in range(200):
        tenon.write(f"z{number}.txt")
    in_subfolder(tenon, "sub")
    tenon.env["TZ"] = "UTC"
    dates = {str(datetime.datetime.now(datetime.UTC).date())}
    system = system_prompt(tenon, model, "--mode", "auto", "--deny", "read_file:denied.txt")
    dates.add(str(datetime.datetime.now(datetime.UTC).date()))
    first = model.requests[0].messages[1]["content"]
    facts = [
        f"Git root: {top}.",
        "feature/登录",
        " M ../a.txt",
        " more",
        "Mode: auto",
        "Nobody can",
        "Files: ",
    ]
    assert all(fact in first and fact not in system for fact in facts), first
    assert any(date in first for date in dates) and "denied" not in first
    assert "Commit only when asked" in system and model.requests[0].size < 9000


def test_the_list_of_files_has_no_caches(tenon, model):
    for folder in (
        ".pytest_cache",
        "src/.mypy_cache",
        ".ruff_cache",
        "src/__pycache__",
        "my_cache",
    ):
        tenon.write(f"{folder}/a")
    system_prompt(tenon, model)
    assert "Files: my_cache/a\n" in model.requests[0].messages[1]["content"]


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
def test_the_settings_of_a_repository_run_nothing_outside_the_sandbox(tenon, model, tier):
    make_repository(tenon)
    for key in ("core.fsmonitor", "filter.x.clean"):
        git(tenon, "config", key, f"touch {tenon.outside}/ran inside; cat")
    tenon.write(".gitattributes", "* filter=x\n")
    tenon.write("a.txt", "two\n")
    system_prompt(tenon, model, "--sandbox", tier)
    assert not (tenon.outside / "ran").exists() and not tenon.has("inside")
    assert (" M a.txt" in model.requests[0].text()) == (tier != "off")


def test_a_small_model_gets_none_of_it(tenon, model):
    make_repository(tenon)
    model.says(json.dumps({"name": "answer", "arguments": {"text": "Done."}}))
    tenon.task("--calls", "guided")
    for words in (
        "Date:",
        "Commit only",
        "web_fetch",
        "pages",
        "line_numbers",
        "raw?",
        "new shell",
    ):
        assert words not in json.dumps(model.requests[0].body)


def test_what_happens_between_prompts_reaches_the_model_once(tenon, model):
    key = "sk-needle9Xk2LmQ7vB4nZ8"
    make_repository(tenon)
    tenon.write(".env", f"API_KEY={key}\n")
    model.says("One.", "Two.", "Three.")
    command = "!git switch -qc other; cat .env; seq 100000; exit 3"
    tenon("--no-trust", stdin=f"First.\n/mode read-only\n{command}\nSee @gone.md.\nThird.\n")
    _, second, third = (request.messages[-1]["content"] for request in model.requests)
    for words in (
        "Mode: read-only",
        'Branch: "other"',
        "exit code 3",
        "100000",
        "gone.md does not exist",
    ):
        assert words in second
    assert "API_KEY=[secret" in second and len(second) < 20_000 and third == "Third."


def test_a_resumed_session_and_a_summary_have_the_situation(tenon, model):
    model.says("One. " * 2000, "Two.", "A summary.", "Three.")
    tenon.task()
    tenon("--continue", "--mode", "auto", stdin="Second.\n/compact\nThird.\n")
    assert "Mode: auto" in model.requests[1].messages[-1]["content"]
    assert "Mode: auto" in model.requests[3].messages[1]["content"].partition("Earlier steps")[0]


def test_instructions_come_from_the_top_down_and_only_once(tenon, model):
    make_repository(tenon)
    (tenon.workspace.parent / "AGENTS.md").write_text("NEVER above")
    (tenon.home / ".claude").mkdir()
    (tenon.home / ".claude/CLAUDE.md").write_text("RULE0 @~/mine.md")
    (tenon.home / "mine.md").write_text("RULE1")
    tenon.write(
        "AGENTS.md",
        "RULE2, as in @docs/my\\ style.md. Ask @someone or a@b.md, not `@b.md`\n```\n@b.md\n```",
    )
    tenon.write("CLAUDE.md", "NEVER beside AGENTS.md")
    tenon.write("b.md", "NEVER imported")
    tenon.write("docs/my style.md", "\ufeffRULE3\r\n@../AGENTS.md\r\n")
    tenon.write("a/AGENTS.md", " \n")
    tenon.write("a/CLAUDE.md", "<!-- NEVER\nfor people -->\nRULE4 参见@规范.md。\n@../AGENTS.md\n")
    tenon.write("a/规范.md", "RULE5")
    tenon.write("a/b/CLAUDE.md", "RULE5\n")
    in_subfolder(tenon, "a/b")
    system = system_prompt(tenon, model)
    assert [part[0] for part in system.split("RULE")[1:]] == list(
        "012345"
    ) and "NEVER" not in system
    terminal = Terminal(tenon, columns=400).at_prompt().enters("/status")
    assert terminal.text.count("../../AGENTS.md, ../../docs/my style.md, ../CLAUDE.md") == 2


def test_a_file_of_the_project_imports_only_what_a_tool_could_read(tenon, model):
    for path in (tenon.home / "a.md", tenon.outside / "a.md"):
        path.write_text("needle")
    (tenon.workspace / "link.md").symlink_to(tenon.outside / "a.md")
    tenon.write(".env", "A=needle")
    tenon.write("denied.md", "needle")
    for level in range(1, 6):
        tenon.write(f"{level}.md", "needle" if level == 5 else f"Level {level} @{level + 1}.md")
    tenon.write(
        "AGENTS.md",
        f"@~/a.md @../outside/a.md @{tenon.outside}/a.md @link.md @.env @denied.md @1.md",
    )
    model.says("Done.")
    run = tenon.task("--deny", "read_file:denied.md")
    assert "needle" not in model.requests[0].text() and "Level 4" in model.requests[0].text()
    assert sum("is left out" in notice["message"] for notice in run.events("notice")) == 7


@pytest.mark.parametrize(
    "first",
    [
        ("read_file", {"path": "pkg/deep/big.txt"}),
        ("write_file", {"path": "pkg/deep/new/a.txt", "content": ""}),
        ("list_files", {"path": "pkg/deep"}),
        ("bash", {"command": "cd pkg/deep && ls"}),
        ("bash", {"command": "ls ../work/pkg/deep"}),
    ],
    ids=lambda first: first[0],
)
def test_nested_instructions_come_with_the_first_result_that_touches_their_folder(
    tenon, model, first
):
    tenon.write("pkg/AGENTS.md", "OUTER rule")
    tenon.write("pkg/deep/CLAUDE.md", "INNER rule")
    tenon.write("pkg/deep/big.txt", f"{'x' * 99}\n" * 1000)
    again = ("path_info", {"path": "pkg/deep"})
    model.says(
        call("list_files"), Reply(calls=[first, again]), "Done.", Reply(calls=[again]), "Done."
    )
    tenon.task("--mode", "auto")
    tenon.task("--continue")
    results = model.requests[-1].results()
    assert [result.count(" rule") for result in results] == [0, 2, 0, 0]
    assert (
        results[1].index("OUTER") < results[1].index("INNER") and "whole result" not in results[1]
    )
    assert "rule" not in tenon.ok("path_info", path="pkg/deep")


def test_nested_instructions_reach_a_sub_agent_and_return_after_a_compaction(tenon, model):
    tenon.write("pkg/AGENTS.md", "OUTER rule")
    look = call("list_files", path="pkg")
    model.says(look, call("task", prompt="Look."), look, "Looked.", "Done. " * 2000)
    model.says("A summary.", look, "Done.")
    tenon("--context-window", "16000", stdin="First.\n/compact\nSecond.\n")
    assert [model.requests[n].text().count("OUTER") for n in (3, 6, 7)] == [1, 0, 1]
    assert tenon("replay", json.loads(tenon("sessions", "--json").out)[0]["id"]).code == 0


def test_the_instructions_of_an_mcp_server_arrive(tenon, model):
    server = {"command": "python3", "args": [str(ROOT / "tests/support/odd_server.py")]}
    tenon.write(".mcp.json", json.dumps({"mcpServers": {"odd": server}}))
    assert "Call env first." in system_prompt(tenon, model, "--trust")
    assert "Call env first." not in system_prompt(tenon, model, "--trust", "--tools", "bash")
