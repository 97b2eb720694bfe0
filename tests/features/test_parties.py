"""Parties, the teams that the queue makes, and their ratings."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard import Match, RoomExtension, ZoneExtension, command
from reynard.features.matchmaking.teams import balance, canPlace
from support.checks import refused


class Doubles(RoomExtension):
    match = Match(minPlayers=4, teams=2, start="full", rated="doubles")

    @command
    def win(self, user):
        self.match.end(winner=self.match.seatOf(user).team)


class Race(RoomExtension):
    durable = True
    match = Match(minPlayers=2, maxPlayers=4)


class Lobby(ZoneExtension):
    @command
    async def queue(self, user, rating: float, game: str = "doubles"):
        await self.api.matchmaking.enterQueue(user, game, rating)


@pytest.fixture
def server(start):
    games = {"doubles": {"extension": {"use": Doubles}}, "race": {"extension": {"use": Race}}, "duel": {}}
    return start(
        matchmaking={"games": games},
        parties={"maxSize": 3},
        extensions={"lobby": Lobby},
        **dict.fromkeys(("accounts", "friends", "ratings", "moderation"), True),
    )


def party(server, *names, login=None):
    leader, *others = clients = list(map(login or server.login, names))
    for name, client in zip(names[1:], others, strict=True):
        client.answerPartyInvitation(leader.inviteToParty(name)["id"], True)
    return clients


def members(client):
    return [each["name"] for each in (client.getParty() or {"members": []})["members"]]


def teams(client):
    return sorted(sorted(seat.name for seat in client.match.seats if seat.team == team) for team in (1, 2))


class TestParty:
    def test_the_lead_passes_on_and_everybody_is_told(self, server):
        z, b, c = party(server, "Z", "B", "C")
        z.logout()
        server.advance(0)
        assert c.events("partyChanged")[-1]["party"]["leaderKey"] == b.key
        b.kickFromParty("c"), b.kickFromParty("c")
        assert (members(b), c.events("partyChanged")[-1]) == (["B"], {"party": None})

    def test_accepting_twice_joins_once_and_leaves_the_earlier_party(self, server):
        (a, b), c = party(server, "A", "B"), server.login("C")
        id = c.inviteToParty("B")["id"]
        c.inviteToParty("B")
        for pending in [b.send("answerPartyInvitation", {"id": id, "accept": True}) for _ in range(2)]:
            pending.result()
        server.advance(0)
        assert (members(a), members(b), len(b.events("partyInvitation"))) == (["A"], ["C", "B"], 2)

    def test_refusals(self, server):
        a, b, _ = party(server, "A", "B", "C")
        d = server.login("D")
        for code, request in (
            ("partyFull", lambda: a.inviteToParty("D")),
            ("alreadyInParty", lambda: a.inviteToParty("B")),
            ("noSuchUser", lambda: a.inviteToParty("Nobody")),
            ("notLeader", lambda: b.inviteToParty("D")),
            ("notLeader", lambda: b.kickFromParty("A")),
            ("notLeader", lambda: b.enterQueue("race")),
            ("notInParty", lambda: d.kickFromParty("A")),
            ("noSuchInvitation", lambda: d.answerPartyInvitation(a.getParty()["id"], True)),
            ("partyTooLarge", lambda: a.enterQueue("doubles")),
        ):
            with refused(code):
                request()

    def test_an_invitation_expires(self, server):
        a, b = server.login("A"), server.login("B")
        id = a.inviteToParty("B")["id"]
        server.advance(66)
        assert (b.events("partyInvitationEnded"), a.getParty()["invited"]) == ([{"id": id}], [])
        with refused("noSuchInvitation"):
            b.answerPartyInvitation(id, True)

    def test_blocks_hold_for_the_sender_and_for_every_member(self, server):
        (a, b), c, d = party(server, "A", "B"), server.login("C"), server.login("D")
        c.request("setBlocked", {"name": "A"}), b.request("setBlocked", {"name": "D"})
        a.inviteToParty("C")
        assert c.events("partyInvitation") == []
        with refused("notAllowed"):
            d.answerPartyInvitation(a.inviteToParty("D")["id"], True)

    def test_invitations_count_as_speech(self, server):
        a, _ = server.login("A"), server.login("B")
        for _ in range(10):
            a.inviteToParty("B")
        with refused("flooding"):
            a.inviteToParty("B")

    @pytest.mark.parametrize("crash", [False, True])
    def test_it_outlasts_a_restart_with_the_members_whose_sessions_do(self, server, crash):
        ada, bob, cy = party(server, "Ada", "Bob", "Cy")
        for client in (ada, bob):
            client.quickJoin("race")
        ada.enterQueue("race")
        server.restart(crash=crash)
        for client in (ada, bob):
            client.resume()
        cy = server.login(guestToken=cy.guestToken)
        cy.quickJoin("race")
        server.reload()
        server.advance(6)
        assert (members(ada), members(bob), cy.request("getParty")) == (["Ada", "Bob"], ["Ada", "Bob"], None)
        assert bob.request("getQueue") is None
        ada.enterQueue("race")
        assert bob.request("getQueue")["game"] == "race"

    def test_a_new_page_is_told_of_the_party_and_of_its_search(self, server):
        a, b = party(server, "A", "B")
        a.enterQueue("doubles")
        server.advance(3)
        again = server.connect()
        again.login("B", guestToken=b.guestToken)
        assert again.events("partyChanged") == [{"party": a.getParty()}]
        assert again.events("queueEntered") == [again.request("getQueue")] == [{"game": "doubles", "seconds": 3}]


class TestQueue:
    def test_a_party_lands_on_one_team_once_nobody_is_away(self, server):
        c, d, e = map(server.login, "CDE")
        a, b = party(server, "A", "B")
        for client in (c, d, e, a, a):
            client.enterQueue("doubles")
        b.drop()
        server.advance(5)
        assert a.events("queueLeft") == []
        b.resume()
        server.advance(1)
        assert (teams(b), b.match.phase, len(b.events("queueEntered"))) == ([["A", "B"], ["C", "D"]], "playing", 1)

    @pytest.mark.parametrize(("op", "reason"), [("leaveQueue", "left"), ("leaveParty", "partyChanged")])
    def test_one_member_ends_the_search_for_all(self, server, op, reason):
        a, b = party(server, "A", "B")
        a.enterQueue("doubles")
        b.request(op)
        server.advance(0)
        assert a.events("queueLeft") == b.events("queueLeft") == [{"game": "doubles", "reason": reason}]

    def test_teams_are_balanced(self, server):
        for name, rating in zip("ABCD", (1090, 1000, 1080, 1020), strict=True):
            (client := server.login(name)).call("queue", rating=rating)
        server.advance(1)
        assert teams(client) == [["A", "B"], ["C", "D"]]

    def test_a_team_is_rated_as_one_and_can_queue_again_from_the_result(self, server):
        a, b = party(server, "A", "B", login=server.register)
        c, d = party(server, "C", "D", login=server.register)
        for expected in ([1016, 1016, 984, 984], [1031, 1031, 969, 969]):
            a.enterQueue("doubles"), c.enterQueue("doubles")
            server.advance(1)
            a.call("win")
            server.advance(3)
            assert [each.events("ratingChanged")[-1]["rating"] for each in (a, b, c, d)] == expected

    def test_the_queue_fills_the_room_of_a_quick_join_when_it_accepts_the_rating(self, server):
        a, b = server.login("A"), server.login("B")
        room = a.quickJoin("duel")["id"]
        b.call("queue", rating=1150, game="duel")
        server.advance(4.5)
        assert b.events("queueLeft") == []
        server.advance(1)
        assert b.roomId == room

    def test_a_match_between_the_halves_of_a_double_click_is_the_only_one(self, server):
        a, b = server.login("A"), server.login("B")
        a.enterQueue("duel")
        server.advance(0.9)
        b.enterQueue("duel")
        server.advance(0.2)
        b.enterQueue("duel")
        assert (b.roomId, b.request("getQueue")) == (a.roomId, None)

    def test_a_party_joins_a_quick_join_as_a_team(self, server):
        (a, _), c, d = party(server, "A", "B"), server.login("C"), server.login("D")
        c.quickJoin("doubles")
        a.enterQueue("doubles")
        server.advance(1)
        d.quickJoin("doubles")
        assert teams(a) == [["A", "B"], ["C", "D"]]

    @pytest.mark.parametrize("blocker", [0, 1])
    def test_a_block_keeps_a_waiter_out_of_an_open_room(self, server, blocker):
        a, b = clients = server.login("A"), server.login("B")
        clients[blocker].request("setBlocked", {"name": "BA"[blocker]})
        a.quickJoin("duel"), b.enterQueue("duel")
        server.advance(5)
        assert b.events("queueLeft") == []

    def test_it_sends_nobody_to_the_place_that_a_player_has_left_in_a_game_without_a_match(self, server):
        a, b, c = map(server.login, "ABC")
        a.quickJoin("duel"), b.quickJoin("duel"), b.leaveRoom(), c.enterQueue("duel")
        server.advance(5)
        assert c.events("queueLeft") == []

    def test_it_settles_for_fewer_players_after_a_while(self, server):
        a, b = server.login("A"), server.login("B")
        a.enterQueue("race"), b.enterQueue("race")
        server.advance(14)
        assert a.events("queueLeft") == []
        server.advance(2)
        assert [seat.name for seat in a.match.seats] == ["A", "B"]


@given(st.lists(st.lists(st.integers(0, 3000), min_size=1, max_size=3), min_size=1, max_size=9), st.integers(2, 3))
def test_balanced_teams_differ_in_size_by_at_most_one(parties, count):
    players = sum(map(len, parties))
    if canPlace(list(map(len, parties)), players, count):
        chosen = balance(parties, players, count)
        sizes = Counter(team for each, team in zip(parties, chosen, strict=True) for _ in each)
        assert {sizes[team] for team in range(1, count + 1)} <= {players // count, -(-players // count)}
