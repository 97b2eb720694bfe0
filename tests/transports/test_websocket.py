import json
import signal
import socket
import struct
from types import SimpleNamespace

import msgspec
import pytest
from websockets.frames import Frame, Opcode

from support.sockets import RawClient

MSGPACK = SimpleNamespace(dumps=msgspec.msgpack.encode, loads=msgspec.msgpack.decode)


def leaves(name):
    return lambda message: message.get("event") == "userLeft" and message["data"]["name"] == name


def test_nine_sockets_at_once_end_up_in_rooms_of_four_four_and_one(serve):
    server = serve()
    clients = [RawClient(server) for _ in range(9)]
    for client in clients:
        client.send("login", {"zone": "pixel"})
        client.send("joinMe")
    rooms = [client.readUntil(lambda message: message.get("event") == "roomJoined")["room"] for client in clients]
    assert sorted(rooms.count(room) for room in set(rooms)) == [1, 4, 4]


def test_json_and_msgpack_clients_share_a_room_at_every_frame_size(serveHall):
    server = serveHall()
    text = RawClient(server, subprotocols=["unknown"]).join("Ada", "z")
    binary = RawClient(server, subprotocols=["unknown", "reynard.msgpack"], codec=MSGPACK).join("Bob", "z")
    assert (text.protocol.subprotocol, binary.protocol.subprotocol) == (None, "reynard.msgpack")
    for size in [*range(60, 95), *range(65470, 65505), 1_500_000]:
        binary.send("call", {"number": 0, "size": size}, cmd="shout")
        heard = [client.readUntil(lambda message: "msg" in message) for client in (text, binary)]
        assert heard[0] == heard[1] and len(heard[0]["data"]["padding"]) == size


def test_a_reset_that_arrives_together_with_a_message_ends_that_connection_and_no_other(serveHall):
    server = serveHall(heartbeatInterval=1000, heartbeatTimeout=2000)
    rash, calm = RawClient(server).join("Rash", "z"), RawClient(server).join("Calm", "z")
    server.process.send_signal(signal.SIGSTOP)
    rash.send("call", {"number": 1, "size": 0}, cmd="shout")
    rash.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    rash.drop()
    server.process.send_signal(signal.SIGCONT)
    calm.readUntil(leaves("Rash"))
    assert "ok" in calm.request("ping")


def test_fragments_and_split_reads_make_one_message(serveHall):
    client = RawClient(serveHall())
    pieces = [
        Frame(Opcode.TEXT, b"", fin=False),
        Frame(Opcode.CONT, b'{"id": 1,', fin=False),
        Frame(Opcode.PING, b"x"),
        Frame(Opcode.CONT, b'"op": "ping"}'),
    ]
    client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in b"".join(piece.serialize(mask=True) for piece in pieces):
        client.socket.sendall(bytes([byte]))
    assert client.readUntil(lambda message: True) == {"re": 1, "ok": None}


def test_bad_input_gets_an_error_or_a_close_and_harms_nobody(serveHall):
    server = serveHall()
    witness = RawClient(server).join("Witness", "z")
    for frame in ("{", "[" * 60000, b"\xff\xfe", "null", '{"op": "call", "cmd": "shout", "data": {"size": 1e99}}'):
        witness.sendFrame(frame)
        assert witness.readUntil(lambda message: True)["error"]["code"] == "badRequest"
    for data, code in (
        (Frame(Opcode.TEXT, b"x" * 70_000).serialize(mask=True), 1009),
        (b"\x81\xff" + (2**40).to_bytes(8), 1009),
        (Frame(Opcode.TEXT, b"x" * 999, fin=False).serialize(mask=True) * 2, 1002),
        (Frame(Opcode.TEXT, b"{}").serialize(mask=False), 1002),
        (b"GET / HTTP/1.1\r\n\r\n", 1002),
    ):
        client = RawClient(server).join(f"Rude{len(data)}", "z")
        client.socket.sendall(data)
        assert client.readToEnd() == code
    assert witness.request("ping")["ok"] is None


def test_text_that_is_not_utf8_closes_with_1007_after_what_came_before(serveHall):
    server, ping = serveHall(), Frame(Opcode.TEXT, '{"id": 1, "op": "ping", "é": 0}'.encode())
    cut = ping.data.index(b"\xa9")
    split = [
        Frame(Opcode.TEXT, ping.data[:cut], fin=False),
        Frame(Opcode.PING, b"\xff"),
        Frame(Opcode.CONT, ping.data[cut:]),
    ]
    for frames in (
        [ping, Frame(Opcode.TEXT, b'"\xff"'), ping],
        [ping, Frame(Opcode.TEXT, b'"\xed\xa0\x80"'), Frame(Opcode.CLOSE, (1000).to_bytes(2))],
        [*split, Frame(Opcode.TEXT, b"\xff", fin=False)],
        [*split, Frame(Opcode.TEXT, b'"', fin=False), Frame(Opcode.CONT, b"\xc3")],
    ):
        client = RawClient(server)
        client.socket.sendall(b"".join(frame.serialize(mask=True) for frame in frames))
        assert (client.readToEnd(), len(client.received)) == (1007, 1)


