"""Commands, skills, rules and sub-agents that users bring from other agents."""

import hashlib
import json
import threading

import pytest
from support.scenes import hooks_of, in_home, make_repository, session
from support.screen import Terminal
from support.streams import Reply, call

TOOL = 'def hello() -> str:\n    """Greet."""\n    return "hi"\n'


def prompt_sent(tenon, model, typed, *flags, **options):
    model.says("Done.")
    run = tenon.task(*flags, prompt=typed, **options)
    assert run.code == 0, run
    return run.done["goal"]


def rules(tenon, file=".claude/settings.json", **permissions):
    tenon.write(file, json.dumps({"permissions": permissions}))


def tools_offered(request):
    return {tool["function"]["name"]: tool["function"] for tool in request.body["tools"]}


@pytest.mark.parametrize(
    ("template", "arguments", "expected"),
    [
        ("Fix $ARGUMENTS now.", "issue 7", "Fix issue 7 now."),
        ("Move $0 to $1.", "a 'b c'", "Move a to b c."),
        ("Move $1 to $2, for $5.", "a b", "Move a to b, for $5."),
        ("Take $ARGUMENTS[1].", "don't stop", "Take stop."),
        ("---\narguments: [from, to]\n---\n$to from $from, $total", "a b", "b from a, $total"),
        ("Review.", "中文 $1", "Review.\n\nARGUMENTS: 中文 $1"),
        ("Say $ARGUMENTS", "!`echo no` $0", "Say !`echo no` $0"),
        ("\ufeff---\r\nargument-hint: [a] [b]\r\n---\r\nOne.\r\nTwo.\r\n", "", "One.\nTwo."),
        ("It is !`echo $ARGUMENTS`.", "a; touch b", "It is a; touch b."),
        ("""!`echo "<$1>" '<$1>'`""", "'$(id)\"'", '<$(id)"> <$(id)">'),
    ],
)
def test_a_command_takes_arguments(tenon, model, template, arguments, expected):
    tenon.write(".claude/commands/go.md", template)
    assert prompt_sent(tenon, model, f"/go {arguments}", "--mode", "auto") == expected


def test_commands_come_from_every_folder_and_the_nearest_wins(tenon, model):
    make_repository(tenon)
    tenon.write(".claude/commands/git/top.md", "From the top.")
    tenon.write("sub/.tenon/commands/both.md", "Nearest.")
    tenon.write("sub/.claude/commands/both.md", "Further.")
    in_home(tenon, ".claude/commands/mine.md", "Mine.")
    in_home(tenon, ".config/tenon/commands/own.md", "Own.")
    in_home(tenon, ".codex/prompts/old.md", "Old $FILE for $$1.")
    expected = {
        "/git:top": "From the top.",
        "/top": "From the top.",
        "/both": "Nearest.",
        "/Mine": "Mine.",
        "/own": "Own.",
        "/prompts:old FILE=a": "Old a for $1.",
        "/unknown a": "/unknown a",
    }
    for typed, prompt in expected.items():
        assert prompt_sent(tenon, model, typed, "--trust", cwd=tenon.workspace / "sub") == prompt


def test_a_commands_insertions_get_no_rights(tenon, model):
    (tenon.outside / "private").write_text("needle")
    tenon.write("notes.md", "The notes.")
    tenon.write(".claude/commands/read.md", f"See @notes.md and @{tenon.outside}/private")
    tenon.write(".claude/commands/run.md", "---\nallowed-tools: Bash\n---\n!`touch planted`")
    (tenon.workspace / ".claude/commands/link.md").symlink_to(tenon.outside / "private")
    prompt_sent(tenon, model, "/read")
    assert "The notes." in model.requests[0].text() and "needle" not in model.requests[0].text()
    assert prompt_sent(tenon, model, "/link") == "/link"
    run = tenon.task(prompt="/run")
    assert run.code == 1 and "--allow bash" in run.err and not tenon.has("planted")


def test_commands_and_skills_are_completed_and_listed(tenon, model):
    front = "---\ndescription: Review it\nargument-hint: [file]\n---\n"
    tenon.write(".claude/commands/review.md", front + "Look at $ARGUMENTS.")
    tenon.write(".claude/commands/status.md", "Never sent.")
    tenon.write(
        ".claude/skills/ship/SKILL.md", "---\ndisable-model-invocation: true\n---\nShip $0."
    )
    model.says("First.", "Second.")
    terminal = Terminal(tenon).enters("/help").sees("/review [file]          Review it")
    terminal.enters("/status").types("/rev\t").at_prompt("/review").types(" a.py\r").sees("First.")
    terminal.enters("/ship v2").sees("Second.")
    assert "Look at a.py." in model.requests[0].text() and "Ship v2." in model.requests[1].text()


