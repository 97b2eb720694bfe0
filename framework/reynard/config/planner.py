"""Checks a zone's section of the YAML, and loads the code that it names."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.data.values import checkInbound, merged
from ..core.limits.options import Limits
from ..core.names import cleanName, foldName
from ..core.refusal import Refusal
from ..extension.errors import ExtensionError, suggest
from ..features.plugins import FeaturePlan, checkFeature, installedFeatures, requestsOf
from ..interfaces import IFeature
from ..loading.classinfo import ExtensionClassInfo, specOf
from ..loading.importer import Loader
from ..loading.plans import ExtensionPlan, RoomPlan, ZonePlan
from ..loading.settings import KeyPath, SettingsError
from ..plugins import PluginError
from .environment import structureFilled
from .sections import ExtensionSection, RoomSection, VariableSection, ZoneSection


@contextmanager
def blame(*path: str | int) -> Iterator[None]:
    """Reports a mistake that is found inside as one in the key at `path`. `ValueError(cause, keys)` goes deeper."""
    try:
        yield
    except Refusal as refusal:
        raise SettingsError(path, refusal.message) from None
    except SettingsError:
        raise
    except (ExtensionError, PluginError, ValueError) as error:
        match error.args:
            case (str(cause), tuple(keys) | list(keys)):
                raise SettingsError((*path, *keys), cause) from None
        raise SettingsError(path, str(error)) from None


class ZonePlanner:
    def __init__(self, name: str, limits: Limits, loader: Loader) -> None:
        self.uses: list[str] = []
        """The zone's `use` lines so far, which decide the version of its code."""
        self._name = name
        self.path = ("zones", name)
        self.limits = limits
        self._loader = loader
        self._namedClasses: list[ExtensionClassInfo] = []
        self._otherClasses: list[ExtensionClassInfo] = []

    def plan(self, zone: ZoneSection) -> ZonePlan:
        name, path = self._name, self.path
        if not re.fullmatch(r"\w[\w -]{0,99}", name):
            raise SettingsError(path, "a zone's name is part of its URL: use letters, digits, spaces, - and _")
        extensions = {
            key: self.extension(section, (*path, "extensions", key), forRoom=False)
            for key, section in zone.extensions.items()
        }
        byFoldedName: dict[str, str] = {}
        for key in zone.rooms:
            with blame(*path, "rooms", key):
                if (
                    earlier := byFoldedName.setdefault(foldName(cleanName(key, self.limits.maxNameLength)), key)
                ) != key:
                    raise ValueError(f"this is the same name as {earlier!r}: case and spacing don't count")
        rooms = {key: self._room(zone, room, (*path, "rooms", key)) for key, room in zone.rooms.items()}
        roomExtensions = {
            key: self.extension(section, (*path, "roomExtensions", key), forRoom=True)
            for key, section in zone.roomExtensions.items()
        }
        features = self._features(zone)
        specs = list(dict.fromkeys(self._namedClasses + self._otherClasses))
        return ZonePlan(name, zone, extensions, rooms, roomExtensions, specs, features)

    def _features(self, zone: ZoneSection) -> dict[str, FeaturePlan]:
        plugins = dict(installedFeatures())
        sections = {name: getattr(zone, name) for name in plugins}
        paths: dict[str, KeyPath] = {name: (*self.path, name) for name in plugins}
        for name, section in zone.features.items():
            at = paths[name] = (*self.path, "features", name)
            if name in plugins:
                raise SettingsError(at, f"a feature of that name is installed. Turn it on with `{name}: true`")
            plugin = self.find(section, at)
            with blame(*at, "use"):
                checkFeature(name, plugin, plugins)
            plugins[name] = plugin
            sections[name] = structureFilled(plugin.options, section.settings.data, (*at, "settings"))
        for name, plugin in plugins.items():
            if sections[name] is not None:
                for needed in (each for each in plugin.needs if sections.get(each) is None):
                    raise SettingsError(paths[name], f"{name} needs the section `{needed}` in the same zone")
                with blame(*paths[name]):
                    sections[name] = plugin.prepare(sections[name], self)
        known = [op for op in requestsOf(plugins) if op != "ping"]
        for op in (each for each in zone.forbid if each not in known):
            cause = f"forbid has {op!r}, which is no request to a zone. {suggest(op, known)}"
            raise SettingsError((*self.path, "forbid"), cause)
        return {name: FeaturePlan(plugin, sections[name]) for name, plugin in plugins.items()}

    def find(self, section: ExtensionSection, at: KeyPath) -> Any:
        """Loads whatever its `use` names."""
        use = section.use.data if IFeature.providedBy(section.use.data) else self._use(section, at)
        with blame(*at, "use"):
            return self._loader.find(use)[0] if isinstance(use, str) else use

    def _use(self, section: ExtensionSection, at: KeyPath) -> str | type:
        use = section.use.data
        if not isinstance(use, str | type):
            raise SettingsError((*at, "use"), "expected a file and a class, such as game.py:Lobby")
        if isinstance(use, str):
            self.uses.append(use)
        return use

    def extension(self, section: ExtensionSection, at: KeyPath, forRoom: bool) -> ExtensionPlan:
        use = self._use(section, at)
        with blame(*at, "use"):
            spec, *others = self._loader.load(use) if isinstance(use, str) else [specOf(use)]
            if spec.isForRooms != forRoom:
                place = "a room's `extension`" if spec.isForRooms else "a zone's `extensions`"
                raise ExtensionError(f"{spec.cls.__name__} belongs under {place}")
        self._namedClasses.append(spec)
        self._otherClasses.extend(others)
        return ExtensionPlan(spec, structureFilled(spec.settingsType, section.settings.data, (*at, "settings")))

    def _room(self, zone: ZoneSection, room: RoomSection, at: KeyPath) -> RoomPlan:
        if room.autoJoin and room.password:
            raise SettingsError(at, "an autoJoin room cannot have a password")
        with blame(*at, "group"):
            cleanName(room.group, self.limits.maxNameLength)
        if room.variables and getattr(zone, "variables", None) is None:
            raise SettingsError((*at, "variables"), "a room's variables need `variables: true` in its zone")
        for name, value in room.variables.items():
            if isinstance(value, dict) and not difflib.get_close_matches("value", list(map(str, value))):
                raise SettingsError((*at, "variables", name), "to give a variable entries, write {value: {...}}")
        given = {
            name: structureFilled(
                VariableSection, value if isinstance(value, dict) else {"value": value}, (*at, "variables", name)
            )
            for name, value in room.variables.items()
        }
        with blame(*at, "variables"):
            checkInbound(values := {name: each.value for name, each in given.items()}, self.limits.maxNesting)
            merged({}, values, self.limits)
        extension = self.extension(room.extension, (*at, "extension"), forRoom=True) if room.extension else None
        variables = {name: (each.value, each.isPrivate) for name, each in given.items()}
        return RoomPlan(room, room.autoJoin, extension, variables)
