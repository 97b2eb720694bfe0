import re

import attrs
import pytest

from reynard import DisplayNameChanged, Match, Refusal, RoomExtension, User, ZoneExtension, command, event
from reynard.testing import checkReplay
from support.checks import oneZone, refused


@attrs.define
class Names:
    heard: list[str] = attrs.Factory(list)


class Party(RoomExtension[Names]):
    durable = True

    @event
    def displayNameChanged(self, change: DisplayNameChanged):
        self.state.heard.append(change.displayName)

    @command
    def openAnother(self, user: User):
        self.state.heard += self.room.code, self.room.displayName(user), self.api.createRoom(isListed=False).code

    def view(self, user: User):
        return {"code": self.room.code, "names": [self.room.displayName(each) for each in self.room.users]}


class Duel(RoomExtension[Names]):
    durable = True
    match = Match(minPlayers=2, maxPlayers=2, start="full", keepSeats=True)

    @command
    def resign(self, user: User):
        self.match.end()


class Host(ZoneExtension):
    @command
    def duel(self, user: User):
        return self.api.createRoom(isListed=False, lifetime="kept", extension=Duel).code

    @command
    def host(self, user: User, name: str = "", isListed: bool = False, keep: list[str] | None = None):
        room = self.api.createRoom(
            name, isListed=isListed, isGame=True, maxSpectators=2, lifetime="kept", extension=Party
        )
        self.api.setRoomVariables(room, {"kind": "party"})
        for key in keep or ():
            self.api.reserveSeat(room, key)
        return {"id": room.id, "code": room.code}

    @command
    def release(self, user: User, room: int):
        self.api.releaseSeat(self.zone.findRoom(room), user.key)

    @command
    async def survey(self, user: User):
        self.api.sendRoomList(user)
        self.api.sendRoomList(user, self.zone.rooms)
        found = await self.api.findRooms() + await self.api.findRooms({"kind": "party"})
        return [room.id for room in (*found, self.zone.firstFreeRoom()) if room]


@pytest.fixture
def server(reynardServer):
    features = {"variables": True, "accounts": True, "friends": True, "matchmaking": True}
    return reynardServer(
        oneZone({"main": Host}, {"maxWrongCodes": 3}, allowCreateRoom=True, moderation={"words": ["darn"]}, **features)
    )


def at(server, address):
    client = server.connect(address)
    client.login()
    return client


def refusalOf(action):
    with pytest.raises(Refusal) as caught:
        action()
    return caught.value.code, caught.value.message


def test_a_code_leads_in_however_it_is_typed(server):
    made = server.login("Ada").request("createRoom", {"isListed": False})
    code = made["code"]
    assert re.fullmatch("[A-HJKMNP-Z]{6}", code)
    for typed in (code, code.lower(), f" {code[:3]}-{code[3:]} "):
        assert server.login().joinRoom(code=typed)["id"] == made["id"]
    for wish in ({}, {"room": made["id"], "code": code}):
        with refused("badRequest"):
            server.login().joinRoom(**wish)


def test_an_outsider_is_shown_nothing(server):
    eve, ada = server.register("Eve"), server.register("Ada")
    eve.request("addFriend", {"name": "Ada"})
    ada.request("addFriend", {"name": "Eve"})
    eve.request("getRoomList", {"watch": True})
    made = ada.call("host", name="Secret")
    ada.joinRoom(code=made["code"])
    server.advance(1)
    assert eve.request("getRoomList")["rooms"] == eve.request("findRooms", {"where": {"kind": "party"}})["rooms"] == []
    assert eve.call("survey") == eve.getMyRooms() == []
    assert eve.request("locateFriend", {"name": "Ada"}) == []
    assert not any(word.encode() in frame for frame in eve.frames for word in ("Secret", made["code"]))
    assert eve.events("roomListChanged") == []


