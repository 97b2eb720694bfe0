"""A match from waiting to a rematch, as its players see it."""

import random
from contextlib import suppress
from functools import partial

import attrs
import pytest

from reynard import (
    AttendanceChanged,
    Bot,
    ConfigError,
    Match,
    MatchEnded,
    MatchSeat,
    MatchStarted,
    Refusal,
    RoomExtension,
    User,
    ZoneExtension,
    command,
    event,
    tickInput,
)
from reynard.testing import MemoryServer, checkReplay, checkSurvival


@attrs.define
class Race:
    steps: list[int] = attrs.Factory(list)
    log: list[str] = attrs.Factory(list)


class Runner(Bot):
    delay = 1

    def onView(self, view):
        if view["mine"] is not None:
            self.call("step")


class Track(RoomExtension[Race]):
    """The first to take five steps wins."""

    durable = True

    @event
    def matchStarted(self, start: MatchStarted) -> None:
        self.state.steps = [0] * len(start.seats)
        self.state.log.append("started")

    @event
    def matchEnded(self, end: MatchEnded) -> None:
        self.state.log.append("ended")

    @command
    def step(self, user: User) -> None:
        seat = self.match.seatOf(user)
        self.state.steps[seat.number] += 1
        if self.state.steps[seat.number] == 5:
            self.match.end(scores={each.key: self.state.steps[each.number] for each in self.match.seats})

    @command
    def finish(self, user: User, winner: str | int | None = None, thenRefuse: bool = False) -> None:
        self.match.end(winner=winner, details={"by": user.name})
        if thenRefuse:
            raise Refusal("changedMind", "No.")

    @command
    def changeTeam(self, user: User, team: int) -> None:
        self.match.setTeam(user, team)

    @command
    def takeSeat(self, user: User, number: int) -> None:
        self.match.giveSeat(user, number)

    def view(self, user):
        seat = self.match.findSeat(user) if self.match.phase == "playing" else None
        return {"phase": self.match.phase, "mine": seat and self.state.steps[seat.number], "log": self.state.log}


class Duel(Track):
    match = Match(maxSpectators=2)


class Casual(Duel):
    durable = False


class Open(Track):
    match = Match(minPlayers=2, maxPlayers=4)


class Party(Track):
    match = Match(minPlayers=2, maxPlayers=3, maxSpectators=5)


class Hosted(Track):
    match = Match(minPlayers=2, maxPlayers=4, start="host")


class Timed(Track):
    match = Match(minPlayers=2, maxPlayers=3, start="full", startAfter=10)


class WithBots(Track):
    match = Match(minPlayers=3, maxSpectators=1, bot=Runner, fillSeats=True, standInAfter=10)


class StoodIn(Track):
    match = Match(bot=Runner, standInAfter=10)


class Teams(Track):
    match = Match(minPlayers=2, maxPlayers=4, teams=2)


class Kept(Track):
    match = Match(keepSeats=True)


class Rated(Track):
    match = Match(start="full", rated=True)


def playing(server, *names):
    clients = [server.join(name) for name in names]
    for client in clients:
        client.setReady()
    assert clients[0].match.phase == "playing"
    return clients


def codeOf(action, *args, **keys):
    with pytest.raises(Refusal) as caught:
        action(*args, **keys)
    return caught.value.code


def placesOf(client):
    return [(each.name, each.place) for each in client.match.result.standings]


@pytest.mark.parametrize("game", [Duel, Casual])
def test_a_match_is_played_and_played_again_although_every_click_is_double(reynardServer, game):
    server = reynardServer(game)
    ann, bob = server.join("Ann"), server.join("Bob")
    assert codeOf(ann.call, "step") == "notPlaying"
    for client in (ann, ann):
        client.setReady()
    assert (bob.match.phase, [seat.isReady for seat in bob.match.seats]) == ("waiting", [True, False])
    for client in (bob, bob):
        client.setReady()
    assert (bob.match.phase, bob.match.me.number, ann.state["phase"]) == ("playing", 1, "playing")
    for client in (ann, bob, bob, bob, bob, bob):
        client.call("step")
    assert (ann.match.phase, placesOf(ann), ann.match.result.me.score) == ("over", [("Bob", 1), ("Ann", 2)], 1)
    for client in (ann, ann):
        client.rematch()
    assert ann.match.phase == "over"
    for client in (bob, bob):
        client.rematch()
    assert (ann.match.number, ann.match.result, ann.state["log"]) == (2, None, ["started", "ended", "started"])


