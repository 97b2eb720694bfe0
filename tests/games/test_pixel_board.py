import re

import pytest

from reynard.games.pixel_board import Lobby
from support.checks import outline, refused
from support.processes import ROOT


@pytest.fixture
def server(reynardServer):
    return reynardServer(ROOT / "config/demo.yaml")


def cellsSeenBy(client):
    client.call("grid")
    return client.messages("grid")[-1]["cells"]


def automaticRooms(server):
    return {room.name: room.userCount for room in server.zone().rooms if room.group == "default"}


def test_a_blank_nick_becomes_twelve_letters(server):
    client = server.login(" ")
    assert re.fullmatch("[A-Za-z]{12}", client.user["name"])
    assert client.messages("logOK") == [{"id": client.user["id"], "name": client.user["name"]}]
    assert outline(client) == ["ok", "logOK"]


def test_a_refused_login_also_gets_log_ko(server):
    server.login("Ada")
    twin = server.connect()
    with refused("nameTaken"):
        twin.login("ada")
    assert twin.messages("logKO") == [{"err": "The name ada is taken."}]


@pytest.mark.parametrize("join", [{"op": "joinMe"}, {"op": "call", "cmd": "jme"}])
def test_nine_who_join_at_once_make_rooms_of_four_four_and_one(server, join):
    clients = [server.connect() for _ in range(9)]
    for client in clients:
        client.send("login", {"zone": "pixel"})
        client.send(**join)
    server.advance(0)
    assert automaticRooms(server) == {"AutoRoom_1": 4, "AutoRoom_2": 4, "AutoRoom_3": 1}
    assert outline(clients[-1]) == ["ok", "logOK", "roomList", "roomJoined", "ok"]
    assert server.zone().findRoom("AutoRoom_3").owner.name == clients[-1].messages("logOK")[0]["name"]


def test_a_freed_place_is_filled_first_and_asking_twice_moves_nobody(server):
    clients = [server.join() for _ in range(5)]
    clients[1].close()
    clients[4].joinMe()
    server.join()
    assert automaticRooms(server) == {"AutoRoom_1": 4, "AutoRoom_2": 1}


def test_drawing_stays_in_its_room_and_a_late_joiner_sees_it(server):
    painter = server.join()
    painter.call("upd", on=True, x=2, y=1)
    painter.call("upd", on=1, x=5, y=5)
    painter.request("call", ["0", "5", "5"], cmd="upd")
    *neighbours, outsider = (server.join() for _ in range(4))
    painter.call("upd", on=True, x=31, y=31)
    assert neighbours[0].messages("upd") == [{"on": True, "x": 31, "y": 31}]
    assert cellsSeenBy(neighbours[0]) == "0" * 34 + "1" + "0" * 988 + "1"
    assert (outsider.messages("upd"), cellsSeenBy(outsider)) == ([], "0" * 1024)


@pytest.mark.parametrize("change", [{"x": 32}, {"x": -1}, {"y": 32}, {"y": -1}, {"x": "1"}, {"x": 1.5}, {"on": 2}])
def test_a_bad_pixel_changes_nothing(server, change):
    client = server.join()
    with refused("badRequest"):
        client.call("upd", **{"on": True, "x": 0, "y": 0} | change)
    assert (client.messages("upd"), cellsSeenBy(client)) == ([], "0" * 1024)


def test_a_room_goes_with_its_people(server):
    client = server.join()
    client.call("upd", on=True, x=0, y=0)
    client.close()
    assert automaticRooms(server) == {}
    assert "1" not in cellsSeenBy(server.join())


def test_grid_and_room_size_are_settings(reynardServer):
    server = reynardServer(Lobby, settings={"width": 3, "height": 2, "roomSize": 2})
    *_, last = (server.join() for _ in range(3))
    last.call("upd", on=True, x=0, y=1)
    assert cellsSeenBy(last) == "000100"
    assert automaticRooms(server) == {"AutoRoom_1": 2, "AutoRoom_2": 1}