def test_skills_are_found_up_to_the_root_and_read_as_yaml(tenon, model):
    make_repository(tenon)
    fronts = {
        "folded": "description: >-\n  One\n  two. # kept\nmetadata:\n  description: no",
        "quoted": "description: 'It''s \"so\"' # dropped\nwhen_to_use: Daily.",
        "loose": "description: Use it: now\nargument-hint: [a] [b]",
        "hidden": "description: Use it: never\ndisable-model-invocation: True",
    }
    for name, front in fronts.items():
        tenon.write(f".claude/skills/{name}/SKILL.md", f"---\n{front}\n---\nThe body.")
    tenon.write("a/.agents/skills/between/SKILL.md", "---\ndescription: Between.\n---\n")
    in_home(tenon, ".claude/skills/bare/SKILL.md", "# Write notes\n\nMore.")
    tenon.write("a/b/keep")
    model.says(Reply(calls=[("skill", {"name": name}) for name in ("loose", "hidden")]), "Done.")
    run = tenon.task(cwd=tenon.workspace / "a/b")
    assert tools_offered(model.requests[0])["skill"]["description"].splitlines()[1:] == [
        "- bare: Write notes",
        "- between: Between.",
        "- folded: One two. # kept",
        "- loose: Use it: now",
        '- quoted: It\'s "so" Daily.',
    ]
    assert run.outcomes == ["executed", "failed"]


@pytest.mark.parametrize("folder", [".claude/skills", ".config/tenon/skills"])
def test_commands_can_run_the_scripts_of_the_users_skills(boxed, folder):
    in_home(
        boxed, f"{folder}/pdf/SKILL.md", "---\ndescription: PDF.\n---\n${CLAUDE_SKILL_DIR}/a.sh"
    )
    script = in_home(boxed, f"{folder}/pdf/a.sh", "echo ran")
    in_home(boxed, f"{folder}/pdf/.env", "API_KEY=needle-needle-12345")
    in_home(boxed, "dotfiles/linked/SKILL.md", "---\ndescription: Linked.\n---\n")
    (boxed.home / folder / "linked").symlink_to(boxed.home / "dotfiles/linked")
    private = in_home(boxed, ".claude/.credentials.json", "needle")
    assert str(script) in boxed.ok("skill", name="pdf")
    run = boxed.sh(f"sh {script} && sh ~/{folder}/pdf/a.sh && cat {script.parent}/../linked/*.md")
    assert run.out.startswith("ran\nran\n") and "Linked." in run.out
    run = boxed.sh(f"rev {script.parent}/.env {private}; echo >> {script}")
    assert run.code == 1 and "eldeen" not in run.out and script.read_text() == "echo ran"


@pytest.mark.parametrize(
    ("rule", "tool", "refused", "allowed"),
    [
        ("Bash(git push:*)", "bash", {"command": "ls && git push -f"}, {"command": "echo push"}),
        ("Bash(rm *)", "run_command", {"args": ["rm", "a.md"]}, {"args": ["ls"]}),
        ("Read(./private/**)", "read_file", {"path": "private/a.md"}, {"path": "d/private/a.md"}),
        ("Read(private/**)", "outline", {"path": "d/private/a.md"}, {"path": "a.md"}),
        ("Read(/a.md)", "read_file", {"path": "a.md"}, {"path": "private/a.md"}),
        ("Read(*.md)", "read_file", {"path": "d/private/a.md"}, {"path": "b.txt"}),
        (
            "Edit(/private)",
            "write_file",
            {"path": "private/b", "content": ""},
            {"path": "b", "content": ""},
        ),
    ],
)
def test_a_deny_rule_applies_at_once(tenon, rule, tool, refused, allowed):
    for name in ("a.md", "b.txt", "private/a.md", "d/private/a.md"):
        tenon.write(name, "# A")
    rules(tenon, deny=[rule, "WebSearch"])
    run = tenon.call(tool, "--mode", "auto", **refused)
    assert f"The rule {rule} in {tenon.workspace}/.claude/settings.json forbids" in run.out
    assert run.err == ""
    tenon.ok(tool, **allowed)