def test_nobody_who_is_away_is_started_into_a_match(reynardServer):
    server = reynardServer(Duel)
    ann, bob = server.join("Ann"), server.join("Bob")
    ann.setReady()
    ann.drop()
    bob.setReady()
    assert (bob.match.phase, bob.match.seats[0].isAway) == ("waiting", True)
    ann.resume()
    assert ann.match.phase == "playing"


def test_only_the_host_starts_and_not_too_soon(reynardServer):
    server = reynardServer(Hosted)
    ann = server.join("Ann")
    assert codeOf(ann.startMatch) == "tooFewPlayers"
    bob, cat = server.join("Bob"), server.join("Cat")
    assert (ann.match.isHost, bob.match.isHost, codeOf(bob.startMatch)) == (True, False, "notHost")
    cat.drop()
    assert codeOf(ann.startMatch) == "playerAway"
    cat.resume()
    ann.leaveRoom()
    bob.startMatch()
    bob.startMatch()
    bob.call("finish")
    cat.rematch()
    assert cat.match.phase == "over"
    bob.rematch()
    assert cat.state["log"] == ["started", "ended", "started"]


def test_a_countdown_runs_only_while_there_are_enough_players_and_a_full_room_needs_none(reynardServer):
    server = reynardServer(Timed)
    ann, bob = server.join("Ann"), server.join("Bob")
    assert ann.match.startsAt == pytest.approx(server.now() + 10)
    server.advance(9)
    bob.drop()
    server.advance(5)
    assert (ann.match.phase, ann.match.startsAt) == ("waiting", None)
    bob.resume()
    server.advance(9)
    assert ann.match.phase == "waiting"
    server.advance(2)
    assert (ann.match.phase, ann.match.startsAt) == ("playing", None)

    full = reynardServer(Timed)
    assert [full.join(name).match.phase for name in "ABC"] == ["waiting", "waiting", "playing"]


def test_a_latecomer_watches_and_is_not_shown_as_part_of_the_result(reynardServer):
    server = reynardServer(Duel)
    ann, bob = playing(server, "Ann", "Bob")
    cat = server.login("Cat")
    cat.joinRoom("Room")
    assert (cat.match.phase, cat.match.me) == ("playing", None)
    assert [codeOf(cat.call, "step"), codeOf(cat.setReady)] == ["notPlaying", "notSeated"]
    assert codeOf(cat.request, "switchToPlayer") == "matchUnderWay"
    bob.leaveRoom()
    assert (placesOf(cat), cat.match.result.isForfeit, cat.match.result.me) == ([("Ann", 1), ("Bob", 2)], True, None)
    cat.rematch()
    ann.rematch()
    assert (cat.match.phase, cat.match.me.number) == ("playing", 1)


@pytest.mark.parametrize("crash", [False, True])
def test_those_who_came_to_play_get_the_free_seats_after_the_match(reynardServer, tmp_path, crash):
    server = reynardServer(Party, record=True, data=tmp_path)
    ann, bob = playing(server, "Ann", "Bob")
    fan, shy, gone, cat, dan, eve = map(server.login, ("Fan", "Shy", "Gone", "Cat", "Dan", "Eve"))
    fan.joinRoom("Room", asSpectator=True)
    for client in (shy, gone, cat, dan):
        client.joinRoom("Room", displayName=client.user["name"].upper())
    assert codeOf(eve.joinRoom, "Room") == "matchUnderWay"
    shy.request("switchToSpectator")
    ann.call("step")
    gone.drop()
    if crash:
        server.restart(crash=True)
        for client in (ann, bob, fan, shy, cat, dan):
            client.resume()
    ann.call("finish")
    assert [seat.name for seat in ann.match.seats] == ["Ann", "Bob", "CAT"]
    bob.leaveRoom()
    assert [seat.name for seat in ann.match.seats] == ["Ann", "CAT", "DAN"]
    server.close()
    recordings = list(tmp_path.rglob("*.replay"))
    assert len(recordings) == 1 + crash
    for recording in recordings:
        checkReplay(recording, Party)


