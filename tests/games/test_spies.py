import pytest

from reynard import Refusal
from reynard.extension.errors import ExtensionError
from reynard.testing import checkSecrecy, checkSurvival

CONFIG = {"zones": {"spies": {"accounts": True, "ratings": True, "extensions": {"lobby": {"use": "spies"}}}}}
NAMES = ["Ada", "Bob", "Cy"]


@pytest.fixture
def server(reynardServer):
    return reynardServer(CONFIG)


def arrive(server, name):
    player = server.register(name)
    player.joinMe()
    return player


def gather(server, count):
    host, *guests = players = [arrive(server, name) for name in NAMES[:count]]
    game = host.call("createGame", map="Safe house")
    for guest in guests:
        guest.call("joinGame", game=game)
    return players


def matchOf(server):
    return server.extension(next(room for room in server.zone().rooms if room.isGame)).state.match


def start(server, *chambers):
    """A match in the Safe house, whose chambers are 0, 1, 2 over 8, 9, 10. The exit is north of 1."""
    players = gather(server, len(chambers))
    players[0].call("startGame")
    for spy, chamber in zip(matchOf(server).spies, chambers, strict=True):
        spy.chamber, spy.run = chamber, spy.run._make([50, 30, 50, 30, server.now()])
    matchOf(server).hidden = {4: ["key"], 5: ["passport", "plans"]}
    players[0].call("chooseTool", tool=None)
    return players


def use(player, command, **place):
    layout = player.call("getMap")
    chamber = layout["chambers"][str(player.state["match"]["chamber"])]
    x, y = layout["doorSpots"][place["door"]] if "door" in place else chamber["furniture"][place["furniture"]]["spot"]
    player.call("moveTo", x=x, y=y)
    player.server.advance(2.5)
    return player.call(command, **place)


def goThrough(player, door):
    use(player, "toggleDoor", door=door)
    player.call("goDoor", door=door)


def win(player):
    """From chamber 1."""
    for index in range(len(player.call("getMap")["chambers"]["1"]["furniture"])):
        use(player, "search", furniture=index)
    goThrough(player, "north")


def ratings(server):
    server.advance(1)
    return {entry["name"]: entry["rating"] for entry in server.login().request("getLeaderboard")["entries"]}


def refused(code, player, command, **arguments):
    with pytest.raises(Refusal, match=code):
        player.call(command, **arguments)


def test_a_zone_without_ratings_fails_at_the_start_and_not_at_the_end_of_a_match(reynardServer, caplog):
    zone = CONFIG["zones"]["spies"] | {"ratings": False}
    with pytest.raises(ExtensionError, match="could not start"):
        reynardServer({"zones": {"spies": zone}})
    assert "Add the section `ratings`" in caplog.text


def test_games_are_listed_and_the_hall_hears_of_changes_but_players_do_not(server):
    watcher, (ada, _) = arrive(server, "Wes"), gather(server, 2)
    ada.call("setMaxPlayers", maxPlayers=3)
    server.advance(1)
    [game] = watcher.call("getGames")
    assert game == {"id": game["id"], "map": "Safe house", "players": NAMES[:2], "maxPlayers": 3, "isStarted": False}
    assert (watcher.messages("games"), ada.messages("games")) == ([[game]], [])


def test_the_list_is_sent_only_when_it_changes_and_an_empty_hall_is_not_polled_for(server):
    watcher, [ada] = arrive(server, "Wes"), gather(server, 1)
    server.advance(60)
    assert len(watcher.messages("games")) == 1
    for each in (watcher, ada):
        each.request("logout")
    server.advance(3)
    assert server.extension("lobby").state.listTimer is None


def test_the_host_alone_runs_a_game_and_the_next_player_takes_over(server):
    ada, bob, cy = gather(server, 3)
    game = ada.call("getGames")[0]["id"]
    refused("notHost", bob, "startGame")
    refused("notHost", bob, "kick", name="Ada")
    refused("notHost", bob, "setMaxPlayers", maxPlayers=4)
    refused("tooManyPlayers", ada, "setMaxPlayers", maxPlayers=2)
    refused("badRequest", ada, "setMaxPlayers", maxPlayers=6)
    refused("noSuchUser", ada, "kick", name="Ada")
    refused("notPlaying", ada, "hit")
    ada.call("kick", name="cy")
    assert cy.messages("kicked") == [{"by": "Ada"}]
    refused("notAllowed", cy, "joinGame", game=game)
    ada.call("exitGame")
    assert bob.state["host"] == bob.key
    bob.call("exitGame")
    refused("noSuchGame", ada, "joinGame", game=game)


