import asyncio
from datetime import datetime

import attrs
import pytest

from reynard import Bot, Refusal, RoomExtension, ZoneExtension, command
from reynard.config.document import ConfigError
from reynard.features.scores.options import BoardOptions
from reynard.testing import checkReplay, checkSurvival
from support.checks import oneZone, refused

DAY = 86400
SUM = {"boards": {"default": {"combine": "sum"}}}


class Judge(ZoneExtension):
    @command
    def give(self, user, score, board="default", key=None, name=None):
        self.api.scores.submit(key or user, score, board, name=name)

    @command
    async def ask(self, user, method: str, arguments=(), keywords=None):
        return await getattr(self.api.scores, method)(*arguments, **keywords or {})


@attrs.define
class Rounds:
    count: int = 0
    rank: int = 0


class Round(RoomExtension[Rounds]):
    durable = True

    @command
    def win(self, user, then: str = ""):
        self.state.count += 1
        self.api.scores.submit(user, 10)
        if then == "regret":
            raise Refusal("no", "No.")
        if then == "destroy":
            self.api.destroyRoom(self.room)

    @command
    async def winAndLook(self, user, seconds: float = 0):
        self.api.scores.submit(user, 10)
        mine = await self.api.scores.rank(user)
        await asyncio.sleep(seconds)
        self.state.rank = mine["rank"]
        return [mine["score"], (await self.api.scores.top())["total"]]

    @command
    async def winAndPay(self, user):
        RUNS.append(user.name)
        self.api.scores.submit(user, 10)
        coins = await self.api.store.get("coins", 0)
        await asyncio.sleep(1)
        await self.api.store.put("coins", coins + 1)

    @command
    def botWins(self, user):
        bot = self.api.addBot(Bot, self.room)
        self.api.scores.submit(bot, 5)
        self.api.scores.submit(bot.key, 5)


RUNS = []


@pytest.fixture
def judged(start):
    return lambda scores=True, **zone: start(extensions={"judge": Judge}, scores=scores, **zone)


@pytest.fixture
def tables(start):
    return start(scores=SUM, rooms={name: {"extension": {"use": Round}} for name in "AB"})


def seated(server, name, room="A"):
    (client := server.login(name)).joinRoom(room)
    return client


def listed(client, **request):
    return [(each["rank"], each["name"], each["score"]) for each in client.request("getScores", request)["entries"]]


def test_guests_share_a_rank_and_see_the_top_and_their_neighbours(judged):
    server = judged()
    players = [server.join(name) for name in "ABCDE"]
    for player, score in zip(players, [7, 9, 7, 1.5, 0], strict=True):
        player.call("give", score=score)
    players[1].call("give", score=3)
    assert listed(players[0]) == [(1, "B", 9), (2, "A", 7), (2, "C", 7), (4, "D", 1.5), (5, "E", 0)]
    assert listed(players[0], offset=2, limit=2) == [(2, "C", 7), (4, "D", 1.5)]
    assert listed(players[3], select="around", limit=3) == [(2, "C", 7), (4, "D", 1.5), (5, "E", 0)]
    assert players[2].request("getScores", {"offset": 10**15}) == {
        "board": "default",
        "period": "allTime",
        "startsAt": None,
        "endsAt": None,
        "total": 5,
        "entries": [],
        "me": {"rank": 2, "key": players[2].key, "name": "C", "score": 7},
    }
    assert (page := server.join().request("getScores", {"select": "around"}))["me"] is None
    assert page["entries"] == []


def test_friends_are_listed_with_oneself(judged):
    server = judged(accounts=True, friends=True)
    ada, bob, cy = map(server.register, ["Ada", "Bob", "Cyd"])
    for player, score in ((ada, 1), (bob, 3), (cy, 2)):
        player.call("give", score=score)
    ada.request("addFriend", {"name": "Bob"})
    assert listed(ada, select="friends") == [(1, "Bob", 3), (3, "Ada", 1)]
    assert ada.call("ask", method="friends", arguments=[ada.key]) == ada.request("getScores", {"select": "friends"})


