"""Which tier is chosen, when the machine refuses some."""

import shlex
import shutil
import sys

import pytest
from support.streams import call

NO_NAMESPACES = [
    "bwrap",
    "--unshare-user",
    "--disable-userns",
    "--uid",
    "1",
    "--dev-bind",
    "/",
    "/",
]
NO_LANDLOCK = ["strace", "-fqo/dev/null", "-einject=landlock_create_ruleset:error=ENOSYS"]


@pytest.mark.parametrize(
    ("wrapper", "tier", "outcome", "words"),
    [
        ([], "bubblewrap", "executed", None),
        (NO_NAMESPACES, "landlock", "executed", "can change .git"),
        (NO_NAMESPACES + NO_LANDLOCK, "off", "denied", "every command needs approval"),
    ],
)
def test_the_best_tier_is_used_and_its_gaps_are_reported(
    tenon, model, wrapper, tier, outcome, words
):
    tenon.wrapper = wrapper
    model.says(call("bash", command="touch ran"), call("find_files", pattern="ran"), "Done.")
    run = tenon.task("--mode", "auto")
    assert (run.events("session")[0]["sandbox"], run.outcomes) == (tier, [outcome, "executed"])
    assert tenon.has("ran") == (outcome == "executed")
    assert words in run.err if words else run.err == ""


@pytest.mark.parametrize(
    ("wrapper", "tier"), [(NO_NAMESPACES, "bubblewrap"), (NO_LANDLOCK, "landlock")]
)
def test_a_requested_tier_that_is_not_available_is_an_error(tenon, wrapper, tier):
    tenon.wrapper = wrapper
    run = tenon.call("bash", "--sandbox", tier, "--allow", "bash", command="touch ran")
    assert run.code == 2 and tier in run.err and not tenon.has("ran")


def test_where_apparmor_blocks_namespaces_the_exact_fix_is_given(tenon, model):
    folder = tenon.outside / "it's [my] {copy}"
    folder.mkdir()
    tenon.binary = shutil.copy(tenon.binary, folder)
    setting = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
    fake = ["--tmpfs", "/proc/sys/kernel", "--ro-bind", tenon.write("one", "1\n"), setting]
    tenon.wrapper = [*NO_NAMESPACES, *fake]
    model.says("Done.", call("ping"))
    for text in tenon.task().err, tenon("doctor").out:
        (fix,) = [line for line in text.splitlines() if "apparmor_parser" in line]
        words = shlex.split(fix)
        assert words[:2] == ["printf", "%s"] and words[3:6] == ["|", "sudo", "tee"]
        assert r"""/it's \[my\] \{copy\}/tenon" flags=(unconfined) { userns, }""" in words[2]


@pytest.mark.parametrize("call_fails", [False, True])
def test_a_command_gets_none_of_tenons_descriptors(tenon, call_fails):
    if call_fails:  # As before Linux 5.9.
        tenon.wrapper = ["strace", "-fqo/dev/null", "-einject=close_range:error=ENOSYS"]
    with open(tenon.write("inherited")) as inherited:
        tenon.popen_options = {"pass_fds": [inherited.fileno()]}
        assert tenon.ok("bash", command="ls /proc/$$/fd; true").split() == ["0", "1", "2"]


def test_the_probe_cache_is_used_only_in_the_same_conditions(tenon, model):
    def start(*wrapper):
        log = tenon.outside / "calls"
        tenon.wrapper = [*wrapper, "strace", "-fqo", log, "-etrace=execve"]
        model.says("Done.")
        return tenon.task().events("session")[0]["sandbox"], "/bwrap" in log.read_text()

    assert start() == ("bubblewrap", True)
    assert start() == ("bubblewrap", False)
    assert start(*NO_NAMESPACES, "--proc", "/proc", "--unshare-pid") == ("landlock", True)


def test_a_wrong_probe_cache_runs_nothing_and_is_removed(tenon):
    tenon.ok("bash", command="true")
    tenon.wrapper = ["strace", "-fqo/dev/null", "-einject=pivot_root:error=EPERM"]
    assert "pivot_root" in tenon.fails("bash", command="touch ran") and not tenon.has("ran")
    assert "can change .git" in tenon.call("bash", "--allow", "bash", command="touch ran").err
    assert tenon.has("ran")


# Adopts what tenon leaves, as the first process of a container would.
ADOPTER = """
import ctypes, os, pathlib, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
for _ in range(10):
    subprocess.run(sys.argv[1:], check=True)
print("Left:", pathlib.Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())
"""


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
def test_a_sandbox_leaves_no_process_for_others_to_reap(tenon, tier):
    tenon.wrapper = [sys.executable, "-c", ADOPTER]
    run = tenon("call", "--sandbox", tier, "--allow", "bash", "bash", '{"command": "true"}')
    assert "Left: []" in run.out


@pytest.mark.parametrize("tier", ["bubblewrap", "landlock", "off"])
def test_without_a_path_commands_find_the_systems_programs(tenon, model, tier):
    tenon.wrapper = ["env", "-u", "PATH"]
    model.says(call("bash", command="ls -d /usr"), "Done.")
    tenon.task("--sandbox", tier, "--allow", "bash")
    assert model.requests[1].results() == ["/usr\n"]
