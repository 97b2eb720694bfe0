import asyncio

import pytest

from reynard import command
from support.ledger import Diary, Ledger, config, records


class Heat(Ledger):
    @command
    async def promote(self, user):
        await asyncio.sleep(1)
        self.api.joinRoom(user, self.zone.findRoom("Final"))

    @command
    async def callOff(self, user):
        await asyncio.sleep(1)
        self.api.destroyRoom(self.zone.findRoom("Final"))


@pytest.fixture
def server(reynardServer):
    server = reynardServer(config(Heat))
    server.extension("lobby").api.createRoom("Final", extension=Ledger)
    return server


def restartDuring(server, client, name):
    call = client.send("call", cmd=name)
    server.advance(0.5)
    assert not call.isAnswered
    server.restart()
    assert call.answers == [{"re": call.id, "ok": None}]


def test_a_move_between_rooms_during_a_stop_is_kept(server):
    ada = server.join("Ada")
    restartDuring(server, ada, "promote")
    assert ada.events("roomJoined")[-1]["name"] == "Final"
    assert [room.name for room in server.zone().findUser("Ada").rooms] == ["Final"]


def test_a_room_destroyed_during_a_stop_stays_gone(server):
    restartDuring(server, server.join(), "callOff")
    assert server.zone().findRoom("Final") is None
    assert list(records(server)) == ["configured/room"]


def test_a_stop_names_the_room_that_could_not_be_saved(reynardServer, caplog):
    server = reynardServer(config(Diary))
    server.join().call("write", line="one")
    server.store.isFailing = True
    server.close()
    assert "These could not be saved: Diary in zone 'test', room 'Room'" in caplog.text
