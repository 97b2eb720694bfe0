import re

import pytest

from reynard.games.pixel_board import Lobby
from reynard.testing import checkSurvival
from support.checks import outline, refused
from support.processes import ROOT


@pytest.fixture
def server(reynardServer):
    return reynardServer(ROOT / "config/demo.yaml")


def cellsSeenBy(client):
    client.call("grid")
    return client.messages("grid")[-1]["cells"]


def galleryOf(**settings):
    room = {"extension": {"use": "pixelGallery", "settings": settings}}
    return {"zones": {"pixel": {"rooms": {"Gallery": room}}}}


def visitGallery(server, nick=""):
    client = server.login(nick)
    client.joinRoom("Gallery")
    return client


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


def test_nobody_is_seated_in_the_gallery_unasked_and_join_me_leads_out_of_it(server):
    visitor = visitGallery(server)
    server.join()
    visitor.joinMe()
    assert (automaticRooms(server), server.zone().findRoom("Gallery").userCount) == ({"AutoRoom_1": 2}, 0)


def test_the_gallery_keeps_its_picture_while_it_is_empty(server):
    painter = visitGallery(server)
    painter.call("upd", on=True, x=1, y=0)
    painter.close()
    server.advance(24 * 3600)
    assert cellsSeenBy(visitGallery(server)) == "01" + "0" * 1022


def test_a_dropped_visitor_gets_the_pixels_that_were_drawn_meanwhile(server):
    ada, bob = visitGallery(server), visitGallery(server)
    ada.drop()
    bob.call("upd", on=True, x=1, y=0)
    assert ada.messages("upd") == []
    assert not ada.resume()["reset"]
    assert ada.messages("upd") == [{"on": True, "x": 1, "y": 0}]


def test_a_clean_stop_saves_the_gallerys_last_pixel(server):
    visitGallery(server).call("upd", on=True, x=1, y=0)
    server.restart()
    assert cellsSeenBy(visitGallery(server)) == "01" + "0" * 1022


def test_a_crash_costs_the_gallery_at_most_two_seconds_of_steady_drawing(server):
    painter = visitGallery(server)
    for x in range(20):
        painter.call("upd", on=True, x=x, y=0)
        server.advance(0.5)
    server.restart(crash=True)
    assert cellsSeenBy(visitGallery(server)).startswith("1" * 17)


def test_only_the_gallerys_visitors_resume_after_a_crash(server):
    visitor, other = visitGallery(server), server.join()
    visitor.call("upd", on=True, x=1, y=0)
    server.advance(2)
    server.restart(crash=True)
    assert visitor.resume()["reset"]
    assert cellsSeenBy(visitor) == "01" + "0" * 1022
    with refused("noSession"):
        other.resume()


def test_a_reload_keeps_every_picture(server):
    clients = visitGallery(server), server.join()
    for client in clients:
        client.call("upd", on=True, x=1, y=0)
    server.reload()
    assert [cellsSeenBy(client) for client in clients] == ["01" + "0" * 1022] * 2


@pytest.mark.parametrize("change", ["reload", "restart"])
@pytest.mark.parametrize(
    ("width", "height", "rows"), [(2, 1, "10"), (4, 3, "1010 0100 0000"), (2, 3, "10 01 00"), (6, 1, "101000")]
)
def test_a_resized_gallery_is_cropped_or_padded(reynardServer, change, width, height, rows):
    server = reynardServer(galleryOf(width=3, height=2))
    painter = visitGallery(server)
    for x, y in (0, 0), (2, 0), (1, 1):
        painter.call("upd", on=True, x=x, y=y)
    getattr(server, change)(galleryOf(width=width, height=height))
    grid = {"cells": rows.replace(" ", ""), "width": width, "height": height}
    if change == "reload":
        # Unasked, or an open page would go on drawing on the old shape.
        assert painter.messages("grid") == [grid]
    visitor = visitGallery(server)
    visitor.call("grid")
    assert visitor.messages("grid") == [grid]


def test_a_reload_with_another_size_leaves_open_rooms_as_they_are(reynardServer):
    server = reynardServer(Lobby, settings={"width": 3, "height": 1, "roomSize": 1})
    early = server.join()
    server.reload(settings={"width": 5, "height": 1, "roomSize": 1})
    assert (cellsSeenBy(early), cellsSeenBy(server.join())) == ("000", "00000")


@pytest.mark.parametrize("inGallery", [False, True])
def test_nothing_between_two_turns_changes_the_picture(inGallery):
    def play(server):
        painters = [visitGallery(server, nick) if inGallery else server.join(nick) for nick in ("Ada", "Bob")]
        for x, painter in enumerate(painters):
            painter.call("upd", on=True, x=x, y=0)
        assert cellsSeenBy(painters[0]).startswith("110")

    checkSurvival(ROOT / "config/demo.yaml", play)
