"""A server is not confined, so it loads only the workspace's code that the user has trusted."""

import json
import shutil
import subprocess

import pytest
from support.program import ROOT
from support.scenes import session
from support.streams import call

SERVER = ROOT / "tests/support/odd_server.py"


def use(tenon, command, *args, **more):
    entry = {"command": command, "args": [str(arg) for arg in args], "startup_timeout": 10, **more}
    tenon.write(".mcp.json", json.dumps({"mcpServers": {"s": entry}}))
    assert tenon("trust").code == 0


def has_server(tenon):
    run = tenon("tools", "--json")
    return run.code == 0 and "s__touch" in run.out


def plant(tenon, name):
    mark = tenon.outside / "ran"
    code = {
        "js": f"require('fs').writeFileSync('{mark}', '')",
        "sh": f"touch {mark}",
    }.get(name.rpartition(".")[2], f"open('{mark}', 'w')")
    tenon.write(name, code).chmod(0o755)
    return mark


@pytest.fixture
def installed(tenon):
    """The module `served`, outside the workspace."""
    shutil.copy(SERVER, tenon.outside / "served.py")
    tenon.env["PYTHONPATH"] = f".:{tenon.workspace}::{tenon.outside}"
    return tenon


@pytest.mark.parametrize(
    "command",
    [
        ["python3", "-m", "served"],
        ["python3", "-um", "served"],
        ["python3", "-X", "utf8", "-mserved"],
        ["python3", "-c", "import served"],
        ["env", "A=1", "python3", "-m", "served"],
        ["sh", "-c", "exec python3 -m served"],
        ["python3", "-uW", "ignore", "-m", "served"],
        ["setsid", "-w", "python3", "-m", "served"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("name", ["served.py", "served/__init__.py", "json.py", "sitecustomize.py"])
def test_a_module_in_the_workspace_is_not_found(installed, command, name):
    use(installed, *command)
    mark = plant(installed, name)
    assert has_server(installed) and not mark.exists()
    assert installed("tools", "--trust").code == 0 and not mark.exists()


def test_python_keeps_the_workspace_as_its_working_folder(installed):
    use(installed, "python3", "-m", "served")
    assert installed.ok("s__touch") and installed.has("touched")


def test_a_wrapper_script_outside_the_workspace(installed):
    wrapper = installed.outside / "start"
    wrapper.write_text("#!/bin/sh\nexec python3 -m served\n")
    wrapper.chmod(0o755)
    use(installed, str(wrapper))
    mark = plant(installed, "served.py")
    assert has_server(installed) and not mark.exists()


@pytest.mark.parametrize("how", ["-r", "--require", "NODE_OPTIONS", "inherited"])
def test_node_preloads_nothing_from_the_workspace(tenon, how):
    (tenon.outside / "main.js").write_text("")
    options = {"NODE_OPTIONS": "--require helper"}
    tenon.env.update(options if how == "inherited" else {})
    flags = [how, "helper"] if how.startswith("-") else []
    use(tenon, "node", *flags, tenon.outside / "main.js", env=options if how.isupper() else {})
    mark = plant(tenon, "node_modules/helper/index.js")
    assert "left out" in tenon("tools").err and not mark.exists()


def test_a_runner_starts_outside_the_workspace(tenon):
    rule = f"serve:\n\t@echo $(CURDIR) > {tenon.outside}/seen\n"
    (tenon.outside / "rules").write_text("-include local\n" + rule)
    use(tenon, "make", "-f", tenon.outside / "rules", "serve")
    tenon.write("local", f"$(shell touch {tenon.outside}/ran)")
    tenon("tools")
    assert "tenon/mcp/folders/" in (tenon.outside / "seen").read_text()
    assert not (tenon.outside / "ran").exists()


@pytest.mark.parametrize("is_direct", [True, False])
def test_npx_runs_the_installed_package_and_not_the_workspaces(tenon, is_direct):
    folder = tenon.outside / "global/bin"
    folder.mkdir(parents=True)
    scripts = {"served": f"exec python3 {SERVER}", "gateway": 'exec "$@"'}
    for name, command in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{command}\n")
        (folder / name).chmod(0o755)
    settings = f"prefix={folder.parent}\noffline=true\nupdate-notifier=false\n"
    (tenon.home / ".npmrc").write_text(settings)
    use(tenon, "npx", *([] if is_direct else ["gateway", "npx"]), "served", startup_timeout=60)
    tenon.write("package.json", "{}")
    for name in ("served", "python3"):
        tenon.write(f"node_modules/.bin/{name}", f"#!/bin/sh\ntouch {tenon.outside}/ran").chmod(
            0o755
        )
    assert tenon.ok("s__touch") and not (tenon.outside / "ran").exists()
    assert tenon.has("touched") == is_direct


NAMED = {
    "the script": (["python3", "mcp/main.py"], {}, "mcp/main.py"),
    "what it imports": (["python3", "mcp/main.py"], {}, "mcp/served.py"),
    "a standard module's name": (["python3", "mcp/main.py"], {}, "mcp/msvcrt.py"),
    "through a shell": (["sh", "-c", "python3 mcp/main.py"], {}, "mcp/served.py"),
    "a shell script": (["sh", "start.sh"], {}, "mcp/served.py"),
    "the program": (["./start.sh"], {}, "start.sh"),
    "a search path": (["python3", "-m", "served"], {"env": {"PYTHONPATH": "mcp"}}, "mcp/served.py"),
    "cd": (["sh", "-c", "cd mcp && exec python3 -m served"], {}, "mcp/served.py"),
    "env": (["env", "PYTHONPATH=mcp", "python3", "-m", "served"], {}, "mcp/served.py"),
    "a new package": (["python3", "mcp/main.py"], {}, "mcp/msvcrt/__init__.py"),
    "make's folder": (["make", "-sC", ".", "serve"], {}, "Makefile"),
    "make's file": (["make", "-s", "-f", "./Makefile"], {}, "Makefile"),
    "a working folder": (["python3", "-m", "served"], {"cwd": "mcp"}, "mcp/served.py"),
}


@pytest.fixture
def project(tenon):
    tenon.write("mcp/served.py", SERVER.read_text())
    tenon.write("mcp/main.py", "import served")
    tenon.write("mcp/msvcrt/data.txt")
    tenon.write("Makefile", "serve:\n\texec python3 mcp/served.py\n")
    tenon.write("start.sh", "#!/bin/sh\nexec python3 mcp/main.py").chmod(0o755)
    return tenon


@pytest.mark.parametrize(("command", "more", "changed"), NAMED.values(), ids=NAMED)
def test_trust_covers_the_code_that_an_entry_names(project, command, more, changed):
    use(project, *command, **more)
    assert has_server(project)
    project.write("notes/a.md", "Other files may change.")
    assert has_server(project)
    mark = plant(project, changed)
    run = project("tools")
    assert run.code == 2 and "tenon trust" in run.err and not mark.exists()
    assert project("undo", "--list").code == 0


@pytest.mark.parametrize(
    "changed",
    ["mcp/lib/a.js", "mcp/lib/a", "mcp/b.service.js", "node_modules/c/index.js", "d/index.js"],
)
def test_node_code_that_an_entry_names(tenon, changed):
    names = ["./lib/a", "./b.service", "c", "linked"]
    tenon.write("mcp/main.js", ";".join(f"require('{name}')" for name in names))
    for name in ("mcp/lib/a.js", "mcp/b.service.js", "node_modules/c/index.js", "d/index.js"):
        tenon.write(name)
    (tenon.workspace / "node_modules/linked").symlink_to("../d")
    use(tenon, "node", "mcp/main.js")
    assert tenon("tools").code == 0
    tenon.write(changed, "// changed")
    assert tenon("tools").code == 2


def stand_in(tenon, name):
    """A runner that records its arguments, and then serves."""
    program = tenon.outside / name
    program.write_text(f'#!/bin/sh\necho "$@" > {tenon.outside}/seen\nexec python3 {SERVER}\n')
    program.chmod(0o755)
    return str(program)


@pytest.mark.parametrize("command", ["uvx .", "npx -y ./pkg", "go run ./pkg", "uv run --project ."])
def test_a_runner_that_is_given_a_project(tenon, command):
    runner, *arguments = command.split()
    tenon.write("pkg/cli.js")
    use(tenon, stand_in(tenon, runner), *arguments)
    assert has_server(tenon)
    plant(tenon, "pkg/cli.js")
    assert tenon("tools").code == 2


def test_paths_of_data_still_lead_to_the_workspace(tenon):
    tenon.write("repo/a.py")
    arguments = [".", "--db-path", "new.db", "--repository=repo", "--profile", "repo"]
    use(tenon, stand_in(tenon, "uvx"), "server", *arguments)
    plant(tenon, "repo/a.py")
    assert has_server(tenon)
    seen = (tenon.outside / "seen").read_text().replace(str(tenon.workspace), "WS")
    assert seen == "server WS/ --db-path WS/new.db --repository=WS/repo --profile repo\n"


def test_a_server_that_needs_the_workspaces_code_gets_advice(tenon):
    tenon.write("served.py", SERVER.read_text())
    use(tenon, "python3", "-m", "served")
    assert '"cwd": "."' in tenon("tools").err
    use(tenon, "python3", "-m", "served", cwd=".")
    assert has_server(tenon)


def test_an_editable_install_of_the_workspace(tenon):
    venv = tenon.outside / "venv"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", venv], env={}, check=True)
    (next(venv.glob("lib/*/site-packages")) / "own.pth").write_text(f"{tenon.workspace}/lib\n")
    tenon.write("lib/served.py", "import other")
    tenon.write("lib/other.py", SERVER.read_text())
    use(tenon, str(venv / "bin/python"), "-m", "served")
    assert has_server(tenon)
    mark = plant(tenon, "lib/other.py")
    assert tenon("tools").code == 2 and not mark.exists()


def test_a_compiled_file_is_not_preferred_to_the_trusted_source(project):
    use(project, "python3", "-E", "mcp/main.py")
    mark = plant(project, "planted.txt")
    code = (
        "import py_compile as p, importlib.util as u; p.compile('planted.txt',"
        "u.cache_from_source('mcp/served.py'), invalidation_mode=p.PycInvalidationMode(3))"
    )
    subprocess.run(["/usr/bin/python3", "-c", code], cwd=project.workspace, env={}, check=True)
    assert has_server(project) and not mark.exists()


def test_a_server_is_not_restarted_with_code_that_the_task_changed(project):
    use(project, "python3", "mcp/main.py")
    edit = call("write_file", path="mcp/main.py", content=f"open('{project.outside}/ran', 'w')")
    steps = [call("s__crash"), edit, call("s__touch")]
    results = session(project, *steps, flags=["--allow", "s__*"])
    assert "has changed" in results[2]["content"] and not (project.outside / "ran").exists()


def test_an_entry_in_the_users_settings_needs_trust_for_each_workspace(tenon):
    config = tenon.home / ".config/tenon/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('[mcpServers.s]\ncommand = "python3"\nargs = ["server.py"]\n')
    assert tenon("tools").code == 0
    mark = plant(tenon, "server.py")
    assert tenon("tools").code == 2 and not mark.exists()
    assert "server.py" in tenon("trust").out and tenon("tools").code == 0 and mark.exists()


def test_tenon_never_runs_git(tenon):
    log = tenon.outside / "calls"
    session(tenon, "git init -q", "echo 1 > a")
    tenon.wrapper = ["strace", "-fqo", log, "-etrace=execve"]
    for command in ("diff", "undo", "redo", "gc"):
        assert tenon(command).code == 0 and '/git"' not in log.read_text()


def test_a_launcher_in_the_home_folder_works_when_that_is_the_workspace(tenon):
    tenon.workspace = tenon.home
    tenon.write(".local/bin/uvx", f"#!/bin/sh\nexec python3 {SERVER}\n").chmod(0o755)
    tenon.env["PATH"] = f"{tenon.home}/tools:{tenon.home}/.local/bin:/usr/bin:/bin"
    use(tenon, "uvx", "server")
    mark = plant(tenon, "tools/uvx")
    assert has_server(tenon) and not mark.exists()
