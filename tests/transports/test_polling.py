import http.client
import json

import pytest

from support.processes import ServerProcess
from support.wires import PollingClient
from transports.conftest import writeHall


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("polling")
    writeHall(folder, {"maxMessagesPerSecond": 20, "heartbeatInterval": 500, "heartbeatTimeout": 1000})
    running = ServerProcess("server.yaml", cwd=folder)
    yield running
    running.stop()
    assert "Traceback" not in running.output


@pytest.fixture
def client(server):
    joined = PollingClient(server).join("", "z")
    yield joined
    joined.leave()


def shout(number):
    return json.dumps({"op": "call", "cmd": "shout", "data": [number, 0]}).encode()


def heard(client):
    client.request("ping")
    return [message["data"]["number"] for message in client.received if "msg" in message]


def begin(server, verb, body):
    """Sends a request on a connection of its own, without waiting for the response."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("POST", f"/poll/{verb}", body)
    return connection


def test_a_repeated_send_is_applied_once_and_one_out_of_order_not_at_all(client):
    client.sends += 1
    statuses = [client.ask("send", client.sends + ahead, shout(ahead), shout(7))[0] for ahead in (1, 0, 0, -1)]
    assert (statuses, heard(client)) == ([409, 204, 204, 409], [0, 7])


def test_a_send_that_is_repeated_while_it_is_being_throttled_is_applied_once(server, client):
    client.sends += 1
    body = b"\n".join([b"%s %d" % (client.id, client.sends), *map(shout, range(30))])
    first = begin(server, "send", body)
    client.readUntil(lambda message: "msg" in message)
    assert client.post("send", body)[0] == 204
    assert first.getresponse().status in (204, 503)
    assert heard(client) == list(range(30))


def test_a_response_that_was_lost_comes_again(client):
    client.sendFrame(shout(1))
    lost = client.ask("receive", client.seen)
    assert client.ask("receive", client.seen) == lost
    assert lost[1].startswith(b'open\n{"msg":"shout"')
    assert [client.ask("receive", seen)[0] for seen in (client.seen - 1, client.seen + 2)] == [409, 409]
    assert heard(client) == [1]


def test_the_same_backlog_cannot_be_fetched_without_end(client):
    client.sendFrame(shout(1))
    statuses = [client.ask("receive", client.seen)[0] for _ in range(25)]
    assert (statuses[:20], statuses[-3:]) == ([200] * 20, [410] * 3)


def test_a_waiting_poll_is_answered_by_a_message_and_an_abandoned_one_loses_nothing(server, client):
    body = b"%s %d" % (client.id, client.seen)
    begin(server, "receive", body).close()
    waiting = begin(server, "receive", body)
    client.sendFrame(shout(1))
    assert b'"number":1' in waiting.getresponse().read()
    assert heard(client) == [1]


@pytest.mark.parametrize(
    ("verb", "body", "status"),
    [
        ("receive", b"x" * 32 + b" 0", 410),
        ("send", b"x" * 32 + b" 1\n{}", 410),
        ("send", b"", 400),
        ("receive", b"x" * 32 + b" -1", 400),
        ("receive", b"x" * 32 + b" " + b"9" * 5000, 400),
        ("send", b"x" * 32 + b" 1\n\n\n", 400),
        ("other", b"", 404),
        ("open", b"", 200),
    ],
)
def test_each_response_has_its_status_and_is_never_cached(client, verb, body, status):
    assert client.post(verb, body)[0] == status
    assert client.response.getheader("cache-control") == "no-store"
    assert client.response.getheader("access-control-allow-origin") == "*"


def test_a_closed_connection_is_gone_and_its_place_is_free(serveHall):
    first = PollingClient(serveHall(maxPollers=1))
    assert first.post("open", b"")[0] == 503
    first.leave()
    assert (first.ask("receive", 0), first.post("open", b"")[0]) == ((410, b"closed 1006\n"), 200)
