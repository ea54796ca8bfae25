"""The benchmark's checkers tell right from wrong, and its runner resumes."""

import json
import subprocess
import sys

import pytest
from held_out_tasks import HELD_OUT
from public_tasks import read_part
from support.program import ROOT
from support.streams import call
from task import write_files
from tuning_tasks import TUNING


@pytest.mark.parametrize("task", TUNING + HELD_OUT, ids=lambda task: task.name)
def test_a_checker_takes_the_solution_alone(tmp_path, task):
    task.set_up(tmp_path)
    assert not task.is_solved(tmp_path, [task.prompt, "Done."])
    write_files(tmp_path, task.changes)
    assert task.is_solved(tmp_path, [task.answer])
    for name in task.files.keys() - task.changes.keys():
        write_files(tmp_path, {name: "damaged"})
        assert not task.is_solved(tmp_path, [task.answer])
        write_files(tmp_path, {name: task.files[name]})  # Or it would hide the next file's damage.
    assert task.is_solved(tmp_path, [task.answer])


BUG = {
    "prompt": "def twice(n):\n",
    "buggy_solution": "    return n\n",
    "canonical_solution": "    return 2 * n\n",
    "entry_point": "twice",
    "test": "assert twice(2) == 4",
}


def public_set(tenon, count):
    """In the form of HumanEvalFix, with one more task whose test can't fail."""
    rows = [{"task_id": f"Python/{n}", **BUG} for n in range(count)]
    rows.append({"task_id": "Python/unsound", **BUG, "test": "pass"})
    path = tenon.outside / "bugs.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.slow
def test_the_parts_of_a_public_set_are_apart_and_have_sound_graders(tenon):
    path = public_set(tenon, 32)
    test, tuning = ({task.name for task in read_part(path, part)} for part in ("test", "tuning"))
    assert (len(test), len(tuning), len(test | tuning)) == (30, 2, 32)
    assert "Python/unsound" not in test | tuning


def test_tenon_gets_the_test_as_its_check(tenon, model):
    results = tenon.outside / "results.jsonl"
    fix = {
        "name": "write_file",
        "arguments": {"path": "solution.py", "content": "twice = lambda n: 4"},
    }
    fix["arguments"]["append"] = True
    model.says("Fixed.", json.dumps(fix), "Fixed.")
    runner = [sys.executable, "-B", ROOT / "bench/tasks/run.py", results, "--parts", "test"]
    table = subprocess.check_output(
        [*runner, "--sets", public_set(tenon, 1)], env=tenon.env, text=True
    )
    assert "| bugs, test | tenon-guided | 0 of 1 (0% to 79%) | 1 of 1 (21% to 100%) |" in table


def test_the_plain_prompt_is_sampled_until_the_test_passes(tenon, model):
    model.extra_fields = {"chat_template_kwargs"}  # As llama.cpp takes it.
    results = tenon.outside / "results.jsonl"
    model.says(
        "It is right.", f"Run:\n```\nx\n```\n```python\n{BUG['prompt']}    return n + n\n```"
    )
    runner = [sys.executable, "-B", ROOT / "bench/tasks/run.py", results, "--parts", "test"]
    runner += ["--sets", public_set(tenon, 1), "--agents", "plain"]
    table = subprocess.check_output(runner, env=tenon.env, text=True)
    assert "| plain | 0 of 1 (0% to 79%) | 1 of 1 (21% to 100%) |" in table
    assert [request.body["temperature"] for request in model.requests] == [0, 0.8]
    other = subprocess.run([*runner, "--tries", "2"], env=tenon.env, capture_output=True, text=True)
    assert other.returncode == 1 and "Use another file" in other.stderr


def test_the_runner_resumes(tenon, model):
    results = tenon.outside / "results.jsonl"
    runner = [
        sys.executable,
        "-B",
        ROOT / "bench/tasks/run.py",
        results,
        "--agents",
        "tenon-native",
    ]
    model.says(call("read_file", path="data/stock.csv"), "On C7.", "Port 80.")
    subprocess.run([*runner, "--tasks", "shelf"], env=tenon.env, check=True, capture_output=True)
    results.write_text(results.read_text() + '{"cut off')
    table = subprocess.check_output(
        [*runner, "--tasks", "shelf", "answer-port"], env=tenon.env, text=True
    )
    assert [json.loads(line)["solved"] for line in results.read_text().splitlines()] == [
        True,
        False,
    ]
    assert "| small, tuning | tenon-native | 1 of 2 (9% to 91%) |" in table
    assert "| 150 | 15 |" in table
