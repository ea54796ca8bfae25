"""Runs the workflows as an ordinary user, in namespaces that have only loopback."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

from workflows import report
from workflows.catalog import WORKFLOWS
from workflows.home import environment, remove, write_files
from workflows.mirrors import serve_mirrors
from workflows.runners import CODEX, Codex
from workflows.sites import REMOTE
from workflows.tenon import Tenon
from workflows.trial import BrokenWorkflow, MakeRunner, World, compare

ROOT = Path(__file__).resolve().parents[2]
USER_ID = 1000
# Java and PostgreSQL take the user's name and home from /etc/passwd, so they get their own copy.
# The shell stays as process 1, to collect orphans. When it ends, so does every server.
ISOLATE = f"""
    ip link set lo up && ip address add {REMOTE.address}/32 dev lo &&
    mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/hosts" /etc/hosts &&
    mount -t tmpfs shm /dev/shm &&
    unshare --map-user={USER_ID} --map-group={USER_ID} "$@"
    exit
"""
UNSHARE = "unshare --map-root-user --net --ipc --pid --mount-proc --kill-child"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/workflows/run",
        description="Only a complete run without --tenon updates docs/.",
        epilog=f"The workflows: {' '.join(WORKFLOWS)}",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--tenon", type=Path, metavar="PATH", help="measure this program, and build nothing")
    add("--only", nargs="+", action="extend", choices=WORKFLOWS, metavar="NAME", help="run these")
    add("--no-codex", action="store_true", help="skip Codex")
    add("--small", action="store_true", help="skip those that need Go, Maven, PostgreSQL or uv")
    add("--verbose", action="store_true", help="show every command and its result")
    add("--json", action="store_true", help="print the verdicts as JSON")
    add("--scratch", type=Path, help=argparse.SUPPRESS)  # Set once inside the namespaces.
    return parser.parse_args()


def run_isolated() -> int:
    # Not in /tmp, which sandboxes treat specially, and not in this checkout, which git would find.
    scratch = Path(tempfile.mkdtemp(prefix="tenon-workflows-", dir="/var/tmp")).resolve()
    try:
        user = f"dana:x:{USER_ID}:{USER_ID}::{World(scratch).home}:/bin/bash\n"
        hosts = f"127.0.0.1 localhost {socket.gethostname()}\n{REMOTE.address} {REMOTE.host}\n"
        write_files(scratch, {"passwd": user, "hosts": hosts})
        namespaces = [*UNSHARE.split(), "sh", "-c", ISOLATE]
        again = [sys.executable, "-m", "workflows", "--scratch", str(scratch), *sys.argv[1:]]
        return subprocess.call([*namespaces, str(scratch), *again])
    finally:
        remove(scratch)


def version(program: Path, home: Path) -> str:
    output = subprocess.check_output(
        [program, "--version"], env=environment(home), stderr=subprocess.DEVNULL, text=True
    )
    return next(word for word in output.split() if word[0].isdigit())


def measure(arguments: argparse.Namespace) -> None:
    named = (WORKFLOWS[name] for name in arguments.only or WORKFLOWS)
    chosen = [workflow for workflow in named if not (arguments.small and workflow.is_large)]
    if not chosen:
        sys.exit("--small leaves out every workflow that --only names.")
    program = (arguments.tenon or ROOT / "build/bin/tenon").resolve()
    agents: dict[str, MakeRunner] = {
        f"{Tenon.name} {version(program, arguments.scratch)}": partial(Tenon, program=program)
    }
    if not arguments.no_codex:
        agents[f"{Codex.name} {version(CODEX, arguments.scratch)}"] = Codex
    world = World(arguments.scratch)
    for site in {workflow.site for workflow in chosen}:
        serve_mirrors(site, arguments.scratch / "mirrors" / site.host, world.repositories)
    verdicts = {}
    for workflow in chosen:
        name = workflow.name
        verdicts[name] = compare(workflow, world, list(agents.values()))
        for agent, verdict in zip(agents, verdicts[name], strict=True):
            result = "same" if verdict.is_same else "DIFFERS"
            line = f"{name}, {agent}: {result}, asked {verdict.questions}, secret {verdict.secret}"
            print(f"{line}\n{verdict.log}\n" if arguments.verbose else line, file=sys.stderr)
    if arguments.json:
        rows = {name: [asdict(verdict) for verdict in row] for name, row in verdicts.items()}
        return print(json.dumps(rows))
    titled = {WORKFLOWS[name].title: row for name, row in verdicts.items()}
    text = report.markdown(titled, list(agents))
    print(text)
    if not (arguments.tenon or arguments.only or arguments.small or arguments.no_codex):
        report.replace_in(ROOT / "docs/benchmarks.md", text)


def main() -> None:
    arguments = parse_arguments()
    if arguments.tenon and not os.access(arguments.tenon, os.X_OK):
        sys.exit(f"{arguments.tenon} is not a program. Give --tenon the path of one.")
    if not arguments.scratch:
        sys.exit(run_isolated())
    try:
        measure(arguments)
    except BrokenWorkflow as error:
        sys.exit(str(error))


main()
