"""TOOL:PATTERN rules."""

import pytest
from support.scenes import session
from support.streams import call


def outcomes(tenon, rules, *steps, mode="ask"):
    return [r["outcome"] for r in session(tenon, *steps, flags=["--mode", mode, *rules])]


def write(path):
    return call("write_file", path=path, content="x")


def test_a_path_rule_goes_by_where_the_path_leads(tenon):
    tenon.write("src/kept")
    (tenon.workspace / "src/up").symlink_to("..")
    inside = ["src/a", "./src/b/c", f"{tenon.workspace}/src/d", "x/../src/e"]
    outside = ["a", "src/../b", "src/up/c", "src2/d"]
    found = outcomes(tenon, ["--allow", "write_file:src/**"], *map(write, inside + outside))
    assert found == ["executed"] * 4 + ["denied"] * 4


def test_deny_beats_allow_and_auto_by_either_name_of_a_path(tenon):
    tenon.write("data/kept")
    (tenon.workspace / "link").symlink_to("data")
    rules = ["--allow", "write_file", "--deny", "*_file:data/**", "--deny", "write_file:**/*.lock"]
    steps = [write("data/a"), write("link/a"), call("read_file", path="data/kept"), write("a.lock")]
    assert outcomes(tenon, rules, *steps, write("a"), mode="auto") == ["denied"] * 4 + ["executed"]


def test_a_command_is_allowed_only_if_it_is_plain_and_every_part_matches(tenon):
    allowed = ["echo", "echo 'a; $b' \"c d\"", "echo a && true; echo b | cat\necho c || true"]
    asked = ["echo a; touch x", "echo a > x", "echo $(touch x)", "echo `touch x`", "echo $HOME"]
    asked += ["echo a & touch x", "A=1 echo a", "echo a\ntouch x", "./echo a", "cat <(touch x)"]
    rules = ["--allow", "bash:echo *", "--allow", "bash:true", "--allow", "bash:cat"]
    found = outcomes(tenon, rules, *allowed, *asked)
    assert found == ["executed"] * len(allowed) + ["denied"] * len(asked)
    assert not tenon.has("x")


def test_a_denied_command_does_not_run_in_disguise(tenon):
    tenon.write("kept")
    disguises = ["rm kept", "true && /bin/rm kept", "rm kept > log", "(r'm' kept)", "env rm kept"]
    disguises += ["c=rm; $c kept", "bash -c 'rm kept'", "if true; then rm kept; fi", "r\\\nm kept"]
    harmless = ["echo rm kept > log", "grep -c rm log"]
    rules = ["--allow", "bash", "--deny", "bash:rm *"]
    found = outcomes(tenon, rules, *disguises, *harmless, mode="auto")
    assert found == ["denied"] * len(disguises) + ["executed"] * 2
    assert tenon.has("kept")


def test_run_command_is_matched_word_for_word(tenon):
    steps = [
        call("run_command", args=args)
        for args in (["echo", "$a; it's"], ["echo a"], ["touch", "a"])
    ]
    assert outcomes(tenon, ["--allow", "run_command:echo *"], *steps) == [
        "executed",
        *["denied"] * 2,
    ]


def test_a_need_can_be_denied(tenon):
    rules = ["--allow", "needs:*", "--deny", "needs:network"]
    steps = [call("bash", command="true", needs=[need]) for need in ("git", "network")]
    assert outcomes(tenon, rules, *steps, mode="auto") == ["executed", "denied"]


@pytest.mark.parametrize("rule", ["", "bash:", ":x", "Bash(rm *)"])
def test_a_malformed_rule_is_an_error(tenon, rule):
    run = tenon("tools", "--deny", rule)
    assert run.code == 2 and "TOOL:PATTERN" in run.err


def test_a_denied_path_is_left_out_of_searches_and_listings(tenon):
    for name in ("private/a", "deep/b.lock", "open"):
        tenon.write(name, "needle")
    rules = ("--deny", "*:private/**", "--deny", "*_files:*.lock")
    assert tenon.ok("search_files", *rules, query="needle") == "open:1: needle\n"
    assert tenon.ok("find_files", *rules, pattern="*") == "open\n"
    assert tenon.ok("list_files", *rules, depth=2) == "deep/\nopen\n"
    assert tenon.ok("bash", *rules, command="echo $LANG") == "C.UTF-8\n"
