"""The keys of the YAML file, and how they become plans for zones."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from ..core.limits import Limits
from ..core.names import cleanName, foldName
from ..core.refusal import Refusal
from ..core.room import RoomOptions
from ..hosting.errors import ExtensionError
from ..hosting.loader import Loader
from ..hosting.plans import ExtensionPlan, RoomPlan, ZoneOptions, ZonePlan
from ..hosting.settings import KeyPath, SettingsError, Unparsed, structure
from ..hosting.spec import Spec, specOf
from .address import LOOPBACK, Address, parseAddress
from .document import ConfigError, Document

# A zone's pages are at /ZONE/, and these paths belong to the server.
RESERVED_NAMES = ("admin", "bluebox", "healthz", "metrics", "poll", "readyz", "reynard", "smartfox", "ws")


@attrs.frozen
class ExtensionSection:
    use: Unparsed
    settings: Unparsed = attrs.Factory(Unparsed)


@attrs.frozen(kw_only=True)
class RoomSection(RoomOptions):
    autoJoin: bool = False
    extension: ExtensionSection | None = None


@attrs.frozen(kw_only=True)
class ZoneSection(ZoneOptions):
    extensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    rooms: dict[str, RoomSection] = attrs.Factory(dict)


@attrs.frozen
class ListenSection:
    http: str | None = None


@attrs.frozen
class FileSection:
    listen: ListenSection = attrs.Factory(ListenSection)
    store: str | None = None
    limits: Limits = attrs.Factory(Limits)
    zones: dict[str, ZoneSection] = attrs.Factory(dict)


@attrs.frozen
class Config:
    http: Address | str
    store: str | None = attrs.field(repr=False)
    limits: Limits
    zones: dict[str, ZonePlan]
    loader: Loader


def loadConfig(file: Path) -> Config:
    """Reads the file, and loads the extensions that it names."""
    document = Document(file)
    return _plan(document.data, file, document.errorAt)


def configFromDict(data: dict[str, Any]) -> Config:
    """As `loadConfig`, from the same keys in a dict. Here `use` may also be a class."""
    return _plan(data, None, lambda path, cause: ConfigError(cause))


def _plan(data: Any, source: Path | None, errorAt: Callable[[KeyPath, str], ConfigError]) -> Config:
    loader = Loader(source.parent if source else Path.cwd())
    try:
        file: FileSection = structure(FileSection, data)
        if not file.zones:
            raise SettingsError(("zones",), "a server needs at least one zone")
        with _blame("listen", "http"):
            http = parseAddress(file.listen.http or f"{LOOPBACK}:8080")
        zones = {name: _planZone(name, zone, file.limits, loader) for name, zone in file.zones.items()}
    except SettingsError as error:
        loader.close()
        raise errorAt(error.path, str(error)) from None
    for name, zone in file.zones.items():
        sections = [*zone.extensions.values(), *(room.extension for room in zone.rooms.values() if room.extension)]
        version = loader.versionOf(section.use.data for section in sections if isinstance(section.use.data, str))
        zones[name] = attrs.evolve(zones[name], codeVersion=version, source=str(source.resolve()) if source else None)
    return Config(http, file.store, file.limits, zones, loader)


@contextmanager
def _blame(*path: str | int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise SettingsError(path, refusal.message) from None
    except (ExtensionError, ValueError) as error:
        raise SettingsError(path, str(error)) from None


def _planZone(name: str, zone: ZoneSection, limits: Limits, loader: Loader) -> ZonePlan:
    path = ("zones", name)
    if not re.fullmatch(r"\w[\w -]{0,99}", name):
        raise SettingsError(path, "a zone's name is part of its URL: use letters, digits, spaces, - and _")
    if name.lower() in RESERVED_NAMES:
        raise SettingsError(path, f"/{name} is one of the server's own paths, so a zone cannot have that name")
    named: list[Spec] = []
    nearby: list[Spec] = []

    def planExtension(section: ExtensionSection, at: KeyPath, forRoom: bool) -> ExtensionPlan:
        use = section.use.data
        if not isinstance(use, str | type):
            raise SettingsError((*at, "use"), "expected a file and a class, such as game.py:Lobby")
        with _blame(*at, "use"):
            spec, *others = loader.load(use) if isinstance(use, str) else [specOf(use)]
            if spec.isForRooms != forRoom:
                place = "a room's `extension`" if spec.isForRooms else "a zone's `extensions`"
                raise ExtensionError(f"{spec.cls.__name__} belongs under {place}")
        named.append(spec)
        nearby.extend(others)
        return ExtensionPlan(spec, structure(spec.settingsType, section.settings.data, (*at, "settings")))

    extensions = {
        key: planExtension(section, (*path, "extensions", key), forRoom=False)
        for key, section in zone.extensions.items()
    }
    rooms: dict[str, RoomPlan] = {}
    byFoldedName: dict[str, str] = {}
    for key, room in zone.rooms.items():
        at = (*path, "rooms", key)
        with _blame(*at):
            if (twin := byFoldedName.setdefault(foldName(cleanName(key, limits.maxNameLength)), key)) != key:
                raise ValueError(f"this is the same name as {twin!r}: case and spacing don't count")
            if room.autoJoin and room.password:
                raise ValueError("an autoJoin room cannot have a password")
        with _blame(*at, "group"):
            cleanName(room.group, limits.maxNameLength)
        extension = planExtension(room.extension, (*at, "extension"), forRoom=True) if room.extension else None
        rooms[key] = RoomPlan(room, room.autoJoin, extension)
    return ZonePlan(name, zone, extensions, rooms, list(dict.fromkeys(named + nearby)))
