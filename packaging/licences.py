"""licences.py WORK FOLDER: gathers the licences and versions of all that the archive holds."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# The other packages of conda-forge are only tools of the build.
FROM_CONDA = {
    "bubblewrap": "bubblewrap",
    "ca-certificates": "ca-certificates",
    "libcap": "libcap",
    "libgcc-devel_linux-64": "libgcc",
    "libstdcxx-devel_linux-64": "libstdc++",
    "openssl": "openssl",
    "ripgrep": "ripgrep",
}
INTRODUCTION = """tenon's own licence is in ../copyright. This archive also holds the
software below. Each has a folder here with its licence.

The source of a Debian package is at https://snapshot.debian.org, under its name and version.
That of a conda-forge package is named by its recipe, at https://github.com/conda-forge.
bubblewrap and libseccomp are under the LGPL. You can replace libexec/tenon/bin/bwrap, and
scripts/package in tenon's source links the program again with another libseccomp.

"""

Component = tuple[str, str, list[Path]]  # Its name, its origin, and its licence files.


def conda_components(work: Path) -> Iterator[Component]:
    records = [json.loads(path.read_text()) for path in work.glob("conda/conda-meta/*.json")]
    by_name = {record["name"]: record for record in records}
    for package, name in FROM_CONDA.items():
        record = by_name[package]
        folder = work / "conda/share/licenses/gcc"
        if "-devel" not in package:
            folder = Path(record["link"]["source"], "info/licenses")
        files = folder.rglob("*")
        origin = f"{record['version']}, from conda-forge ({record['license']})"
        yield name, origin, [file for file in files if file.is_file()]


def debian_components(work: Path) -> Iterator[Component]:
    for package in work.glob("download/*.deb"):
        show = ["dpkg-deb", "--show", str(package)]
        name, version = subprocess.check_output(show, text=True).split()
        yield name, f"{version}, from Debian", [work / "debian/usr/share/doc" / name / "copyright"]
    for description in work.glob("download/*.dsc"):
        name, version = description.stem.split("_")
        yield name, f"{version}, from Debian", [work / "sources" / name / "debian/copyright"]


def main() -> None:
    work, folder = map(Path, sys.argv[1:])
    lines = []
    for name, origin, files in sorted([*conda_components(work), *debian_components(work)]):
        if not files:
            sys.exit(f"No licence was found for {name}.")
        (folder / name).mkdir(parents=True)
        for file in files:
            shutil.copy(file, folder / name)
        lines.append(f"{name} {origin}\n")
    # Debian's files refer to these texts, and do not repeat them.
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    (folder / "README").write_text(INTRODUCTION + "".join(lines))


if __name__ == "__main__":
    main()
