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
    web: ClassVar[str | None] = None
    """The folder to serve at /ZONE/, relative to the class's file. By default `web`, if there is one."""

    storeName: ClassVar[str | None] = None
    """The namespace of `api.store` within the zone. By default the YAML's key, or a room extension's class name."""

    state: State
    settings: Any
    """To take settings, annotate this with an attrs class."""
    zone: Zone
    log: "logging.LoggerAdapter[logging.Logger]"

    def start(self) -> Awaitable[None] | None:
        """Runs at each load of the code, before any handler. Opens what the extension owns."""
        return None

    def stop(self) -> Awaitable[None] | None:
        """Runs last, when the code is unloaded. Closes what `start` opened."""
        return None

    def migrate(self, old: dict[str, Any]) -> State | dict[str, Any]:
        """Turns the fields of an earlier state class into the present one, or into a dict of its fields."""
        return old
