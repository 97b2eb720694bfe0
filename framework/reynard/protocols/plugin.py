"""How a protocol declares its TCP ports, its HTTP paths and its sections of the YAML."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
from twisted.web.resource import Resource
from zope.interface import implementer
from zope.interface.verify import verifyClass

from ..interfaces import IInterpreter, IProtocolPlugin
from ..transports.connection import ConnectionManager
from ..transports.delimited import DelimitedConnection
from ..transports.interpreted import MakeInterpreter

Connector = Callable[[Any], Any]
"""Makes a connection of an accepted socket's Twisted transport."""


@attrs.frozen
class ProtocolContext:
    """What the running server gives a protocol."""

    manager: ConnectionManager
    section: Callable[[str], Any]
    """The present value of one of the plug-in's YAML sections. A reload changes it."""
    portNumber: Callable[[str], int | None]
    """The bound port of a key under `listen`, if it has one."""

    def connector(self, connection: Callable[..., Any], *arguments: object) -> Connector:
        """For a connection class that is called with a transport, the manager and `arguments`."""
        return lambda transport: connection(transport, self.manager, *arguments)


@attrs.frozen
class Port:
    """A TCP listener. It is off until its key under `listen` is given an address."""

    title: str
    """As in "TITLE clients connect to ...", which the server prints."""
    makeConnector: Callable[[ProtocolContext], Connector]
    hasPing: bool = False
    """If not, TCP keep-alive finds dead peers."""
    canRedirect: bool = False
    """Whether its clients can be sent to another node. If not, only the first of `--workers` listens."""


@implementer(IProtocolPlugin)
@attrs.frozen(kw_only=True)
class ProtocolPlugin:
    """What a package adds to the server for a wire protocol."""

    ports: Mapping[str, Port] = attrs.Factory(dict)
    """For each key, `listen.KEY` and `--KEY-port`. The port is off until one of them is given."""
    paths: Mapping[str, Callable[[ProtocolContext], Resource]] = attrs.Factory(dict)
    """Served once the plug-in is installed. No zone may then have the name of a path's first step."""
    sections: Mapping[str, type] = attrs.Factory(dict)
    """By top-level YAML key. A method `checkZones(names)` may refuse a section with a `ValueError`."""


def delimitedPort(title: str, interpreter: MakeInterpreter, delimiter: bytes = b"\n") -> Port:
    """A port for messages that each end in `delimiter`. Each client gets its own `interpreter(connection)`.

    A delimiter inside a message that the server sends becomes a space.
    """
    if len(delimiter) != 1:
        raise ValueError("a delimiter is one byte")
    if isinstance(interpreter, type):
        verifyClass(IInterpreter, interpreter)
    return Port(title, lambda context: context.connector(DelimitedConnection, interpreter, delimiter))
