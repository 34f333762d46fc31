"""A shop on loopback that lists one more product every few seconds.

Given a command, it serves for as long as that command runs: `python shop.py spyweb start`.
"""

import random
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 7980
SECONDS_PER_PRODUCT = 6
SHELF_SIZE = 8
MATERIALS = ("Oak", "Brass", "Linen", "Walnut", "Copper", "Marble", "Rattan", "Enamel")
THINGS = ("desk lamp", "stool", "tray", "mirror", "bookend", "plant stand", "wall clock")
APP = """<main id="shop"></main>
<script>fetch("/").then((reply) => reply.text()).then((html) => shop.innerHTML = html)</script>"""
SIGN_IN = (
    '<form method="post"><input name="password" type="password"><button>Sign in</button></form>'
)


def product(number: int) -> str:
    dice = random.Random(number)
    return (
        f'<li class="product"><h2>{dice.choice(MATERIALS)} {dice.choice(THINGS)}</h2>'
        f'<p class="price">${dice.randint(12, 240)}.00</p>'
        f'<a href="/products/{number}">Details</a></li>'
    )


class Shop(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        newest = int(time.time() / SECONDS_PER_PRODUCT)
        asked = self.path.removeprefix("/products/")
        numbers = [int(asked)] if asked.isdecimal() else range(newest, newest - SHELF_SIZE, -1)
        shelf = "".join(map(product, numbers))
        if self.path == "/app":
            self.show(APP)
        elif self.path == "/members" and "member=" not in self.headers.get("Cookie", ""):
            self.show(SIGN_IN)
        else:
            self.show(f"<ul>{shelf}</ul>")

    def do_POST(self) -> None:
        """Any password signs in, and any upload is taken."""
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(303 if self.path == "/members" else 204)
        self.send_header("Set-Cookie", "member=yes; HttpOnly")
        self.send_header("Location", "/members")
        self.end_headers()

    def show(self, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Demo shop</title>{body}".encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def run_beside(shop: ThreadingHTTPServer, command: list[str]) -> int:
    threading.Thread(target=shop.serve_forever, daemon=True).start()
    with subprocess.Popen(command) as child:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: child.terminate())
        return child.wait()


if __name__ == "__main__":
    try:
        server = ThreadingHTTPServer(("127.0.0.1", PORT), Shop)
    except OSError as error:
        sys.exit(f"The demo shop cannot listen on port {PORT}: {error.strerror}")
    sys.exit(run_beside(server, sys.argv[1:])) if sys.argv[1:] else server.serve_forever()
