import pytest

from reynard import ZoneExtension
from support.checks import oneZone, outline, refused

ROOMS = {
    "Hall": {"autoJoin": True, "maxUsers": 3},
    "Annex": {"autoJoin": True},
    "Cell": {"maxUsers": 1},
    "Vault": {"password": "sésame"},
    "Table": {"isGame": True, "maxUsers": 2, "maxSpectators": 1},
    "Limbo": {"isLimbo": True},
}


@pytest.fixture
def server(reynardServer):
    limits = {"maxJoinedRooms": 3, "maxOwnedRooms": 2, "maxRooms": 9}
    return reynardServer(oneZone({"main": ZoneExtension}, limits, rooms=ROOMS, allowCreateRoom=True))


def whereIs(server, name):
    return [room.name for room in server.zone().findUser(name).rooms]


def test_members_hear_of_arrivals_and_departures(server):
    ada, bob = server.join("Ada"), server.join("Bob")
    assert [user["name"] for user in bob.events("roomJoined")[0]["users"]] == ["Ada", "Bob"]
    bob.joinRoom("cell")
    assert [user["name"] for user in ada.events("userEntered") + ada.events("userLeft")] == ["Bob", "Bob"]
    assert outline(bob)[-3:] == ["roomLeft", "roomJoined", "ok"]
    assert bob.events("roomLeft") == [{"reason": "moved"}]


def test_join_me_fills_the_auto_join_rooms_in_order(server):
    clients = [server.join(name) for name in "abcd"]
    clients[0].joinMe()
    assert [whereIs(server, name) for name in "abcd"] == [["Hall"]] * 3 + [["Annex"]]


@pytest.mark.parametrize(
    ("room", "options", "code"),
    [
        ("Cell", {}, "roomFull"),
        ("Vault", {}, "wrongPassword"),
        ("Vault", {"password": "sesame"}, "wrongPassword"),
        ("Nowhere", {}, "noSuchRoom"),
        (999, {}, "noSuchRoom"),
        ("Hall", {}, "alreadyInRoom"),
        ("Annex", {"asSpectator": True}, "notGameRoom"),
    ],
)
def test_a_failed_move_leaves_the_user_where_they_were(server, room, options, code):
    server.login("Cy").joinRoom("Cell")
    ada, bob = server.join("Ada"), server.join("Bob")
    ada.clear()
    with refused(code):
        bob.joinRoom(room, **options)
    assert whereIs(server, "Bob") == ["Hall"]
    assert ada.received == []


def test_a_password_opens_the_room_and_is_never_sent(server):
    ada = server.login("Ada")
    assert ada.joinRoom("Vault", password="sésame")["hasPassword"]
    ada.request("getRoomList")
    assert "sésame" not in str(ada.received)


def test_a_user_may_be_in_several_rooms(server):
    ada = server.join("Ada")
    ada.joinRoom("Cell", leave=False)
    ada.joinRoom("Table", leave=False)
    with refused("tooManyRooms"):
        ada.joinRoom("Annex", leave=False)
    ada.joinRoom("Annex")
    assert whereIs(server, "Ada") == ["Hall", "Cell", "Annex"]
    ada.leaveRoom()
    ada.leaveRoom("Hall")
    assert whereIs(server, "Ada") == ["Cell"]
    with refused("notInRoom"):
        ada.leaveRoom("Hall")


def test_players_take_the_lowest_free_number_and_spectators_have_their_own_limit(server):
    ada, bob, cy, di = (server.login(name) for name in ("Ada", "Bob", "Cy", "Di"))
    ada.joinRoom("Table")
    bob.joinRoom("Table")
    cy.joinRoom("Table", asSpectator=True)
    for refusedRequest in (
        lambda: di.joinRoom("Table"),
        lambda: di.joinRoom("Table", asSpectator=True),
        lambda: cy.request("switchToPlayer"),
        lambda: ada.request("switchToSpectator"),
    ):
        with refused("roomFull"):
            refusedRequest()
    ada.close()
    assert cy.request("switchToPlayer")["playerId"] == 1
    assert bob.request("switchToSpectator")["isSpectator"]
    assert [(each["name"], each["playerId"]) for each in cy.events("userSwitched")] == [("Cy", 1), ("Bob", None)]
    table = server.zone().findRoom("Table")
    assert ([user.name for user in table.players], [user.name for user in table.spectators]) == (["Cy"], ["Bob"])


def test_limbo_has_chat_but_no_presence(server):
    ada, bob = server.login("Ada"), server.login("Bob")
    ada.joinRoom("Limbo")
    ada.clear()
    assert bob.joinRoom("Limbo")["userCount"] == 2
    assert [user["name"] for user in bob.events("roomJoined")[0]["users"]] == ["Bob"]
    bob.publicMessage("anyone?")
    bob.close()
    assert outline(ada) == ["publicMessage"]


