"""tenon as users get it, run outside the checkout by an ordinary user."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support.embedding import run
from support.model_server import ModelServer
from support.program import ROOT, Tenon
from support.scenes import own_tool
from support.streams import call

NOBODY = 65534
IS_ROOT = os.geteuid() == 0


@pytest.fixture
def base():
    with tempfile.TemporaryDirectory(prefix="tenon-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def do_a_task(base, program):
    tenon = Tenon(base)
    tenon.binary = program
    own_tool(tenon, "t.py", 'def twice(n: int):\n    """Double."""\n    return 2 * n\n')
    if IS_ROOT:
        run("chown", "-R", str(NOBODY), tenon.workspace, tenon.home)
        tenon.popen_options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    with ModelServer() as model:
        model.says(
            call("bash", command="echo made > a"),
            call("search_files", query="made"),
            call("twice", n=21),
            "Done.",
        )
        done = tenon.task("--mode", "auto", "--base-url", f"{model.url}/v1", "-m", "m")
    assert model.requests[-1].results()[1:] == ["a:1: made\n", "42"], done.err
    assert (
        done.events("session")[0]["sandbox"] == "bubblewrap"
        and (tenon.workspace / "a").stat().st_uid != 0
    )
    assert tenon("undo").code == 0 and tenon("--version").out.startswith("tenon 0.")


def test_the_debian_package(base):
    as_root = [] if IS_ROOT else ["sudo"]
    assert not shutil.which("tenon", path="/usr/bin"), (
        "This test would replace the installed tenon."
    )
    run("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", base / "packed")
    (package,) = base.glob("packed/*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("bubblewrap", "ripgrep", "libcurl4", "libedit2"))
    listing = run("dpkg-deb", "--contents", package)
    assert all(
        name in listing for name in ("man1/tenon.1", "completions/tenon", "_tenon", "tenon.fish")
    )
    run(*as_root, "dpkg", "--install", package)
    try:
        do_a_task(base, "/usr/bin/tenon")
    finally:
        run(*as_root, "dpkg", "--purge", "tenon")


def test_a_build_from_a_clone(base):
    clone = base / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    # The cache has the checkout's objects, so only what differs in the clone is compiled again.
    cache = run("ccache", "--get-config", "cache_dir").strip()
    env = {"PATH": "/usr/bin:/bin", "HOME": base, "CCACHE_DIR": cache}
    # The locale is part of ccache's key.
    env |= {name: value for name, value in os.environ.items() if name.startswith(("LANG", "LC_"))}
    # ./check and ./tenon share a build folder. The first must not leave -Werror to the second.
    run("cmake", "--preset", "test", cwd=clone, env=env)
    assert " -Werror" in run("ninja", "-C", clone / "build", "-t", "commands", "tenon_cli")
    run(clone / "tenon", "--version", env=env)
    assert " -Werror" not in run("ninja", "-C", clone / "build", "-t", "commands", "tenon_cli")
    run("cmake", "--install", clone / "build", "--prefix", base / "prefix")
    shutil.rmtree(clone)
    do_a_task(base, base / "prefix/bin/tenon")
