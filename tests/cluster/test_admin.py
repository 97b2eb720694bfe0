"""The admin API of three nodes, of which the last has a data folder of its own, as on another host."""

import hashlib
import json
import sqlite3
import time
from contextlib import closing

import pytest

from support.cluster import Cluster
from support.fair import writeFair
from support.http import PASSWORD, Admin, fetch, setupCode
from support.processes import ServerProcess
from support.sockets import RawClient

BOTS = """
from reynard import Bot, ZoneExtension, command

class Robot(Bot):
    pass

class Bots(ZoneExtension):
    @command
    def hire(self, user) -> int:
        return self.api.addBot(Robot, user.room, "Robot").id
"""


def until(check):
    deadline = time.monotonic() + 30
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("admin")
    (folder / "bots.py").write_text(BOTS)
    config = writeFair(folder, {"extensions": {"gate": {"use": "fair.py:Gate"}, "bots": {"use": "bots.py:Bots"}}})
    store = folder / "store.sqlite"
    # The tests make a handler fail, so the nodes' output is checked here.
    running = Cluster(folder, config, store=f"sqlite:///{store}", lease=20, requestTimeout=1).__enter__()
    try:
        running.nodes.append(ServerProcess(running.config, "--data", folder / "far", cwd=running.folder))
        running.store, running.farData = store, folder / "far"
        yield running
    finally:
        running.__exit__(Exception)
    assert not any("A request f" in node.output for node in running.nodes)


@pytest.fixture(scope="module")
def admins(cluster):
    """One session, at each node."""
    first, second, _ = cluster.nodes
    wrongNode = Admin(first).refusal("POST", "setup", code=setupCode(second), name="Root", password=PASSWORD)
    assert wrongNode == (403, "notAllowed")
    token = Admin(second).setUp().token
    admins = [Admin(node, token) for node in cluster.nodes]
    for admin in admins:
        admin.id = admin.get("status")["node"]
        until(lambda admin=admin: len(admin.get("zones")["nodes"]) == 3)
    return admins


@pytest.fixture(scope="module")
def crowd(cluster):
    """Two, three and four users in the zone `plain`."""
    return [
        [RawClient(node).join(f"Guest {at}{number}", "plain") for number in range(at + 2)]
        for at, node in enumerate(cluster.nodes)
    ]


def idOf(client):
    return client.login["user"]["id"]


def test_pages_searches_and_totals_cover_every_node(admins, crowd):
    everybody = {(idOf(client), admin.id) for admin, clients in zip(admins, crowd, strict=True) for client in clients}
    for limit in (1, 2, 4, 50):
        pages = [admins[at % 3].get("users", zone="plain", offset=at, limit=limit) for at in range(0, 10, limit)]
        assert {(page["total"], *page["missing"]) for page in pages} == {(9,)}
        assert sorted((user["id"], user["node"]) for page in pages for user in page["users"]) == sorted(everybody)
    found = admins[0].get("users", search="guest 2", offset=3)
    assert (found["total"], [user["name"] for user in found["users"]]) == (4, ["Guest 23"])
    halls = admins[1].get("rooms", search="hall")["rooms"]
    assert {hall["node"]: hall["userCount"] for hall in halls} == {each.id: at + 2 for at, each in enumerate(admins)}
    plain = admins[2].get("zones")["zones"][1]
    assert (plain["userCount"], plain["roomCount"]) == (9, 3)
    assert admins[0].refusal("GET", "users", zone="nowhere") == (404, "noSuchZone")


def test_announcements_reach_every_node_once(admins, crowd):
    assert admins[0].post("announcements", text="All", zone="plain") == {"recipients": 9, "missing": []}
    hall = next(each for each in admins[0].get("rooms", search="hall")["rooms"] if each["node"] == admins[2].id)
    assert admins[0].post("announcements", text="Hall", zone="plain", room=hall["id"])["recipients"] == 4
    for clients, expected in zip(crowd, (["All"], ["All"], ["All", "Hall"]), strict=True):
        clients[0].request("joinMe")
        assert [each["data"]["text"] for each in clients[0].received if each.get("event") == "announcement"] == expected
    assert admins[0].refusal("POST", "announcements", text="x" * 9999)[0] == 400


