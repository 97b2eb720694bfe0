import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, command, event
from reynard.config import ConfigError
from reynard.testing import MemoryServer, checkReplay
from support.checks import oneZone, outline, refused

ROOMS = {
    "Hall": {"autoJoin": True, "variables": {"map": "harbour", "topic": {"value": "hello", "isPrivate": False}}},
    "Yard": {},
    "Limbo": {"isLimbo": True},
}
CONFIGURED = {"map": "harbour", "topic": "hello"}


@pytest.fixture
def server(start):
    return start(variables=True, rooms=ROOMS, allowCreateRoom=True)


@pytest.fixture
def pair(server):
    clients = server.join("Ada"), server.join("Bob")
    for client in clients:
        client.clear()
    return clients


def write(client, variables, **options):
    client.request("setRoomVariables", {"variables": variables, **options})


def hall(server):
    return server.zone().findRoom("Hall").variables


def test_user_variables_reach_the_room_once_and_those_who_come_later(server, pair):
    ada, bob = pair
    inLimbo = server.login()
    for client in (ada, bob):
        client.joinRoom("Yard", leave=False)
    for client in (ada, inLimbo):
        client.joinRoom("Limbo", leave=False)
    for variables in ({"colour": "red", "hat": [1]}, {"colour": "red", "hat": None}, {"colour": "red"}):
        ada.request("setUserVariables", {"variables": variables})
    changes = [{"colour": "red", "hat": [1]}, {"hat": None}]
    assert ada.events("userVariables") == bob.events("userVariables") == [{"user": 1, "changes": c} for c in changes]
    assert inLimbo.events("userVariables") == []
    assert server.join().events("roomJoined")[0]["users"][0]["variables"] == {"colour": "red"}


def test_a_write_takes_a_variable_over_and_it_goes_when_its_owner_leaves(server, pair):
    ada, bob = pair
    write(ada, {"a": 1, "b": 1})
    write(bob, {"b": True})
    ada.leaveRoom()
    assert [each["changes"] for each in bob.events("roomVariables")] == [{"a": 1, "b": 1}, {"b": True}, {"a": None}]
    assert server.join().events("roomJoined")[0]["variables"] == {**CONFIGURED, "b": True}


def test_a_persistent_variable_goes_when_its_owner_leaves_the_zone(server, pair):
    ada, _ = pair
    write(ada, {"flag": 1}, isPersistent=True)
    ada.joinRoom("Yard")
    ada.drop()
    assert "flag" in hall(server)
    server.advance(30)
    assert hall(server) == CONFIGURED


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        *(({name: value}, "notAllowed") for name in ("mine", "map") for value in (2, None)),
        ({"topic": None}, "notAllowed"),
        ({"": 1}, "badName"),
        ({"x" * 51: 1}, "badName"),
        ({"big": "x" * 8192}, "tooLarge"),
        ({"bigAsJson": "\1" * 1400}, "tooLarge"),
        ({str(number): 1 for number in range(48)}, "tooLarge"),
    ],
)
def test_a_refused_write_changes_nothing(server, pair, variables, code):
    ada, bob = pair
    write(ada, {"mine": 1}, isPrivate=True)
    with refused(code):
        write(bob, {"innocent": 1, **variables})
    assert hall(server) == {**CONFIGURED, "mine": 1}


def test_an_open_variable_of_the_server_can_be_written_but_stays_the_servers(server, pair):
    ada, bob = pair
    write(ada, {"topic": "Ada's"}, isPrivate=True)
    write(bob, {"topic": "Bob's"})
    bob.close()
    assert hall(server)["topic"] == "Bob's"


def test_an_outsider_can_write_nothing(server):
    for op, data in (("setRoomVariables", {"variables": {"a": 1}}), ("objectMessage", {"object": 1})):
        with refused("notInRoom"):
            server.login().request(op, {**data, "room": "Hall"})


def test_an_object_goes_to_the_others_or_to_the_chosen(server, pair):
    ada, bob = pair
    cy, outsider = server.join("Cy"), server.login("Out")
    ada.request("objectMessage", {"object": {"x": 1}})
    ada.request("objectMessage", {"object": 2, "to": ["cy", cy.user["id"]]})
    for code, data in (("noSuchUser", {"to": ["Bob", "Out"]}), ("tooLarge", {"object": "x" * 9000})):
        with refused(code):
            ada.request("objectMessage", {"object": 3, **data})
    got = [[each["object"] for each in client.events("objectMessage")] for client in (ada, bob, cy, outsider)]
    assert got == [[], [{"x": 1}], [{"x": 1}, 2], []]


