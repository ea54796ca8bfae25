"""Guided calls look like any others from outside."""

import json

import jsonschema
import pytest
from support.streams import Reply


def schema_of(request):
    if "text" in request.body:
        return request.body["text"]["format"]["schema"]
    if "output_config" in request.body:
        return request.body["output_config"]["format"]["schema"]
    return request.body["response_format"]["json_schema"]["schema"]


def held(name, /, **arguments):
    """A reply that, like a real server's, must fit the request's schema."""

    def reply(request):
        value = {"name": name, "arguments": arguments}
        jsonschema.validate(value, schema_of(request))
        return json.dumps(value)

    return reply


@pytest.fixture(autouse=True)
def guided(tenon):
    tenon.env["TENON_CALLS"] = "guided"


def test_a_call_and_then_the_answer_as_plain_text(tenon, model, api):
    answer = 'It says "你好" 😀\nand \\ no more.'
    tenon.write("a.txt", "你好")
    model.says(held("read_file", path="a.txt"), held("answer", text=answer))
    run = tenon.task()
    assert (run.outcomes, run.done["answer"]) == (["executed"], answer)
    fragments = [event["text"] for event in run.events("text")]
    assert "".join(fragments) == answer and len(fragments) > 3
    assert all("tools" not in request.body for request in model.requests)
    assert model.requests[1].results() == [] and "你好" in model.requests[1].text()


def test_a_greeting_needs_no_call(tenon, model):
    model.says(held("answer", text="Hello!"))
    assert tenon("run", "hello").out == "Hello!\n"


def test_the_schema_is_the_registrys(tenon, model, api):
    model.says(held("answer", text="."))
    tenon.task("--commands", "git")
    validator = jsonschema.Draft202012Validator(schema_of(model.requests[0]))
    assert validator.is_valid({"name": "run_command", "arguments": {"args": ["git"]}})
    for name, arguments in [
        ("bash", {"command": "ls"}),
        ("read_file", {}),
        ("read_file", {"path": 1}),
        ("read_file", {"path": "a", "more": 1}),
    ]:
        assert not validator.is_valid({"name": name, "arguments": arguments})
    assert '\\"bash\\"' not in json.dumps(model.requests[0].body)


def test_the_summary_can_only_be_an_answer(tenon, model, api):
    model.says(held("list_files"), held("answer", text="Listed."))
    run = tenon.task("--max-steps", "1")
    assert (run.code, run.done["answer"]) == (3, "Listed.")
    assert len(schema_of(model.requests[1])["anyOf"]) == 1


def test_a_call_that_is_cut_off_does_not_run(tenon, model, api):
    cut = '{"name": "write_file", "arguments": {"path": "a", "content": "ha'
    model.says(Reply(cut, ending="truncated"), cut, held("answer", text="Sorry."))
    assert tenon.task("--mode", "auto").outcomes == ["failed", "failed"]
    assert not tenon.has("a")


def test_plain_text_from_a_server_that_ignores_the_schema_is_the_answer(tenon, model):
    model.says("Just words.")
    run = tenon.task()
    assert run.done["answer"] == run.events("text")[0]["text"] == "Just words."


def test_the_examples_are_in_the_users_language(tenon, model):
    model.says(held("answer", text="."), held("answer", text="."))
    tenon.task(prompt="What is in the file 报告.md?")
    tenon.task(prompt="报告.md 里有什么？")
    english, chinese = (json.dumps(r.body, ensure_ascii=False) for r in model.requests)
    assert "米饭" in chinese and "米饭" not in english


def offers(model):
    schemas = (schema_of(request)["anyOf"] for request in model.requests)
    return [{choice["properties"]["name"]["const"] for choice in schema} for schema in schemas]


