"""A program that was written for the first release still compiles and runs."""

import hashlib
import re
from pathlib import Path

from support.embedding import build_against_installed

CLIENT = Path(__file__).parent / "client"
SHA256 = "f2407e09f5f391efde13aec3740a9f062cb226131f2ea0515346718cf88f68aa"


def test_the_client_is_unchanged():
    digest = hashlib.sha256((CLIENT / "client.cpp").read_bytes()).hexdigest()
    assert digest == SHA256, "Restore client.cpp, and make the library compatible with it."


def test_the_client_builds_against_the_installed_library_and_passes(tenon, tmp_path):
    tenon.binary = build_against_installed(CLIENT, tmp_path) / "client"
    run = tenon(tenon.outside)
    assert (run.code, run.err) == (0, "") and re.fullmatch(r"\d{3} checks, 0 failed\n", run.out)
