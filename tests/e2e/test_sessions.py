"""Stored sessions: resuming, damage, kills and replay."""

import json
import os
import random
import resource
import shutil
import time

import pytest
from support.model_server import ModelServer, Partial
from support.program import ROOT, exit_code, wait_until
from support.scenes import session
from support.streams import Reply, call

pytestmark = pytest.mark.threads


def files(tenon):
    return sorted(tenon.home.rglob("*.jsonl"))


def shown(tenon, *args):
    return json.loads(tenon("show", "--json", *args).out)


def test_continue_and_resume(tenon, model, api):
    tenon.write("a", "内容")
    model.says(
        Reply(calls=[("read_file", {"path": "a"})], reasoning="Hm."), "One.", "Two.", "3", "4"
    )
    first = tenon.task(prompt="first").events("session")[0]["id"]
    second = tenon.task(prompt="second").events("session")[0]["id"]
    assert tenon.task("--continue").events("session")[0]["id"] == second
    assert "first" not in model.requests[-1].text()
    assert tenon.task("--resume", first[-6:]).events("session")[0]["id"] == first
    assert all(text in model.requests[-1].text() for text in ("first", "内容", "Hm.", "One."))
    listed = json.loads(tenon("sessions", "--json").out)
    assert [(s["id"], s["goal"], s["tasks"]) for s in listed] == [
        (first, "first", 2),
        (second, "second", 2),
    ]
    assert first in tenon("sessions").out and tenon("sessions", "-C", tenon.outside).out == ""


@pytest.mark.parametrize(
    "args", [["run", "--continue", "x"], ["run", "--resume", "../x", "x"], ["show"]]
)
def test_a_session_that_is_not_there(tenon, model, args):
    run = tenon(*args)
    assert run.code == 2 and "no session" in run.err


def test_show_gives_each_tasks_state(tenon, model):
    model.says(call("list_files"), "Empty.")
    done = tenon.task().done
    (task,) = shown(tenon)["tasks"]
    assert task["steps"][0].pop("content") == "[The folder is empty.]"
    assert all(task[key] == value for key, value in done.items() if key != "type")
    assert all(
        text in tenon("show").out for text in ("> Do the task.", "list_files", "Empty.", "[done]")
    )


def test_the_file_is_versioned_private_append_only_and_holds_no_key(tenon, model):
    key = tenon.env["LLM_API_KEY"] = "sk-needle-0123456789"
    model.says(call("search_files", query=key), f"It is {key}.", "More.")
    tenon.task(prompt=f"Find {key}")
    (path,) = files(tenon)
    before = path.read_bytes()
    tenon.task("--continue")
    assert path.read_bytes().startswith(before) and b"needle" not in path.read_bytes()
    assert {json.loads(line)["version"] for line in path.read_text().splitlines()} == {2}
    state = tenon.home / ".local/state/tenon"
    assert all(path.stat().st_mode & 0o077 == 0 for path in state.rglob("*"))


def test_the_intent_is_on_disk_before_the_action(tenon, model):
    log = tenon.outside / "calls"
    # With -z, each call is one line, written when it ends, even if other threads make calls.
    tenon.wrapper = ["strace", "-fyz", "-s60", "-etrace=write,fdatasync,linkat", "-o", log]
    model.says(call("write_file", path="f", content="x"), "Done.")
    tenon.task("--mode", "auto")
    calls = log.read_text()
    assert calls.index("intent") < calls.index(".jsonl>) ") < calls.index("linkat(")


def test_a_journal_that_cannot_be_written_stops_the_task(tenon, model):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    model.says(Reply("x" * 3000, [("write_file", {"path": "f", "content": ""})] * 2), "Again.")
    run = tenon.task("--mode", "auto", preexec_fn=limit)
    assert (run.code, run.done["error"]["kind"], run.outcomes) == (1, "storage", ["failed"] * 2)
    assert not tenon.has("f") and len(model.requests) == 1
    assert tenon.task("--continue").code == 0

    run = tenon.task(env={"XDG_STATE_HOME": tenon.write("file")})
    assert run.done["error"]["kind"] == "storage" and len(model.requests) == 2


