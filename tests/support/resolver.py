"""Names that exist only in a test."""

import socket

from aiohttp.abc import AbstractResolver


class Names(AbstractResolver):
    def __init__(self, addresses):
        self._addresses = addresses

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self._addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{**common, "host": address} for address in self._addresses[host].split()]

    async def close(self):
        pass