@pytest.mark.parametrize(
    ("step", "may_answer"),
    [
        (held("search_files", query="absent"), False),
        (held("find_files", pattern="absent"), False),
        (held("read_file", path="absent"), False),
        (held("read_file", path="a.ini"), True),
        (held("bash", command="cat a.ini"), True),
    ],
)
def test_only_a_real_setback_keeps_the_model_from_answering(tenon, model, step, may_answer):
    """The rules themselves are tested in tests/unit/guided_offer_test.cpp."""
    tenon.write("a.ini", "[No Proxy]\nlocalhost\n")
    model.says(step, held("list_files"), held("answer", text="."))
    tenon.task("--mode", "auto")
    assert ["answer" in offer for offer in offers(model)] == [True, may_answer, True]


def test_the_first_prompt_names_the_files_that_no_rule_hides(tenon, model):
    for name in ("src/a.py", "private/b.txt", ".env", "node_modules/c.js"):
        tenon.write(name)
    model.says(held("answer", text="."))
    tenon.task("--deny", "read_file:private/**")
    assert "Files: src/a.py\\n" in model.requests[0].text().replace('"}', "\\n")


def test_a_sum_that_no_result_shows_is_an_answer(tenon, model):
    tenon.write("a", "120\n45\n")
    model.says(held("read_file", path="a"), held("answer", text="165"))
    assert tenon.task().done["answer"] == "165"


def test_a_file_is_not_replaced_unread(tenon, model):
    tenon.write("a", "old")
    write = held("write_file", path="a", content="new")
    model.says(write, held("read_file", path="a"), write, held("answer", text="."))
    assert tenon.task("--mode", "auto").outcomes == ["failed", "executed", "executed"]


def test_short_files_that_the_prompt_names_are_read_at_once(tenon, model, api):
    files = {"说明.md": "ONE", "tests/test_a.py": "from pkg.a import f", "pkg/a.py": "TWO"}
    hidden = {"big.txt": "NO " * 3000, "private.txt": "NO", "other/a.py": "NO", ".env": "A=NO"}
    for name, text in (files | hidden).items():
        tenon.write(name, text)
    (tenon.outside / "x.txt").write_text("NO")
    model.says(held("write_file", path="说明.md", content="new"), held("answer", text="."))
    prompt = (
        "看说明.md，and `tests/test_a.py`, big.txt, private.txt, .env, ../outside/x.txt, no.txt."
    )
    run = tenon.task("--mode", "auto", "--deny", "read_file:private.txt", prompt=prompt)
    first = model.requests[0].text()
    assert "ONE" in first and "TWO" in first and "NO" not in first
    assert (run.outcomes, run.notices) == (["executed"], [])


def test_a_function_replaces_only_itself(tenon, model):
    tenon.write("a.py", "\ufeffdef f():\r\n    return 1\r\n\r\nX = f()\r\n")
    write = held("write_file", path="a.py", content="def f():\n    return 2\n")
    model.says(write, held("answer", text="."))
    tenon.task("--mode", "auto", prompt="Change a.py.")
    assert tenon.read("a.py").decode() == "\ufeffdef f():\r\n    return 2\r\n\r\nX = f()\r\n"


@pytest.mark.parametrize(("append", "text"), [(True, b"a\nb\nc\n"), (False, b"c\n")])
def test_one_new_line_does_not_replace_a_list_by_mistake(tenon, model, append, text):
    tenon.write("list.txt", "a\nb")
    model.says(held("write_file", path="list.txt", content="c\n"))
    model.says(held("write_file", path="list.txt", content="c\n", append=append))
    model.says(held("answer", text="."))
    assert tenon.task("--mode", "auto", prompt="Add c to list.txt.").outcomes == [
        "failed",
        "executed",
    ]
    assert tenon.read("list.txt") == text


