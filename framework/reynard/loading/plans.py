"""A zone as the configuration describes it, with its code loaded and its settings checked."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..core.limits.options import Count
from ..core.limits.origins import checkOrigins
from ..core.roomoptions import RoomOptions
from ..extension.common import Extension
from ..extension.errors import ExtensionError, explain
from ..features.plugins import FeaturePlan
from .classinfo import ExtensionClassInfo, specOf
from .references import resolve
from .settings import SettingsError, restructure


@attrs.frozen
class ExtensionPlan:
    spec: ExtensionClassInfo
    settings: Any

    def instantiate(self) -> Extension[Any]:
        try:
            extension = self.spec.cls()
            extension.settings = self.settings
            extension.state = self.spec.stateType()
        except (Exception, SystemExit) as error:
            raise ExtensionError(f"{self.spec.cls.__name__} cannot be made: {explain(error)}") from None
        return extension

    def fit(self, options: RoomOptions) -> RoomOptions:
        """The options of a room that runs this extension."""
        return options if self.spec.match is None else self.spec.match.fit(options)


@attrs.frozen
class RoomPlan:
    options: RoomOptions
    autoJoin: bool
    extension: ExtensionPlan | None
    variables: dict[str, tuple[Any, bool]]
    """Each value, and whether it is private."""

    def __attrs_post_init__(self) -> None:
        if self.extension is not None:
            object.__setattr__(self, "options", self.extension.fit(self.options))


@attrs.frozen(kw_only=True)
class ZoneOptions:
    title: str | None = None
    """Its heading in the list of games. Without it, the zone's name."""
    description: str = ""
    """The line under its heading in the list of games."""
    maxUsers: Count = 100_000
    """How many may be logged in. Past it, a login is refused with `zoneFull`."""
    allowCreateRoom: bool = False
    """Whether clients may create rooms. Extensions always may."""
    resumeGrace: Annotated[float, Meta(ge=0, le=10**8)] = 30
    """Seconds for which a user whose connection has dropped keeps their seats. With 0, they leave at once."""
    abandonAfter: Annotated[float, Meta(ge=0, le=10**8)] = 86_400
    """Seconds for which a durable game room waits while all of its players are away. With 0, it does not."""
    record: bool = False
    """Whether its rooms are recorded, for `reynard replay`."""
    forbid: list[str] = attrs.Factory(list)
    """Requests that clients may not make, by `op`, such as joinRoom. They get `notAllowed`. The API is not affected."""
    embedIn: list[str] = attrs.Factory(list)
    """The origins of other sites that may show its pages in an iframe, or "*" for all."""

    def __attrs_post_init__(self) -> None:
        checkOrigins(self.embedIn, "embedIn")


@attrs.frozen
class ZonePlan:
    name: str
    options: ZoneOptions
    extensions: dict[str, ExtensionPlan]
    rooms: dict[str, RoomPlan]
    roomExtensions: dict[str, ExtensionPlan]
    specs: list[ExtensionClassInfo]
    """Every extension class in the zone's code, the named ones first."""
    features: dict[str, FeaturePlan]
    codeVersion: str = ""
    source: str | None = None
    """The path of the YAML file."""

    def planFor(self, reference: str, settings: Any) -> ExtensionPlan:
        """For a room that earlier code has made. Its class may have moved to another module of the zone."""
        name = reference.partition(":")[2]
        namesakes = [spec for spec in self.specs if spec.isForRooms and spec.cls.__qualname__ == name]
        exact = [spec for spec in namesakes if spec.reference == reference]
        if exact or len(namesakes) == 1:
            spec = (exact or namesakes)[0]
        elif (cls := resolve(reference)) is None or not (spec := specOf(cls)).isForRooms:
            raise ExtensionError(f"the code has no room extension {name}. If you renamed it, add `{name} = NewName`")
        try:
            return ExtensionPlan(spec, restructure(spec.settingsType, settings))
        except SettingsError as error:
            raise ExtensionError(f"its settings no longer fit: {error}") from None
