import shutil

import pytest

from reynard import Refusal
from reynard.games.mahjong.strategy import chooseMove
from reynard.games.mahjong.tiles import parseTiles
from reynard.testing import checkSecrecy
from support.processes import ROOT

[FIVE] = parseTiles("5m")
IDLE = "147m147p147s1234z"
DEALER_WINS = "east=34m789p234567s55p draws=5m"
FIRST_WIN = {"games": 1, "wins": 1, "score": 48_000}


def config(use="reynard.games.mahjong:Lobby", **settings):
    zone = {
        "accounts": {"profile": dict.fromkeys(("games", "wins", "score"), "readOnly")},
        "extensions": {"lobby": {"use": use, "settings": {"debug": True} | settings}},
        "rooms": {"Hall": {"autoJoin": True}},
    }
    return {"zones": {"mahjong": zone}}


@pytest.fixture
def server(reynardServer):
    return reynardServer(config())


def gather(server, count, position=None):
    """Players in the first seats of a table, with bots in the rest; and somebody who watches."""
    players = [server.register(name) for name in ("Ada", "Bob", "Cyd", "Dee")[:count]]
    table = players[0].call("newTable")
    for player in players[1:]:
        player.call("joinTable", table=table)
    watcher = server.login("Watcher")
    watcher.joinRoom(table, asSpectator=True)
    if position is not None:
        players[0].call("dealHand", position=position)
    server.advance(0)
    return *players, watcher


def move(player, kind, tile=None):
    player.call("move", step=player.state["step"], kind=kind, tile=tile)


def refused(code, action, *arguments, **keywords):
    with pytest.raises(Refusal, match=code):
        action(*arguments, **keywords)


def tableOf(server):
    return server.zone().findRoom("Table 1").id


def bots(client):
    return [seat["isBot"] for seat in client.state["seats"]]


def recordOf(client, name):
    return client.request("finger", {"name": name})["profile"]


def test_one_person_plays_a_hand_with_bots_through_a_crash_and_the_next_is_dealt(server):
    ada = server.register("Ada")
    ada.call("newTable")
    ada.call("ready")
    assert bots(ada) == [False, True, True, True]
    hasCrashed = False
    while ada.state["phase"] != "score":
        if not hasCrashed and ada.state["tilesLeft"] < 55 and ada.state["phase"] == "claim":
            before, hasCrashed = ada.state, True
            server.restart(crash=True)
            ada.resume()
            assert ada.state == before
        if choice := chooseMove(ada.state):
            move(ada, choice.kind, choice.tile)
        else:
            server.advance(1)
    server.advance(0)
    assert hasCrashed
    assert recordOf(ada, "Ada") == {
        "games": 1,
        "wins": ada.state["result"]["winner"] == 0,
        "score": ada.state["scores"][0] - 25_000,
    }
    ada.call("ready")
    assert (ada.state["phase"], ada.state["tilesLeft"]) == ("discard", 69)


def test_a_move_out_of_turn_or_with_a_tile_that_is_not_held_is_refused(server):
    ada, bob, watcher = gather(server, 2, f"east={IDLE} south={IDLE} draws=9s")
    refused("notYourTurn", move, bob, "discard", 0)
    refused("tileNotHeld", move, ada, "discard", FIVE)
    refused("badRequest", move, ada, "discard", 34)
    refused("notSeated", move, watcher, "discard", 0)
    refused("handUnderWay", ada.call, "ready")
    move(ada, "discard", 0)
    assert watcher.state["players"][0]["river"] == [0]


@pytest.mark.parametrize("isSeated", [True, False], ids=["person", "bot"])
def test_nobody_learns_a_hand_the_wall_or_who_could_claim(isSeated):
    """South has no claim, a chow or a pung. A person may answer; a bot has no use for either."""
    moments = []

    def play(server, secret):
        south, hidden, answer = secret
        position = f"east={IDLE} south={south}147p147s12345z west={IDLE} north=289m289p289s5566z draws=5m{hidden * 2}"
        ada, *others, watcher = gather(server, 1 + isSeated, f"{position} dora=3s{hidden} ura={hidden}")
        move(ada, "discard", FIVE)
        if isSeated:
            assert len(others[0].state["mine"]["offers"]) == (south != "29m")
            if answer:
                move(others[0], answer)
        server.runUntil(lambda: watcher.state["turn"] == 1)
        moments.append(server.now())
        return others

    checkSecrecy(config(), play, ("29m", "3p", None), ("46m", "6s", "pass"), ("55m", "6p", None))
    assert len(set(moments)) == 1


