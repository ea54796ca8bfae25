"""Commands that run unasked, deny rules over paths, and hints."""

import pytest
from support.scenes import git, make_repository


def test_commands_that_only_look_run_unasked(boxed):
    make_repository(boxed)
    boxed.write("a.txt", "two\n")
    run = boxed.call("bash", command="git status -s 2>&1 && ls | wc -l; rg -c two a.txt")
    assert run.out == " M a.txt\n1\n1\n"
    for command in ("ls > a", "git commit -am x", "find . -delete", "ls; make", "./ls"):
        assert "--allow bash" in boxed.call("bash", command=command).out


def test_a_wrong_guess_changes_nothing(boxed):
    make_repository(boxed)
    git(boxed, "config", "core.fsmonitor", "touch ran; false")
    boxed.call("bash", command="git status; uniq a.txt b.txt")
    assert not boxed.has("ran") and not boxed.has("b.txt")


def test_without_a_sandbox_every_command_asks(tenon):
    assert "--allow bash" in tenon.call("bash", "--sandbox", "off", command="ls").out


def test_a_rule_accepts_discarded_output(tenon):
    assert (
        tenon.call("bash", "--allow", "bash:touch *", command="touch a >/dev/null 2>&1").code == 0
    )
    assert tenon.call("bash", "--allow", "bash:touch *", command="touch a >b").code == 1


@pytest.mark.parametrize("rule", ["read_file:private", "*:private/**", "read_file:*.csv"])
def test_a_deny_rule_over_a_path_binds_commands(wrapped, rule):
    wrapped.write("private/people.csv", "needle")
    run = wrapped.sh("mv private other; cat */people.csv; grep -r needl .", "--deny", rule)
    assert "needle" not in run.out


def test_a_rule_against_writing_leaves_reading(wrapped):
    wrapped.write("vendor/a", "kept")
    run = wrapped.sh("cat vendor/a; echo x > vendor/a", "--deny", "write_file:vendor")
    assert "kept" in run.out and "--deny" in run.out and wrapped.read("vendor/a") == b"kept"


def test_a_weak_sandbox_says_that_it_cannot_enforce_a_path_rule(tenon):
    flags = ("--sandbox", "landlock", "--mode", "auto", "--deny", "read_file:private")
    assert "does not bind commands" in tenon.call("bash", *flags, command="true").err


@pytest.mark.parametrize(
    "command",
    [
        "cat missing.txt",
        "cat /no/such/file",
        "touch a; ./a",
        "echo 'Permission denied'; false",
        "echo 'Read-only file system'; false",
        "git status",
        "echo 'error[E0433]: failed to resolve: use of undeclared crate'; false",
        "echo \"Module not found: Can't resolve './x'\"; false",
        "python3 -c 'import missing'",
    ],
)
def test_there_is_no_hint_when_the_sandbox_is_not_the_cause(boxed, command):
    run = boxed.sh(command)
    assert run.code == 1 and "sandbox" not in run.out


def test_the_hint_names_a_need_that_works(boxed):
    command = f"echo x > {boxed.outside}/new"
    assert f'needs: ["{boxed.outside}"]' in boxed.sh(command).out
    assert boxed.sh(command, "--allow", "needs", needs=[str(boxed.outside)]).code == 0


def test_a_cause_on_a_later_line_is_matched_with_its_path(wrapped):
    manifest = wrapped.outside / "Cargo.toml"
    manifest.write_text('[package]\nname = "other"\nversion = "0.1.0"\n')
    own = '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\nother.path = "../outside"\n'
    wrapped.write("Cargo.toml", own)
    wrapped.write("src/main.rs", "fn main() {}")
    assert f'needs: ["read:{wrapped.outside}"]' in wrapped.sh("cargo check --offline").out


def test_a_failure_that_a_pipe_hides_gets_its_hint(wrapped):
    make_repository(wrapped)
    wrapped.write("a.txt", "two\n")
    assert 'needs: ["git"]' in wrapped.sh("git stash 2>&1 | tail -1").out
    assert "sandbox" not in wrapped.sh("git stash list | tail -1").out