def test_a_leaver_cannot_come_back_and_the_others_play_on(reynardServer):
    server = reynardServer(Open)
    ann, _, cat = playing(server, "Ann", "Bob", "Cat")
    ann.leaveRoom()
    assert (cat.match.phase, cat.match.me.number, cat.match.seats[0].hasLeft) == ("playing", 2, True)
    assert codeOf(ann.joinRoom, "Room") == "matchUnderWay"


def test_when_nobody_comes_back_nobody_wins(reynardServer):
    server = reynardServer(Casual)
    ann, bob = playing(server, "Ann", "Bob")
    ann.drop()
    server.advance(1)
    bob.drop()
    server.advance(60)
    cat = server.join("Cat")
    assert (cat.match.phase, cat.match.result.isAbandoned) == ("waiting", True)
    assert placesOf(cat) == [("Ann", None), ("Bob", None)]


def test_a_kept_seat_waits_for_its_player(reynardServer):
    server = reynardServer(Kept)
    ann, bob = playing(server, "Ann", "Bob")
    ann.call("step")
    ann.setDisplayName("Sam")
    ann.leaveRoom()
    assert codeOf(bob.setDisplayName, "Sam") == "nameTaken"
    bob.leaveRoom()
    assert codeOf(server.login("Cat").joinRoom, "Room") == "matchUnderWay"
    assert [room["name"] for room in ann.getMyRooms()] == ["Room"]
    ann.joinRoom("Room")
    assert (ann.match.me.number, ann.state["mine"], ann.match.seats[1].isAway) == (0, 1, True)
    assert ann.match.me.name == "Sam"
    ann.call("finish")
    assert bob.getMyRooms() == []


def test_a_player_who_is_waiting_for_others_is_not_idle(reynardServer):
    server = reynardServer(Duel, isGame=True, idleTimeout=10)
    ann = server.join("Ann")
    server.advance(60)
    bob = server.join("Bob")
    ann.setReady()
    server.advance(60)
    assert (bob.events("roomLeft"), [seat.name for seat in ann.match.seats]) == ([{"reason": "idle"}], ["Ann"])


def test_a_tick_ends_a_match(reynardServer):
    class Ticking(Casual):
        tickRate = 10

        def tick(self, dt: float) -> None:
            if self.match.phase == "playing" and self.state.steps[0]:
                self.match.end(winner=self.match.seats[0].key)

    server = reynardServer(Ticking)
    ann, bob = playing(server, "Ann", "Bob")
    ann.call("step")
    server.tick(2)
    assert (placesOf(bob), bob.state["phase"]) == ([("Ann", 1), ("Bob", 2)], "over")


@pytest.mark.parametrize("game", [Duel, Timed, WithBots, StoodIn, Teams, Kept])
def test_whatever_people_do_the_seats_follow_the_room(tmp_path, game):
    with MemoryServer(game, record=True, data=tmp_path) as server:
        clients, chance = [server.login(name) for name in "ABCD"], random.Random(game.__name__)
        for step in range(60):
            for client in clients if step % 15 == 0 else ():
                for action in (client.joinMe, client.setReady) if client.isConnected else (client.resume,):
                    with suppress(Refusal):
                        action()
            disturb(server, chance.choice(clients), chance)
            server.advance(chance.choice([0, 0, 0, 3]))
            checkSeats(server, clients)
        assert server.extension().match.number > 0
    for file in tmp_path.glob("recordings/*.replay"):
        checkReplay(file, game)


