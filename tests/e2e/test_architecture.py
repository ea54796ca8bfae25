"""The rules of docs/architecture.md that can be read off the source."""

import json
import re

from support.program import ROOT

SOURCE = ROOT / "src/tenon"


def files_by_folder():
    files = [(path.relative_to(SOURCE).parts[0], path) for path in SOURCE.glob("*/**/*.?pp")]
    assert files
    return files


def test_a_folder_includes_only_those_that_it_uses():
    declared = re.findall(r"tenon_folder\((\w+)([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())
    uses = {name: set(rest.partition("LINKS")[0].split()) | {name} for name, rest in declared}
    for folder, path in files_by_folder():
        included = set(re.findall(r'#include "tenon/(\w+)/', path.read_text()))
        assert included <= uses[folder], path


def test_nothing_outside_the_tools_knows_their_names(tenon):
    names = [tool["name"] for tool in json.loads(tenon("tools", "--json").out)]
    names.remove("task")  # Also the type of a session's record.
    for folder, path in files_by_folder():
        if folder != "tools":
            text = path.read_text().replace('{"bash", for_bash}', "")  # The shell's completions.
            assert not [name for name in names if f'"{name}"' in text], path


def test_the_library_leaves_the_terminal_and_signals_alone():
    forbidden = r"std::c(out|err|in)\b|\bf?printf\(|fmt::print|STD(OUT|ERR)_FILENO|sigaction\("
    for folder, path in files_by_folder():
        if folder != "cli":
            assert not re.search(forbidden, path.read_text()), path
