"""Builds a CMake project against the installed library, as a program that embeds tenon does."""

import os
import shutil
import subprocess

from support.program import ROOT


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_against_installed(project, folder):
    """Returns the build folder. The library is in `folder`/prefix, moved there once installed."""
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "staged")
    prefix = (folder / "staged").rename(folder / "prefix")
    source = shutil.copytree(project, folder / "project")
    build = source / "build"
    # With paths that are relative to `folder`, the next run finds its objects in the cache.
    env = {**os.environ, "CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_BASEDIR": str(folder)}
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", env=env)
    run("cmake", "--build", build, env=env)
    return build