def test_a_game_that_is_full_or_under_way_takes_nobody(server):
    [ada], bob = gather(server, 1), arrive(server, "Bob")
    game = bob.call("getGames")[0]["id"]
    refused("alreadyInGame", ada, "createGame")
    refused("noSuchMap", bob, "createGame", map="Moon")
    refused("notRegistered", server.login(), "joinGame", game=game)
    with pytest.raises(Refusal, match="notAllowed"):
        bob.joinRoom(game)
    ada.call("setMaxPlayers", maxPlayers=1)
    refused("roomFull", bob, "joinGame", game=game)
    ada.call("setMaxPlayers", maxPlayers=2)
    ada.call("startGame")
    refused("alreadyStarted", bob, "joinGame", game=game)
    refused("alreadyStarted", ada, "startGame")


def test_there_is_a_general_chat_and_one_for_each_game(server):
    watcher, (ada, bob) = arrive(server, "Wes"), gather(server, 2)
    ada.publicMessage("ours")
    ada.request("publicMessage", {"text": "everybody's", "room": "Hall"})
    heard = [[each["text"] for each in player.events("publicMessage")] for player in (bob, watcher)]
    assert heard == [["ours", "everybody's"], ["everybody's"]]


def test_a_move_is_one_message_to_its_chamber_and_a_newcomer_sees_it_in_mid_run(server):
    ada, bob, cy = players = start(server, 0, 0, 1)
    use(cy, "toggleDoor", door="west")
    for player in players:
        player.clear()
    ada.call("moveTo", x=0, y=30)
    run = [50, 30, 0, 30, server.now()]
    server.advance(0.5)
    assert [len(player.received) for player in players] == [2, 1, 0]
    cy.call("goDoor", door="west")
    assert cy.state["match"]["spies"]["0"]["run"] == bob.state["match"]["spies"]["0"]["run"] == run


def test_a_client_cannot_teleport_or_use_what_it_does_not_hold(server):
    [ada] = start(server, 0)
    refused("badRequest", ada, "moveTo", x=100, y=30, startX=100)
    refused("badRequest", ada, "toggleDoor", door="east", x=100, y=30)
    refused("outOfBounds", ada, "moveTo", x=1e308, y=30)
    for spelling in ("nan", "inf", "-inf"):
        with pytest.raises(Refusal, match="badRequest"):
            ada.request("call", [spelling, "1"], cmd="moveTo")
    ada.call("moveTo", x=100, y=30)
    server.advance(0.75)
    refused("outOfReach", ada, "toggleDoor", door="east")
    server.advance(0.02)
    ada.call("toggleDoor", door="east")
    assert ada.state["match"]["openDoors"] == ["east"]
    refused("notHeld", ada, "setTool", door="east")
    refused("badRequest", ada, "chooseTool", tool="key")


@pytest.mark.parametrize("number", [-1, 2**63, 10**400, -1e308, 1e308, "1", True, None])
def test_a_wild_number_is_refused_wherever_a_number_goes(server, number):
    [ada], bob = start(server, 0), arrive(server, "Bob")
    ada.call("chooseTool", tool="bomb")
    before = ada.state
    refused("badRequest|outOfBounds", ada, "moveTo", x=number, y=30)
    refused("badRequest|outOfBounds", ada, "moveTo", x=50, y=number)
    refused("badRequest|noSuchFurniture", ada, "search", furniture=number)
    refused("badRequest|noSuchFurniture|wrongPlace", ada, "setTool", furniture=number)
    refused("badRequest", bob, "createGame", maxPlayers=number)
    refused("badRequest|noSuchGame", bob, "joinGame", game=number)
    assert ada.state == before


def test_gas_kills_a_spy_who_stays_and_clears_and_the_dead_return(server):
    ada, bob = start(server, 0, 1)
    ada.call("chooseTool", tool="gas")
    ada.call("setTool")
    goThrough(ada, "south")
    goThrough(bob, "west")
    server.advance(4)
    assert [noise["kind"] for noise in bob.messages("noise")] == ["gas", "hurt", "hurt", "hurt", "death"]
    assert bob.state["match"]["hasCloud"]
    server.advance(2)
    assert not bob.state["match"]["hasCloud"]
    server.advance(3)
    assert bob.state["match"]["spies"]["1"]["health"] == 4
    assert ada.messages("noise") == []


def test_playing_alone_is_unrated(server):
    [ada] = start(server, 1)
    win(ada)
    assert (ada.state["result"]["winner"], ada.state["result"]["isRated"], ratings(server)) == ("Ada", False, {})