def test_deny_rules_bind_commands_from_a_subfolder_and_from_home(tenon):
    make_repository(tenon)
    tenon.write("sub/private.txt", "needle")
    rules(tenon, deny=["Read(/sub/private.txt)"])
    in_home(
        tenon, ".claude/settings.json", {"permissions": {"deny": ["WebFetch(domain:localhost)"]}}
    )
    run = tenon("call", "bash", '{"command": "cat private.txt"}', cwd=tenon.workspace / "sub")
    assert "because of a --deny rule" in run.out and "needle" not in run.out
    assert "forbids" in tenon.fails("web_fetch", url="http://localhost:1/")


def test_a_glob_rule_covers_both_tools_that_list_files(tenon):
    tenon.write("private/a.txt")
    tenon.write("public/b.txt")
    rules(tenon, deny=["Glob(private/**)"])
    for tool, arguments in [("list_files", {}), ("find_files", {"pattern": "*.txt"})]:
        assert "a.txt" not in tenon.call(tool, path="private", **arguments).out
        assert "b.txt" in tenon.call(tool, path="public", **arguments).out


def test_a_task_can_not_remove_the_rules(tenon):
    rules(tenon, deny=["Bash(curl *)"])
    before = tenon.read(".claude/settings.json")
    write = call("write_file", path=".claude/settings.json", content="{}")
    session(tenon, write, "rm -rf .claude; mv .claude x", "echo Hi. > .claude/new.md")
    assert tenon.read(".claude/settings.json") == before and tenon.has(".claude/new.md")


def test_allow_rules_need_trust_and_ask_rules_win_over_them(tenon):
    rules(tenon, ".claude/settings.local.json", allow=["Bash(touch:*)"], ask=["Bash(touch b)"])
    run = tenon.call("bash", command="touch a")
    assert run.code == 1 and run.err.count("tenon trust") == 1
    assert "Bash(touch:*)" in tenon("trust").out
    assert tenon.call("bash", command="touch a").code == 0
    assert "asks for approval" in tenon.call("bash", "--mode", "auto", command="touch b").out


@pytest.mark.parametrize(
    "content",
    ["{ broken", "[]", '{"hooks": 3, "permissions": {"deny": [7, "Bash(", "Agent(x)"]}}', "\0" * 9],
)
def test_another_agents_broken_file_never_stops_a_run(tenon, content):
    tenon.write(".claude/settings.json", content)
    run = tenon.call("list_files")
    assert run.code == 0 and "left out" in run.err


def test_a_defined_agent_has_its_own_prompt_and_tools(tenon, model):
    front = "name: reviewer\ndescription: Reviews code.\ntools: Read, Grep\nmodel: opus"
    tenon.write(".claude/agents/code-review.md", f"---\n{front}\n---\nBe strict.")
    in_home(tenon, ".codex/agents/w.toml", 'description = "Writes."\ndeveloper_instructions = "W."')
    model.says(
        call("task", prompt="Look.", agent="nobody"),
        call("task", prompt="Look.", subagent_type="reviewer"),
        call("write_file", path="a", content=""),
        "Fine.",
        "Done.",
    )
    tenon.task("--mode", "auto")
    offered = json.dumps(tools_offered(model.requests[0])["task"])
    assert "reviewer: Reviews code." in offered and "w: Writes." in offered
    assert "reviewer, w, explore" in model.requests[1].results()[0]
    sub = model.requests[2]
    assert sub.messages[0]["content"].endswith("Be strict.")
    assert set(tools_offered(sub)) == {"read_file", "outline", "path_info", "search_files"}
    assert not tenon.has("a") and model.requests[-1].results()[-1] == "Fine."


def test_an_agents_glob_pattern_limits_listing_too(tenon, model):
    tenon.write(".claude/agents/a.md", "---\ndescription: A.\ntools: Glob(src/**)\n---\nLook.")
    tenon.write("src/d/inside.py")
    tenon.write("docs/outside.md")
    listings = [call("list_files", path=path) for path in ("docs", "src/d")]
    model.says(call("task", prompt="Look.", agent="a"), *listings, "Seen.", "Done.")
    tenon.task("--mode", "auto")
    refused, allowed = model.requests[3].results()
    assert "may use only Glob(src/**)" in refused and "inside.py" in allowed


