"""An HTTP server on loopback, for the length of a `with` block."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


class LoopbackServer:
    """Subclasses define `handle(http)`, where `http` is the request's handler."""

    tls = None  # An SSLContext, for https.

    def __enter__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                try:
                    owner.handle(self)
                except ConnectionError:
                    self.close_connection = True

            do_POST = do_CONNECT = do_DELETE = do_GET

            def log_message(self, *args):
                pass

        self.closing = threading.Event()
        self._server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.socket.shutdown(socket.SHUT_RDWR)  # Ends the wait in accept() at once.
        self._thread.join()
        self._server.server_close()

    def _serve(self):
        """Unlike serve_forever(), this does not poll, which would delay the end of every test."""
        while not self.closing.is_set():
            with suppress(OSError):  # A failed TLS handshake, or the shutdown.
                self._server.process_request(*self._server.get_request())


def respond(http, status, body=b"", headers=None):
    http.send_response(status)
    for name, value in {"Content-Length": len(body), **(headers or {})}.items():
        http.send_header(name, str(value))
    http.end_headers()
    http.wfile.write(body)
