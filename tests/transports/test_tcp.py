import socket
import struct
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard.transports.tcp import Splitter
from support.processes import runReynard
from support.sockets import RawClient
from support.wires import PollingClient, TcpClient


@given(st.lists(st.binary(max_size=40)), st.lists(st.integers(0, 400)))
def test_any_split_or_merge_of_the_stream_gives_the_same_messages(messages, cuts):
    stream = b"".join(len(message).to_bytes(4) + message for message in messages)
    edges, splitter = [0, *sorted(cuts), len(stream) + 400], Splitter(maxBytes=40)
    pieces = (stream[start:end] for start, end in pairwise(edges))
    assert [message for piece in pieces for message in splitter.feed(piece)] == messages


@given(st.integers(0, 12))
def test_an_overlong_length_ends_the_stream_after_what_came_before(cut):
    stream, splitter = b"\0\0\0\1a" + b"\0\0\0\x29" + b"\0\0\0\1b", Splitter(maxBytes=40)
    assert (splitter.feed(stream[:cut]) + splitter.feed(stream[cut:]), splitter.isOverlong) == ([b"a"], True)


def test_a_half_sent_frame_delays_nobody_and_an_overlong_one_ends_its_session(serveHall):
    server = serveHall(resumeGrace=300)
    slow, other = TcpClient(server).join("Slow", "z"), TcpClient(server).join("Other", "z")
    payload = slow.encode({"op": "publicMessage", "data": {"text": "at last"}})
    for byte in len(payload).to_bytes(4) + payload:
        assert "ok" in other.request("ping")
        slow.socket.sendall(bytes([byte]))
    assert other.readUntil(lambda message: message.get("event") == "publicMessage")["data"]["text"] == "at last"
    slow.socket.sendall(b"GET / HTTP/1.1\r\n\r\n")
    assert slow.readUntil(lambda message: message.get("event") == "disconnected")["data"]["code"] == "tooLarge"
    assert other.readUntil(lambda message: "event" in message)["event"] == "userLeft"


def test_two_floats_take_at_most_16_bytes_and_mean_the_same_everywhere(serveHall):
    server = serveHall()
    tcp, webSocket, poller = (connect(server).join("", "z") for connect in (TcpClient, RawClient, PollingClient))
    packed = b"\xc1\x07\x00\x01" + struct.pack(">ff", 0.1, -2)
    tcp.sendFrame(packed)
    for client, header in ((tcp, 4), (webSocket, 2)):
        assert client.readUntil(lambda message: "packed" in message)["packed"] == packed
        assert header + len(packed) <= 16
    data = {"x": struct.unpack(">f", packed[4:8])[0], "y": -2}
    assert poller.readUntil(lambda message: "msg" in message) == {"msg": "move", "room": 1, "data": data}
    for frame, code in [
        (packed[:-1], "badRequest"),
        (packed[:4] + struct.pack(">ff", float("nan"), 0), "badRequest"),
        (b"\xc1\x08" + packed[2:], "unknownCommand"),
        (b"\xc1\x07\x00\x02" + packed[4:], "notInRoom"),
    ]:
        webSocket.sendFrame(frame)
        assert webSocket.readUntil(lambda message: "error" in message)["error"]["code"] == code


@pytest.mark.parametrize("isChosen", [True, False])
def test_a_busy_tcp_port_stops_the_start_only_if_the_admin_chose_it(serve, tmp_path, isChosen):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (tmp_path / "a.yaml").write_text(f"listen: {{http: 0, tcp: {port}}}\nzones: {{z: }}")
        if isChosen:
            result = runReynard("serve", "a.yaml", cwd=tmp_path)
            assert (result.returncode, result.stderr.count("\n")) == (1, 1)
            assert "choose another with --tcp-port" in result.stderr
        else:
            assert "ok" in TcpClient(serve("a.yaml")).request("ping")
