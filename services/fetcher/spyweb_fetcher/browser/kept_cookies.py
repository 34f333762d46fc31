"""Carries a job's kept cookies into a tab and back."""

import asyncio
from collections.abc import Iterable
from http.cookiejar import Cookie

from playwright.async_api import CDPSession

from spyweb_fetcher.browser.protocol import Json
from spyweb_fetcher.cookies import Jar


async def lend(jar: Jar, session: CDPSession) -> None:
    """One by one, so that a cookie that Chromium refuses spoils no other."""
    settings = (session.send("Network.setCookie", _for_browser(each)) for each in jar.cookies)
    await asyncio.gather(*settings, return_exceptions=True)


async def take_back(jar: Jar, session: CDPSession, visited: Iterable[str]) -> None:
    """Only those of sites that the job has been to: advertisers' would crowd out its login."""
    held = (await session.send("Network.getAllCookies"))["cookies"]
    sites = {_site_of(host) for host in (*visited, *(each.domain for each in jar.cookies))}
    jar.cookies.clear()
    for cookie in held:
        if _site_of(cookie["domain"]) in sites and "partitionKey" not in cookie:
            jar.cookies.set_cookie(_for_jar(cookie))


def _site_of(host: str) -> tuple[str, ...]:
    return tuple(host.strip("[]").split(".")[-2:])


def _for_browser(cookie: Cookie) -> Json:
    given: Json = {name: getattr(cookie, name) for name in ("name", "domain", "path", "secure")}
    given["value"] = cookie.value or ""
    if cookie.expires:
        given["expires"] = cookie.expires
    flags = (cookie.comment or "").split()
    if flags and flags[0] in ("Strict", "Lax", "None"):
        given["sameSite"] = flags[0]
    return given | {"httpOnly": "HttpOnly" in flags}


def _for_jar(cookie: Json) -> Cookie:
    for_subdomains = cookie["domain"].startswith(".")
    return Cookie(
        **{name: cookie[name] for name in ("name", "value", "domain", "path", "secure")},
        version=0,
        port=None,
        port_specified=False,
        domain_specified=for_subdomains,
        domain_initial_dot=for_subdomains,
        path_specified=True,
        expires=None if cookie["session"] else cookie["expires"],
        discard=cookie["session"],
        # What is kept has no other place for these two.
        comment=f"{cookie.get('sameSite', '')} {'HttpOnly' * cookie['httpOnly']}",
        comment_url=None,
        rest={},
    )
