"""The supervisor and the converters take control before `main`, however tenon is built."""

import pytest
from support.embedding import run
from support.program import ROOT

SOURCE = """
#include <stdio.h>
#include "tenon/os/before_main.hpp"
namespace {{
const int own_object = puts("object");
void show(int argc, char** argv) {{ printf("%d %s\\n", argc, argv[{index}]); }}
TENON_BEFORE_MAIN(show);
}}
"""


@pytest.mark.parametrize("flags", [[], ["-flto", "-Wl,--gc-sections"]])
def test_each_function_gets_the_arguments_before_any_static_object(tmp_path, flags):
    sources = {"a.cpp": SOURCE.format(index=1), "b.cpp": SOURCE.format(index=2) + "int main() {}"}
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    run("g++", "-std=c++20", "-O2", *flags, "-I", ROOT / "src", *sources, cwd=tmp_path)
    lines = run(tmp_path / "a.out", "one", "two").splitlines()
    assert (sorted(lines[:2]), lines[2:]) == (["3 one", "3 two"], ["object", "object"])
