"""`start` runs at every load of a room, and its timers must neither pile up nor displace others."""

import attrs
import pytest

from reynard import RoomExtension, ZoneExtension, command


@attrs.define
class Waves:
    began: float = 0
    seconds: list[int] = attrs.Factory(list)


class Arena(RoomExtension[Waves]):
    durable = True

    def start(self):
        self.api.every(10, self.wave)

    def created(self):
        self.state.began = self.api.now()

    def wave(self):
        self.state.seconds.append(round(self.api.now() - self.state.began))

    @command
    def summon(self, user):
        self.api.after(25, self.wave)


class Chained(Arena):
    def start(self):
        self.api.after(10, self.wave)

    def wave(self):
        super().wave()
        self.api.after(10, self.wave)


@pytest.fixture(params=["reload", "restart", "crash"])
def loadAgain(request):
    return lambda server: (
        server.reload() if request.param == "reload" else server.restart(crash=request.param == "crash")
    )


def test_a_timer_of_start_leaves_alone_another_for_the_same_method(reynardServer, loadAgain):
    server = reynardServer(Arena)
    server.join().call("summon")
    server.advance(12)
    loadAgain(server)
    server.advance(33)
    assert server.extension().state.seconds == [10, 20, 25, 30, 40]


def test_a_timer_of_start_that_sets_itself_again_does_not_double(reynardServer, loadAgain):
    server = reynardServer(Chained)
    for _ in range(4):
        server.advance(12)
        loadAgain(server)
    server.advance(15)
    assert server.extension().state.seconds == [10, 20, 30, 40, 50, 60]


def test_a_zone_timer_of_start_that_sets_itself_again_does_not_double(reynardServer):
    class Crier(ZoneExtension):
        def start(self):
            self.api.after(10, self.cry)

        def cry(self):
            self.api.broadcast("cry", round(self.api.now() - began), self.zone)
            self.api.after(10, self.cry)

    server = reynardServer(Crier)
    ada, began = server.login(), server.now()
    for _ in range(4):
        server.advance(12)
        server.reload()
    server.advance(15)
    assert ada.messages("cry") == [10, 20, 30, 40, 50, 60]
