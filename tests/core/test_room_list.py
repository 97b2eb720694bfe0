import pytest

from reynard import ZoneExtension
from support.checks import oneZone, refused


@pytest.fixture
def server(reynardServer):
    rooms = {f"r{n}": {"group": "even" if n % 2 == 0 else "odd"} for n in range(300)}
    return reynardServer(oneZone({"main": ZoneExtension}, rooms=rooms))


def test_pages_cover_a_group_once_even_when_rooms_go_meanwhile(server):
    client, names, after = server.login(), [], 0
    while after is not None:
        page = client.request("getRoomList", {"group": "odd", "limit": 75, "after": after})
        names += [room["name"] for room in page["rooms"]]
        server.extension("main").api.destroyRoom(server.zone().findRoom(names[-1]))
        after = page["next"]
    assert names == [f"r{n}" for n in range(1, 300, 2)]


def test_a_page_is_bounded(server):
    client = server.login()
    assert len(client.request("getRoomList")["rooms"]) == 50
    assert len(client.request("getRoomList", {"limit": 10**9})["rooms"]) == 200
    server.extension("main").api.sendRoomList(server.zone().users[0], server.zone().rooms)
    assert len(client.events("roomList")[0]["rooms"]) == 200
    with refused("badRequest"):
        client.request("getRoomList", {"limit": 0})


def test_a_burst_of_joins_costs_each_watcher_one_message_and_others_none(server):
    everything, odd, both, bystander = (server.login() for _ in range(4))
    for client, group in ((everything, None), (odd, "odd"), (both, None), (both, "odd"), (bystander, "even")):
        client.request("getRoomList", {"group": group, "watch": True})
    bystander.request("getRoomList", {"watch": False})
    for number in range(40):
        server.login().joinRoom(f"r{number % 2}")
    api, doomed = server.extension("main").api, server.zone().findRoom("r3")
    api.createRoom("fresh", group="even")
    api.destroyRoom(doomed)
    server.advance(10)

    def summary(client):
        return [
            ([r["name"] for r in c["added"]], {r["name"]: r["userCount"] for r in c["changed"]}, c["removed"])
            for c in client.events("roomListChanged")
        ]

    assert summary(everything) == summary(both) == [(["fresh"], {"r0": 20, "r1": 20}, [doomed.id])]
    assert summary(odd) == [([], {"r1": 20}, [doomed.id])]
    assert summary(bystander) == []


def test_watching_ends_with_the_login(server):
    client = server.login()
    client.request("getRoomList", {"watch": True})
    client.logout()
    client.login()
    client.joinRoom("r0")
    server.advance(1)
    assert client.events("roomListChanged") == []


def test_watched_groups_are_limited(server):
    client = server.login()
    for number in range(32):
        client.request("getRoomList", {"group": f"g{number}", "watch": True})
    with refused("badRequest"):
        client.request("getRoomList", {"group": "one more", "watch": True})
