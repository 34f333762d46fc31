"""The command line, with every Protocol call serialised and every store write sent twice."""

from spyweb.cli import main
from spyweb_core import rpc


def serialised(protocol, service):
    answer, writes = rpc.serve(protocol, service), rpc.writes_of(protocol)

    async def lose_first_reply(name, arguments):
        if name in writes:
            await answer(name, arguments)
        return await answer(name, arguments)

    return rpc.client(protocol, lose_first_reply)


if __name__ == "__main__":
    main(serialised)
