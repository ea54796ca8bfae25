"""An HTTP server on loopback, for the length of a `with` block."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def respond(http, status, body=b"", headers=None):
    http.send_response(status)
    for name, value in {"Content-Length": len(body), **(headers or {})}.items():
        http.send_header(name, str(value))
    http.end_headers()
    http.wfile.write(body)