def test_a_claim_that_is_outranked_is_never_seen():
    def play(server, hasClaimed):
        ada, bob, cyd, _ = gather(server, 3, f"east={IDLE} south=46m147p147s12345z west=55m147p147s12345z draws=5m")
        move(ada, "discard", FIVE)
        if hasClaimed:
            move(bob, "chow", FIVE - 1)
        move(cyd, "pung", FIVE)
        server.advance(3)
        assert ada.state["players"][2]["melds"]
        return bob

    checkSecrecy(config(), play, True, False)


def test_a_spectator_sees_no_hand_until_it_has_won(server):
    ada, watcher = gather(server, 1, DEALER_WINS)
    assert (watcher.state["mine"], [player["shown"] for player in watcher.state["players"]]) == (None, [None] * 4)
    move(ada, "win")
    assert [player["shown"] for player in watcher.state["players"]] == [ada.state["mine"]["hand"], None, None, None]


@pytest.mark.parametrize(("answersAfter", "closesAfter"), [(1, 3), (5, 5), (None, 12)])
def test_anybody_may_hold_the_window_open_until_they_answer(server, answersAfter, closesAfter):
    ada, bob, watcher = gather(
        server, 2, f"east={IDLE} south={IDLE} west=29m29p29s1234567z north=29m29p29s1234567z draws=5m"
    )
    move(ada, "discard", FIVE)
    opened = server.now()
    refused("notYourTurn", ada.call, "hold", step=ada.state["step"])
    bob.call("hold", step=bob.state["step"])
    if answersAfter:
        server.advance(answersAfter)
        move(bob, "pass")
    server.runUntil(lambda: watcher.state["phase"] == "discard")
    assert server.now() - opened == pytest.approx(closesAfter)


def test_the_window_waits_for_the_claim_of_somebody_who_is_alone_with_bots(server):
    ada = server.login()
    ada.call("dealHand", position="east=77z147m147p14s123z south=123m456p789s1155z draws=9s7z")
    move(ada, "discard", ada.state["mine"]["drawn"])
    server.advance(10)
    move(ada, "pung", 33)
    server.advance(0)
    assert ada.state["players"][0]["melds"] == [{"tiles": [33] * 3, "isOpen": True}]


def test_a_dead_connection_keeps_its_seat_for_the_grace_period_and_then_a_bot_plays_on(server):
    ada, _, watcher = gather(server, 2, "")
    ada.drop()
    server.advance(29)
    assert (bots(watcher)[0], watcher.state["tilesLeft"]) == (False, 69)
    server.advance(2)
    assert bots(watcher) == [True, False, True, True]
    assert watcher.state["players"][0]["river"]


def test_only_the_player_who_idles_is_put_off_and_a_newcomer_takes_over_from_the_bot(server):
    ada, bob, watcher = gather(server, 2, f"east={IDLE} draws=9s")
    server.advance(59)
    refused("yourTurn", ada.call, "urge")
    server.advance(2)
    assert (ada.events("roomLeft"), bob.events("roomLeft")) == ([{"reason": "idle"}], [])
    [discarded] = watcher.state["players"][0]["river"]
    assert watcher.call("joinTable", table=tableOf(server), seat=0) == 0
    assert sorted([*watcher.state["mine"]["hand"], discarded]) == sorted(parseTiles(IDLE + "9s"))
    assert server.zone().userCount == 5


def test_a_free_seat_is_listed_first_however_many_older_tables_are_full(server, monkeypatch):
    monkeypatch.setattr("reynard.games.mahjong.lobby.LISTED_TABLES", 1)
    monkeypatch.setattr("reynard.features.matchmaking.lists._MAX_LISTED", 1)
    for _ in range(2):
        table = server.login().call("newTable")
        for _ in range(3):
            server.login().call("joinTable", table=table)
    table = server.login().call("newTable")
    assert [each["table"] for each in server.login().call("listTables")] == [table]


