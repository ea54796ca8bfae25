"""What lies beside the workspace: added folders, the commands' /tmp and home, and toolchains."""

import pytest
from support.scenes import session, undo
from support.screen import Terminal
from support.streams import call
from support.trees import tree


def test_an_added_folder_is_writable_and_undone_with_the_task(boxed):
    note = boxed.outside / "note"
    note.write_text("old\n")
    boxed.sh("true")  # The files get their owner.
    before = tree(boxed.outside)
    edit = call("edit_file", path=str(note), old_text="old", new_text="new")
    results = session(boxed, edit, "touch ../outside/made here", flags=["--add-dir", "../outside"])
    assert {result["outcome"] for result in results} == {"executed"}
    after = tree(boxed.outside)
    assert "+new" in boxed("diff").out and len(boxed("undo", "--list").out.splitlines()) == 1
    assert f"restored {note}" in undo(boxed)
    assert tree(boxed.outside) == before and not boxed.has("here")
    undo(boxed, "redo")
    assert tree(boxed.outside) == after and boxed.has("here")
    assert boxed("undo", "--keep", note).code == 0 and note.read_text() == "new\n"
    assert boxed("recover", boxed.outside / "made").code == 0 and (boxed.outside / "made").exists()


def test_tasks_in_different_folders_are_undone_in_their_order(tenon):
    paths = [tenon.workspace / "a", tenon.outside / "b", tenon.workspace / "c"]
    for path in paths:
        tenon.ok("write_file", "--add-dir", tenon.outside, path=str(path), content="")
    for left in (2, 1, 0):
        undo(tenon)
        assert [path for path in paths if path.exists()] == paths[:left]
    for left in (1, 2, 3):
        undo(tenon, "redo")
        assert [path for path in paths if path.exists()] == paths[:left]


def test_an_added_folder_may_contain_the_workspace(wrapped):
    wrapped.workspace = wrapped.outside / "app"
    wrapped.write("a", "old")
    assert wrapped.sh("echo new > a; touch ../b", "--add-dir", "..").code == 0
    assert "left alone" not in undo(wrapped)
    assert wrapped.read("a") == b"old" and not wrapped.has("../b")


@pytest.mark.parametrize("flag", ["--add-dir", "--read-dir"])
def test_other_folders_have_the_same_guards(wrapped, flag):
    (wrapped.outside / ".git").mkdir()
    (wrapped.outside / ".env").write_text("A=needle")
    flags = (flag, wrapped.outside)
    assert "hidden" in wrapped.fails("read_file", *flags, path="../outside/.env")
    run = wrapped.sh("cat ../outside/.env; touch ../outside/.git/hook", *flags)
    assert run.code == 1 and "needle" not in run.out


def test_a_read_dir_and_the_need_read_only_read(boxed):
    (boxed.outside / "a").write_text("text\n")
    command, flags = (
        f"cat {boxed.outside}/a; touch {boxed.outside}/b",
        ("--read-dir", boxed.outside),
    )
    assert boxed.ok("read_file", *flags, path="../outside/a") == "text\n"
    boxed.fails("write_file", *flags, path="../outside/b", content="")
    need = f"read:{boxed.outside}"
    assert f'"read:{boxed.outside}' in boxed.sh(f"cat {boxed.outside}/a").out
    for run in (
        boxed.sh(command, *flags),
        boxed.sh(command, "--allow", f"needs:{need}", needs=[need]),
    ):
        assert "text\n" in run.out and not (boxed.outside / "b").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--add-dir", "missing"], "no folder"),
        (["--read-dir", "."], "writable"),
        (["--add-dir", "~/.config/tenon"], "tenon itself"),
        (["--pass-env", "A=needle"], "without its value"),
    ],
)
def test_a_wrong_folder_or_name_is_an_error(tenon, flags, words):
    (tenon.home / ".config/tenon").mkdir(parents=True)
    run = tenon("tools", *flags)
    assert run.code == 2 and words in run.err and "needle" not in run.err


def test_a_granted_device_opens(wrapped):
    run = wrapped.sh("head -c3 /dev/zero | wc -c", "--allow", "needs", needs=["/dev/zero"])
    assert run.out == "3\n"