def test_rooms_are_found_by_their_variables_in_pages(server):
    for number in range(6):
        owner = server.login()
        owner.request("createRoom", {"name": f"R{number}", "maxUsers": 1 if number == 2 else 5})
        owner.joinRoom(f"R{number}")
        write(owner, {"mode": "ctf", "level": [1, True][number % 2]})

    def find(**query):
        page = owner.request("findRooms", query)
        return [room["name"] for room in page["rooms"]], page["next"]

    names, after = find(where={"mode": "ctf", "level": 1}, limit=2)
    assert (names, find(where={"mode": "ctf", "level": 1}, after=after)) == (["R0", "R2"], (["R4"], None))
    assert find(where={"level": 1.0}, hasSpace=True)[0] == ["R0", "R4"]
    owner.close()
    assert server.login().request("findRooms", {"where": {"level": True}})["rooms"][-1]["name"] == "R3"
    for where in ({}, {"level": [1]}, {"level": None}):
        with refused("badRequest"):
            server.login().request("findRooms", {"where": where})


def test_coming_and_going_cannot_bury_a_room_in_one_users_variables(server, pair):
    ada, bob = pair
    bob.request("setUserVariables", {"variables": {"large": "x" * 8000}})
    joins = [(bob.send("leaveRoom"), bob.send("joinRoom", {"room": "Hall"}))[1] for _ in range(400)]
    server.advance(0)
    assert joins[-1].answers[0]["error"]["code"] == "busy"
    assert sum(map(len, ada.frames)) < 300_000
    server.advance(1)
    assert bob.joinRoom("Hall")["name"] == "Hall"


def test_a_search_pays_for_the_rooms_that_it_looks_at(start):
    rooms = {str(number): {"variables": {"open": True}} for number in range(200)}
    client = start(variables=True, rooms=rooms, limits={"maxBytesPerSecond": 4000}).login()
    for _ in range(50):
        client.request("findRooms", {"where": {"open": True}, "limit": 1})
    with refused("busy"):
        for _ in range(4):
            client.request("findRooms", {"where": {"open": True}, "group": "none"})


# A second's 262,144 bytes, at 16 for a room that is listed, and 8 more for one that a search looks at.
@pytest.mark.parametrize(
    ("op", "query", "pages"), [("getRoomList", {}, 82), ("findRooms", {"where": {"open": True}}, 55)]
)
def test_a_list_pays_for_the_rooms_in_it(start, op, query, pages):
    server = start(variables=True, rooms={str(number): {"variables": {"open": True}} for number in range(200)})
    client = server.login()
    sent = [client.send(op, query | {"limit": 200}) for _ in range(100)]
    server.advance(0)
    codes = [each.answers[0].get("error", {}).get("code") for each in sent]
    assert codes == [None] * pages + ["busy"] * (100 - pages)
    server.advance(1)
    assert len(client.request(op, query | {"limit": 200})["rooms"]) == 200


def test_a_reload_applies_only_what_the_yaml_has_changed(server, pair):
    write(pair[0], {"topic": "written"})
    variables = {"topic": ROOMS["Hall"]["variables"]["topic"], "season": 2}
    server.reload(oneZone(variables=True, rooms={"Hall": {"variables": variables}}))
    assert hall(server) == {"topic": "written", "season": 2}


@pytest.mark.parametrize(
    ("zone", "cause"),
    [
        ({"rooms": {"A": {"variables": {"a": 1}}}}, "need `variables: true`"),
        ({"variables": True, "rooms": {"A": {"variables": {"a": {"valeu": 1}}}}}, "Did you mean 'value'"),
        ({"variables": True, "rooms": {"A": {"variables": {"a": "x" * 9000}}}}, "at most 8192 bytes"),
        ({"variables": True, "rooms": {"A": {"variables": {"a": 10**30}}}}, "Integers must be from"),
        ({"variables": True, "rooms": {"A": {"variables": {"a": float("nan")}}}}, "finite"),
        ({"variables": True, "rooms": {"A": {"variables": {"a": {"x": 1}}}}}, "write {value: "),
    ],
)
def test_a_wrong_variable_in_the_yaml_is_explained(start, zone, cause):
    with pytest.raises(ConfigError, match=cause):
        start(**zone)


