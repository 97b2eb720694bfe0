"""A result that is reported for rating is saved with its room."""

import attrs

from reynard import RoomExtension, command
from reynard.testing import MemoryServer, checkReplay


@attrs.define
class Match:
    isOver: bool = False


class Rated(RoomExtension[Match]):
    durable = True
    saveInterval = 60

    @command
    def win(self, user):
        self.state.isOver = True
        self.api.ratings.report("match", {each.key: int(each is not user) for each in self.room.users})


def test_a_room_that_saves_now_and_then_is_saved_with_its_rating(reynardServer):
    server = reynardServer(Rated, accounts=True, ratings=True)
    ada, bob = server.register("Ada"), server.register("Bob")
    ada.joinMe(), bob.joinMe()
    ada.call("win")
    server.restart(crash=True)
    ada.resume()
    assert (server.extension().state.isOver, ada.request("getRating")["rating"]) == (True, 1016)


def test_a_turn_that_reports_a_result_replays(tmp_path):
    with MemoryServer(Rated, accounts=True, ratings=True, record=True, data=tmp_path) as server:
        ada, bob = server.register("Ada"), server.register("Bob")
        ada.joinMe(), bob.joinMe()
        ada.call("win")
    [recording] = (tmp_path / "recordings").glob("*.replay")
    checkReplay(recording, Rated)
