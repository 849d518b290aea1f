"""A webhook's receiver on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if not 0 < length == len(body):
            return  # Its sender was killed.
        self.server.requests.append((body, dict(self.headers), self.path))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def local_receiver():
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.status = [], 204
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