def disturb(server, client, chance):
    actions = [client.setReady, client.rematch, client.joinMe, client.leaveRoom, client.drop] * 2 + [server.reload]
    actions += [partial(client.request, op) for op in ("switchToPlayer", "switchToSpectator")]
    actions += [partial(client.call, "finish"), partial(client.call, "takeSeat", number=chance.randrange(2))]
    actions += [partial(server.restart, crash=True)] * (chance.random() < 0.3)
    try:
        chance.choice(actions)() if client.isConnected else client.resume()
    except Refusal as refusal:
        assert refusal.code != "internalError"


def checkSeats(server, clients):
    match, room = server.extension().match, server.zone().findRoom("Room")
    people = {user.key: user.isAway for user in room.players if not user.isBot}
    assert people == {s.key: s.isAway for s in match.seats if not s.hasLeft and not s.key.startswith("bot:")}
    assert len({seat.key for seat in match.seats}) == len(match.seats)
    isWatched = not all(user.isBot for user in room.users)
    played = sorted(match.findSeat(user).number for user in server.zone().users if user.isBot)
    assert played == [seat.number for seat in match.seats if seat.isBot and isWatched]
    for client in clients:
        if client.isConnected and client.key in people:
            assert (client.match.phase, client.match.me.key) == (match.phase, client.key)


def test_bots_fill_the_seats_play_and_leave(reynardServer):
    server = reynardServer(WithBots)
    (ann,) = playing(server, "Ann")
    assert [(seat.name, seat.isBot) for seat in ann.match.seats] == [
        ("Ann", False),
        ("Runner 2", True),
        ("Runner 3", True),
    ]
    server.advance(10)
    assert placesOf(ann) == [("Runner 2", 1), ("Runner 3", 2), ("Ann", 3)]
    assert [user.name for user in server.zone().users] == ["Ann"]
    ann.rematch()
    assert (len(ann.match.seats), len(server.zone().users)) == (3, 3)


def test_a_person_is_given_a_bots_seat(reynardServer):
    server = reynardServer(WithBots)
    (ann,) = playing(server, "Ann")
    server.advance(2.5)
    bob = server.login("Bob")
    bob.joinRoom("Room")
    assert [codeOf(ann.call, "takeSeat", number=number) for number in (1, 3)] == ["alreadySeated", "noSuchSeat"]
    bob.call("takeSeat", number=2)
    assert (bob.match.me.name, bob.match.me.isBot, bob.state["mine"], len(server.zone().users)) == ("Bob", False, 2, 3)


@pytest.mark.parametrize("how", ["drop", "leave"])
def test_a_bot_stands_in_and_hands_the_seat_back(reynardServer, how):
    server = reynardServer(StoodIn)
    ann, bob = playing(server, "Ann", "Bob")
    if how == "drop":
        bob.drop()
        server.advance(9.9)
        assert not ann.match.seats[1].isBot
        server.advance(0.1)
    else:
        bob.leaveRoom()
    server.advance(2.5)
    assert (ann.match.seats[1].name, ann.match.seats[1].isBot) == ("Bob", True)
    bob.resume() if how == "drop" else bob.joinRoom("Room")
    server.advance(10)
    assert (bob.match.me.isBot, bob.state["mine"], len(server.zone().users)) == (False, 2, 2)


def test_bots_do_not_play_a_match_out_while_everybody_is_away_after_a_crash(reynardServer):
    server = reynardServer(StoodIn)
    _, bob = playing(server, "Ann", "Bob")
    bob.call("step")
    server.restart(crash=True)
    server.advance(3600)
    bob.resume()
    assert (bob.match.phase, bob.match.me.number, bob.state["mine"]) == ("playing", 1, 1)
    assert [(seat.isAway, seat.isBot) for seat in bob.match.seats] == [(True, False), (False, False)]
    assert codeOf(server.login("Cat").joinRoom, "Room") == "matchUnderWay"
    server.advance(10.5)
    server.restart(crash=True)
    bob.resume()
    server.advance(6)
    assert placesOf(bob) == [("Ann", 1), ("Bob", 2)]


