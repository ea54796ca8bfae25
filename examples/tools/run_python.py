import subprocess
import sys

EFFECTS = ["write"]
TIMEOUT = 60


def run_python(code: str) -> str:
    """Run Python code in the workspace, with no network, and return its output.

    Args:
        code: A complete program.
    """
    done = subprocess.run(
        [sys.executable, "-"],
        input=code,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != 0:
        raise RuntimeError(done.stdout)
    return done.stdout