def test_a_table_without_people_is_offered_only_to_its_own_players_until_it_closes(server):
    ada = server.login("Ada")
    table, before = ada.call("dealHand", position="left=2"), ada.state
    ada.leaveRoom()
    server.advance(119)
    assert (ada.call("listTables"), [room["id"] for room in ada.getMyRooms()]) == ([], [table])
    ada.joinRoom(table)
    assert ada.state == before
    ada.leaveRoom()
    server.advance(121)
    assert ada.getMyRooms() == []
    refused("noSuchTable", ada.call, "joinTable", table=table)
    assert server.zone().userCount == 1


def test_a_turn_has_no_time_limit_until_a_second_person_sits_down(server):
    ada, watcher = gather(server, 1, f"east={IDLE} draws=9s")
    server.advance(600)
    assert (ada.state["seconds"]["turn"], ada.events("roomLeft")) == (None, [])
    watcher.call("joinTable", table=tableOf(server))
    server.advance(59)
    assert (ada.state["seconds"]["turn"], ada.call("getElapsed")) == (60, pytest.approx(59))
    server.advance(2)
    assert ada.events("roomLeft") == [{"reason": "idle"}]


def test_a_newcomer_gets_a_seat_that_nobody_may_come_back_to_if_there_is_one(server):
    _, bob, watcher = gather(server, 2, "")
    bob.leaveRoom()
    assert watcher.call("joinTable", table=tableOf(server)) == 2


def test_a_seat_that_is_taken_back_with_joinRoom_counts_as_seen(server):
    ada, bob, _ = gather(server, 2)
    bob.leaveRoom()
    ada.call("ready")
    bob.joinRoom(tableOf(server))
    assert bob.state["mine"]["seat"] == 1
    bob.leaveRoom()
    refused("seenTiles", bob.call, "joinTable", table=tableOf(server), seat=2)


def test_a_player_who_stands_up_cannot_look_into_another_seat(server):
    ada, bob, watcher = gather(server, 2, "")
    table = tableOf(server)
    bob.request("switchToSpectator")
    server.advance(0)
    assert bob.state["mine"] is None
    refused("seenTiles", bob.call, "joinTable", table=table, seat=2)
    refused("seatTaken", watcher.call, "joinTable", table=table, seat=0)
    refused("alreadySeated", ada.call, "joinTable", table=table)
    (stranger := server.login()).joinRoom(table)
    assert stranger.state["mine"] is None
    assert bob.call("joinTable", table=table) == 1


def test_a_seat_that_the_store_refused_goes_back_to_a_bot(server):
    ada, watcher = gather(server, 1, "")
    server.store.isFailing = True
    refused("storeUnavailable", watcher.call, "joinTable", table=tableOf(server))
    server.store.isFailing = False
    server.advance(5)
    assert bots(ada) == [user.isBot for user in server.zone().findRoom("Table 1").players] == [False, True, True, True]


def test_the_number_of_tables_is_bounded(reynardServer):
    server = reynardServer(config(maxTables=1))
    ada = server.login()
    ada.call("newTable")
    ada.call("newTable")
    refused("tooManyTables", server.login().call, "newTable")


def test_a_new_table_closes_its_makers_last_and_one_address_has_only_so_many(reynardServer):
    server = reynardServer(config(maxTablesPerAddress=2))

    def makeTable():
        maker = server.connect("203.0.113.7")
        maker.login()
        for _ in range(2):
            maker.call("newTable")
        maker.logout()

    for _ in range(2):
        makeTable()
    refused("tooManyRooms", makeTable)
    server.login().call("newTable")


def test_urging_alerts_the_whole_table_and_is_limited_for_it(server):
    ada, bob, cyd, watcher = gather(server, 3, "")
    bob.call("urge")
    server.advance(9)
    refused("tooSoon", cyd.call, "urge")
    server.advance(1)
    refused("notSeated", watcher.call, "urge")
    cyd.call("urge")
    assert ada.messages("urged") == watcher.messages("urged") == [{"by": 1, "seat": 0}, {"by": 2, "seat": 0}]


def test_a_hand_goes_into_the_records_of_all_who_played_it_even_if_they_left(server):
    ada, bob, watcher = gather(server, 2, DEALER_WINS)
    bob.leaveRoom()
    move(ada, "win")
    server.advance(0)
    assert recordOf(watcher, "Ada") == FIRST_WIN
    assert recordOf(watcher, "Bob") == {"games": 1, "wins": 0, "score": -16_000}
    ada.call("ready")
    ada.call("dealHand", position=DEALER_WINS)
    move(ada, "win")
    server.advance(0)
    assert [recordOf(watcher, name)["games"] for name in ("Ada", "Bob")] == [2, 1]


