"""Errors and retries. tests/unit/service_error_test.cpp has the full table of error classes."""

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


def failed_response(code, message="No."):
    return stream(
        {"type": "response.failed", "response": {"error": {"code": code, "message": message}}}
    )


PERMANENT = [
    ("auth", failure(401, f"Incorrect key {KEY}")),
    ("quota", failure(429, "No more", code="insufficient_quota")),
    ("refusal", failed_response("bio_policy")),
    ("config", Raw(404, {"error": "no such model"})),
    ("provider", failure(503, "Gone for good", {"x-should-retry": "false"})),
]


@pytest.mark.parametrize(("kind", "response"), PERMANENT)
def test_a_permanent_error_fails_at_once(tenon, model, kind, response):
    model.says(response)
    run = tenon.task("--trace", env={"LLM_API_KEY": KEY})
    assert (run.code, run.done["error"]["kind"]) == (2 if kind == "config" else 1, kind)
    assert {"auth": "LLM_API_KEY", "quota": "Add credit"}.get(kind, "") in run.err
    assert len(model.requests) == 1 and KEY not in run.out + run.err


TRANSIENT = [
    ("rate_limit", failed_response("rate_limit_exceeded", "Please try again in 2ms.")),
    ("provider", failure(503, "The upstream's retry_policy is exhausted")),
    ("provider", Raw(200, "data: {broken\n\n")),
    ("provider", Raw(200, '\n\n\n{"error": {"message": "Busy"}}')),
    ("network", Raw(200, "")),
    ("network", Raw(200, ": keep-alive\n\n")),
    ("network", stream(chunk({"content": "A"}))),
    ("quota", failure(402, "Credit is held", {"Retry-After": "0"})),
]


@pytest.mark.parametrize(("kind", "response"), TRANSIENT)
def test_a_transient_error_is_retried(tenon, model, kind, response):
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


def test_the_services_message_is_shown(tenon, model):
    model.says(failure(400, "The cause"))
    assert "The cause" in tenon.task().done["error"]["message"]


OVERFLOWS = [
    failure(400, "Too much", code="context_length_exceeded"),
    stream({"error": {"code": 500, "message": "Context size has been exceeded."}}),
    stream(chunk({}, "model_context_window_exceeded")),
]


@pytest.mark.parametrize("response", OVERFLOWS)
def test_an_overflow_is_compacted(tenon, model, response):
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


def test_the_services_wait_is_shown_and_can_be_interrupted(tenon, model):
    model.says(failure(429, "Wait", {"Retry-After": formatdate(time.time() + 90, usegmt=True)}))
    process = tenon.start("run", "Go.")
    (wait,) = announced_waits(next(line for line in process.stderr if b"retry" in line).decode())
    process.send_signal(signal.SIGINT)
    assert wait == pytest.approx(90, abs=5) and tenon.finish(process).code == 130


def test_the_requested_wait_is_observed(tenon, model):
    times = []
    steps = [failure(429, "Wait", {"Retry-After": "1"}), "Up."]
    model.says(*(lambda _, step=step: times.append(time.monotonic()) or step for step in steps))
    assert tenon.task().code == 0 and next(b - a for a, b in itertools.pairwise(times)) >= 1


def test_a_wait_of_hours_fails_at_once(tenon, model):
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


def test_a_server_that_never_answered_gets_fewer_tries(tenon):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        run = tenon.task("--base-url", f"http://{address}", "-m", "m")
    assert (run.code, run.done["error"]["kind"]) == (1, "network") and address in run.err
    assert run.notices == ["retry"] * 2
