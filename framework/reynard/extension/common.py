"""What zone and room extensions have in common. Authors subclass the classes in `base`, which add `api`."""

import logging
from collections.abc import Awaitable
from typing import Any, ClassVar, Generic

from typing_extensions import TypeVar
from zope.interface import implementer

from ..core.zone import Zone
from ..interfaces import IExtension

State = TypeVar("State", default=None)


@implementer(IExtension)
class Extension(Generic[State]):
    """What all extensions share. The server sets the attributes after `__init__`, which can take no arguments."""

    web: ClassVar[str | None] = None
    """The folder to serve at /ZONE/, relative to the class's file. By default `web`, if there is one."""

    storeName: ClassVar[str | None] = None
    """The namespace of `api.store` within the zone. By default the YAML's key, or a room extension's class name.

    Set it to share keys with another extension of the zone, or to keep them when you rename this one.
    """

    state: State
    """What the extension remembers. It starts as a new instance of the class in brackets; change it or replace it."""
    settings: Any
    """The `settings` of the YAML or of `createRoom`. To take any, annotate this with an attrs class."""
    zone: Zone
    """The zone that the extension serves, or that its room is in."""
    log: "logging.LoggerAdapter[logging.Logger]"
    """A logger whose lines name the zone, the extension and the room."""

    def start(self) -> Awaitable[None] | None:
        """Runs at each load of the code, before any handler. Open resources here, such as a connection pool.

        Zone extensions start in the order of the YAML, after durable rooms are restored and before the other configured
        rooms exist. If `start` or `created` raises while the server is starting, the server exits. Later, the new room
        is destroyed.
        """
        return None

    def stop(self) -> Awaitable[None] | None:
        """Runs last: when the room has gone, the code is reloaded or the server stops. Close what `start` opened.

        At shutdown, rooms stop first, and then zone extensions in reverse order.
        """
        return None

    def migrate(self, old: dict[str, Any]) -> State | dict[str, Any]:
        """Runs when the state's fields have other names or types. Return the new state, or a dict of its fields.

        `old` holds the old fields as dicts, lists and scalars. This may read `self.settings`, but has no API, and may
        be run more than once on copies.
        """
        return old
