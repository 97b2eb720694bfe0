"""Creating a configured game, the list of its rooms, and whom a quick join passes over."""

import pytest

from reynard import Match, Room, RoomExtension, ZoneExtension, command
from support.checks import refused


class Quiz(RoomExtension):
    match = Match(minPlayers=2, maxPlayers=4, maxSpectators=1, start="host")


class LongQuiz(Quiz):
    durable = True


class Lobby(ZoneExtension):
    @command
    def litter(self, user, count: int):
        for number in range(count):
            self.api.createRoom(f"Old {number}", isGame=True, group="quiz", lifetime="kept", expiresAfter=60)

    @command
    async def host(self, user):
        room = self.api.matchmaking.createGame(user, "quiz", isListed=True, leave=False)
        return [room.id, await self.api.matchmaking.getGames("quiz")]


@pytest.fixture
def serve(start):
    def serve(**keys):
        quiz = {"extension": {"use": Quiz}, "choices": {"topic": ["art", "maps"]}, "allowCreateGame": True, **keys}
        games = {"quiz": quiz, "duel": {"allowCreateGame": True}, "ladder": {}}
        return start(
            matchmaking={"games": games}, variables=True, accounts=True, friends=True, extensions={"lobby": Lobby}
        )

    return serve


def test_a_game_is_unlisted_has_the_size_of_its_match_and_is_joined_by_code(serve):
    server = serve()
    screen, phone = server.login("Screen"), server.login("Phone")
    room = screen.createGame("quiz", asSpectator=True, where={"topic": "art"})
    assert (room["maxUsers"], room["userCount"], room["spectatorCount"]) == (4, 0, 1)
    assert server.zone().findRoom(room["id"]).variables == {"topic": "art"}
    assert phone.getGames("quiz") == []
    assert server.login().quickJoin("quiz", displayName="Sam")["id"] != room["id"]
    assert phone.joinRoom(code=room["code"])["id"] == room["id"]
    assert phone.match.hostKey == screen.key


def test_a_double_click_makes_one_room(serve):
    server = serve(expiresAfter=60)
    ada = server.join()
    first, second = [ada.send("createGame", {"game": "quiz"}) for _ in range(2)]
    assert first.result() == second.result()
    server.advance(3)
    assert ada.createGame("quiz")["id"] != first.result()["id"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"game": "chess"}, "noSuchGame"),
        ({"game": "ladder"}, "notAllowed"),
        ({"game": "quiz", "where": {"topic": "other"}}, "badRequest"),
        ({"game": "quiz", "maxPlayers": 5}, "badRequest"),
        ({"game": "quiz", "maxPlayers": 1}, "badRequest"),
        ({"game": "quiz", "displayName": ""}, "badName"),
        ({"game": "duel", "asSpectator": True}, "roomFull"),
    ],
)
def test_a_refused_request_leaves_no_room(serve, options, code):
    server = serve()
    with refused(code):
        server.login().request("createGame", options)
    assert [room.name for room in server.zone().rooms] == ["Hall"]


def test_rooms_are_bounded_for_a_user_an_address_and_in_all_until_they_expire(serve):
    server = serve(expiresAfter=60, maxRoomsPerUser=1, maxRoomsPerAddress=2, maxRooms=3)
    clients = [server.connect(address=f"203.0.113.{last}") for last in (1, 1, 1, 2, 3)]
    for client, isAllowed in zip(clients, (True, True, False, True, False), strict=True):
        client.login()
        if isAllowed:
            client.createGame("quiz")
            client.leaveRoom()
        with refused("tooManyRooms"):
            client.createGame("quiz")
    server.advance(61)
    assert clients[0].createGame("quiz")["userCount"] == 1


def test_an_address_still_counts_after_a_crash(serve):
    server = serve(extension={"use": LongQuiz}, expiresAfter=60, maxRoomsPerAddress=1)

    def create():
        client = server.connect(address="203.0.113.1")
        client.login()
        client.createGame("quiz")

    create()
    server.restart(crash=True)
    with refused("tooManyRooms"):
        create()


@pytest.mark.parametrize(
    ("keys", "cause"), [({"players": 5}, "2 to 4 players"), ({"lifetime": "kept"}, "expiresAfter")]
)
def test_a_section_that_cannot_work_stops_the_start(serve, keys, cause):
    with pytest.raises(Exception, match=cause):
        serve(**keys)


def test_a_watcher_gets_each_new_list_with_open_rooms_first(serve):
    server = serve()
    watcher, ada, bob, cy = map(server.login, ("Watcher", "Ada", "Bob", "Cy"))
    assert watcher.getGames("quiz", watch=True) == []
    ada.createGame("quiz", isListed=True, maxPlayers=2, where={"topic": "maps"})
    bob.quickJoin("quiz")
    id, listed = cy.call("host")
    server.advance(5)
    assert watcher.events("gamesChanged") == [{"game": "quiz", "games": listed}]
    assert [(each["isOpen"], [player["name"] for player in each["players"]], each["where"]) for each in listed] == [
        (True, ["Cy"], {}),
        (False, ["Ada", "Bob"], {"topic": "maps"}),
    ]
    watcher.getGames("quiz", watch=False)
    cy.leaveRoom(id)
    server.advance(5)
    assert len(watcher.events("gamesChanged")) == 1


