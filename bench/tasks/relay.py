"""Lets a program that has no network reach one server."""

import selectors
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit


def copy_both_ways(one: socket.socket, other: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, (one, other))
        selector.register(other, selectors.EVENT_READ, (other, one))
        while True:
            for key, _ in selector.select():
                source, target = key.data
                if not (data := source.recv(65536)):
                    return
                target.sendall(data)


@contextmanager
def relay_to(url: str, path: Path) -> Iterator[None]:
    """Connections to the Unix socket at `path` go to the URL's host and port."""
    server = urlsplit(url)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((server.hostname, server.port or 80)) as upstream:
                copy_both_ways(self.request, upstream)

    with socketserver.ThreadingUnixStreamServer(str(path), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        try:
            yield
        finally:
            listener.shutdown()
