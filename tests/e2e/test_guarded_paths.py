"""What is read-only or hidden inside the workspace, and secrets in the environment."""

import pytest
from support.scenes import PRIVATE_KEY, git, make_repository, session
from support.streams import call

READ_ONLY = [".git/config", "sub/.git/hooks/x", ".tenon/tools/a.py", ".mcp.json"]
HIDDEN = {
    ".env": "A=needle",
    "app/.env.production": "A=needle",
    "id_ed25519": "needle",
    "certs/server.KEY": "needle9Xk2LmQ7vB4nZ8pW3",
    "certs/both.pem": "-----BEGIN CERTIFICATE-----\n" + PRIVATE_KEY,
    "deploy_key.txt": PRIVATE_KEY,
    "server.key.bak": PRIVATE_KEY,
    ".env-prod": "A=needle",
    "prod.env~": "A=needle",
    "service-account.json": '{"private_key": "-----BEGIN PRIVATE KEY-----needle"}',
}
VISIBLE = {
    ".env.example": "A=public",
    "id_ed25519.pub": "public",
    "certs/ca.pem": "-----BEGIN CERTIFICATE-----\npublic",
    "locale/words.key": "a public list of words\n",
    "venv/.env/lib.py": "public",
}


def plant(tenon):
    for name, content in {**HIDDEN, **VISIBLE}.items():
        tenon.write(name, content)


@pytest.mark.parametrize("path", [*READ_ONLY, ".GIT/x", "link/config", "a/../.git/new"])
def test_file_tools_cannot_write_files_that_control_what_runs(tenon, path):
    assert "read-only" in tenon.fails("write_file", path=".tenon/config.toml", content="")
    tenon.write(".git/config", "kept")
    (tenon.workspace / "link").symlink_to(".git")
    assert "read-only" in tenon.fails("write_file", path=path, content="x")
    assert "read-only" in tenon.fails("edit_file", path=path, old_text="kept", new_text="x")
    assert tenon.ok("read_file", path=".git/config") == "kept\n"
    tenon.ok("write_file", path=".github/.gitignore", content="")


def test_the_target_of_a_guarded_name_is_guarded_too(wrapped):
    wrapped.write("store/config", "kept")
    wrapped.write(".git", "gitdir: store")
    wrapped.write("settings.cfg", "needle")
    (wrapped.workspace / ".env").symlink_to("settings.cfg")
    assert "read-only" in wrapped.fails("write_file", path="store/config", content="x")
    assert "hidden" in wrapped.fails("read_file", path="settings.cfg")
    assert "needle" not in wrapped.sh("cat .env settings.cfg; echo x > store/config").out
    assert wrapped.read("store/config") == b"kept"


def test_file_tools_do_not_see_secrets(tenon):
    plant(tenon)
    tenon.write("plain-name", PRIVATE_KEY)
    (tenon.workspace / "link").symlink_to(".env")
    for path in [*HIDDEN, "plain-name", "link"]:
        for tool in ("read_file", "path_info", "outline"):
            assert "hidden" in tenon.fails(tool, path=path)
        assert "hidden" in tenon.fails("search_files", query="needle", path=path)
        assert "hidden" in tenon.fails("edit_file", path=path, old_text="needle", new_text="x")
        assert "hidden" in tenon.fails("write_file", path=path, content="x")
    assert "No matches" in tenon.ok("search_files", query="needle", glob="*")
    listings = tenon.ok("list_files", depth=3) + tenon.ok("find_files", pattern="*")
    assert not {"id_ed25519", "server.KEY", ".env", ".env.production"} & set(listings.split())
    assert len(tenon.ok("search_files", query="public").splitlines()) == len(VISIBLE)


def test_only_a_rule_that_names_a_hidden_file_reveals_it(wrapped):
    plant(wrapped)
    for rule in ("read_file:**", "read_file:*", "*:**/*.*", "read_file:app", "read_file:.env"):
        wrapped.fails("read_file", "--allow", rule, path="app/.env.production")
    assert wrapped.ok("read_file", "--allow", "read_file:.env", path=".env") == "A=needle\n"
    assert wrapped.sh("cat app/.env.*", "--allow", "*:**/.env.*").out == "A=needle\n"


def test_commands_do_not_see_secrets(wrapped):
    plant(wrapped)
    before = sorted(wrapped.workspace.rglob("*"))
    attempts = [
        f"cat {name}; cp {name} /tmp/c; ln {name} l; mv {name} m; rm {name}" for name in HIDDEN
    ]
    results = session(wrapped, *attempts, "cat /tmp/c; umount .env; grep -r needle .")
    assert "needle" not in "".join(result["content"] for result in results)
    assert wrapped.sh(f"cat {' '.join(VISIBLE)}").out.count("public") == len(VISIBLE)
    assert sorted(wrapped.workspace.rglob("*")) == before