def test_teams_are_evened_out_and_share_their_place(reynardServer):
    server = reynardServer(Teams)
    ann, bob = server.join("Ann"), server.join("Bob")
    assert codeOf(bob.call, "changeTeam", team=3) == "noSuchTeam"
    bob.call("changeTeam", team=1)
    ann.setReady()
    bob.setReady()
    assert ann.match.phase == "waiting"
    playing(server, "Cat")
    assert [seat.team for seat in ann.match.seats] == [1, 1, 2]
    ann.call("finish", winner=1)
    assert (placesOf(ann), ann.match.result.details) == ([("Ann", 1), ("Bob", 1), ("Cat", 2)], {"by": "Ann"})


def test_a_rated_result_keeps_the_new_ratings(reynardServer):
    server = reynardServer(Rated, accounts=True, ratings=True)
    ann, bob = server.register("Ann"), server.register("Bob")
    ann.joinMe()
    bob.joinMe()
    assert codeOf(ann.call, "finish", winner=ann.key, thenRefuse=True) == "changedMind"
    ann.call("finish", winner=bob.key)
    server.advance(1)
    server.restart(crash=True)
    ann.resume()
    assert [(each.name, each.rating) for each in ann.match.result.standings] == [("Bob", 1016), ("Ann", 984)]


@pytest.mark.parametrize("game", [Duel, Casual])
def test_a_refused_turn_does_not_end_the_match(reynardServer, game):
    class Silent(game):
        @event
        def matchEnded(self, end: MatchEnded) -> None:
            pass

    server = reynardServer(Silent)
    ann, _ = playing(server, "Ann", "Bob")
    assert codeOf(ann.call, "finish", thenRefuse=True) == "changedMind"
    ann.call("step")
    assert (ann.match.phase, ann.match.result) == ("playing", None)


def test_a_start_that_the_store_refuses_leaves_no_trace(reynardServer):
    server = reynardServer(WithBots)
    ann = server.join("Ann")
    server.advance(0)
    server.store.isFailing = True
    assert codeOf(ann.setReady) == "storeUnavailable"
    server.store.isFailing = False
    server.advance(5)
    assert (ann.match.phase, ann.match.me.isReady, len(server.zone().users)) == ("waiting", False, 1)


def test_a_player_is_seated_even_if_the_start_that_they_cause_fails(reynardServer):
    class Broken(Timed):
        @event
        def matchStarted(self, start: MatchStarted) -> None:
            raise KeyError("oops")

    server = reynardServer(Broken)
    *_, cat = [server.join(name) for name in "ABC"]
    assert (cat.match.phase, cat.match.me.number) == ("waiting", 2)
    assert [type(error) for error in server.takeErrors()] == [KeyError]
    server.reload(Timed)
    assert cat.match.phase == "playing"


class ByHand(RoomExtension[Race]):
    durable = True
    match = "not a declaration"

    def matchStarted(self) -> None:
        pass

    @command
    def begin(self, user: User) -> None:
        self.state.steps, self.state.log = [3, 1], [each.key for each in self.room.players]


class Moved(Duel):
    def start(self) -> None:
        if self.match.number == 0 and self.state.steps:
            self.match.resume([MatchSeat(key=key) for key in self.state.log])


@pytest.mark.parametrize("how", ["reload", "restart"])
def test_a_room_from_before_its_game_had_a_match_declares_itself_under_way(reynardServer, how):
    server = reynardServer(ByHand, isGame=True)
    ann, _ = server.join("Ann"), server.join("Bob")
    ann.call("begin")
    assert codeOf(ann.setReady) == "noMatch"
    getattr(server, how)(Moved)
    if how == "restart":
        ann.resume()
    assert (ann.match.phase, [seat.name for seat in ann.match.seats]) == ("playing", ["Ann", "Bob"])
    assert ann.state["mine"] == 3


def test_quick_join_passes_over_a_match_until_those_left_want_another(reynardServer):
    games = {"race": {"extension": {"use": Open}, "players": 4}}
    server = reynardServer({"zones": {"test": {"matchmaking": {"games": games}}}})
    ann, bob, cat, dan = (server.login(name) for name in ("Ann", "Bob", "Cat", "Dan"))
    for client in (ann, bob):
        client.request("quickJoin", {"game": "race"})
    for client in (ann, bob):
        client.setReady()
    assert cat.request("quickJoin", {"game": "race"})["id"] != ann.roomId
    bob.leaveRoom()
    ann.rematch()
    assert dan.request("quickJoin", {"game": "race"})["id"] == ann.roomId