def test_deserted_rooms_do_not_hide_a_later_game_from_the_list(serve):
    server = serve()
    ada = server.login("Ada")
    ada.call("litter", count=250)
    room = ada.createGame("quiz", isListed=True)
    assert [each["id"] for each in server.login().getGames("quiz")] == [room["id"]]


@pytest.mark.parametrize("isRestarted", [False, True])
def test_a_watched_list_looks_at_no_room_that_is_deserted_or_waiting(serve, monkeypatch, isRestarted):
    server = serve(extension={"use": LongQuiz}, expiresAfter=600)
    ada, bob, cy = map(server.login, ("Ada", "Bob", "Cy"))
    ada.call("litter", count=3)
    attended, waiting, _ = (each.createGame("quiz", isListed=True)["id"] for each in (ada, bob, cy))
    cy.leaveRoom()
    bob.drop()
    if isRestarted:
        server.restart()
        ada.resume()
    watcher = server.login()
    assert [each["id"] for each in watcher.getGames("quiz", watch=True)] == [attended]
    seen, isOpen = set(), Room.isOpen.fget
    monkeypatch.setattr(Room, "isOpen", property(lambda room: seen.add(room.id) or isOpen(room)))
    server.advance(1)
    assert seen == {attended}
    bob.resume()
    server.advance(1)
    assert [each["id"] for each in watcher.events("gamesChanged")[-1]["games"]] == [attended, waiting]


def test_a_quick_join_does_not_start_a_game_with_somebody_who_is_away(serve):
    server = serve()
    ada, bob, cy = map(server.login, ("Ada", "Bob", "Cy"))
    first = ada.quickJoin("duel")["id"]
    ada.drop()
    assert bob.quickJoin("duel")["id"] != first
    ada.resume()
    assert cy.quickJoin("duel")["id"] == first


@pytest.mark.parametrize(
    ("isAllowed", "forbid", "expected"), [(True, [], True), (False, [], False), (True, ["createGame"], False)]
)
def test_the_list_says_whether_a_game_may_be_created(start, isAllowed, forbid, expected):
    ada = start(matchmaking={"games": {"duel": {"allowCreateGame": isAllowed}}}, forbid=forbid).login()
    assert ada.request("getGames", {"game": "duel"}) == {"games": [], "mayCreate": expected}


def test_an_extension_creates_a_game_that_clients_may_not(serve):
    ada = serve(allowCreateGame=False).login()
    assert ada.call("host")[0] == ada.roomId


@pytest.mark.parametrize(
    ("game", "sizes"),
    [("duel", {"maxUsers": 3}), ("duel", {"maxSpectators": 1}), ("quiz", {"maxUsers": 1}), ("quiz", {"maxUsers": 5})],
)
def test_an_owner_cannot_give_a_room_a_size_that_its_game_does_not_have(serve, game, sizes):
    ada = serve().login()
    ada.createGame(game)
    with refused("badRequest"):
        ada.request("changeRoom", sizes)
    assert ada.request("changeRoom", {"maxUsers": 2, "maxSpectators": 0})["maxUsers"] == 2


@pytest.mark.parametrize("blocker", ["Ada", "Bob"])
def test_a_quick_join_keeps_apart_those_with_a_block_between_them(serve, blocker):
    server = serve()
    ada, bob, cy = map(server.login, ("Ada", "Bob", "Cy"))
    (ada if blocker == "Ada" else bob).request("setBlocked", {"name": "Bob" if blocker == "Ada" else "Ada"})
    first = ada.quickJoin("duel")["id"]
    assert bob.quickJoin("duel")["id"] != first
    assert cy.quickJoin("duel")["id"] == first


def test_strangers_who_choose_one_name_play_together_and_are_listed_by_their_seats(serve):
    server = serve()
    ada, bob = server.login("Ada"), server.login("Bob")
    assert ada.quickJoin("quiz", displayName="Sam")["id"] == bob.quickJoin("quiz", displayName="sam")["id"]
    assert [player["name"] for player in ada.getGames("quiz")[0]["players"]] == ["Sam", "sam (2)"]


def test_a_quick_join_from_a_finished_match_finds_new_opponents(serve):
    server = serve()
    ada, bob, cy = map(server.login, ("Ada", "Bob", "Cy"))
    first = ada.quickJoin("quiz")["id"]
    bob.quickJoin("quiz")
    ada.startMatch()
    assert ada.quickJoin("quiz")["id"] == first
    bob.leaveRoom()
    assert ada.match.phase == "over"
    assert ada.quickJoin("quiz")["id"] == cy.quickJoin("quiz")["id"] != first


def test_a_room_does_not_grow_past_the_seats_of_its_match(start):
    ada = start(matchmaking=True, allowCreateRoom=True, roomExtensions={"quiz": {"use": Quiz}}).login()
    ada.joinRoom(ada.request("createRoom", {"name": "Den", "extension": "quiz", "maxUsers": 2})["id"])
    with refused("badRequest"):
        ada.request("changeRoom", {"maxUsers": 5})
    ada.request("changeRoom", {"maxUsers": 4})
    assert ada.match.maxPlayers == 4
