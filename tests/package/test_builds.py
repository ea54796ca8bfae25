"""./tenon from a git URL on newer systems, and the AppArmor profiles with their real parser."""

import shlex
import shutil

import pytest
from support.embedding import run
from support.installed import do_a_task
from support.program import ROOT


def clone_in(system, base):
    run("git", "clone", "--quiet", "--bare", ROOT, base / "tenon.git")
    system.install("git")
    system.as_root("git", "clone", (base / "tenon.git").as_uri(), base / "clone")
    return base / "clone"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "compiler"), [("13", "g++"), ("testing", "g++"), ("testing", "clang++")]
)
def test_a_build_from_a_git_url(debian, base, release, compiler):
    system = debian(release)
    clone = clone_in(system, base)
    # This one conflicts with the libcurl that ./tenon would choose.
    system.install("libcurl4-gnutls-dev", "python3", *["clang"] * (compiler == "clang++"))
    # Many distributions build their packages with link-time optimisation.
    flags = "-flto=auto" if release == "13" else ""
    version = system.as_root(clone / "tenon", "--version", CXX=compiler, CXXFLAGS=flags)
    assert version.startswith("tenon ")
    assert "install ok installed" in system.as_root("dpkg", "--status", "libcurl4-gnutls-dev")
    system.tenon.binary = clone / "build/bin/tenon"
    do_a_task(system.tenon)


def test_apparmor_accepts_both_profiles(debian, base):
    system = debian("13")
    system.install("apparmor")
    packaging = shutil.copytree(ROOT / "packaging/debian", base / "debian")
    (system.root / "usr/share/tenon").mkdir()
    shutil.copy(packaging / "apparmor-profile", system.root / "usr/share/tenon")
    parse = "apparmor_parser", "--skip-kernel-load", "--skip-cache", "--debug"
    system.as_root(packaging / "postinst", "configure")
    assert "userns" in system.as_root(*parse, "/etc/apparmor.d/tenon")
    system.as_root(packaging / "prerm", "remove")
    assert not (system.root / "etc/apparmor.d/tenon").is_symlink()

    tenon = system.tenon
    folder = tenon.outside / 'my [own] "copy" {1}'
    folder.mkdir()
    tenon.binary = shutil.copy(ROOT / "build/package/work/tenon/bin/tenon", folder)
    setting = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
    tenon.wrapper = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    tenon.wrapper += ["--tmpfs", "/proc/sys/kernel", "--ro-bind", tenon.write("one", "1"), setting]
    fix = tenon.call("bash", "--sandbox", "bubblewrap", command="true").err.splitlines()[-1]
    (base / "profile").write_text(shlex.split(fix)[2])
    assert "userns" in system.as_root(*parse, base / "profile")
