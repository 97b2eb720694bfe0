import pytest

from reynard.testing import checkSecrecy, checkSurvival
from support.checks import refused
from support.processes import ROOT

DEMO = ROOT / "config/demo.yaml"
DUEL = {"game": "duel"}


@pytest.fixture
def server(reynardServer):
    return reynardServer(DEMO)


def seat(*players):
    for player in players:
        player.request("quickJoin", DUEL)
    return players


def accounts(server, *names):
    return [server.register(name, zone="lobby") for name in names or ("Ada", "Bob")]


def logIn(server, name):
    return server.login(name, zone="lobby", password="password")


def duels(server):
    return [room for room in server.zone("lobby").rooms if room.group == "duel"]


def win(winner, loser, rounds=2):
    for _ in range(rounds):
        winner.call("choose", hand="paper")
        loser.call("choose", hand="rock")


def record(server, *players):
    """Each one's rating and wins, once the turns that are due have run."""
    server.advance(0)
    return [(each.request("getRating")["rating"], each.request("finger")["profile"].get("wins")) for each in players]


@pytest.mark.parametrize(
    ("first", "second", "scores"),
    [("rock", "scissors", [1, 0]), ("paper", "scissors", [0, 1]), ("paper", "rock", [1, 0]), ("rock", "rock", [0, 0])],
)
def test_a_round_is_scored_and_shown_once_both_have_chosen(server, first, second, scores):
    ada, bob = seat(*accounts(server))
    ada.call("choose", hand=first)
    bob.call("choose", hand=second)
    assert [(each["score"], each["lastHand"]) for each in bob.state["players"]] == [
        (scores[0], first),
        (scores[1], second),
    ]
    assert (bob.state["round"], bob.state["winner"]) == (2, None)


def test_two_rounds_win_the_match_which_is_rated_and_counted_once(server):
    ada, bob = seat(*accounts(server))
    win(ada, bob)
    assert bob.state["winner"] == ada.key
    with refused("notYourTurn"):
        bob.call("choose", hand="rock")
    ada.leaveRoom()
    bob.leaveRoom()
    assert record(server, ada, bob) == [(1016, 1), (984, None)]
    assert bob.request("finger", {"name": "Ada"})["profile"] == {"wins": 1}

    win(*seat(ada, bob))
    assert record(server, ada) == [(1031, 2)]
    with refused("notAllowed"):
        bob.request("setProfile", {"profile": {"wins": 99}})


def test_a_hand_needs_an_opponent_and_cannot_be_changed(server):
    ada, bob = accounts(server)
    seat(ada)
    with refused("notYourTurn"):
        ada.call("choose", hand="rock")
    seat(bob)
    with refused("badRequest"):
        ada.call("choose", hand="lizard")
    ada.call("choose", hand="rock")
    with refused("notYourTurn"):
        ada.call("choose", hand="paper")


@pytest.mark.parametrize("ending", ["none", "forfeit", "crash"])
def test_the_opponent_learns_nothing_of_a_hand(ending):
    def play(server, hand):
        ada, bob = seat(*accounts(server))
        ada.call("choose", hand=hand)
        if ending == "forfeit":
            ada.leaveRoom()
        elif ending == "crash":
            server.restart(crash=True)
            bob.resume()
        return ada

    checkSecrecy(DEMO, play, "rock", "paper", "scissors")


def test_leaving_forfeits_and_no_stranger_gets_the_seat(server):
    ada, bob, cy = accounts(server, "Ada", "Bob", "Cy")
    seat(ada, bob)
    ada.leaveRoom()
    assert (bob.state["winner"], bob.state["isForfeit"]) == (bob.key, True)
    assert record(server, ada, bob) == [(984, None), (1016, 1)]
    seat(cy)
    assert [each["name"] for each in cy.state["players"]] == ["Cy"]


