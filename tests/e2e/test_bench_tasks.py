"""The benchmark's checkers tell right from wrong, and its runner resumes."""

import json
import subprocess
import sys

import pytest
from held_out_tasks import HELD_OUT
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


def test_a_third_is_chinese_and_a_third_is_held_out():
    tasks = TUNING + HELD_OUT
    assert sum(task.is_chinese for task in tasks) * 3 == len(HELD_OUT) * 3 == len(tasks) >= 24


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
    assert "| tenon-native | tuning | 1 of 2 | 1.5 | 150 | 15 |" in table
