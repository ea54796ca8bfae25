"""Runs tenon at the same paths and with the same user id, wherever and by whomever it is tested.

Stored state names the workspace's path and its files' owners. So each run gets a user namespace in
which it is root, and a mount namespace in which the test's folder appears at FIXED.
"""

import shlex
import shutil

from support.program import BINARY, Tenon

FIXED = "/srv"


class AtFixedPath(Tenon):
    def __init__(self, base, binary=BINARY):
        super().__init__(base)
        shutil.copy(binary, base / "tenon")  # The mount may hide the original.
        inside = f'mount --bind "$0" {FIXED} && cd {FIXED}/work && exec {FIXED}/tenon "$@"'
        command = shlex.join(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", inside, str(base)]
        )
        self.binary = base / "launch"
        self.binary.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.binary.chmod(0o755)
        self.env["HOME"] = f"{FIXED}/home"