def test_a_room_is_made_shown_and_closed_on_another_node(admins):
    near, other, far = admins
    room = near.post("zones/fair/rooms", name="Booth", extension="Stall", settings={"ticket": 3}, node=far.id)
    assert [(each["id"], each["node"]) for each in other.get("rooms", search="booth")["rooms"]] == [
        (room["id"], far.id)
    ]
    assert near.refusal("POST", "zones/fair/rooms", name="Booth", node=far.id)[1] == "nameTaken"
    assert near.refusal("POST", "zones/fair/rooms", name="Booth", node="gone") == (404, "noSuchNode")
    path = f"zones/fair/rooms/{room['id']}"
    assert other.get(path) == far.get(path)
    assert other.get(path)["state"] == {"coins": 0, "notes": {}}
    other.delete(path)
    assert far.get("rooms", search="booth")["total"] == 0
    assert near.get("audit")["entries"][0]["details"] == {
        "zone": "fair",
        "room": room["id"],
        "name": "Booth",
        "node": far.id,
    }


def test_errors_and_handlers_are_merged(cluster, admins):
    for at, node in enumerate(cluster.nodes[1:]):
        assert "error" in RawClient(node).join(f"Clumsy {at}", "fair").request(
            "call", {"text": f"Oops {at}"}, cmd="fail"
        )
    errors = admins[0].get("errors")["errors"]
    assert [(each["error"], each["node"]) for each in errors] == [
        ("ValueError: Oops 1", admins[2].id),
        ("ValueError: Oops 0", admins[1].id),
    ]
    handlers = admins[0].get("handlers")["handlers"]
    assert [(each["calls"], each["failures"]) for each in handlers if each["handler"] == "fail"] == [(2, 2)]
    assert len(admins[0].get("handlers", limit=1)["handlers"]) == 1


def test_recordings_are_listed_once_and_come_from_any_folder(cluster, admins):
    large = cluster.farData / "recordings/20200101-large.replay"
    admins[2].get("recordings")
    large.write_bytes(content := bytes(range(251)) * 3000)
    names = [path.name for data in (cluster.data, cluster.farData) for path in (data / "recordings").iterdir()]
    pages = [admins[at % 3].get("recordings", offset=at, limit=2) for at in range(0, len(names), 2)]
    assert [each["name"] for page in pages for each in page["recordings"]] == sorted(names, reverse=True)
    assert {page["total"] for page in pages} == {len(names)}
    assert len(names) >= 4
    assert [admin.request("GET", f"recordings/{large.name}").body == content for admin in admins] == [True] * 3
    assert admins[0].get("audit")["entries"][0]["action"] == "download"
    for name in ("none.replay", "store.sqlite"):
        assert admins[0].refusal("GET", f"recordings/{name}") == (404, "noSuchRecording")


def test_kicks_and_a_guests_ban_reach_another_node(cluster, admins):
    ada, ben = (RawClient(cluster.nodes[2]).join(name, "fair") for name in ("Ada", "Ben"))
    robot = ada.request("call", cmd="hire")["ok"]
    admins[0].post(f"zones/fair/users/{robot}/kick")
    assert admins[1].get("users", search="robot")["total"] == 0
    admins[0].post(f"zones/fair/users/{idOf(ada)}/kick", reason="Out")
    ada.readToEnd()
    assert admins[0].refusal("POST", f"zones/fair/users/{idOf(ada)}/kick") == (404, "noSuchUser")
    ban = admins[0].post("zones/fair/sanctions", kind="ban", name="Ben")
    ben.readToEnd()
    assert ["kicked" in json.dumps(ada.received[-1]), "banned" in json.dumps(ben.received[-1])] == [True, True]
    assert until(lambda: admins[1].get("zones/fair/sanctions")["sanctions"])[0]["address"].startswith("127.0.0.1")
    admins[1].delete(f"zones/fair/sanctions/{ban['id']}")


