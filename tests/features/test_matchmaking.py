import asyncio
import math

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Refusal, RoomExtension, ZoneExtension, command, event
from reynard.features.matchmaking.groups import Waiter, formGroupsInSteps
from reynard.features.matchmaking.options import GameOptions
from reynard.features.matchmaking.queues import Queues
from support.checks import oneZone, outline, refused


class Lobby(ZoneExtension):
    @event
    async def clientRequest(self, request):
        await asyncio.sleep(self.api.random.random() / 100)

    @event
    def joinRequest(self, request):
        if request.user.name == "Barred":
            raise Refusal("barred", "No.")

    @command
    async def queue(self, user, rating: float):
        await self.api.matchmaking.enterQueue(user, "duel", rating)


class Table(RoomExtension):
    durable = True


GAMES = {"duel": {"extension": {"use": Table}, "choices": {"mode": ["x", "y"]}}, "party": {"players": 4}}


@pytest.fixture
def server(start):
    return start(
        extensions={"lobby": Lobby}, matchmaking={"games": GAMES}, variables=True, accounts=True, allowCreateRoom=True
    )


def tables(server, group="duel"):
    return [[user.name for user in room.users] for room in server.zone().rooms if room.group == group]


class TestQuickJoin:
    @pytest.mark.parametrize(("game", "capacity"), [("duel", 2), ("party", 4)])
    @pytest.mark.parametrize("count", [1, 4, 9, 50])
    def test_simultaneous_requests_make_the_fewest_rooms(self, server, game, capacity, count):
        clients = [server.login() for _ in range(count)]
        for pending in [client.send("quickJoin", {"game": game}) for client in clients for _ in range(2)]:
            pending.result()
        sizes = list(map(len, tables(server, game)))
        assert (len(sizes), sum(sizes)) == (math.ceil(count / capacity), count)

    def test_where_keeps_modes_apart(self, server):
        for name, mode in zip("ABCD", "xyxy", strict=True):
            server.login(name).request("quickJoin", {"game": "duel", "where": {"mode": mode}})
        assert tables(server) == [["A", "C"], ["B", "D"]]

    def test_a_locked_room_is_passed_over(self, server):
        server.login("A").request("quickJoin", {"game": "duel"})
        server.extension("lobby").api.changeRoom(server.zone().rooms[-1], isLocked=True)
        server.login("B").request("quickJoin", {"game": "duel"})
        assert tables(server) == [["A"], ["B"]]

    @pytest.mark.parametrize(
        ("op", "data", "code"),
        [
            ("quickJoin", {"game": "chess"}, "noSuchGame"),
            ("enterQueue", {"game": "chess"}, "noSuchGame"),
            ("quickJoin", {"game": "duel", "where": {"mode": "z"}}, "badRequest"),
            ("quickJoin", {"game": "duel", "where": {"stake": 1}}, "badRequest"),
            ("createRoom", {"name": "Trap", "group": "duel"}, "notAllowed"),
        ],
    )
    def test_a_bad_request_makes_no_room(self, server, op, data, code):
        with refused(code):
            server.login().request(op, data)
        assert tables(server) == []


class TestQueue:
    def enter(self, server, **ratings):
        clients = [server.login(name) for name in ratings]
        for client, rating in zip(clients, ratings.values(), strict=True):
            client.call("queue", rating=rating)
        return clients

    def test_it_pairs_by_rating_and_widens_with_waiting(self, server):
        a, *_ = self.enter(server, A=1000, B=1500, C=1050, D=1800)
        server.advance(19.5)
        assert tables(server) == [["A", "C"]]
        assert outline(a)[-3:] == ["queueLeft", "roomJoined", "userEntered"]
        server.advance(1)
        assert tables(server) == [["A", "C"], ["B", "D"]]

    def test_those_who_leave_or_are_away_are_not_matched(self, server):
        left, gone, away, _ = self.enter(server, A=0, B=0, C=0, D=0)
        left.request("leaveQueue"), gone.close(), away.drop()
        server.advance(10)
        assert (tables(server), left.events("queueLeft")) == ([], [{"game": "duel", "reason": "left"}])
        away.resume()
        server.advance(1)
        assert tables(server) == [["C", "D"]]

    def test_no_stranger_gets_the_seat_of_a_player_who_left(self, server):
        a, _ = self.enter(server, A=0, B=0)
        server.advance(1)
        a.leaveRoom()
        server.login("C").request("quickJoin", {"game": "duel"})
        assert tables(server) == [["B"], ["C"]]

    def test_a_crowd_is_seated_within_one_round(self, server):
        self.enter(server, **{f"P{number}": number for number in range(301)})
        server.advance(1)
        assert list(map(len, tables(server))) == [2] * 150

    def test_the_waiting_are_told_when_no_room_can_be_made_or_the_game_goes(self, start):
        server = start(extensions={"lobby": Lobby}, matchmaking={"games": GAMES}, limits={"maxRooms": 1})
        a, _, c = self.enter(server, A=0, B=0, C=0)
        server.advance(1)
        server.reload(oneZone(matchmaking=True))
        assert [client.events("queueLeft")[0]["reason"] for client in (a, c)] == ["tooManyRooms", "closed"]

    @given(st.lists(st.tuples(st.integers(0, 600), st.integers(0, 30))), st.integers(1, 4))
    def test_a_party_is_full_distinct_and_acceptable_to_each_member(self, entries, players):
        game = GameOptions(players=players)
        waiters = [Waiter(number, "", rating, -waited) for number, (rating, waited) in enumerate(entries)]
        parties = list(filter(None, formGroupsInSteps(waiters, game, 0, lambda *_: False)))
        matched = [each for party in parties for each in party]
        assert len(set(matched)) == len(matched) == players * len(parties)
        for party in parties:
            spread = max(each.rating for each in party) - min(each.rating for each in party)
            assert all(spread <= 100 - 10 * each.since for each in party)
        later = formGroupsInSteps(waiters, game, 100, lambda *_: False)
        assert sum(map(len, later)) == len(waiters) - len(waiters) % players


