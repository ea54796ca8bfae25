"""Runs tenon in a network namespace of its own, with names and servers that exist only there.

The file is also the program that sets the namespace up: private_network.py LOG PROGRAM...
"""

import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PUBLIC = "93.184.215.14"  # Any address that is not private. Here it is on the namespace's loopback.
PRIVATE = "10.1.2.3"
UPSTREAM = f"{PRIVATE}:3128"
NAMES = {
    PUBLIC: "site.test a.site.test other.test pypi.org files.pythonhosted.org",
    PRIVATE: "inner.test",
    "127.0.0.1": "localhost sneaky.test",
}


def isolate(tenon):
    """Returns a function that gives the requests that the namespace's servers have had."""
    log = tenon.outside / "requests"
    log.touch()
    unshare = ["unshare", "--user", "--map-root-user", "--net", "--mount"]
    tenon.wrapper = [*unshare, sys.executable, __file__, log]
    return lambda: log.read_text().splitlines()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, port = self.connection.getsockname()
        login = self.headers.get("Proxy-Authorization", "")
        with open(sys.argv[1], "a") as log:
            print(f"{host}:{port} {self.command} {self.path} {login}".strip(), file=log)
        if self.command == "CONNECT":  # As the user's proxy, it plays the far end too.
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.close_connection = False
            return
        moves = self.path.endswith("/moved")
        body = f"hello from {self.headers['Host']}\n".encode()
        self.send_response(302 if moves else 200)
        self.send_header("Location", "http://other.test/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_GET

    def log_message(self, *args):
        pass


def main():
    def system(*command):
        subprocess.run(command, check=True, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})

    system("ip", "link", "set", "lo", "up")
    for address in (PUBLIC, PRIVATE):
        system("ip", "address", "add", f"{address}/32", "dev", "lo")
    with tempfile.NamedTemporaryFile("w") as hosts:
        hosts.writelines(f"{address} {names}\n" for address, names in NAMES.items())
        hosts.flush()
        system("mount", "--bind", hosts.name, "/etc/hosts")
        for port in (80, 3128):
            server = ThreadingHTTPServer(("", port), Handler)
            threading.Thread(target=server.serve_forever, daemon=True).start()
        code = subprocess.run(sys.argv[2:], check=False).returncode
    os._exit(code)


if __name__ == "__main__":
    main()
