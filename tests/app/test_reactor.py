"""When and how the reactor reads: on real sockets, with a loop that the test turns and a clock that it sets."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from twisted.internet import tcp
from twisted.internet.testing import AccumulatingProtocol

from reynard.app import reactor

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
            self.protocols[-1].makeConnection(tcp.Server(ours, self.protocols[-1], ("", 0), None, 0, self.reactor))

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
        monkeypatch.setattr(reactor, "time", SimpleNamespace(monotonic=loop.time, time=loop.time))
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


def test_one_turn_serves_more_sockets_than_are_read_ahead(gather):
    crowd = gather(200, 0)
    for number, peer in enumerate(crowd.peers):
        peer.send(b"%d" % number)
    crowd.turn()
    assert [protocol.data for protocol in crowd.protocols] == [b"%d" % number for number in range(200)]


@pytest.mark.parametrize(("act", "heard"), [("loseConnection", b""), ("pauseProducing", b"second")])
def test_what_was_read_ahead_is_dropped_only_for_a_connection_that_has_been_closed(gather, act, heard):
    crowd = gather(2, 0)
    first, second = crowd.protocols
    first.dataReceived = lambda data: getattr(second.transport, act)()
    crowd.peers[0].send(b"first")
    crowd.peers[1].send(b"second")
    crowd.turn()
    assert second.data == heard


def test_a_protocol_that_raises_loses_only_its_own_connection(gather, caplog):
    crowd = gather(2, 0)
    first, second = crowd.protocols
    first.dataReceived = lambda data: 1 / 0
    for peer in crowd.peers:
        peer.send(b"x")
    crowd.turn()
    assert (first.closedReason.type, second.closed, second.data) == (ZeroDivisionError, 0, b"x")
    assert "ZeroDivisionError" in caplog.text


def test_data_comes_before_the_end_that_follows_it(gather):
    crowd = gather(1, 0)
    crowd.peers[0].send(b"bye")
    crowd.peers[0].shutdown(socket.SHUT_WR)
    crowd.turn()
    assert (crowd.protocols[0].data, crowd.protocols[0].closed) == (b"bye", 0)
    crowd.turn()
    assert crowd.protocols[0].closed


def test_twisteds_timeouts_ignore_a_step_of_the_wall_clock(monkeypatch):
    loop = asyncio.SelectorEventLoop()
    steady = reactor.Reactor(loop)
    call = steady.callLater(60, print)
    monkeypatch.setattr(reactor.AsyncioSelectorReactor, "seconds", staticmethod(lambda: 0.0))
    assert 0 < call.getTime() - steady.seconds() <= 60
    call.cancel()
    loop.close()
