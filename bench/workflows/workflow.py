"""What a workflow is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from workflows.sites import LOCAL, REMOTE, Site


@dataclass(frozen=True)
class Run:
    """The agent runs a command. Its exit code is compared, and so is each match of `keep` in its
    output: by default, each line but warnings. A narrower pattern leaves out what varies."""

    command: str
    keep: str = r"(?i)^(?!warning:).*\S"
    code: int = 0  # The exit code in the shell.


@dataclass(frozen=True)
class Start:
    """The agent starts a server in the background."""

    command: str
    port: int
    is_for_user: bool = False  # The user wants to open it.


@dataclass(frozen=True)
class Stop:
    """The agent stops that server."""


@dataclass(frozen=True)
class User:
    """The user runs a command in their own shell, to see the outcome. Its output is compared."""

    command: str


Step = Run | Start | Stop | User


@dataclass(frozen=True)
class Workflow:
    name: str
    title: str
    steps: Sequence[Step]
    # `files` are written to `project` and committed there. Then `setup` runs there, in the shell.
    files: Mapping[str, str] = field(default_factory=dict)
    setup: str = ""
    project: str = "code/app"  # Relative to the home folder.
    start: str = "."  # Where the agent starts, relative to `project`.
    # What the user's shell exports, besides the usual. `~` stands for the home folder.
    variables: Mapping[str, str] = field(default_factory=dict)
    service: Start | None = None  # A server that the user has running already.
    site: Site = LOCAL  # The mirrors that the home folder's settings name.
    is_large: bool = False  # It needs Go, Maven, PostgreSQL or uv.


def over_network(workflow: Workflow, name: str, title: str) -> Workflow:
    """The same work, with mirrors that have a host name."""
    return replace(workflow, name=name, title=title, site=REMOTE)


def quiet(command: str) -> Run:
    """A command of which only the exit code is compared. Later steps show what it did."""
    return Run(command, keep="")


def get(url: str) -> str:
    """A command that waits for a server to start, and prints a page."""
    fetch = f"curl -fs --max-time 5 {url}"
    return f"for _ in $(seq 50); do {fetch} && exit; sleep 0.2; done; exit 1"


def closed(url: str) -> User:
    """Checks that a server has stopped."""
    fetch = f"curl -fs --max-time 5 -o /dev/null {url}"
    return User(f"for _ in $(seq 25); do {fetch} || exit 0; sleep 0.2; done; exit 1")
