"""A SOCKS5 proxy that asks for a password and connects only to loopback."""

import asyncio


class SocksProxy:
    def __init__(self):
        self.asked = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *details):
        self._server.close()

    async def _serve(self, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1), await counted()
        writer.write(b"\x05\x02")
        await reader.readexactly(1)
        login = (await counted(), await counted())
        writer.write(b"\x01\x00")
        kind = (await reader.readexactly(4))[3]
        host = await (counted() if kind == 3 else reader.readexactly(4))
        port = int.from_bytes(await reader.readexactly(2))
        self.asked.append((*login, host))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()
