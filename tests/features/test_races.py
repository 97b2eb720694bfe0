"""Reloads, demotions and outages in the middle of an awaited request."""

import asyncio

import attrs
import pytest

from reynard import RoomExtension, command
from support.checks import oneZone, refused


def slowDown(monkeypatch, owner, name):
    quick = getattr(owner, name)

    async def slow(*args):
        await asyncio.sleep(1)
        return await quick(*args)

    monkeypatch.setattr(owner, name, slow)


def test_blocks_hold_for_a_login_under_way_when_friends_are_switched_on(start, monkeypatch):
    server = start(accounts=True, friends=True)
    ada, eve = server.register("Ada"), server.register("Eve")
    ada.request("setBlocked", {"name": "Eve"})
    ada.close()
    server.reload(oneZone(accounts=True))
    slowDown(monkeypatch, server.registry.runtime.passwords, "_inThread")
    ada = server.connect()
    login = ada.send("login", {"zone": "test", "nick": "Ada", "password": "password"})
    server.advance(0.5)
    server.reload(oneZone(accounts=True, friends=True))
    login.result()
    eve.privateMessage("Ada", "Hello again")
    assert ada.events("privateMessage") == []


def test_a_queue_that_is_switched_off_takes_nobody_who_was_on_the_way_in(start, monkeypatch):
    server = start(accounts=True, ratings=True, matchmaking={"games": {"solo": {"players": 1}}})
    ada = server.register("Ada")
    slowDown(monkeypatch, server.store, "read")
    entry = ada.send("enterQueue", {"game": "solo"})
    server.advance(0.5)
    server.reload(oneZone(ratings=False))
    server.advance(5)
    assert ada.events("queueLeft") == []
    with refused("notAllowed"):
        entry.result()


def test_bans_hold_when_moderation_is_switched_on_in_an_outage(start):
    server = start(accounts=True, moderation=True)
    moderator, _ = server.register("Mod", "moderator"), server.register("Eve")
    moderator.request("ban", {"name": "Eve"})
    server.reload(oneZone(accounts=True))
    server.store.isFailing = True
    server.reload(oneZone(accounts=True, moderation=True))
    server.store.isFailing = False
    server.advance(60)
    with refused("banned"):
        server.login("Eve", password="password")


def test_a_demotion_holds_for_a_login_whose_password_is_being_checked(start, monkeypatch):
    server = start(accounts=True, moderation=True)
    admin = server.register("Root", "admin")
    server.register("Mod", "moderator").close()
    passwords = server.registry.runtime.passwords
    quick = passwords._inThread

    async def slow(work):
        await asyncio.sleep(1)
        return await quick(work)

    monkeypatch.setattr(passwords, "_inThread", slow)
    login = server.connect().send("login", {"zone": "test", "nick": "Mod", "password": "password"})
    server.advance(0.5)
    admin.request("setRole", {"name": "Mod", "role": "user"})
    assert login.result()["user"]["role"] == "user"


@attrs.define
class Result:
    isOver: bool = False


class Timed(RoomExtension[Result]):
    durable = True

    @command
    def begin(self, user):
        self.api.after(10, self.finish, {each.key: int(each is not user) for each in self.room.users})

    def finish(self, places: dict[str, int]):
        self.state.isOver = True
        self.api.ratings.report("match", places)


@pytest.mark.parametrize("failures", range(4))
def test_a_match_that_ends_in_an_outage_is_rated_if_a_stop_saves_it(start, monkeypatch, failures):
    server = start(accounts=True, ratings=True, rooms={"Room": {"autoJoin": True, "extension": {"use": Timed}}})
    ada, bob = server.register("Ada"), server.register("Bob")
    ada.joinMe()
    bob.joinMe()
    ada.call("begin")
    store = server.store
    store.isFailing = True
    server.advance(10.1)
    commit, outcomes = store.commit, iter([True] * failures)

    def recovering(*args):
        store.isFailing = next(outcomes, False)
        return commit(*args)

    monkeypatch.setattr(store, "commit", recovering)
    server.restart()
    monkeypatch.undo()
    server.store.isFailing = False
    server.advance(10)
    assert server.extension().state.isOver
    assert server.login().request("getRating", {"name": "Ada"})["rating"] == 1016
