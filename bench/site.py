"""A seeded shop of listing pages, served by nginx on loopback."""

import random
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WORDS = """amber birch cedar delta ember fjord grove harbour indigo juniper kettle linen meadow
nickel orchard pebble quartz russet saffron timber umber velvet willow yarrow zinc café
señal größe""".split()  # noqa: SIM905

_NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
    access_log off; sendfile on; keepalive_requests 1000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    types {{ text/html html; }} charset utf-8;
    server {{ listen 127.0.0.1:{port}; root pages; {extra} }}
}}
"""


_NO_VALIDATORS = "etag off; if_modified_since off; add_header Last-Modified '';"


def _words(dice: random.Random, count: int) -> str:
    return " ".join(dice.choices(WORDS, k=count))


def _item(dice: random.Random, sku: str, terse: bool) -> str:
    specs = "".join(
        f'<li class="spec"><span class="spec-name">{_words(dice, 1)}</span> '
        f'<span class="spec-value">{_words(dice, 2)}</span></li>\n'
        for _ in range(1 if terse else 5)
    )
    return f"""<article class="item card" data-sku="{sku}" data-rank="{dice.randrange(10**6)}">
  <div class="card-media"><img src="/img/{sku}.jpg" alt="{_words(dice, 4)}" loading="lazy"
    srcset="/img/{sku}-320.jpg 320w, /img/{sku}-640.jpg 640w" width="320" height="240"></div>
  <div class="card-body">
    <h2 class="title">{_words(dice, 5)}</h2>
    <p class="summary">{_words(dice, 4 if terse else 52)}</p>
    <ul class="specs">{specs}</ul>
    <div class="card-footer"><span class="price">${dice.randrange(5, 2000)}.99</span>
      <span class="seller">{_words(dice, 2)} &amp; sons</span>
      <a class="more" href="/products/{sku}?from=list">See the details</a>
      <button type="button" class="button button-small" data-add="{sku}">Add to basket</button>
    </div>
  </div>
</article>
"""


def listing(seed: int, number: int, items: int, terse: bool = False) -> str:
    """About 1.7 KB an item, or 1 KB if it is terse, the page's menu and script included."""
    dice = random.Random(f"{seed}-{number}")
    menu = "".join(f'<li><a href="/c/{n}">{_words(dice, 2)}</a></li>' for n in range(items))
    cards = "".join(_item(dice, f"{number}-{position}", terse) for position in range(items))
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8">
<title>Listing {number}</title><script>window.state = "{_words(dice, items * 16)}";</script>
</head><body><nav><ul>{menu}</ul></nav><main>{cards}</main></body></html>"""


def write_pages(folder: Path, seed: int, pages: int, items: int, terse: bool = False) -> float:
    """Returns the mean size of a page in KB."""
    (folder / "pages").mkdir(parents=True)
    sizes = [
        (folder / "pages" / f"{number}.html").write_bytes(
            listing(seed, number, items, terse).encode()
        )
        for number in range(pages)
    ]
    return sum(sizes) / len(sizes) / 1000


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for_port(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError(f"nothing listens on port {port}")


@contextmanager
def serving(folder: Path, *, validators: bool = True) -> Iterator[str]:
    """Serves `folder`/pages, and yields the address."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if nginx is None:
        raise SystemExit("The benchmark needs nginx: apt-get install nginx-light")
    port, extra = free_port(), "" if validators else _NO_VALIDATORS
    (folder / "nginx.conf").write_text(_NGINX_CONFIG.format(port=port, extra=extra))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            wait_for_port(port)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