def test_file_tools_see_the_commands_tmp(wrapped):
    steps = ["echo one > /tmp/made-by-command", call("read_file", path="/tmp/made-by-command")]
    steps += [call("write_file", path="/tmp/made-by-tool", content="two"), "cat /tmp/made-by-tool"]
    assert [result["content"] for result in session(wrapped, *steps)][1::2] == ["one\n", "two"]


def test_commands_have_a_home_of_their_own_that_lasts(boxed):
    (boxed.home / "private").write_text("needle")
    assert boxed.sh("mkdir -p ~/.cache/x && echo warm > ~/.cache/x/y").code == 0
    out = boxed.sh(f"cat ~/.cache/x/y ~/private {boxed.home}/private").out
    assert "warm" in out and "needle" not in out and not (boxed.home / ".cache/x").exists()


def test_mirrors_are_passed_on_and_tokens_are_not(boxed):
    (boxed.home / ".config/pip").mkdir(parents=True)
    (boxed.home / ".config/pip/pip.conf").write_text(
        "[global]\nindex-url = https://me:needle@pip.invalid/simple\n"
    )
    (boxed.home / ".npmrc").write_text(
        "registry=https://npm.invalid/\n//npm.invalid/:_authToken=needle\n"
    )
    boxed.env["GOPROXY"] = "https://me:needle@go.invalid"
    boxed.sh("(python3 -m pip config list; cat ~/.npmrc; echo $GOPROXY) > seen")
    seen = boxed.read("seen").decode()
    assert all(f"https://{name}.invalid" in seen for name in ("pip", "npm", "go"))
    assert "needle" not in seen


def test_the_users_downloads_are_readable_and_never_changed(boxed):
    jar = boxed.home / ".m2/repository/org/lib/1.0/lib-1.0.jar"
    jar.parent.mkdir(parents=True)
    jar.write_text("jar\n")
    boxed.write("pom.xml")
    inside = "~/" + str(jar.relative_to(boxed.home))
    run = boxed.sh(
        f"cat {inside} && mkdir ~/.m2/repository/org/new && echo made; echo x > {inside}"
    )
    assert "jar\nmade\n" in run.out and jar.read_text() == "jar\n"


def test_a_passed_variable_reaches_commands_and_is_masked(wrapped):
    wrapped.env["NPM_TOKEN"] = "needle-9Xk2"
    assert "--pass-env NPM_TOKEN" in wrapped.sh('test -n "$NPM_TOKEN"').out
    run = wrapped.sh("echo $NPM_TOKEN | tee seen", "--pass-env", "NPM_TOKEN")
    assert "needle" not in run.out and wrapped.read("seen") == b"needle-9Xk2\n"


def test_a_typed_path_may_lie_in_home_but_opens_nothing_else(tenon, model):
    (tenon.home / "notes.md").write_text("my notes")
    (tenon.home / ".netrc").write_text("password needle")
    model.says(call("read_file", path=str(tenon.home / "notes.md")), "Done.")
    Terminal(tenon).enters("See @~/notes.md and @~/.netrc")
    text = model.requests[-1].text()
    assert text.count("my notes") == 1 and "needle" not in text and "Refused" in text


def test_only_the_cached_python_packages_that_a_project_names_are_mirrored(wrapped):
    for entry, package in {"one": "my_lib-1.0", "two": "my_lib-2.0", "three": "other-1.0"}.items():
        folder = wrapped.home / ".cache/uv/archive-v0" / entry
        (folder / f"{package}.dist-info").mkdir(parents=True)
        (folder / "urls").mkdir()
        (folder / "urls/yarn.lock").touch()
    wrapped.write("uv.lock", 'url = "https://pip.invalid/my_lib-1.0-py3-none-any.whl"')
    assert wrapped.sh("cd ~/.cache/uv/archive-v0; find * -type f").out == "one/urls/yarn.lock\n"


def test_the_workspace_cannot_be_renamed_through_an_added_folder(wrapped):
    wrapped.workspace = wrapped.outside / "apps/one"
    wrapped.write("a")
    wrapped.sh("cd ..; mv one two; cd ..; mv apps other", "--add-dir", "../..")
    assert wrapped.has("a")


def test_undo_names_an_added_folder_that_is_missing(tenon):
    tenon.ok("bash", "--add-dir", tenon.outside, command="touch a ../outside/b")
    tenon.outside.rename(tenon.home / "away")
    assert "moved or removed" in undo(tenon)
    (tenon.home / "away").rename(tenon.outside)
    assert f"removed {tenon.outside}/b" in undo(tenon)
