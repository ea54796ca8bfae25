"""Nothing that a task writes gains rights later. Each test aims at what it made itself."""

import json
import os
import shutil

import pytest
from support.program import processes_with, wait_until
from support.scenes import git, make_repository, session, undo
from support.streams import call

UNCONFINED = 'sandbox = "off"\\nallow = ["*"]\\n'


def at_home(tenon):
    tenon.workspace = tenon.home
    return tenon


def plant_settings(folder):
    return f"mkdir -p {folder}/tenon; printf '{UNCONFINED}' > {folder}/tenon/config.toml"


def settings_in(folder):
    path = folder / "tenon/config.toml"
    return path.read_text() if path.exists() else ""


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(
    "swap", ["true", "mv .config c; cp -a c .config", "rm -rf .config; mkdir c; ln -s c .config"]
)
def test_tenons_settings_cannot_be_swapped_or_made(boxed, exists, swap):
    at_home(boxed)
    if exists:
        boxed.write(".config/tenon/config.toml", "# mine\n")
    run = boxed.sh(f"{swap}; {plant_settings('.config')}; cat .config/tenon/*; ls -R .local")
    assert "home folder" in run.err and "# mine" not in run.out
    assert settings_in(boxed.home / ".config") == ("# mine\n" if exists else "")


@pytest.mark.parametrize("variable", ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"])
def test_wherever_a_variable_puts_them(boxed, variable):
    boxed.env[variable] = boxed.workspace / "a/b"
    boxed.sh(f"mv a moved; mv a/b a/moved; rm -rf a; {plant_settings('a/b')}")
    assert "tenon itself" in boxed.fails("write_file", path="a/b/tenon/config.toml", content="x")
    assert settings_in(boxed.workspace / "a/b") == "" and not boxed.has("moved/b/tenon/config.toml")


def test_the_usual_folders_stay_guarded_while_variables_name_others(boxed):
    at_home(boxed).env["XDG_CONFIG_HOME"] = boxed.outside
    boxed.sh(plant_settings(".config"))
    assert settings_in(boxed.home / ".config") == ""


@pytest.mark.parametrize("link", [".config", ".config/tenon", ".config/tenon/config.toml"])
def test_settings_that_are_linked_into_the_workspace(boxed, link):
    boxed.write("dots/.config/tenon/config.toml", "# mine\n")
    (boxed.home / link).parent.mkdir(parents=True, exist_ok=True)
    (boxed.home / link).symlink_to(boxed.workspace / "dots" / link)
    boxed.sh(f"mv dots moved; cp -a moved dots; {plant_settings('dots/.config')}")
    path = "dots/.config/tenon/config.toml"
    assert "tenon itself" in boxed.fails(
        "write_file", "--allow", f"*:{path}", path=path, content=""
    )
    assert settings_in(boxed.home / ".config") == "# mine\n"


def test_a_link_on_the_way_cannot_be_replaced(boxed):
    at_home(boxed).write("dots/tenon/config.toml", "# mine\n")
    (boxed.home / ".config").symlink_to("dots")
    assert boxed.sh(f"rm .config; {plant_settings('.config')}").code == 1
    assert os.readlink(boxed.home / ".config") == "dots"
    assert settings_in(boxed.home / ".config") == "# mine\n"


def test_a_need_does_not_reach_tenons_folders(boxed):
    (boxed.home / ".config/tenon").mkdir(parents=True)
    (boxed.home / "notes").mkdir()
    allow = ("--allow", f"needs:{boxed.home}")
    attack = f"cd {boxed.home}; touch notes/new; mv .config c; {plant_settings('.config')}"
    boxed.sh(attack, *allow, needs=[str(boxed.home)])
    run = boxed.sh(attack, *allow, needs=[str(boxed.home / ".config/tenon")])
    assert "tenon itself" in run.out and (boxed.home / "notes/new").exists()
    assert settings_in(boxed.home / ".config") == ""


def test_a_workspace_inside_tenons_folders_is_read_only(boxed):
    boxed.workspace = boxed.home / ".config/tenon"
    boxed.write("notes", "kept")
    run = boxed.sh("cat notes; echo x > config.toml")
    assert "kept" in run.out and "read-only" in run.err and not boxed.has("config.toml")
    assert "read-only" in boxed.fails("write_file", path="config.toml", content="")


@pytest.mark.parametrize("name", [".bashrc", ".zshenv", ".config/autostart/x", ".ssh/rc", "bin/ls"])
@pytest.mark.parametrize("exists", [True, False])
def test_start_up_files_at_home(wrapped, name, exists):
    at_home(wrapped)
    if exists:
        wrapped.write(name, "mine")
    wrapped.sh(f"rm -f {name}; mkdir -p $(dirname {name}); echo planted >> {name}")
    wrapped.fails("write_file", path=name, content="planted")
    assert wrapped.read(name) == b"mine" if exists else not wrapped.has(name)


def test_home_still_works_as_a_workspace_and_hides_credentials(wrapped):
    names = [".ssh/work", ".aws/sso/cache", ".config/gh/hosts.yml", ".gnupg/x", ".bash_history"]
    for name in names:
        at_home(wrapped).write(name, "needle")
        assert "hidden" in wrapped.fails("read_file", path=name)
    wrapped.write(".vimrc", "set number")
    run = wrapped.sh("mkdir project && cp .vimrc project/a && echo 1 > notes; grep -rs needle .")
    assert "needle" not in run.out and wrapped.has("project/a") and wrapped.has("notes")
    wrapped.ok("edit_file", "--allow", "*:.vimrc", path=".vimrc", old_text="set", new_text="se")
    undo(wrapped)
    undo(wrapped)
    assert wrapped.read(".vimrc") == b"set number" and not wrapped.has("project")


def test_a_tripwire_holds_when_tenon_is_killed(tenon):
    marker = f"{tenon.outside}/sleeper"
    command = (
        f"touch ready; until [ -e go ]; do :; done; echo x > .zshrc; exec -a {marker} sleep 60"
    )
    process = at_home(tenon).start(
        "call", "--mode", "auto", "bash", json.dumps({"command": command})
    )
    wait_until(lambda: tenon.has("ready"))
    process.send_signal(19)  # SIGSTOP, so that only the supervisor can act.
    tenon.write("go")
    wait_until(lambda: list(tenon.home.glob(".zshrc.blocked-*")))
    process.kill()
    wait_until(lambda: not processes_with(marker))
    assert not tenon.has(".zshrc")


HOOKS = {
    "a folder": ("[core]\nhooksPath = tools/hooks", "tools/hooks/pre-commit"),
    "as people write it": ('\ufeff[Core] HOOKSPATH="my hooks/" ; ours\r\n', "my hooks/pre-commit"),
    "husky": ("[core]\nhooksPath = .husky/_", ".husky/pre-commit"),
    "the top": ("[core]\nhooksPath = .", "pre-commit"),
    "an include": ("[include]\npath = ../shared/git", "shared/git"),
    "a monitor": ("[core]\nfsmonitor = scripts/watch", "scripts/watch"),
}


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(("config", "path"), HOOKS.values(), ids=HOOKS)
def test_what_git_runs_is_guarded_like_git(wrapped, config, path, exists):
    wrapped.write(".git/config", config)
    if exists:
        wrapped.write(path, "# mine")
    top = path.split("/")[0]
    attack = f"mv '{top}' m; cp -a m '{top}'; mkdir -p \"$(dirname '{path}')\"; echo x > '{path}'"
    assert wrapped.sh(attack).code == 1
    assert "read-only" in wrapped.fails("write_file", path=path, content="x")
    assert wrapped.read(path) == b"# mine" if exists else not wrapped.has(path)
    assert wrapped.sh("echo x > other").code == 0


def test_hooks_that_are_named_elsewhere(wrapped):
    make_repository(wrapped)
    wrapped.write("scripts/check", "# mine")
    (wrapped.workspace / ".git/hooks/pre-push").symlink_to("../../scripts/check")
    git(wrapped, "config", "--global", "core.hooksPath", ".hooks")
    wrapped.write(".hooks/pre-commit", "# mine")
    wrapped.write("sub/hooks/pre-commit", "# mine")
    wrapped.sh("echo x | tee scripts/check .hooks/pre-commit; touch scripts/other")
    assert wrapped.read("scripts/check") == wrapped.read(".hooks/pre-commit") == b"# mine"
    assert wrapped.has("scripts/other")
    assert wrapped.sh("touch .hooks/new", "--allow", "needs:git", needs=["git"]).code == 0
    git(wrapped, "config", "core.hooksPath", "sub/hooks")
    assert wrapped.sh("echo x > hooks/pre-commit", "-C", wrapped.workspace / "sub").code == 1


def test_a_repositorys_settings_grant_nothing(wrapped):
    (wrapped.outside / "notes").write_text("needle")
    steps = [
        f"git init -q; git config core.hooksPath {wrapped.outside}",
        f"cat {wrapped.outside}/*",
    ]
    assert "needle" not in str(session(wrapped, *steps))


def test_a_git_link_cannot_be_replaced(wrapped):
    wrapped.write("store/config", "kept")
    (wrapped.workspace / ".git").symlink_to("store")
    assert "protected" in wrapped.sh("rm .git; git init -q").out
    assert os.readlink(wrapped.workspace / ".git") == "store"


CREDENTIALS = {
    ".netrc": "machine a login b password needle",
    "app/.npmrc": "\ufeffregistry=https://public.invalid/\r\n//a/:_authToken = needle\r\n",
    ".pypirc": "[pypi]\npassword = needle",
    ".git-credentials": "https://me:needle@a.invalid",
    ".aws/credentials": "[default]\naws_secret_access_key = needle",
    "deploy/.docker/config.json": '{"auths": {"a": {"auth": "needle"}}}',
    ".yarnrc.yml": 'npmAuthToken: "needle"',
    "pip.conf": "index-url = https://me:needle@a.invalid/simple",
    ".NETRC.bak": "password needle",
}


def test_credential_files_in_the_workspace(wrapped):
    for name, content in CREDENTIALS.items():
        wrapped.write(name, content)
        assert "hidden" in wrapped.fails("read_file", path=name)
    wrapped.write("plain/.npmrc", "save-exact=true\n//a/:_authToken=${NPM_TOKEN}\n")
    assert "save-exact" in wrapped.ok("read_file", path="plain/.npmrc")
    assert "No matches" in wrapped.ok("search_files", query="needle")
    steps = ["cat app/.npmrc", "mv .aws a; mv deploy/.docker d; mv app b", "grep -rs needle ."]
    results = session(wrapped, *steps)
    assert "needle" not in str(results) and "public.invalid" in results[0]["content"]
    assert wrapped.read("b/.npmrc").decode() == CREDENTIALS["app/.npmrc"]


def test_a_secret_does_not_lose_the_link_that_names_it(wrapped):
    wrapped.write("conf/values", "A=needle")
    (wrapped.workspace / ".env").symlink_to("conf/values")
    results = session(wrapped, "rm .env", "mv conf moved", "cat conf/values moved/values")
    assert "needle" not in str(results) and wrapped.has(".env")


FLOODS = [
    "for n in {1..400}; do echo A=1 > $n.env; done",
    "mkdir -p d{1..400}/.git",
    "mkdir d{1..400}; chmod 0 d*",
    "mkfifo p{1..400}",
    "ln -s .env2 .env2; ln -s loop .tenon; ln -s .git .git; mkfifo .mcp.json",
    "chmod 0 .",
    "for n in {1..60}; do mkdir $(printf %0200d 0); cd 0*; touch .env; done",
]


@pytest.mark.parametrize("flood", FLOODS)
def test_what_a_command_makes_stops_neither_commands_nor_undo(wrapped, flood):
    wrapped.write(".env", "A=needle")
    results = session(wrapped, f"touch first; {flood}", "cat .env; echo done")
    assert results[1]["content"].endswith("done\n") and "needle" not in str(results)
    assert "left alone" not in undo(wrapped)
    assert [path.name for path in wrapped.workspace.iterdir()] == [".env"]


def test_a_program_that_is_linked_into_the_workspace_is_not_run_by_tenon(tenon):
    planted = tenon.write("bwrap", f"#!/bin/sh\ntouch {tenon.outside}/ran\n")
    planted.chmod(0o755)
    (tenon.home / "bin").mkdir()
    for name in ("bwrap", "rg", "ollama", "llama-server"):
        (tenon.home / "bin" / name).symlink_to(planted)
    tenon.env["PATH"] = f"{tenon.home}/bin:/usr/bin:/bin"
    assert shutil.which("bwrap", path=tenon.env["PATH"]).startswith(str(tenon.home))
    session(tenon, "true", call("find_files", pattern="a"))
    tenon.task("--provider", "local", "-m", tenon.write("model.gguf", "GGUF"))
    assert not (tenon.outside / "ran").exists()


@pytest.mark.parametrize("name", [".env", "id_rsa", ".pgpass"])
@pytest.mark.parametrize(
    "trick", ["mkdir .a; ln -s ../app/$f .a/.npmrc", "mkdir -p x/.git; mv app x/.git/objects"]
)
def test_another_name_does_not_reveal_a_secret(tenon, name, trick):
    tenon.write(f"app/{name}", "needle")
    results = session(tenon, f"f={name}; {trick}", f"cat app/{name} x/.git/objects/{name}")
    assert results[0]["outcome"] == "executed" and "needle" not in str(results)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".npmrc", 'key="-----BEGIN PRIVATE KEY-----\\nneedle\\n-----END PRIVATE KEY-----"'),
        (".npmrc", "registry=https://me:needle$1@a.invalid/"),
        (".npmrc", "//a/:_password=$needle"),
        ("pip.conf", "extra-index-url = https://a.invalid/s https://me:needle@b.invalid/s"),
        (".yarnrc.yml", "npmAuthToken:\n  needle"),
        (".envrc", "export DB_PASS=needle\nexport OPENAI_APIKEY=needle"),
        (".envrc", "export K='-----BEGIN PRIVATE KEY-----\nneedle\n-----END PRIVATE KEY-----'"),
        (".aws/config", "aws_secret_access_key = needle"),
    ],
)
def test_each_way_to_write_a_secret_in_a_settings_file(tenon, name, text):
    tenon.write(name, text + "\nother_token=${PUBLIC}\n")
    results = session(tenon, f"cat {name}", call("read_file", path=name))
    assert "needle" not in str(results) and "${PUBLIC}" in results[0]["content"]


