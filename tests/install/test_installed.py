"""tenon as users get it, run outside the checkout by an ordinary user."""

import os
import shutil

from support.embedding import run
from support.installed import IS_ROOT, NOBODY, do_a_task
from support.program import ROOT, Tenon


def do_a_task_with(base, program):
    tenon = Tenon(base)
    tenon.binary = program
    if IS_ROOT:
        tenon.popen_options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    do_a_task(tenon)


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
        name in listing
        for name in (
            "man1/tenon.1",
            "completions/tenon",
            "_tenon",
            "tenon.fish",
            "apparmor-profile",
        )
    )
    run(*as_root, "dpkg", "--install", package)
    try:
        do_a_task_with(base, "/usr/bin/tenon")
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
    do_a_task_with(base, base / "prefix/bin/tenon")
