"""Web servers on loopback that answer as a test tells them to, honestly or not."""

import contextlib
import http.server
import ssl
import subprocess
import threading
import time
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: object
    at: float


def raw(*parts):
    """An answer that sends these bytes and closes."""

    def answer(handler):
        for part in parts:
            handler.wfile.write(part)

    return answer


def head(status=200, **headers):
    lines = [f"HTTP/1.1 {status} Status", *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode()


def reply(body=b"", status=200, **headers):
    return raw(head(status, **{"Content_Length": len(body), **headers}) + body)


def redirect(location, status=302):
    return reply(b"Moved", status, Location=location)


def hold(start=b""):
    """Sends this much, and keeps the connection open until the client leaves."""

    def answer(handler):
        handler.wfile.write(start)
        handler.rfile.read()

    return answer


def repeat(start, piece, pause=0):
    def answer(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


def make_certificate(folder):
    """Self-signed, for 127.0.0.1. Returns the files of the certificate and its key."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1 -out ca.pem -keyout key.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem", folder / "key.pem"


class Handler(http.server.BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        path = self.path.partition("?")[0].removeprefix("/")
        answer = self.server.answers[path]
        self.server.requests.append(Request(self.path, self.headers, time.monotonic()))
        answer(self)


class Server(http.server.ThreadingHTTPServer):
    """`answers` has a function for each path. Its port refuses connections until start()."""

    request_queue_size = 64

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.answers, self.requests, self.thread = {}, [], None
        self.origin = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def start(self):
        self.server_activate()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])
        self.thread.start()

    def stop(self):
        if self.thread:
            self.shutdown()
            self.thread.join()
        self.server_close()

    def serve(self, path, answer):
        """Returns its URL."""
        self.answers[path] = answer
        return f"{self.origin}/{path}"

    def asked(self, path):
        return [request for request in self.requests if request.path.partition("?")[0] == f"/{path}"]
