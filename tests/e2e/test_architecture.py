"""The rules of docs/architecture.md that can be read off the source."""

import functools
import json
import re

from support.program import ROOT

SOURCE = ROOT / "src/tenon"


def files_by_folder():
    files = [(path.relative_to(SOURCE).parts[0], path) for path in SOURCE.glob("*/**/*.?pp")]
    assert files
    return files


@functools.cache
def headers_reached(path):
    """The project's headers that a file includes, directly or through other headers."""
    direct = {SOURCE / name for name in re.findall(r'#include "tenon/(.+pp)"', path.read_text())}
    return direct.union(*map(headers_reached, direct))


def test_a_folder_reaches_only_those_that_it_uses_even_through_other_headers():
    declared = re.findall(r"tenon_folder\((\w+)([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())
    uses = {name: set(rest.partition("LINKS")[0].split()) | {name} for name, rest in declared}
    for folder, path in files_by_folder():
        reached = {header.relative_to(SOURCE).parts[0] for header in headers_reached(path)}
        assert reached <= uses[folder], path


def test_front_ends_drive_the_agent_only_through_the_session():
    internals = {SOURCE / "core/agent.hpp", SOURCE / "core/dispatch.hpp"}
    front_ends = [path for folder, path in files_by_folder() if folder in ("cli", "acp")]
    for path in [*front_ends, SOURCE / "app/assistant.cpp"]:
        assert not headers_reached(path) & internals, path


def test_nothing_outside_the_tools_knows_their_names(tenon):
    names = [tool["name"] for tool in json.loads(tenon("tools", "--json").out)]
    names.remove("task")  # Also the type of a session's record.
    for folder, path in files_by_folder():
        if folder != "tools" and path.name != "launchers.cpp":  # It lists the program bash.
            text = path.read_text().replace('{"bash", for_bash}', "")  # The shell's completions.
            assert not [name for name in names if f'"{name}"' in text], path


def test_the_library_leaves_the_terminal_and_signals_alone():
    forbidden = r"std::c(out|err|in)\b|\bf?printf\(|fmt::print|STD(OUT|ERR)_FILENO|sigaction\("
    for folder, path in files_by_folder():
        # These two run in processes of their own.
        if folder != "cli" and path.name not in ("supervisor.cpp", "spawn.cpp"):
            assert not re.search(forbidden, path.read_text()), path


def test_only_the_lowest_layers_and_the_terminal_include_system_headers():
    names = [
        "dirent",
        "fcntl",
        "fnmatch",
        "poll",
        "pthread",
        "pwd",
        "sched",
        "signal",
        "spawn",
        "termios",
        "unistd",
    ]
    system = rf"#include <((sys|linux|netinet|arpa)/\w+|{'|'.join(names)})\.h>|\bO_[A-Z]{{4,}}\b"
    for folder, path in files_by_folder():
        if folder not in ("os", "sandbox") and path.parent != SOURCE / "cli/terminal":
            assert not re.search(system, path.read_text()), path
