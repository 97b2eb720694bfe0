"""`reynard serve --latency`: its logic on a virtual clock, and every transport through it."""

import random

import pytest
from twisted.internet.protocol import Protocol
from twisted.internet.testing import StringTransport

from reynard.testing.clock import VirtualLoop
from reynard.transports.latency import WINDOW, DelayedTransport, Latency
from support.entries import EVERY, LISTEN, Entries, dial
from support.fair import writeFair
from support.sockets import RawClient
from transports.conftest import writeHall


class Inner(Protocol):
    """A protocol that is also its transport's producer."""

    def __init__(self):
        self.heard, self.isPaused = [], False

    def connectionMade(self):
        self.transport.registerProducer(self, True)

    def dataReceived(self, data):
        self.heard.append(data)
        if data == b"poison":
            raise ValueError(data)

    def connectionLost(self, reason):
        self.heard.append("lost")

    def pauseProducing(self):
        self.isPaused = True

    def resumeProducing(self):
        self.isPaused = False

    stopProducing = pauseProducing


class Rig:
    def __init__(self, loop, latency):
        self.run, self.inner, self.socket = loop.run, Inner(), StringTransport()
        self.delayed = DelayedTransport(self.inner, loop, latency, random.Random(1))
        self.delayed.makeConnection(self.socket)


@pytest.fixture
def loop():
    loop = VirtualLoop(0)
    yield loop
    loop.close()


@pytest.fixture
def rig(loop):
    return Rig(loop, Latency(0.2))


def test_each_direction_takes_half_of_the_round_trip(rig):
    rig.delayed.dataReceived(b"in")
    rig.delayed.writeSequence([b"o", b"ut"])
    rig.run(0.099)
    assert (rig.inner.heard, rig.socket.value()) == ([], b"")
    rig.run(0.002)
    assert (rig.inner.heard, rig.socket.value()) == ([b"in"], b"out")


def test_jitter_varies_the_delay_within_its_bound_and_keeps_the_order(loop):
    rig, arrivals = Rig(loop, Latency(0.2, 0.1)), []
    rig.inner.dataReceived = lambda data: arrivals.append((data[0], loop.time() - data[0] / 100))
    for number in range(100):
        rig.delayed.dataReceived(bytes([number]))
        rig.run(0.01)
    rig.run(1)
    numbers, delays = zip(*arrivals, strict=True)
    assert numbers == tuple(range(100))
    assert 0.1 <= min(delays) < 0.12 < 0.14 < max(delays) <= 0.15


def test_the_clients_close_comes_after_its_last_bytes(rig):
    rig.delayed.dataReceived(b"bye")
    rig.delayed.connectionLost()
    assert rig.inner.heard == []
    rig.run(1)
    assert rig.inner.heard == [b"bye", "lost"]


@pytest.mark.parametrize("ending", ["loseConnection", "abortConnection"])
def test_the_servers_close_comes_after_its_last_bytes(rig, ending):
    rig.delayed.write(b"bye")
    rig.run(0.05)
    getattr(rig.delayed, ending)()
    rig.delayed.write(b"too late")
    rig.run(0.06)
    assert (rig.socket.value(), rig.socket.disconnecting) == (b"bye", False)
    rig.run(0.05)
    rig.delayed.connectionLost()
    rig.run(1)
    assert (rig.socket.value(), rig.socket.disconnecting, rig.inner.heard) == (b"bye", True, ["lost"])


def test_a_protocol_that_raises_is_closed(rig, caplog):
    rig.delayed.dataReceived(b"poison")
    rig.delayed.dataReceived(b"more")
    rig.run(1)
    assert (rig.inner.heard, rig.socket.disconnecting) == ([b"poison", "lost"], True)
    assert "failed on its input" in caplog.text


def test_reading_pauses_for_a_full_window_and_for_the_protocol(rig):
    rig.delayed.dataReceived(bytes(WINDOW))
    assert rig.socket.producerState == "paused"
    rig.delayed.pauseProducing()
    rig.run(1)
    assert rig.socket.producerState == "paused"
    rig.delayed.resumeProducing()
    assert rig.socket.producerState == "producing"


def test_writing_pauses_for_a_full_window_and_for_a_full_socket(rig):
    rig.delayed.write(bytes(WINDOW))
    assert rig.inner.isPaused
    rig.socket.producer.pauseProducing()
    rig.run(1)
    assert rig.inner.isPaused
    rig.socket.producer.resumeProducing()
    assert not rig.inner.isPaused


@pytest.mark.parametrize("isSecure", [False, True])
def test_every_transport_works_through_it(serve, tmp_path, certificates, isSecure):
    tls = {"tls": certificates.keys} if isSecure else {}
    server = serve(writeFair(tmp_path, listen=LISTEN, **tls), "--latency", 6, "--jitter", 4)
    assert "--latency is on: each round trip of each client takes 6 to 10 ms more" in server.output
    with Entries(server, lambda port: certificates.secure(dial(port)) if isSecure else dial(port)) as entries:
        assert {enter(entries) for enter in EVERY} == {"127.0.0.1"}


def test_a_real_client_is_delayed_cut_off_if_it_never_reads_and_told_of_a_stop(serve, tmp_path):
    writeHall(tmp_path, {"maxOutputBytes": 500_000})
    server = serve("server.yaml", "--latency", 40)
    deaf, talker = RawClient(server, receiveBuffer=4096).join("Deaf", "z"), RawClient(server).join("Ada", "z")
    first, second = (talker.request("getTime")["ok"] for _ in range(2))
    assert second - first > 0.03

    while not any(each.get("event") == "userLeft" for each in talker.received):
        talker.request("call", {"number": 0, "size": 400_000}, cmd="shout")
    server.waitFor("more than maxOutputBytes")
    deaf.drop()

    server.process.terminate()
    assert talker.readToEnd() == 1012