class Stage(RoomExtension):
    durable = True

    @event
    def clientRequest(self, request):
        if "score" in request.data.get("variables", ()):
            raise Refusal("cheating", "No.")

    @command
    async def score(self, user):
        self.api.setRoomVariables(self.room, {"score": self.room.variables.get("score", 0) + 1})
        self.api.setUserVariables(user, {"scored": True})
        return [user.variables, [room.name for room in await self.api.findRooms({"score": 1})], self.room.variables]

    def view(self, user):
        return [self.room.variables, user.variables]


def test_an_extension_vets_sets_and_shows_variables_which_survive_a_crash_and_replay(tmp_path):
    with MemoryServer(Stage, variables=True, record=True, data=tmp_path) as server:
        ada, bob = server.join(), server.join()
        with refused("cheating"):
            write(ada, {"score": 99})
        write(ada, {"flag": 1}, isPrivate=True)
        ada.request("setUserVariables", {"variables": {"hat": 1}})
        assert ada.call("score")[1] == ["Room"]
        server.advance(2)
        server.restart(crash=True)
        ada.resume(), bob.resume()
        assert ada.state == [{"flag": 1, "score": 1}, {"hat": 1, "scored": True}]
        with refused("notAllowed"):
            write(bob, {"flag": 2})
        bob.call("score")
        ada.close()
        assert bob.state[0] == {"score": 2}
    for recording in (tmp_path / "recordings").iterdir():
        checkReplay(recording, Stage)


STEPS = st.tuples(
    st.sampled_from(["write", "write", "Hall", "Yard", "leave", "logout"]),
    st.integers(0, 2),
    st.dictionaries(st.sampled_from("ab"), st.sampled_from([None, 1, True, "x"])),
    st.fixed_dictionaries({"isPrivate": st.booleans(), "isPersistent": st.booleans()}),
)


@settings(max_examples=60)
@given(st.lists(STEPS, max_size=25))
def test_clients_copies_and_the_index_always_match_the_rooms(steps):
    with MemoryServer(oneZone(variables=True, rooms={"Hall": {}, "Yard": {}})) as server:
        clients, finder = [server.login() for _ in range(3)], server.login()
        for step, index, variables, options in steps:
            client = clients[index]
            if step == "logout":
                client.logout(), client.login()
            elif step == "write":
                client.send("setRoomVariables", {"variables": variables, **options})
            else:
                client.send(*(("leaveRoom",) if step == "leave" else ("joinRoom", {"room": step})))
            server.advance(0)
        for client in clients:
            copy = {}
            for message, name in zip(client.received, outline(client), strict=True):
                if name in ("roomJoined", "roomVariables"):
                    copy = message["data"]["variables"] if name == "roomJoined" else copy | message["data"]["changes"]
            if room := server.zone().userByKey(client.key).room:
                assert {name: value for name, value in copy.items() if value is not None} == room.variables
        for value in (1, True, "x"):
            found = [room["name"] for room in finder.request("findRooms", {"where": {"a": value}})["rooms"]]
            assert found == [room.name for room in server.zone().rooms if repr(room.variables.get("a")) == repr(value)]
        for client in clients:
            client.close()
        assert [room.variables for room in server.zone().rooms] == [{}, {}]


def test_a_write_that_keeps_the_owner_leaves_with_that_owner(server, pair):
    ada, bob = pair
    write(ada, {"lent": 1, "taken": 1})
    write(bob, {"lent": 2}, keepOwner=True)
    write(bob, {"taken": 2})
    ada.joinRoom("Yard")
    assert hall(server) == CONFIGURED | {"taken": 2}


def test_from_outside_a_room_only_its_owner_writes(server, pair):
    ada, bob = pair
    den = ada.request("createRoom", {"name": "Den"})["id"]
    ada.request("setRoomVariables", {"variables": {"map": "ice"}}, room=den)
    with refused("notInRoom"):
        bob.request("setRoomVariables", {"variables": {"map": "mud"}}, room=den)
    assert server.zone().findRoom(den).variables == {"map": "ice"}
