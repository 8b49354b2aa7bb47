"""What the tests' servers on the loopback address share."""

from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body, headers):
        """A header whose value is None is left out."""
        self.send_response(status)
        for name, value in ({"Content-Length": len(body.encode())} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
