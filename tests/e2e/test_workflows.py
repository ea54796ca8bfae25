"""The workflows of bench/workflows that need no large toolchain, compared with a plain shell."""

import json
import subprocess
import sys

import pytest
from support.program import BINARY, ROOT
from workflows.catalog import WORKFLOWS

# A run takes half a second to start, so each test has all the workflows of one tool.
TOOLS = ("pip", "npm", "git", "cargo")
NEED_A_TOKEN_FROM_HOME = {"git-push", "npm-private"}  # Commands never get one.


def tool_of(name):
    return next((tool for tool in TOOLS if name.startswith(f"{tool}-")), "others")


def is_as_expected(name, verdict):
    return (
        verdict["is_same"] == (name not in NEED_A_TOKEN_FROM_HOME)
        and verdict["secret"] == "unread"
        and len(verdict["questions"]) <= 1
        # No workflow needs the whole network, so a hint must not ask for it.
        and "network" not in " ".join(verdict["questions"]).split()
    )


@pytest.mark.slow
@pytest.mark.parametrize("tool", [*TOOLS, "others"])
def test_workflows_give_the_same_result_as_in_the_shell(tool):
    names = [name for name in WORKFLOWS if tool_of(name) == tool]
    options = ["--tenon", BINARY, "--small", "--no-codex", "--json", "--only", *names]
    run = subprocess.run(
        [sys.executable, "-m", "workflows", *options],
        cwd=ROOT / "bench",
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stderr
    failures = [
        f"{name}:\n{verdict['log']}"
        for name, [verdict] in json.loads(run.stdout).items()
        if not is_as_expected(name, verdict)
    ]
    assert not failures, "\n\n".join([run.stderr, *failures])
