"""What the server tells clients, before any protocol has given it a shape.

A notice holds plain data that nobody changes afterwards, so it is encoded once for all who share a wire format.
"""

from collections.abc import Callable, Hashable
from typing import Any

import msgspec

from .history import History


class Notice(msgspec.Struct, eq=False, kw_only=True):
    frames: dict[Hashable, bytes] = {}
    """By the format that made them."""


class Marker(Notice):
    """A place among the notices that a session holds back. It is never sent."""


class Answer(Notice):
    requestId: int
    result: Any


class Welcome(Answer):
    """The answer to a login: the first message that counts for resuming."""

    history: History


class Failure(Notice):
    requestId: int | None
    code: str
    message: str


class CoreEvent(Notice):
    name: str
    roomId: int | None
    data: Any


class ViewEvent(CoreEvent):
    view: bytes
    """The whole view after this event, in MessagePack, for a recipient that has no wire."""


class TimedViewEvent(ViewEvent):
    timing: dict[str, Any]
    """More keys for the envelope."""


class CompactView(Notice):
    """A view or its changes, for a client that has asked for them in binary."""

    payload: bytes


class ExtensionMessage(Notice):
    name: str
    roomId: int | None
    data: Any


Format = Callable[[Notice], bytes]
"""A protocol and a framing together: makes the bytes that go on the socket."""
