"""Names, messages, friends, matchmaking and moderation on three nodes."""

import asyncio
import time
from collections import Counter

import pytest

from reynard.cluster.membership.messenger import Call
from reynard.core.data.codec import encode
from support.cluster import Cluster, eventually, refusalOf, running
from support.processes import addAdmin


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(tmp_path_factory.mktemp("people"), town, size=3, lease=10) as running:
        addAdmin("Root", running.data)
        yield running


async def guests(cluster, *names):
    return [await cluster.login(cluster.nodes[index % 3], "town", name) for index, name in enumerate(names)]


async def accounts(cluster, *names):
    return [await cluster.register(cluster.nodes[index % 3], "town", name) for index, name in enumerate(names)]


@running
async def test_a_name_that_is_asked_for_on_every_node_at_once_is_given_once(cluster):
    clients = [await cluster.connect(node) for node in cluster.nodes * 2]
    spellings = ["Zoë", "ZOË", "zoë", " Zoë", "Zoe\u0308", "Zoë"]
    outcomes = await asyncio.gather(
        *[refusalOf(each.login("town", name)) for each, name in zip(clients, spellings, strict=True)]
    )
    assert Counter(outcomes) == {None: 1, "nameTaken": 5}
    winner = outcomes.index(None)
    assert await refusalOf(clients[winner - 1].register("town", "Zoë", "password")) == "nameTaken"
    await clients[winner].logout()
    assert (await clients[winner - 1].login("town", "Zoë")).name == "Zoë"


@running
async def test_invented_names_and_ids_differ(cluster):
    users = [each.user for each in await guests(cluster, *[None] * 6)]
    assert len({user.name for user in users}) == len({user.id for user in users}) == 6


@running
async def test_an_account_replaces_its_login_on_another_node(cluster):
    (first,) = await accounts(cluster, "Twice")
    await first.joinMe()
    second = await cluster.login(cluster.nodes[1], "town", token=first.token)
    await eventually(lambda: first.status == "closed")
    assert (first.closeReason.code, second.user.name) == ("replaced", "Twice")


@running
async def test_private_messages_cross_nodes_and_respect_blocks(cluster):
    ann, ben, cid = await guests(cluster, "Writer", "Reader", "Pest")
    heard = []
    ben.on(
        "privateMessage",
        lambda message: heard.append((message["user"]["name"], message["text"], message.get("params"))),
    )
    await ben.setBlocked("Pest")
    await cid.privateMessage("Reader", "boo")
    await ann.privateMessage("reader", "by name", params={"n": 1})
    await ann.privateMessage(ben.user.id, "by id")
    await eventually(lambda: len(heard) == 2)
    assert heard == [("Writer", "by name", {"n": 1}), ("Writer", "by id", None)]
    assert await refusalOf(ann.privateMessage("Nobody", "hello")) == "noSuchUser"
    assert (await ann.finger(name="Reader")).key == ben.user.key


@running
async def test_friends_see_each_other_come_move_and_go(cluster):
    ann, ben, cid = await accounts(cluster, "Fond", "Roamer", "Host")
    news = []
    ann.on("friendChanged", lambda friend: news.append((friend["isOnline"], friend["variables"])))
    await eventually(lambda: ann.finger(name="Roamer"))
    await ann.addFriend("Roamer")
    await ben.setFriendVariables({"mood": "glad"})
    (room,) = await cid.call("open", {"name": "Visited"})
    await ben.joinRoom(room)

    async def isLocated():
        return await ann.locateFriend("Roamer") == [room]

    await eventually(isLocated)
    assert [friend.isOnline for friend in (await ann.getFriends()).friends] == [True]
    token = ben.token
    await ben.logout()
    await cluster.login(cluster.nodes[1], "town", token=token)
    await eventually(lambda: len(news) == 4)
    assert news == [(True, {}), (True, {"mood": "glad"}), (False, {"mood": "glad"}), (True, {"mood": "glad"})]


@running
async def test_a_catch_up_does_not_take_a_directory_that_lags_for_a_friend_who_has_gone(cluster):
    ann, ben = await accounts(cluster, "Patient", "Laggard")
    redis, alias = cluster.redis.client, f"town/key/{ben.user.key}"
    entry = await eventually(lambda: redis.hget("reynard:0:aliases", alias))
    news = []
    ann.on("friendChanged", lambda friend: news.append((friend["isOnline"], friend["variables"])))
    await ann.addFriend("Laggard")
    node = cluster.nodes[0].waitFor(r"This is the node (\w+)")[1]

    def catchUpUntilLookedUp():
        with redis.monitor() as monitor:
            redis.publish(f"reynard:0:node:{node}", encode(Call("peer", "/Node.catchUp", encode([]))))
            deadline = time.monotonic() + 15
            while f"HGET reynard:0:aliases {alias}" not in monitor.next_command()["command"]:
                assert time.monotonic() < deadline

    redis.hdel("reynard:0:aliases", alias)
    await asyncio.to_thread(catchUpUntilLookedUp)
    redis.hset("reynard:0:aliases", alias, entry)
    await asyncio.to_thread(catchUpUntilLookedUp)
    await ben.setFriendVariables({"mood": "glad"})
    await eventually(lambda: news[-1][1])
    assert news == [(True, {}), (True, {"mood": "glad"})]


