from itertools import chain

import pytest

from reynard import Refusal
from reynard.games.scramble.bot import chooseMove
from reynard.store.keyvalue import KeyValueStore
from reynard.testing import checkSecrecy, checkSurvival

DAY = 24 * 60 * 60


def config(**settings):
    lobby = {"use": "reynard.games.scramble:Lobby", "settings": settings}
    return {"zones": {"scramble": {"extensions": {"lobby": lobby}}}}


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def sitDown(server):
    """Two players in a game, and the number and the ticket of each."""
    ada, bob = server.login("Ada"), server.login("Bob")
    first = ada.call("newGame")
    return ada, bob, first, bob.call("joinGame", number=first["number"])


def stateOf(server, claim):
    return server.extension(f"Game {claim['number']}").state


def move(player):
    command, arguments = chooseMove(player.state)
    player.call(command, **arguments)


def refused(code, client, command, **arguments):
    with pytest.raises(Refusal, match=code):
        client.call(command, **arguments)


def comeBack(server, claim):
    client = server.login()
    client.call("returnToGame", **claim)
    server.advance(0)
    return client


def test_the_tiles_are_dealt_when_the_second_player_sits_down(server):
    ada, bob = server.login("Ada"), server.login("Bob")
    claim = ada.call("newGame")
    refused("noRound", ada, "draw", turn=0)
    bob.call("joinGame", number=claim["number"])
    assert (len(ada.state["hand"]), len(bob.state["hand"]), bob.state["poolSize"]) == (14, 14, 78)
    assert [player["name"] for player in ada.state["players"]] == ["Ada", "Bob"]
    assert (ada.state["ticket"], ada.state["openingPoints"]) == (claim["ticket"], 30)


def test_a_stale_or_malformed_move_is_refused(server):
    ada, bob, *_ = sitDown(server)
    refused("notYourTurn", bob, "draw", turn=1)
    ada.call("draw", turn=1)
    bob.call("draw", turn=2)
    refused("staleTurn", ada, "draw", turn=1)
    refused("roundNotOver", ada, "nextRound", turn=3)
    for table in ([[104, 105, 106]], [[-1, 0, 1]], [1, 2, 3], [[]] * 107):
        refused("badRequest", ada, "play", turn=3, table=table)


def test_rounds_follow_each_other_once_both_are_ready(server):
    ada, bob, claim, _ = sitDown(server)
    total = 0
    for number in (1, 2):
        assert (ada.state["round"], ada.state["toMove"]) == (number, number - 1)
        while not (result := ada.state["result"]):
            move([ada, bob][ada.state["toMove"]])
            game = stateOf(server, claim).game
            assert sorted(chain(game.pool, ada.state["hand"], bob.state["hand"], *bob.state["table"])) == [*range(106)]
        total += result["penalties"][1] - result["penalties"][0]
        assert [player["score"] for player in bob.state["players"]] == [total, -total]
        ada.call("nextRound", turn=ada.state["turn"])
        assert bob.state["round"] == number
        bob.call("nextRound", turn=bob.state["turn"])


def test_the_free_seat_needs_the_password_and_guessing_is_slow(server):
    ada, bob = server.login(), server.login()
    number = ada.call("newGame", password="sésame")["number"]
    refused("wrongPassword: That game needs its password", bob, "joinGame", number=number)
    for guess in "123456789":
        refused("wrongPassword: That password is wrong", bob, "joinGame", number=number, password=guess)
    refused("tooManyAttempts", bob, "joinGame", number=number, password="sésame")
    server.advance(60)
    bob.call("joinGame", number=number, password="sésame")
    assert bob.state["you"] == 1


@pytest.mark.parametrize("againstBot", [False, True])
def test_the_number_alone_gives_no_seat_even_when_the_players_have_left(server, againstBot):
    ada, bob = server.login("Ada"), server.login("Bob")
    number = ada.call("newGame", againstBot=againstBot)["number"]
    if not againstBot:
        bob.call("joinGame", number=number)
    ada.close()
    bob.close()
    stranger = server.login("Ada")
    refused("gameFull", stranger, "joinGame", number=number)
    for unknown in (7, -1, 2**53 - 1):
        refused("noSuchGame", stranger, "joinGame", number=unknown)
    for ticket in ("", "0" * 32, "é"):
        refused("wrongTicket", stranger, "returnToGame", number=number, ticket=ticket)
        refused("wrongTicket", stranger, "endGame", number=number, ticket=ticket)
        assert stranger.call("describeGames", games=[{"number": number, "ticket": ticket}]) == [None]
    room = next(iter(server.zone().rooms))
    assert stranger.request("getRoomList")["rooms"] == []
    for asSpectator in (False, True):
        for way in ({"room": room.id}, {"room": room.name}, {"code": room.code}):
            with pytest.raises(Refusal, match=r"noSuchRoom|notAllowed|matchUnderWay|roomFull"):
                stranger.joinRoom(**way, asSpectator=asSpectator)
    assert stranger.events("state") == []