def test_a_crowd_that_finds_no_match_is_looked_at_in_short_steps():
    waiters, asked = [Waiter(number, "", 1000, 0) for number in range(1000)], []

    def eitherBlocks(one, other):
        asked.append(one)
        return {one.user, other.user} != {998, 999}

    groups = []
    for group in formGroupsInSteps(waiters, GameOptions(), 0, eitherBlocks):
        assert len(asked) < 100
        asked.clear()
        groups += [each.user for each in group]
    assert groups == [998, 999]


def test_the_matchmaker_lets_others_run_among_a_crowd_and_hears_offers_that_come_meanwhile(start, monkeypatch):
    server = start(matchmaking={"games": {"duel": {}}})
    zone, asked, seen = server.registry.runtime.zones["test"], [], []
    queues, pair = zone.features.get(Queues), [server.login(name) for name in ("Ada", "Bob")]
    for client in pair:
        client.request("enterQueue", {"game": "duel"})

    def hasBlocked(features, key, other):
        asked.append(key)
        return key == "loner"

    def look():
        seen.append(len(asked))
        asked.clear()
        if len(seen) == 5:
            offers = [(client.user["id"], client.key, 5000, 0, [], None) for client in pair]
            queues._offered(zone.otherNodes.id, "duel", offers)
        if not tables(server) and len(seen) < 1000:
            server.loop.call_soon(look)

    monkeypatch.setattr(type(zone.features), "hasBlocked", hasBlocked)
    crowd = [(-number, "loner", 0, 0, [], None) for number in range(1, 501)]
    server.loop.call_soon(queues._offered, "other", "duel", crowd)
    server.loop.call_soon(look)
    server.advance(0)
    assert max(seen) < 2000 < sum(seen)
    assert tables(server) == [["Ada", "Bob"]]


def test_the_queue_does_not_pull_a_player_out_of_the_match_that_they_have_found_meanwhile(start):
    server = start(matchmaking={"games": {"duel": {}}})
    ada, bob, cy = (server.login(name) for name in ("Ada", "Bob", "Cy"))
    ada.request("enterQueue", {"game": "duel"})
    server.advance(30)
    room = ada.request("quickJoin", {"game": "duel"})
    bob.request("quickJoin", {"game": "duel"})
    cy.request("enterQueue", {"game": "duel"})
    server.advance(2)
    assert [user.name for user in server.zone().findRoom(room["id"]).players] == ["Ada", "Bob"]


@pytest.fixture
def owner(server):
    client = server.login("Owner")
    client.request("createRoom", {"name": "Den", "password": "sesame", "maxUsers": 3})
    client.joinRoom("Den", password="sesame")
    return client


class TestInvitations:
    def test_an_invitation_stands_in_for_the_password_once(self, server, owner):
        guest = server.login("Guest")
        id = owner.request("invite", {"name": "guest"})["id"]
        assert "sesame" not in str(guest.frames)
        for client in (owner, server.login()):
            with refused("noSuchInvitation"):
                client.request("answerInvitation", {"id": id, "accept": True})
        assert (
            guest.request("answerInvitation", {"id": guest.events("invitation")[0]["id"], "accept": True})["name"]
            == "Den"
        )
        assert owner.events("invitationEnded") == [{"id": id, "outcome": "accepted"}]
        guest.leaveRoom()
        with refused("noSuchInvitation"):
            guest.request("answerInvitation", {"id": id, "accept": True})

    @pytest.mark.parametrize("outcome", ["declined", "expired", "cancelled"])
    def test_both_hear_how_it_ended(self, server, owner, outcome):
        guest = server.login("Guest")
        id = owner.request("invite", {"name": "Guest"})["id"]
        server.advance(59)
        if outcome == "declined":
            guest.request("answerInvitation", {"id": id, "accept": False})
        elif outcome == "cancelled":
            owner.leaveRoom()
        server.advance(100)
        assert owner.events("invitationEnded") == guest.events("invitationEnded") == [{"id": id, "outcome": outcome}]
        assert guest.events("roomJoined") == []

    def test_an_extension_can_still_refuse_the_join(self, server, owner):
        barred = server.login("Barred")
        id = owner.request("invite", {"name": "Barred"})["id"]
        with refused("barred"):
            barred.request("answerInvitation", {"id": id, "accept": True})

    def test_they_are_bounded(self, server, owner):
        for number in range(21):
            server.login(str(number))
        for number in range(20):
            owner.request("invite", {"name": str(number)})
        for name, code in (("0", "alreadyInvited"), ("20", "tooManyInvitations"), ("Owner", "alreadyInRoom")):
            with refused(code):
                owner.request("invite", {"name": name})


