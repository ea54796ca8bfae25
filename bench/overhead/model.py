"""A scripted model on loopback that answers instantly, and records the times."""

import contextlib
import re
import socket
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from overhead.replies import FORMATS, Call, stream

MAX_REQUEST = 16_000_000


@dataclass
class Exchange:
    received: float  # When the request's last byte came.
    answered: float  # When the reply was sent.
    size: int
    body: bytes  # Empty unless bodies are kept.


class Model:
    """Makes the calls in turn, and then answers. A request that offers no tools, such as one for a
    summary, gets the answer and is not counted. It reads sockets itself, since the time that a web
    server takes would count towards the baseline."""

    def __init__(self, calls: Sequence[Call] = (), keeps_bodies: bool = False) -> None:
        self.exchanges: list[Exchange] = []
        self.faults: list[str] = []
        self._calls = calls
        self._keeps_bodies = keeps_bodies
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self) -> "Model":
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def steps(self) -> list[float]:
        """The seconds from each reply to the next request. Raises unless every call worked."""
        if self.faults or len(self.exchanges) != len(self._calls) + 1:
            raise RuntimeError(f"After {len(self.exchanges)} requests: {self.faults[:1]}")
        pairs = zip(self.exchanges, self.exchanges[1:], strict=False)
        return [later.received - earlier.answered for earlier, later in pairs]

    def before_answer(self) -> None:
        """For a subclass that delays the answer."""

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        buffer = bytearray(65536)
        with connection, contextlib.suppress(ConnectionError):
            while True:
                path, body, received = read_request(connection, buffer)
                self._reply(connection, path, body, received)
                buffer.extend(bytes(max(0, len(body) + 65536 - len(buffer))))  # Not timed.

    def _reply(self, connection: socket.socket, path: str, body: bytes, received: float) -> None:
        if path not in FORMATS:
            return connection.sendall(response("404 Not Found", b""))
        if b'"tools":[{' not in body:
            return connection.sendall(response("200 OK", stream(path, None, "aside")))
        number = len(self.exchanges)
        if 0 < number <= len(self._calls) and self._calls[number - 1].gives.encode() not in body:
            self.faults.append(f"{self._calls[number - 1]} failed: {body[-1500:]!r}")
        call = self._calls[number] if number < len(self._calls) else None
        reply = response("200 OK", stream(path, call, f"call_{time.time_ns()}"))
        if call is None:
            self.before_answer()
        kept = body if self._keeps_bodies else b""
        self.exchanges.append(Exchange(received, time.perf_counter(), len(body), kept))
        return connection.sendall(reply)


def read_request(connection: socket.socket, buffer: bytearray) -> tuple[str, bytes, float]:
    """Returns the request's path, its body, and the time when it was complete."""

    def receive(size: int) -> int:
        if not (more := connection.recv_into(memoryview(buffer)[size:])):
            raise ConnectionError
        return size + more

    size = receive(0)
    while (start := buffer.find(b"\r\n\r\n", 0, size) + 4) < 4:
        size = receive(size)
    head = buffer[:start].decode().lower()
    length = re.search(r"\ncontent-length: *(\d+)", head)
    end = start + (int(length[1]) if length else 0)
    if end > MAX_REQUEST:
        raise ConnectionError
    buffer.extend(bytes(max(0, end - len(buffer))))
    while size < end:
        size = receive(size)
    received = time.perf_counter()
    return head.split()[1].partition("?")[0], bytes(buffer[start:end]), received


def response(status: str, body: bytes) -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}"
    return head.encode() + b"\r\n\r\n" + body
