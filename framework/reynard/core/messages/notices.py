"""What the server tells clients, before any protocol has given it a shape.

A notice holds plain data that nobody changes afterwards, so it is encoded once for all who share a wire format.
"""

from collections.abc import Callable, Hashable
from typing import Any

import attrs

from .history import History


@attrs.define(eq=False)
class Notice:
    frames: dict[Hashable, bytes] = attrs.field(factory=dict, init=False, repr=False)
    """By the format that made them."""


class Marker(Notice):
    """A place among the notices that a session holds back. It is never sent."""


@attrs.define(eq=False)
class Answer(Notice):
    requestId: int
    result: Any


@attrs.define(eq=False)
class Welcome(Answer):
    """The answer to a login: the first message that counts for resuming."""

    history: History


@attrs.define(eq=False)
class Failure(Notice):
    requestId: int | None
    code: str
    message: str


@attrs.define(eq=False)
class CoreEvent(Notice):
    name: str
    roomId: int | None
    data: Any


@attrs.define(eq=False)
class ViewEvent(CoreEvent):
    view: bytes
    """The whole view after this event, in MessagePack, for a recipient that has no wire."""


@attrs.define(eq=False)
class ExtensionMessage(Notice):
    name: str
    roomId: int | None
    data: Any


Format = Callable[[Notice], bytes]
"""A protocol and a framing together: makes the bytes that go on the socket."""