def test_a_win_is_rated_and_the_same_players_can_play_again(server):
    ada, bob = start(server, 0, 1)
    win(bob)
    assert ratings(server) == {"Bob": 1016, "Ada": 984}
    ada.call("startGame")
    bob.call("exitGame")
    assert ratings(server) == {"Ada": 1001, "Bob": 999}


def test_a_result_is_for_those_who_played_and_keeps_their_ratings_through_a_restart(server):
    ada, bob = start(server, 0, 1)
    win(bob)
    cy = arrive(server, "Cy")
    cy.call("joinGame", game=cy.call("getGames")[0]["id"])
    assert (cy.state["result"], cy.match.result.me, ada.state["result"]["winner"]) == (None, None, "Bob")
    server.restart()
    again = server.login(token=ada.token)
    server.advance(0)
    assert (again.match.result.me.rating, again.match.result.me.ratingChange) == (984, -16)


def test_asking_twice_starts_one_match(server):
    ada, _ = gather(server, 2)
    for _ in range(2):
        ada.startMatch()
    assert (ada.match.number, ada.state["match"]["names"]) == (1, ["Ada", "Bob"])


@pytest.mark.parametrize("way", ["exitGame", "leaveRoom", "logout", "close", "drop"])
def test_a_leaver_comes_last_and_leaves_the_items_behind(server, way):
    ada, bob, _ = start(server, 1, 1, 10)
    assert use(ada, "search", furniture=1) == ["passport", "plans"]
    ada.call(way) if way == "exitGame" else getattr(ada, way)()
    server.advance(61)
    assert list(bob.state["match"]["spies"]) == ["1"]
    win(bob)
    assert ratings(server) == {"Bob": 1016, "Cy": 1000, "Ada": 984}


@pytest.mark.parametrize("way", ["leaveRoom", "logout", "close"])
def test_when_all_leave_at_once_the_match_is_still_rated_and_the_game_goes(server, way):
    for player in start(server, 0, 1):
        player.close() if way == "close" else player.send(way)
    server.advance(31)
    assert ratings(server) == {"Bob": 1016, "Ada": 984}
    assert [room.name for room in server.zone().rooms] == ["Hall"]


def test_a_match_outlasts_a_drop_a_reload_a_restart_and_a_crash(server):
    ada, bob = start(server, 1, 0)
    use(ada, "search", furniture=0)
    server.advance(5)
    before = ada.state
    for mishap in (lambda: server.restart(crash=True), ada.drop, server.reload, server.restart):
        mishap()
        for player in (ada, bob):
            player.resume()
        assert ada.state == before
    win(ada)
    assert ratings(server) == {"Ada": 1016, "Bob": 984}


def test_a_crash_does_not_reopen_a_match_that_has_been_rated(server):
    ada, _ = start(server, 1, 0)
    for index in (0, 1):
        use(ada, "search", furniture=index)
    use(ada, "toggleDoor", door="north")
    server.restart()
    ada.resume()
    ada.call("goDoor", door="north")
    server.restart(crash=True)
    ada = server.login(token=ada.token)
    ada.joinMe()
    assert ada.state["result"]["winner"] == "Ada"
    assert ratings(server) == {"Ada": 1016, "Bob": 984}


@pytest.mark.parametrize("isStarted", [False, True])
def test_a_game_goes_if_nobody_returns_after_a_crash(server, isStarted):
    start(server, 0, 1) if isStarted else gather(server, 2)
    server.advance(5)
    server.restart(crash=True)
    assert len(server.zone().rooms) == 2
    server.advance(86_500)
    assert [room.name for room in server.zone().rooms] == ["Hall"]


@pytest.mark.parametrize("chambers", [(1,), (1, 0)])
def test_a_second_login_ends_the_first_connection_and_takes_over_the_spy(server, chambers):
    ada, *_ = start(server, *chambers)
    use(ada, "search", furniture=0)
    before = ada.state
    again = server.login(token=ada.token)
    again.joinMe()
    server.advance(100)
    assert (ada.isConnected, again.state) == (False, before)


def test_a_player_who_comes_back_too_late_is_in_the_hall(server):
    ada, *_ = start(server, 0, 1, 2)
    ada.close()
    server.advance(31)
    again = server.login(token=ada.token)
    again.joinMe()
    assert [room["name"] for room in again.events("roomJoined")] == ["Hall"]


