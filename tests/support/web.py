"""A web server on loopback that plays sites, webhook receivers and HTTP proxies."""

import contextlib
import itertools
import json
import os
import socket
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@dataclass
class Reply:
    body: object = b""  # Text, bytes, or an iterator of bytes for a body of no stated length.
    status: int = 200
    headers: object = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})


@dataclass
class Received:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def json(self):
        return json.loads(self.body)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def listing(*titles):
    """A page for the default job: each item has a title, a price and a link."""
    return "".join(
        f'<div class="item"><h2>{title}</h2><b>$5</b><a href="/p/{title}">more</a></div>'
        for title in titles
    )


# Below the ports that the system hands out, which any connection could take meanwhile, and in a
# band of its own for each of pytest's workers.
_BAND = 2000
_FIRST_PORT = 11_000 + _BAND * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 10)
_port_numbers = itertools.count(os.getpid() * 97)


def free_port():
    while True:
        port = _FIRST_PORT + next(_port_numbers) % _BAND
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._answer
        raise AttributeError(name)

    def _answer(self):
        length = int(self.headers.get("Content-Length", 0))
        request = Received(self.command, self.path, self.headers, self.rfile.read(length))
        if len(request.body) == length:
            self._send(self.server.reply_to(request))

    def _send(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in (
            reply.headers.items() if isinstance(reply.headers, dict) else reply.headers
        ):
            self.send_header(name, value)
        if isinstance(body, bytes):
            self.send_header("Content-Length", str(len(body)))
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *arguments):
        pass


class Web(ThreadingHTTPServer):
    """`web["/path"] = page` takes text, a Reply, or a function from a request to either."""

    request_queue_size = 1024

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        self.requests = []
        self.closing = threading.Event()
        self._routes = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, page):
        self._routes[path] = page

    def reply_to(self, request):
        self.requests.append(request)
        page = self._routes.get(request.path, self._routes.get("*", Reply(status=404)))
        page = page(request) if callable(page) else page
        return page if isinstance(page, Reply) else Reply(page)

    def at(self, path):
        return [request for request in list(self.requests) if request.path == path]

    def alerted_titles(self, path="/hook"):
        return [item["title"] for request in self.at(path) for item in request.json["items"]]

    def stall(self, request):
        self.closing.wait()
        return ""

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()
