"""No news is lost while a user moves between nodes or waits for a page of rooms."""

import asyncio
import itertools
import random
from contextlib import suppress
from functools import partial
from operator import itemgetter

import pytest

from reynard.client import Refusal
from reynard.sync.views import CROWD
from support.cluster import Cluster, eventually, refusalOf, running
from support.http import Admin
from support.processes import addAdmin, runReynard
from support.sockets import RawClient
from support.watching import watchedList

TICKET_SECONDS = 20


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, town):
    with Cluster(
        tmp_path_factory.mktemp("watching"), town, limits={"roomListInterval": 0.02}, lease=20, requestTimeout=10
    ) as running:
        addAdmin("Root", running.data)
        yield running


@pytest.fixture(scope="module")
def consoleToken(cluster):
    return Admin(cluster.nodes[0]).post("login", name="Root", password="password")["token"]


def watcherAt(node, group):
    watcher = RawClient(node)
    watcher.request("login", {"zone": "town"})
    watcher.request("getRoomList", {"group": group, "watch": True})
    return watcher


def askToMove(traveller, room):
    """Gives the id of the join, and the ticket."""
    join = traveller.send("joinRoom", {"room": room})
    outcome = traveller.readUntil(lambda message: message.get("event") == "transfer" or message.get("re") == join)
    assert "error" not in outcome
    return join, outcome["data"]["ticket"]


def setOut(traveller, room):
    """Gives what completes the move, up to the answer to the join."""
    join, ticket = askToMove(traveller, room)

    def arriveAt(node):
        moved = RawClient(node)
        if "ok" in moved.request("resume", {"resumeToken": ticket, "seen": 0}):
            moved.readUntil(lambda message: message.get("re") == join)
        return moved

    return arriveAt


def newsIn(messages, kind):
    news = [message["data"] for message in messages if message.get("event") == "roomListChanged"]
    return [room if kind == "removed" else (room["name"], room["userCount"]) for each in news for room in each[kind]]


@running
async def test_a_watcher_hears_what_has_changed_while_they_were_between_two_nodes(cluster):
    old, new = cluster.nodes
    near, far = [await cluster.login(node, "town") for node in cluster.nodes]
    (busy,) = await near.call("open", {"name": "Busy", "group": "gap"})
    (doomed,) = await far.call("open", {"name": "Doomed", "group": "gap"})
    (goal,) = await far.call("open", {"name": "Goal", "group": "other"})
    shown = await watchedList(far, "gap")
    await eventually(lambda: shown() == {"Busy": 0, "Doomed": 0})
    arriveAt = setOut(watcherAt(old, "gap"), goal)

    await near.joinRoom(busy)
    await near.call("open", {"name": "New", "group": "gap"})
    await far.call("close", {"room": doomed})
    await eventually(lambda: shown() == {"Busy": 1, "New": 0})
    moved = arriveAt(new)

    assert ("Busy", 1) in newsIn(moved.received, "changed") + newsIn(moved.received, "added")
    assert ("New", 0) in newsIn(moved.received, "added")
    assert newsIn(moved.received, "removed") == [doomed]


@running
async def test_an_account_hears_of_friends_its_role_and_announcements_from_between_two_nodes(cluster):
    old, new = cluster.nodes
    root = await cluster.login(old, "town", "Root", password="password")
    leaver = await cluster.register(old, "town", "Leaver")
    host = await cluster.login(new, "town")
    (goal,) = await host.call("open", {"name": "Visited"})
    traveller = RawClient(old)
    traveller.request("register", {"zone": "town", "nick": "Traveller", "password": "password"})
    await root.setRole("Traveller", "moderator")
    traveller.request("addFriend", {"name": "Leaver"})
    await root.announce("Before")
    arriveAt = setOut(traveller, goal)

    await leaver.logout()
    await root.setRole("Traveller", "user")
    await root.mute("Traveller")
    heard = host.nextEvent("announcement", where=lambda news: news["text"] == "Between")
    await root.announce("Between")
    await heard
    moved = arriveAt(new)

    events = [(message["event"], message["data"]) for message in moved.received if "event" in message]
    assert [name for name, _ in events] == ["friendChanged", "roleChanged", "muted", "announcement", "roomJoined"]
    friend, role, _, announcement, _ = (data for _, data in events)
    assert (friend["isOnline"], role["role"], announcement["text"]) == (False, "user", "Between")
    assert moved.received[0]["ok"]["user"]["role"] == "user"


