"""Every feature request, as each role, and with each feature off."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal
from reynard.core.requests import opName
from reynard.core.roles import ROLES
from reynard.features.plugins import handlersOf, installedFeatures
from reynard.testing import MemoryServer
from support.checks import oneZone, refused

REQUESTS = [kind for plugin in installedFeatures().values() for kind, _, _ in handlersOf(plugin)]
ZONE = {
    "accounts": {"profile": {"motto": "public"}},
    "variables": True,
    "friends": {"needsPermission": True},
    "ratings": True,
    "scores": True,
    "moderation": True,
    "matchmaking": {"games": {"duel": {"allowCreateGame": True}}},
    "parties": True,
    "allowCreateRoom": True,
}
# The request, and the lowest role that may make it. "Ada" is a user who owns the room, and has invited the caller.
TABLE = [
    ("changePassword", {"password": "password", "newPassword": "new password"}, "user"),
    ("registerGuest", {"password": "password"}, None),
    ("revokeToken", {}, "user"),
    ("getRouteToken", {}, "guest"),
    ("finger", {"name": "Ada"}, "guest"),
    ("setProfile", {"profile": {"motto": "Hi"}}, "user"),
    ("setRole", {"name": "Ada", "role": "moderator"}, "admin"),
    ("setRole", {"name": "Root", "role": "user"}, None),
    ("setUserVariables", {"variables": {"a": 1}}, "guest"),
    ("setRoomVariables", {"variables": {"a": 1}}, "guest"),
    ("objectMessage", {"object": 1}, "guest"),
    ("findRooms", {"where": {"a": 1}}, "guest"),
    ("getFriends", {}, "guest"),
    ("addFriend", {"name": "Ada"}, "user"),
    ("answerFriendRequest", {"name": "Ada", "accept": True}, "user"),
    ("removeFriend", {"name": "Ada"}, "user"),
    ("locateFriend", {"name": "Ada"}, "user"),
    ("setBlocked", {"name": "Ada"}, "guest"),
    ("setFriendVariables", {"variables": {"a": 1}}, "user"),
    ("quickJoin", {"game": "duel"}, "guest"),
    ("enterQueue", {"game": "duel"}, "guest"),
    ("leaveQueue", {}, "guest"),
    ("getQueue", {}, "guest"),
    ("createGame", {"game": "duel"}, "guest"),
    ("getGames", {"game": "duel"}, "guest"),
    ("getParty", {}, "guest"),
    ("inviteToParty", {"name": "Ada"}, "guest"),
    ("answerPartyInvitation", {"id": "none", "accept": False}, "guest"),
    ("leaveParty", {}, "guest"),
    ("kickFromParty", {"name": "Ada"}, "guest"),
    ("invite", {"name": "Mod"}, "guest"),
    ("answerInvitation", {"id": 1, "accept": False}, "guest"),
    ("changeRoom", {"isLocked": True}, "moderator"),
    ("kickFromRoom", {"name": "Ada"}, "moderator"),
    ("getRating", {}, "guest"),
    ("getLeaderboard", {}, "guest"),
    ("getScores", {}, "guest"),
    *(
        (op, {"name": name}, role)
        for op in ("kick", "ban", "mute")
        for name, role in (("Ada", "moderator"), ("Mod", "admin"), ("Root", None))
    ),
    ("ban", {"name": "Ada", "byAddress": True}, "moderator"),
    ("getSanctions", {}, "moderator"),
    ("liftSanction", {"id": "of Cy"}, "moderator"),
    ("liftSanction", {"id": "of Mod"}, "admin"),
    ("announce", {"text": "Hi"}, "moderator"),
    ("announce", {"text": "Hi", "everywhere": True}, "admin"),
]


def cast(server, role):
    """Gives the caller, everybody else, and the ids of two mutes."""
    others = [server.register(*each) for each in (("Ada",), ("Cy",), ("Mod", "moderator"), ("Root", "admin"))]
    ada, root = others[0], others[-1]
    caller = server.login("Caller") if role == "guest" else server.register("Caller", role)
    ada.joinRoom(ada.request("createRoom", {"name": "Den"})["id"])
    ada.request("invite", {"name": "Caller"})
    caller.joinRoom("Den")
    if role != "guest":
        ada.request("addFriend", {"name": "Caller"})
    ids = {f"of {name}": root.request("mute", {"name": name})["id"] for name in ("Cy", "Mod")}
    for client in others:
        client.clear()
    return caller, others, ids


def test_the_table_has_every_feature_request():
    assert {op for op, _, _ in TABLE} == {opName(kind) for kind in REQUESTS}


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize(("op", "data", "needs"), TABLE)
def test_a_request_works_from_its_role_up_and_otherwise_changes_nothing(start, op, data, needs, role):
    server = start(**ZONE)
    caller, others, ids = cast(server, role)
    if op == "kickFromParty":
        caller.inviteToParty("Ada")
    data = {**data, "id": ids[data["id"]]} if op == "liftSanction" else data
    before = server.store._version
    if (needs is not None and ROLES.index(role) >= ROLES.index(needs)) or (op, role) == ("registerGuest", "guest"):
        caller.request(op, data)
        assert "ok" in caller.received[-1]
    else:
        with refused("notRegistered" if needs == "user" else "notAllowed"):
            caller.request(op, data)
        assert (server.store._version, [client.received for client in others]) == (before, [[]] * 4)


@pytest.mark.parametrize("zone", [{}, dict.fromkeys(ZONE, False), {**ZONE, "forbid": [op for op, _, _ in TABLE]}])
def test_a_request_is_refused_where_it_is_off_or_forbidden_and_before_login(start, zone):
    server = start(**zone)
    client, stranger = server.join(), server.connect()
    before = server.store._version
    for op, data, _ in TABLE:
        # That one needs no feature.
        if op != "getRouteToken" or "forbid" in zone:
            with refused("notAllowed"):
                client.request(op, data)
        with refused("notLoggedIn"):
            stranger.request(op, data)
    assert server.store._version == before


VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 2**63, 1e308, "", "Ada", "Den", "duel", "\0/#", "ß" * 300]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["", "a", "motto"]), inner),
    max_leaves=3,
)


@settings(max_examples=60)
@given(st.data())
def test_no_value_in_any_field_causes_an_internal_error(data):
    valid = {op: fields for op, fields, _ in TABLE}
    with MemoryServer(oneZone(**ZONE)) as server:
        caller, _, _ = cast(server, "admin")
        for kind in data.draw(st.lists(st.sampled_from(list(REQUESTS)), min_size=10, max_size=25)):
            fields = data.draw(st.dictionaries(st.sampled_from(kind.__struct_fields__ or ["x"]), VALUES, max_size=2))
            try:
                caller.request(opName(kind), valid[opName(kind)] | fields)
            except Refusal as refusal:
                assert refusal.code != "internalError"