def test_a_ticket_moves_the_seat_to_the_newest_session(server):
    ada, _, claim, _ = sitDown(server)
    hand = ada.state["hand"]
    again = comeBack(server, claim)
    assert again.state["hand"] == hand
    assert ada.events("roomLeft") == [{"reason": "left"}]
    refused("gameFull", ada, "joinGame", number=claim["number"])
    again.call("draw", turn=1)


def test_a_player_sees_the_opponent_go_and_come(server):
    ada, bob, _, claim = sitDown(server)
    seen = []
    for step in (bob.drop, bob.resume, bob.close, lambda: comeBack(server, claim)):
        step()
        server.advance(0)
        seen.append(ada.state["players"][1]["isPresent"])
    assert seen == [False, True, False, True]


def test_two_guests_continue_days_after_a_crash(server):
    ada, bob, *claims = sitDown(server)
    for player in [ada, bob] * 8:
        move(player)
    views = [ada.state, bob.state]
    server.restart(crash=True, downtime=3 * DAY)
    server.advance(3600)
    server.restart(downtime=DAY)
    players = [comeBack(server, claim) for claim in claims]
    assert [player.state for player in players] == views
    assert players[0].key != ada.key
    move(players[0])


def test_the_bot_plays_on_after_a_crash_and_days_later_to_the_end_of_the_round(server):
    ada = server.login("Ada")
    claim = ada.call("newGame", againstBot=True)
    move(ada)
    server.restart(crash=True)
    ada.resume()
    server.advance(1)
    assert ada.state["turn"] == 3
    move(ada)
    ada.close()
    server.advance(600)
    assert server.zone().users == []

    server.restart(crash=True, downtime=5 * DAY)
    ada = comeBack(server, claim)
    server.advance(1)
    while not ada.state["result"]:
        move(ada)
        server.advance(1)
    assert ada.state["players"][1]["hasOpened"]
    ada.call("nextRound", turn=ada.state["turn"])
    server.advance(1)
    assert (ada.state["round"], ada.state["toMove"]) == (2, 0)


def test_a_game_against_the_bot_leaves_memory_while_it_waits_and_goes_on_afterwards(server):
    ada = server.login("Ada")
    ada.call("newGame", againstBot=True)
    move(ada)
    ada.drop()
    server.advance(3600)
    assert all(host.lifecycle.isAsleep for host in server.registry.zones["scramble"].roomRunners.values())
    ada.resume()
    move(ada)
    server.advance(1)
    assert ada.state["turn"] == 5


def test_a_second_login_of_an_account_has_the_seat(reynardServer):
    server = reynardServer({"zones": {"scramble": config()["zones"]["scramble"] | {"accounts": True}}})
    ada, bob = server.register("Ada"), server.login()
    bob.call("joinGame", number=ada.call("newGame")["number"])
    again = server.login(token=ada.token)
    server.advance(0)
    move(again)
    assert (bob.state["turn"], bob.state["players"][0]["isPresent"]) == (2, True)


def test_a_game_is_the_same_with_a_mishap_before_each_step():
    def play(server):
        ada, bob, claim, _ = sitDown(server)
        for player in [ada, bob] * 3:
            move(player)
        move(comeBack(server, claim))

    checkSurvival(config(), play)


def test_a_game_that_nobody_visits_expires_and_frees_its_place(reynardServer):
    server = reynardServer(config(keepDays=2, maxGames=1))
    ada = server.login()
    claim = ada.call("newGame", againstBot=True)
    ada.close()
    server.advance(0)
    server.restart(downtime=2 * DAY - 10)
    bob = server.login()
    assert bob.call("describeGames", games=[claim])[0]["toMove"] == 0
    refused("tooManyGames", bob, "newGame")
    server.advance(11)
    assert bob.call("describeGames", games=[claim]) == [None]
    bob.call("newGame")


