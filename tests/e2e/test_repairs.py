"""A weak model's slips are mended, with a notice, and the mended call is checked like any other."""

import json

import pytest
from support.streams import Reply, call

CONTENT = 'a "}" </tool_call>\n```\n<b>\n```\n'
WRITE = json.dumps({"name": "write_file", "arguments": {"path": "a", "content": CONTENT}})
XML = "<function=write_file>\n<parameter=path>\na\n</parameter>\n"
XML += f"<parameter=content>\n{CONTENT}\n</parameter>\n"
XML += "<parameter=append>\nTrue\n</parameter>\n</function>"
INVOKE = '<｜DSML｜invoke name="write_file">\n'
INVOKE += '<｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter>\n'
INVOKE += '<｜DSML｜parameter name="append" string="false">true</｜DSML｜parameter>\n'
INVOKE += f'<｜DSML｜parameter name="content" string="true">{CONTENT}</｜DSML｜parameter>\n'
INVOKE += "</｜DSML｜invoke>"
DSML = f"<｜DSML｜tool_calls>\n{INVOKE}\n</｜DSML｜tool_calls>"

LISTING = '<tool_call>{"name": "list_files"}</tool_call>'
MARKED = {
    "tagged JSON": f"<tool_call>\n{WRITE}\n</tool_call>",
    "no closing tag": f"<tool_call>{WRITE}",
    "Qwen's XML": f"<tool_call>\n{XML}\n</tool_call>",
    "no opening tag": f"{XML}\n</tool_call>",
    "DSML": DSML,
    "DSML with doubled bars": DSML.replace("｜", "｜｜").replace("tool_calls", "function_calls"),
    "a bare invoke": INVOKE,
}
ALONE = {"bare": f" {WRITE}\n", "fenced": f"```json\n{WRITE}\n```"}


def said(run):
    return "".join(event["text"] for event in run.events("text"))


@pytest.mark.parametrize("form", MARKED | ALONE)
def test_a_call_written_as_text(tenon, model, api, form):
    remark = "I will write it: 1 < 2.\n" if form in MARKED else ""
    model.says(remark + (MARKED | ALONE)[form], "Done.")
    run = tenon.task("--mode", "auto")
    assert tenon.read("a").decode() == CONTENT and "repair" in run.notices
    assert said(run) == f"{remark}Done." and len(model.requests[1].results()) == 1


def test_several_calls_with_text_between(tenon, model):
    model.says(f"{LISTING}\nAnd:\n{MARKED['tagged JSON']}", "Done.")
    run = tenon.task()
    assert run.outcomes == ["executed", "denied"] and said(run) == "\nAnd:Done."


@pytest.mark.parametrize(
    "text",
    [
        f"Like so:\n````\n{MARKED['tagged JSON']}\n````\nThat is all.",
        f"Like so:\n~~~xml\n{DSML}\n~~~",
        f'```python\nFENCE = "```"\n{LISTING}\n```',
        f"```markdown\n```xml\n{LISTING}\n```\n{LISTING}\n```",
        "It must end in:\n</think>\nand no more.",
        'Write `<tool_call>{"name": "list_files"}</tool_call>` to call it.',
        "The tags <tool_call> and <function=bash> open a call.",
        MARKED["tagged JSON"].replace("write_file", "launch"),
        f"You could send {WRITE}",
        f"{WRITE} would do it.",
        f"```json\n{WRITE}\n```\nwould do it.",
        '{"name": "bash", "version": "5.2"}',
        "The tag <think> opens a thought, and </think> ends it. <",
    ],
)
def test_what_is_only_shown_stays_text(tenon, model, text):
    model.says(text)
    run = tenon.task("--mode", "auto")
    assert (run.outcomes, run.notices, run.done["answer"], said(run)) == ([], [], text, text)


@pytest.mark.parametrize("ending", ["complete", "truncated"])
@pytest.mark.parametrize("form", ["tagged JSON", "Qwen's XML", "DSML", "bare", "fenced"])
def test_a_call_that_is_cut_off_never_runs(tenon, model, form, ending):
    text = (MARKED | ALONE)[form]
    model.says(Reply(text[: text.index("<b>")], ending=ending), "Sorry.")
    assert tenon.task("--mode", "auto").outcomes == ["failed"] and not tenon.has("a")


@pytest.mark.parametrize(
    "text", ["\n<think>\n想一想\n</think>\n\nYes.", "想一想\n</think>\n\nYes."]
)
def test_think_text_is_reasoning(tenon, model, api, text):
    model.says(text)
    run = tenon.task()
    assert (run.done["answer"], run.notices) == ("Yes.", ["repair"])
    if "<think>" in text:
        assert (said(run), "".join(e["text"] for e in run.events("reasoning"))) == (
            "Yes.",
            "想一想\n",
        )


@pytest.mark.parametrize("thought", ["<think>{}</think>", "Maybe {}\n</think>\n\n", "{}.</think>"])
def test_a_call_inside_a_thought_is_not_made(tenon, model, thought):
    model.says(thought.format(LISTING) + "No.")
    run = tenon.task()
    assert (run.outcomes, run.done["answer"]) == ([], "No.")


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        (f"I remove the stray ``` from it.\n{LISTING}", ["executed"]),
        (XML.replace("\n</parameter>\n<parameter=append>", "\n<parameter=append>"), ["failed"]),
        (INVOKE.replace("true</｜DSML｜parameter>", "true"), ["failed"]),
        (
            f'<tool_call>{{"arguments": "\n", "name": "bash"}}</tool_call>{LISTING}',
            ["failed", "executed"],
        ),
    ],
)
def test_malformed_text_round_calls(tenon, model, text, outcomes):
    model.says(text, "Done.")
    assert tenon.task("--mode", "auto").outcomes == outcomes and not tenon.has("a")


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
        ("readFile", {}, "read_file"),
        ("functions.bash", {}, "bash"),
        ("search", {}, "search_files"),
        ("read_file", {"file_path": "a"}, "path"),
        ("bash", {"cmd": "ls"}, "command"),
        ("edit_file", {"path": "a", "old_string": "", "new_text": ""}, "old_text"),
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
