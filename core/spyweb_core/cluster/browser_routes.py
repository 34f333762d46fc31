"""In a cluster: any fetcher opens a browser, and that one gets every later call."""

from msgspec import msgpack

from spyweb_core import rpc
from spyweb_core.browsers import Browsers
from spyweb_core.cluster.connection import NoAnswerError
from spyweb_core.cluster.remote import Remote, subject_of
from spyweb_core.errors import UnavailableError


def browsers(remote: Remote, owner: str) -> Browsers:
    to_any = remote.transport(Browsers)

    async def transport(method: str, body: bytes) -> bytes:
        arguments = msgpack.decode(body)
        if method == "executable":
            return await to_any(method, body)
        if method == "open":
            return await to_any(method, msgpack.encode([arguments[0] | {"owner": owner}]))
        try:
            fetcher = arguments[0].partition(".")[0]
            # Not on the lease: a browser has to be closable when that has gone.
            return await remote.bus.call(subject_of(Browsers, fetcher), method, body)
        except NoAnswerError as error:
            raise UnavailableError(f"the browser's fetcher is lost: {error}") from None

    return rpc.client(Browsers, transport)
