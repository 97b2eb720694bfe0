"""Clients get a turn's messages and the news of its room operations in the order written."""

import pytest

from reynard import Refusal, RoomExtension, command
from support.checks import outline


class Herald(RoomExtension):
    @command
    def finish(self, user, isRefused: bool = False):
        self.api.broadcast("first")
        self.api.setRoomVariables(self.room, {"a": 1})
        self.api.broadcast("won")
        self.api.destroyRoom(self.room)
        self.api.sendResponse("last", None, user)
        if isRefused:
            raise Refusal("no", "No.")


class DurableHerald(Herald):
    durable = True


@pytest.mark.parametrize("herald", [Herald, DurableHerald])
@pytest.mark.parametrize("isRefused", [False, True])
def test_messages_and_room_operations_arrive_as_written(reynardServer, herald, isRefused):
    server = reynardServer(herald, variables=True)
    ada, bob = server.join(), server.join()
    ada.clear(), bob.clear()
    ada.send("call", {"isRefused": isRefused}, cmd="finish")
    server.advance(0)
    for client, rest in ((bob, []), (ada, ["last", None])):
        written = ["first", "roomVariables", "won", "roomLeft", *rest]
        expected = [name for name in written if not isRefused or name not in ("first", "won", "last")]
        assert [each.get("msg", each.get("event")) for each in client.received] == expected


def test_a_message_comes_before_a_transfer_that_was_written_after_it(reynardServer):
    class Usher(RoomExtension):
        @command
        async def finish(self, user):
            self.api.broadcast("won")
            await self.api.transfer(user, self.api.createRoom("Hall"))

    ada = reynardServer(Usher).join()
    ada.clear()
    ada.call("finish")
    assert outline(ada) == ["won", "roomLeft", "roomJoined", "ok"]
