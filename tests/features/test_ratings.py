import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.features.ratings.feature import elo
from support.checks import refused


@attrs.define
class Heard:
    matches: list[str] = attrs.Factory(list)


class Referee(ZoneExtension[Heard]):
    @command
    def report(self, user, id: str, places, board: str = "default"):
        self.api.ratings.report(id, places, board)

    @command
    async def look(self, user):
        return [await self.api.ratings.get(user.key), (await self.api.ratings.top(limit=1))["entries"][0]["name"]]

    @event
    def matchRated(self, rated):
        self.state.matches.append(rated.matchId)


@attrs.define
class Result:
    isOver: bool = False


class Duel(RoomExtension[Result]):
    durable = True

    @command
    def win(self, user, then: str = ""):
        self.state.isOver = True
        self.api.ratings.report("match", {each.key: int(each is not user) for each in self.room.users})
        if then == "destroy":
            self.api.destroyRoom(self.room)
        elif then == "regret":
            raise Refusal("no", "No.")


@pytest.fixture
def server(start):
    rooms = {"Table": {"autoJoin": True, "extension": {"use": Duel}}}
    return start(
        extensions={"referee": Referee}, accounts=True, ratings=True, rooms=rooms, matchmaking={"games": {"g": {}}}
    )


@pytest.fixture
def pair(server):
    clients = server.register("Ada"), server.register("Bob")
    for client in clients:
        client.joinMe()
    return clients


def ratings(server, *names, board="default"):
    server.advance(2)
    visitor = server.login()
    return [visitor.request("getRating", {"name": name, "board": board})["rating"] for name in names]


def test_two_players_follow_the_textbook_formula():
    after = elo({"a": 1200, "b": 1000}, {"a": 2, "b": 1}, 32)
    assert after == pytest.approx({"a": 1175.688, "b": 1024.312}, abs=0.001)
    assert elo({"a": 1000, "b": 1000, "c": 1000}, {"a": 1, "b": 2, "c": 2}, 32) == {"a": 1016, "b": 992, "c": 992}


@given(st.lists(st.tuples(st.floats(0, 10**7), st.integers(0, 3)), min_size=2, max_size=8))
def test_ratings_never_fall_below_zero_and_points_are_only_moved(entries):
    before, places = ({key: entry[part] for key, entry in enumerate(entries)} for part in (0, 1))
    after = elo(before, places, 32)
    assert all(after[key] >= 0 and abs(after[key] - before[key]) <= 32.001 for key in before)
    if min(after.values()) > 0:
        assert sum(after.values()) == pytest.approx(sum(before.values()))


def test_a_match_is_rated_once_however_often_it_is_reported(server, pair):
    ada, bob = pair
    for _ in range(3):
        ada.send("call", {"id": "m", "places": {ada.key: 1, bob.key: 2}}, cmd="report")
    server.advance(0)
    assert server.extension("referee").state.matches == ["m"]
    assert bob.events("ratingChanged") == [
        {"board": "default", "key": bob.key, "name": "Bob", "rating": 984, "matches": 1, "change": -16}
    ]
    assert bob.call("look") == [984, "Ada"]
    server.restart(crash=True)
    server.login().call("report", id="m", places={ada.key: 1, bob.key: 2})
    assert ratings(server, "Ada", "Bob") == [1016, 984]


def test_simultaneous_matches_of_one_player_all_count(server, pair):
    ada, bob = pair
    for number in range(30):
        ada.send("call", {"id": str(number), "places": {ada.key: 1, bob.key: 1}}, cmd="report")
    server.advance(5)
    assert [entry["matches"] for entry in ada.request("getLeaderboard")["entries"]] == [30, 30]


