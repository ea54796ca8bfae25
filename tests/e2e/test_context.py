"""Long tasks in a small window."""

import json

import pytest
from support.model_server import Raw
from support.program import wait_until
from support.screen import Terminal
from support.streams import Reply, call

PROMPT = "逐个读取所有文件，\n  一个都不要漏。"
TOO_LONG = Raw(400, {"error": {"message": "This model's maximum context length is exceeded"}})


def tokens(request):
    """A harsh tokenizer: 1.3 for a Chinese character, and one for three bytes of the rest."""
    text = json.dumps(request.body, ensure_ascii=False, separators=(",", ":"))
    chinese = sum(ord(character) > 0x7F for character in text)
    return int(chinese * 1.3 + (len(text) - chinese) / 3)


class Reader:
    """A model that reads files, and a service that refuses what does not fit its window."""

    def __init__(self, tenon, model, window, files, characters=900, at_once=1):
        self.model, self.window, self.at_once = model, window, at_once
        self.left = [f"第{number}章.txt" for number in range(files)]
        self.overflows = 0
        self.summary = Reply("摘要：已经读了前面的文件。")
        for name in self.left:
            tenon.write(name, name + "春眠不觉晓，处处闻啼鸟。\n" * (characters // 13))
        model.says(*[self] * 1000)

    def __call__(self, request):
        if (
            tokens(request)
            + request.body.get("max_tokens", request.body.get("max_output_tokens", 0))
            * ("tools" not in request.body)
            > self.window
        ):
            self.overflows += 1
            return TOO_LONG
        if "tools" not in request.body:
            return self.summary() if callable(self.summary) else self.summary
        calls = [("read_file", {"path": name}) for name in self.left[: self.at_once]]
        del self.left[: self.at_once]
        return Reply("" if calls else "读完了。", calls, "想一想。", input_tokens=tokens(request))

    def steps(self):
        return [request for request in self.model.requests if "tools" in request.body]


def compactions(run):
    return [event["message"] for event in run.events("notice") if event["kind"] == "compaction"]


def without_cache_marks(value):
    return json.loads(json.dumps(value).replace(', "cache_control": {"type": "ephemeral"}', ""))


def extends(request, earlier):
    old, new = (without_cache_marks(r.messages) for r in (earlier, request))
    return new[: len(old)] == old


def test_120_chinese_files_in_16000_tokens(tenon, model, api):
    reader = Reader(tenon, model, 16_000, files=120)
    run = tenon.task("--context-window", "16000", prompt=PROMPT)
    assert (run.code, run.outcomes, reader.overflows) == (0, ["executed"] * 120, 0)
    assert "".join(event["text"] for event in run.events("text")) == "读完了。"
    steps = reader.steps()
    assert 5 < len(compactions(run)) == len(model.requests) - len(steps) < 25
    for number, request in enumerate(steps):
        assert json.dumps(PROMPT, ensure_ascii=False)[1:-1] in request.text()
        assert str(tenon.workspace) in request.text()
        assert request.body["tools"] == steps[0].body["tools"]
        assert number == 0 or request.results()[-1].startswith(f"第{number - 1}章")
        assert all("was lost" not in result for result in request.results())
    pairs = [pair for pair in zip(steps[1:], steps, strict=False) if not extends(*pair)]
    assert len(pairs) == len(compactions(run))
    for after, before in pairs:
        assert tokens(after) < tokens(before) * 0.7 and "摘要" in after.text()
        # Signed reasoning is bound to the old history; the other kind must go back.
        assert ("想一想" in after.text()) == (api == "chat")


@pytest.mark.parametrize("failure", [Raw(400, "Down"), Reply(""), Reply(ending="refused")])
def test_if_the_summary_fails_the_oldest_steps_go(tenon, model, failure):
    reader = Reader(tenon, model, 8000, files=15)
    reader.summary = failure
    run = tenon.task("--context-window", "8000", prompt=PROMPT)
    assert (run.code, reader.overflows) == (0, 0) and "dropped" in compactions(run)[0]
    assert not any("第0章" in result for result in model.requests[-1].results())


def test_an_endless_summary_still_shrinks_the_request(tenon, model):
    reader = Reader(tenon, model, 8000, files=15)
    reader.summary = Reply("啰嗦" * 20_000)
    assert (tenon.task("--context-window", "8000").code, reader.overflows) == (0, 0)


def test_one_step_that_is_larger_than_the_window_is_cut(tenon, model, api):
    reader = Reader(tenon, model, 8000, files=16, characters=1800, at_once=8)
    assert (tenon.task("--context-window", "8000").code, reader.overflows) == (0, 0)
    results = reader.steps()[-1].results()
    assert len(results) == 8 and all(r.startswith("第") and "lack of room" in r for r in results)


def test_an_overflow_lowers_the_window_for_the_session(tenon, model, api):
    reader = Reader(tenon, model, 9000, files=40)
    run = tenon.task(prompt=PROMPT)
    assert (run.code, len(run.outcomes), reader.overflows) == (0, 40, 1)
    assert len(compactions(run)) > 2
    reader.left += [f"第{number}章.txt" for number in range(20)]
    assert (tenon.task("--continue").code, reader.overflows) == (0, 1)


def test_an_outage_drops_no_history(tenon, model):
    reader = Reader(tenon, model, 8000, files=15)
    reader.summary = lambda: model.script.insert(0, Raw(429, "Busy")) or Raw(429, "Busy")
    assert (
        tenon.task("--context-window", "8000", "--max-tries", "1").done["error"]["kind"]
        == "rate_limit"
    )
    model.script[:] = ["Back."]
    tenon.task("--continue")
    assert "第0章" in model.requests[-1].text()


def test_a_long_prompt_does_not_make_every_step_compact(tenon, model):
    reader = Reader(tenon, model, 16_000, files=10, characters=130)
    run = tenon.task("--context-window", "16000", prompt="some words here " * 2100)
    assert (run.code, reader.overflows) == (0, 0) and len(compactions(run)) < 3


def test_attempts_are_capped(tenon, model):
    reader = Reader(tenon, model, 100_000, files=30)
    tenon.task()
    reader.window, sent = 0, len(model.requests)
    run = tenon.task("--continue")
    assert (run.code, run.done["error"]["kind"]) == (1, "context")
    assert 2 < len(model.requests) - sent < 10


def test_the_providers_count_is_believed(tenon, model):
    tenon.write("a", "word " * 400)
    for step, counted in enumerate([3000] * 9 + [15_000], 1):
        model.says(Reply(calls=[("read_file", {"path": "a", "limit": step})], input_tokens=counted))
    model.says("A summary.", "Done.")
    run = tenon.task("--context-window", "16000")
    assert len(compactions(run)) == 1 and "tools" not in model.requests[10].body


def test_a_compaction_and_earlier_prompts_outlast_a_resume(tenon, model, api):
    model.says("OK.")
    tenon.task(prompt="The code word is heron.")
    reader = Reader(tenon, model, 8000, files=15)
    tenon.task("--continue", "--context-window", "8000")
    last = reader.steps()[-1]
    assert "heron" in last.text() and "摘要" in last.text()
    tenon.task("--continue")
    assert extends(model.requests[-1], last)


def test_anthropics_cache_markers(tenon, model):
    Reader(tenon, model, 100_000, files=3)
    tenon.task("--api", "messages")
    body = model.requests[-1].body
    marked = ["cache_control" in message["content"][-1] for message in body["messages"]]
    assert "cache_control" in body["system"][-1] and marked == [False] * 4 + [True, False, True]


def test_compacting_after_an_overflow_adds_no_task(tenon, model):
    reader = Reader(tenon, model, 9000, files=12)
    run = tenon("--json", stdin="Read.\n/compact\n")
    assert reader.overflows == 1 and run.events()[-1]["kind"] == "compaction"
    tasks = json.loads(tenon("show", "--json").out)["tasks"]
    assert [task["status"] for task in tasks] == ["done"]


def test_what_the_user_says_during_a_task_is_kept_like_a_prompt(tenon, model):
    words = "Do not touch X. " + "Here is why. " * 80
    reader = Reader(tenon, model, 8000, files=25)
    model.script.insert(0, call("bash", command="touch began; until [ -e go ]; do sleep .01; done"))
    terminal = Terminal(tenon, "--mode", "auto", "--context-window", "8000")
    terminal.at_prompt().types("Read.\r")
    wait_until(lambda: tenon.has("began"))
    terminal.types(words + "End.\r").sees("End.")
    tenon.write("go")
    terminal.sees("读完了").at_prompt()
    assert not any("第0章" in result for result in reader.steps()[-1].results())
    assert all(request.text().count(words) == 1 for request in reader.steps()[1:])
    terminal.enters("/new")

    reader.left += [f"第{number}章.txt" for number in range(15)]
    (session,) = json.loads(tenon("sessions", "--json").out)
    assert compactions(tenon.task("--resume", session["id"], "--context-window", "8000"))
    assert "Do not touch X." in reader.steps()[-1].text()
