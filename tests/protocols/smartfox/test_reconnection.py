"""2X clients on TCP, whose connections are cut."""

import hashlib
import json
import select
import socket
from contextlib import ExitStack, suppress

import pytest

from reynard.protocols.smartfox2 import packets
from reynard.protocols.smartfox2.values import Typed
from support.smartfox2 import SmartFox2Client, SmartFox2Painter
from support.sockets import RawClient
from support.widths import readPacket


@pytest.fixture
def enter(park):
    with ExitStack() as stack:

        def enter(name=None, zone="chat", connection=None, **more):
            client = stack.enter_context(SmartFox2Client(connection or park.smartfox2Port))
            if name is not None:
                client.welcome = client.login(zone, name, **more)
                client.ask(4, n="Hall")
            return client

        yield enter


def said(client, count):
    return [client.take(7)["m"] for _ in range(count)]


def test_a_painter_carries_on_after_each_cut(park):
    with SmartFox2Painter(park.smartfox2Port, "ann") as ann, SmartFox2Painter(park.smartfox2Port, "bob") as bob:
        for x in range(3):
            ann.cut()
            bob.draw(x, 1)
            assert ann.reconnect()
            assert ann.seePixel(x, 1)
            ann.draw(x, 2)
            assert bob.seePixel(x, 2)
        assert not [id for id, _ in bob.unread if id == 1004]


def test_others_see_a_drop_and_a_return_and_the_client_gets_what_it_missed_once(park, enter):
    ann, native = enter("ann"), RawClient(park)
    assert ann.welcome["rs"] == 30
    native.request("login", {"zone": "chat"})
    native.request("joinMe")
    native.request("publicMessage", {"text": "before"})
    assert said(ann, 1) == ["before"]
    ann.cut()
    assert native.readUntil(lambda each: each.get("event") == "userAway")["data"]["name"] == "ann"
    for text in ("one", "two"):
        native.request("publicMessage", {"text": text})
    assert ann.reconnect()
    assert native.readUntil(lambda each: each.get("event") == "userBack")["data"]["name"] == "ann"
    native.request("publicMessage", {"text": "after"})
    assert said(ann, 3) == ["one", "two", "after"]


