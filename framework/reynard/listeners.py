"""The server's ports, and the transports and protocols on each."""

import errno
import socket
from typing import Any

import msgspec
from twisted.internet import endpoints, protocol
from twisted.internet.error import CannotListenError

from .config.address import LOOPBACK, Address
from .protocols.native import NativeProtocol
from .server import Server
from .transports.connection import Switchboard
from .transports.http import HttpFactory
from .transports.polling import PollingResource
from .transports.tcp import TcpFactory
from .transports.websocket import WebSocketResource
from .web.site import Site

# Room for everybody reconnecting at once. The system lowers it to its own maximum.
_BACKLOG = 4096


class ListenError(Exception):
    pass


class Listeners:
    def __init__(self, reactor: Any) -> None:
        self.urls: dict[str, str] = {}
        """By their key under `listen`."""
        self._reactor = reactor
        self._ports: list[Any] = []

    async def bind(self, server: Server, switchboard: Switchboard) -> None:
        """Clients wait in the backlog until `accept`."""
        config, nesting = server.config, server.config.limits.maxNesting
        binary = NativeProtocol(msgspec.msgpack, nesting, packs=True)
        subprotocols = {None: NativeProtocol(msgspec.json, nesting, packs=True), "reynard.msgpack": binary}
        transports = {
            "ws": WebSocketResource(switchboard, subprotocols),
            "poll": PollingResource(switchboard, NativeProtocol(msgspec.json, nesting)),
        }
        await self._bind("http", config.http, HttpFactory(Site(server.zones, transports), switchboard))
        if config.tcp is not None:
            await self._bind("tcp", config.tcp, TcpFactory(switchboard, binary))

    def accept(self) -> None:
        for port in self._ports:
            port.startReading()

    async def close(self) -> None:
        for port in self._ports:
            await port.stopListening()

    async def _bind(self, key: str, where: Address | str, factory: protocol.ServerFactory) -> None:
        label = where if isinstance(where, str) else f"{where.host}:{where.port}"
        try:
            if isinstance(where, str):
                port = await endpoints.serverFromString(self._reactor, where).listen(factory)
            else:
                host = where.host if ":" in where.host else socket.gethostbyname(where.host)
                port = self._reactor.listenTCP(where.port, factory, backlog=_BACKLOG, interface=host)
        except (CannotListenError, OSError, ValueError, TypeError, ImportError, OverflowError, LookupError) as error:
            cause: Any = getattr(error, "socketError", error)
            if getattr(cause, "errno", None) == errno.EADDRINUSE:
                if isinstance(where, Address) and where.mayMove:
                    await self._bind(key, Address(where.host, 0), factory)
                    return
                option = "--port" if key == "http" else f"--{key}-port"
                cause = f"the port is in use. Stop the program that has it, or choose another with {option}"
            raise ListenError(f"Cannot listen on {label}: {getattr(cause, 'strerror', None) or cause}") from None
        port.stopReading()
        self._ports.append(port)
        self.urls[key] = _urlOf(key, port, where)


def _urlOf(key: str, port: Any, where: Address | str) -> str:
    bound = port.getHost()
    if not hasattr(bound, "port"):
        return str(where)
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(bound.host, bound.host)
    place = f"{f'[{host}]' if ':' in host else host}:{bound.port}"
    isSecure = isinstance(where, str) and where.startswith(("ssl:", "tls:"))
    return f"http{'s' * isSecure}://{place}/" if key == "http" else f"{'tls' if isSecure else key}://{place}"
