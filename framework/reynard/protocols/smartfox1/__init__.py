"""The protocol of SmartFoxServer 1.x clients. docs/reference/smartfox.md describes what is translated."""

from typing import Any

import attrs
from twisted.web.resource import Resource

from ...transports.delimited import DelimitedConnection, DelimitedWebSocket
from ...transports.interpreted import MakeInterpreter
from ...transports.websocket import WebSocketResource
from ..plugin import Connector, Port, ProtocolContext, ProtocolPlugin
from ..smartfox import SmartFoxOptions
from .interpreter import SmartFox1
from .shapes import policy
from .tunnel import TunnelResource

__all__ = ["SmartFox1", "plugin"]


def _interpreters(context: ProtocolContext, isSocket: bool = True) -> MakeInterpreter:
    return lambda connection: SmartFox1(
        connection, context.section("smartfox"), context.portNumber("smartfox"), isSocket
    )


def _xmlSocket(context: ProtocolContext) -> Connector:
    return context.connector(DelimitedConnection, _interpreters(context), b"\0")


def _webSocket(context: ProtocolContext) -> Resource:
    return WebSocketResource({None: context.connector(DelimitedWebSocket, _interpreters(context), b"\0")})


def _tunnel(context: ProtocolContext) -> Resource:
    return TunnelResource(context.manager, _interpreters(context, isSocket=False))


@attrs.frozen
class _PolicyFile(Resource):
    """Tells Flash which sites' movies may connect."""

    isLeaf = True
    _context: ProtocolContext

    def render_GET(self, request: Any) -> bytes:
        request.setHeader("content-type", "text/x-cross-domain-policy")
        return policy(self._context.section("smartfox").domains, self._context.portNumber("smartfox"))


plugin = ProtocolPlugin(
    ports={"smartfox": Port("SmartFoxServer 1.x", _xmlSocket)},
    paths={"smartfox": _webSocket, "BlueBox/HttpBox.do": _tunnel, "crossdomain.xml": _PolicyFile},
    sections={"smartfox": SmartFoxOptions},
)
