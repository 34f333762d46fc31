"""Pages that build their items by script, and ways to look at the browsers that load them."""

import contextlib
import json
import re
import subprocess

import psutil

from spyweb_core.messages import Request, Response
from spyweb_core.rendering import Render
from spyweb_core.requests import BROWSER_HEADERS
from spyweb_core.settings import Settings
from spyweb_fetcher.browser.chromium import FLAGS
from spyweb_fetcher.browser.limits import Limits
from spyweb_fetcher.service import HttpFetcher
from tests.support.no_store import no_store
from tests.support.programs import is_alive
from tests.support.resolver import Names
from tests.support.waiting import wait_until

_ADD = """const add = (title) => document.body.insertAdjacentHTML("beforeend",
    `<div class="item" style="height: 400px"><h2>${title}</h2><a href="p/${title}">more</a></div>`);"""


def scripted(script):
    return f"<!doctype html><body><script>{_ADD}\n{script}</script></body>"


def rendered(url, job_id="shop", timeout=30, wait_for=None, scroll=0, **options):
    render = Render(wait_for, timeout, scroll, items=".item")
    return Request(url, **{"headers": BROWSER_HEADERS, **options}, job_id=job_id, render=render)


def titles(outcome):
    assert isinstance(outcome, Response), outcome
    return re.findall(r'px"><h2>([^$<]*)</h2>', outcome.body.decode())


def new_fetcher(names=None, settings=None, **limits):
    """No name resolves but those given."""
    resolver = names or Names({})
    fetcher = HttpFetcher(no_store, settings or Settings(), resolver, Limits(**limits))
    return contextlib.aclosing(fetcher)


def chromiums(pid=None):
    """The live Chromium processes under a process, the first of them a main one."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.name().startswith("chrom") and is_alive(process):
                found.append(process)
    return found


@contextlib.contextmanager
def remote_chromium(program, profile, *addresses):
    """The address of a browser of the test's own, which reaches only loopback and `addresses`."""
    also = "".join(f", EXCLUDE {address}" for address in addresses)
    flags = [flag + also if flag.startswith("--host-resolver-rules") else flag for flag in FLAGS]
    flags += [
        "--headless",
        "--no-sandbox",
        "--remote-debugging-port=0",
        f"--user-data-dir={profile}",
    ]
    port_file = profile / "DevToolsActivePort"
    with subprocess.Popen([program, *flags, "about:blank"], stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: port_file.exists() and len(port_file.read_text().split()) == 2)
            yield "ws://127.0.0.1:{}{}".format(*port_file.read_text().split())
        finally:
            process.terminate()


async def driven(fetcher, launch):
    """Opens a browser, and returns what sends it a command."""
    handle = (await fetcher.browsers.open(launch)).handle

    async def send(method, session="", **params):
        given = json.dumps(params).encode()
        return json.loads(await fetcher.browsers.send(handle, session, method, given, 30))

    return send


async def new_page(send):
    tab = await send("Target.createTarget", url="about:blank")
    return (await send("Target.attachToTarget", flatten=True, **tab))["sessionId"]