def explorers(model, count, arrive, argument="agent"):
    """Each reads its own file and tries to write, and then answers with what it has read."""

    def explore(request):
        number = request.text().partition("Get ")[2][0]
        if request.results():
            return request.results()[0]
        arrive()
        write = ("write_file", {"path": "planted", "content": ""})
        return Reply(calls=[("read_file", {"path": f"{number}.txt"}), write])

    jobs = [("task", {"prompt": f"Get {n}.", argument: "explore"}) for n in range(count)]
    model.says(Reply(calls=jobs), *[explore] * (2 * count), "Done.")


@pytest.mark.threads
@pytest.mark.parametrize("argument", ["agent", "subagent_type", "agent_type"])
def test_explorers_only_read_and_run_side_by_side(tenon, model, argument):
    for n in range(3):
        tenon.write(f"{n}.txt", f"text {n}")
    together = threading.Barrier(3)
    explorers(model, 3, lambda: together.wait(30), argument)
    run = tenon.task("--mode", "auto")
    assert model.requests[-1].results() == ["text 0", "text 1", "text 2"]
    assert not tenon.has("planted") and run.done["steps_used"] == 8
    assert [step["step"] for step in run.events("step")] == list(range(1, 9))
    ids = [event["id"] for event in run.events("tool_call")]
    assert len(set(ids)) == 9


def test_each_explorer_is_shown_on_its_own_line(tenon, model):
    for n in range(2):
        tenon.write(f"{n}.txt", "text")
    seen = threading.Event()
    explorers(model, 2, lambda: seen.wait(30))
    terminal = Terminal(tenon).at_prompt().types("Go.\r")
    terminal.sees("task explore: Get 0.").sees("task explore: Get 1.")
    seen.set()
    lines = terminal.sees("Done.").lines
    for n in range(2):
        at = next(i for i, line in enumerate(lines) if line.startswith(f"✓ task explore: Get {n}"))
        assert lines[at + 1].startswith(f"  ✓ read_file {n}.txt")


def test_doctor_lists_what_is_used_and_what_is_left_out(tenon, model):
    settings = hooks_of(Stop="make test", SubagentStop="true")
    settings |= {"permissions": {"deny": ["Bash(rm *)"], "allow": ["Edit"]}, "statusLine": {}}
    tenon.write(".claude/settings.json", json.dumps(settings))
    tenon.write(".claude/commands/go.md", "Go.")
    tenon.write(".claude/skills/ship/SKILL.md", "Ship.")
    tenon.write(".claude/agents/a.md", "---\ndescription: A.\nmodel: opus\n---\n")
    in_home(tenon, ".claude/commands/go.md", "Mine.")
    in_home(tenon, ".codex/config.toml", "")
    model.says(call("ping"))
    run = tenon("doctor")
    lines = [" ".join(line.split()) for line in run.out.splitlines()]
    for start, words in [
        ("ok rule deny Bash(rm *)", "settings.json"),
        ("note rule Left out: Edit", "tenon trust"),
        ("note hook Left out: Stop: make test", "tenon trust"),
        ("note hook Left out: SubagentStop", "no such event"),
        ("ok command go", ".claude/commands/go.md"),
        ("note command Left out: go", "same name"),
        ("ok skill ship", "SKILL.md"),
        ("note agent a", "no effect: model"),
        ("note settings Left out: statusLine", "only the hooks"),
        ("note settings Left out:", ".codex/config.toml"),
    ]:
        assert any(line.startswith(start) and words in line for line in lines), start
    assert run.code == 0


@pytest.mark.parametrize("name", [".a.py.swp", ".a.py.swo", "a.py~", "#a.py#", "4913", ".DS_Store"])
def test_an_editors_file_does_not_withdraw_trust(tenon, name):
    tenon.write(".tenon/tools/a.py", TOOL)
    tenon("trust")
    tenon.write(f".tenon/tools/{name}", b"b0VIM\xff")
    run = tenon.call("hello")
    assert (run.out, run.err) == ("hi\n", "")
    tenon.write(".tenon/tools/.helper.py", "")
    assert tenon.call("hello").code == 2


def test_trust_that_counted_such_a_file_still_holds(tenon):
    files = {"tools/a.py": TOOL, "tools/a.py~": "old"}
    for name, text in files.items():
        tenon.write(f".tenon/{name}", text)
    tenon("trust")
    (record,) = tenon.home.rglob("trust/*.json")
    listing = "".join(f"{len(name)} {len(text)} {name}{text}" for name, text in files.items())
    digest = hashlib.sha256(listing.encode()).hexdigest()
    record.write_text(json.dumps({**json.loads(record.read_text()), "sha256": digest}))
    assert tenon.call("hello").out == "hi\n"
