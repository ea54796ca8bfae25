"""A model's mistakes are repaired with a notice, and a repaired call is checked like any other.

tests/unit/repair_test.cpp has the full tables of calls and reasoning that are written as text.
"""

import json

import pytest
from support.streams import Reply, call

CONTENT = 'a "}" </tool_call>\n```\n<b>\n```\n'
WRITE = json.dumps({"name": "write_file", "arguments": {"path": "a", "content": CONTENT}})
XML = "<function=write_file>\n<parameter=path>\na\n</parameter>\n"
XML += f"<parameter=content>\n{CONTENT}\n</parameter>\n"
XML += "<parameter=append>\nTrue\n</parameter>\n</function>"
TAGGED = f"<tool_call>\n{WRITE}\n</tool_call>"
FENCED = f"```json\n{WRITE}\n```"
LISTING = '<tool_call>{"name": "list_files"}</tool_call>'


def said(run):
    return "".join(event["text"] for event in run.events("text"))


@pytest.mark.parametrize(
    ("wire", "remark", "text"),
    [("chat", "", FENCED), ("messages", "1 < 2.\n", XML), ("responses", "1 < 2.\n", TAGGED)],
    ids=["fenced", "XML", "tagged"],
)
def test_a_call_written_as_text(tenon, model, wire, remark, text):
    model.says(remark + text, "Done.")
    run = tenon.task("--api", wire, "--mode", "auto")
    assert tenon.read("a").decode() == CONTENT and "repair" in run.notices
    assert said(run) == f"{remark}Done." and len(model.requests[1].results()) == 1


def test_several_calls_with_text_between(tenon, model):
    model.says(f"{LISTING}\nAnd:\n{TAGGED}", "Done.")
    run = tenon.task()
    assert run.outcomes == ["executed", "denied"] and said(run) == "\nAnd:Done."


def test_an_example_of_a_call_stays_text(tenon, model):
    text = f"Like so:\n````\n{TAGGED}\n````\nIt ends with `</think>`."
    model.says(text)
    run = tenon.task("--mode", "auto")
    assert (run.outcomes, run.notices, run.done["answer"], said(run)) == ([], [], text, text)


def test_a_call_taken_from_text_does_not_count_as_native(tenon, model):
    model.says(LISTING, FENCED, "Done.")
    assert tenon.task("--mode", "auto").outcomes == ["executed", "executed"]


def test_fenced_json_is_an_example_after_a_native_call(tenon, model):
    model.says(call("list_files"), FENCED, FENCED)
    assert tenon.task("--mode", "auto").done["answer"] == FENCED
    assert tenon.task("--mode", "auto", "--continue").done["answer"] == FENCED
    assert not tenon.has("a")


@pytest.mark.parametrize("ending", ["complete", "truncated"])
def test_a_call_that_is_cut_off_never_runs(tenon, model, ending):
    model.says(Reply(TAGGED[: TAGGED.index("<b>")], ending=ending), "Sorry.")
    assert tenon.task("--mode", "auto").outcomes == ["failed"] and not tenon.has("a")


def test_think_text_is_reasoning(tenon, model, api):
    model.says("\n<think>\n想一想\n</think>\n\nYes.")
    run = tenon.task()
    assert (run.done["answer"], run.notices, said(run)) == ("Yes.", ["repair"], "Yes.")
    assert "".join(event["text"] for event in run.events("reasoning")) == "想一想\n"


def test_a_call_inside_reasoning_is_not_made(tenon, model):
    model.says(f"Maybe {LISTING}\n</think>\n\nNo.")
    run = tenon.task()
    assert (run.outcomes, run.done["answer"], run.notices) == ([], "No.", ["repair"])