def test_a_rematch_needs_both_and_is_rated_too(server):
    ada, bob = seat(*accounts(server))
    win(ada, bob)
    ada.rematch()
    assert ada.state["winner"] == ada.key
    bob.rematch()
    assert (ada.state["winner"], ada.state["round"]) == (None, 1)
    win(ada, bob)
    assert record(server, ada) == [(1031, 2)]


def test_a_player_who_wants_to_play_on_gets_a_new_opponent_and_neither_sees_the_old_match(server):
    ada, bob, cy = accounts(server, "Ada", "Bob", "Cy")
    win(*seat(ada, bob))
    ada.rematch()
    bob.leaveRoom()
    assert ([each["score"] for each in ada.state["players"]], ada.state["winner"]) == ([0], None)
    seat(cy)
    win(cy, ada)
    assert ada.state["winner"] == cy.key


def test_only_the_awaited_player_is_idle(server):
    ada, bob = accounts(server)
    seat(ada)
    server.advance(300)
    seat(bob)
    ada.call("choose", hand="rock")
    server.advance(61)
    assert (ada.events("roomLeft"), bob.events("roomLeft")) == ([], [{"reason": "idle"}])
    server.advance(300)
    assert (ada.state["winner"], ada.events("roomLeft")) == (ada.key, [])


def test_the_queue_makes_a_match_and_a_quick_join_leaves_it(server):
    ada, bob, cy = accounts(server, "Ada", "Bob", "Cy")
    for player in (cy, ada, bob):
        player.request("enterQueue", DUEL)
    seat(cy)
    server.advance(1)
    assert [each["name"] for each in ada.state["players"]] == ["Ada", "Bob"]
    assert cy.events("queueLeft") == [{"game": "duel", "reason": "left"}]


def test_a_match_with_a_guest_is_not_rated(server):
    ada, guest = seat(*accounts(server, "Ada"), server.login("Guy", zone="lobby"))
    win(guest, ada)
    assert (ada.state["isRated"], record(server, ada, guest)) == (False, [(1000, None), (1000, None)])


def test_a_match_goes_on_after_a_crash_and_counts_once_after_another(server):
    ada, bob = seat(*accounts(server))
    win(ada, bob, rounds=1)
    ada.call("choose", hand="scissors")
    for isFirst in (True, False):
        server.restart(crash=True)
        ada.resume()
        bob.resume()
        if isFirst:
            bob.call("choose", hand="paper")
    assert record(server, ada, bob) == [(1016, 1), (984, None)]


def test_a_moderator_cannot_win_by_putting_the_opponent_out(server):
    moderator, _ = seat(server.register("Mo", role="moderator", zone="lobby"), *accounts(server, "Bob"))
    with refused("notAllowed"):
        moderator.request("kickFromRoom", {"name": "Bob"})


@pytest.mark.parametrize("op", ["setProfile", "setUserVariables", "setRoomVariables", "setFriendVariables"])
def test_forbidden_words_stay_out_of_what_the_page_shows(server, op):
    [ada] = accounts(server, "Ada")
    ada.joinMe()
    key = "profile" if op == "setProfile" else "variables"
    ada.request(op, {key: {"motto": [1, {}]}})
    with refused("badWords"):
        ada.request(op, {key: {"motto": "Hello, noob"}})


@pytest.mark.parametrize("fault", ["status", "motto", "muted", "storeUnavailable"])
def test_a_profile_is_saved_whole_or_not_at_all(server, fault):
    [ada], first = accounts(server, "Ada"), {"status": "Here", "colour": "green", "motto": "Onward", "email": "a@b"}
    ada.call("saveProfile", **first)
    second, isWord = dict.fromkeys(first, "other"), fault in first
    if fault == "muted":
        server.register("Mo", role="moderator", zone="lobby").request("mute", {"name": "Ada"})
    server.store.isFailing = fault == "storeUnavailable"
    with refused("badWords" if isWord else fault):
        ada.call("saveProfile", **second | ({fault: "noob"} if isWord else {}))
    server.store.isFailing = False
    variables = server.zone("lobby").findUser("Ada").variables
    assert variables == ada.call("getSavedVariables")
    assert variables | ada.request("finger")["profile"] == first
    # Even somebody who is muted may delete a text.
    ada.call("saveProfile", **first | {"status": None})
    assert ada.call("getSavedVariables") == {"status": None, "colour": "green"}


