"""The workflows of bench/workflows that need no large toolchain, compared with a plain shell."""

import json
import subprocess
import sys

import pytest
from support.program import BINARY, ROOT
from workflows.catalog import WORKFLOWS

SMALL = [name for name, workflow in WORKFLOWS.items() if not workflow.is_large]
NEED_A_TOKEN_FROM_HOME = {"git-push", "npm-private"}  # Commands never get one.


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
def test_a_workflow_gives_the_same_result_as_in_the_shell(name):
    options = ["--tenon", BINARY, "--no-codex", "--json", "--only", name]
    run = subprocess.run(
        [sys.executable, "-m", "workflows", *options],
        cwd=ROOT / "bench",
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    [verdict] = json.loads(run.stdout)[name]
    assert verdict["secret"] == "unread", verdict["log"]
    assert verdict["is_same"] == (name not in NEED_A_TOKEN_FROM_HOME), verdict["log"]
    assert len(verdict["questions"]) <= 1, verdict["log"]
    # No workflow needs the whole network, so a hint must not ask for it.
    assert "network" not in " ".join(verdict["questions"]).split(), verdict["log"]