def ownedRoom(reynardServer, game, **zone):
    return reynardServer(
        {"zones": {"test": {"allowCreateRoom": True, "roomExtensions": {"game": {"use": game}}, **zone}}}
    )


def test_a_screen_that_owns_the_room_is_the_host_without_playing(reynardServer):
    class Party(Track):
        match = Match(minPlayers=1, maxPlayers=8, maxSpectators=1, start="host", keepSeats=True)

        @event
        async def userJoin(self, arrival) -> None:
            await self.api.store.get("anything")
            self.state.log.append(seat.name if (seat := self.match.findSeat(arrival.user)) else "screen")

    server = ownedRoom(reynardServer, Party)
    screen, phone = server.login("Screen"), server.login()
    room = screen.request("createRoom", {"isListed": False, "extension": "game"})
    screen.joinRoom(room["id"], asSpectator=True)
    phone.joinRoom(code=room["code"], displayName="Sam")
    assert (screen.match.isHost, screen.match.me, codeOf(phone.startMatch)) == (True, None, "notHost")
    screen.startMatch()
    screen.startMatch()
    phone.leaveRoom()
    phone.joinRoom(room["id"])
    assert (phone.match.me.number, phone.state["log"]) == (0, ["screen", "Sam", "started", "Sam"])


@pytest.mark.parametrize("isDurable", [False, True])
@pytest.mark.parametrize("fails", [False, True])
def test_a_match_that_a_tick_ends_is_rated_once(reynardServer, isDurable, fails):
    failures = [ValueError("once")] * fails

    class Timed(Rated):
        durable, saveInterval, tickRate = isDurable, 60 if isDurable else None, 10

        def tick(self, dt: float) -> None:
            if self.match.phase == "playing":
                self.match.end(winner=self.match.seats[0].key)
                if failures:
                    raise failures.pop()

    server = reynardServer(Timed, accounts=True, ratings=True)
    ann, bob = server.register("Ann"), server.register("Bob")
    for client in (ann, bob):
        client.joinRoom("Room")
    server.tick(3)
    assert len(server.errors) == fails
    server.errors.clear()
    assert [each.ratingChange for each in ann.match.result.standings] == [16, -16]
    if isDurable:
        server.restart(crash=True)
        ann.resume()
        bob.resume()
        assert ann.match.phase == "over"
        server.tick(3)
    assert [(each["rating"], each["matches"]) for each in ann.request("getLeaderboard")["entries"]] == [
        (1016, 1),
        (984, 1),
    ]


def test_a_refused_input_neither_ends_the_match_nor_changes_timers(reynardServer):
    timers = []

    class Steered(RoomExtension):
        tickRate, match = 10, Match(start="full", rated=True)

        def tick(self, dt: float) -> None: ...

        @tickInput
        def wind(self, user: User) -> None:
            timers.append(self.api.after(1, self.ring, "kept"))

        @tickInput
        def win(self, user: User) -> None:
            self.api.cancel(timers[0])
            self.api.after(1, self.ring, "refused")
            self.match.end(winner=user.key)
            raise Refusal("no", "No.")

        def ring(self, word: str) -> None:
            self.api.broadcast("rang", word)

    server = reynardServer(Steered, accounts=True, ratings=True)
    ann, bob = server.register("Ann"), server.register("Bob")
    for client in (ann, bob):
        client.joinRoom("Room")
    ann.input("wind")
    bob.input("win")
    server.tick(15)
    assert (ann.match.phase, ann.messages("rang")) == ("playing", ["kept"])


