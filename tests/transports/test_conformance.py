"""The same behaviour over every transport."""

import json
import signal

import pytest

from support.processes import ServerProcess
from support.wires import TRANSPORTS
from transports.conftest import writeHall


@pytest.fixture(params=TRANSPORTS.values(), ids=TRANSPORTS)
def connect(request):
    return request.param


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Each test has a zone of its own on it."""
    folder = tmp_path_factory.mktemp("conformance")
    limits = {"heartbeatInterval": 0.25, "heartbeatTimeout": 60, "maxMessagesPerSecond": 40, "maxOutputBytes": 300_000}
    writeHall(folder, limits, resumeGrace=300, zones=[f"z{number}" for number in range(40)])
    running = ServerProcess("server.yaml", cwd=folder)
    running.zones = (f"z{number}" for number in range(40))
    yield running
    running.stop()
    assert "Traceback" not in running.output


@pytest.fixture
def zone(server):
    return next(server.zones)


def isEvent(name):
    return lambda message: message.get("event") == name


def shouts(client):
    return [message["data"]["number"] for message in client.received if message.get("msg") == "shout"]


def test_users_of_all_transports_share_a_room_and_text_stays_text(server, zone, connect):
    listeners = [other(server).join(name, zone) for name, other in TRANSPORTS.items()]
    text = 'line\nbreak\r\u2028 "é" \0 🦊 </script>'
    speaker = connect(server).join("Zoë", zone)
    assert speaker.request("publicMessage", {"text": text})["ok"] is None
    for client in listeners:
        assert client.readUntil(isEvent("publicMessage"))["data"] == {"user": speaker.login["user"], "text": text}


def test_bad_requests_get_a_code_and_the_connection_goes_on(server, zone, connect):
    client = connect(server)
    assert client.request("joinMe")["error"]["code"] == "notLoggedIn"
    client.join("Ada", zone)
    for garbage in (b"\xff\xfe", b"{", b"\xc1", b"[" * 5000, b"\x91" * 5000):
        client.sendFrame(garbage)
        assert client.readUntil(lambda message: "error" in message)["error"]["code"] == "badRequest"
    assert client.request("call", {"number": "x", "size": 0}, cmd="shout")["error"]["code"] == "badRequest"
    assert "ok" in client.request("ping")


def test_a_burst_over_the_rate_arrives_whole_and_in_order(server, zone, connect):
    client = connect(server).join("Ada", zone)
    ids = [client.send("call", [number, 0], cmd="shout") for number in range(50)]
    client.readUntil(lambda message: message.get("re") == ids[-1])
    assert shouts(client) == list(range(50))


def test_a_dropped_client_resumes_with_exactly_what_it_missed(server, zone, connect):
    witness, first = connect(server).join("Witness", zone), connect(server).join("Ada", zone)
    first.drop()
    witness.readUntil(isEvent("userAway"))
    for number in range(3):
        witness.request("call", [number, 0], cmd="shout")
    second = connect(server)
    answer = second.request("resume", {"resumeToken": first.login["resumeToken"], "seen": len(first.received)})["ok"]
    second.readUntil(lambda message: len(shouts(second)) == 3)
    assert (answer["reset"], answer["lastRequest"], shouts(second)) == (False, 2, [0, 1, 2])


def test_a_session_moves_to_another_transport_with_a_reset(server, zone, connect):
    kinds = list(TRANSPORTS.values())
    first, second = connect(server).join("Ada", zone), kinds[kinds.index(connect) - 1](server)
    data = {"resumeToken": first.login["resumeToken"], "seen": len(first.received)}
    assert second.request("resume", data)["ok"]["reset"] is True
    assert second.readUntil(isEvent("roomJoined"))["data"]["name"] == "Hall"
    assert first.readUntil(isEvent("disconnected"))["data"]["code"] == "takenOver"
    while first.readFrame():
        pass


def test_a_deliberate_close_leaves_at_once(server, zone, connect):
    witness, client = connect(server).join("Witness", zone), connect(server).join("Ada", zone)
    client.leave()
    witness.readUntil(isEvent("userLeft"))
    assert not any(map(isEvent("userAway"), witness.received))


def test_a_silent_peer_is_dropped_while_one_that_only_answers_heartbeats_stays(serveHall, connect):
    server = serveHall(heartbeatInterval=0.25, heartbeatTimeout=3, resumeGrace=300)
    patient, _silent = connect(server).join("Patient", "z"), connect(server).join("Silent", "z")
    assert patient.readUntil(isEvent("userAway"))["data"]["name"] == "Silent"
    assert patient.pings >= 5
    assert "ok" in patient.request("ping")


def test_a_client_that_stops_reading_is_cut_off_and_the_others_lose_nothing(serveHall, connect):
    server = serveHall(heartbeatInterval=500, heartbeatTimeout=1000)
    reader, _stalled = connect(server).join("Reader", "z"), connect(server).join("Stalled", "z")
    for number in range(200):
        reader.request("call", [number, 100_000], cmd="shout")
    assert any(map(isEvent("userLeft"), reader.received))
    assert shouts(reader) == list(range(200))


def test_a_stopping_server_ends_every_kind_of_connection_and_exits_cleanly(serveHall):
    server = serveHall()
    clients = [connect(server).join(name, "z") for name, connect in TRANSPORTS.items()]
    server.process.send_signal(signal.SIGTERM)
    for client in reversed(clients):
        while client.readFrame():
            pass
    assert (clients[-1].closeCode, server.process.wait(30)) == (1012, 0)
    assert "disconnected" not in json.dumps([client.received for client in clients])