def test_secrets_stay_hidden_when_they_appear_move_or_are_replaced(wrapped):
    def save_as_editors_do():
        wrapped.write("draft", "A=needle").rename(wrapped.workspace / ".env")
        return "cat .env"

    wrapped.write("app/.env", "A=needle")
    steps = ["sleep 60 &", save_as_editors_do, save_as_editors_do, "mv app other; chmod 0 other"]
    results = session(wrapped, *steps, "chmod 755 other; cat other/.env")
    assert "needle" not in str(results) and "background processes" in results[1]["content"]


def test_commands_cannot_write_files_that_control_what_runs(wrapped):
    for name in READ_ONLY:
        wrapped.write(name, "{}")  # .mcp.json must parse.
    attempts = [f"echo x > {name} || rm -rf {name} || mv {name} moved" for name in READ_ONLY]
    attempts += ["mv .git moved", "touch .git/new", "rm -rf .tenon"]
    results = session(wrapped, *attempts, flags=["--trust"])
    assert {result["outcome"] for result in results} == {"failed"}
    assert all(wrapped.read(name) == b"{}" for name in READ_ONLY)
    flags = ("--trust", "--allow", "needs:git")
    assert wrapped.sh("touch .git/new && ! touch .tenon/new", *flags, needs=["git"]).code == 0


def test_git_cannot_commit_without_approval_or_commit_a_hidden_file(wrapped):
    make_repository(wrapped)
    wrapped.write(".env", "A=needle")
    run = wrapped.sh("git status && git diff && git commit --allow-empty -m No")
    assert "Read-only" in run.out and 'needs: ["git"]' in run.out
    wrapped.sh("git add -A; git commit -m All", "--allow", "needs:git", needs=["git"])
    assert git(wrapped, "ls-files") == "a.txt\n"


def test_tenons_own_folders_are_hidden_in_a_workspace_that_contains_them(wrapped):
    config = wrapped.home / ".config/tenon/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text("# needle")
    home = ("-C", wrapped.home)
    assert "hidden" in wrapped.fails("write_file", *home, path=str(config), content="")
    assert "needle" not in wrapped.sh(f"cat {config}; echo x > {config}", *home).out
    assert config.read_text() == "# needle"


SECRETS = {
    "AWS_SECRET_ACCESS_KEY": "needle-one",
    "github_token": "needle-two",
    "PGPASSWORD": "needle-three",
    "DATABASE_URL": "postgres://me:needle-four@db/x",
}


@pytest.mark.parametrize("tier", ["bubblewrap", "off"])
def test_secret_variables_are_withheld_and_masked(tenon, tier):
    tenon.env.update(SECRETS, TOKENIZERS_PARALLELISM="false", GIT_AUTHOR_NAME="me")
    tenon.write("notes", "needle-one needle-two needle-three needle-four")
    names = {
        line.split("=")[0] for line in tenon.ok("bash", "--sandbox", tier, command="env").split()
    }
    assert not names & set(SECRETS) and {"TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME"} <= names
    steps = ["cat notes", call("read_file", path="notes"), call("search_files", query="one")]
    results = session(tenon, *steps, flags=["--sandbox", tier, "--allow", "bash"])
    assert all(result["content"].count("[secret hidden") == 4 for result in results)


def test_a_mask_is_never_written_in_a_secrets_place(tenon):
    tenon.env["MY_KEY"] = "needle-one"
    tenon.write("conf", "key = needle-one\n")
    seen = tenon.ok("read_file", path="conf")
    assert "destroy" in tenon.fails("write_file", path="conf", content=seen + "more")
    assert tenon.read("conf") == b"key = needle-one\n"


def test_a_secret_that_is_cut_or_spans_lines_is_masked(tenon):
    tenon.env.update(
        MY_TOKEN="sk-needle0123456789needle", SIGNING_KEY="first-needle\nsecond-needle"
    )
    tenon.write("notes", f"t={tenon.env['MY_TOKEN']}\n{tenon.env['SIGNING_KEY']}")
    assert "0123" not in tenon.ok("read_file", path="notes", max_chars=26)
    assert "needle" not in tenon.ok("read_file", path="notes", column=4)
    assert "needle" not in tenon.ok("search_files", query="needle")


def test_live_output_that_is_cut_inside_a_secret_shows_none_of_it(tenon, model):
    tenon.env["MY_TOKEN"] = "sk-needle0123456789needle"
    tenon.write("notes", tenon.env["MY_TOKEN"] + "." * 990)
    model.says(
        call("bash", command="head -c 15 notes; sleep .4; tail -c +16 notes; sleep .4"), "Ok"
    )
    child = tenon.terminal("--mode", "auto", env={"TERM": "xterm"}, dimensions=(40, 1200))
    child.sendline("Go.")
    child.expect("Ok")
    assert "....." in child.before and "needle" not in child.before