@pytest.mark.parametrize("leaves", ["during", "after"])
def test_nobody_is_shown_what_the_last_match_holds_under_anothers_number(reynardServer, leaves):
    class Dealt(Open):
        def view(self, user):
            seat, dealt = self.match.findSeat(user), range(len(self.state.steps))
            return seat.number if seat and seat.number in dealt else None

    server = reynardServer(Dealt)
    ann, bob = server.join("Ann"), server.join("Bob")
    for client in (ann, bob):
        client.setReady()
    if leaves == "after":
        bob.call("finish")
    ann.leaveRoom()
    cy = server.join("Cy")
    assert (bob.match.phase, bob.state, cy.state) == ("over", 1, None)
    ann.joinRoom("Room")
    assert (ann.state, bob.state, cy.state) == (0, 1, None)
    for client in (ann, bob, cy):
        client.setReady()
    assert (bob.state, cy.state, ann.state) == (0, 1, 2)


def test_an_owner_cannot_win_a_rated_match_by_a_kick(reynardServer):
    server = ownedRoom(reynardServer, Rated, accounts=True, ratings=True, matchmaking=True)
    ann, bob = server.register("Ann"), server.register("Bob")
    ann.request("createRoom", {"name": "Mine", "extension": "game"})
    ann.joinRoom("Mine")
    bob.joinRoom("Mine")
    assert codeOf(ann.request, "kickFromRoom", {"name": "Bob"}) == "matchUnderWay"
    bob.leaveRoom()
    ann.leaveRoom()
    server.advance(1)
    assert ann.request("getRating")["rating"] == 1016


@pytest.mark.parametrize("isOwnerPlaying", [True, False])
def test_nobody_wins_an_unrated_match_by_a_kick(reynardServer, isOwnerPlaying):
    class Friendly(Track):
        match = Match(start="full", maxSpectators=2)

    server = ownedRoom(reynardServer, Friendly, matchmaking=True)
    owner, bob, fan = (server.login(name) for name in ("Owner", "Bob", "Fan"))
    owner.request("createRoom", {"name": "Mine", "extension": "game"})
    owner.joinRoom("Mine", asSpectator=not isOwnerPlaying)
    for client in (bob, fan) if isOwnerPlaying else (bob, server.login("Friend"), fan):
        client.joinRoom("Mine")
    owner.request("kickFromRoom", {"name": "Fan"})
    if isOwnerPlaying:
        assert codeOf(owner.request, "kickFromRoom", {"name": "Bob"}) == "matchUnderWay"
        for _ in range(5):
            bob.call("step")
    owner.request("kickFromRoom", {"name": "Bob"})
    assert (owner.match.result.isForfeit, owner.match.result.isAbandoned) == (False, not isOwnerPlaying)


class Standing(Track):
    """A table of bots that is under way from the first moment, and that people come to and leave."""

    match = Match(minPlayers=2, start="manual", bot=Runner, standInAfter=60, keepSeats=True)

    def created(self) -> None:
        self.state.steps = [0, 0]
        self.match.resume([MatchSeat(isBot=True)] * 2)

    def admit(self, key: str, number: int) -> None:
        self.match.giveSeat(self.zone.userByKey(key), number)

    def release(self, number: int) -> None:
        self.match.vacateSeat(number)


class Usher(ZoneExtension):
    @command
    async def sit(self, user: User, number: int) -> None:
        room = self.zone.findRoom("Table") or self.api.createRoom("Table", lifetime="kept", extension=Standing)
        await self.api.call(room, "admit", user.key, number)

    @command
    async def release(self, user: User, number: int) -> None:
        await self.api.call(self.zone.findRoom("Table"), "release", number)


def test_a_vacated_seat_is_kept_for_nobody_and_a_bot_plays_it(reynardServer):
    server = reynardServer(Usher)
    ann, bob = server.login("Ann"), server.login("Bob")
    ann.call("sit", number=0)
    bob.call("sit", number=1)
    ann.call("release", number=1)
    assert [(seat.name, seat.isBot) for seat in ann.match.seats] == [("Ann", False), ("Runner 2", True)]
    assert (bob.events("roomLeft"), bob.request("getMyRooms")["rooms"]) == ([{"reason": "left"}], [])
    assert codeOf(bob.joinRoom, "Table") == "matchUnderWay"