def test_chat_reaches_the_room_or_the_recipient_alone(server):
    ada, bob, cy = server.join("Ada"), server.join("Bob"), server.login("Cy")
    ada.publicMessage("<i>hi</i>\n")
    ada.privateMessage("CY", "psst")
    heard = [[m["text"] for m in c.events("publicMessage") + c.events("privateMessage")] for c in (ada, bob, cy)]
    assert heard == [["<i>hi</i>\n"], ["<i>hi</i>\n"], ["psst"]]
    assert cy.events("privateMessage")[0]["user"] == ada.user
    with refused("notInRoom"):
        cy.request("publicMessage", {"text": "hi", "room": "Hall"})
    for text in (" ", "x" * 2001):
        with refused("badRequest"):
            ada.publicMessage(text)


def test_a_game_room_goes_when_it_empties_but_a_configured_one_stays(server):
    ada = server.login("Ada")
    ada.joinRoom(ada.request("createRoom", {"name": "Duel", "isGame": True})["id"])
    server.advance(1000)
    ada.joinRoom("Table")
    ada.leaveRoom()
    assert [room.name for room in server.zone().rooms] == list(ROOMS)


@pytest.mark.parametrize("ownerGoesFirst", [True, False])
def test_an_owned_room_goes_once_it_is_empty_and_its_owner_has_left(server, ownerGoesFirst):
    ada, bob = server.login("Ada"), server.login("Bob")
    ada.request("createRoom", {"name": "Den"})
    bob.joinRoom("Den")
    first, second = (ada.close, bob.leaveRoom) if ownerGoesFirst else (bob.leaveRoom, ada.close)
    first()
    server.advance(1000)
    assert server.zone().findRoom("Den")
    second()
    assert server.zone().findRoom("Den") is None


@pytest.mark.parametrize("isGame", [True, False])
def test_a_temporary_room_that_nobody_enters_goes_after_the_grace(server, isGame):
    server.login("Ada").request("createRoom", {"name": "Den", "isGame": isGame})
    server.advance(59)
    assert server.zone().findRoom("Den")
    server.advance(1)
    assert server.zone().findRoom("Den") is None


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"name": "HALL"}, "nameTaken"),
        ({"name": " "}, "badName"),
        ({"name": "a", "group": "\n"}, "badName"),
        ({"name": "a", "maxUsers": 0}, "badRequest"),
        ({"name": "a", "maxUsers": 1001}, "badRequest"),
        ({"name": "a", "isGame": True, "maxSpectators": -1}, "badRequest"),
        ({"name": "a", "pasword": "typo"}, "badRequest"),
        ({"name": "a", "extension": "os:system"}, "notAllowed"),
    ],
)
def test_a_bad_room_is_not_created(server, data, code):
    with refused(code):
        server.login().request("createRoom", data)
    assert server.zone().roomCount == len(ROOMS)


def test_rooms_are_limited_per_owner_and_per_zone(server):
    ada, bob = server.login("Ada"), server.login("Bob")
    ada.request("createRoom", {"name": "a"})
    ada.request("createRoom", {"name": "b"})
    with refused("tooManyRooms"):
        ada.request("createRoom", {"name": "c"})
    bob.request("createRoom", {"name": "c"})
    with refused("tooManyRooms"):
        bob.request("createRoom", {"name": "d"})


def test_clients_create_no_rooms_by_default(reynardServer):
    with refused("notAllowed"):
        reynardServer(oneZone()).login().request("createRoom", {"name": "Den"})


def test_the_first_free_room_is_the_oldest_open_one_of_its_group(server):
    api, zone = server.extension("main").api, server.zone()
    api.createRoom("locked", group="duels", password="x")
    first, second = (api.createRoom(name, group="duels", maxUsers=1) for name in ("first", "second"))
    ada, bob = server.login("Ada"), server.login("Bob")
    ada.joinRoom("first")
    assert zone.firstFreeRoom("duels") is second
    bob.joinRoom("second")
    assert zone.firstFreeRoom("duels") is None
    bob.close()
    ada.close()
    assert zone.firstFreeRoom("duels") is first
    api.destroyRoom(first)
    assert zone.firstFreeRoom("duels") is second
    assert zone.firstFreeRoom("unknown") is None


def test_a_join_can_name_the_one_room_to_leave(server):
    ada = server.join("Ada")
    ada.joinRoom("Annex", leave=False)
    ada.request("joinRoom", {"room": "Cell", "leave": server.zone().findRoom("Hall").id})
    assert whereIs(server, "Ada") == ["Annex", "Cell"]


def test_chat_carries_a_games_params_within_a_limit_and_finds_a_user_by_id(server):
    ada, bob = server.join("Ada"), server.join("Bob")
    ada.request("publicMessage", {"text": "Hi", "params": {"colour": 3}})
    ada.request("privateMessage", {"to": server.zone().findUser("Bob").id, "text": "Psst", "params": {"a": [1]}})
    with refused("tooLarge"):
        ada.request("publicMessage", {"text": "Hi", "params": {"a": "x" * 9000}})
    heard = bob.events("publicMessage") + bob.events("privateMessage")
    assert [each["params"] for each in heard] == [{"colour": 3}, {"a": [1]}]
