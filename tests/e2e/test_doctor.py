"""Help with the setup: `doctor`, misspellings, completions and the manual page."""

import json
import re
import subprocess

import pexpect
import pytest
from support.model_server import failure
from support.program import ROOT
from support.streams import call

KEY = "sk-test-0123456789"


def test_a_sound_set_up(tenon, model):
    config = tenon.write(
        "../home/.config/tenon/config.toml", f'\nmax_steps = 5\nheaders.X-Key = "{KEY}2"'
    )
    server = {"command": "python3", "args": [str(ROOT / "tests/support/odd_server.py")]}
    tenon.write(".mcp.json", json.dumps({"mcpServers": {"odd": server}}))
    model.says(call("ping"))
    run = tenon("doctor", "--trust", "--mode", "auto", env={"LLM_API_KEY": KEY})
    assert run.code == 0 and KEY not in run.out and len(model.requests) == 1
    for line in [
        "mode = auto, from --mode",
        "model = scripted, from LLM_MODEL_ID",
        f"max_steps = 5, from {config.resolve()}:2",
        "ok     sandbox      bubblewrap, at /",
        "ok     state",
        "ok     ripgrep",
        "ok     python",
        "local model",
        "mcp:odd: 8 tools",
        "It called a tool",
    ]:
        assert line in run.out


@pytest.mark.parametrize(
    ("reply", "advice"), [(failure(401, "No"), "LLM_API_KEY"), ("Pong.", "--calls guided")]
)
def test_each_fault_comes_with_advice(tenon, model, reply, advice):
    model.says(reply)
    tenon.write(".mcp.json", '{"mcpServers": {"gone": {"command": "nothing"}}}')
    run = tenon("doctor", "--trust", env={"PATH": str(tenon.outside)})
    assert run.code == 1 and run.out.count("FAULT") == 3
    assert all(
        words in run.out
        for words in (
            advice,
            "Install ripgrep",
            "install python3",
            "install bubblewrap",
            "gone",
            "FAULT  tools",
        )
    )


def test_a_state_folder_that_cannot_be_written(tenon, model):
    state = tenon.outside / "state"
    state.mkdir()
    tenon.wrapper = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", state, state]
    model.says(call("ping"))
    run = tenon("doctor", env={"XDG_STATE_HOME": str(state)})
    assert run.code == 1 and f"FAULT  state        Sessions can't be stored in {state}" in run.out
    assert "Read-only file system. Fix that" in tenon.task(env={"XDG_STATE_HOME": str(state)}).err


def test_a_missing_engine_is_explained_once(tenon, public_binary):
    tenon.binary = public_binary  # The build folder may have engines.
    gguf = tenon.write("model.gguf", "GGUF")
    no_service = {"LLM_BASE_URL": "", "LLM_MODEL_ID": "", "PATH": str(tenon.outside)}
    run = tenon(
        "doctor", "--provider", "local", "-m", str(gguf), "--engine", "ollama", env=no_service
    )
    assert run.out.count("ollama.com") == 1 and "See above" in run.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "--max-step", "3", "Go."], "Did you mean --max-steps?"),
        (["--provder=x"], "Did you mean --provider?"),
        (["version"], "Did you mean --version?"),
        (["help"], "Did you mean --help?"),
        (["help", "run"], "Did you mean --help?"),
        (["continue"], "Did you mean --continue?"),
        (["diff", "calc.py"], "`tenon diff --help`"),
        (["sesions"], 'Did you mean "sessions"?'),
        (["run", "--mode", "readonly", "Go."], 'Did you mean "read-only"?'),
        (["run", "two", "words"], "in quotes"),
        (["tools", "-C", "F:\\notes\\旧"], "/mnt/f/notes/旧"),
        (["tools", "-C", "F:notes"], "/mnt/f/notes"),
    ],
)
def test_a_slip_gets_its_nearest_neighbour(tenon, arguments, words):
    run = tenon(*arguments)
    assert run.code == 2 and words in run.err


def test_a_misspelt_setting_has_its_file_and_line(tenon):
    tenon.write(".tenon/config.toml", "\n\nmodle = 'a'")
    assert (
        'config.toml:3: modle: there is no such setting. Did you mean "mode'
        in tenon("tools", "--trust").err
    )


COMPLETIONS = [
    ("tenon sess", "sessions"),
    ("tenon run --max-ste", "--max-steps"),
    ("tenon run --provider dee", "deepseek"),
]


@pytest.mark.parametrize(("typed", "whole"), COMPLETIONS)
@pytest.mark.parametrize(
    ("shell", "start"),
    [
        ("bash --norc", "source _tenon"),
        ("zsh -f", "fpath+=($PWD); autoload compinit; compinit -u -D"),
    ],
)
def test_completions_in_bash_and_zsh(tenon, shell, start, typed, whole):
    tenon.write("_tenon", tenon("completions", shell.split()[0]).out)
    child = pexpect.spawn(shell, cwd=tenon.workspace, env={**tenon.env, "TERM": "dumb"}, timeout=20)
    child.sendline(f"{start}; tenon() {{ echo \"got:$*:\"; }}; echo rea''dy")
    child.expect("ready")
    child.sendline(typed + "\t")
    child.expect(f"got:[^$]*{whole}:")
    child.close(force=True)


@pytest.mark.parametrize(("typed", "whole"), COMPLETIONS)
def test_completions_in_fish(tenon, typed, whole):
    script = tenon("completions", "fish").out + f"complete -C '{typed}'"
    found = subprocess.check_output(["fish", "--no-config", "-c", script], env=tenon.env, text=True)
    assert found.split()[0] == whole


def test_the_manual_page_and_the_docs_have_every_option(tenon):
    page = tenon.write("tenon.1", tenon("manual").out)
    shown = subprocess.run(
        ["man", "--warnings", "-l", page],
        env={**tenon.env, "MANWIDTH": "200"},
        capture_output=True,
        text=True,
    )
    docs = (ROOT / "docs/command-line.md").read_text()
    options = set(re.findall(r"--[a-z-]+", tenon("run", "--help").out)) - {"--help"}
    assert shown.stderr == "" and len(options) > 20
    assert all(option in shown.stdout and option in docs for option in options)


def test_the_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    for page in pages:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text())
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
            assert not anchor or anchor in [title.lower().replace(" ", "-") for title in titles], (
                page,
                anchor,
            )
    assert len(pages) > 10
