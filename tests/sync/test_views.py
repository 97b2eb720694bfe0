import asyncio
import enum
from typing import Any

import attrs
import msgspec
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, command, event
from reynard.client.patches import applyPatch
from reynard.sync.diff import diff, unpack
from reynard.testing import MemoryServer, checkSecrecy
from support.checks import oneZone, outline, refused

KEYS = st.sampled_from(["a", "b", "", "/", "~", "~1", "-", "0", "é"])
SCALARS = st.none() | st.booleans() | st.integers(-2, 2) | st.sampled_from([1.0, 0.5, "", "x"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=6) | st.dictionaries(KEYS, inner), max_leaves=25)


def pack(value):
    return msgspec.msgpack.encode(value)


def spelt(value):
    """Tells 1 from 1.0 and True, which == does not."""
    return msgspec.json.encode(value, order="sorted")


@attrs.define
class Cards:
    public: Any = None
    hands: dict[str, Any] = attrs.Factory(dict)


class Table(RoomExtension[Cards]):
    def start(self):
        self.viewed = []

    @event
    async def userJoin(self, join):
        await asyncio.sleep(1)
        self.state.hands[join.user.key] = None

    @command
    def show(self, user, value):
        self.state.public = value
        self.api.broadcast("shown")

    @command
    def hold(self, user, value):
        self.state.hands[user.key] = value

    @command
    def look(self, user):
        pass

    @command
    async def halfway(self, user):
        self.state.public = "half"
        await asyncio.sleep(1)
        self.state.public = "whole"

    @command
    def regret(self, user):
        self.state.public = "kept"
        raise Refusal("no", "No.")

    def view(self, user):
        self.viewed.append(user.name)
        return {"public": self.state.public, "hand": self.state.hands[user.key]}


def seat(server, *names):
    clients = [server.join(name) for name in names]
    server.advance(len(names))
    for client in clients:
        client.clear()
    return clients


@settings(max_examples=400)
@given(VALUES, VALUES)
def test_a_patch_turns_any_value_into_any_other(old, new):
    assert spelt(applyPatch(old, diff(pack(old), pack(new)))) == spelt(new)


@settings(max_examples=400)
@given(st.lists(st.integers(0, 3), max_size=12), st.integers(0, 12), st.integers(0, 4), st.lists(st.integers(0, 3)))
def test_a_patch_follows_any_splice_or_slide_of_a_list(old, start, removed, added):
    for new in (old[:start] + added + old[start + removed :], old[removed:] + added):
        assert applyPatch(old, diff(pack(old), pack(new))) == new


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda items: items[500].update(x=-1), [{"op": "replace", "path": "/500/x", "value": -1}]),
        (lambda items: items.pop(3), [{"op": "remove", "path": "/3"}]),
        (lambda items: items.insert(0, 7), [{"op": "add", "path": "/0", "value": 7}]),
        (
            lambda items: (items.pop(0), items.append(7)),
            [{"op": "remove", "path": "/0"}, {"op": "add", "path": "/999", "value": 7}],
        ),
    ],
)
def test_a_small_change_to_a_large_view_makes_a_small_patch(change, expected):
    items = [{"x": number} for number in range(1000)]
    before = pack(items)
    change(items)
    assert diff(before, pack(items)) == expected


@pytest.mark.parametrize(
    ("position", "path", "value"),
    [
        ({"x": 3, "y": 4}, "/ann", {"x": 3, "y": 4}),
        ({"x": 1, "y": 4}, "/ann/y", 4),
        ({"y": 2, "x": 3}, "/ann", {"y": 2, "x": 3}),
    ],
)
def test_a_small_record_is_replaced_in_one_step_if_all_of_it_has_changed(position, path, value):
    assert diff(pack({"ann": {"x": 1, "y": 2}}), pack({"ann": position})) == [
        {"op": "replace", "path": path, "value": value}
    ]


def test_a_view_that_changes_throughout_is_replaced_whole():
    assert diff(pack([0] * 100), pack([1] * 100)) == [{"op": "replace", "path": "", "value": [1] * 100}]


def test_a_view_may_hold_any_data():
    class Suit(enum.Enum):
        hearts = "h"

    before, after = pack({1: Cards(), 2: ()}), pack({1: Cards(Suit.hearts), 3: {4}})
    assert applyPatch(unpack(before), diff(before, after)) == {"1": {"public": "h", "hands": {}}, "3": [4]}


STEPS = st.tuples(st.sampled_from(["show", "hold", "join", "leave", "drop", "resume"]), st.integers(0, 2), VALUES)


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=15), st.sampled_from([None, 2]), st.sampled_from([60, 10**6]))
def test_snapshot_and_patches_equal_the_view_whenever_one_joins(steps, rate, maxResumeBytes):
    rooms = {"Room": {"extension": {"use": type("Paced", (Table,), {"patchRate": rate})}}}
    with MemoryServer(oneZone(rooms=rooms, resumeGrace=1000, limits={"maxResumeBytes": maxResumeBytes})) as server:
        clients = [server.login() for _ in range(3)]
        for step, index, value in steps:
            client = clients[index]
            if step in ("drop", "resume"):
                getattr(client, step)()
            elif step in ("join", "leave"):
                client.send(f"{step}Room", {"room": "Room"})
            else:
                client.send("call", {"value": value}, cmd=step)
            server.advance(0.3)
        server.advance(30)
        for client in clients:
            client.resume()
            user = server.zone().userByKey(client.key)
            assert spelt(client.state) == spelt(server.extension().view(user) if user.room else None)


