"""A zone as the configuration describes it, with its code loaded and its settings checked."""

from typing import Any

import attrs

from ..core.limits import Count
from ..core.room import RoomOptions
from .spec import Spec


@attrs.frozen
class ExtensionPlan:
    spec: Spec
    settings: Any


@attrs.frozen
class RoomPlan:
    options: RoomOptions
    autoJoin: bool
    extension: ExtensionPlan | None


@attrs.frozen(kw_only=True)
class ZoneOptions:
    title: str | None = None
    description: str = ""
    maxUsers: Count = 100_000
    allowCreateRoom: bool = False


@attrs.frozen
class ZonePlan:
    name: str
    options: ZoneOptions
    extensions: dict[str, ExtensionPlan]
    rooms: dict[str, RoomPlan]
    specs: list[Spec]
    """Every extension class in the zone's code, the named ones first."""