@pytest.mark.parametrize(
    ("code", "event"), [(1000, "userLeft"), (1001, "userAway"), (4000, "userAway"), (None, "userAway")]
)
def test_the_way_a_client_closes_decides_whether_its_seat_is_kept(serveHall, code, event):
    server = serveHall(resumeGrace=300)
    witness, client = RawClient(server).join("Witness", "z"), RawClient(server).join("Ada", "z")
    if code is None:
        client.socket.close()
    else:
        client.protocol.send_close(code)
        client.flush()
    witness.readUntil(lambda message: message.get("event") in ("userLeft", "userAway"))
    assert witness.received[-1]["event"] == event


def test_a_connection_that_never_logs_in_is_closed(serveHall):
    server = serveHall(loginTimeout=0.2, handshakeTimeout=3)
    client = RawClient(server)
    assert client.readToEnd() == 1000
    assert client.received[-1]["data"]["code"] == "loginTimeout"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as halfway:
        halfway.sendall(b"GET /ws HTTP/1.1\r\n")
        assert halfway.recv(1) == b""


def test_a_client_that_falls_behind_within_the_limit_gets_everything_in_order(serveHall):
    server = serveHall(maxOutputBytes=50_000_000)
    sender, slow = RawClient(server).join("Sender", "z"), RawClient(server, receiveBuffer=65536).join("Slow", "z")
    for number in range(300):
        sender.request("call", {"number": number, "size": 100_000 if number % 2 else 1}, cmd="shout")
        if number > 150:
            slow.readFrame()
    slow.request("ping")
    assert [message["data"]["number"] for message in slow.received if "msg" in message] == list(range(300))


@pytest.mark.parametrize("limit", [{"maxMessagesPerSecond": 20}, {"maxBytesPerSecond": 1000}])
def test_a_burst_over_the_rate_is_slowed_and_nothing_is_lost(serveHall, limit):
    server = serveHall(**limit)
    flooder, other = RawClient(server).join("Flooder", "z"), RawClient(server).join("Other", "z")
    # Four seconds' worth, so that some are still held back when a slow machine gets to the ping.
    for number in range(90):
        flooder.protocol.send_text(json.dumps({"op": "call", "cmd": "shout", "data": [number, 0]}).encode())
    flooder.protocol.send_close(1000)
    flooder.flush()
    other.readUntil(lambda message: "msg" in message)
    other.request("ping")
    assert sum("msg" in message for message in other.received) < 90
    other.readUntil(leaves("Flooder"))
    assert [message["data"]["number"] for message in other.received if "msg" in message] == list(range(90))


def test_handlers_use_threads_and_the_reactor(serveHall):
    assert RawClient(serveHall()).join("Ada", "z").request("call", cmd="elsewhere")["ok"] == [True, "deferred"]


def test_a_failure_is_logged_with_its_place_and_cannot_forge_a_line(serveHall):
    server = serveHall(tracebacks=True)
    answer = RawClient(server).join("Ada", "z").request("call", {"text": "a\n2030 INFO forged\x1b[2J"}, cmd="crash")
    assert answer["error"] == {"code": "internalError", "message": "Something went wrong on the server."}
    server.waitFor(r"crash of Hall in zone 'z', room 'Hall' failed\n +Traceback")
    server.waitFor(r"\n    2030 INFO forged\\x1b")


def test_sigterm_says_goodbye_and_exits_cleanly(serveHall):
    server = serveHall()
    client = RawClient(server).join("Ada", "z")
    server.process.send_signal(signal.SIGTERM)
    assert client.readToEnd() == 1012
    assert server.process.wait(30) == 0


def test_a_stuck_handler_is_named_and_does_not_keep_the_process_alive(serveHall):
    server = serveHall(shutdownTimeout=2, tracebacks=True)
    client = RawClient(server).join("Ada", "z")
    client.send("call", cmd="hang")
    server.waitFor("hanging")
    assert server.stop() == 1
    assert "had a handler cut short: Hall in zone 'z', room 'Hall'" in server.output
    assert "[Hall]: stopped" in server.output
    assert "Task was destroyed" not in server.output
