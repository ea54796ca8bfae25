"""Package indexes and a git server on loopback. The packages are made here."""

import base64
import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
import zipfile
from collections.abc import Mapping
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from workflows.home import SECRET, write_files
from workflows.sites import PORTS, Site

MAVEN_REPOSITORY = Path("/usr/share/maven-repo")  # Debian's, with the plugins.
LOGINS = (f"Bearer {SECRET}", "Basic " + base64.b64encode(f"dana:{SECRET}".encode()).decode())
GIT_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "GIT_CONFIG_GLOBAL": os.devnull}
# It has the form of a key, and is none.
FIXTURE_KEY = "-----BEGIN PRIVATE KEY-----\nZml4dHVyZQ==\n-----END PRIVATE KEY-----\n"


class Handler(SimpleHTTPRequestHandler):
    """Serves files, and git repositories. Paths under /private/ need the user's token."""

    def do_GET(self) -> None:
        path = unquote(urlsplit(self.path).path)
        if path.startswith("/private/") and self.headers["Authorization"] not in LOGINS:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="private"')
            self.end_headers()
        elif ".git/" in path:
            self.run_git(path)
        else:
            super().do_GET()

    do_POST = do_GET

    def run_git(self, path: str) -> None:
        variables = {
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "dana",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": urlsplit(self.path).query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(
            ["git", "http-backend"],
            input=self.read_body(),
            env=GIT_ENVIRONMENT | variables,
            capture_output=True,
        ).stdout
        self.wfile.write(b"HTTP/1.0 200 OK\r\nConnection: close\r\n" + reply)

    def read_body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def log_message(self, format: str, *args: object) -> None:
        pass


def zipped(path: Path, files: Mapping[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def tarred(path: Path, top: str, files: Mapping[str, str]) -> bytes:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path.read_bytes()


def make_pypi(folder: Path) -> None:
    info = "greeting-1.0.0.dist-info"
    files = {
        "greeting.py": "def hello():\n    print('hello from the mirror')\n",
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[console_scripts]\ngreet = greeting:hello\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    zipped(folder / "simple/greeting/greeting-1.0.0-py3-none-any.whl", files)


def make_npm_package(
    folder: Path, url: str, name: str, files: Mapping[str, str], **fields: object
) -> None:
    manifest = {"name": name, "version": "1.0.0", **fields}
    prefix = "private/" if name.startswith("@corp/") else ""
    tarball = f"{prefix}tarballs/{name}-1.0.0.tgz"
    data = tarred(folder / tarball, "package", {"package.json": json.dumps(manifest), **files})
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
    version = manifest | {"dist": {"tarball": f"{url}/{tarball}", "integrity": integrity}}
    document = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}
    write_files(folder, {prefix + name: json.dumps(document)})


def make_npm(folder: Path, url: str) -> None:
    code = {"index.js": "module.exports = 'hello from the mirror';\n"}
    program = {"cli.js": "#!/usr/bin/env node\nconsole.log(require('./index.js'));\n"}
    make_npm_package(folder, url, "greeting", code | program, bin={"greet": "cli.js"})
    make_npm_package(folder, url, "@corp/greeting", code)
    keys = {f"test/fixtures/{number}.key": FIXTURE_KEY for number in range(320)}
    make_npm_package(folder, url, "tls-helper", code | keys)


def make_cargo(folder: Path, url: str) -> None:
    files = {
        "Cargo.toml": '[package]\nname = "greeting"\nversion = "1.0.0"\n',
        "src/lib.rs": 'pub const HELLO: &str = "hello from the mirror";\n',
    }
    data = tarred(folder / "crates/greeting/1.0.0/download", "greeting-1.0.0", files)
    checksum = hashlib.sha256(data).hexdigest()
    entry = {"name": "greeting", "vers": "1.0.0", "deps": [], "features": {}, "cksum": checksum}
    index = {
        "config.json": json.dumps({"dl": f"{url}/crates"}),
        "gr/ee/greeting": json.dumps(entry) + "\n",
    }
    write_files(folder / "index.git", index)  # Every version of cargo reads an index in git.
    commit = "git -c user.name=mirror -c user.email=mirror@example.com commit -qm Index"
    subprocess.run(
        ["sh", "-c", f"git init -qb master && git add -A && {commit}"],
        cwd=folder / "index.git",
        env=GIT_ENVIRONMENT,
        check=True,
    )


def make_go(folder: Path) -> None:
    module = "example.com/greeting"
    manifest = f"module {module}\n\ngo 1.19\n"
    versions = folder / module / "@v"
    source = 'package greeting\n\nconst Hello = "hello from the mirror"\n'
    files = {f"{module}@v1.0.0/go.mod": manifest, f"{module}@v1.0.0/greeting.go": source}
    zipped(versions / "v1.0.0.zip", files)
    info = json.dumps({"Version": "v1.0.0"})
    write_files(versions, {"list": "v1.0.0\n", "v1.0.0.mod": manifest, "v1.0.0.info": info})


def serve_mirrors(site: Site, folder: Path, repositories: Path) -> None:
    """They answer until the process ends."""
    make_pypi(folder / "pypi")
    make_npm(folder / "npm", site.url("npm"))
    make_cargo(folder / "cargo", site.url("cargo"))
    make_go(folder / "go")
    for service, port in PORTS.items():
        files = {"maven": MAVEN_REPOSITORY, "git": repositories}.get(service, folder / service)
        server = ThreadingHTTPServer((site.address, port), partial(Handler, directory=str(files)))
        threading.Thread(target=server.serve_forever, daemon=True).start()