def test_arguments_are_read_as_the_schema_says(tenon, model):
    tenon.write("a", "1\ntrue\n3\n")
    calls = [
        ("read_file", {"path": "a", "offset": "2", "limit": " 1 ", "encoding": None}),
        ("search_files", {"query": "TRUE", "ignore_case": "True"}),
        ("run_command", {"args": '["echo", "5"]'}),
        ("read_file", json.dumps(json.dumps({"path": "a", "limit": 1}))),
        ("read_file", {"path": "a", "limit": "two"}),
        ("run_command", {"args": "echo 5"}),
        ("read_file", {"path": None}),
    ]
    model.says(Reply(calls=calls), "Done.")
    run = tenon.task("--mode", "auto", "--commands", "echo")
    assert run.outcomes == ["executed"] * 4 + ["failed"] * 3 and run.notices == ["repair"] * 6
    assert [result.split("\n")[0] for result in model.requests[1].results()[:4]] == [
        "true",
        "a:2: true",
        "5",
        "1",
    ]


def test_text_that_looks_like_a_number_stays_text(tenon):
    tenon.ok("write_file", path="12", content="[1]")
    assert tenon.read("12") == b"[1]"


@pytest.mark.parametrize(
    ("tool", "arguments", "nearest"),
    [
        ("read_files", {}, "read_file"),
        ("functions.bash", {}, "bash"),
        ("search", {}, "search_files"),
        ("read_file", {"paths": "a"}, "path"),
        ("bash", {"commands": "ls"}, "command"),
        ("edit_file", {"path": "a", "old_txt": "", "new_text": ""}, "old_text"),
    ],
)
def test_a_wrong_name_gets_the_nearest(tenon, tool, arguments, nearest):
    assert f'Did you mean "{nearest}"?' in tenon.call(tool, **arguments).out


@pytest.mark.parametrize(
    ("real", "given"),
    [("文档/第1章.md", "文档/第 1 章.md"), ("周报 2026/总结.md", "周报2026/总结 .md")],
)
def test_spaces_next_to_chinese_characters(tenon, real, given):
    tenon.write(real, "旧")
    result = tenon.call("read_file", "--json", path=given)
    assert (result.notices, result.events("tool_result")[0]["content"]) == (["repair"], "旧")
    assert tenon.call("read_file", "--deny", f"read_file:{real}", path=given).out.startswith(
        "Refused"
    )
    tenon.ok("edit_file", path=given, old_text="旧", new_text="新")
    assert tenon.read(real).decode() == "新"
    tenon.ok("write_file", path=given, content="另一个")
    assert tenon.ok("read_file", path=given) == "另一个\n" and tenon.read(real).decode() == "新"


def test_other_missing_paths_get_suggestions(tenon):
    for name in ("第1 章.md", "第 1章.md", "my notes.txt", "src/config.py", "private/config.py"):
        tenon.write(name)
    assert "第 1章.md or 第1 章.md" in tenon.fails("read_file", path="第1章.md")
    assert "Did you mean my notes.txt?" in tenon.fails("read_file", path="mynotes.txt")
    found = tenon.fails("read_file", "--deny", "*:private", path="Config.py")
    assert "Did you mean src/config.py?" in found
    assert "my notes.txt" in tenon.fails("list_files", path="zzz")


def test_an_empty_reply_is_asked_again_once(tenon, model, api):
    model.says(Reply(" "), call("list_files"), Reply(reasoning="Hm."), Reply(), "Unused.")
    run = tenon.task()
    assert (run.notices, run.code, len(model.requests)) == (["repair"] * 2, 1, 4)
    assert "empty" in model.requests[1].text()


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_cycle_gets_a_warning_and_then_a_summary(tenon, model, length):
    model.says(*[call("path_info", path=name) for name in "abc"[:length]] * 6, "Summary.")
    run = tenon.task()
    assert (run.code, run.done["answer"], run.notices) == (3, "Summary.", ["warning"] * 2)
    warned = ["repeated the same" in request.text() for request in model.requests]
    assert warned.index(True) == 3 * length and not model.requests[-1].offers_tools()


def test_repeats_whose_results_change_are_progress(tenon, model):
    model.says(*[call("bash", command="echo >> a; wc -l a")] * 8, "Done.")
    run = tenon.task("--mode", "auto")
    assert (run.code, run.notices) == (0, [])
