"""The protocol of SmartFoxServer 2X clients. docs/reference/smartfox.md describes what is translated."""

from typing import Any

from ...interfaces import ClientConnection
from ...transports.websocket import InterpretedWebSocket, WebSocketResource
from ..plugin import Connector, Port, ProtocolContext, ProtocolPlugin
from ..smartfox import SmartFoxOptions
from .interpreter import SmartFox2
from .reconnection import Reconnectable
from .tcp import PacketConnection

__all__ = ["SmartFox2", "plugin"]


def _webSocket(context: ProtocolContext) -> WebSocketResource:
    def interpreter(connection: ClientConnection) -> SmartFox2:
        return SmartFox2(connection, context.section("smartfox"))

    return WebSocketResource({None: context.connector(InterpretedWebSocket, interpreter)})


def _tcp(context: ProtocolContext) -> Connector:
    byDigest: dict[bytes, Reconnectable] = {}

    def interpreter(connection: ClientConnection, reconnectable: Reconnectable) -> Any:
        return SmartFox2(connection, context.section("smartfox"), reconnectable)

    return context.connector(
        PacketConnection, lambda socket: Reconnectable(socket, context.manager, byDigest, interpreter)
    )


plugin = ProtocolPlugin(
    ports={"smartfox2": Port("SmartFoxServer 2X", _tcp)},
    paths={"BlueBox/websocket": _webSocket},
    sections={"smartfox": SmartFoxOptions},
)