class TestOwners:
    def member(self, server, name="Member", role=None):
        client = server.register(name, role) if role else server.login(name)
        client.joinRoom("Den", password="sesame")
        return client

    def test_a_lock_keeps_out_all_but_the_owners_guests(self, server, owner):
        member, guest = self.member(server), server.login("Guest")
        early = member.request("invite", {"name": "Guest"})["id"]
        owner.request("changeRoom", {"isLocked": True})
        assert member.events("roomChanged")[0]["isLocked"] is True
        for request in (
            lambda: guest.joinRoom("Den", password="sesame"),
            lambda: guest.request("answerInvitation", {"id": early, "accept": True}),
            lambda: member.request("invite", {"name": "Guest"}),
        ):
            with refused("roomLocked"):
                request()
        id = owner.request("invite", {"name": "Guest"})["id"]
        assert guest.request("answerInvitation", {"id": id, "accept": True})["userCount"] == 3

    def test_a_room_can_be_resized_within_bounds(self, server, owner):
        self.member(server)
        for sizes in ({"maxUsers": 1}, {"maxUsers": 0}, {"maxUsers": 1001}, {"maxSpectators": 1}):
            with refused("badRequest"):
                owner.request("changeRoom", {"isLocked": True, **sizes})
        room = owner.request("changeRoom", {"maxUsers": 2})
        assert (room["maxUsers"], room["isLocked"]) == (2, False)
        with refused("roomFull"):
            self.member(server, "Third")

    def test_the_owner_puts_out_anybody_but_a_moderator(self, server, owner):
        member, moderator = self.member(server), self.member(server, "Mod", "moderator")
        owner.request("kickFromRoom", {"name": "Member"})
        assert member.events("roomLeft") == [{"reason": "kicked"}]
        for name, code in (("Mod", "notAllowed"), ("Owner", "notAllowed"), ("Member", "noSuchUser")):
            with refused(code):
                owner.request("kickFromRoom", {"name": name})
        moderator.request("kickFromRoom", {"name": "Owner"})
        assert owner.events("roomLeft") == [{"reason": "kicked"}]


@attrs.define
class Turn:
    key: str | None = None


class Chess(RoomExtension[Turn]):
    durable = True

    @command
    def hand(self, user, to: str):
        if self.state.key not in (None, user.key):
            raise Refusal("notYourTurn", "Wait.")
        self.state.key = to

    @command
    def refuse(self, user):
        raise Refusal("no", "No.")

    def isAwaited(self, user):
        return user.key == self.state.key


class TestIdle:
    def test_only_a_player_who_does_not_act_is_put_out(self, start):
        server = start(
            variables=True, rooms={"T": {"isGame": True, "maxSpectators": 1, "idleTimeout": 10, "autoJoin": True}}
        )
        busy, idle, watcher = server.join("Busy"), server.join("Idle"), server.login("Watcher")
        watcher.joinRoom("T", asSpectator=True)
        for _ in range(2):
            server.advance(6)
            busy.request("objectMessage", {"object": 1})
            idle.request("ping")
        assert idle.events("roomLeft") == [{"reason": "idle"}]
        assert [user.name for user in server.zone().findRoom("T").users] == ["Busy", "Watcher"]

    @pytest.fixture
    def game(self, reynardServer):
        server = reynardServer(Chess, isGame=True, idleTimeout=10)
        white, black = server.join(), server.join()
        server.advance(100)
        white.call("hand", to=black.key)
        return server, white, black

    def test_time_runs_only_on_ones_own_move_and_a_refused_command_does_not_count(self, game):
        server, white, black = game
        server.advance(9)
        black.call("hand", to=white.key)
        server.advance(9)
        with refused("no"):
            white.call("refuse")
        server.advance(1)
        assert (white.events("roomLeft"), black.events("roomLeft")) == ([{"reason": "idle"}], [])

    def test_nobody_is_blamed_for_the_store(self, game):
        server, white, black = game
        server.store.isFailing = True
        with refused("storeUnavailable"):
            black.call("hand", to=white.key)
        server.advance(35)
        server.store.isFailing = False
        assert black.events("roomLeft") == []
