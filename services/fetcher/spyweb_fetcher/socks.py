"""SOCKS proxies. Imported on first use."""

from typing import Any

from aiohttp.connector import Connection
from aiohttp_socks import (
    ProxyConnectionError,
    ProxyConnector,
    ProxyError,
    ProxyTimeoutError,
    ProxyType,
)
from yarl import URL

from spyweb_fetcher.failures import SocksError

_DEFAULT_PORT = 1080


class SocksConnector(ProxyConnector):
    def __init__(self, proxy: URL) -> None:
        super().__init__(
            proxy_type=ProxyType.SOCKS4 if proxy.scheme.startswith("socks4") else ProxyType.SOCKS5,
            host=proxy.host or "",
            port=proxy.port or _DEFAULT_PORT,
            username=proxy.user,
            password=proxy.password,
            rdns=proxy.scheme != "socks4",
            limit=0,
        )

    async def connect(self, *arguments: Any, **named: Any) -> Connection:
        try:
            return await super().connect(*arguments, **named)
        except (ProxyError, ProxyConnectionError, ProxyTimeoutError) as error:
            raise SocksError(error) from None