@pytest.mark.parametrize(
    ("op", "data"),
    [
        ("joinRoom", {}),
        ("leaveRoom", {}),
        ("publicMessage", {"text": "hi"}),
        ("setRoomVariables", {"variables": {"a": 1}}),
        ("setDisplayName", {"displayName": "Sam"}),
        ("changeRoom", {"isLocked": True}),
        ("announce", {"text": "hi"}),
    ],
)
def test_its_id_and_name_are_refused_like_those_of_no_room(server, op, data):
    made, eve = server.login("Ada").call("host", name="Secret"), server.register("Eve", "moderator")
    answers = {
        refusalOf(lambda room=room: eve.request(op, data | {"room": room})) for room in (made["id"], "Secret", 999)
    }
    assert answers == {("noSuchRoom", "There is no such room.")}


def test_it_does_not_take_up_its_name(server):
    ada = server.login("Ada")
    first, _, listed = (ada.call("host", name="Quiz", isListed=isListed) for isListed in (False, False, True))
    ada.joinRoom(code=first["code"])
    ada.request("publicMessage", {"text": "hi", "room": "quiz"})
    server.restart()
    assert [room.name for room in server.zone().rooms] == ["Quiz"] * 3
    assert server.login().joinRoom("Quiz")["id"] == listed["id"]


def test_a_user_who_guesses_is_stopped_and_nobody_else(server):
    code, eve = server.login("Ada").call("host")["code"], at(server, "203.0.113.1")
    for _ in range(3):
        with refused("noSuchRoom"):
            eve.joinRoom(code="AAAAAA")
    for typed in ("AAAAAA", code):
        with refused("tooManyAttempts"):
            eve.joinRoom(code=typed)
    at(server, "203.0.113.1").joinRoom(code=code)
    server.advance(300)
    eve.joinRoom(code=code)


def guess(server, address, times):
    for _ in range(times):
        guesser = at(server, address)
        with refused("noSuchRoom"):
            guesser.joinRoom(code="AAAAAA")
        guesser.close()


def test_an_address_that_guesses_reaches_only_its_own_rooms(server):
    teacher = at(server, "203.0.113.1")
    own, other = teacher.call("host")["code"], teacher.call("host")["code"]
    teacher.joinRoom(code=own)
    guess(server, "203.0.113.1", 30)
    eve = at(server, "203.0.113.1")
    for typed in (other, "AAAAAA", own):
        with refused("tooManyAttempts"):
            eve.joinRoom(code=typed)
    at(server, "203.0.113.1").joinRoom(code=own)
    at(server, "203.0.113.2").joinRoom(code=other)


@pytest.mark.parametrize("address", ["203.0.113.1", "127.0.0.1"])
def test_new_logins_give_no_endless_tries_at_the_rooms_of_ones_own_address(server, address):
    code = at(server, address).call("host")["code"]
    guess(server, address, 30)
    for _ in range(150):
        eve = at(server, address)
        for _ in range(2):
            with refused("tooManyAttempts"):
                eve.joinRoom(code="AAAAAA")
        eve.close()
    with refused("tooManyAttempts"):
        at(server, address).joinRoom(code=code)
    at(server, "198.51.100.7").joinRoom(code=code)
    server.advance(300)
    at(server, address).joinRoom(code=code)


def test_guessing_from_everywhere_tightens_the_limit_for_the_guessers_only(server):
    code = server.login("Ada").call("host")["code"]
    for number in range(10):
        guess(server, f"2001:db8:0:{number}::1", 30)
    with refused("tooManyAttempts"):
        at(server, "2001:db8:0:99::1").joinRoom(code=code)
    honest = at(server, "198.51.100.7")
    with refused("noSuchRoom"):
        honest.joinRoom(code="AAAAAA")
    honest.joinRoom(code=code)


