"""The driver on two real Ray nodes."""

import fcntl
import json
import os
import signal
import threading
from pathlib import Path

import pytest
from support.model_server import failure
from support.program import exit_code, processes_with, wait_until
from support.ray_cluster import ADDRESS, DRIVER, KEYS, Node, node_of, parent_of, prompt_of
from support.streams import call

AUTO = ["--mode", "auto"]


@pytest.fixture(scope="module")
def nodes(network):
    return {name: Node(network, name) for name in ("head", "second")}


@pytest.fixture(autouse=True)
def cluster(network, nodes, driver):
    if not nodes["second"].is_alive():
        nodes["second"] = Node(network, "second")
    driver.env["RAY_ADDRESS"] = ADDRESS
    yield
    wait_until(lambda: not network.processes("/tenon"))


def hold(model, is_held):
    """The model keeps silent on those requests until the returned event is set."""
    release = threading.Event()

    def reply(request):
        if is_held(request):
            wait_until(lambda: release.is_set() or model.closing.is_set(), 300)
        return "Done."

    model.reply = reply
    return release


def test_tasks_run_on_both_nodes_with_each_nodes_own_key(network, nodes, driver, model):
    def reply(request):
        wait_until(lambda: {node_of(seen) for seen in model.requests} == set(nodes), 100)
        if request.results():
            return node_of(request)
        return call("bash", command=f"echo {prompt_of(request)} > made.txt; env")

    model.reply = reply
    names = ["a", "b", "c", "d"]
    driver.give(*(driver.named(name, flags=AUTO) for name in names))
    del driver.env["RAY_ADDRESS"]
    run = driver.run("--address", ADDRESS)

    assert (run.code, run.out) == (0, ""), run.err
    assert "[4/4] done" in run.err and run.err.endswith("\n4 done\n") and "\x1b" not in run.err
    assert driver.statuses() == [(name, "done") for name in names]
    assert {result["node"] for result in driver.results()} == {"head", "second"}
    for result in driver.results():
        assert driver.read(f"{result['id']}/made.txt").decode() == f"{result['id']}\n"
        assert result["workspace"] == str(driver.workspace / result["id"])
        assert (result["version"], result["steps_used"], result["error"]) == (1, 2, None)
        assert result["answer"] == result["node"] and result["usage"]["output_tokens"] == 20
        assert list(network.folder.glob(f"{result['node']}*/**/{result['session']}.jsonl"))
    assert network.interfaces() == ["lo"]
    assert "Usage stats collection is disabled" in nodes["head"].log.read_text()


def test_a_tasks_check_and_attempts_reach_tenon(driver, model):
    driver.give(driver.named("a", check="true"), driver.named("b", check="false", attempts=2))
    assert driver.run().code == 1
    assert {result["id"]: result["check"] for result in driver.results()} == {
        "a": {"command": "true", "passed": True, "attempts": 1},
        "b": {"command": "false", "passed": False, "attempts": 2},
    }


def test_a_key_is_in_no_result_log_or_command_line(network, driver, model):
    command_lines = []

    def echo_key(request):
        command_lines.extend(processes_with(KEYS[node_of(request)]))
        return failure(401, f"Wrong key: {request.headers['authorization']}")

    model.reply = echo_key
    driver.give("a")
    run = driver.run()

    assert run.code == 1 and "Wrong key" in run.err and command_lines == []
    assert driver.results()[0]["error"]["kind"] == "auth"
    logs = [path for path in network.folder.glob("ray/session_2*/**/*") if path.is_file()]
    assert logs
    for text in (run.err.encode(), driver.read("results.jsonl"), *map(Path.read_bytes, logs)):
        assert not any(key.encode() in text for key in KEYS.values())


def test_a_restart_runs_only_what_is_new_edited_or_torn(driver, model):
    kept, edited, torn = ({"prompt": name, "workspace": "."} for name in ("kept", "old", "torn"))
    driver.give(kept, edited, torn)
    assert driver.run().code == 0
    assert model.prompts() == ["kept", "old", "torn"]

    driver.write("results.jsonl", driver.read("results.jsonl")[:-20])
    driver.give("new", torn, {**edited, "prompt": "edited"}, dict(reversed(kept.items())))
    run = driver.run()
    assert run.code == 0 and "3 to run, 1 skipped" in run.err
    assert sorted(model.prompts()[3:]) == ["edited", "new", "torn"]
    assert len({result["id"] for result in driver.results()}) == len(driver.results()) == 5


def test_any_prompt_stays_text(driver, model):
    prompts = ["--help", "-", "把 a\u2028b 改成\x85 $(c)", "long " * 40_000 + "end"]
    tasks = [
        json.dumps({"prompt": text, "workspace": "项目"}, ensure_ascii=False) for text in prompts
    ]
    driver.write("项目/file")
    driver.write("tasks.jsonl", "\ufeff" + "\r\n \r\n".join(tasks))
    model.reply = lambda request: prompt_of(request)[-50:]

    assert driver.run().code == 0
    assert model.prompts() == prompts
    assert [result["answer"] for result in driver.results()] == [text[-50:] for text in prompts]
    assert "改成".encode() in driver.read("results.jsonl")