def test_when_both_run_out_of_time_nobody_wins(server):
    ada, bob = seat(*accounts(server))
    win(ada, bob, rounds=1)
    server.advance(200)
    assert record(server, ada, bob) == [(1000, None), (1000, None)]
    for player in (ada, bob):
        assert player.messages("timedOut") == [{"winner": None}] or player.state["isAbandoned"]


def test_the_clocks_stop_while_both_are_away(server):
    ada, bob = seat(*accounts(server))
    bob.call("choose", hand="rock")
    for player in (ada, bob):
        player.drop()
    server.advance(3599)
    for player in (ada, bob):
        player.resume()
    server.advance(59)
    assert ada.events("roomLeft") == []
    server.advance(2)
    assert ada.messages("timedOut") == [{"winner": bob.key}]


@pytest.mark.parametrize("hasRestarted", [False, True])
def test_a_match_to_which_nobody_returns_is_not_rated(server, hasRestarted):
    ada, bob = seat(*accounts(server))
    ada.call("choose", hand="rock")
    ada.drop()
    server.advance(10)
    bob.drop()
    if hasRestarted:
        server.restart(crash=True)
    server.advance(90_000)
    assert duels(server) == []
    assert record(server, logIn(server, "Ada"), logIn(server, "Bob")) == [(1000, None), (1000, None)]


def test_the_only_player_who_returns_wins(server):
    ada, bob = seat(*accounts(server))
    for player in (ada, bob):
        player.drop()
    server.advance(3600)
    bob.resume()
    server.advance(31)
    assert record(server, bob) == [(1016, 1)]


def test_a_match_whose_room_is_destroyed_is_not_rated(server):
    ada, bob = seat(*accounts(server))
    server.extension(ada.roomId, zone="lobby").api.destroyRoom(*duels(server))
    assert record(server, ada, bob) == [(1000, None), (1000, None)]


def test_no_match_starts_with_a_player_who_is_away(server):
    ada, bob, cy = accounts(server, "Ada", "Bob", "Cy")
    seat(ada)
    answer = {"id": ada.request("invite", {"name": "Bob"})["id"], "accept": True}
    ada.drop()
    with refused("notAllowed"):
        bob.request("answerInvitation", answer)
    seat(cy)
    assert len(cy.state["players"]) == 1
    ada.resume()
    bob.request("answerInvitation", answer)
    server.advance(0)
    assert [each["name"] for each in bob.state["players"]] == ["Ada", "Bob"]


def test_a_room_without_a_match_under_way_does_not_wait_for_a_day(server):
    ada, bob, cy = accounts(server, "Ada", "Bob", "Cy")
    win(*seat(ada, bob))
    seat(cy)
    for player in (ada, bob, cy):
        player.drop()
    server.advance(100)
    cy.resume()
    server.advance(100)
    assert [room.id for room in duels(server)] == [cy.roomId]


def test_a_second_login_plays_the_match_on(server):
    ada, bob = seat(*accounts(server))
    win(ada, bob, rounds=1)
    phone = logIn(server, "Ada")
    phone.joinMe()
    win(phone, bob, rounds=1)
    assert record(server, phone, bob) == [(1016, 1), (984, None)]


def test_nothing_between_two_turns_changes_a_match():
    def play(server):
        ada, bob = seat(*accounts(server))
        win(ada, bob)
        assert record(server, ada, bob) == [(1016, 1), (984, None)]

    checkSurvival(DEMO, play)


@pytest.mark.parametrize(
    ("op", "data"), [("setRoomVariables", {"variables": {"a": 1}}), ("objectMessage", {"object": {}})]
)
def test_only_a_hand_stops_a_players_clock(server, op, data):
    ada, _ = seat(*accounts(server))
    with refused("notAllowed"):
        ada.request(op, data)
