"""Match expressions, and what a 2X client must not learn or do through the requests that only it has."""

import pytest

from reynard import ClientRequest, Refusal, RoomExtension, ZoneExtension, command, event
from reynard.protocols.smartfox2 import searches
from reynard.protocols.smartfox2.expressions import Expression
from reynard.testing import checkReplay

VARIABLES = {"n": 3, "on": True, "text": "hello", "bag": [{"name": "key"}], "a.b": 1}
ANY_NAME = [[None, "${N}", 2, "!=", ""]]
HAS_SECRET = [[None, "secret", 1, "==", 7.0]]


@pytest.mark.parametrize(
    ("conditions", "matches"),
    [
        ([], True),
        ([[None, "n", 1, "==", 3.0], ["AND", "text", 2, "contains", "ell"], ["AND", "a.b", 1, "<", 2]], True),
        ([[None, "bag.0.name", 2, "endsWith", "ey"]], True),
        ([[None, "bag.1.name", 2, "!=", "key"]], False),
        ([[None, "on", 1, "==", 1.0]], False),
        ([[None, "missing", 0, "!=", True]], False),
        ([[None, "n", 1, ">", 2], ["OR", "n", 1, "<", 0], ["AND", "on", 0, "==", False]], True),
        ([["OR", "n", 1, "<", 0]], False),
    ],
)
def test_what_an_expression_matches(conditions, matches):
    assert Expression(conditions, {}).matches(VARIABLES.get) is matches


@pytest.mark.parametrize(
    "conditions",
    [
        HAS_SECRET * 17,
        [[None, "a" * 256, 0, "==", True]],
        [[None, "a." * 8, 0, "==", True]],
        [[None, "${X}", 0, "==", True]],
        [[None, "a", 0, "<", True]],
        [[None, "a", 2, "contains", 1]],
        [["XOR", "a", 0, "==", True]],
        [7],
    ],
)
def test_an_expression_that_is_too_large_or_malformed_is_refused(conditions):
    with pytest.raises(Refusal, match="badRequest"):
        Expression(conditions, {})


def hide(server, name, **options):
    """A native client in a room of their own. Both have a secret."""
    client = server.login(name)
    room = client.request("createRoom", {"name": name, "isGame": True, **options})
    client.request("joinRoom", {"room": room["id"], "password": options.get("password")})
    client.request("setRoomVariables", {"variables": {"secret": 7}})
    client.request("setUserVariables", {"variables": {"secret": 7}})
    return room["id"]


def test_a_search_for_rooms_shows_and_matches_only_what_the_asker_may_see(start):
    server, enter = start()
    unlisted = hide(server, "unlisted", isListed=False)
    hide(server, "guarded", password="pw")
    hide(server, "open")
    ann = enter("ann")
    assert ann.find(27, ANY_NAME) == {"Hall": [], "guarded": [], "open": ["secret"]}
    assert ann.find(27, HAS_SECRET) == {"open": ["secret"]}
    assert ann.ask(303, rl=[unlisted], me=HAS_SECRET)["ec"] == 41
    ann.ask(4, n="guarded", p="pw")
    assert ann.find(27, HAS_SECRET).keys() == {"guarded", "open"}


def test_what_a_zone_forbids_is_not_to_be_had_by_an_expression(start):
    assert start(forbid=["getRoomList"])[1]("ann").ask(27, e=ANY_NAME)["code"] == "notAllowed"
    server, enter = start(forbid=["findRooms", "invite"])
    hide(server, "open")
    ann, bob = enter("ann"), enter("bob")
    assert ann.ask(27, e=ANY_NAME)["code"] == ann.ask(300, iu=[bob.id])["code"] == "notAllowed"
    assert ann.ask(303, gl=["default"], me=HAS_SECRET)["ec"] == 41


@pytest.mark.parametrize("listUsers", [False, True])
def test_a_search_for_users_shows_and_matches_only_what_the_asker_may_see(start, listUsers):
    server, enter = start({"listUsers": listUsers})
    rooms = [hide(server, "unlisted", isListed=False), hide(server, "guarded", password="pw")]
    hide(server, "open")
    ann, seen = enter("ann"), {"open": ["secret"]} if listUsers else {}
    assert ann.find(28, ANY_NAME) == {"ann": [], **seen, **({"unlisted": [], "guarded": []} if listUsers else {})}
    for conditions in (HAS_SECRET, [[None, "${IAR}", 0, "==", True]], [[None, "${ISP}", 0, "==", True]]):
        assert ann.find(28, conditions) == seen
    assert ann.find(28, ANY_NAME, g="default") == seen
    assert [ann.find(28, ANY_NAME, r=room) for room in rooms] == [{}, {}]