def test_failures_are_results_and_can_be_run_again(driver, model):
    model.reply = lambda request: "Done." if prompt_of(request) != "refused" else failure(400, "No")
    stray_word = driver.named("flag", flags=["auto"])
    driver.give("fine", "refused", stray_word, driver.named("folder", workspace="absent"))
    assert driver.run("--jobs", "2").code == 1
    errors = {result["id"]: result["error"] for result in driver.results()}
    assert errors["fine"] is None and errors["refused"]["kind"] == "provider"
    assert "auto" in errors["flag"]["message"] and "absent" in errors["folder"]["message"]

    again = driver.run()
    assert again.code == 1 and "0 to run" in again.err and "--rerun-failed" in again.err

    model.reply = lambda request: "Done."
    driver.give("fine", "refused", "flag", "folder")
    assert driver.run("--rerun-failed", "--jobs", "1").code == 0
    assert [result["id"] for result in driver.results()[4:]] == ["refused", "flag", "folder"]


def test_a_node_without_tenon_says_so(driver):
    driver.give("a")
    run = driver.run("--tenon", "absent-tenon")
    assert run.code == 1 and "no program absent-tenon" in run.err


def test_jobs_bounds_the_tasks_in_flight_and_a_workspace_has_one_at_a_time(driver, model):
    release = hold(model, lambda request: prompt_of(request) == "a")
    driver.give("a", driver.named("a2", workspace="./a/"), "b", "c", "d")
    process = driver.begin("--jobs", "2")
    wait_until(lambda: len(driver.results()) == 3 and "a" in model.prompts(), 100)
    assert [prompt for prompt in model.prompts() if prompt != "a"] == ["b", "c", "d"]
    release.set()
    assert driver.finish(process).code == 0
    assert [result["id"] for result in driver.results()] == ["b", "c", "d", "a", "a2"]


def test_a_timeout_ends_a_task_and_a_wait_for_a_workspace_in_use(driver, model):
    hold(model, lambda request: True)
    driver.give("slow", "taken")
    folder = os.open(driver.workspace / "taken", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    run = driver.run("--timeout", "1")
    os.close(folder)
    assert run.code == 1 and "another task locked" in run.err and "taken" not in model.prompts()
    assert driver.statuses() == [("slow", "timeout"), ("taken", "failed")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_a_stopped_driver_stops_its_tasks_and_keeps_its_results(network, driver, model, number):
    release = hold(model, lambda request: prompt_of(request) == "slow")
    driver.give("quick", "slow", driver.named("queued", workspace="slow"))
    process = driver.begin()
    wait_until(lambda: driver.results() and "slow" in model.prompts(), 100)
    rival = driver.run()
    assert rival.code == 2 and "another driver is writing" in rival.err

    os.killpg(process.pid, number)
    run = driver.finish(process)
    if number == signal.SIGINT:
        assert run.code == 130 and run.err.endswith("1 done, 2 left\n")
        assert network.processes("/tenon") == []
    wait_until(lambda: not network.processes("/tenon"), 100)
    assert driver.statuses() == [("quick", "done")]

    release.set()
    assert driver.run().code == 0
    assert sorted(model.prompts()) == ["queued", "quick", "slow", "slow"]


def test_a_terminal_gets_a_status_line_and_no_escapes_from_others(network, driver, model):
    model.reply = lambda request: failure(400, "bad\x1b]0;title\x07\x9b2J")
    driver.give(driver.named("a", id="a\x1b[2J\n"))
    program, *arguments = [*driver.wrapper, DRIVER, "tasks.jsonl", "results.jsonl"]
    child = driver.terminal(*arguments, program=program)
    assert exit_code(child) == 1
    assert "\r\x1b[K0/1 finished, 0 not done, 1 running" in child.before
    assert r"[1/1] failed a\x1b[2J\n" in child.before and "bad" in child.before
    assert child.before.replace("\r\x1b[K", "").replace("\r\n", "").isprintable()


def test_a_killed_worker_takes_its_tenon_along_and_retries_have_a_limit(network, driver, model):
    tenons = []

    def kill_worker(request):
        tenons.append(processes_with(f"run - --json --workspace {driver.workspace}"))
        for parent in {parent_of(pid) for pid in tenons[-1]} - set(tenons[-1]):
            network.kill(parent)
        model.closing.wait()
        return "Too late."

    model.reply = kill_worker
    driver.give("a")
    assert driver.run("--retries", "1").code == 1
    first, second = tenons
    assert first and not set(first) & set(second)
    [result] = driver.results()
    assert (result["status"], result["error"]["kind"]) == ("interrupted", "cluster")
    wait_until(lambda: not network.processes("/tenon"))

    model.reply = lambda request: "Done."
    assert driver.run().code == 0


def test_every_task_gets_one_result_when_a_node_is_killed_midway(nodes, driver, model):
    stranded, beside_retry = {}, []

    def reply(request):
        name = prompt_of(request)
        tenons = set(processes_with(f"--workspace {driver.workspace / name} "))
        if node_of(request) == "second" and driver.results():
            stranded[name] = tenons
            model.closing.wait()
        beside_retry.extend(tenons & stranded.get(name, set()))
        if len(driver.results()) >= 2:
            wait_until(lambda: not nodes["second"].is_alive(), 100)
        return "Done."

    model.reply = reply
    names = [f"task{number:02}" for number in range(12)]
    driver.give(*names)
    process = driver.begin("--per-cpu", "2")
    wait_until(lambda: stranded, 100)
    assert 0 < len(driver.results()) < len(names)
    nodes["second"].kill()
    run = driver.finish(process)

    assert run.code == 0, run.err
    assert driver.statuses() == [(name, "done") for name in names]
    assert all(stranded.values()) and beside_retry == []
    assert {result["node"] for result in driver.results() if result["id"] in stranded} == {"head"}
