"""With --output-schema, the answer is JSON that fits, or the run fails."""

import json
import random

import jsonschema
import pytest
from support.streams import Reply, call

REPORT = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "properties": {
        "count": {"type": "integer", "minimum": 0},
        "files": {"type": "array", "items": {"$ref": "#/$defs/file"}},
    },
    "required": ["count"],
    "additionalProperties": False,
    "$defs": {
        "file": {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    },
}
GOOD = {"count": 1, "files": [{"name": "文件"}]}


def run_with(tenon, schema, *flags):
    tenon.write("schema.json", schema if isinstance(schema, bytes) else json.dumps(schema))
    return tenon("run", "--output-schema", "schema.json", *flags, "Count.")


def test_a_wrong_value_goes_back_with_the_reason(tenon, model, api):
    model.says(call("list_files"), call("final_answer", count=-1, files=[{}], more=1))
    model.says(
        Reply("Here it is.", [("final_answer", GOOD)], "Thinking."), call("final_answer", count=2)
    )
    run = run_with(tenon, REPORT)
    assert (run.code, json.loads(run.out), len(model.requests)) == (0, GOOD, 3)
    reason = model.requests[2].results()[-1]
    assert "$.count must be at least 0" in reason and "$.more is not allowed" in reason
    assert '$.files[0] must have the member "name"' in reason
    assert "$ref" not in json.dumps(model.requests[0].body["tools"])
    assert json.loads(run_with(tenon, REPORT, "--continue").out) == {"count": 2}


def test_text_is_taken_only_if_it_fits(tenon, model):
    model.says("There is one file.", '{"count": "one"}', f"```json\n{json.dumps(GOOD)}\n```")
    assert json.loads(run_with(tenon, REPORT).out) == GOOD
    assert "not JSON" in model.requests[1].text() and "type integer" in model.requests[2].text()


@pytest.mark.parametrize(
    ("replies", "flags", "code"),
    [
        (["Prose."] * 5, [], 1),
        ([call("final_answer", count=-n) for n in range(1, 6)], [], 1),
        ([call("list_files"), "A summary."], ["--max-steps", "1"], 3),
        ([Reply('{"count"', ending="truncated")], [], 3),
    ],
)
def test_without_a_fitting_answer_nothing_is_printed(tenon, model, replies, flags, code):
    model.says(*replies)
    run = run_with(tenon, REPORT, *flags)
    assert (run.code, run.out, model.script) == (code, "", [])


def test_an_answer_waits_for_the_other_calls_of_its_reply(tenon, model):
    model.says(Reply(calls=[("final_answer", GOOD), ("read_file", {"path": "none"})]))
    model.says(call("final_answer", count=0))
    assert json.loads(run_with(tenon, REPORT).out) == {"count": 0}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "array", "items": {"type": "string"}}, ["a"]),
        ({"enum": ["yes", "no"]}, "no"),
        ({"anyOf": [{"type": "null"}, {"type": "object"}]}, None),
        ({"type": "object"}, {"any": 1}),
    ],
)
def test_another_kind_of_value_is_one_argument(tenon, model, schema, value):
    model.says(call("final_answer", value=value))
    run = run_with(tenon, schema, "--tools", "none", "--max-steps", "1")
    assert (run.code, json.loads(run.out)) == (0, value)


def test_guided_calls_are_held_to_the_schema(tenon, model):
    def forced(request):
        held = jsonschema.Draft202012Validator(
            request.body["response_format"]["json_schema"]["schema"]
        )
        assert not held.is_valid({"name": "answer", "arguments": {"text": "One."}})
        assert not held.is_valid({"name": "final_answer", "arguments": {"count": 1, "files": [1]}})
        held.validate({"name": "final_answer", "arguments": GOOD})
        return json.dumps({"name": "final_answer", "arguments": GOOD})

    model.says(json.dumps({"name": "answer", "arguments": {"text": "One."}}), forced)
    assert json.loads(run_with(tenon, REPORT, "--calls", "guided").out) == GOOD


def test_what_is_checked_is_what_is_printed(tenon, model):
    tenon.env["DB_PASSWORD"] = "4815162342108"
    model.says(call("final_answer", count=4815162342108), call("final_answer", count=10**30))
    model.says(call("final_answer", count="1"))
    assert run_with(tenon, REPORT).out == '{"count":1}\n' and len(model.requests) == 3


