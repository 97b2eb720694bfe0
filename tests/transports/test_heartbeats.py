from types import SimpleNamespace

from twisted.internet.task import Clock

from reynard.transports.heartbeats import Heartbeats


class Peer:
    def __init__(self, clock, onBeat=lambda: None):
        self.beats = []
        self.beat = lambda: (self.beats.append(clock.seconds()), onBeat())


def started(interval=lambda: 10):
    clock = Clock()
    loop = SimpleNamespace(time=clock.seconds, call_at=lambda when, call: clock.callLater(when - clock.seconds(), call))
    return clock, Heartbeats(loop, interval)


def test_each_connection_beats_from_its_own_start_until_it_is_removed():
    clock, heartbeats = started()
    first, second = Peer(clock), Peer(clock)
    heartbeats.add(first)
    clock.advance(3)
    heartbeats.add(second)
    clock.pump([1] * 22)
    heartbeats.remove(first)
    clock.pump([1] * 10)
    heartbeats.remove(second)
    clock.advance(10)
    assert (first.beats, second.beats, clock.getDelayedCalls()) == ([10, 20], [13, 23, 33], [])


def test_a_stall_costs_one_beat_and_a_beat_may_end_other_connections():
    clock, heartbeats = started()
    ended, last = Peer(clock), Peer(clock)
    first = Peer(clock, lambda: heartbeats.remove(ended))
    for peer in (first, ended, last):
        heartbeats.add(peer)
    clock.advance(100)
    assert (first.beats, ended.beats, last.beats) == ([100], [], [100])


def test_after_a_reload_a_new_connection_does_not_wait_out_the_longer_interval():
    limits = SimpleNamespace(interval=600)
    clock, heartbeats = started(lambda: limits.interval)
    old, new = Peer(clock), Peer(clock)
    heartbeats.add(old)
    clock.advance(2)
    limits.interval = 5
    heartbeats.add(new)
    clock.pump([1] * 10)
    assert (old.beats, new.beats, len(clock.getDelayedCalls())) == ([5, 10], [7, 12], 1)
