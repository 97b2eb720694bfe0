"""What every wire protocol must do, as tests against a whole server in memory."""

import logging
import random
from collections.abc import Iterator
from typing import Any

import pytest

from ...interfaces import IProtocolPlugin
from ..server import MemoryServer
from .sockets import MemoryListeners, MemorySocket

_MAX_BYTES = 2000


class ProtocolContract:
    """Subclass it as `TestSomething`. Set `listener` or `path`, and write the fixture `plugin`, `enter` and `say`."""

    listener = "http"
    """The key under `listen` at which clients connect."""
    path: str | None = None
    """The path of a WebSocket, if they connect by one."""

    def enter(self, zone: str, nick: str) -> list[bytes]:
        """The messages that log a guest in, and join `Hall`: the only room, whose id is 1 and which has `autoJoin`."""
        raise NotImplementedError

    def say(self, text: str) -> bytes:
        """A public message. On a TCP port, each message includes its own length or delimiter."""
        raise NotImplementedError

    @pytest.fixture(autouse=True)
    def server(self, plugin: IProtocolPlugin, caplog: pytest.LogCaptureFixture) -> Iterator[MemoryServer]:
        """An exception, whether raised or logged, fails the test."""
        config: dict[str, Any] = {
            "plugins": {"protocols": {"tested": {"use": plugin}}},
            "listen": {self.listener: "0"},
            "limits": {"maxMessageBytes": _MAX_BYTES, "maxConnections": 3},
            "zones": {"test": {"rooms": {"Hall": {"autoJoin": True}}}},
        }
        with MemoryServer(config) as server:
            self._listeners = MemoryListeners(server)
            yield server
        assert [each.getMessage() for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []

    def _connect(self, nick: str) -> MemorySocket:
        socket = self._listeners.connect(self.listener, self.path)
        for message in self.enter("test", nick):
            socket.send(socket.frame(message))
        return socket

    def test_a_client_chats_with_a_native_one(self, server: MemoryServer) -> None:
        native, socket = server.join("Native"), self._connect("Ada")
        socket.send(socket.frame(self.say("ping")))
        assert [(each["user"]["name"], each["text"]) for each in native.events("publicMessage")] == [("Ada", "ping")]
        native.publicMessage("quartz")
        server.advance(0)
        assert b"quartz" in socket.received

    def test_messages_may_be_split_or_joined_anywhere(self, server: MemoryServer) -> None:
        native, socket = server.join("Native"), self._connect("Ada")
        for byte in socket.frame(self.say("one")):
            socket.send(bytes([byte]))
        socket.send(socket.frame(self.say("two")) + socket.frame(self.say("three")))
        assert [each["text"] for each in native.events("publicMessage")] == ["one", "two", "three"]

    def test_a_client_that_has_not_logged_in_neither_speaks_nor_hears(self, server: MemoryServer) -> None:
        native, socket = server.join("Native"), self._listeners.connect(self.listener, self.path)
        socket.send(socket.frame(self.say("early")))
        native.publicMessage("quartz")
        server.advance(0)
        assert [each["text"] for each in native.events("publicMessage")] == ["quartz"]
        assert b"quartz" not in socket.received

    def test_damaged_messages_raise_nothing(self, server: MemoryServer) -> None:
        chance = random.Random(0)
        for number in range(60):
            socket = self._connect(f"Ada{number}")
            message = bytearray(chance.choice([*self.enter("test", "Bob"), self.say("hello")]))
            start = chance.randrange(len(message))
            message[start : start + chance.randrange(8)] = chance.randbytes(chance.randrange(4))
            socket.send(socket.frame(bytes(message)))
            socket.drop()
            server.advance(1)
        assert server.errors == []

    def test_a_message_over_the_limit_ends_the_connection(self, server: MemoryServer) -> None:
        socket = self._connect("Ada")
        assert not socket.disconnecting
        socket.send(socket.frame(self.say(random.Random(0).randbytes(2 * _MAX_BYTES).hex())))
        assert socket.disconnecting

    def test_a_client_over_the_limit_is_refused(self, server: MemoryServer) -> None:
        sockets = [self._connect(f"Ada{number}") for number in range(4)]
        assert [socket.disconnecting for socket in sockets] == [False, False, False, True]
        assert server.zone().userCount == 3

    def test_a_lost_connection_leaves_nothing_behind(self, server: MemoryServer) -> None:
        socket = self._connect("Ada")
        assert server.zone().userCount == 1
        socket.drop()
        server.runUntil(lambda: server.zone().userCount == 0)
        assert not self._listeners.manager.connections