def test_each_party_has_a_sam_and_only_one(server):
    ada, bob, cy = server.login("Ada"), server.login("Bob"), server.login("Cy")
    first, second = ada.call("host")["code"], ada.call("host")["code"]
    ada.joinRoom(code=first, displayName=" Sam ")
    bob.joinRoom(code=second, displayName="Sam")
    with refused("nameTaken"):
        bob.joinRoom(code=first, displayName="SAM")
    cy.joinRoom(code=first)
    assert (cy.state["names"], bob.state["names"]) == (["Sam", "Cy"], ["Sam"])
    assert [(user["name"], user["displayName"]) for user in cy.events("roomJoined")[0]["users"]] == [
        ("Ada", "Sam"),
        ("Cy", "Cy"),
    ]
    with refused("nameTaken"):
        ada.setDisplayName("cy")
    cy.setDisplayName("Max")
    ada.setDisplayName(None)
    assert cy.state["names"] == ["Ada", "Max"]
    assert [member["displayName"] for member in cy.events("displayNameChanged")] == ["Max", "Ada"]
    assert server.extension(first).state.heard == ["Max", "Ada"]
    server.login("sam").joinRoom(code=second)
    assert bob.state["names"] == ["Sam", "sam (2)"]


@pytest.mark.parametrize("name", ["darn", "", "x" * 51, "a\nb"])
def test_a_display_name_is_screened(server, name):
    ada = server.login("Ada")
    code = ada.call("host")["code"]
    with refused("badName"):
        ada.joinRoom(code=code, displayName=name)
    ada.joinRoom(code=code)
    with refused("badName"):
        ada.setDisplayName(name)


def test_the_code_and_the_names_survive_a_restart(server):
    ada, bob = server.login("Ada"), server.login("Bob")
    code = ada.call("host")["code"]
    ada.joinRoom(code=code, displayName="Sam")
    bob.joinRoom(code=code)
    bob.setDisplayName("Max")
    bob.request("switchToSpectator")
    server.restart()
    cy = server.login("Cy")
    assert cy.request("getRoomList")["rooms"] == []
    cy.joinRoom(code=code)
    assert cy.state == {"code": code, "names": ["Sam", "Max", "Cy"]}


def test_my_rooms_are_those_that_keep_my_seat_over_days(server):
    ada, bob = server.register("Ada"), server.login("Bob")
    ids = [bob.call("host", name=f"Game {n}", isListed=n == 1, keep=[ada.key])["id"] for n in range(3)]
    bob.call("host", keep=[bob.key])
    ada.joinRoom(ids[0], displayName="Sam")
    ada.close()
    server.restart()
    server.advance(3 * 86400)
    ada = server.login("Ada", password="password")
    page = ada.request("getMyRooms", {"limit": 2})
    rest = ada.request("getMyRooms", {"after": page["next"]})
    assert ([room["id"] for room in page["rooms"] + rest["rooms"]], rest["next"]) == (ids, None)
    assert page["rooms"][0]["variables"] == {"kind": "party"}
    ada.joinRoom(ids[0])
    assert ada.state["names"] == ["Sam"]
    ada.call("release", room=ids[2])
    assert [room["id"] for room in ada.getMyRooms()] == ids[:2]
    with refused("noSuchRoom"):
        ada.joinRoom(ids[2])


def test_a_match_that_keeps_my_seat_is_mine_until_it_ends(server):
    ada, bob = server.login("Ada"), server.login("Bob")
    code = ada.call("duel")
    id = ada.joinRoom(code=code, displayName="Sam")["id"]
    bob.joinRoom(code=code)
    ada.logout()
    bob.logout()
    server.restart()
    server.advance(3 * 86400)
    ada, bob = (server.login(guestToken=each.guestToken) for each in (ada, bob))
    assert [room["id"] for room in ada.getMyRooms() + bob.getMyRooms()] == [id, id]
    ada.joinRoom(id)
    assert ada.events("roomJoined")[0]["users"][0]["displayName"] == "Sam"
    ada.call("resign")
    assert bob.getMyRooms() == []


def test_a_replay_has_the_codes_and_the_names(reynardServer, tmp_path):
    server = reynardServer(oneZone({"main": Host}, variables=True, record=True), data=tmp_path)
    ada = server.login("Ada")
    ada.joinRoom(code=ada.call("host")["code"], displayName="Sam")
    ada.call("openAnother")
    ada.setDisplayName("Max")
    ada.call("openAnother")
    server.close()
    [recording] = tmp_path.rglob("*.replay")
    checkReplay(recording, Party)
