"""A failed attempt is undone, and the next starts from the beginning."""

import json

import pytest
from support.checks import BUGGY, CHECK, checked, insists, make_project, uses, verdicts
from support.model_server import failure
from support.program import processes_with, wait_until
from support.screen import talk
from support.streams import call

STRAY = call("bash", command="mkdir junk; echo x > junk/a; rm notes.txt")


@pytest.fixture(autouse=True)
def project(tenon):
    make_project(tenon)
    tenon.write("notes.txt", "mine")


def files(tenon):
    paths = (path for path in tenon.workspace.rglob("*") if "__pycache__" not in path.parts)
    return {path.name: path.is_file() and path.read_bytes() for path in paths}


def test_a_new_attempt_has_the_first_files_and_history(tenon, model, api):
    before = files(tenon)
    model.says(uses("*"), STRAY, *insists(), uses("+"), "Fixed.")
    run = checked(tenon, "--attempts", "5")
    assert (run.code, verdicts(run)[-2:]) == (0, [(1, False), (2, True)])
    assert model.requests[6].body == model.requests[0].body
    assert files(tenon) == before | {"calc.py": BUGGY.replace("-", "+").encode()}
    assert (run.done["check"]["attempts"], run.done["steps_used"]) == (2, 8)
    assert len(run.events("done")) == 1
    assert tenon("undo").code == 0 and files(tenon) == before
    replay = tenon("replay", run.events("session")[0]["id"], "--mode", "auto")
    assert "Replayed 1 call, with no difference" in replay.out


def test_after_the_last_failure_all_is_as_before_and_can_be_read(tenon, model):
    before = files(tenon)
    model.says(uses("*"), STRAY, *insists(), uses("%"), *insists(), "I see.")
    run = checked(tenon, "--attempts", "2", check=f"date > log; {CHECK}")
    assert (run.code, run.done["error"]["kind"], files(tenon)) == (1, "check", before)
    shown = tenon("show", "--trace").out
    assert all(words in shown for words in ("a * b", "a % b", "failed in attempt 2", "wrong sum"))
    tenon.task("--continue", prompt="What happened?")
    assert "were undone" in model.requests[-1].text() and "a * b" not in model.requests[-1].text()
    assert tenon("redo").code == 0 and b"%" in tenon.read("calc.py")


def test_a_guided_model_gets_no_repairs_and_samples_differently(tenon, model):
    model.says("One.", "Two.", "Three.")
    run = checked(tenon, "--calls", "guided", "--attempts", "3")
    assert verdicts(run) == [(1, False), (2, False), (3, False)]
    assert [request.body.get("temperature") for request in model.requests] == [None, 0.8, 0.8]


def test_the_users_edits_stay(tenon, model):
    def user_edits(_request):
        tenon.write("new.txt", "also mine")
        tenon.write("notes.txt", "edited")
        return "Fixed."

    model.says(uses("*"), call("bash", command="true"), user_edits, *insists()[1:], *insists())
    assert checked(tenon, "--attempts", "2").code == 1
    assert (tenon.read("new.txt"), tenon.read("notes.txt")) == (b"also mine", b"edited")
    assert tenon.read("calc.py") == BUGGY.encode()


def test_an_edit_while_the_check_runs_stays_too(tenon, model):
    model.says(uses("*"), *insists(), *insists())
    waits = "touch started; until grep -q edited n*[t]; do sleep 0.01; done; false"
    process = tenon.start("run", "--mode", "auto", "--check", waits, "--attempts", "2", "Go.")
    wait_until(lambda: tenon.has("started"))
    tenon.write("notes.txt", "edited")
    assert "Not undone: notes.txt" in tenon.finish(process).err
    assert (tenon.read("notes.txt"), tenon.read("calc.py")) == (b"edited", BUGGY.encode())
    assert "notes.txt" in model.requests[5].text()


def test_a_failed_attempts_job_is_stopped(tenon, model):
    def without_job(_request):
        return "Gone." if not processes_with(f"sleep 600 {tenon.workspace}") else "Running."

    job = call("bash", command=f"sleep 600; : sleep 600 {tenon.workspace}", background=True)
    model.says(job, *insists(), uses("+"), without_job)
    assert checked(tenon, "--attempts", "2").done["answer"] == "Gone."


def test_a_failure_of_the_service_uses_up_no_attempt(tenon, model):
    model.says(uses("*"), failure(401, "No."))
    run = checked(tenon, "--attempts", "3")
    assert (run.done["error"]["kind"], run.done["check"]["attempts"]) == ("auth", 1)


def test_a_kill_in_an_attempt_resumes_with_its_check(tenon, model):
    before = files(tenon)
    hangs = call("bash", command="touch started; sleep 60")
    model.says(*insists(), uses("*"), STRAY, hangs)
    process = tenon.start("run", "--mode", "auto", "--check", CHECK, "--attempts", "3", "Go.")
    wait_until(lambda: tenon.has("started"))
    process.kill()
    process.wait()
    model.says(*insists(), uses("+"), "Fixed.")
    run = tenon("run", "--json", "--mode", "auto", "--continue")
    assert (run.code, verdicts(run)[-2:]) == (0, [(2, False), (3, True)])
    assert model.requests[-2].body["messages"] == model.requests[0].body["messages"]
    assert files(tenon) == before | {"calc.py": BUGGY.replace("-", "+").encode()}


def test_a_kill_before_the_undo_resumes_with_it(tenon, model):
    model.says(*[uses("%"), *insists()] * 2)
    checked(tenon, "--attempts", "2")
    (path,) = tenon.home.rglob("sessions/*.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    undoing = next(n for n, line in enumerate(lines) if json.loads(line).get("undoing"))
    path.write_text("".join(lines[: undoing + 1]))
    assert tenon("redo").code == 0 and b"%" in tenon.read("calc.py")
    model.says(call("read_file", path="calc.py"), uses("+"), "Fixed.")
    run = tenon("run", "--json", "--mode", "auto", "--continue")
    assert verdicts(run) == [(2, True)] and model.requests[-1].results()[-2] == BUGGY


def test_a_checked_task_can_be_rewound(tenon, model):
    model.says(uses("*"), *insists(), uses("+"), "Fixed.", "Hello.")
    flags = ["--mode", "auto", "--check", CHECK, "--attempts", "2"]
    talk(tenon, "Fix it.", "/rewind 1", "/check off", "Hi.", flags=flags)
    assert tenon.read("calc.py") == BUGGY.encode() and CHECK not in model.requests[-1].text()