def test_the_status_has_every_node_and_their_sums(cluster, admins, crowd):
    def settled():
        status, users = admins[0].get("status"), admins[1].get("users")["total"]
        return status if [(each["users"], each["rooms"]) for each in status["samples"][-1:]] == [(users, 6)] else None

    status = until(settled)
    assert {each["id"]: (each["url"], each["state"], each["rooms"]) for each in status["nodes"]} == {
        admin.id: (admin.server.wsUrl, "ready", 2) for admin in admins
    }
    last = status["samples"][-1]
    assert sum(each["users"] for each in status["nodes"]) == last["users"] >= 9
    assert all(each["time"] > last["time"] for each in admins[1].get("status", since=last["time"])["samples"])
    metrics = fetch(cluster.nodes[0], "/metrics").text
    for line in ('users{zone="plain"} 2', "cluster_peers 2", "cluster_redis_connected 1", "cluster_lease_held 1"):
        assert f"reynard_{line}.0\n" in metrics


def test_a_reload_reports_each_node(cluster, admins):
    good = cluster.config.read_text()
    for text, isReloaded in (("zones: 5", False), (good, True)):
        cluster.config.write_text(text)
        outcome = admins[1].post("reload")
        assert outcome["isReloaded"] is isReloaded
        assert outcome["outcome"] == admins[0].get("audit")["entries"][0]["outcome"] == ["failed", "ok"][isReloaded]
        assert {each["node"]: each["isReloaded"] for each in outcome["nodes"]} == {a.id: isReloaded for a in admins}
    assert [node.output.count("Reloaded: fair") for node in cluster.nodes] == [1, 1, 1]
    cluster.config.write_text(json.dumps(json.loads(good) | {"limits": {"maxThreads": 1}}))
    outcome = admins[1].post("reload")
    cluster.config.write_text(good)
    assert (outcome["outcome"], outcome["message"]) == ("partial", "Reloaded 3 of 3 nodes, 3 of them in part.")


def test_a_silent_node_is_named_and_makes_no_room_late(cluster, admins, crowd):
    near, _, far = admins
    cluster.pause(far.server)
    try:
        assert near.refusal("POST", "zones/plain/rooms", name="Late", node=far.id) == (503, "unavailable")
        page = near.get("users", zone="plain")
        assert (page["total"], len(page["users"]), page["missing"]) == (5, 5, [far.id])
    finally:
        cluster.proceed(far.server)
    until(lambda: not near.get("rooms")["missing"])
    assert near.get("rooms", search="late")["total"] == 0


def test_a_session_works_and_ends_everywhere_while_the_store_is_locked(cluster, admins):
    token = Admin(cluster.nodes[0]).logIn().token
    first, second, third = (Admin(node, token) for node in cluster.nodes)
    with closing(sqlite3.connect(cluster.store, isolation_level=None)) as rival:
        stored = "\n".join(rival.iterdump())
        assert token not in stored and token.encode().hex().upper() not in stored
        rival.execute("BEGIN EXCLUSIVE")
        second.post("logout")
        assert [each.refusal("GET", "zones") for each in (first, second, third)] == [(401, "notLoggedIn")] * 3
        rival.execute("ROLLBACK")
        isStored = "SELECT 1 FROM reynard_entries WHERE CAST(key AS TEXT) = ?"
        digest = hashlib.sha256(token.encode()).hexdigest()
        assert digest.encode().hex().upper() in stored
        until(lambda: not rival.execute(isStored, [digest]).fetchall())
    assert third.refusal("GET", "zones") == (401, "notLoggedIn")


def test_a_session_outlives_its_node_and_redis(cluster, admins):
    cluster.nodes[1].kill()
    newcomer = Admin(cluster.add(), admins[1].token)
    assert newcomer.get("audit")["entries"]
    cluster.redis.stop()
    until(lambda: admins[0].get("status")["state"] == "degraded")
    zones = admins[0].get("zones")
    assert (zones["nodes"], admins[2].id in zones["missing"]) == ([admins[0].id], True)
    assert "reynard_cluster_redis_connected 0.0" in fetch(cluster.nodes[0], "/metrics").text
    cluster.redis.start()
    until(lambda: admins[2].id in admins[0].get("zones")["nodes"])