class Traveller:
    """A user of the first node, who sets out for the last free seat of a room on the second."""

    @classmethod
    async def logIn(cls, cluster, name, op="login"):
        self, host = cls(), await cluster.login(cluster.nodes[1], "town")
        (self.goal,) = await host.call("open", {"name": f"For {name}"})
        await host.joinRoom(self.goal)
        self.client = RawClient(cluster.nodes[0])
        password = {"password": "password"} if op == "register" else {}
        user = self.client.request(op, {"zone": "town", "nick": name, **password})["ok"]["user"]
        self.name, self.id, self.key = itemgetter("name", "id", "key")(user)
        self._destination = cluster.nodes[1]
        return self

    def setOut(self):
        self.arrive = partial(setOut(self.client, self.goal), self._destination)
        return self


async def takeName(cluster, at, name):
    with suppress(Refusal):
        return await cluster.login(cluster.nodes[at], "town", name)


def heardBy(client, event):
    """Waits for at least one."""
    while not (heard := [message["data"] for message in client.received if message.get("event") == event]):
        client.readUntil(lambda message: message.get("event") == event)
    return heard


fromEitherNode = pytest.mark.parametrize("at", [0, 1], ids=["old", "new"])


@fromEitherNode
@running
async def test_private_messages_follow_a_user_between_two_nodes_unless_blocked(cluster, at):
    writer, pest = [await cluster.login(cluster.nodes[at], "town", f"{name}{at}") for name in ("Writer", "Pest")]
    reader = await Traveller.logIn(cluster, f"Reader{at}")
    assert "ok" in reader.client.request("setBlocked", {"name": pest.user.name, "isBlocked": True})
    reader.setOut()
    await writer.privateMessage(reader.name, "by name")
    await pest.privateMessage(reader.name, "boo")
    await writer.privateMessage(reader.id, "by id")
    moved = reader.arrive()
    assert [message["text"] for message in heardBy(moved, "privateMessage")] == ["by name", "by id"]

    moved.sendFrame(moved.encode({"id": 11, "op": "logout"}))
    moved.readUntil(lambda message: message.get("re") == 11)
    assert await refusalOf(writer.privateMessage(reader.name, "too late")) == "noSuchUser"


@fromEitherNode
@running
async def test_a_rating_follows_a_user_between_two_nodes(cluster, at):
    winner = await cluster.register(cluster.nodes[at], "town", f"Winner{at}")
    loser = (await Traveller.logIn(cluster, f"Loser{at}", "register")).setOut()
    rated = winner.nextEvent("ratingChanged")
    await winner.call("beat", {"key": loser.key})
    await rated
    # This takes the same way through Redis, so the rating has been sent before the user arrives.
    await winner.privateMessage(loser.name, "Well played")
    (news,) = heardBy(loser.arrive(), "ratingChanged")
    assert (news["key"], news["change"] < 0) == (loser.key, True)


