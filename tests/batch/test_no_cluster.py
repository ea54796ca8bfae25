"""The driver's files and options, and a run with no cluster to join."""

import json
import signal

import pytest
from support.program import BINARY, wait_until
from support.ray_cluster import MODEL_PORT, model_settings

GOOD = b'{"id": "a", "prompt": "p", "workspace": "w"}'
DONE = b'{"version": 1, "id": "a", "status": "done"}'


def line(**changes):
    return json.dumps({"prompt": "p", "workspace": "w", **changes}).encode()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"prompt": "p",', "not JSON"),
        (b'["p"]', "one JSON object"),
        (b'{"workspace": "w"}', '"prompt" must be given'),
        ('{"prompt": "中文"}'.encode("gbk"), "not UTF-8"),
        (line(flag=[]), 'unknown key "flag"'),
        (line(**{"\x1b[2J": 1}), r'unknown key "\x1b[2J"'),
        (line(prompt=" "), '"prompt" must be given'),
        (line(prompt="\ud800"), "surrogate"),
        (line(workspace="a\0"), "NUL"),
        (line(workspace="~/w"), "starts with ~"),
        (line(id=7), '"id" must be given as a string'),
        (line(id="a"), "repeats the task of line 1"),
        (line(check=""), '"check" must be given'),
        (line(attempts=True), '"attempts" must be a whole number'),
        (line(flags="--mode auto"), "a list of strings"),
        (line(flags=["--max-steps", 5]), 'each of "flags"'),
        (line(flags=["-C", "other"]), "can't set the workspace"),
    ],
)
def test_a_bad_task_is_named_by_its_line_and_nothing_runs(driver, bad, cause):
    driver.write("tasks.jsonl", GOOD + b"\r\n\r\n" + bad)
    run = driver.run()
    assert run.code == 2 and run.err.startswith("error: tasks.jsonl:3: ") and cause in run.err
    assert not driver.has("results.jsonl")


def test_faults_are_reported_together_up_to_a_limit(driver):
    driver.write("tasks.jsonl", (line() + b"\n") * 26)
    lines = driver.run().err.splitlines()
    assert "tasks.jsonl:21: repeats the task of line 1" in lines[19]
    assert lines[20:] == ["error: and 5 more"]


def test_a_missing_or_empty_tasks_file_and_a_bad_option_are_errors(driver):
    missing = driver.run()
    assert missing.code == 2 and "No such file" in missing.err and "tasks.jsonl" in missing.err
    driver.write("tasks.jsonl", "\n")
    empty = driver.run()
    assert empty.code == 2 and "has no tasks" in empty.err
    option = driver.run("--jobs", "0")
    assert option.code == 2 and "--jobs: must be from 1" in option.err


@pytest.mark.parametrize("tail", [b"", b"\n", b'\n{"ver', b"\n" + DONE[:-3], b"\n\0\0\0"])
def test_only_a_torn_last_line_is_dropped(driver, tail):
    driver.write("tasks.jsonl", GOOD)
    driver.write("results.jsonl", DONE + tail)
    run = driver.run()
    assert (run.code, run.err) == (0, "0 to run, 1 skipped as finished\n1 done\n")
    assert driver.read("results.jsonl") == DONE + b"\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD, "1: not a result"),
        (b"My notes", "1: not JSON"),
        (DONE[:-3] + b"\n" + DONE + b"\n", "1: not JSON"),
        (DONE.replace(b"1", b"2") + b"\n", "1: has version 2"),
        (DONE.replace(b"1", b"2"), "1: has version 2"),
    ],
)
def test_a_results_file_that_cant_be_read_is_left_alone(driver, content, cause):
    driver.write("tasks.jsonl", GOOD)
    driver.write("results.jsonl", content)
    run = driver.run()
    assert run.code == 2 and f"results.jsonl:{cause}" in run.err
    assert driver.read("results.jsonl") == content


def test_an_address_where_nothing_listens_is_an_error(driver):
    driver.give("a")
    run = driver.run("--address", "127.0.0.1:1")
    assert run.code == 2 and "127.0.0.1:1: " in run.err and "ray start --head" in run.err


def test_ctrl_c_ends_the_wait_for_a_head_that_never_answers(network, driver):
    driver.give("a")
    process = driver.begin("--address", f"127.0.0.1:{MODEL_PORT}")
    network.listener.settimeout(100)
    with network.listener.accept()[0], network.listener.accept()[0]:  # The check, then Ray.
        process.send_signal(signal.SIGINT)
        assert driver.finish(process).code == -signal.SIGINT


def test_with_no_cluster_ray_runs_here_for_the_length_of_the_run(network, driver, model):
    before = network.processes()
    driver.give("a")
    run = driver.run("--tenon", BINARY, env=model_settings("sk-the-drivers-own"))
    assert run.code == 0, run.err
    assert driver.results()[0]["answer"] == "Did a"
    wait_until(lambda: network.processes() == before)