def dealing(server, secret):
    ada, bob = seat(server, "Ada", "Bob")
    ada.call("hold", value=secret)
    bob.call("show", value="move")
    seat(server, "Late")
    return ada


@settings(max_examples=30)
@given(VALUES, VALUES)
def test_games_that_differ_in_one_secret_send_the_same_bytes_to_everyone_else(first, second):
    assume(first != second)
    checkSecrecy(Table, dealing, first, second)


def test_the_secrecy_check_fails_if_the_secret_never_varies():
    with pytest.raises(ValueError, match="same for every secret"):
        checkSecrecy(Table, lambda server, secret: dealing(server, "AA"), "AA", "KK")


def test_the_secrecy_check_shows_a_leak():
    class Leaky(Table):
        def view(self, user):
            return {"sizes": [len(hand or "") for hand in self.state.hands.values()]}

    checkSecrecy(Leaky, dealing, "AA", "KK")
    with pytest.raises(AssertionError, match=r"(?s)reaches client 2 \(Bob\).*'AA'.*\"value\":2.*'AAA'.*\"value\":3"):
        checkSecrecy(Leaky, dealing, "AA", "AAA")


def test_the_secrecy_check_waits_for_a_patch_that_is_held_back():
    class Paced(Table):
        patchRate = 20

        def view(self, user):
            return self.state.hands

    def play(server, hand):
        holder, _ = server.join(), server.join()
        holder.call("hold", value=hand)
        return holder

    with pytest.raises(AssertionError, match="The secret reaches"):
        checkSecrecy(Paced, play, "AA", "KK")


@pytest.mark.parametrize("play", [lambda server, secret: server.join(), lambda server, secret: None])
def test_a_secrecy_check_that_could_not_fail_is_refused(play):
    with pytest.raises(ValueError, match=r"nothing has been checked|must return"):
        checkSecrecy(Table, play, 1, 2)


def test_the_view_waits_for_the_users_own_join_event(reynardServer):
    server = reynardServer(Table)
    (ada,) = seat(server, "Ada")
    ada.send("call", cmd="halfway")
    bob = server.join("Bob")
    server.advance(1.5)
    assert (ada.state["public"], bob.state) == ("whole", None)
    server.advance(1)
    assert bob.events("state") == [{"public": "whole", "hand": None}]
    assert "half" not in str(ada.received)


def test_a_patch_comes_before_the_turns_messages_and_its_answer(reynardServer):
    (ada,) = seat(reynardServer(Table), "Ada")
    ada.call("show", value=1)
    assert outline(ada) == ["patch", "shown", "ok"]


def test_a_test_can_wait_for_a_view(reynardServer):
    server = reynardServer(Table)
    ada = server.join()
    server.runUntil(lambda: ada.state is not None)
    assert ada.state == {"public": None, "hand": None}


def test_equal_views_are_encoded_once(reynardServer):
    ada, bob = seat(reynardServer(Table), "Ada", "Bob")
    ada.call("show", value=1)
    assert ada.frames[-3] is bob.frames[-2]
    assert b"patch" in bob.frames[-2]


def test_an_unchanged_room_computes_no_view(reynardServer):
    server = reynardServer(Table)
    (ada,) = seat(server, "Ada")
    server.extension().viewed.clear()
    ada.call("look")
    server.advance(100)
    assert (server.extension().viewed, outline(ada)) == ([], ["ok"])


def test_a_room_without_a_view_sends_no_state(reynardServer):
    class Silent(RoomExtension[Cards]):
        pass

    assert outline(reynardServer(Silent).join()) == ["ok", "roomJoined", "ok"]


def test_a_view_follows_the_members_and_the_clock(reynardServer):
    class Lobby(RoomExtension):
        @command
        def look(self, user):
            pass

        def view(self, user):
            return {"away": [each.isAway for each in self.room.users], "second": int(self.api.now()) % 10}

    server = reynardServer(Lobby)
    ada, bob = server.join(), server.join()
    bob.drop()
    assert ada.state == {"away": [False, True], "second": 0}
    server.advance(3)
    ada.call("look")
    assert ada.state["second"] == 3


def test_a_patch_rate_gathers_changes_and_loses_none(reynardServer):
    class Paced(Table):
        patchRate = 2

    server = reynardServer(Paced)
    (ada,) = seat(server, "Ada")
    for value in range(20):
        ada.call("show", value=value)
        server.advance(0.1)
    server.advance(1)
    assert [patch[0]["value"] for patch in ada.events("patch")] == [0, 4, 9, 14, 19]


def test_state_that_a_refused_turn_left_changed_is_shown_and_fails_the_test(reynardServer):
    server = reynardServer(Table)
    (ada,) = seat(server, "Ada")
    with refused("no"):
        ada.call("regret")
    assert ada.state["public"] == "kept"
    [complaint] = server.takeErrors()
    assert "regret changed self.state.public and then raised no" in str(complaint)


def test_a_failing_view_is_logged_and_harms_nobody_else(reynardServer, caplog):
    server = reynardServer(Table)
    ada, bob = seat(server, "Ada", "Bob")
    hands = server.extension().state.hands
    del hands[ada.key]
    bob.call("show", value=1)
    assert (ada.state["public"], bob.state["public"]) == (None, 1)
    assert [type(error) for error in server.takeErrors()] == [KeyError]
    assert "view of Table in zone 'test', room 'Room' failed" in caplog.text
    ada.call("hold", value=2)
    assert ada.state == {"public": 1, "hand": 2}