@fromEitherNode
@pytest.mark.parametrize("by", ["moderator", "console", "ban"])
@running
async def test_a_kick_or_a_ban_catches_a_guest_between_two_nodes_and_leaves_nothing(cluster, consoleToken, at, by):
    root = await cluster.login(cluster.nodes[at], "town", "Root", password="password")
    consoles = [Admin(node, consoleToken) for node in cluster.nodes]
    rogue = await Traveller.logIn(cluster, f"Rogue{at}{by}")
    mute = await root.mute(rogue.name)
    rogue.client.readUntil(lambda message: message.get("event") == "muted")
    rogue.setOut()
    if by == "moderator":
        await root.kick(rogue.name, reason="Out")
    elif by == "console":
        consoles[at].post(f"zones/town/users/{rogue.id}/kick", reason="Out")
    else:
        ban = consoles[at].post("zones/town/sanctions", kind="ban", name=rogue.name, reason="Out")
        consoles[at].delete(f"zones/town/sanctions/{ban['id']}")

    await root.liftSanction(mute.id)

    def sanctioned():
        return [each["name"] for console in consoles for each in console.get("zones/town/sanctions")["sanctions"]]

    await eventually(lambda: rogue.name not in sanctioned())
    assert await refusalOf(root.privateMessage(rogue.name, "Anybody there?")) == "noSuchUser"
    await (await eventually(partial(takeName, cluster, at, rogue.name))).joinRoom(rogue.goal)
    # A ticket that had run out would give noSession.
    error = rogue.arrive().received[0]["error"]
    assert (error["code"], error["message"][-3:]) == ("banned" if by == "ban" else "kicked", "Out")


@fromEitherNode
@running
async def test_another_login_replaces_an_account_between_two_nodes(cluster, at):
    friend, news = await cluster.register(cluster.nodes[1 - at], "town", f"Fan{at}"), []
    first = await Traveller.logIn(cluster, f"Twice{at}", "register")
    await friend.addFriend(first.name)
    friend.on("friendChanged", lambda each: news.append(each["isOnline"]))
    first.setOut()
    second = await cluster.login(cluster.nodes[at], "town", first.name, password="password")
    await second.privateMessage(friend.user.name, "Back again")
    assert first.arrive().received[0]["error"]["code"] == "replaced"
    await eventually(lambda: news[-2:] == [False, True])


@fromEitherNode
@running
async def test_an_invitation_to_a_user_between_two_nodes_is_cancelled_at_once(cluster, at):
    host = await cluster.login(cluster.nodes[at], "town")
    room = await host.joinRoom((await host.createRoom(f"Party {at}")).id)
    guest = (await Traveller.logIn(cluster, f"Invited{at}")).setOut()
    ended = host.nextEvent("invitationEnded")
    await room.invite(guest.name)
    assert (await ended)["outcome"] == "cancelled"


@running
async def test_a_name_is_free_at_once_when_its_user_comes_back_and_logs_out(cluster):
    near, far = [await cluster.login(node, "town") for node in cluster.nodes]
    rover = await cluster.login(cluster.nodes[0], "town", "Rover")
    for host in (far, near):
        await rover.joinRoom(*await host.call("open", {"name": "Round trip"}))
    await rover.logout()
    assert (await cluster.login(cluster.nodes[0], "town", "Rover")).user.name == "Rover"


@fromEitherNode
@running
async def test_a_name_is_free_at_once_when_its_user_logs_out_before_the_new_node_has_entered_them(cluster, at):
    hasty = await Traveller.logIn(cluster, f"Hasty{at}")
    _, ticket = askToMove(hasty.client, hasty.goal)
    moved = RawClient(cluster.nodes[1])
    resume = {"id": 9, "op": "resume", "data": {"resumeToken": ticket, "seen": 0}}
    for request in (resume, {"id": 10, "op": "logout"}):
        moved.protocol.send_text(moved.encode(request).encode())
    moved.flush()
    assert "ok" in moved.readUntil(lambda message: message.get("re") == 10)
    await eventually(partial(takeName, cluster, at, hasty.name), seconds=TICKET_SECONDS / 2)


