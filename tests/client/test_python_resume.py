"""Views and reconnecting in the Python client. Ada goes through the proxy; Bob, who is direct, is the witness."""

import asyncio
import functools
import json
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from reynard.client import connect
from support.checks import refused

DOCUMENTS = json.loads(Path(__file__).with_name("documents.json").read_text("utf-8"))


def run(test):
    @functools.wraps(test)
    def blocking(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 90))

    return blocking


@asynccontextmanager
async def seated(place, nick, **options):
    async with connect(place.url, **options) as client:
        await client.login("archive", nick)
        room = await client.joinMe()
        await room.untilState()
        yield client, room


async def reach(client, status):
    if client.status != status:
        await client.nextEvent("statusChanged", where=lambda new: new == status)


async def goAway(proxy, client):
    proxy.block()
    await reach(client, "reconnecting")


async def begin(coroutine):
    """Runs a request as far as its writing or queuing."""
    task = asyncio.create_task(coroutine)
    await asyncio.sleep(0)
    return task


def record(subscribe, *arguments):
    heard = []
    subscribe(*arguments, heard.append)
    return heard


@pytest.mark.parametrize("msgpack", [False, True])
@run
async def test_the_mirror_equals_the_view_and_earlier_values_stay_as_they_were(arena, msgpack):
    async with seated(arena, "Ada", msgpack=msgpack) as (_, room):
        views = record(room.onState)
        for document in DOCUMENTS:
            await room.call("show", [json.dumps(document)])
            assert room.state == {"you": "Ada", "entries": [], "document": document}
        assert [view["document"] for view in views] == [None, *DOCUMENTS]


@run
async def test_a_listener_at_a_path_hears_the_present_value_and_then_only_changes(arena):
    async with seated(arena, "Ada") as (_, room):
        paths = ["/you", "/document/a", "/document/a~1b", "/document/list/1/x"]
        heard = [record(room.onState, path) for path in paths]
        room.onState(lambda view: 1 / 0)
        stopped = []
        room.onState("/document", stopped.append)()
        for document in DOCUMENTS:
            await room.call("show", [json.dumps(document)])
        expected = [["Ada"], [None, 1, True, None], [None, 1, 2, None], [None, [], ["🦊"], None]]
        assert (heard, stopped) == (expected, [None])
        with pytest.raises(ValueError, match="slash"):
            room.onState("you", print)

        never = room.untilState(lambda view: view["entries"])
        await room.leave()
        with refused("notInRoom"):
            await never


@pytest.mark.parametrize("msgpack", [False, True])
@run
async def test_missed_messages_come_once_and_in_order_through_drop_after_drop(arena, proxy, msgpack):
    async with seated(proxy, "Ada", msgpack=msgpack) as (ada, room), seated(arena, "Bob") as (_, witness):
        entered, statuses = record(room.onMessage, "entered"), record(ada.on, "statusChanged")
        resets = record(ada.on, "reset")
        for turn in "abc":
            away, back = witness.nextEvent("userAway"), witness.nextEvent("userBack")
            await ada.request("ping")
            proxy.blackHole("toClient")
            await witness.call("enter", [f"{turn}1"])
            await goAway(proxy, ada)
            await away
            assert witness.users[ada.user.id].isAway
            await witness.call("enter", [f"{turn}2"])
            proxy.unblock()
            await room.call("enter", [f"{turn}3"])
            await back
            assert not witness.users[ada.user.id].isAway
        assert entered == room.state["entries"] == [turn + step for turn in "abc" for step in "123"]
        assert (ada.room, resets, statuses) == (room, [], ["reconnecting", "connected"] * 3)


@run
async def test_a_drop_in_mid_call_applies_it_once_whichever_half_was_lost(arena, proxy):
    async with seated(proxy, "Ada") as (_, room), seated(arena, "Bob") as (_, witness):
        proxy.blackHole("toClient")
        await room.send("enter", ["sent"])
        answerLost = await begin(room.call("enter", ["answer lost"]))
        await witness.untilState(lambda view: len(view["entries"]) == 2)
        proxy.blackHole("toServer")
        arguments = ["request lost"]
        requestLost = await begin(room.call("enter", arguments))
        arguments[0] = "changed afterwards"
        proxy.cut()
        assert [await answerLost, await requestLost, await room.call("enter", ["last"])] == [2, 3, 4]
        assert room.state["entries"] == ["sent", "answer lost", "request lost", "last"]


@pytest.mark.parametrize("overflow", [False, True])
@run
async def test_the_answer_to_a_resume_may_be_lost_too(arena, proxy, overflow):
    async with seated(proxy, "Ada") as (ada, room), seated(arena, "Bob") as (_, witness):
        resets = record(ada.on, "reset")
        await goAway(proxy, ada)
        await witness.call("enter", ["missed"])
        if overflow:
            await witness.call("flood")
        proxy.cutAt("lastRequest")
        proxy.unblock()
        await room.call("enter", ["queued"])
        assert (room.state["entries"], len(resets)) == (["missed", "queued"], overflow)