@pytest.mark.parametrize("isNoticed", [False, True])
def test_what_was_written_to_a_dead_connection_is_sent_again(park, enter, isNoticed):
    """A window that is full keeps packets on the server's side, as a network that has gone does."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    narrow.connect(("127.0.0.1", park.smartfox2Port))
    ann, bob = enter("ann", connection=narrow), enter("bob")
    texts = [f"{number} {'x' * 500}" for number in range(60)]
    for text in texts:
        bob.ask(7, t=0, m=text)
    arrived = [readPacket(each) for each in packets.Splitter(9999).feed(narrow.recv(99999, socket.MSG_PEEK))]
    heard = [packet["p"]["m"] for packet in arrived if packet["a"] == 7]
    assert len(heard) < 30
    with narrow:
        if isNoticed:
            ann.cut()
            bob.ask(29)
        assert ann.reconnect()
    assert heard + said(ann, len(texts) - len(heard)) == texts


def test_under_tls_a_client_gets_the_records_that_it_could_not_read(serve, tmp_path, certificates):
    config = tmp_path / "secure.yaml"
    tls = {**certificates.keys, "listeners": ["smartfox2"]}
    zones = {"chat": {"rooms": {"Hall": {}}}}
    config.write_text(json.dumps({"listen": {"smartfox2": 0}, "tls": tls, "zones": zones}))
    port = serve(config).smartfox2Port

    def dial(window=65536):
        plain = socket.socket()
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, window)
        plain.connect(("127.0.0.1", port))
        return certificates.secure(plain)

    with SmartFox2Client(dial(2048)) as ann, SmartFox2Client(dial()) as bob, ann.socket as narrow:
        for client in (bob, ann):
            client.login("chat")
            client.ask(4, n="Hall")
        texts = [f"{number} {'x' * 500}" for number in range(60)]
        for text in texts:
            bob.ask(7, t=0, m=text)
        assert ann.reconnect(dial())
        # Once the old connection has been reset, what can be read from it is what had arrived.
        (reset := select.poll()).register(narrow, select.POLLHUP)
        assert reset.poll(30_000)
        arrived = b""
        with suppress(OSError):
            while data := narrow.recv(99999):
                arrived += data
        heard = [each["p"]["m"] for each in map(readPacket, packets.Splitter(9999).feed(arrived)) if each["a"] == 7]
        assert len(heard) < 30
        assert heard + said(ann, len(texts) - len(heard)) == texts


def test_each_view_comes_again_after_a_reconnection(enter):
    ann = enter("ann")
    ann.ask(4, n="Duel", p="pw")
    ann.call("score", room=ann.roomId)
    assert [ann.message("state")["points"] for _ in range(2)] == [0, 1]
    ann.cut()
    assert ann.reconnect()
    assert ann.message("state") == {"points": 1}


def test_a_client_cannot_reconnect_during_the_delay_of_its_kick(enter):
    ann = enter("ann")
    enter("Mod").send(24, u=ann.welcome["id"], m="Out", d=30)
    assert said(ann, 1) == ["Out"]
    with ann.socket:
        assert not ann.reconnect()


def test_a_token_is_a_secret_that_is_renewed_and_never_chosen_by_the_client(park, enter):
    def digest(token):
        return hashlib.md5(f"{token}sesame".encode()).hexdigest()

    ann, stranger = enter(), enter()
    first = ann.token = ann.ask(0)["tk"]
    assert "id" in ann.login("chat", "Secret", pw=digest(first))
    for stranger.token in ("", "x" * 48, first[:-4] + "AAAA"):
        stranger.socket.close()
        assert not stranger.reconnect()
        assert stranger.socket.recv(1) == b""
    assert RawClient(park).request("resume", {"resumeToken": first})["error"]["code"] == "noSession"
    for _ in range(2):
        ann.cut()
        assert ann.reconnect()
    stranger.socket.close()
    stranger.token = first
    assert not stranger.reconnect()
    ann.ask(2)
    assert ann.login("chat", "Secret", pw=digest(first))["ec"] == 3
    assert "id" in ann.login("chat", "Secret", pw=digest(ann.token))


def test_a_session_that_has_ended_cannot_be_taken_up(enter):
    bob = enter("bob")
    ends = {
        "goodbye": lambda client: (client.send(26), client.cut()),
        "expelled": lambda client: (client.call("expel"), client.take(1005), client.cut()),
    }
    for name, end in ends.items():
        end(client := enter(name))
        assert bob.take(1004)["u"] == client.welcome["id"]
        assert not client.reconnect()
    replaced, guest = enter("Cy"), enter("guest", "hotel")
    replaced.cut()
    enter("Cy")
    guest.cut()
    assert (replaced.reconnect(), guest.welcome["rs"], guest.reconnect()) == (False, 0, False)


def test_a_client_that_has_missed_too_much_is_refused_and_its_name_is_free(enter):
    ann, bob = enter("ann"), enter("bob")
    ann.cut()
    for number in range(6):
        noise = hashlib.shake_128(bytes(number)).digest(60_000)
        bob.call("shout", {"name": "noise", "data": {"bytes": noise}}, answer="noise")
    assert not ann.reconnect()
    assert enter("ann").welcome["un"] == "ann"


@pytest.mark.parametrize(("data", "words"), [(b"\xc0\0\1a", "encryption"), (b"GET /", "no SmartFoxServer 2X packet")])
def test_a_stream_that_cannot_be_read_ends_with_the_reason(enter, data, words):
    client = enter()
    client.socket.sendall(data)
    assert words in client.take(7)["m"]
    assert client.take(1005)


def test_the_check_of_widths_fails_for_a_wrong_one():
    assert readPacket(packets.pack(1001, {"r": 1, "uc": Typed("short", 2)}))["p"] == {"r": 1, "uc": 2}
    with pytest.raises(AssertionError):
        readPacket(packets.pack(1001, {"r": 1, "uc": 2}))
    with pytest.raises(AssertionError):
        readPacket(packets.pack(12, {"u": 1, "vl": [["level", Typed("byte", 2), 2**40, False]]}))
