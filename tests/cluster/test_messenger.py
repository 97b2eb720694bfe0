"""Calls between nodes, on a virtual clock, with a post that delivers when and as often as a test likes."""

import asyncio
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Refusal
from reynard.cluster.membership.messenger import Messenger, remote
from reynard.testing.clock import VirtualLoop

TIMEOUT = 3


class Builder:
    def __init__(self):
        self.rooms = []

    @remote("note")
    async def build(self, name: str) -> int:
        if not name:
            raise Refusal("badName", "A name cannot be blank.")
        self.rooms.append(name)
        await asyncio.sleep(0.5)
        return len(self.rooms)


class Post:
    def __init__(self, clockStands=False):
        self.loop = VirtualLoop(0)
        self.sent, self._listeners = [], {}
        runtime = SimpleNamespace(loop=self.loop, startTask=self.loop.create_task, isStopping=False)
        now = (lambda: 0) if clockStands else self.loop.time
        self.near, self.far = Builder(), Builder()
        self._messenger = Messenger(runtime, self, "near", TIMEOUT, now, lambda node: True)
        self._messenger.serve(self.near)
        Messenger(runtime, self, "far", TIMEOUT, now, lambda node: True).serve(self.far)

    def subscribe(self, channel, listener):
        self._listeners[channel] = listener

    def publish(self, channel, message):
        self.sent.append((channel, message))

    def ask(self, name):
        task = self.loop.create_task(self._messenger.ask("far", self.near.build, name))
        self.loop.run(0)
        return task

    def deliver(self, index, then=0):
        channel, message = self.sent[index]
        self.loop.call_soon(self._listeners[channel], message)
        self.loop.run(then)


@pytest.fixture
def post():
    post = Post()
    yield post
    post.loop.close()


def test_a_lost_answer_is_sent_again_and_the_room_is_not_made_again(post):
    asked = post.ask("Den")
    post.deliver(0, then=1.1)
    assert [channel for channel, _ in post.sent] == ["node:far", "node:near", "node:far"]
    post.deliver(2)
    post.deliver(3)
    assert (asked.result(), post.far.rooms) == (1, ["Den"])


def test_a_refusal_comes_back_as_it_is(post):
    asked = post.ask("")
    post.deliver(0)
    post.deliver(1)
    assert asked.exception().code == "badName"


def test_silence_is_unavailable_and_a_request_that_arrives_after_that_makes_nothing(post):
    asked = post.ask("Den")
    post.loop.run(TIMEOUT + 0.01)
    assert asked.exception().code == "unavailable"
    post.deliver(0, then=1)
    assert post.far.rooms == []


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from([0, 0.2, 1, 7, 1000])), max_size=25), st.booleans())
def test_each_request_makes_at_most_one_room_however_late_or_often_it_arrives(deliveries, clockStands):
    """Also if the deadline is of no help, as after Redis has moved to a machine whose clock is behind."""
    post = Post(clockStands)
    asked = [post.ask(name) for name in "ABC"]
    for index, pause in deliveries:
        post.deliver(index % len(post.sent), then=pause)
    post.loop.run(TIMEOUT + 1)
    post.loop.close()
    assert len(set(post.far.rooms)) == len(post.far.rooms)
    assert all(name in post.far.rooms for name, task in zip("ABC", asked, strict=True) if task.exception() is None)