def test_a_key_finds_its_name_and_an_entry_can_be_removed(judged):
    server = judged(accounts=True)
    ada, guest = server.register("Ada"), server.join("Gus")
    ada.close()
    guest.call("give", key=ada.key, score=3)
    guest.call("give", key=guest.key, score=2)
    guest.call("give", key="gGone", score=1, name="Sam")
    guest.call("give", key="gGone", score=1.5)
    assert listed(guest) == [(1, "Ada", 3), (2, "Gus", 2), (3, "Sam", 1.5)]
    guest.call("ask", method="remove", arguments=[ada.key])
    assert guest.call("ask", method="rank", arguments=[ada.key]) is None
    assert guest.call("ask", method="around", arguments=["gGone"])["me"]["rank"] == 2


def test_a_board_shows_the_name_of_the_seat(tables):
    for room in "AB":
        (guest := tables.login()).request("joinRoom", {"room": room, "displayName": "Sam"})
        guest.call("win")
    assert listed(guest) == [(1, "Sam", 10), (1, "Sam", 10)]


def test_bots_are_left_out(tables):
    (ada := seated(tables, "Ada")).call("botWins")
    assert listed(ada) == []


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"board": "other"}, "noSuchBoard"),
        ({"board": "other", "watch": True}, "noSuchBoard"),
        ({"ago": 1}, "noSuchPeriod"),
        ({"ago": -1}, "badRequest"),
        ({"limit": 0}, "badRequest"),
        ({"select": "friends"}, "notAllowed"),
    ],
)
def test_a_bad_request_is_refused(judged, data, code):
    with refused(code):
        judged().join().request("getScores", data)


@pytest.mark.parametrize(("score", "error"), [("1", TypeError), (True, TypeError), (1e16, ValueError)])
def test_a_bad_score_or_board_fails_the_handler(judged, score, error):
    ada = (server := judged()).join()
    with refused("internalError"):
        ada.call("give", score=score)
    assert [type(each) for each in server.takeErrors()] == [error]
    with refused("noSuchBoard"):
        ada.call("give", score=1, board="defualt")


def test_a_page_and_a_sum_are_bounded(judged):
    ada = judged(SUM, limits={"maxLeaderboardPage": 1}).join("Ada")
    for key in (None, None, "gOther"):
        ada.call("give", score=2**53 - 1, key=key)
    assert listed(ada, limit=50) == [(1, "Ada", 2**53 - 1)]


@pytest.mark.parametrize("name", ["Oslo", "Europe", "../x", ""])
def test_an_unknown_time_zone_stops_the_start(judged, name):
    with pytest.raises(ConfigError, match="Europe/Oslo"):
        judged({"boards": {"day": {"timeZone": name}}})


@pytest.mark.parametrize(
    ("period", "zone", "moment", "ago", "name", "start", "hours"),
    [
        ("daily", "Europe/Oslo", "2025-03-30T23:59+02:00", 0, "2025-03-30", "2025-03-30T00:00+01:00", 23),
        ("daily", "Europe/Oslo", "2025-03-31T00:30+02:00", 1, "2025-03-30", "2025-03-30T00:00+01:00", 23),
        ("daily", "Europe/Oslo", "2025-10-26T23:30+01:00", 0, "2025-10-26", "2025-10-26T00:00+02:00", 25),
        # Here the clocks skip midnight, and later pass it twice.
        ("daily", "America/Havana", "2025-03-09T01:00-04:00", 0, "2025-03-09", "2025-03-09T01:00-04:00", 23),
        ("daily", "America/Havana", "2025-11-02T00:30-05:00", 0, "2025-11-02", "2025-11-02T00:00-04:00", 25),
        ("weekly", "America/New_York", "2025-03-09T23:00-04:00", 0, "2025-W10", "2025-03-03T00:00-05:00", 167),
        ("weekly", "Pacific/Auckland", "2025-01-06T00:00+13:00", 1, "2025-W01", "2024-12-30T00:00+13:00", 168),
    ],
)
def test_periods_follow_the_local_calendar(period, zone, moment, ago, name, start, hours):
    now, startsAt = (datetime.fromisoformat(each).timestamp() for each in (moment, start))
    assert BoardOptions(period=period, timeZone=zone).periodAt(now, ago) == (name, startsAt, startsAt + 3600 * hours)