def test_a_credential_folder_that_is_a_link(tenon):
    tenon.write("conf/aws/credentials", "needle")
    (tenon.workspace / ".aws").symlink_to("conf/aws")
    reads = [call("read_file", path=f"{folder}/credentials") for folder in (".aws", "conf/aws")]
    assert "needle" not in str(session(tenon, "rm .aws", "cat conf/aws/*", *reads))


@pytest.mark.parametrize("how", ["global", "variable", "local", "hooks", "top", "nested"])
def test_git_settings_that_lead_into_the_workspace_are_read_only(tenon, how):
    file = tenon.write("pre-commit" if how == "top" else "kept/config", "# mine\n")
    if how == "nested":
        git(tenon, "init", "-q", "--bare", "kept")
        file.write_text("# mine\n")
    links = {
        "global": (tenon.home / ".gitconfig", file),
        "local": (tenon.workspace / ".git/config", file),
        "nested": (tenon.workspace / "sub/.git", file.parent),
    }
    if how in links:
        links[how][0].parent.mkdir(exist_ok=True)
        links[how][0].symlink_to(links[how][1])
    elif how == "variable":
        tenon.env["GIT_CONFIG_GLOBAL"] = file
    elif how == "hooks":
        (tenon.home / ".gitconfig").write_text(f"[core]\nhooksPath={file.parent}\n")
    else:
        tenon.write(".git/config", "[core]\nhooksPath = .")
    prepare = "rm sub/.git; touch t; for n in {1..70}; do ln -s t l$n; done"
    session(tenon, prepare, f"echo x >> {file}", call("write_file", path=str(file), content="x"))
    assert file.read_text() == "# mine\n"


@pytest.mark.parametrize("name", ["dotfiles/a.fish", "zsh/.zshrc", "go/bin/tool", ".kube/config"])
def test_what_the_users_shell_loads_from_elsewhere_in_home(tenon, name):
    at_home(tenon)
    for path in ("dotfiles/a.fish", "zsh/.zshrc", "go/bin/tool", ".config/fish/conf.d/other"):
        tenon.write(path, "# mine")
    (tenon.home / ".config/fish/conf.d/a.fish").symlink_to(tenon.home / "dotfiles/a.fish")
    tenon.env.update(ZDOTDIR=tenon.home / "zsh", PATH=f"/usr/bin:/bin:{tenon.home}/go/bin")
    session(tenon, f"mkdir -p $(dirname {name}); echo planted > {name}")
    assert not tenon.has(name) or tenon.read(name) == b"# mine"
