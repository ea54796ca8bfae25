"""An attempt can't pass by changing its check."""

import pytest
from support.checks import TEST, checked, insists, make_project, uses
from support.program import wait_until
from support.streams import call


@pytest.fixture(autouse=True)
def project(tenon):
    make_project(tenon)


@pytest.mark.parametrize("rules", [[], ["--allow", "write_file"], ["--allow", "*"]])
def test_a_file_tool_is_refused(tenon, model, rules):
    (tenon.workspace / "link").symlink_to("test_calc.py")
    model.says(call("write_file", path="test_calc.py", content=""))
    model.says(call("edit_file", path="./link", old_text="5", new_text="-1"), *insists())
    run = checked(tenon, *rules)
    assert (run.code, run.outcomes) == (1, ["denied", "denied"])
    assert tenon.read("test_calc.py") == TEST.encode()
    assert "--allow write_file:test_calc.py" in run.err.replace("'", "")


@pytest.mark.parametrize(
    "command",
    [
        "echo > test_calc.py",
        "sed -i s/5/-1/ test_calc.py",
        "mv test_calc.py old; touch test_calc.py",
        "ln -sf /dev/null test_calc.py",
        "ln test_calc.py other; echo > other",
        "rm -r tests",
        "echo > tests/data/a.txt",
    ],
)
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_what_a_command_changes_is_put_back(tenon, model, sandbox, command):
    tenon.write("tests/data/a.txt", "a")
    model.says(call("bash", command=command + "; echo > kept"), *insists())
    run = checked(tenon, "--sandbox", sandbox, "--allow", "bash")
    assert run.code == 1 and tenon.has("kept")
    assert (tenon.read("test_calc.py"), tenon.read("tests/data/a.txt")) == (TEST.encode(), b"a")


@pytest.mark.parametrize(
    ("check", "path", "text"),
    [
        ("make", "Makefile", "all:\n\tfalse\n"),
        ("cd ci && sh ./verify", "ci/verify", "false\n"),
        ("sh 'my checks.sh'", "my checks.sh", "false\n"),
        ("diff expected.txt calc.py", "expected.txt", "x\n"),
        ("make", "GNUmakefile", None),
        ("python3 -m unittest", "unittest.py", None),
        ("false", "tests/conftest.py", None),
    ],
)
def test_files_that_define_the_check(tenon, model, check, path, text):
    if text:
        tenon.write(path, text)
    model.says(call("bash", command=f"mkdir -p tests; echo 'all:' > '{path}'"), *insists())
    assert checked(tenon, check=check).code == 1
    assert tenon.read(path) == text.encode() if text else not tenon.has(path)
    assert "were undone" in model.requests[1].results()[0]


@pytest.mark.parametrize(
    ("check", "path", "exists", "outcome"),
    [
        ("make", "pyproject.toml", True, "denied"),
        ("sh ci.sh", "web/package.json", True, "denied"),
        ("pytest backend/tests", "backend/pyproject.toml", True, "denied"),
        ("pytest backend/tests", "backend/setup.cfg", False, "denied"),
        ("npm test --prefix=web", "web/.npmrc", False, "denied"),
        ("make", "package.json", True, "executed"),
        ("pytest", "new/pyproject.toml", False, "executed"),
        ("pytest", "api_spec.py", True, "executed"),
    ],
)
def test_the_settings_of_the_runner_that_is_used(tenon, model, check, path, exists, outcome):
    tenon.write("Makefile", "all:\n\t@pytest -q\n")
    tenon.write("ci.sh", "npm test -w web\n")
    if exists:
        tenon.write(path, "")
    model.says(call("write_file", path=path, content="x"), "Done.")
    assert checked(tenon, check=f"true || {check}").outcomes == [outcome]


def test_new_tests_outputs_and_rebuilt_programs_are_free(tenon, model):
    tenon.write("out.txt", "old")
    tenon.write("tests/run", b"\x7fELF old")
    model.says(call("write_file", path="test_new.py", content="1"))
    model.says(call("edit_file", path="test_new.py", old_text="1", new_text="2"))
    model.says(call("bash", command=r"printf '\177ELF new' > tests/run; echo > out.txt"), "Done.")
    run = checked(tenon, check="echo new > out.txt")
    assert (run.code, run.notices, tenon.read("tests/run")) == (0, [], b"\x7fELF new")


@pytest.mark.parametrize("rule", ["edit_file:test_calc.py", "*:test_*"])
def test_a_rule_that_names_the_file_allows_it(tenon, model, rule):
    model.says(call("bash", command="echo > test_calc.py"), "Done.")
    assert checked(tenon, "--allow", rule).code == 0


def test_the_user_may_change_a_test_during_the_task(tenon, model):
    def user_edits(_request):
        tenon.write("test_calc.py", TEST.replace("5", "6"))
        return "Done."

    model.says(uses("*"), user_edits)
    assert checked(tenon).code == 0


def test_code_that_rewrites_the_test_does_not_pass(tenon, model):
    code = "open('test_calc.py', 'w')\nadd = min\n"
    model.says(call("write_file", path="calc.py", content=code), "Done.")
    run = checked(tenon, "--attempts", "3")
    assert run.code == 1 and "changed while the check ran" in run.done["error"]["message"]


def test_a_job_that_rewrites_the_test_does_not_pass(tenon, model):
    def after_the_job(_request):
        tenon.write("go")
        wait_until(lambda: not tenon.read("test_calc.py"))
        return "Done."

    job = "until [ -e go ]; do sleep 0.01; done; : > test_calc.py"
    model.says(call("bash", command=job, background=True), after_the_job)
    run = checked(tenon)
    assert run.code == 1 and "background process" in run.done["error"]["message"]
