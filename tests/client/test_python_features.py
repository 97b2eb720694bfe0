"""The features' requests, and what they change, in the Python client."""

import asyncio
import functools
from contextlib import AsyncExitStack

import pytest

from reynard.client import Friend, Person, connect
from support.checks import refused


def run(test):
    """Gives the test's `clients` a loop, and closes them before it ends."""

    @functools.wraps(test)
    def blocking(clients, **fixtures):
        async def main():
            async with clients:
                await test(clients=clients, **fixtures)

        asyncio.run(asyncio.wait_for(main(), 90))

    return blocking


class Clients(AsyncExitStack):
    def __init__(self, server):
        super().__init__()
        self._server = server

    async def connect(self, place=None, **options):
        return await self.enter_async_context(connect((place or self._server).url, **options))

    async def register(self, nick, place=None, **options):
        client = await self.connect(place, **options)
        assert await client.register("club", nick, "password") == client.user
        await client.joinMe()
        return client

    async def root(self):
        client = await self.connect()
        await client.login("club", "Root", password="password")
        return client


@pytest.fixture
def clients(club):
    return Clients(club)


@run
async def test_the_token_follows_logins_passwords_and_revocations(clients):
    ada = await clients.register("Ada")
    first, key = ada.token, ada.user.key
    await ada.logout()
    assert ada.token is None
    assert ((await ada.login("club", "", token=first)).key, ada.user.role, ada.token) == (key, "user", first)

    second = await ada.changePassword("password", "new password")
    await ada.revokeToken(token=first)
    assert ada.token == second != first
    await ada.close()

    again = await clients.connect()
    await again.login("club", token=ada.token)
    await again.revokeToken()
    assert again.token is None
    with refused("badToken"):
        await (await clients.connect()).login("club", token=second)


@pytest.mark.parametrize("msgpack", [False, True])
@run
async def test_variables_are_mirrored_in_every_shared_room(clients, msgpack):
    ada, bob = await clients.register("Ada", msgpack=msgpack), await clients.register("Bob", msgpack=msgpack)
    hall = bob.room
    den = await ada.joinRoom(await ada.createRoom("Den"), leave=False)
    bobsDen = await bob.joinRoom("Den", leave=False)
    before, seen = hall.users[ada.user.id], []
    hall.on("userVariables", lambda _: seen.append(bobsDen.users[ada.user.id].variables))

    await ada.setUserVariables({"hat": [1, None], "mood": "calm"})
    await ada.setUserVariables({"mood": None})
    await den.setRoomVariables({"topic": "Foxes", "level": 0}, isPrivate=True)
    await den.setRoomVariables({"topic": None})
    heard = bobsDen.nextEvent("objectMessage")
    await den.objectMessage(None, to=["Bob"])
    assert (await heard)["object"] is None
    assert seen == [{"hat": [1, None], "mood": "calm"}, {"hat": [1, None]}]
    assert ada.variables == den.me.variables == hall.users[ada.user.id].variables == seen[-1]
    assert (before.variables, bob.variables, len({before, hall.me})) == ({}, {}, 2)
    assert (hall.variables, bobsDen.variables) == ({"map": "harbour"}, {"level": 0})
    assert [(room.name, room.variables) for room in (await bob.findRooms({"level": 0})).rooms] == [
        ("Den", {"level": 0})
    ]
    await ada.logout()
    assert ada.variables == {}


@run
async def test_profiles_friends_and_blocks(clients):
    ada, bob = await clients.register("Ada"), await clients.register("Bob")
    fields = {"motto": "Onward", "email": "ada@example.invalid"}
    assert await ada.setProfile(fields) == (await ada.finger()).profile == fields
    assert (await bob.finger(name="Ada")).profile == {"motto": "Onward"}

    await ada.addFriend("Bob")
    assert (await bob.getFriends()).requests == [Person(key=ada.user.key, name="Ada")]
    await bob.answerFriendRequest("Ada", True)
    await bob.setFriendVariables({"x": 1})
    assert (await ada.getFriends()).friends == [Friend(key=bob.user.key, name="Bob", isOnline=True, variables={"x": 1})]
    await ada.removeFriend("Bob")
    await ada.setBlocked("Bob")
    assert [person.name for person in (await ada.getFriends()).blocked] == ["Bob"]
    await ada.setBlocked("Bob", isBlocked=False)
    lists = await ada.getFriends()
    assert lists.friends == lists.blocked == []