@pytest.mark.parametrize("then", ["", "destroy"])
@pytest.mark.parametrize("steps", range(30))
def test_whenever_the_server_crashes_the_match_is_rated_if_and_only_if_it_is_over(server, pair, steps, then):
    move = pair[0].send("call", {"then": then}, cmd="win")
    for _ in range(steps):
        server.loop.call_soon(server.loop.stop)
        server.loop.run_forever()
    wasAcknowledged = move.isAnswered
    server.restart(crash=True)
    isOver = server.extension("Table").state.isOver or not server.zone().findRoom("Table").users
    assert isOver >= wasAcknowledged
    assert ratings(server, "Ada", "Bob") == ([1016, 984] if isOver else [1000, 1000])
    assert [key for key in server.store._namespaces["test:rooms"] if key.startswith("errand")] == []


def test_a_turn_that_does_not_stand_rates_nothing(server, pair):
    with refused("no"):
        pair[0].call("win", then="regret")
    server.store.isFailing = True
    with refused("storeUnavailable"):
        pair[0].call("win")
    server.store.isFailing = False
    server.advance(2)
    server.restart()
    assert ratings(server, "Ada") == [1000]


def test_a_report_outlasts_an_outage_and_a_stop_waits_for_it(server, pair):
    ada, bob = pair
    server.store.isFailing = True
    ada.call("report", id="one", places={ada.key: 1, bob.key: 2})
    server.advance(10)
    server.store.isFailing = False
    server.restart()
    assert ratings(server, "Ada") == [1016]


def test_guests_are_left_out(server, pair):
    ada, bob = pair
    guest = server.login("Guest")
    ada.call("report", id="one", places={ada.key: 1, guest.key: 2})
    ada.call("report", id="two", places={ada.key: 3, guest.key: 1, bob.key: 2})
    assert ratings(server, "Ada", "Bob", "Guest") == [984, 1016, 1000]


@pytest.mark.parametrize("places", [{}, {"a": 1}, {"a": "first", "b": 2}, ["a", "b"]])
def test_a_malformed_report_fails_where_it_is_made(server, places):
    with refused("internalError"):
        server.login().call("report", id="m", places=places)
    assert "place" in str(server.takeErrors()[0])


def test_a_leaderboard_comes_in_pages_and_boards_are_apart(server):
    players = [server.register(name) for name in "ABCDE"]
    for id, board in (("1", "x/y"), ("2", "x/y")):
        players[0].call("report", id=id, places={each.key: -at for at, each in enumerate(players)}, board=board)
    server.advance(2)
    rows, after = [], None
    while not rows or after:
        page = players[0].request("getLeaderboard", {"board": "x/y", "limit": 2, "after": after})
        rows, after = rows + [(entry["rank"], entry["name"]) for entry in page["entries"]], page["next"]
    assert rows == list(enumerate("EDCBA", 1))
    for board in ("x", "default", "x" * 5000):
        assert players[0].request("getLeaderboard", {"board": board}) == {"entries": [], "next": None}
    for after in ("x", "²:", "1:" + "x" * 500):
        with refused("badRequest"):
            players[0].request("getLeaderboard", {"after": after})


def test_the_queue_goes_by_stored_ratings(server):
    players = {name: server.register(name) for name in "ABCD"}
    for number in range(20):
        places = {players[name].key: name in "BD" for name in "ABCD"}
        players["A"].call("report", id=str(number), places={key: int(place) for key, place in places.items()})
    server.advance(5)
    for player in players.values():
        player.request("enterQueue", {"game": "g"})
    server.advance(1)
    assert [[user.name for user in room.users] for room in server.zone().rooms[1:]] == [["B", "D"], ["A", "C"]]


def test_a_watcher_hears_once_that_its_leaderboard_has_changed(start):
    server = start(accounts=True, ratings=True, extensions={"referee": Referee})
    ada, bob, watcher = server.register("Ada"), server.register("Bob"), server.login()
    for board in ("default", "other"):
        watcher.request("getLeaderboard", {"board": board, "watch": True})
    for id in "ab":
        ada.call("report", id=id, places={ada.key: 0, bob.key: 1})
        server.advance(2)
    assert watcher.events("leaderboardChanged") == [{"board": "default"}]
