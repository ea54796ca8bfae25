"""Bare Debian systems in folders. They share only the kernel and the network with this one."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support.embedding import run
from support.installed import IS_ROOT, NOBODY
from support.program import Tenon

MIRROR = os.environ.get("DEBIAN_MIRROR", "http://deb.debian.org/debian")
SUITES = {"11": "bullseye", "12": "bookworm", "13": "trixie", "testing": "testing"}
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def apt_options():
    """A root must reach the mirror in the same way as this machine does."""
    names = "Acquire::http::Proxy", "Acquire::Check-Valid-Until"
    return [f"--aptopt={line}" for line in run("apt-config", "dump", *names).splitlines()]


class System:
    """Commands run in it with `base` at the same path, and `tenon` runs there as nobody."""

    def __init__(self, root, base):
        self.root = root
        # Unlike chroot, this leaves programs able to make user namespaces.
        self.enter = [shutil.which("bwrap"), "--bind", root, "/", "--bind", "/proc", "/proc"]
        self.enter += ["--dev", "/dev", "--bind", base, base, "--cap-add", "ALL"]
        self.enter += ["--ro-bind", "/etc/hosts", "/etc/hosts"]
        self.tenon = Tenon(base)
        self.tenon.wrapper = [*self.enter, *AS_NOBODY]
        self.tenon.timeout = 600

    def as_root(self, *command, **variables):
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}
        return run(*self.enter, *command, env=env | variables)

    def as_user(self, *command):
        return run(*self.tenon.wrapper, *command, env=self.tenon.env, cwd=self.tenon.home)

    def install(self, *packages):
        self.as_root("apt-get", "update")
        self.as_root("apt-get", "install", "--yes", "--no-install-recommends", *packages)


@pytest.fixture(scope="session")
def root_archive():
    assert IS_ROOT, "These tests need root. Run them with ./check package."
    with tempfile.TemporaryDirectory(prefix="tenon-roots-") as folder:

        def make(release):
            path = Path(folder, f"{release}.tar")
            if not path.exists():
                run("mmdebstrap", "--variant=apt", *apt_options(), SUITES[release], path, MIRROR)
            return path

        yield make


@pytest.fixture
def debian(root_archive, base):
    """Makes a system that has only Debian's essential packages and apt."""
    made = []
    with tempfile.TemporaryDirectory(prefix="tenon-root-") as root:

        def make(release):
            run("tar", "--extract", "--file", root_archive(release), "--directory", root)
            made.append(System(Path(root), base))
            return made[0]

        yield make
        for system in made:
            system.tenon.close()