def test_two_processes_cannot_write_one_session(tenon, model):
    model.says(Partial(Reply("Slow"), 2, hang=True), "Later.")
    process = tenon.start("run", "Go.")
    wait_until(lambda: model.requests)
    run = tenon.task("--continue")
    assert run.code == 2 and "in use" in run.err
    process.kill()
    process.wait()
    assert tenon("run", "--continue").out == "Later.\n"
    assert model.requests[-1].text().count("Go.") == 2


def test_a_call_that_was_running_is_unknown_and_not_run_again(tenon, model, api):
    commands = ["echo >> one", "echo >> two; sleep 90", "echo >> three"]
    model.says(Reply(calls=[("bash", {"command": command}) for command in commands]), "Checked.")
    process = tenon.start("run", "--mode", "auto", "Go.")
    wait_until(lambda: tenon.has("two") and tenon.read("two"))
    process.kill()
    process.wait()
    (task,) = shown(tenon)["tasks"]
    outcomes = [step["outcome"] for step in task["steps"]]
    assert (task["status"], outcomes) == ("interrupted", ["executed", "unknown", "cancelled"])
    run = tenon.task("--continue", "--mode", "auto")
    assert [event["outcome"] for event in run.events("tool_result")] == ["unknown", "cancelled"]
    assert "Check" in model.requests[-1].results()[1]
    assert (tenon.read("one"), tenon.read("two"), tenon.has("three")) == (b"\n", b"\n", False)
    assert shown(tenon)["tasks"][0] == task


@pytest.mark.slow
def test_a_hundred_kills_at_random_moments(tenon):
    rng = random.Random(20)
    numbers = iter(range(10**6))

    def work(_):
        first, second = next(numbers), next(numbers)
        append = {"path": "log", "content": f"{first}\n", "append": True}
        return Reply(calls=[("write_file", append), ("bash", {"command": f"echo {second} >> log"})])

    finished = set()
    with ModelServer() as server:
        flags = ["--json", "--mode", "auto", "--base-url", f"{server.url}/v1", "-m", "scripted"]
        flags += ["--context-window", "10000000"]
        server.says("Begun.", *[work] * 10_000)
        tenon.task(*flags)
        for _ in range(100):
            sent = len(server.requests)
            process = tenon.start("run", "--continue", *flags, "Go on.")
            if rng.random() < 0.85:
                wait_until(lambda sent=sent: len(server.requests) > sent)
            time.sleep(rng.uniform(0, 0.15))
            process.kill()
            run = tenon.finish(process)
            assert run.code == -9, run.err
            lines = run.out.split("\n")[:-1]
            finished |= {e["id"] for e in map(json.loads, lines) if e.get("outcome") == "executed"}
    # A request that the kill cut short is no JSON; no history was refused.
    assert [text for text in server.rejections if "JSONDecodeError" not in text] == []
    with ModelServer() as last:
        last.says("Over.")
        assert tenon.task("--continue", *flags, "--base-url", f"{last.url}/v1").code == 0
    messages = last.requests[0].messages
    results = {m["tool_call_id"]: m["content"] for m in messages if m["role"] == "tool"}
    assert finished and not any("tenon was killed" in results[call_id] for call_id in finished)

    log = tenon.read("log").decode().split()
    assert len(log) == len(set(log))
    steps = [step for task in shown(tenon)["tasks"] for step in task["steps"]]
    assert {"executed", "unknown"} <= {step["outcome"] for step in steps}
    for step in steps:
        number = "".join(filter(str.isdigit, json.dumps(step["arguments"])))
        assert step["outcome"] == "unknown" or (number in log) == (step["outcome"] == "executed")


