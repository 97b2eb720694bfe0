import asyncio
import functools
import gc
import weakref

import pytest
from websockets.asyncio.server import serve as serveWebSocket

from reynard import Refusal
from reynard.client import connect, listeners


def run(test):
    @functools.wraps(test)
    def blocking(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 90))

    return blocking


async def reach(client, status):
    if client.status != status:
        await client.nextEvent("statusChanged", where=lambda new: new == status)


async def goAway(proxy, client):
    proxy.block()
    await reach(client, "reconnecting")


async def refusalCode(awaitable):
    with pytest.raises(Refusal) as caught:
        await awaitable
    return caught.value.code


@run
async def test_python_values_as_arguments_and_waits_that_end(arena):
    assert await refusalCode(connect("not a url")) == "connectionFailed"
    async with connect(arena.wsUrl) as client:
        await client.login("archive")
        with pytest.raises(TypeError):
            await client.call("add", [object(), 1])
        porch = await client.joinRoom(await client.createRoom("Den"))
        assert len({porch.me, porch.me}) == 1
        with pytest.raises(ValueError, match="slash"):
            porch.onState("you", print)
        waits = [porch.nextMessage("never"), porch.untilState()]
        room = await client.joinRoom("Ledger")
        assert [await refusalCode(each) for each in waits] == ["notInRoom"] * 2
        waits = [client.nextMessage("never"), room.nextEvent("userLeft")]
    waits += [client.nextMessage("late"), client.send("add"), room.input("run")]
    assert [await refusalCode(each) for each in waits] == ["connectionClosed"] * 5
    assert (client.status, client.closeReason, client.user) == ("closed", None, None)


@run
async def test_a_waiting_request_keeps_its_arguments_and_is_withdrawn_when_cancelled(proxy):
    async with connect(proxy.url) as client:
        await client.login("archive")
        room = await client.joinMe()
        await goAway(proxy, client)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(room.call("enter", ["cancelled"]), 0.01)
        waiting = asyncio.create_task(room.call("enter", arguments := ["kept"]))
        await asyncio.sleep(0)
        arguments[0] = "changed afterwards"
        proxy.unblock()
        assert (await waiting, room.state["entries"]) == (1, ["kept"])


@run
async def test_waiting_in_a_loop_misses_nothing_of_a_burst(arena):
    async with connect(arena.url) as client:
        await client.login("arena")
        large = client.nextMessage("number", where=lambda number: number > 40)
        broken = client.nextMessage("number", where=lambda number: number / 0)
        await client.send("count", [50])
        assert [await client.nextMessage("number") for _ in range(50)] == list(range(1, 51))
        assert await large == 41
        with pytest.raises(ZeroDivisionError):
            await broken


@run
async def test_a_refused_send_goes_to_the_error_listener_or_else_the_log(arena, caplog):
    async with connect(arena.url) as client:
        await client.login("arena")
        room = await client.joinMe()
        await room.send("refuse")
        await room.call("add", [1, 1])
        assert "That is a foul." in caplog.text
        await room.send("refuse")
        assert (await client.nextEvent("error")).code == "foul"


@run
async def test_listeners_that_raise_or_pile_up_are_logged_and_harm_nothing(arena, caplog, monkeypatch):
    monkeypatch.setattr(listeners, "MAX_RUNNING_LISTENERS", 2)
    async with connect(arena.url) as client:
        await client.login("arena")
        heard, gate = [], asyncio.Event()

        async def slow(number):
            await gate.wait()
            raise LookupError(f"slow {number}")

        client.onMessage("number", lambda number: number / 0)
        client.onMessage("number", slow)
        client.onMessage("number", heard.append)
        await client.call("count", [3])
        gate.set()
        assert await client.call("add", [1, 1]) == 2
    assert heard == [1, 2, 3]
    assert caplog.text.count("ZeroDivisionError") == 3
    assert [f"slow {number}" in caplog.text for number in heard] == [True, True, False]


@run
async def test_abandoned_waits_and_left_rooms_are_freed(arena):
    async with connect(arena.url) as client:
        await client.login("arena")
        waiter = client.nextMessage("never")
        waiter.cancel()
        abandoned = [weakref.ref(waiter), weakref.ref(await client.joinRoom("Garden"))]
        del waiter
        await client.joinRoom("Hall")
        gc.collect()
        assert [reference() for reference in abandoned] == [None, None]


@run
async def test_a_login_whose_caller_gave_up_still_sets_the_user(arena):
    async with connect(arena.url) as client:
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0):
                await client.login("arena", "Ada")
        assert (await client.joinMe()).me.name == "Ada"


@run
async def test_a_listener_may_close_its_client_in_the_middle_of_a_burst(arena):
    client = await connect(arena.url)
    await client.login("arena")
    closed = asyncio.Event()

    async def leave(number):
        await client.close()
        closed.set()

    client.onMessage("number", leave)
    assert await refusalCode(client.call("count", [500])) == "connectionClosed"
    await closed.wait()


@run
async def test_unknown_messages_are_ignored_and_close_sends_1000():
    closeCode = asyncio.get_running_loop().create_future()

    async def newerServer(socket):
        await socket.recv()
        await socket.send('{"novelty": 1}')
        await socket.send('{"event": "novelty", "room": 9, "data": null}')
        await socket.send('{"re": 1, "ok": {"user": {"id": 1, "name": "Ada", "key": "k", "novelty": 1}}}')
        await socket.wait_closed()
        closeCode.set_result(socket.close_code)

    async with serveWebSocket(newerServer, "127.0.0.1", 0) as server:
        async with connect(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}") as client:
            assert (await client.login("any")).name == "Ada"
            unanswered = asyncio.create_task(client.request("ping"))
        assert await refusalCode(unanswered) == "connectionClosed"
        assert await closeCode == 1000


@run
async def test_a_crowd_shares_one_process_and_leaves_no_task_behind(arena):
    before = asyncio.all_tasks()

    async def enter():
        client = await connect(arena.url)
        await client.login("arena")
        await client.joinMe()
        return client

    crowd = await asyncio.gather(*(enter() for _ in range(100)))
    heard = [client.nextEvent("publicMessage") for client in crowd]
    await crowd[0].publicMessage("hello")
    await asyncio.gather(*heard)
    assert {len(client.room.users) for client in crowd} == {100}
    await asyncio.gather(*(client.close() for client in crowd))
    assert asyncio.all_tasks() == before
