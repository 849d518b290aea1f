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
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        for header in self.server.reply_headers.items():
            self.send_header(*header)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """A sender may hang up."""


@contextmanager
def local_receiver(tls=None):
    """Clear its `may_answer` to keep every sender waiting."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.status, server.reply_headers = [], 204, {}
        server.may_answer = threading.Event()
        server.may_answer.set()
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()