def test_the_work_of_searches_is_bounded(start, monkeypatch):
    _, enter = start(rooms={f"Room {n}": {} for n in range(1000)})
    ann = enter("ann")
    answers = [ann.ask(27, e=HAS_SECRET * 16) for _ in range(4)]
    assert (answers[0], answers[-1]["code"]) == ({"fr": []}, "busy")
    monkeypatch.setattr(searches, "MAX_LOOK_UPS", 1000)
    assert enter("bob").ask(27, e=HAS_SECRET)["code"] == "tooLarge"


def test_invitations_cross_protocols_unless_they_are_to_no_room(start):
    server, enter = start()
    ann, bob, native = enter("ann"), enter("bob"), server.login("native")
    assert ann.ask(300, iu=[server.zone().findUser("native").id])["code"] == "notAllowed"
    ann.ask(300, iu=[bob.id], t=5)
    server.advance(6)
    assert [each["ri"] for id, each in ann.heard() if id == 301] == [255]
    ann.ask(302, n="Ranked", gpme=HAS_SECRET, ginp=[server.zone().findUser("native").id])
    (invitation,) = native.events("invitation")
    with pytest.raises(Refusal, match="notEligible"):
        native.request("answerInvitation", {"id": invitation["id"], "accept": True})
    native.request("setUserVariables", {"variables": {"secret": 7}})
    native.request("answerInvitation", {"id": invitation["id"], "accept": True})
    server.advance(0.1)
    assert [each["ri"] for id, each in ann.heard() if id == 301] == [0]


def test_only_a_moderator_kicks_and_nobody_else_speaks_as_one(start):
    _, enter = start()
    ann, bob = enter("ann"), enter("bob")
    for id, more in ((24, {}), (25, {}), (25, {"b": 1})):
        assert ann.ask(id, u=bob.id, m="Go", **more)["code"] == "notAllowed"
    assert bob.heard() == []


def test_a_name_that_fits_no_string_is_refused_and_not_repeated(start):
    assert start()[1]("ann").ask(16, g="x" * 40_000)["ec"] == 28


class Warden(ZoneExtension):
    @event
    def clientRequest(self, request: ClientRequest):
        raise Refusal("vetoed", f"{request.op} {sorted(request.data)}")


def test_extensions_can_refuse_these_requests_and_are_shown_no_password(start):
    _, enter = start(extensions={"warden": {"use": Warden}})
    ann = enter("ann")
    room = ann.ask(6, n="Den")["r"][0]
    assert ann.ask(9, r=room, p="pw")["ep"] == ["changeRoom []"]
    assert ann.ask(300, iu=[ann.id])["message"].startswith("invite ")
    assert ann.ask(27, e=[])["message"].startswith("findRooms ")


class Table(RoomExtension):
    durable = True

    @command
    def sign(self, user):
        return self.room.name


def test_a_recording_follows_a_new_name(start, tmp_path):
    server, enter = start(roomExtensions={"table": {"use": Table}}, record=True)
    ann = enter("ann")
    room = ann.ask(6, n="Den", xn="table", aj=True)["r"][0]
    ann.ask(8, r=room, n="Lair")
    assert ann.ask(13, c="sign", r=room) == {"value": "Lair"}
    server.close()
    checkReplay(*(tmp_path / "recordings").iterdir(), Table)


def test_a_guest_who_can_no_longer_reconnect_does_not_hold_their_name_for_a_waiting_room(start):
    server, enter = start(roomExtensions={"table": {"use": Table}})
    ann = enter("ann")
    ann.ask(6, n="Den", xn="table", ig=True, aj=True)
    ann.drop()
    server.advance(29)
    assert server.zone().findRoom("Den").isWaiting
    server.advance(2)
    assert server.zone().findUser("ann") is None


def test_a_durable_room_keeps_its_new_name_and_password(start):
    server, enter = start(roomExtensions={"table": {"use": Table}})
    ann = enter("ann")
    room = ann.ask(6, n="Den", xn="table")["r"][0]
    server.login("native").joinRoom(room)
    assert (ann.ask(8, r=room, n="Lair")["n"], ann.ask(9, r=room, p="pw")["p"]) == ("Lair", True)
    assert server.zone().findRoom("Den") is None
    server.restart()
    assert server.zone().findRoom("Lair").password == "pw"