def test_a_loss_is_not_avoided_by_handing_the_seat_to_somebody_else(server):
    ada, bob, watcher = gather(server, 2, DEALER_WINS)
    bob.leaveRoom()
    watcher.call("joinTable", table=tableOf(server), seat=1)
    move(ada, "win")
    server.advance(0)
    assert recordOf(watcher, "Bob") == {"games": 1, "wins": 0, "score": -16_000}


def test_a_win_and_its_record_are_saved_together_or_not_at_all(server):
    ada, _ = gather(server, 1, DEALER_WINS)
    server.store.isFailing = True
    refused("storeUnavailable", move, ada, "win")
    server.store.isFailing = False
    assert recordOf(ada, "Ada") == {}
    move(ada, "win")
    server.restart(crash=True)
    assert recordOf(server.login(), "Ada") == FIRST_WIN


@pytest.mark.parametrize("way", ["leaveRoom", "drop", "idle"])
def test_a_bots_win_is_not_in_the_record_of_somebody_who_made_no_move(server, way):
    ada, _, watcher = gather(server, 2, DEALER_WINS)
    if way != "idle":
        getattr(ada, way)()
    server.runUntil(lambda: watcher.state["result"])
    assert watcher.state["result"]["winner"] == 0
    assert recordOf(watcher, "Ada") == {}
    assert recordOf(watcher, "Bob") == {"games": 1, "wins": 0, "score": -16_000}


def test_a_hand_is_not_in_the_record_of_somebody_who_sat_down_as_it_ended(server):
    ada, watcher = gather(server, 1, DEALER_WINS)
    server.register("Bob").call("joinTable", table=tableOf(server))
    move(ada, "win")
    assert recordOf(watcher, "Bob") == {}


def test_a_player_who_has_moved_keeps_the_hand_after_leaving_and_sitting_down_again(server):
    ada, watcher = gather(server, 1, f"east={IDLE} draws=9s left=4")
    move(ada, "discard", 0)
    ada.leaveRoom()
    ada.call("joinTable", table=tableOf(server))
    ada.leaveRoom()
    server.runUntil(lambda: watcher.state["result"])
    assert recordOf(watcher, "Ada")["games"] == 1


def test_the_changes_and_the_riichi_stakes_add_up_to_the_new_scores(server):
    ada, watcher = gather(server, 1, f"east=34m789p234567s55p south={IDLE} west={IDLE} north={IDLE} draws=7z9s9s9s5m")
    move(ada, "riichi", 33)
    server.runUntil(lambda: ada.state["mine"]["drawn"] == FIVE)
    move(ada, "win")
    view = watcher.state
    assert view["stakes"] == [1000, 0, 0, 0]
    gains = [change - stake for change, stake in zip(view["result"]["changes"], view["stakes"], strict=True)]
    assert view["scores"] == [25_000 + gain for gain in gains]
    assert recordOf(watcher, "Ada")["score"] == gains[0]


def test_the_next_hand_is_dealt_when_all_are_ready_or_their_time_is_up(server):
    ada, bob, watcher = gather(server, 2)
    for finish in (lambda: bob.call("ready"), lambda: server.advance(1)):
        ada.call("dealHand", position=DEALER_WINS)
        move(ada, "win")
        ada.call("ready")
        server.advance(29)
        assert watcher.state["phase"] == "score"
        finish()
        assert (watcher.state["phase"], watcher.state["counters"]) == ("discard", 1)


def test_deal_hand_explains_a_bad_position_and_is_off_in_the_demo(server, reynardServer):
    refused("only four of 1m", server.login().call, "dealHand", position="east=11111m")
    assert server.zone().roomCount == 1
    visitor = reynardServer(ROOT / "config/demo.yaml").login(zone="mahjong")
    refused("notAllowed", visitor.call, "dealHand", position="")


def test_a_copy_of_the_folder_used_by_its_path_does_not_hide_the_library(reynardServer, tmp_path):
    shutil.copytree(ROOT / "extensions/mahjong", tmp_path / "mahjong")
    server = reynardServer(config(use=f"{tmp_path / 'mahjong'}:Lobby"))
    ada, _ = gather(server, 1, DEALER_WINS)
    move(ada, "win")
    assert ada.state["result"]["value"]["limit"] == "yakuman"