@running
async def test_a_reload_takes_up_the_role_of_somebody_who_is_between_two_nodes(cluster):
    old, new = cluster.nodes
    root = await cluster.login(new, "town", "Root", password="password")
    (goal,) = await root.call("open", {"name": "Court"})
    witness, traveller = await cluster.register(new, "town", "Witness"), RawClient(old)
    traveller.request("register", {"zone": "town", "nick": "Promoted", "password": "password"})
    for name in ("Promoted", "Witness"):
        runReynard("user", "role", name, "moderator", "--data", cluster.data).check_returncode()
    arriveAt = setOut(traveller, goal)
    new.reload()
    await eventually(lambda: witness.user.role == "moderator")
    assert arriveAt(new).received[0]["ok"]["user"]["role"] == "moderator"


@running
async def test_a_guests_mute_that_is_lifted_between_two_nodes_stays_lifted(cluster):
    old, new = cluster.nodes
    root = await cluster.login(new, "town", "Root", password="password")
    (goal,) = await root.call("open", {"name": "Pardon"})
    traveller = RawClient(old)
    traveller.request("login", {"zone": "town", "nick": "Pardoned"})
    mute = await root.mute("Pardoned")
    traveller.readUntil(lambda message: message.get("event") == "muted")
    arriveAt = setOut(traveller, goal)
    await root.liftSanction(mute.id)
    moved = arriveAt(new)
    moved.sendFrame(moved.encode({"id": 10, "op": "publicMessage", "data": {"text": "Thanks"}}))
    assert "error" not in moved.readUntil(lambda message: message.get("re") == 10)


@running
async def test_a_change_that_is_undone_at_once_reaches_other_nodes_since_a_mover_may_have_seen_it(cluster):
    near, far = [await cluster.login(node, "town") for node in cluster.nodes]
    shown = await watchedList(far, "undone")
    (room,) = await near.call("open", {"name": "Blinking", "group": "undone"})
    await eventually(shown)
    changed, removed = (far.nextEvent("roomListChanged", where=itemgetter(kind)) for kind in ("changed", "removed"))
    brief = await near.call("blink", {"room": room})
    async with asyncio.timeout(20):
        assert ([each["id"] for each in (await changed)["changed"]], (await removed)["removed"]) == ([room], [brief])


@pytest.mark.parametrize("staysSubscribed", [True, False])
def test_a_copy_that_was_gathered_for_an_earlier_watcher_is_not_told_once_outdated(tmp_path, town, staysSubscribed):
    @running
    async def move(cluster):
        near, first, second = [await cluster.login(cluster.nodes[index], "town") for index in (0, 1, 1)]
        (room,) = await first.call("open", {"name": "Filling", "group": "outdated"})
        (goal,) = await first.call("open", {"name": "Goal", "group": "other"})

        async def isListedWith(count):
            return [each.userCount for each in (await near.getRoomList(group="outdated")).rooms] == [count]

        await near.getRoomList(group="other", watch=staysSubscribed)
        await near.getRoomList(group="outdated", watch=True)
        await first.joinRoom(room)
        await eventually(lambda: isListedWith(1))
        await near.getRoomList(group="outdated", watch=False)
        await eventually(lambda: cluster.redis.client.pubsub_numsub("reynard:0:rooms:town")[0][1] == staysSubscribed)
        await second.joinRoom(room)
        await eventually(lambda: isListedWith(2))
        setOut(watcher := watcherAt(cluster.nodes[0], "outdated"), goal)
        assert ("Filling", 1) not in newsIn(watcher.received, "added") + newsIn(watcher.received, "changed")

    with Cluster(tmp_path, town, limits={"roomListInterval": 600}, lease=10) as cluster:
        move(cluster)


def test_a_watcher_hears_what_the_old_node_has_gathered_before_they_leave_it(tmp_path, town):
    @running
    async def move(cluster):
        near, far = [await cluster.login(node, "town") for node in cluster.nodes]
        (goal,) = await far.call("open", {"name": "Goal", "group": "other"})
        await near.getRoomList(watch=True)
        watcher = watcherAt(cluster.nodes[0], "gathered")
        await near.call("open", {"name": "Near", "group": "gathered"})
        # So many that the last room is not in the directory yet when the watcher moves.
        await far.call("open", {"name": "Unwatched", "group": "other", "count": 4000})
        await far.call("open", {"name": "Far", "group": "gathered"})
        setOut(watcher, goal)
        assert sorted(newsIn(watcher.received, "added")) == [("Far", 0), ("Near", 0)]

    with Cluster(tmp_path, town, limits={"roomListInterval": 600}, lease=60, requestTimeout=20) as cluster:
        move(cluster)


