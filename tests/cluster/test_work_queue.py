import asyncio
from contextlib import closing

from msgspec import msgpack

from spyweb_core.cluster.work_queue import WorkQueue
from spyweb_core.tasks import background
from tests.support.broker import Broker, open_bus
from tests.support.waiting import until

TASK = msgpack.encode([{}])


async def test_a_cycle_from_before_a_restart_of_nats_takes_no_other_with_it(tmp_path):
    begun, may_end = asyncio.Event(), asyncio.Event()

    async def answer(method, body):
        begun.set()
        await may_end.wait()
        return method.encode()

    with closing(Broker(tmp_path)) as broker:
        broker.start()
        async with open_bus(broker.url) as bus:
            queue = WorkQueue(bus)
            async with background(queue.consume(answer, 1, 1, asyncio.Event())):
                old = asyncio.create_task(queue.submit("old", TASK))
                await begun.wait()
                old.cancel()
                broker.close()
                broker.start()
                await until(lambda: bus.connection.reconnections)
                new = asyncio.create_task(queue.submit("new", TASK))
                await until(queue.backlog)
                may_end.set()
                assert await asyncio.wait_for(new, 12) == b"new"
