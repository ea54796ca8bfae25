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
    model.says(
        Reply(cut, ending="truncated"), cut, held("list_files"), held("answer", text="Sorry.")
    )
    model.says(held("path_info", path="a"), held("answer", text="Sorry."))
    assert tenon.task("--mode", "auto").outcomes == ["failed", "failed", "executed", "executed"]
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
    assert "请关闭日志" in chinese and "请关闭日志" not in english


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
    assert ({"write_file", "edit_file", "bash"} <= offers(model)[1]) == may_answer


def test_the_first_prompt_names_the_files_that_no_rule_hides(tenon, model):
    for name in ("src/a.py", "private/b.txt", ".env", "node_modules/c.js"):
        tenon.write(name)
    model.says(held("answer", text="."))
    tenon.task("--deny", "read_file:private/**")
    assert "Files: src/a.py\\n" in model.requests[0].text().replace('"}', "\\n")


def test_an_answer_soon_after_a_failure_sends_the_model_back(tenon, model):
    model.says(held("bash", command="false"), held("list_files"), held("answer", text="Fixed."))
    model.says(held("bash", command="true"), held("answer", text="Now fixed."))
    run = tenon.task("--mode", "auto")
    assert not {"answer", "write_file"} & offers(model)[3] and run.done["answer"] == "Now fixed."
    assert run.done["usage"]["input_tokens"] == 100 * len(model.requests)
    assert (
        run.done["steps_used"] == len(model.requests) and "Fixed." not in model.requests[3].text()
    )


def test_a_figure_that_no_result_shows_sends_the_model_to_look(tenon, model):
    tenon.write("a", "port 8431")
    model.says(held("list_files"), held("answer", text="8080"), held("read_file", path="a"))
    model.says(held("answer", text="8431"))
    run = tenon.task()
    assert (run.done["answer"], run.notices) == ("8431", ["retry"])
    assert not {"answer", "bash"} & offers(model)[2]


def test_a_file_is_not_replaced_unread(tenon, model):
    tenon.write("a", "old")
    write = held("write_file", path="a", content="new")
    model.says(write, held("read_file", path="a"), write, held("answer", text="."))
    assert tenon.task("--mode", "auto").outcomes == ["failed", "executed", "executed"]