def test_a_kept_table_changes_hands_and_sleeps_without_its_bots(reynardServer):
    server = reynardServer(Usher)
    ann, bob = server.login("Ann"), server.login("Bob")
    ann.call("sit", number=1)
    ann.call("step")
    server.advance(2.5)
    bob.call("sit", number=1)
    assert (ann.events("roomLeft"), bob.match.me.name, bob.state["mine"]) == ([{"reason": "left"}], "Bob", 1)
    bob.leaveRoom()
    server.advance(3600)
    assert server.zone().findRoom("Table").users == ()
    server.restart()
    cat = server.login("Cat")
    assert [room["matchPhase"] for room in cat.request("getRoomList")["rooms"]] == ["playing"]
    cat.call("sit", number=0)
    assert ([(seat.name, seat.isBot) for seat in cat.match.seats], cat.state["mine"]) == (
        [("Cat", False), ("Bob", True)],
        2,
    )


def test_attendanceChanged_finds_the_seats_up_to_date(reynardServer):
    class Register(StoodIn):
        @event
        def attendanceChanged(self, change: AttendanceChanged) -> None:
            last = change.seats[-1] if change.seats else MatchSeat()
            self.state.log = [name for name in ("isAway", "isBot", "hasLeft") if getattr(last, name)]

    server = reynardServer(Register)
    ann, bob = playing(server, "Ann", "Bob")
    seen = []
    for step in (bob.drop, lambda: server.advance(10), bob.resume, bob.leaveRoom):
        step()
        server.advance(0.1)
        seen.append(ann.state["log"])
    assert seen == [["isAway"], ["isAway", "isBot"], [], ["isAway", "isBot", "hasLeft"]]


def playTwice(server):
    ann, bob = playing(server, "Ann", "Bob")
    ann.call("step")
    ann.call("finish", winner=bob.key)
    ann.rematch()
    bob.rematch()
    bob.leaveRoom()
    return ann


def test_a_match_survives_a_reload_a_refusal_and_a_crash_at_every_step():
    checkSurvival(Duel, playTwice)


def test_a_match_with_bots_is_replayed(tmp_path):
    with MemoryServer(WithBots, record=True, data=tmp_path) as server:
        ann = playTwice(server)
        server.advance(2)
        server.reload()
        server.advance(10)
        assert ann.match.phase == "over"
    files = list((tmp_path / "recordings").glob("*.replay"))
    assert len(files) == 2
    for file in files:
        checkReplay(file, WithBots)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"minPlayers": 3, "maxPlayers": 2}, "maxPlayers must be"),
        ({"maxPlayers": 101}, "to 100"),
        ({"start": "soon"}, "start must be one of"),
        ({"standInAfter": 5}, "bot goes with"),
        ({"bot": Runner}, "bot goes with"),
        ({"bot": Race, "fillSeats": True}, "subclass of Bot"),
        ({"startAfter": -1}, "seconds"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(keys, complaint):
    with pytest.raises(TypeError, match=complaint):
        Match(**keys)


def test_the_events_need_a_declaration():
    with pytest.raises(ConfigError, match="Declare match = Match"):
        MemoryServer(Track)


def test_a_guest_who_registers_during_a_match_is_rated(reynardServer):
    server = reynardServer(Rated, accounts=True, ratings=True)
    ann = server.register("Ann")
    ann.joinMe()
    bob = server.join("Bob")
    bob.registerGuest()
    ann.call("finish", winner=bob.key)
    server.advance(1)
    assert (bob.match.result.isRated, bob.match.result.me.ratingChange) == (True, 16)


def test_a_latecomer_takes_the_place_of_a_bot_in_the_next_match(reynardServer):
    server = reynardServer(WithBots)
    ann, bob = playing(server, "Ann", "Bob")
    cat = server.login("Cat")
    cat.joinRoom("Room")
    ann.call("finish")
    for client in (ann, bob, cat):
        client.rematch()
    assert (cat.match.phase, [seat.name for seat in cat.match.seats]) == ("playing", ["Ann", "Bob", "Cat"])