@running
async def test_quick_joins_from_every_node_at_once_leave_nobody_alone(cluster):
    crowd = await guests(cluster, *[None] * 18)
    maps = ["desert", "forest"] * 8 + ["forest"] * 2
    rooms = await asyncio.gather(
        *[each.quickJoin("pair", where={"map": map}) for each, map in zip(crowd, maps, strict=True)]
    )
    assert list(Counter(room.id for room in rooms).values()) == [2] * 9
    assert [room.variables["map"] for room in rooms] == maps


@running
async def test_the_queue_makes_one_room_for_players_of_three_nodes(cluster):
    trio = await guests(cluster, None, None, None)
    seated = [each.nextEvent("roomJoined") for each in trio]
    for each in trio:
        await each.enterQueue("trio")
    assert len({room["id"] for room in await asyncio.gather(*seated)}) == 1
    assert sorted(each.room.me.playerId for each in trio) == [1, 2, 3]
    assert len((await trio[0].getRoomList(group="trio")).rooms) == 1


@running
async def test_an_invitation_stands_in_for_the_password_on_another_node(cluster):
    ann, ben, cid = await guests(cluster, "Inviter", "Willing", "Unwilling")
    room = await ann.joinRoom((await ann.createRoom("Party", password="word")).id, password="word")
    for guest, outcome in ((ben, "accepted"), (cid, "declined")):
        invited, ended = guest.nextEvent("invitation"), ann.nextEvent("invitationEnded")
        await room.invite(guest.user.name)
        id = (await invited)["id"]
        assert await refusalOf((cid if guest is ben else ben).answerInvitation(id, True)) == "noSuchInvitation"
        await guest.answerInvitation(id, guest is ben)
        assert await ended == {"id": id, "outcome": outcome}
    assert (ben.room.id, cid.room) == (room.id, None)


@running
async def test_a_moderator_reaches_every_node(cluster):
    root = await cluster.login(cluster.nodes[0], "town", "Root", password="password")
    _, rogue, deputy = await accounts(cluster, "Bystander", "Rogue", "Deputy")
    _, loud, rude = await guests(cluster, None, "Loud", "Rude")
    everybody = [each.nextEvent("announcement") for each in (root, rogue, deputy)]
    await root.announce("To all")
    assert [each["text"] for each in await asyncio.gather(*everybody)] == ["To all"] * 3
    for target in ({"name": "Loud"}, {"room": (await loud.joinMe()).id}):
        heard = loud.nextEvent("announcement")
        await root.announce("To you", **target)
        assert (await heard)["text"] == "To you"

    promoted = deputy.nextEvent("roleChanged")
    await root.setRole("Deputy", "moderator")
    assert (await promoted)["role"] == "moderator"

    muted = loud.nextEvent("muted")
    mute = await deputy.mute("Loud")
    await muted
    await loud.joinRoom((await root.call("open", {"name": "Refuge"}))[0])
    assert await refusalOf(loud.publicMessage("still here")) == "muted"
    await loud.logout()
    await loud.login("town", "Louder")
    assert await refusalOf(loud.privateMessage("Louder", "back again")) == "muted"
    unmuted = loud.nextEvent("unmuted")
    await deputy.liftSanction(mute.id)
    await unmuted

    await root.kick("Rude")
    token = rogue.token
    ban = await root.ban("Rogue")
    await eventually(lambda: rogue.status == rude.status == "closed")
    assert (rogue.closeReason.code, rude.closeReason.code) == ("banned", "kicked")
    await eventually(lambda: isRefused(cluster, 2, token, "banned"))
    await deputy.liftSanction(ban.id)
    await eventually(lambda: isRefused(cluster, 1, token, None))


async def isRefused(cluster, index, token, code):
    return await refusalOf(cluster.login(cluster.nodes[index], "town", token=token)) == code


@running
async def test_an_invented_name_is_not_one_that_somebody_on_another_node_has_chosen(cluster):
    number = int((await cluster.login(cluster.nodes[0], "town")).user.name.removeprefix("Guest_"))
    chosen = [(await cluster.login(cluster.nodes[1], "town", f"Guest_{number + step}")).user.name for step in (2, 3)]
    assert (await cluster.login(cluster.nodes[0], "town")).user.name not in chosen


@running
async def test_a_party_that_fails_does_not_take_a_player_from_another(cluster):
    (ann,) = await guests(cluster, None)
    (room,) = await ann.call("open", {"name": "Pledged"})
    await ann.enterQueue("pair")
    node, seated = cluster.nodes[0].waitFor(r"This is the node (\w+)")[1], ann.nextEvent("roomJoined")
    # What a matchmaker says that has been offered the same player in two rounds.
    for method, *arguments in (
        ("pledge", "first", "pair", [ann.user.id]),
        ("pledge", "second", "pair", [ann.user.id]),
        ("redeem", "second", [ann.user.id], None),
        ("redeem", "first", [ann.user.id], (node, room)),
    ):
        call = Call("matchmaker", f"town/SharedQueues.{method}", encode(arguments))
        cluster.redis.client.publish(f"reynard:0:node:{node}", encode(call))
    assert (await asyncio.wait_for(seated, 10))["id"] == room


@running
async def test_scores_from_two_nodes_add_up_and_a_watcher_on_either_hears_of_them(cluster):
    one, two = [await cluster.login(node, "town") for node in cluster.nodes[:2]]
    await two.getScores(watch=True)
    changed = two.nextEvent("scoresChanged")
    await one.call("score")
    assert await changed == {"board": "default"}
    await asyncio.gather(*[each.call("score") for each in (one, two) for _ in range(10)])
    assert [(each.key, each.score) for each in (await two.getScores()).entries] == [
        (one.user.key, 11),
        (two.user.key, 10),
    ]
