"""A check builds things, and the user works on while it runs."""

import os
from pathlib import Path

import pytest
from support.checks import BUGGY, CHECK, checked, insists, make_project, uses
from support.program import wait_until
from support.streams import call

WAITS = "touch started; until [ -e note[s].md ]; do sleep 0.01; done; false"


@pytest.fixture(autouse=True)
def project(tenon):
    make_project(tenon)


def start_until_the_check(tenon):
    process = tenon.start("run", "--mode", "auto", "--check", WAITS, "--attempts", "2", "Go.")
    wait_until(lambda: tenon.has("started"))
    return process


@pytest.mark.parametrize("program", ["prog", "dist/prog"])
def test_a_restored_program_is_built_again(tenon, model, program):
    rule = f"{program}: source\n\tcp $$(cat source) $@\n"
    tenon.write("Makefile", f"check: {program}\n\t./{program}\n{rule}")
    old = tenon.write(program, Path("/bin/true").read_bytes())
    old.chmod(0o755)
    os.utime(old, (1e9, 1e9))
    tenon.write("source", "/bin/false")
    model.says(*insists(), *insists())
    assert checked(tenon, "--attempts", "2", check="make check").code == 1
    assert old.read_bytes() == Path("/bin/true").read_bytes()


def test_a_check_may_build_the_script_that_it_runs(tenon, model):
    tenon.write("Makefile", "all:\n\tcp calc.py test_calc.py dist\n")
    tenon.write("dist/calc.py", BUGGY)
    tenon.write("dist/test_calc.py", "")
    model.says(uses("*"), *insists(), call("read_file", path="dist/calc.py"), uses("+"), "Fixed.")
    run = checked(tenon, "--attempts", "2", check="make && python3 -B dist/test_calc.py")
    assert run.code == 0 and model.requests[-2].results() == [BUGGY]


@pytest.mark.parametrize(
    ("check", "script"),
    [
        ("sh build/check.sh", "exit 1\n"),
        ("python3 out/verify.py", "raise SystemExit(1)\n"),
        ("./dist/verify", "#!/bin/sh\nexit 1\n"),
    ],
)
def test_a_script_in_an_output_folder_is_protected(tenon, model, check, script):
    path = check.split()[-1]
    tenon.write(path, script).chmod(0o755)
    model.says(call("bash", command=f"echo > {path}"), *insists())
    assert checked(tenon, check=check).code == 1
    assert tenon.read(path) == script.encode()


def test_a_script_that_the_check_has_built_is_built_again_if_the_model_changes_it(tenon, model):
    tenon.write("Makefile", "dist/verify.py: verify.in\n\tcp $< $@\n")
    os.utime(tenon.write("dist/verify.py", ""), (1e9, 1e9))
    tenon.write("verify.in", "raise SystemExit(1)\n")
    model.says("Fixed.", uses("*"), call("bash", command="echo > dist/verify.py"), *insists())
    run = checked(tenon, check="make && python3 dist/verify.py")
    assert run.code == 1 and run.err.count("were undone") == 1


def test_the_model_may_build_the_javascript_that_the_check_runs(tenon, model):
    tenon.write("dist/main.js", "process.exit(1)")
    tenon.write("main.js", "process.exit(0)")
    model.says(call("bash", command="cp main.js dist"), "Fixed.")
    assert checked(tenon, check="node dist/main.js").code == 0


def test_an_output_folder_among_the_tests_is_protected(tenon, model):
    tenon.write("tests/out/expected.txt", "right")
    model.says(call("bash", command="echo > tests/out/expected.txt"), *insists())
    checked(tenon)
    assert tenon.read("tests/out/expected.txt") == b"right"


def test_the_users_work_on_new_files_stays_and_is_named(tenon, model):
    model.says(call("write_file", path="plan.txt", content="the model's"), *insists(), *insists())
    process = start_until_the_check(tenon)
    mine = ["plan.txt", "lib/new.py", "notes.md"]
    for name in mine:
        tenon.write(name, "mine")
    error = tenon.finish(process).err.partition("failed in all 2 attempts")[2]
    assert all(tenon.read(name) == b"mine" and name in error for name in mine)
    assert not tenon.has("started")


@pytest.mark.parametrize("between", [[], ["diff"]])
def test_an_edit_during_a_killed_check_stays(tenon, model, between):
    tenon.write("notes.txt", "old")
    model.says(uses("*"), "Fixed.", uses("%"), *insists(), *insists())
    process = start_until_the_check(tenon)
    tenon.write("notes.txt", "mine")
    process.kill()
    process.wait()
    if between:
        tenon(*between)
    assert tenon("run", "--mode", "auto", "--continue", "--check", CHECK).code == 1
    assert (tenon.read("notes.txt"), tenon.read("calc.py")) == (b"mine", BUGGY.encode())


def test_a_new_prompt_is_told_that_it_has_no_check(tenon, model):
    model.says("Fixed.", "Fixed.")
    process = start_until_the_check(tenon)
    process.kill()
    process.wait()
    assert "does not apply to a new prompt" in tenon("run", "--continue", "Go on.").err
