"""An HTTP server on loopback, for the length of a `with` block."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LoopbackServer:
    """Subclasses define `handle(http)`, where `http` is the request's handler."""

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

            do_POST = do_GET

            def log_message(self, *args):
                pass

        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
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