def test_a_new_day_starts_empty_and_yesterday_can_be_read(judged):
    server = judged({"boards": {"default": {"period": "daily", "timeZone": "Asia/Tokyo", "pastPeriods": 1}}})
    (ada := server.join("Ada")).call("give", score=5)
    endsAt = ada.request("getScores", {"watch": True})["endsAt"]
    assert endsAt % DAY == 15 * 3600
    server.advance(2)
    ada.request("getScores", {"watch": True})
    ada.clear()
    server.advance(endsAt - server.now() + 0.01)
    assert (listed(ada), ada.events("scoresChanged")) == ([], [{"board": "default"}])
    ada.call("give", score=2)
    assert (listed(ada), listed(ada, ago=1)) == ([(1, "Ada", 2)], [(1, "Ada", 5)])
    with refused("noSuchPeriod"):
        listed(ada, ago=2)


def test_a_board_whose_order_is_corrected_keeps_its_entries(judged):
    server = judged()
    (ada := server.join("Ada")).call("give", score=5)
    server.join("Bob").call("give", score=9)
    assert listed(ada) == [(1, "Bob", 9), (2, "Ada", 5)]
    server.reload(oneZone({"judge": Judge}, scores={"boards": {"default": {"wins": "lower"}}}))
    assert listed(ada) == [(1, "Ada", 5), (2, "Bob", 9)]


def test_a_watcher_is_told_once_when_a_turn_has_changed_the_board(tables):
    ada, screen, other = seated(tables, "Ada"), tables.login(), tables.login()
    screen.request("getScores", {"watch": True})
    other.request("getScores")
    for _ in range(3):
        ada.call("win")
        tables.advance(2)
    assert (screen.events("scoresChanged"), other.events("scoresChanged")) == ([{"board": "default"}], [])


def test_a_submission_stands_or_falls_with_its_turn(tables):
    ada = seated(tables, "Ada")
    with refused("no"):
        ada.call("win", then="regret")
    tables.store.isFailing = True
    with refused("storeUnavailable"):
        ada.call("win")
    tables.store.isFailing = False
    assert listed(ada) == []
    ada.call("win")
    tables.restart(crash=True)
    assert (listed(tables.login()), tables.extension("A").state.count) == ([(1, "Ada", 10)], 1)


def test_only_its_own_turn_sees_a_submission_before_the_commit(tables):
    ada, bob = seated(tables, "Ada"), seated(tables, "Bob", "B")
    assert ada.call("winAndLook") == [10, 1]
    pending = ada.send("call", {"seconds": 2}, cmd="winAndLook")
    tables.advance(1)
    assert (bob.call("winAndLook"), listed(bob)) == ([10, 2], [(1, "Ada", 10), (1, "Bob", 10)])
    assert (pending.result(), listed(bob)) == ([20, 2], [(1, "Ada", 20), (2, "Bob", 10)])


def test_a_turn_that_runs_again_counts_once(tables):
    RUNS.clear()
    ada, bob = seated(tables, "Ada"), seated(tables, "Bob", "B")
    for pending in [each.send("call", cmd="winAndPay") for each in (ada, bob)]:
        pending.result()
    assert (RUNS, listed(ada)) == (["Ada", "Bob", "Bob"], [(1, "Ada", 10), (1, "Bob", 10)])


def test_scores_that_the_store_could_not_rank_are_ranked_when_it_is_back(tables):
    ada, screen = seated(tables, "Ada"), tables.login()
    screen.request("getScores", {"watch": True})
    ada.call("win")
    tables.store.isFailing = True
    tables.advance(7)
    tables.store.isFailing = False
    assert screen.events("scoresChanged") == []
    tables.advance(5)
    assert (screen.events("scoresChanged"), listed(ada)) == ([{"board": "default"}], [(1, "Ada", 10)])


def test_a_room_that_submits_and_ends_counts(tables):
    seated(tables, "Ada").call("win", then="destroy")
    assert listed(tables.login()) == [(1, "Ada", 10)]


def test_a_game_with_scores_survives_and_replays(reynardServer, tmp_path):
    def play(server):
        for name in ("Ada", "Bob"):
            (player := server.join(name)).call("win")
            assert player.call("winAndLook")[0] == 20

    checkSurvival(Round, play, scores=SUM)
    play(server := reynardServer(Round, data=tmp_path, record=True, scores=SUM))
    server.close()
    [recording] = tmp_path.rglob("*.replay")
    checkReplay(recording, oneZone(scores=SUM, rooms={"Room": {"extension": {"use": Round}}}))
