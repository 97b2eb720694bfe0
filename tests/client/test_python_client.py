import asyncio
import functools
import gc
import signal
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


async def refusalCode(awaitable):
    with pytest.raises(Refusal) as caught:
        await awaitable
    return caught.value.code


def names(room):
    return [member.name for member in room.users.values()]


@pytest.mark.parametrize("msgpack", [False, True])
@run
async def test_calls_give_their_answer_or_raise_the_refusal(arena, msgpack):
    async with connect(arena.wsUrl, msgpack=msgpack) as client:
        assert await refusalCode(client.call("add", [1, 2])) == "notLoggedIn"
        user = await client.login("arena", "Zoë 🦊")
        assert (user.name, client.user) == ("Zoë 🦊", user)
        assert await asyncio.gather(client.call("add", {"a": 1, "b": 2}), client.call("add", [3, 4])) == [3, 7]
        with pytest.raises(Refusal) as caught:
            await client.call("refuse", ext="referee")
        assert (caught.value.code, caught.value.message) == ("foul", "That is a foul.")
        with pytest.raises(TypeError):
            await client.call("add", [object(), 1])
        assert await client.request("ping") is None
    assert (client.status, client.closeReason, client.user) == ("closed", None, None)


@run
async def test_rooms_follow_who_enters_switches_and_leaves(arena):
    async with connect(arena.url) as ada, connect(arena.url) as bob:
        await ada.login("arena", "Ada")
        await bob.login("arena", "Bob")
        hall = await ada.joinMe()
        table = await ada.joinRoom("Table", leave=False)
        assert (list(ada.rooms.values()), ada.room, table.me.playerId) == ([hall, table], table, 1)

        entered = table.nextEvent("userEntered")
        await bob.joinRoom(table.id, asSpectator=True)
        assert (await entered)["name"] == "Bob"
        assert (names(table), table.userCount, table.spectatorCount) == (["Ada", "Bob"], 1, 1)

        switched = table.nextEvent("userSwitched")
        assert (await bob.switchToPlayer()).playerId == 2
        await switched
        assert (table.users[bob.user.id].playerId, table.userCount, table.spectatorCount) == (2, 2, 0)
        assert (await ada.switchToSpectator(table)).isSpectator and table.me.isSpectator

        left = table.nextEvent("userLeft")
        await bob.leaveRoom()
        await left
        assert (names(table), bob.room) == (["Ada"], None)

        farewell, never = table.nextEvent("roomLeft"), table.nextMessage("never")
        await table.leave()
        assert (await farewell, table.joined, ada.room) == ({"reason": "left"}, False, hall)
        assert await refusalCode(never) == "notInRoom"

        await ada.logout()
        assert (ada.user, ada.rooms, hall.joined) == (None, {}, False)
        assert (await ada.login("arena")).name == ada.user.name


@run
async def test_a_created_room_is_listed_and_needs_its_password(arena):
    async with connect(arena.url) as client:
        await client.login("arena")
        assert (await client.getRoomList(group="dens", watch=True)).rooms == []
        changes = client.nextEvent("roomListChanged")
        den = await client.createRoom("Den", maxUsers=3, password="hush", group="dens")
        assert (den.maxUsers, den.hasPassword, client.room) == (3, True, None)
        assert [room["name"] for room in (await changes)["added"]] == ["Den"]

        first = await client.getRoomList(limit=3)
        assert (await client.getRoomList(after=first.next)).rooms == [den]
        assert await refusalCode(client.joinRoom(den)) == "wrongPassword"
        assert (await client.joinRoom(den, password="hush")).name == "Den"


@run
async def test_a_room_hears_its_own_chat_and_the_client_hears_all(arena):
    async with connect(arena.url) as ada, connect(arena.url) as bob:
        await ada.login("arena", "Ada")
        await bob.login("arena", "Bob")
        hall = await ada.joinRoom("Hall")
        await ada.joinRoom("Garden", leave=False)
        inHall, anywhere = [], []
        hall.on("publicMessage", lambda said: inHall.append(said["text"]))
        unsubscribe = ada.on("publicMessage", lambda said: anywhere.append(said["text"]))
        await hall.publicMessage("one")
        await ada.publicMessage("two")
        unsubscribe()
        unsubscribe()
        await ada.publicMessage("three", room="Hall")
        assert (inHall, anywhere) == (["one", "three"], ["one", "two"])

        whisper = bob.nextEvent("privateMessage")
        await ada.privateMessage("Bob", "psst")
        assert (await whisper)["text"] == "psst"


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
async def test_a_kicked_client_knows_why(arena):
    async with connect(arena.url) as client:
        await client.login("arena")
        await client.send("kick")
        assert await client.nextEvent("statusChanged") == "closed"
        assert client.closeReason.code == "kicked"


@run
async def test_a_stopped_server_is_told_from_one_that_cannot_be_reached(arena):
    async with connect(arena.url, reconnect=False) as client:
        await client.login("arena")
        arena.process.terminate()
        await client.nextEvent("statusChanged")
        assert client.closeReason.code == "serverStopped"
    arena.process.wait()
    assert await refusalCode(connect(arena.url)) == "connectionFailed"
    assert await refusalCode(connect("not a url")) == "connectionFailed"


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
@run
async def test_everything_pending_fails_when_the_server_dies(arena, blow):
    client = await asyncio.create_task(connect(arena.url, heartbeatInterval=2, reconnect=False))
    await client.login("arena")
    room = await client.joinMe()
    pending = [asyncio.create_task(client.call("stall")), client.nextMessage("never"), room.nextEvent("userLeft")]
    await client.nextMessage("stalling")
    arena.process.send_signal(blow)
    try:
        codes = [await refusalCode(each) for each in pending]
    finally:
        arena.kill()
    codes += [await refusalCode(late) for late in (client.call("add"), client.send("add"), client.nextMessage("x"))]
    assert codes == ["connectionClosed"] * 6
    assert (client.status, client.closeReason.code, client.rooms) == ("closed", "connectionLost", {})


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
