"""A replay shows every true difference, and no other."""

import asyncio

import attrs
import pytest

from reynard import RoomExtension, ZoneExtension, command, event
from reynard.testing import checkReplay
from support.checks import oneZone


@attrs.define
class Results:
    seconds: list[float] = attrs.Factory(list)


async def fetch(seconds: float) -> float:
    await asyncio.sleep(seconds)
    return seconds


class Bank(ZoneExtension):
    def pay(self, key: str, amount: int):
        pass


class Game(RoomExtension[Results]):
    prize = 10

    @command
    async def win(self, user):
        await self.api.call("bank", "pay", user.key, self.prize)
        await self.api.store.put("winner", user.name)

    @event
    def publicMessage(self, message):
        message.text = message.text.replace("darn", "****")

    @command
    async def keepWaiting(self, user):
        await asyncio.sleep(1)
        self.api.broadcast("present", [each.name for each in self.room.users])

    @command
    async def race(self, user):
        async def run(seconds):
            self.state.seconds.append(await self.api.io(fetch, seconds))

        await asyncio.gather(run(2), run(1))
        return self.state.seconds

    @command
    def discard(self, user, cards):
        return cards.pop()

    @command
    def isHere(self, user, key: str):
        return self.zone.userByKey(key) is not None


@pytest.fixture
def server(reynardServer, tmp_path):
    rooms = {"Room": {"autoJoin": True, "extension": {"use": Game}}}
    return reynardServer(oneZone({"bank": Bank}, rooms=rooms, record=True), data=tmp_path)


@pytest.fixture
def replay(server, tmp_path):
    def stopAndCheck(kind):
        server.close()
        (file,) = (tmp_path / "recordings").iterdir()
        checkReplay(file, kind)

    return stopAndCheck


class Generous(Game):
    prize = 1_000_000


class Stingy(Game):
    async def win(self, user):
        pass


class Unfiltered(Game):
    def publicMessage(self, message):
        pass


@pytest.mark.parametrize(
    ("kind", "report"),
    [
        (Generous, r"the command 'win'.*recorded: .*'pay'.*10\b.*now: .*1000000"),
        (Stingy, r"the command 'win'.*It no longer asks for \['call', 'bank', 'pay'"),
        (Unfiltered, r"the event 'publicMessage'.*recorded: .*\*\*\*\*.*now: .*darn"),
    ],
)
def test_a_change_that_leaves_the_state_alone_still_shows(server, replay, kind, report):
    ada = server.join()
    ada.call("win")
    ada.publicMessage("darn")
    replay(Game)
    with pytest.raises(AssertionError, match=f"(?s){report}"):
        replay(kind)


def test_somebody_who_left_during_a_turn_does_so_again(server, replay):
    ada, bob = server.join("Ada"), server.join("Bob")
    call = ada.send("call", cmd="keepWaiting")
    server.advance(0.5)
    bob.close()
    call.result()
    assert ada.messages("present") == [["Ada"]]
    replay(Game)


def test_outside_results_come_in_the_order_in_which_they_came(server, replay):
    assert server.join().call("race") == [1, 2]
    replay(Game)


def test_arguments_are_recorded_before_the_handler_changes_them(server, replay):
    assert server.join().call("discard", cards=[1, 2, 3]) == 3
    replay(Game)


def test_a_user_who_had_left_the_zone_is_not_found(server, replay):
    ada, bob = server.join(), server.join()
    assert ada.call("isHere", key=bob.key) is True
    bob.close()
    assert ada.call("isHere", key=bob.key) is False
    replay(Game)
