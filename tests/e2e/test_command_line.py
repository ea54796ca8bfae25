"""The conversation, and the subcommands' input and output."""

import json

import jsonschema
import pytest
from support.model_server import Partial, Raw
from support.program import exit_code
from support.streams import Reply, call


def test_a_conversation_keeps_its_history_and_outlives_errors(tenon, model):
    model.says(
        "First answer.", Raw(400, "Not today"), Partial(Reply("Thinking on"), 4, True), "End."
    )
    child = tenon.terminal()
    for prompt, shown in [("one", "First answer."), ("二", "Not today"), ("three", "Thinking")]:
        child.expect("> ")
        child.sendline(prompt)
        child.expect(shown)
    child.sendintr()
    child.expect("> ")
    child.sendline("four")
    child.expect("End.")
    child.sendline("quit")
    assert exit_code(child) == 0
    history = model.requests[-1].text()
    assert all(text in history for text in ("one", "First answer.", "二", "four"))


@pytest.mark.parametrize("ending", ["quit\n", "EXIT\r\n", "/quit\n", ""])
def test_ways_to_end_a_conversation(tenon, model, ending):
    model.says("Hi.")
    run = tenon(stdin=f"\nhello\n{ending}" + ("unread\n" if ending else ""))
    assert (run.code, len(model.requests)) == (0, 1) and "Hi.\n" in run.out


def test_a_models_escape_sequences_do_not_reach_a_terminal(tenon, model):
    model.says("a\x1b]0;title\x07b", "a\x1b[1mb")
    child = tenon.terminal("run", "Go.")
    child.expect_exact(r"a\x1b]0;title\x07b")
    assert tenon("run", "Go.").out == "a\x1b[1mb\n"


def test_piped_input_alone_is_a_prompt(tenon, model):
    model.says("Yes.")
    assert tenon("run", "--json", stdin="任务".encode("utf-16")).done["goal"] == "任务"


def test_a_prompt_in_brackets_stays_whole(tenon, model):
    model.says("Yes.")
    assert tenon.task(prompt="[a, b]").done["goal"] == "[a, b]"


def test_trace_shows_everything_but_a_key(tenon, model):
    key = "sk-test-0123456789"
    tenon.write("notes", f"first\nkey={key}\nlast")
    model.says(call("read_file", path="notes"), call("search_files", query=key), "Read.")
    run = tenon("run", "--trace", "Go.", env={"LLM_API_KEY": key})
    for part in ("[step 1/200]", 'read_file {"path": "notes"}', "executed in ", " ms", "last"):
        assert part in run.err
    assert run.out == "Read.\n" and key not in run.err and key not in model.requests[1].text()


def test_tools_lists_the_built_in_ones_with_valid_schemas(tenon):
    tools = json.loads(tenon("tools", "--json").out)
    assert {tool["name"]: " ".join(tool["parameters"]["properties"]) for tool in tools} == {
        "read_file": "path offset limit max_chars column encoding line_numbers pages raw",
        "web_fetch": "url offset",
        "write_file": "path content append encoding",
        "edit_file": "path old_text new_text replace_all encoding raw",
        "list_files": "path depth",
        "path_info": "path",
        "find_files": "pattern path max_results",
        "search_files": "query path regex ignore_case glob context max_results encoding",
        "outline": "path",
        "bash": "command timeout cwd needs background",
        "run_command": "args cwd timeout",
        "todo": "items",
        "task": "prompt agent",
    }
    for tool in tools:
        assert tool.keys() == {"name", "description", "parameters", "source"}
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
    assert "outline(path: string)" in tenon("tools").out


def test_call_takes_its_json_as_an_operand_or_not_at_all(tenon):
    tenon.write("a", "text")
    assert tenon("call", "read_file", '{"path": "a"}').out == "text\n"
    assert tenon("call", "list_files").out == "a\n"
    assert tenon("call", "nothing").code == 1


@pytest.mark.parametrize(
    "args",
    [
        ["run"],
        ["run", "--nonsense", "x"],
        ["nonsense"],
        ["call"],
        ["run", "--max-steps", "0", "x"],
        ["run", "--mode", "yolo", "x"],
        ["run", "-C", "missing", "x"],
    ],
)
def test_wrong_usage_exits_with_2(tenon, model, args):
    run = tenon(*args)
    assert (run.code, run.out, model.requests) == (2, "", []) and run.err


def test_an_answer_that_cannot_be_written_is_a_failure(tenon, model):
    model.says("Lost.")
    with open("/dev/full", "wb") as full:
        run = tenon("run", "Go.", stdout=full)
    assert run.code == 1 and "Standard output" in run.err


def test_the_demo_works_in_a_scratch_folder(tenon, model, tmp_path):
    edit = call("edit_file", path="shop/cart.py", old_text="0.07", new_text="0.09")
    model.says(call("search_files", query="TAX_RATE ="), edit, "Changed.")
    run = tenon("demo", env={"TMPDIR": tenon.outside})
    assert (run.code, run.out) == (0, "Changed.\n")
    assert "shop/cart.py:1: TAX_RATE = 0.07" in run.err and "+TAX_RATE = 0.09" in run.err
    assert [*tenon.workspace.iterdir(), *tenon.outside.iterdir()] == []