DAMAGE = {
    "a changed byte": lambda line: line[:40] + b"#" + line[41:],
    "zeros": lambda line: bytes(len(line)),
    "half of it": lambda line: line[: len(line) // 2],
    "garbage": lambda line: b"\xff{[" * 500 + b"\n",
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_anywhere_costs_only_that_record(tenon, model, kind):
    tenon.write("a", "word-result")
    model.says(Reply("word-remark", [("read_file", {"path": "a"})]), "word-answer")
    tenon.task(prompt="word-prompt")
    (path,) = files(tenon)
    lines = path.read_bytes().splitlines(keepends=True)
    for index, line in enumerate(lines):
        path.write_bytes(b"".join([*lines[:index], DAMAGE[kind](line), *lines[index + 1 :]]))
        model.says("Resumed.")
        run = tenon.task("--continue")
        assert run.code == 0 and "damaged" in run.events("notice")[0]["message"]
        for word in ("word-prompt", "word-remark", "word-result", "word-answer"):
            assert word.encode() in line or word in model.requests[-1].text(), (index, word)
        assert shown(tenon)["tasks"][-1]["answer"] == "Resumed."


def test_stored_data_of_version_1_opens(tenon, model):
    recorded = ROOT / "tests/data/session-1.jsonl"
    model.says("One.", "Two.")
    tenon.task()
    shutil.copy(recorded, files(tenon)[0])
    run = tenon.task("--continue")
    assert (run.code, run.err) == (0, "") and "A summary of them" in model.requests[-1].text()
    assert [task["status"] for task in shown(tenon, recorded)["tasks"]] == ["done"]


def test_old_sessions_are_pruned(tenon, model):
    model.says("One.", "Two.")
    tenon.task()
    (kept,) = files(tenon)
    for number in range(1000):
        os.utime(shutil.copy(kept, kept.with_name(f"old{number}.jsonl")), (number, number))
    tenon.task()
    names = {path.stem for path in files(tenon)}
    assert len(names) == 1000 and {kept.stem, "old2"} <= names and not {"old0", "old1"} & names


def test_ctrl_c_in_a_command_returns_to_the_prompt(tenon, model):
    model.says(call("bash", command="echo early; touch began; sleep 90"), "Noted.")
    child = tenon.terminal("--mode", "auto")
    child.sendline("Go.")
    wait_until(lambda: tenon.has("began"))
    child.sendintr()
    child.expect("Interrupted.\r\n.*1 file changed\r\n> ")
    child.sendline("What happened?")
    child.expect("Noted.")
    child.sendeof()
    assert exit_code(child) == 0 and "early" in model.requests[-1].results()[0]
    assert tenon("undo").code == 0 and not tenon.has("began")


def record(tenon):
    tenon.write("in", "one\n")
    steps = [
        call("read_file", path=str(tenon.workspace / "in")),
        call("bash", command="touch never", needs=["git"]),
    ]
    cut = Reply(calls=[("write_file", {"path": "never", "content": ""})], ending="truncated")
    session(tenon, *steps, cut, call("write_file", path="out", content="x"), "pwd", "seq 99999")
    tenon("undo")
    return files(tenon)[0]


def test_replay_needs_no_model_and_works_in_a_copy(tenon):
    path = record(tenon)
    shutil.copy(tenon.workspace / "in", tenon.outside)
    run = tenon("replay", "--mode", "auto", "--allow", "needs:git", path.stem)
    assert (run.code, run.out) == (0, "Replayed 4 calls, with no difference.\n")
    assert tenon.has("out") and not tenon.has("never") and files(tenon) == [path]
    assert tenon("undo").code == 0 and not tenon.has("out")
    assert tenon("replay", "--mode", "auto", "-C", tenon.outside, path).code == 0


def test_replay_stops_at_the_first_difference_and_obeys_the_mode(tenon):
    path = record(tenon)
    run = tenon("replay", path)
    assert run.code == 1 and "Call 2 differs: write_file" in run.out and "now: denied" in run.out
    tenon.write("in", "two\n")
    run = tenon("replay", "--mode", "auto", path)
    assert run.code == 1 and "-one\n+two\n" in run.out and not tenon.has("out")
    assert tenon("replay", tenon.workspace / "in").code == 2


def test_a_running_session_is_not_called_interrupted(tenon, model):
    model.says(call("bash", command="touch started; sleep 60"))
    process = tenon.start("run", "--mode", "auto", "Wait.")
    wait_until(lambda: tenon.has("started"))
    assert json.loads(tenon("sessions", "--json").out)[0]["status"] == "running"
    assert "may still be running" in tenon("show").err
    process.kill()
    process.communicate()
    wait_until(lambda: json.loads(tenon("sessions", "--json").out)[0]["status"] == "interrupted")
    assert tenon("show").err == ""
