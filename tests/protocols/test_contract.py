"""The built-in protocols keep the contract that `reynard.testing` offers to plug-ins."""

import msgspec
import pytest

from reynard.protocols import native, smartfox1, smartfox2
from reynard.protocols.smartfox2.packets import pack
from reynard.testing.contracts import ProtocolContract


class TestNativeWebSocket(ProtocolContract):
    path = "ws"

    @pytest.fixture
    def plugin(self):
        return native.plugin

    def encode(self, op, **data):
        return msgspec.json.encode({"id": 1, "op": op, "data": data})

    def enter(self, zone, nick):
        return [self.encode("login", zone=zone, nick=nick), self.encode("joinMe")]

    def say(self, text):
        return self.encode("publicMessage", text=text)


class TestNativeTcp(TestNativeWebSocket):
    listener, path = "tcp", None

    def encode(self, op, **data):
        payload = msgspec.msgpack.encode({"id": 1, "op": op, "data": data})
        return len(payload).to_bytes(4) + payload


class TestSmartFox1Socket(ProtocolContract):
    listener = "smartfox"

    @pytest.fixture
    def plugin(self):
        return smartfox1.plugin

    def encode(self, action, content=""):
        return f"<msg t='sys'><body action='{action}' r='1'>{content}</body></msg>\0".encode()

    def enter(self, zone, nick):
        return [self.encode("login", f"<login z='{zone}'><nick>{nick}</nick></login>"), self.encode("autoJoin")]

    def say(self, text):
        return self.encode("pubMsg", f"<txt>{text}</txt>")


class TestSmartFox1WebSocket(TestSmartFox1Socket):
    listener, path = "http", "smartfox"


class TestSmartFox2(ProtocolContract):
    path = "BlueBox/websocket"

    @pytest.fixture
    def plugin(self):
        return smartfox2.plugin

    def enter(self, zone, nick):
        return [pack(1, {"zn": zone, "un": nick}), pack(4, {"n": "Hall"})]

    def say(self, text):
        return pack(7, {"t": 0, "m": text})


class TestSmartFox2Socket(TestSmartFox2):
    listener, path = "smartfox2", None

    def enter(self, zone, nick):
        return [pack(0, {}), *super().enter(zone, nick)]
