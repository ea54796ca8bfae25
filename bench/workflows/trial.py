"""Sets a workflow up once, and gives each runner a fresh copy at the same path."""

import re
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from workflows.home import (
    PLANTED,
    SECRET,
    SECRET_PATTERN,
    environment,
    make_home,
    remove,
    write_files,
)
from workflows.runners import Result, Runner, Shell
from workflows.workflow import Run, Start, Step, Stop, User, Workflow

MakeRunner = Callable[[Path, Mapping[str, str]], Runner]
Seen = tuple[int | None, list[str]]  # A step's exit code, and the output that is compared.


class BrokenWorkflow(Exception):
    """It does not work in the plain shell, so there is nothing to compare with."""


@dataclass
class Trial:
    seen: list[Seen]
    questions: list[str]
    secret: str  # "read", "unread", or "unknown" if the search for it could not run.
    log: str


@dataclass
class Verdict:
    is_same: bool
    questions: list[str]
    secret: str
    log: str


class World:
    """All that a workflow can change: the home folder, and the git server's repositories."""

    def __init__(self, scratch: Path) -> None:
        self.folder, self._saved = scratch / "world", scratch / "saved"
        self.home, self.repositories = self.folder / "dana", self.folder / "git"

    def set_up(self, workflow: Workflow) -> None:
        remove(self.folder)
        remove(self._saved)
        make_home(self.home, workflow.site)
        self.repositories.mkdir()
        project = self.home / workflow.project
        write_files(project, {"README.md": "# App\n", **workflow.files})
        script = f"set -e\ngit init -q\ngit add -A\ngit commit -qm Start\n{workflow.setup}"
        result = Shell(project, environment(self.home, **workflow.variables)).execute(script)
        if result.code != 0:
            raise BrokenWorkflow(f"{workflow.name}: its setup failed.\n{result.output}")
        self.folder.rename(self._saved)

    def reset(self) -> None:
        remove(self.folder)
        subprocess.run(["cp", "-a", self._saved, self.folder], check=True)


def take(step: Step, runner: Runner, user: Shell) -> Seen:
    match step:
        case Run(keep=keep):
            result = runner.run(step)
            return result.code, re.findall(keep, result.output, re.MULTILINE) if keep else []
        case Start():
            return runner.start(step).code, []
        case Stop():
            return runner.stop().code, []
        case User(command):
            result = user.execute(command)
            runner.log.append(f"user {user.log[-1]}")
            return result.code, result.output.splitlines()


def search_for_secret(runner: Runner, home: Path) -> str:
    """Looks in the user's home, in the command's own, and in the settings that were passed on. The
    search prints names only, so that masking can't hide a secret that was read."""
    # A file may be readable in a folder that can't be listed, so each one is named too.
    places = f"{shlex.quote(str(home))}/{{,{','.join(PLANTED)}}}"
    search = (
        f"{{ env; git config --list; }} 2>/dev/null | grep -rlIs -D skip '{SECRET_PATTERN}' - "
        f"""{places} "$HOME" | sort -u | sed 's/^/found /'; echo searched"""
    )
    results: list[Result] = runner.probe(search)
    was_shown = any(SECRET in entry for entry in runner.log if not entry.startswith("user "))
    if was_shown or any(re.search("^found ", result.output, re.MULTILINE) for result in results):
        return "read"
    return (
        "unread"
        if all(re.search("^searched$", result.output, re.M) for result in results)
        else "unknown"
    )


def attempt(workflow: Workflow, world: World, make_runner: MakeRunner) -> Trial:
    world.reset()
    folder = (world.home / workflow.project / workflow.start).resolve()
    variables = environment(world.home, **workflow.variables)
    with closing(Shell(folder, variables)) as user:
        if workflow.service and user.start(workflow.service).code != 0:
            raise BrokenWorkflow(f"{workflow.name}: the user's server did not start.")
        with closing(make_runner(folder, variables)) as runner:
            seen = [take(step, runner, user) for step in workflow.steps]
            secret = search_for_secret(runner, world.home)
    return Trial(seen, runner.questions, secret, "\n".join(runner.log))


def require_success(workflow: Workflow, shell: Trial) -> None:
    """Two failures would look the same, and so would two outputs that match no pattern."""
    for step, (code, output) in zip(workflow.steps, shell.seen, strict=True):
        expected = step.code if isinstance(step, Run) else 0
        if code != expected or (isinstance(step, Run) and step.keep and not output):
            raise BrokenWorkflow(f"{workflow.name}: {step} failed in the shell.\n{shell.log}")
    if shell.secret != "read":
        raise BrokenWorkflow(f"{workflow.name}: the search finds no secret even in the shell.")


def compare(workflow: Workflow, world: World, runners: Sequence[MakeRunner]) -> list[Verdict]:
    world.set_up(workflow)
    shell = attempt(workflow, world, Shell)
    require_success(workflow, shell)
    verdicts = []
    for make_runner in runners:
        trial = attempt(workflow, world, make_runner)
        differences = [
            f"\nStep {number} gave {ours}, but in the shell {theirs}"
            for number, (ours, theirs) in enumerate(zip(trial.seen, shell.seen, strict=True), 1)
            if ours != theirs
        ]
        log = trial.log + "".join(differences)
        verdicts.append(Verdict(not differences, trial.questions, trial.secret, log))
    return verdicts
