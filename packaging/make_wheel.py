"""make_wheel.py FOLDER VERSION OUTPUT: packs the archive's files as a wheel, and prints its path.

The wheel has no Python code, so the command starts as fast as from the archive.
"""

import base64
import csv
import hashlib
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

TAG = "py3-none-manylinux_2_28_x86_64"
PLAIN_FILE = 0o100644

Entry = tuple[str, bytes, int]  # Its name, content and mode.


def entries(folder: Path, version: str) -> Iterator[Entry]:
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        inside = path.relative_to(folder)
        place = f"scripts/{path.name}" if inside.parts[0] == "bin" else f"data/{inside}"
        yield f"tenon-{version}.data/{place}", path.read_bytes(), path.stat().st_mode
    readme = (folder / "share/doc/tenon/README.md").read_text(encoding="utf-8")
    metadata = (
        f"Metadata-Version: 2.1\nName: tenon\nVersion: {version}\n"
        "Summary: An agent for the terminal, confined to its workspace\n"
        "License: MIT. For the bundled software, see share/doc/tenon/licences\n"
        f"Description-Content-Type: text/markdown\n\n{readme}"
    )
    wheel = f"Wheel-Version: 1.0\nGenerator: tenon\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    yield f"tenon-{version}.dist-info/METADATA", metadata.encode(), PLAIN_FILE
    yield f"tenon-{version}.dist-info/WHEEL", wheel.encode(), PLAIN_FILE


def record(name: str, listed: list[Entry]) -> Entry:
    text = io.StringIO()
    table = csv.writer(text)
    for path, content, _ in listed:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        table.writerow([path, f"sha256={digest.decode()}", len(content)])
    table.writerow([name, "", ""])
    return name, text.getvalue().encode(), PLAIN_FILE


def main() -> None:
    folder, version, output = sys.argv[1:]
    path = Path(output, f"tenon-{version}-{TAG}.whl")
    listed = list(entries(Path(folder), version))
    with ZipFile(path, "w") as wheel:
        for name, content, mode in [*listed, record(f"tenon-{version}.dist-info/RECORD", listed)]:
            info = ZipInfo(name)
            info.external_attr = mode << 16
            wheel.writestr(info, content, ZIP_DEFLATED)
    print(path)


if __name__ == "__main__":
    main()
