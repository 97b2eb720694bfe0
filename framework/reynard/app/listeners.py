"""Binds the server's ports, and serves each protocol plug-in's ports and paths on them."""

import errno
import socket
from collections.abc import Callable, Mapping
from functools import partial
from ssl import SSLContext
from typing import Any

from twisted.internet import endpoints
from twisted.internet.error import CannotListenError
from twisted.web.resource import Resource

from ..admin.console import Console
from ..config.address import LOOPBACK, Address
from ..core.limits.addresses import LOCAL
from ..protocols.catalog import installedProtocols
from ..protocols.plugin import ProtocolContext
from ..transports.connection import ConnectionManager
from ..transports.delimited import keepAlive
from ..transports.gate import ConnectionGate
from ..transports.http import httpSockets
from ..transports.latency import Latency
from ..transports.tcp import TcpSocket
from ..transports.websocket import WebSocketResource
from ..web.site import AdminSite, Conditional, Site
from .server import Server

# Room for everybody reconnecting at once. The system lowers it to its own maximum.
_BACKLOG = 4096
# `ws` is for the Playground. Nothing that a game supplies may be here.
_ON_ADMIN_LISTENER = ("admin", "metrics", "readyz", "ws")


class ListenError(Exception):
    pass


class Listeners:
    def __init__(
        self, reactor: Any, server: Server, connectionManager: ConnectionManager, latency: Latency | None = None
    ) -> None:
        self.urls: dict[str, str] = {}
        """By their key under `listen`."""
        self._reactor = reactor
        self._server = server
        self._connectionManager = connectionManager
        self._latency = latency
        self._ports: dict[str, Any] = {}
        self._portNumbers: dict[str, int | None] = {}

    async def bind(self, otherPaths: Mapping[str, Resource]) -> None:
        """Clients wait in the backlog until `accept`."""
        server, connectionManager = self._server, self._connectionManager
        listen, protocols, atStart = server.config.listen, server.config.protocols, server.config.keys
        # A reload may drop a plug-in and its section, but the plug-in serves until a restart.
        context = ProtocolContext(
            connectionManager,
            lambda key: getattr(server.config.keys, key, getattr(atStart, key)),
            self._portNumbers.get,
        )
        paths = {path: makeResource(context) for path, makeResource in protocols.paths.items()}
        upgrades = {path: each.upgrade for path, each in paths.items() if isinstance(each, WebSocketResource)}
        paths |= otherPaths
        if isinstance(console := paths.get("admin"), Console):
            paths["ws"] = console.admitPlayground(paths["ws"])
        public = self._withoutAdminPaths(paths) if "admin" in listen else paths
        games = Site(server.zones, public, lambda: server.config.keys.origins)
        await self._bind("http", listen["http"], httpSockets(games, upgrades, connectionManager))
        if "admin" in listen:
            site = AdminSite({path: each for path, each in paths.items() if path in _ON_ADMIN_LISTENER})
            await self._bind("admin", listen["admin"], httpSockets(site, {}, connectionManager))
        for key, port in protocols.ports.items():
            if key in listen:
                await self._bind(key, listen[key], partial(TcpSocket, connectionManager, port.makeConnector(context)))
                if not port.hasPing and self._portNumbers[key] is not None:
                    keepAlive(self._ports[key].socket, server.config.limits)

    def _withoutAdminPaths(self, paths: Mapping[str, Resource]) -> dict[str, Resource]:
        def areMetricsGuarded() -> bool:
            options = self._server.config.keys.metrics
            return options.token is not None or options.allow is not None

        public = {path: each for path, each in paths.items() if path != "admin"}
        if "metrics" in public:
            # Here, a proxy that adds no header would make everybody look local.
            public["metrics"] = Conditional(public["metrics"], areMetricsGuarded)
        return public

    def _certificateOf(self, key: str) -> SSLContext | None:
        config = self._server.config
        # A reload that drops a plug-in leaves its port open, and must not take its TLS away.
        isDropped = not hasattr(config.keys.listen, key)
        return config.certificate if config.keys.tls and (isDropped or key in config.keys.tls.listeners) else None

    def isLocalOnly(self) -> bool:
        """Whether only this machine can reach the listener that has the console and the metrics."""
        return getattr(self._ports.get("admin", self._ports["http"]).getHost(), "host", "") in LOCAL

    def isOnEveryAddress(self) -> bool:
        return getattr(self._ports["http"].getHost(), "host", "") in ("0.0.0.0", "::")

    def accept(self) -> None:
        for port in self._ports.values():
            port.startReading()

    async def close(self) -> None:
        for port in self._ports.values():
            await port.stopListening()

    async def _bind(self, key: str, where: Address | str, makeProtocol: Callable[[], Any]) -> None:
        certificate = partial(self._certificateOf, key)
        factory = ConnectionGate(key, makeProtocol, self._connectionManager, certificate, self._latency)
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
                    await self._bind(key, Address(where.host, 0), makeProtocol)
                    return
                option = "--port" if key == "http" else f"--{key}-port"
                if key not in ("http", "admin", *installedProtocols().ports):
                    option = f"listen.{key}"
                cause = f"the port is in use. Stop the program that has it, or choose another with {option}"
            raise ListenError(f"Cannot listen on {label}: {getattr(cause, 'strerror', None) or cause}") from None
        port.stopReading()
        self._ports[key], self._portNumbers[key] = port, getattr(port.getHost(), "port", None)
        self.urls[key] = _urlOf(key, port, where, self._certificateOf(key) is not None)


def _urlOf(key: str, port: Any, where: Address | str, hasTls: bool) -> str:
    bound = port.getHost()
    if not hasattr(bound, "port"):
        return str(where)
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(bound.host, bound.host)
    place = f"{f'[{host}]' if ':' in host else host}:{bound.port}"
    isSecure = hasTls or (isinstance(where, str) and where.startswith(("ssl:", "tls:")))
    return f"http{'s' * isSecure}://{place}/" if key in ("http", "admin") else f"{'tls' if isSecure else key}://{place}"
