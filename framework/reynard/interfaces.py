"""The contracts of the seams. Each is verified when its implementation is loaded."""

from collections.abc import Awaitable

from zope.interface import Attribute, Interface

from .core.notices import Notice
from .core.refusal import Refusal
from .core.requests import Request


class IExtension(Interface):
    """Code that the server hosts. Subclass `ZoneExtension` or `RoomExtension` to implement it."""

    def start() -> Awaitable[None] | None:
        """Runs at each load of the code, before any handler. Opens what the extension owns."""

    def stop() -> Awaitable[None] | None:
        """Runs last, when the code is unloaded. Closes what `start` opened."""


class IRoomExtension(IExtension):
    """An extension with one instance for each of its rooms."""

    def created() -> Awaitable[None] | None:
        """Runs once in a room's life, after the first `start`."""


class IWireProtocol(Interface):
    """Translates between one message's bytes and the core's requests and notices. It holds no rules."""

    isText = Attribute("Whether encoded messages are UTF-8 text.")

    def decode(message: bytes) -> tuple[int | None, Request | Refusal]:
        """The request's id, if it shows one, and the request or what is wrong with it. Never raises."""

    def encode(notice: Notice) -> bytes:
        """The same bytes for every recipient."""