@running
async def test_somebody_who_moves_during_a_burst_in_a_crowded_room_hears_everything_once_and_in_order(cluster):
    near, far = cluster.nodes
    crowd, host = [await cluster.login(near, "town") for _ in range(CROWD + 2)], await cluster.login(far, "town")
    table = await crowd[0].createRoom("Crowded", maxUsers=len(crowd), extension="table")
    rooms = [await client.joinRoom(table.id) for client in crowd]
    [away] = await host.call("open", {"name": "Away from the crowd"})
    mover, heard = crowd[-1], []
    mover.onMessage("moved", heard.append)

    async def keepMoving(room, name):
        answers = []
        while mover.room is None or mover.room.id != away:
            answers += await asyncio.gather(
                *[room.call("move", {"text": f"{name} {len(answers) + n}"}) for n in (0, 1)]
            )
        return answers

    *answers, own, arrived = await asyncio.gather(
        *[keepMoving(room, at) for at, room in enumerate(rooms[:-1])],
        rooms[-1].call("move", {"text": "own"}),
        mover.joinRoom(away),
    )
    moves = (await rooms[0].call("read"))["moves"]
    assert sorted(itertools.chain([own], *answers)) == list(range(1, len(moves) + 1))
    assert heard == moves[: len(heard)] and len(heard) >= own
    assert rooms[-1].state == {"moves": len(heard)}
    assert (arrived.id, await mover.call("pid")) == (away, await host.call("pid"))
    await eventually(lambda: all(room.state == {"moves": len(moves)} for room in rooms[:-1]))


@running
async def test_news_does_not_overtake_a_page_that_may_be_older(cluster):
    witness = await cluster.login(cluster.nodes[0], "town")
    shown = await watchedList(witness, "paged")
    watcher = watcherAt(cluster.nodes[0], "paged")
    earlier = len(watcher.received)
    # Scripts count as writes, so the page waits.
    cluster.redis.client.client_pause(20_000, all=False)
    try:
        page = watcher.send("getRoomList", {"group": "paged"})
        await eventually(lambda: cluster.redis.client.info("clients")["blocked_clients"])
        await witness.call("open", {"name": "Meanwhile", "group": "paged"})
        await eventually(shown)
    finally:
        cluster.redis.client.client_unpause()
    watcher.readUntil(lambda message: message.get("event") == "roomListChanged")
    assert [message.get("re", message.get("event")) for message in watcher.received[earlier:]] == [
        page,
        "roomListChanged",
    ]


@running
async def test_watchers_who_keep_moving_end_up_with_the_true_list(cluster):
    hosts = [await cluster.login(node, "town") for node in cluster.nodes]
    rooms = {
        name: (await host.call("open", {"name": name, "group": "crowd"}))[0]
        for side, host in zip("AB", hosts, strict=True)
        for name in (f"{side}{number}" for number in range(8))
    }
    movers = [await cluster.login(node, "town") for node in cluster.nodes * 3]
    lists = [await watchedList(mover, "crowd") for mover in movers]
    chance = random.Random(1)
    for _ in range(8):
        goals = chance.sample(
            [name for name in rooms if all(name != getattr(each.room, "name", 0) for each in movers)], 6
        )
        await asyncio.gather(*[mover.joinRoom(rooms[goal]) for mover, goal in zip(movers, goals, strict=True)])
        truth = {name: goals.count(name) for name in rooms}
        await eventually(lambda truth=truth: all(shown() == truth for shown in lists), 10)
