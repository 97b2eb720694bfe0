"""Mistakes in a running game get a clear error, and cost no more than the request that met them."""

import asyncio

import pytest
from twisted.internet import defer

from reynard import RoomExtension, ZoneExtension, command
from support.checks import oneZone, refused


async def cancelled():
    raise asyncio.CancelledError


class Table(RoomExtension):
    @command
    def tally(self, user, counts: dict[int, int]):
        return counts

    @command
    def blob(self, user):
        return bytearray(b"ab")

    @command
    def whisper(self, user):
        self.api.after(1, self.__later)
        self.api.spawn(cancelled, failed=self.__failed)

    def __later(self):
        self.api.broadcast("later")

    def __failed(self, cause: str):
        self.api.broadcast("failed", cause)

    @command
    async def defer(self, user):
        await self.api.io(defer.succeed, 1)


class Lobby(ZoneExtension):
    async def stop(self):
        self.log.warning("closing the pool")

    @command
    def open(self, user, options):
        self.api.createRoom("New", **options)

    @command
    def tellRoom(self, user):
        self.api.broadcast("secret", None, user.room)

    @command
    async def dawdle(self, user):
        await asyncio.sleep(25)


@pytest.fixture
def server(reynardServer):
    return reynardServer(oneZone({"lobby": Lobby}, rooms={"Room": {"autoJoin": True, "extension": {"use": Table}}}))


def test_a_broadcast_to_no_room_reaches_nobody(server):
    bystander = server.join()
    with refused("internalError"):
        server.login().call("tellRoom")
    assert bystander.messages("secret") == []
    assert "needs a room, or self.zone" in str(server.takeErrors()[0])


@pytest.mark.parametrize("options", [{"password": 1234}, {"maxUsers": 2.5}, {"group": None}])
def test_a_room_option_of_the_wrong_type_is_refused_where_it_is_given(server, options):
    with refused("internalError"):
        server.login().call("open", options=options)
    assert str(server.takeErrors()[0]).startswith(f"{next(iter(options))} cannot be a")
    assert server.zone().findRoom("New") is None


def test_a_key_that_spells_a_huge_number_is_refused(server):
    ada = server.join()
    assert ada.call("tally", counts={"7": 1}) == {"7": 1}
    with refused("badRequest"):
        ada.call("tally", counts={str(2**70): 1})


def test_a_bytearray_is_sent_as_bytes(server):
    assert server.join().call("blob") == "YWI="


def test_private_methods_serve_as_timers_and_a_cancelled_spawn_is_reported(server):
    ada = server.join()
    ada.call("whisper")
    server.advance(1)
    assert (ada.messages("later"), ada.messages("failed")) == ([None], ["CancelledError: "])


def test_io_explains_that_a_deferred_does_not_belong_in_a_thread(server):
    with refused("internalError"):
        server.join().call("defer")
    assert "Await it in an async def" in str(server.takeErrors()[0])


def test_a_call_to_an_unknown_extension_is_refused(server):
    with refused("unknownCommand"):
        server.join().request("call", cmd="blob", ext="loby")


def test_a_slow_handler_does_not_keep_stop_from_running(server, caplog):
    server.login().send("call", cmd="dawdle")
    server.advance(0)
    with pytest.raises(TimeoutError):
        server.close()
    assert "closing the pool" in caplog.text
    assert "had a handler cut short: Lobby in zone 'test'" in caplog.text