def test_a_sub_agent_answers_in_words(tenon, model):
    model.says(call("task", prompt="Look."), "In words.", call("final_answer", count=0))
    assert run_with(tenon, REPORT).code == 0
    assert ["final_answer" in json.dumps(r.body["tools"]) for r in model.requests] == [
        True,
        False,
        True,
    ]


def test_a_file_as_windows_saves_it(tenon, model):
    model.says(call("final_answer", **GOOD))
    saved = json.dumps(REPORT, indent=2).replace("\n", "\r\n").encode("utf-16")
    assert json.loads(run_with(tenon, saved, "--json").done["answer"]) == GOOD


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"properties": {"a": {"pattern": "^a"}}}, '"pattern", at #/properties/a'),
        ({"items": {"format": "email"}}, '"format"'),
        ({"$defs": {"a": {"unevaluatedProperties": False}}}, "unevaluatedProperties"),
        ({"$ref": "https://example.invalid/schema"}, "same file"),
        ({"$ref": "#/examples/0", "examples": [{"pattern": "a"}]}, "pattern"),
        ({"anyOf": [{"$ref": "#"}]}, "never reaches"),
        ({"type": "text"}, "#/type must be"),
        ({"required": True}, "#/required must be"),
        ({"items": [{}]}, "#/items must be"),
        ({"multipleOf": 0}, "above 0"),
        ([], "JSON object"),
        (b"{", "schema.json"),
    ],
)
def test_a_schema_that_cannot_be_checked_is_refused_at_the_start(tenon, model, schema, words):
    run = run_with(tenon, schema)
    assert (run.code, model.requests) == (2, []) and words in run.err


def random_value(rng, depth=2):
    kind = rng.randrange(5 if depth else 3)
    if kind == 3:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == 4:
        return {
            key: random_value(rng, depth - 1)
            for key in rng.sample(["a", "b", "cc"], rng.randrange(3))
        }
    return rng.choice([None, True, False, 0, 1, 1.0, -4, 2.5, 6, "", "1", "汉字", "abc"])


def random_schema(rng, depth=2):
    def inner():
        return (
            random_schema(rng, depth - 1)
            if depth
            else rng.choice([True, False, {"type": "number"}])
        )

    types = ["null", "boolean", "integer", "number", "string", "array", "object"]
    makers = {
        "type": lambda: rng.sample(types, 3),
        "const": lambda: random_value(rng, 1),
        "enum": lambda: [random_value(rng, 1) for _ in range(5)],
        "required": lambda: ["a"],
        "uniqueItems": lambda: True,
        "multipleOf": lambda: rng.choice([2, 0.5]),
        "properties": lambda: {"a": inner(), "b": inner()},
    }
    for name in (
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ):
        makers[name] = lambda: rng.randrange(3)
    for name in (
        "items",
        "additionalProperties",
        "propertyNames",
        "contains",
        "not",
        "if",
        "then",
        "else",
    ):
        makers[name] = inner
    for name in ("anyOf", "oneOf", "allOf", "prefixItems"):
        makers[name] = lambda: [inner(), inner()]
    return {name: makers[name]() for name in rng.sample(sorted(makers), 4)}


@pytest.mark.parametrize("seed", range(3))
def test_the_verdicts_are_those_of_another_validator(tenon, model, seed):
    rng = random.Random(seed)
    # In a list without a type, no value is repaired.
    schemas = {f"p{n}": {"items": random_schema(rng)} for n in range(100)}
    cases = [(name, [random_value(rng)]) for name in schemas for _ in range(3)]
    # Calls that share a reply all get their verdict as a result.
    model.says(Reply(calls=[("final_answer", {name: value}) for name, value in cases]), "{}")
    assert (
        run_with(
            tenon,
            {"type": "object", "properties": schemas},
            "--json",
            "--context-window",
            "1000000",
        ).code
        == 0
    )
    for (name, value), result in zip(cases, model.requests[1].results(), strict=True):
        fits = jsonschema.Draft202012Validator(schemas[name]).is_valid(value)
        assert ("does not fit" not in result) == fits, (schemas[name], value, result)
