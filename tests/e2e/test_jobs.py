"""Commands that run in the background."""

import re
import uuid

from support.program import processes_with, wait_until
from support.scenes import session
from support.screen import Terminal
from support.streams import call


def job(command):
    return call("bash", command=command, background=True)


def marked_sleep():
    """A command, and a function that says whether it runs."""
    seconds = f"600.{uuid.uuid4().int % 10**9}"
    return f"sleep {seconds}", lambda: bool(processes_with(f"sleep {seconds} "))


def test_the_model_reads_a_jobs_log_and_stops_it(supervised):
    def read_the_log():
        (log,) = wait_until(lambda: list(supervised.home.rglob("output/*.txt")))
        wait_until(lambda: log.read_text() and runs())
        return call("read_file", path=str(log))

    def after_the_stop():
        wait_until(lambda: not runs())
        return "kill %1"

    sleep, runs = marked_sleep()
    steps = [job(f"echo ready; {sleep}"), read_the_log, "jobs", "kill %1", after_the_stop]
    results = session(supervised, *steps, flags=["--allow", "bash"])
    started, log, listed, stopped, again = (result["content"] for result in results)
    assert re.match(r"Job 1 .* /\S+\.txt\n", started) and log == "ready\n"
    assert "is running" in listed and "was stopped by the agent" in stopped
    assert "not running" in again


def test_the_model_and_the_user_are_told_when_a_job_ends(tenon, model):
    model.says(job("until [ -e go ]; do sleep .01; done; exit 3"))
    model.says(call("bash", command="touch go; sleep 1"), "Done.")
    run = tenon.task("--mode", "auto")
    assert "ended with exit code 3" in run.events("tool_result")[1]["content"]
    assert any("Job 1" in event["message"] for event in run.events("notice"))


def test_jobs_end_with_the_run_and_a_resumed_session_knows(tenon, model):
    sleep, runs = marked_sleep()
    model.says(job(sleep), "Done.", "Yes.")
    run = tenon.task("--mode", "auto")
    assert run.done["status"] == "done" and not runs()
    assert "because tenon ended" in run.events("notice")[-1]["message"]
    assert tenon.task("--continue").code == 0
    assert "because tenon ended" in model.requests[-1].text()


def test_a_job_outlives_a_change_of_guarded_paths(wrapped):
    def a_secret_appears():
        wait_until(runs)
        wrapped.write(".env", "A=needle")
        return "cat .env; git init -q"

    sleep, runs = marked_sleep()
    results = session(wrapped, job(sleep), a_secret_appears, "true", "jobs")
    assert "needle" not in str(results) and "is running" in results[-1]["content"]


def test_the_user_lists_and_stops_jobs(tenon, model):
    sleep, runs = marked_sleep()
    model.says(job(sleep), "Started.", "I see.")
    terminal = Terminal(tenon, "--mode", "auto", columns=250)
    for line in ("Start it", "/jobs"):
        terminal.enters(line)
    assert "is running" in terminal.text and wait_until(runs)
    for line in ("/jobs stop 7", "/jobs stop 1", "And now?"):
        terminal.enters(line)
    assert "There is no job 7" in terminal.text and wait_until(lambda: not runs())
    assert "stopped by the user" in terminal.text
    assert "stopped by the user" in model.requests[-1].text()


def test_a_change_to_read_only_stops_the_jobs(tenon, model):
    sleep, runs = marked_sleep()
    model.says(job(sleep), "Started.")
    terminal = Terminal(tenon, "--mode", "auto", columns=250)
    for line in ("Start it", "/mode read-only"):
        terminal.enters(line)
    assert "because the mode became read-only" in terminal.text and wait_until(lambda: not runs())


def test_a_job_may_clean_up_and_a_command_may_go_on_after_stopping_it(supervised):
    def stop_it():
        wait_until(lambda: supervised.has("ready"))
        return "kill %1 2>/dev/null && cat cleaned"

    start = job("trap 'echo done > cleaned; exit' TERM; touch ready; sleep 600 & wait")
    results = session(supervised, start, stop_it, flags=["--allow", "bash"])
    assert results[1]["content"].startswith("done\n") and "stopped" in results[1]["content"]
