"""Each test runs with each format in front of the gateway, and each behind it."""

from support.model_server import failure
from support.pictures import picture, sent_images
from support.streams import Reply, call


def test_calls_with_reasoning_and_a_resume(tenon, behind):
    tenon.write("a", "你好 😀")
    both = [("read_file", {"path": "a"}), ("read_file", {"path": "missing"})]
    behind.says(Reply("I will look.", both, reasoning="Hm."), call("path_info", path="a"))
    behind.says(Reply("完成。", reasoning="So."), "Resumed.")
    run = tenon.task()
    assert (run.done["answer"], run.outcomes) == ("完成。", ["executed", "failed", "executed"]), (
        run.err
    )
    assert run.done["usage"]["output_tokens"] == 30
    assert "你好 😀" in behind.requests[1].text()
    assert tenon.task("--continue").done["answer"] == "Resumed."


def test_a_summary_at_the_step_limit(tenon, behind):
    behind.says(call("list_files"), "Summary.")
    run = tenon.task("--max-steps", "1")
    assert (run.code, run.done["answer"]) == (3, "Summary."), run.err


def test_an_effort_and_an_output_limit(tenon, behind):
    behind.says("Hello.")
    run = tenon.task("--reasoning-effort", "low", "--max-output-tokens", "5000")
    assert run.code == 0 and "5000" in behind.requests[-1].json(), run.err
    assert '"low"' in behind.requests[-1].json() or "may have no effect" in run.err


def test_an_image(tenon, behind):
    tenon.write("a.png", picture())
    behind.says(call("read_file", path="a.png"), "Seen.")
    run = tenon.task()
    assert run.code == 0 and len(sent_images(behind.requests[-1].body)) == 1, run.err


def test_a_cut_off_call_is_not_run(tenon, behind):
    behind.says(
        Reply(calls=[("write_file", '{"path": "a", "content": "par')], ending="truncated"), "Done."
    )
    run = tenon.task("--mode", "auto")
    assert run.code == 0 and not tenon.has("a"), run.err


def test_an_overflow_is_compacted(tenon, behind):
    tenon.write("a", "word " * 6000)
    behind.says(
        call("read_file", path="a"),
        failure(400, "The input has 9 tokens, over the limit of 8"),
        "Done.",
    )
    run = tenon.task()
    assert (run.code, run.notices) == (0, ["compaction"]), run.err


def test_a_rate_limit_and_an_outage_are_retried(tenon, behind):
    behind.says(failure(429, "Slow down"), failure(503, "Busy"), "Hello.")
    assert tenon.task().done["answer"] == "Hello."


def test_a_refused_field_is_left_out(tenon, behind):
    refusal = failure(400, "cache_control: Extra inputs are not permitted")
    behind.refusal = lambda request: '"cache_control"' in request.json() and refusal
    behind.says("Hello.")
    run = tenon.task()
    assert run.code == 0, run.err


def test_the_gateways_own_errors(tenon, behind):
    run = tenon.task("-m", "missing")
    assert run.code != 0 and run.notices == [] and "-m or LLM_MODEL_ID" in run.err, run.err
    run = tenon.task(env={"LLM_API_KEY": None})
    assert (run.done["error"]["kind"], run.notices) == ("auth", []), run.err