@run
async def test_an_owner_invites_locks_and_kicks(clients):
    ada, bob = await clients.register("Ada"), await clients.register("Bob")
    info = await ada.createRoom("Den", password="secret", extension="race")
    den = await ada.joinRoom(info, password="secret")
    assert info.codeVersion and (await den.changeRoom(isLocked=True, maxUsers=3)).isLocked
    assert (den.isLocked, den.maxUsers, den.ownerId) == (True, 3, ada.user.id)
    assert await bob.answerInvitation((await den.invite("Bob")).id, False) is None
    joined = await bob.answerInvitation((await den.invite("Bob")).id, True)
    assert joined is bob.room and joined.id == den.id
    left = joined.nextEvent("roomLeft")
    await den.kickFromRoom("Bob")
    assert await left == {"reason": "kicked"}


@run
async def test_matches_are_made_and_rated(clients):
    ada, bob = await clients.register("Ada"), await clients.register("Bob")
    await ada.enterQueue("race")
    left = ada.nextEvent("queueLeft")
    await ada.leaveQueue()
    assert (await left)["reason"] == "left"

    room = await ada.quickJoin("race", where={"laps": 3})
    assert room is ada.room and (await bob.quickJoin("race")).variables == {"laps": 3}
    rated = ada.nextEvent("ratingChanged")
    await room.call("win")
    await rated
    assert (await ada.getRating(name="Bob")).rating == 984
    page = await ada.getLeaderboard(limit=1)
    entries = page.entries + (await ada.getLeaderboard(after=page.next)).entries
    assert [(each.rank, each.name) for each in entries] == [(1, "Ada"), (2, "Bob")]
    assert [(each.rank, each.name, each.score) for each in (await bob.getScores()).entries] == [(1, "Ada", 12.5)]


@run
async def test_roles_are_mirrored_and_a_moderator_moderates(clients, admin):
    ada, bob, root = await clients.register("Ada"), await clients.register("Bob"), await clients.root()
    news = [ada.nextEvent("roleChanged"), bob.room.nextEvent("roleChanged")]
    await root.setRole("Ada", "moderator")
    await asyncio.gather(*news)
    assert ada.user.role == ada.room.me.role == bob.room.users[ada.user.id].role == "moderator"

    heard = bob.nextEvent("announcement")
    await ada.room.announce("Hush")
    assert (await heard)["text"] == "Hush"
    mute = await ada.mute("Bob", reason="Loud", seconds=60)
    assert (await ada.getSanctions()).sanctions == [mute]
    await ada.liftSanction(mute.id)
    closed = bob.nextEvent("statusChanged")
    await ada.kick("Bob", reason="Out")
    assert (await closed, bob.closeReason.code) == ("closed", "kicked")
    assert (await ada.ban("Bob")).until is None


@pytest.mark.parametrize("chatter", [0, 3], ids=["caught up", "reset"])
@run
async def test_a_registered_session_resumes_with_what_changed_meanwhile(clients, clubProxy, admin, chatter):
    ada, bob, root = await clients.register("Ada", clubProxy), await clients.register("Bob"), await clients.root()
    den = await bob.joinRoom(await bob.createRoom("Den"))
    await den.setRoomVariables({"old": 1})
    room, token, resets = await ada.joinRoom("Den"), ada.token, []
    ada.on("reset", resets.append)

    # The server takes this request, but Ada does not hear of it.
    clubProxy.blackHole("toClient")
    taken = bob.nextEvent("userVariables")
    setting = asyncio.gather(ada.setUserVariables({"hat": "red"}), return_exceptions=True)
    await taken
    away = ada.nextEvent("statusChanged")
    clubProxy.block()
    await away
    await den.setRoomVariables({"old": None, "new": 2})
    await den.changeRoom(isLocked=True, maxUsers=7)
    await bob.setUserVariables({"hat": "blue"})
    await root.setRole("Ada", "moderator")
    for _ in range(chatter):
        await den.publicMessage("x" * 2000)
    back = ada.nextEvent("statusChanged")
    clubProxy.unblock()
    await asyncio.gather(back, setting)
    await ada.request("ping")

    assert (len(resets), ada.room, ada.token, ada.user.role) == (bool(chatter), room, token, "moderator")
    assert (room.variables, room.isLocked, room.maxUsers, ada.variables) == ({"new": 2}, True, 7, {"hat": "red"})
    assert (room.me.role, room.users[bob.user.id].variables) == ("moderator", {"hat": "blue"})
    await bob.request("ping")
    assert (den.users[ada.user.id].isAway, den.users[ada.user.id].variables) == (False, {"hat": "red"})
