"""A platform that takes webhooks, on loopback."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from standardwebhooks import Webhook


@contextmanager
def receiving(port, secret, status=lambda event: 200):
    """Gives the list of the events that it has accepted. Their signatures are checked."""
    accepted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            Webhook(secret).verify(body, dict(self.headers))
            event = json.loads(body) | {"id": self.headers["webhook-id"], "path": self.path}
            if (code := status(event)) == 200:
                accepted.append(event)
            self.send_response(code)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield accepted
        finally:
            server.shutdown()
