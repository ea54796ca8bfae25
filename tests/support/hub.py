"""A model hub on loopback, which can refuse, cut and corrupt downloads."""

import hashlib
import json

from support.loopback import LoopbackServer, respond


class Hub(LoopbackServer):
    def __init__(self):
        self.repositories = {}  # name -> {file -> bytes}
        self.downloads = []  # (file, first byte)
        self.authorizations = []
        self.cut_after = []  # For each next download of weights: how many bytes to send.
        self.corrupt = False
        self.obeys_range = True
        self.redirect_to = None
        self.is_gated = False
        self.page_size = 1000

    def handle(self, http):
        self.authorizations.append(http.headers.get("Authorization"))
        listing = http.path.startswith("/api/models/")
        parts = http.path.removeprefix("/api/models").strip("/").split("/")
        files = self.repositories.get("/".join(parts[:2]))
        if files is None:
            respond(http, 403)
        elif listing:
            self._list(http, files)
        elif self.redirect_to:
            respond(http, 302, headers={"Location": self.redirect_to + http.path})
        else:
            name = "/".join(parts[4:])
            self._send(http, name, files[name])

    def _list(self, http, files):
        path, _, query = http.path.partition("?")
        entries = [
            entry(*item) for item in files.items() if "recursive" in query or "/" not in item[0]
        ]
        if self.is_gated and not http.headers.get("Authorization"):
            entries = [{**one, "lfs": {"oid": "*" * 64}} for one in entries]
        start = int(query.partition("cursor=")[2] or 0)
        end = start + self.page_size
        more = {"Link": f'<{self.url}{path}?recursive=true&cursor={end}>; rel="next"'}
        respond(
            http, 200, json.dumps(entries[start:end]).encode(), more if end < len(entries) else {}
        )

    def _send(self, http, name, content):
        asked = int(http.headers.get("Range", "bytes=0-")[6:-1])
        self.downloads.append((name, asked))
        start = asked if self.obeys_range else 0
        body = memoryview(content)[start:]
        if self.corrupt:
            body = bytes(len(body))
        headers = {"Content-Length": len(body)}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        if is_weights(name) and self.cut_after:
            body = body[: self.cut_after.pop(0)]
            http.close_connection = True
        respond(http, 206 if start else 200, body, headers)


def is_weights(name):
    return name.endswith((".gguf", ".safetensors"))


def entry(name, content):
    listed = {"type": "file", "path": name, "size": len(content)}
    if is_weights(name):
        listed["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content)}
    return listed