def test_a_match_does_not_start_while_a_player_is_away(server):
    ada, bob = gather(server, 2)
    bob.drop()
    refused("playerAway", ada, "startGame")
    bob.resume()
    ada.call("startGame")


def test_a_player_who_stays_away_loses_to_one_who_is_there(server):
    ada, bob = start(server, 0, 1)
    bob.drop()
    server.advance(29)
    assert "match" in ada.state
    assert ratings(server) == {"Ada": 1016, "Bob": 984}


def test_a_match_that_nobody_comes_back_to_is_not_rated(server):
    for player in start(server, 0, 1):
        player.drop()
    server.advance(86_500)
    assert (ratings(server), [room.name for room in server.zone().rooms]) == ({}, ["Hall"])


def test_a_match_that_waits_is_not_listed_and_its_gas_waits_too(server):
    ada, bob = start(server, 0, 1)
    ada.call("chooseTool", tool="gas")
    ada.call("setTool")
    goThrough(bob, "west")
    for player in (ada, bob):
        player.drop()
    server.advance(3600)
    assert server.extension("lobby").state.listTimer is None
    assert server.login().call("getGames") == []
    bob.resume()
    server.advance(0)
    assert bob.state["match"]["spies"]["1"]["health"] == 4
    server.advance(1)
    assert bob.state["match"]["spies"]["1"]["health"] == 3
    bob.joinMe()
    assert server.extension("lobby").state.listTimer is not None


def test_a_match_is_the_same_with_a_mishap_before_each_step():
    def play(server):
        ada, bob = gather(server, 2)
        ada.call("startGame")
        for player in (ada, bob):
            player.call("chooseTool", tool="bomb")
            use(player, "setTool", furniture=0)
            use(player, "search", furniture=0)
        server.advance(5)
        bob.call("exitGame")
        assert ada.state["result"]["winner"] == "Ada"

    checkSurvival(CONFIG, play)


def lookAround(player):
    """From chamber 0, through all that could give a secret away without touching it."""
    player.call("moveTo", x=20, y=20)
    use(player, "search", furniture=0)
    goThrough(player, "south")
    player.call("getGames")
    player.drop()


def test_nobody_learns_where_the_items_are_hidden():
    def play(server, piece):
        ada, _ = start(server, 0, 1)
        matchOf(server).hidden = {piece: ["key", "passport", "plans"]}
        lookAround(ada)
        return []

    checkSecrecy(CONFIG, play, 1, 4, 32, 40)


def test_nobody_learns_what_a_rival_in_the_same_chamber_has_found_or_chosen():
    def play(server, secret):
        _, bob = start(server, 1, 1)
        matchOf(server).hidden = {secret[0]: ["key"]}
        use(bob, "search", furniture=0)
        bob.call("chooseTool", tool=secret[1])
        return bob

    checkSecrecy(CONFIG, play, (4, "bomb"), (5, "bomb"), (4, "gas"))


def test_nobody_sees_a_rivals_bombs_traps_or_gas():
    def play(server, secret):
        ada, bob = start(server, 0, 0)
        tool, place = secret
        # Every game has the same walk, with the tool set at a different stop, or not at all.
        for command, stop in [("search", {"furniture": 1}), ("toggleDoor", {"door": "east"})]:
            use(bob, command, **stop)
            if command == "toggleDoor":
                bob.call(command, **stop)
            if stop == place:
                bob.call("chooseTool", tool=tool)
                bob.call("setTool", **({} if tool == "gas" else stop))
        assert tool is None or sum(bob.state["match"]["tools"].values()) == 4
        lookAround(ada)
        return bob

    door = {"door": "east"}
    checkSecrecy(CONFIG, play, (None, None), ("bomb", {"furniture": 1}), ("trap", door), ("gas", door))


def checkDeedsInChamber10(onlookersChamber):
    def play(server, deed):
        _, bob, cy = start(server, onlookersChamber, 10, 10)
        watcher, end = arrive(server, "Wes"), server.now() + 4
        deed(bob)
        server.advance(end - server.now())
        watcher.call("getGames")
        return bob, cy

    def kill(player):
        for _ in range(4):
            player.call("hit")
            player.server.advance(0.5)

    checkSecrecy(CONFIG, play, lambda _: None, kill, lambda bob: goThrough(bob, "north"))


def test_nobody_hears_of_another_chamber():
    checkDeedsInChamber10(0)


def test_the_same_check_fails_for_an_onlooker_in_that_chamber():
    with pytest.raises(AssertionError, match=r"The secret reaches client 1 \(Ada\)"):
        checkDeedsInChamber10(10)