@pytest.mark.parametrize(
    ("content", "result"),
    [
        ("def f():\n    return 1\n", "already has this code"),
        ("def f():\n    return 3\nprint(f())\n", "would delete g of a.py"),
        ("# Fixed\ndef f():\n    return 3\n", "Replaced f in a.py."),
        ("def h():\n    return 3\n", "Added h to a.py."),
    ],
)
def test_a_part_of_a_file_never_deletes_the_other_functions(tenon, model, content, result):
    tenon.write("a.py", "def f():\n    return 1\n\n\ndef g():\n    return 2\n")
    model.says(held("write_file", path="a.py", content=content), "Done.")
    tenon.task("--mode", "auto", prompt="Change a.py.")
    assert result in model.requests[1].text() and b"def g():\n    return 2" in tenon.read("a.py")


def test_a_copy_of_the_file_is_no_change(tenon, model):
    tenon.write("a.txt", "same\n")
    model.says(held("write_file", path="a.txt", content="same\n"), "Done.")
    assert tenon.task("--mode", "auto", prompt="Fix a.txt.").outcomes == ["failed"]


def test_the_name_of_a_large_file_is_not_searched_for(tenon, model):
    tenon.write("my_shop/__init__.py", "TAX_RATE = 0.2\n" + "# more\n" * 2000)
    tenon.write("SOURCES.txt", "my_shop/__init__.py\n")
    model.says(held("answer", text="."))
    run = tenon.task(prompt="In my_shop/__init__.py, what is TAX_RATE?")
    assert [event["message"] for event in run.events("progress")] == ["Searched for TAX_RATE"]


LONG_FILE = "".join(f"# Number {n}.\ndef part{n}(x):\n    return x + {n}\n\n\n" for n in range(200))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_named_function_of_a_long_file_is_read_and_replaced_alone(tenon, model, ending):
    tenon.write("long.py", LONG_FILE.replace("\n", ending).encode())
    model.says(held("write_file", path="long.py", content="def part17(x):\n    return 0\n"), ".")
    run = tenon.task("--mode", "auto", prompt="修复long.py里的part17。")
    shown = model.requests[0].text()
    assert r"# Number 17.\ndef part17(x):\n    return x + 17\n" in shown
    assert "part18" not in shown and "For the rest" not in shown and run.outcomes == ["executed"]
    wanted = LONG_FILE.replace("x + 17\n", "0\n").replace("\n", ending)
    assert tenon.read("long.py") == wanted.encode()


def test_a_write_that_does_not_merge_keeps_the_unseen_functions(tenon, model):
    tenon.write("long.py", LONG_FILE)
    model.says(held("write_file", path="long.py", content="x = 1\n"), ".")
    run = tenon.task("--mode", "auto", prompt="Fix part17 in long.py.")
    assert run.outcomes == ["failed"] and tenon.read("long.py") == LONG_FILE.encode()


@pytest.mark.parametrize(
    ("prompt", "flags"),
    [
        ("Swap part1 and part2 in long.py.", []),
        ("part1 in long.py", ["--deny", "read_file:long.py"]),
    ],
)
def test_no_function_is_read_if_the_choice_is_unclear_or_denied(tenon, model, prompt, flags):
    tenon.write("long.py", LONG_FILE)
    model.says(held("answer", text="."))
    tenon.task(*flags, prompt=prompt)
    assert "def part1(" not in model.requests[0].text()


def test_a_part_that_cuts_a_function_still_says_where_to_continue(tenon, model):
    tenon.write("long.py", LONG_FILE)
    model.says(held("read_file", path="long.py", offset=1, limit=2), ".")
    tenon.task("--tools", "read_file")
    assert "offset=3" in model.requests[1].text()


def test_a_name_from_code_is_searched_for_at_once(tenon, model):
    tenon.write("shop/rates.py", "TAX_RATE = 0.2\nplain = 1\n")
    model.says(held("answer", text="."))
    run = tenon.task(prompt="把TAX_RATE改成 plain newRate。")
    assert "shop/rates.py:1: TAX_RATE" in model.requests[0].text()
    assert [event["message"] for event in run.events("progress")] == ["Searched for TAX_RATE"]
