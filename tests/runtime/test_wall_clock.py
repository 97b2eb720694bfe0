"""Durations stay right when the system's time is set."""

import attrs
import pytest

from reynard import RoomExtension, ZoneExtension, command
from support.checks import oneZone, refused

steps = pytest.mark.parametrize("step", [-3600, -5, 5, 3600])


@attrs.define
class Counts:
    ticks: int = 0
    rings: int = 0


class Ticking:
    def start(self):
        self.api.every(0.1, self.tick)

    def tick(self):
        self.state.ticks += 1

    @command
    def wind(self, user):
        self.api.after(10, self.ring)

    def ring(self):
        self.state.rings += 1


class Table(Ticking, RoomExtension[Counts]):
    durable = True


class Hall(Ticking, ZoneExtension[Counts]):
    pass


@steps
@pytest.mark.parametrize(("kind", "name"), [(Table, "Room"), (Hall, "main")])
def test_timers_keep_their_pace(reynardServer, kind, name, step):
    server = reynardServer(kind)
    client = server.join() if kind is Table else server.login()
    client.call("wind")
    server.advance(1.05)
    server.loop.stepWallClock(step)
    server.advance(8.9)
    assert server.extension(name).state == Counts(ticks=99, rings=0)
    server.advance(0.1)
    assert server.extension(name).state == Counts(ticks=100, rings=1)


@steps
def test_a_saved_timer_has_the_same_time_left_after_a_crash(reynardServer, step):
    server = reynardServer(Table)
    server.join().call("wind")
    server.loop.stepWallClock(step)
    server.advance(4)
    server.restart(crash=True)
    server.advance(5.9)
    assert server.extension().state.rings == 0
    server.advance(0.2)
    assert server.extension().state.rings == 1


@steps
def test_a_client_is_not_in_debt_for_the_step(reynardServer, step):
    server = reynardServer(Table)
    client = server.join()
    before = client.request("getRoomList")
    server.loop.stepWallClock(step)
    assert client.request("getRoomList") == before


@steps
def test_failed_logins_are_counted_for_their_window(reynardServer, step):
    server = reynardServer(oneZone(accounts=True))
    server.register("Ada").close()
    for _ in range(5):
        with refused("wrongPassword"):
            server.login("Ada", password="wrong")
    server.loop.stepWallClock(step)
    server.advance(299)
    with refused("tooManyAttempts"):
        server.login("Ada", password="password")
    server.advance(2)
    assert server.login("Ada", password="password").user["name"] == "Ada"


@steps
def test_a_flood_is_measured_in_real_seconds(reynardServer, step):
    server = reynardServer(
        oneZone(rooms={"Hall": {"autoJoin": True}}, moderation={"flood": {"messages": 2, "seconds": 10}})
    )
    client = server.join()
    client.publicMessage("1")
    client.publicMessage("2")
    server.loop.stepWallClock(step)
    with refused("flooding"):
        client.publicMessage("3")
    server.advance(11)
    client.publicMessage("4")
    assert [each["text"] for each in client.events("publicMessage")] == ["1", "2", "4"]
