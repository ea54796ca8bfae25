import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.program import BINARY, Tenon

NOBODY = 65534


class Confined(Tenon):
    """Runs as root or as an ordinary user, whoever runs the tests, with one tier of the sandbox."""

    def __init__(self, base, binary, tier, user):
        super().__init__(base)
        self.base, self.tier = base, tier
        self.binary = binary
        self.uid = os.geteuid()
        if user == "root" and self.uid != 0:
            self.wrapper = ["unshare", "--user", "--map-root-user"]
        elif user != "root" and self.uid == 0:
            self.uid = NOBODY
            self.popen_options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def start(self, *args, **options):
        if self.uid != os.geteuid():  # Only new files, since undo would notice a later time.
            subprocess.run(["chown", "-hR", "--from=0", str(self.uid), self.base], check=True)
        return super().start(*args, "--sandbox", self.tier, **options)

    def sh(self, command, *flags, **arguments):
        return self.call("bash", "--mode", "auto", *flags, command=command, **arguments)


@pytest.fixture(scope="session")
def public_binary():
    """A copy that any user can run, even if the checkout is in a private folder."""
    with tempfile.TemporaryDirectory(prefix="tenon-binary-") as folder:
        os.chmod(folder, 0o755)
        binary = shutil.copy(BINARY, folder)
        os.chmod(binary, 0o755)
        yield binary


def confined(binary, tier, user):
    base = Path(tempfile.mkdtemp(prefix="tenon-test-"))
    base.chmod(0o755)
    program = Confined(base, binary, tier, user)
    yield program
    program.close()
    subprocess.run(["chmod", "-R", "u+rwX", base], check=True)
    shutil.rmtree(base)


@pytest.fixture(params=["root", "ordinary"])
def user(request):
    return request.param


@pytest.fixture(params=["bubblewrap", "landlock"])
def boxed(request, public_binary, user):
    yield from confined(public_binary, request.param, user)


@pytest.fixture
def wrapped(public_binary, user):
    yield from confined(public_binary, "bubblewrap", user)


@pytest.fixture(params=["bubblewrap", "landlock", "off"])
def supervised(request, public_binary, user):
    yield from confined(public_binary, request.param, user)
