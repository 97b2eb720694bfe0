"""When the reactor reads in batches: on real sockets, with a loop that the test turns and a clock that it sets."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from twisted.internet import tcp
from twisted.internet.testing import AccumulatingProtocol

from reynard import reactor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Batching needs epoll")

TICK = 0.0002


class SteppedLoop(asyncio.SelectorEventLoop):
    now = 0.0

    def time(self):
        return self.now


class Crowd:
    def __init__(self, stack, loop, size, batchTime):
        self.loop, self.protocols, self.peers = loop, [], []
        self.reactor = reactor._EpollReactor(loop)
        self.reactor.batchTime = batchTime
        stack.callback(self.reactor._epoll.close)
        stack.callback(self.reactor.waker.connectionLost, None)
        for _ in range(size):
            ours, theirs = map(stack.enter_context, socket.socketpair())
            self.protocols.append(AccumulatingProtocol())
            self.peers.append(theirs)
            tcp.Connection(ours, self.protocols[-1], self.reactor).startReading()

    def turn(self):
        self.loop.now += TICK
        self.loop.stop()
        self.loop.run_forever()

    def talk(self, messages, ticksApart):
        """One client after another sends a byte. Gives the most that were unread after a turn."""
        start, most = self.heard, 0
        for number in range(messages):
            self.peers[number % len(self.peers)].send(b"x")
            self.turn()
            most = max(most, start + number + 1 - self.heard)
            for _ in range(ticksApart - 1):
                self.turn()
        return most

    @property
    def heard(self):
        return sum(len(protocol.data) for protocol in self.protocols)


@pytest.fixture
def gather(monkeypatch):
    with ExitStack() as stack:
        loop = SteppedLoop()
        stack.callback(loop.close)
        monkeypatch.setattr(reactor, "time", SimpleNamespace(monotonic=loop.time))
        yield lambda size, batchTime: Crowd(stack, loop, size, batchTime)


@pytest.mark.parametrize(
    ("size", "batchTime", "ticksApart"), [(99, 0.002, 1), (100, 0, 1), (100, 0.002, 6)], ids=["few", "off", "quiet"]
)
def test_each_message_is_read_at_once(gather, size, batchTime, ticksApart):
    assert gather(size, batchTime).talk(500, ticksApart) == 0


def test_a_busy_crowd_is_read_in_batches_until_it_falls_quiet(gather):
    crowd = gather(100, 0.002)
    # Ten arrive in a batchTime, and rounding may put the timer one tick later.
    assert crowd.talk(500, ticksApart=1) in (9, 10)
    for _ in range(1000):
        crowd.turn()
    assert crowd.heard == 500
    assert crowd.talk(20, ticksApart=6) == 0
