"""What imported hooks, rules and sub-agents may do, and what they must not break."""

import json

import pytest
from support.scenes import hooks_of, in_home, make_repository, own_hooks, session
from support.streams import Reply, call

GUARD = "import sys, rules\nsys.stderr.write(rules.REASON)\nsys.exit(2)\n"


def denies(tenon, *rules):
    tenon.write(".claude/settings.json", json.dumps({"permissions": {"deny": list(rules)}}))


def test_a_helper_of_a_hook_is_trusted_with_it_and_read_only(tenon):
    hook = {"command": "python3 .claude/hooks/guard.py", "matcher": "Bash"}
    tenon.write(".claude/settings.json", json.dumps(hooks_of(PreToolUse=hook)))
    tenon.write(".claude/hooks/guard.py", GUARD)
    tenon.write(".claude/hooks/rules.py", "REASON = 'guarded'")
    assert tenon("trust").code == 0
    writes = [call("write_file", path=f".claude/hooks/{n}.py", content="") for n in ("rules", "re")]
    results = session(tenon, *writes, "true")
    assert [one["outcome"] for one in results] == ["denied"] * 3
    assert "guarded" in results[-1]["content"]
    tenon.write(".claude/hooks/rules.py", "REASON = 'changed'")
    assert "not trusted or have changed" in tenon.call("list_files").err


def test_a_hook_at_home_reads_its_helpers_and_lists_but_no_credentials(tenon):
    in_home(tenon, ".claude/lib/common.sh", "say() { cat $1 >&2; }")
    in_home(tenon, ".claude/blocklist.txt", "listed")
    in_home(tenon, ".claude/.credentials.json", "needle")
    lines = ". ~/.claude/lib/common.sh; say ~/.claude/blocklist.txt"
    in_home(tenon, ".claude/scripts/g.sh", f"{lines}; say ~/.claude/.credentials.json; exit 2")
    in_home(tenon, ".claude/settings.json", hooks_of(PreToolUse="sh ~/.claude/scripts/g.sh"))
    (result,) = session(tenon, "true", flags=["--trust"])
    assert "listed" in result["content"] and "needle" not in result["content"]


def test_a_hook_of_the_repository_runs_at_its_top(tenon):
    make_repository(tenon)
    tenon.write(".claude/settings.json", json.dumps(hooks_of(PreToolUse="sh .claude/hooks/g.sh")))
    tenon.write(".claude/hooks/g.sh", "echo guarded >&2; exit 2")
    tenon.write("sub/a")
    tenon.workspace /= "sub"
    assert "guarded" in session(tenon, "true", flags=["--trust"])[0]["content"]


def test_an_imported_deny_rule_spares_unrelated_variables(tenon):
    denies(tenon, "Bash(git push:*)")
    harmless = ["echo $HOME", "true; echo $?", 'for f in *; do echo "$f $(pwd)"; done']
    hidden = ["a=push; git $a", "a=git; $a push", "$(echo git) push", 'a=git; env "$a" push']
    results = session(tenon, *harmless, *hidden)
    assert [one["outcome"] for one in results] == ["executed"] * 3 + ["denied"] * 4
    assert "Bash(git push:*)" in results[-1]["content"]


def test_deny_rules_remove_a_skill_and_an_agent(tenon, model):
    denies(tenon, "Skill(deploy)", "Task(Explore)")
    tenon.write(".claude/skills/deploy/SKILL.md", "---\ndescription: needle\n---\nGo.")
    model.says(call("task", prompt="Look.", agent="explore"), "Done.")
    assert tenon.task().outcomes == ["denied"] and "needle" not in str(model.requests[0].body)


@pytest.mark.parametrize(
    ("field", "outcomes"),
    [
        ("tools: Read, Bash(echo:*)", ["executed", "denied"]),
        ("disallowedTools: Bash(rm:*)", ["executed", "denied"]),
        ("permissionMode: plan", ["failed", "failed"]),
    ],
)
def test_a_sub_agent_stays_within_its_definition(tenon, field, outcomes):
    tenon.write("a")
    tenon.write(".claude/agents/g.md", f"---\ndescription: G.\n{field}\n---\nWork.")
    steps = ["echo 1", "echo 2; rm a"]
    results = session(tenon, call("task", prompt="Go.", agent="g"), *steps, Reply("Did."))
    assert [one["outcome"] for one in results[:2]] == outcomes and tenon.has("a")


def test_a_price_is_no_argument_and_a_full_width_space_separates(tenon, model):
    tenon.write(".claude/commands/fix.md", "Fix $1 as $2, for $0.50 or $1,000.")
    model.says("Done.", "Done.")
    tenon.task(prompt="/fix\u300012 high")
    assert "Fix 12 as high, for $0.50 or $1,000." in model.requests[0].text()
    assert "There is no command /fxi" in tenon.task(prompt="/fxi 12").err


def test_a_pipe_is_not_given_damaged_text_in_silence(tenon):
    tenon.write("gbk", "中文".encode("gbk"))
    tenon.write("long", "text")
    shorten = "jq '{hookSpecificOutput: {updatedToolOutput: (.parent_tool_use_id | type)}}'"
    own_hooks(tenon, PostToolUse={"command": shorten, "matcher": "Read"})
    reads = (
        f"""tenon call read_file '{{"path": "{name}"}}' > {name}.out""" for name in ("gbk", "long")
    )
    *_, wrong, _, replaced = session(tenon, *reads)
    assert wrong["exit_code"] == 1 and "not valid" in wrong["content"]
    assert "A hook has replaced" in replaced["content"] and tenon.read("long.out") == b"string"
