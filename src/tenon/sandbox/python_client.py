"""Lets a tool call other tools. tenon provides this file as the module `tenon`.

It is compiled into tenon, and runs on Python 3.9 or later.
"""

import json
import os
import subprocess
import sys


class ToolError(Exception):
    """The call failed, or was refused."""


def call(tool: str, arguments: "dict[str, object] | None" = None, /, **named: object) -> str:
    """Calls a tool of the running session, and returns the text of its result."""
    request = json.dumps({**(arguments or {}), **named}, ensure_ascii=False, default=os.fspath)
    client = os.path.join(os.path.dirname(__file__), "tenon")
    done = subprocess.run(
        [client, "call", "--", tool, "-"], input=request.encode(), capture_output=True, check=False
    )
    message = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise ToolError(message.strip())
    sys.stderr.write(message)
    return done.stdout.decode()
