"""A client for each protocol. Each fails on anything that the server sends and its protocol does not allow."""

import msgspec
from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from reynard.protocols.smartfox1 import markup
from reynard.protocols.smartfox2 import packets, values
from reynard.transports.tcp import Splitter
from support.widths import readPacket

from .rig import CLIENT

_PLENTY = 2**24


def upgrade(path, *headers):
    lines = [f"GET {path} HTTP/1.1", "Host: game.example.com", "Connection: Upgrade", "Upgrade: websocket"]
    lines += ["Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def masked(payload, opcode=Opcode.BINARY, fin=True):
    frame = Frame(opcode, payload, fin).serialize(mask=False)
    head = len(frame) - len(payload)
    # A mask of zeros leaves the payload open to mutation.
    return bytes((frame[0], frame[1] | 0x80)) + frame[2:head] + bytes(4) + payload


def fromJson(message, encode):
    """JSON is sent in the binary form, so that a mutation need not keep lengths right. The rest goes as it is."""
    try:
        return encode(msgspec.json.decode(message))
    except Exception:
        return message


class WebSocketPeer:
    path = "/ws"

    def __init__(self, rig):
        self.socket = rig.connect("http")
        self.socket.send(upgrade(self.path))

    def say(self, message):
        self.socket.send(masked(message))

    def heard(self):
        head, _, stream = self.socket.value().partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 101 ")
        parser = Protocol(Side.CLIENT, max_size=None)
        parser.receive_data(stream)
        assert parser.parser_exc is None
        frames = parser.events_received()
        return [self.read(frame) for frame in frames if frame.opcode in (Opcode.TEXT, Opcode.BINARY)]

    def read(self, frame):
        return msgspec.json.decode(frame.data) if frame.opcode is Opcode.TEXT else {"packed": bytes(frame.data)}


class TcpPeer:
    def __init__(self, rig, address=CLIENT):
        self.socket = rig.connect("tcp", address)

    def say(self, message):
        self.socket.send(len(message).to_bytes(4) + message)

    def heard(self):
        messages = Splitter(_PLENTY).feed(self.socket.value())
        return [{"packed": each} if each[0] == 0xC1 else msgspec.msgpack.decode(each) for each in messages]


class FlashPeer:
    def __init__(self, rig):
        self.socket = rig.connect("smartfox")

    def say(self, message):
        self.socket.send(message + b"\0")

    def heard(self):
        *messages, rest = self.socket.value().split(b"\0")
        assert not rest
        for message in messages:
            message.decode()
            if message.startswith(b"{"):
                msgspec.json.decode(message)
            elif message.startswith(b"<msg"):
                markup.parse(message)
        return messages


class SmartFox2Peer(WebSocketPeer):
    path = "/BlueBox/websocket"

    def say(self, message):
        super().say(packets.wrap(fromJson(message, values.encode)))

    def read(self, frame):
        return readPacket(bytes(frame.data))


class SmartFox2TcpPeer:
    def __init__(self, rig):
        self.socket = rig.connect("smartfox2")

    def say(self, message):
        self.socket.send(packets.wrap(fromJson(message, values.encode)))

    def heard(self):
        return [readPacket(each) for each in packets.Splitter(_PLENTY).feed(self.socket.value())]
