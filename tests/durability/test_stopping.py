"""SIGTERM."""

from durability.player import Player
from durability.tools import journalConfig


def test_a_stop_saves_a_periodic_room_and_its_players_resume(serve, tmp_path):
    server = serve(journalConfig(tmp_path, rooms={"Gallery": "Periodic"}))
    ada = Player(server).logIn("Ada").sit("Gallery")
    draw = ada.call("move", number=1)
    assert server.stop() == 0
    assert ada.readToEnd() == 1012

    server.start()
    assert ada.reconnect().resume()["user"] == ada.user
    assert ada.call("read") == [[ada.user["key"], 1, draw]]


def test_a_stop_names_what_did_not_finish_and_still_saves_the_moves(serve, tmp_path):
    rooms = {"Gallery": "Periodic", "Slow": "Periodic", "Stuck": "Stubborn"}
    server = serve(journalConfig(tmp_path, rooms=rooms, limits={"shutdownTimeout": 2}), tracebacks=True)
    players = [Player(server).logIn(room).sit(room) for room in ("Gallery", "Slow")]
    for player in players:
        player.call("move", number=1)
    players[1].send("call", cmd="dawdle")
    server.waitFor("Dawdling")

    assert server.stop() == 1
    named = "".join(line for line in server.output.splitlines() if " ERROR " in line)
    assert {room for room in rooms if room in named} == {"Slow", "Stuck"}, server.output

    server.start()
    for player in players:
        player.reconnect().resume()
        assert len(player.call("read")) == 1
