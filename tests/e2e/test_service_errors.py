"""How each service's errors are classed, and which are tried again."""

import itertools
import re
import signal
import socket
import time
from email.utils import formatdate

import pytest
from support.model_server import Partial, Raw, failure, stream
from support.streams import Reply, call, chunk

KEY = "sk-test-0123456789"


def gemini_quota(period):
    details = [{"violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}]}]
    error = {"code": 429, "message": "You exceeded your current quota", "details": details}
    details.append({"retryDelay": "0.001s"})
    return Raw(429, [{"error": error}])


def failed_response(code, message="No."):
    return stream(
        {"type": "response.failed", "response": {"error": {"code": code, "message": message}}}
    )


FINAL = {
    "auth": [
        failure(401, f"Incorrect key {KEY}"),
        failure(403, "Forbidden"),
        Raw(400, [{"error": {"code": 400, "message": "API key not valid."}}]),
    ],
    "quota": [
        failure(402, "Insufficient Balance"),
        failure(429, "No more", code="insufficient_quota"),
        failure(429, "No more", type="insufficient_quota", code=None),
        failure(429, "No more", code="credit_balance_exhausted"),
        failure(429, "No more", code="project_spend_limit_exceeded"),
        failure(429, "No more", code="organization_usage_limit_exceeded"),
        failure(400, "You have reached your specified API usage limits."),
        failure(
            429, "Cap", type="rate_limit_error", details={"code": "enforced_spend_limit_reached"}
        ),
        failure(400, "Access denied", code="Arrearage"),
        failure(403, "The free tier is exhausted", code="AllocationQuota.FreeTierOnly"),
        failure(403, "Your balance is too low"),
        failure(429, "Suspended", type="exceeded_current_quota_error"),
        *(failure(429, "余额不足", code=c) for c in ("1113", 1304, "1308", "1309", "1310", "1311")),
        gemini_quota("PerDay"),
        failed_response("insufficient_quota"),
    ],
    "refusal": [
        failure(400, "High risk", type="content_filter"),
        failure(400, "敏感内容", code="1301"),
        failure(400, "Inappropriate", code="data_inspection_failed"),
        failed_response("bio_policy"),
    ],
    "config": [
        Raw(404, {"error": "no such model"}),
        failure(400, "max_tokens=9999 cannot be greater than max_model_len=4096"),
        failure(400, "Function tools with reasoning_effort are not supported"),
        failure(400, "llama does not support tools"),
    ],
    "provider": [
        failure(422, "Bad parameter"),
        failure(500, "Failed to parse tool call arguments as JSON", code=500),
        failure(500, "Jinja Exception: roles must alternate", code=500),
        failure(503, "Gone for good", {"x-should-retry": "false"}),
        stream({"error": {"code": 400, "message": "Bad"}}),
    ],
}


@pytest.mark.parametrize(("kind", "response"), [(k, r) for k, rs in FINAL.items() for r in rs])
def test_an_error_that_will_not_pass_fails_at_once(tenon, model, kind, response):
    model.says(response)
    run = tenon.task("--trace", env={"LLM_API_KEY": KEY})
    assert (run.code, run.done["error"]["kind"]) == (2 if kind == "config" else 1, kind)
    assert {"auth": "LLM_API_KEY", "quota": "Add credit"}.get(kind, "") in run.err
    assert len(model.requests) == 1 and KEY not in run.out + run.err


PASSING = {
    "rate_limit": [
        failure(429, "Wait", code="rate_limit_exceeded"),
        failure(429, "Input token count per minute is exceeded"),
        *(failure(429, "并发过高", code=code) for code in ("1302", "1303", "1305", "1312")),
        gemini_quota("PerMinute"),
        failed_response("rate_limit_exceeded", "Please try again in 2ms."),
    ],
    "provider": [
        *(failure(status, "Busy") for status in (408, 409, 500, 502, 503, 529)),
        failure(503, "Loading model", code=503),
        failure(400, "Odd", {"x-should-retry": "true", "retry-after": "0"}),
        Raw(502, "<html>Bad gateway</html>"),
        Raw(200, "data: {broken\n\n"),
        Raw(200, '\n\n\n{"error": {"message": "Busy"}}'),
        stream({"error": {"code": 502, "message": "Upstream"}}),
        stream({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
        stream({"type": "error", "code": "server_error", "message": "Oops"}),
        failed_response("server_is_overloaded"),
        stream(
            {
                "type": "response.failed",
                "response": {"instructions": "credit balance", "error": {"code": "server_error"}},
            }
        ),
    ],
    "network": [
        Raw(200, ""),
        Raw(200, ": keep-alive\n\n"),
        stream(chunk({"content": "A"}), "[DONE]"),
    ],
    "quota": [failure(402, "Credit is held", {"Retry-After": "0"})],
}


@pytest.mark.parametrize(("kind", "response"), [(k, r) for k, rs in PASSING.items() for r in rs])
def test_an_error_that_may_pass_is_tried_again(tenon, model, kind, response):
    model.says(response, response)
    run = tenon.task("--max-tries", "2")
    assert (run.code, run.done["error"]["kind"], run.notices) == (1, kind, ["retry"])
    assert model.requests[0].body == model.requests[1].body


def test_qwens_quota_is_a_rate_limit_unless_it_is_the_free_one(tenon, model):
    model.extra_fields = {"preserve_thinking"}
    busy = failure(429, "You exceeded your current quota", code="insufficient_quota")
    model.says(busy, failure(429, "Free allocated quota exceeded.", code="insufficient_quota"))
    run = tenon.task("--provider", "qwen")
    assert (run.notices, run.done["error"]["kind"]) == (["retry"], "quota")


@pytest.mark.parametrize(
    "body",
    [
        {"type": "error", "error": {"type": "x", "message": "The cause"}, "request_id": "r"},
        [{"error": {"code": 400, "message": "The cause", "status": "INVALID_ARGUMENT"}}],
        {"object": "error", "message": "The cause", "code": None},
        {"object": "error", "message": {"detail": [{"msg": "The cause"}]}},
        {"error": {"code": 400, "message": "Provider error", "metadata": {"raw": "The cause"}}},
        {"error": "The cause"},
        "The cause",
    ],
)
def test_the_cause_is_found_in_any_shape(tenon, model, body):
    model.says(Raw(400, body))
    assert "The cause" in tenon.task().done["error"]["message"]


OVERFLOWS = [
    failure(400, "Too much", code="context_length_exceeded"),
    failed_response("context_length_exceeded"),
    failure(413, "Too much", type="request_too_large"),
    failure(400, "超长", code="1261"),
    failure(400, "Too much", type="exceed_context_size_error", n_prompt_tokens=9),
    stream({"error": {"code": 500, "message": "Context size has been exceeded."}}),
    stream(chunk({}, "model_context_window_exceeded")),
    *(
        failure(400, text, code="invalid_request_error")
        for text in (
            "This model's maximum context length is 131072 tokens.",
            "Your input exceeds the context window of this model.",
            "prompt is too long: 213462 tokens > 200000 maximum",
            "Your request exceeded model token limit: 262144",
            "Input token length too long",
            "Range of input length should be [1, 129024]",
            "Prompt too long",
            "Prompt exceeds max length",
            "The input token count (9) exceeds the maximum number of tokens allowed (8)",
            "Input exceeds the maximum allowed input length of 8 tokens",
            "Prompt contains 9 tokens, too large for model with 8 maximum context",
            "the request exceeds the available context size",
            "The number of tokens to keep is greater than the context length",
            "the prompt is longer than the context length",
        )
    ),
]


@pytest.mark.parametrize("response", OVERFLOWS)
def test_each_services_overflow_is_compacted(tenon, model, response):
    tenon.write("a", "word " * 6000)
    model.says(call("read_file", path="a"), response, "Done.")
    run = tenon.task()
    assert (run.code, run.notices) == (0, ["compaction"])
    assert model.requests[-1].size < model.requests[1].size


@pytest.mark.parametrize("flags", [[], ["--max-output-tokens", "7000"]])
def test_the_output_that_is_asked_for_counts_against_the_window(tenon, model, flags):
    tenon.write("a", "word " * 2200)
    model.says(*[Reply(calls=[("read_file", {"path": "a"})], input_tokens=0)] * 3, *["Done."] * 2)
    assert ("compaction" in tenon.task("--context-window", "16000", *flags).notices) == bool(flags)


def test_eight_tries_and_no_more(tenon, model, api):
    model.says(*[failure(500, "Down")] * 7, "Up.", *[failure(500, "Down")] * 8)
    run = tenon.task()
    assert (run.done["answer"], run.notices, run.done["steps_used"]) == ("Up.", ["retry"] * 7, 1)
    assert "Try 8 of 8" in run.err
    assert "Tried 8 times" in tenon.task().err and len(model.requests) == 16


def announced_waits(text):
    return [float(seconds) for seconds in re.findall(r"in ([\d.]+) s\.\)", text)]


def test_the_wait_doubles_from_half_a_second(tenon, model):
    model.says(*[Raw(503, "Down")] * 3, "Up.")
    waits = announced_waits(tenon.task().err)
    assert all(0.4 <= wait / 2**n <= 0.6 for n, wait in enumerate(waits)) and len(waits) == 3


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (failure(429, "Wait", {"Retry-After": "90.5"}), 90.5),
        (failure(429, "Wait", {"Retry-After": "90", "retry-after-ms": "70000"}), 70),
        (
            lambda _: failure(
                429, "Wait", {"Retry-After": formatdate(time.time() + 90, usegmt=True)}
            ),
            90,
        ),
        (failure(429, "Please try again in 1m20.5s.", {}), 80.5),
        (failure(429, "Wait", {}, details=[{"retryDelay": "76s"}]), 76),
    ],
)
def test_the_services_wait_is_shown_and_can_be_interrupted(tenon, model, response, seconds):
    model.says(response)
    process = tenon.start("run", "Go.")
    (wait,) = announced_waits(next(line for line in process.stderr if b"retry" in line).decode())
    process.send_signal(signal.SIGINT)
    assert wait == pytest.approx(seconds, abs=5) and tenon.finish(process).code == 130


def test_the_wait_is_kept(tenon, model):
    times = []
    steps = [failure(429, "Wait", {"Retry-After": "1"}), "Up."]
    model.says(*(lambda _, step=step: times.append(time.monotonic()) or step for step in steps))
    assert tenon.task().code == 0 and next(b - a for a, b in itertools.pairwise(times)) >= 1


def test_a_wait_of_hours_is_not_sat_out(tenon, model):
    model.says(failure(429, "Wait", {"Retry-After": "7200"}))
    run = tenon.task()
    assert run.done["error"]["kind"] == "rate_limit" and "120 minutes" in run.err


@pytest.mark.parametrize("hang", [False, True])
def test_nothing_is_kept_or_run_from_a_stream_that_was_cut_or_stalled(tenon, model, api, hang):
    lost = Reply("Lost words", [("write_file", {"path": "a", "content": "b"})])
    model.says(Partial(lost, events=-3, hang=hang), "Done.")
    run = tenon("run", "--mode", "auto", "--stall-timeout", "1", "Go.")
    assert run.out == "Done.\n" and "retry" in run.err and not tenon.has("a")
    assert "Lost" not in run.err + tenon("show").out


def test_a_server_that_was_never_there_gets_fewer_tries(tenon):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        run = tenon.task("--base-url", f"http://{address}", "-m", "m")
    assert (run.code, run.done["error"]["kind"]) == (1, "network") and address in run.err
    assert run.notices == ["retry"] * 2
