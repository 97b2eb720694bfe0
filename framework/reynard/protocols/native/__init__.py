"""Reynard's own protocol, over WebSocket, HTTP polling and TCP. docs/reference/protocol.md specifies it."""

from types import ModuleType

import msgspec

from ...transports.polling import PollingResource
from ...transports.tcp import TcpConnection, TcpFormat
from ...transports.websocket import NativeWebSocket, WebSocketFormat, WebSocketResource
from ..plugin import Connector, Port, ProtocolContext, ProtocolPlugin
from .codec import NativeProtocol

__all__ = ["NativeProtocol", "plugin"]


def _codec(context: ProtocolContext, encoding: ModuleType, packs: bool = True) -> NativeProtocol:
    return NativeProtocol(encoding, context.manager.limits.maxNesting, packs)


def _webSocket(context: ProtocolContext) -> WebSocketResource:
    json, binary = (WebSocketFormat(_codec(context, encoding)) for encoding in (msgspec.json, msgspec.msgpack))
    return WebSocketResource(
        {None: context.connector(NativeWebSocket, json), "reynard.msgpack": context.connector(NativeWebSocket, binary)}
    )


def _polling(context: ProtocolContext) -> PollingResource:
    return PollingResource(context.manager, _codec(context, msgspec.json, packs=False))


def _tcp(context: ProtocolContext) -> Connector:
    return context.connector(TcpConnection, TcpFormat(_codec(context, msgspec.msgpack)))


plugin = ProtocolPlugin(
    ports={"tcp": Port("TCP", _tcp, hasPing=True, canRedirect=True)},
    paths={"ws": _webSocket, "poll": _polling},
)