def test_games_are_limited_by_user_address_and_zone_across_restarts(reynardServer):
    server = reynardServer(config(maxGamesPerUser=2, maxGamesPerAddress=3, maxGames=4))

    def neighbour(host):
        client = server.connect(f"2001:db8::{host}")
        client.login()
        return client

    ada = neighbour(1)
    claim, _ = ada.call("newGame"), ada.call("newGame")
    neighbour(2).call("newGame")
    server.restart(crash=True)
    refused("tooManyGames: You have started", server.login(guestToken=ada.guestToken), "newGame")
    refused("tooManyGames: .* your address", neighbour(3), "newGame")

    others = [server.connect(f"192.0.2.{host}") for host in (1, 2)]
    for other in others:
        other.login()
    first, second = [other.send("call", cmd="newGame") for other in others]
    first.result()
    with pytest.raises(Refusal, match="no room"):
        second.result()
    server.login().call("endGame", **claim)
    others[1].call("newGame")


def useStore(server, method, *args):
    """Gives what a method of the lobby's store returns."""
    store = KeyValueStore(server.store, "scramble/lobby", 10_000)
    return server._complete(getattr(store, method)(*args))


def test_the_record_of_a_room_that_is_not_here_stays_and_keeps_its_number(reynardServer):
    # The same seed draws the same first number.
    number = reynardServer(config()).login().call("newGame")["number"]
    server = reynardServer(config())
    useStore(server, "put", f"maker/Game {number}", {"room": 99})
    claim = server.login().call("newGame")
    refused("noSuchGame", server.login(), "joinGame", number=number)
    assert [room.name for room in server.zone().rooms] == [f"Game {claim['number']}"]
    server.login().call("endGame", **claim)
    server.advance(1)
    assert [entry[:2] for entry in useStore(server, "list", "maker/")] == [(f"maker/Game {number}", {"room": 99})]


def test_a_returning_guest_finds_their_waiting_game_and_gets_their_own_seat(server):
    ada = server.login("Ada")
    claim = ada.call("newGame", password="sesame")
    ada.close()
    server.restart(downtime=DAY)
    ada = server.login(guestToken=ada.guestToken)
    [room] = ada.request("getMyRooms")["rooms"]
    ada.joinRoom(room["id"])
    assert ada.call("joinGame", number=claim["number"]) == claim
    assert (ada.state["you"], len(ada.state["players"]), ada.state["round"]) == (0, 1, 0)


@pytest.mark.parametrize("leavesFirst", [False, True])
def test_somebody_with_both_tickets_changes_sides_and_no_bot_steps_in(server, leavesFirst):
    ada, bob, first, second = sitDown(server)
    hand = bob.state["hand"]
    if leavesFirst:
        ada.leaveRoom()
    ada.call("returnToGame", **second)
    server.advance(10)
    assert (ada.state["hand"], ada.state["turn"]) == (hand, 1)
    assert [(player["name"], player["isPresent"]) for player in ada.state["players"]] == [("Ada", False), ("Bob", True)]
    move(comeBack(server, first))


def test_the_opponent_hears_who_has_ended_the_game(server):
    ada, bob, _, claim = sitDown(server)
    bob.call("endGame", **claim)
    assert (ada.messages("gameEnded"), ada.events("roomLeft")) == ([{"player": 1}], [{"reason": "destroyed"}])


def test_a_display_name_stays_with_the_seat(server):
    ada, bob, claim, _ = sitDown(server)
    ada.request("setDisplayName", {"displayName": "Countess"})
    comeBack(server, claim)
    assert bob.state["players"][0]["name"] == bob.match.seats[0].name == "Countess"


def test_a_seat_that_could_not_be_saved_stays_free(server):
    ada, bob = server.login(), server.login()
    number = ada.call("newGame")["number"]
    server.advance(0)
    server.store.isFailing = True
    attempt = bob.send("call", {"number": number}, cmd="joinGame")
    server.advance(1)
    server.store.isFailing = False
    with pytest.raises(Refusal, match="storeUnavailable"):
        attempt.result()
    assert not any(bob.events("state"))
    carol = server.login()
    carol.call("joinGame", number=number)
    assert carol.state["you"] == 1


def test_neither_the_opponent_nor_a_stranger_learns_a_hand_the_pool_or_a_ticket():
    def play(server, shift):
        ada, bob, stranger = server.login(), server.login(), server.login()
        claim = ada.call("newGame", password=f"secret {shift}")
        bob.call("joinGame", number=claim["number"], password=f"secret {shift}")
        state = stateOf(server, claim)
        hidden = state.game.hands[0] + state.game.pool
        hidden = hidden[shift:] + hidden[:shift]
        state.game.hands[0], state.game.pool = hidden[:14], hidden[14:]
        state.seats[0].ticket = f"ticket {shift}"
        ada.call("draw", turn=1)
        refused("notYourTile", bob, "play", turn=2, table=[[0, 1, 2]])
        bob.drop()
        stranger.request("getRoomList")
        refused("gameFull", stranger, "joinGame", number=claim["number"])
        return ada

    checkSecrecy(config(), play, 0, 20, 50)