@run
async def test_a_silent_connection_is_noticed_and_replaced(proxy):
    async with seated(proxy, "Ada", heartbeatInterval=2) as (_, room):
        proxy.blackHole()
        assert await room.call("enter", ["once"]) == 1


@run
async def test_the_queue_is_bounded_keeps_its_order_and_drops_what_was_cancelled(proxy):
    async with seated(proxy, "Ada", maxQueuedRequests=3) as (ada, room):
        await goAway(proxy, ada)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(room.call("enter", ["cancelled"]), 0.01)
        first = await begin(room.call("enter", ["one"]))
        await room.send("enter", ["two"])
        third = await begin(room.call("enter", ["three"]))
        with refused("busy"):
            await room.call("enter", ["four"])
        proxy.unblock()
        assert (await first, await third, room.state["entries"]) == (1, 3, ["one", "two", "three"])


@run
async def test_an_overflow_resets_the_same_room_object_and_renews_watches(arena, proxy):
    async with seated(proxy, "Ada") as (ada, room), seated(arena, "Bob") as (bob, witness):
        for group, watch in ("dens", True), ("nests", True), ("nests", False):
            await ada.getRoomList(group=group, watch=watch)
        entries, names = record(room.onState, "/entries"), record(room.onState, "/you")
        joins, reset = record(ada.on, "roomJoined"), room.nextEvent("reset")
        proxy.blackHole("toClient")
        inFlight = await begin(room.call("enter", ["in flight"]))
        await witness.untilState(lambda view: view["entries"])
        await goAway(proxy, ada)
        await witness.call("flood")
        await witness.leave()
        queued = await begin(room.call("enter", ["queued"]))
        proxy.unblock()

        await reset
        assert (ada.status, ada.room, list(room.users), joins) == ("connected", room, [ada.user.id], [])
        with refused("outcomeUnknown"):
            await inFlight
        assert await queued == 2
        assert (entries[-1], names) == (["in flight", "queued"], ["Ada"])

        await ada.getRoomList()
        changes = ada.nextEvent("roomListChanged")
        await bob.createRoom("Nest", group="nests")
        await bob.createRoom("Den", group="dens")
        assert [each["name"] for each in (await changes)["added"]] == ["Den"]

        # Counting has started afresh at both ends.
        resets, entered = record(ada.on, "reset"), record(room.onMessage, "entered")
        await goAway(proxy, ada)
        proxy.unblock()
        await room.call("enter", ["later"])
        assert (resets, entered) == ([], ["later"])


@pytest.mark.parametrize("ending", ["stop", "kill"])
@run
async def test_a_durable_room_rides_out_a_restart_and_the_others_are_left(arena, ending):
    async with seated(arena, "Ada") as (ada, room), connect(arena.url) as bob:
        await bob.login("arena", "Bob")
        porch = await ada.joinRoom("Porch", leave=False)
        user, left = ada.user, porch.nextEvent("roomLeft")
        await room.call("enter", ["before"])
        await asyncio.to_thread(getattr(arena, ending))
        await reach(ada, "reconnecting")
        queued = await begin(room.call("enter", ["during"]))
        await asyncio.to_thread(arena.start)
        assert (await queued, room.state["entries"]) == (2, ["before", "during"])
        assert (ada.user, list(ada.rooms.values()), await left) == (user, [room], {"reason": "reset"})
        await reach(bob, "closed")
        assert bob.closeReason.code == "noSession"


@run
async def test_a_client_that_is_taken_over_does_not_fight_back(arena):
    async with connect(arena.url) as first, connect(arena.url) as second:
        token = (await first.request("login", {"zone": "archive"}))["resumeToken"]
        statuses = record(first.on, "statusChanged")
        await second.request("resume", {"resumeToken": token})
        await reach(first, "closed")
        assert (statuses, first.closeReason.code) == (["closed"], "takenOver")


@run
async def test_a_client_gives_up_after_its_time(proxy):
    async with seated(proxy, "Ada", reconnectTimeout=0.5) as (ada, room):
        await goAway(proxy, ada)
        with refused("connectionClosed"):
            await room.call("enter", ["never"])
        assert (ada.status, ada.closeReason.code, room.joined) == ("closed", "reconnectTimeout", False)


@run
async def test_there_is_no_reconnecting_without_a_login_or_after_an_oversized_message(proxy):
    async with connect(proxy.url) as stranger, seated(proxy, "Ada") as (ada, room):
        with refused("connectionClosed"):
            await room.call("enter", ["x" * 70_000])
        assert ada.closeReason.message == "A message was too large."
        await stranger.login("archive")
        await stranger.logout()
        proxy.cut()
        assert await stranger.nextEvent("statusChanged") == "closed"


@run
async def test_closing_while_away_fails_the_queue_and_leaves_no_task_behind(proxy):
    before = asyncio.all_tasks()
    async with seated(proxy, "Ada") as (ada, room):
        await goAway(proxy, ada)
        queued = await begin(room.call("enter", ["never"]))
    with refused("connectionClosed"):
        await queued
    assert (ada.status, ada.closeReason, asyncio.all_tasks()) == ("closed", None, before)
