"""The protocol of SmartFoxServer 2X clients. docs/smartfox.md describes what is translated."""

from ...interfaces import ClientConnection
from ...transports.websocket import InterpretedWebSocket, WebSocketResource
from ..plugin import ProtocolContext, ProtocolPlugin
from ..smartfox import SmartFoxOptions
from .interpreter import SmartFox2

__all__ = ["SmartFox2", "plugin"]


def _webSocket(context: ProtocolContext) -> WebSocketResource:
    def interpreter(connection: ClientConnection) -> SmartFox2:
        return SmartFox2(connection, context.section("smartfox"))

    return WebSocketResource({None: context.connector(InterpretedWebSocket, interpreter)})


plugin = ProtocolPlugin(paths={"BlueBox/websocket": _webSocket}, sections={"smartfox": SmartFoxOptions})
