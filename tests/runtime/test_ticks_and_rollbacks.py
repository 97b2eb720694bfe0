"""What a durable room that ticks takes back."""

import attrs
import pytest

from reynard import Entities, Refusal, RoomExtension, SpatialIndex, command, tickInput
from reynard.testing import checkReplay
from support.checks import refused
from support.viewers import Viewer


@attrs.define
class Gem:
    x: float
    y: float = 0.0


@attrs.define
class Cave:
    levels: list[dict[str, Gem]] = attrs.Factory(lambda: [{"ruby": Gem(0.0)}])
    diggers: list[str] = attrs.Factory(list)
    rung: list[str] = attrs.Factory(list)
    ticks: int = 0


class Mine(RoomExtension[Cave]):
    tickRate, durable, saveInterval = 10, True, 1

    def start(self):
        self.index = SpatialIndex(self.state.levels[0], 5)
        self.draws = []

    @tickInput
    def dig(self, user, fails: bool = False, stores: bool = False):
        self.api.seenBy(user, "gems")
        self.state.diggers.append(user.name)
        self.api.broadcast("dug", user.name)
        self.api.after(0.1, self.ring, user.name)
        if stores:
            self.api.store.put(user.name, 1)
        if fails:
            raise Refusal("rock", "No.")

    @tickInput
    def gamble(self, user):
        self.draws.append(self.api.random.random())
        if self.draws[-1] < 0.5:
            raise Refusal("unlucky", "No.")
        self.state.diggers.append(user.name)

    @tickInput
    def quit(self, user):
        self.state.diggers.append("gone")
        self.api.leaveRoom(user, self.room)

    def ring(self, name: str):
        self.state.rung.append(name)

    @command
    def put(self, user, key: str, x: float, fails: bool = False):
        self.state.levels[0][key] = Gem(x)
        self.index.update(key)
        if fails:
            raise Refusal("rock", "No.")

    @command
    def near(self, user, x: float):
        return [key for key, gem in self.index.near((x, 0), 1).items() if gem is self.state.levels[0][key]]

    @command
    async def stored(self, user, key: str):
        return await self.api.store.get(key)

    def tick(self, dt):
        self.state.ticks += 1

    def view(self, user):
        return {"gems": Entities(self.state.levels[0], ["x"]), "diggers": self.state.diggers}


@pytest.mark.parametrize("stores", [False, True])
def test_an_input_that_fails_leaves_no_trace_and_the_others_count_once(reynardServer, tmp_path, stores):
    server = reynardServer(Mine, record=True, data=tmp_path)
    players, watcher = [Viewer(server, name) for name in ("Ann", "Ben", "Cal", "Dee")], server.join("Wat")
    server.tick()
    for player, fails in zip(players, (False, True, False, True), strict=True):
        player.send("call", {"fails": fails, "stores": stores}, cmd="dig", number=7)
    server.advance(0.5)
    assert watcher.state["diggers"] == watcher.messages("dug") == ["Ann", "Cal"]
    assert sorted(server.extension().state.rung) == ["Ann", "Cal"]
    assert [(player.errors, player.input) for player in players] == [([], 7), (["rock"], 7)] * 2
    assert [watcher.call("stored", key=key) for key in ("Ann", "Ben")] == [1 if stores else None, None]
    server.close()
    checkReplay(next(tmp_path.rglob("*.replay")), Mine)


def test_inputs_that_fail_by_chance_do_not_fail_the_others(reynardServer):
    server = reynardServer(Mine)
    players = [Viewer(server, f"Guest{number}") for number in range(20)]
    for player in players:
        player.send("call", cmd="gamble")
    server.tick()
    assert [len(player.errors) for player in players] == [draw < 0.5 for draw in server.extension().draws[:20]]
    assert 0 < len(server.extension().state.diggers) == sum(not player.errors for player in players) < 20


def test_an_input_that_has_acted_on_the_room_is_not_lost_to_a_failing_one(reynardServer):
    server = reynardServer(Mine)
    ann, ben = server.join("Ann"), Viewer(server, "Ben")
    ann.input("quit")
    ben.send("call", {"fails": "perhaps"}, cmd="dig")
    server.tick()
    assert (ben.view["diggers"], ben.errors) == (["gone"], ["badRequest"])


def test_an_index_from_start_follows_a_rollback(reynardServer):
    ann = reynardServer(Mine).join("Ann")
    with refused("rock"):
        ann.call("put", key="ruby", x=50, fails=True)
    ann.call("put", key="opal", x=20)
    assert [ann.call("near", x=x) for x in (0, 20, 50)] == [["ruby"], ["opal"], []]
