"""Checks a zone's section of the YAML, and loads the code that it names."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
from zope.interface.exceptions import Invalid
from zope.interface.verify import verifyClass

from ..core.data.values import checkInbound, merged
from ..core.limits.options import Limits
from ..core.names import cleanName, foldName
from ..core.refusal import Refusal
from ..extension.errors import ExtensionError
from ..interfaces import IAuthenticator
from ..loading.classinfo import ExtensionClassInfo, specOf
from ..loading.importer import Loader
from ..loading.plans import ExtensionPlan, RoomPlan, ZonePlan
from ..loading.settings import KeyPath, SettingsError
from .environment import structureFilled
from .sections import AccountSection, ExtensionSection, MatchSection, RoomSection, VariableSection, ZoneSection


@contextmanager
def blame(*path: str | int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise SettingsError(path, refusal.message) from None
    except (ExtensionError, ValueError) as error:
        raise SettingsError(path, str(error)) from None


class ZonePlanner:
    def __init__(self, name: str, limits: Limits, loader: Loader) -> None:
        self.uses: list[str] = []
        self._name = name
        self._path = ("zones", name)
        self._limits = limits
        self._loader = loader
        self._named: list[ExtensionClassInfo] = []
        self._nearby: list[ExtensionClassInfo] = []

    def plan(self, zone: ZoneSection) -> ZonePlan:
        name, path = self._name, self._path
        if not re.fullmatch(r"\w[\w -]{0,99}", name):
            raise SettingsError(path, "a zone's name is part of its URL: use letters, digits, spaces, - and _")
        extensions = {
            key: self._extension(section, (*path, "extensions", key), forRoom=False)
            for key, section in zone.extensions.items()
        }
        byFoldedName: dict[str, str] = {}
        for key in zone.rooms:
            with blame(*path, "rooms", key):
                if (twin := byFoldedName.setdefault(foldName(cleanName(key, self._limits.maxNameLength)), key)) != key:
                    raise ValueError(f"this is the same name as {twin!r}: case and spacing don't count")
        rooms = {key: self._room(zone, room, (*path, "rooms", key)) for key, room in zone.rooms.items()}
        roomExtensions = {
            key: self._extension(section, (*path, "roomExtensions", key), forRoom=True)
            for key, section in zone.roomExtensions.items()
        }
        accounts = None if zone.accounts is None else self._accounts(zone.accounts)
        matchmaking = None if zone.matchmaking is None else self._matchmaking(zone.matchmaking)
        options = attrs.evolve(zone, accounts=accounts, matchmaking=matchmaking)
        return ZonePlan(
            name, options, extensions, rooms, roomExtensions, list(dict.fromkeys(self._named + self._nearby))
        )

    def _use(self, section: ExtensionSection, at: KeyPath) -> str | type:
        use = section.use.data
        if not isinstance(use, str | type):
            raise SettingsError((*at, "use"), "expected a file and a class, such as game.py:Lobby")
        if isinstance(use, str):
            self.uses.append(use)
        return use

    def _extension(self, section: ExtensionSection, at: KeyPath, forRoom: bool) -> ExtensionPlan:
        use = self._use(section, at)
        with blame(*at, "use"):
            spec, *others = self._loader.load(use) if isinstance(use, str) else [specOf(use)]
            if spec.isForRooms != forRoom:
                place = "a room's `extension`" if spec.isForRooms else "a zone's `extensions`"
                raise ExtensionError(f"{spec.cls.__name__} belongs under {place}")
        self._named.append(spec)
        self._nearby.extend(others)
        return ExtensionPlan(spec, structureFilled(spec.settingsType, section.settings.data, (*at, "settings")))

    def _room(self, zone: ZoneSection, room: RoomSection, at: KeyPath) -> RoomPlan:
        if room.autoJoin and room.password:
            raise SettingsError(at, "an autoJoin room cannot have a password")
        with blame(*at, "group"):
            cleanName(room.group, self._limits.maxNameLength)
        if room.variables and zone.variables is None:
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
            checkInbound(values := {name: each.value for name, each in given.items()}, self._limits.maxNesting)
            merged({}, values, self._limits)
        extension = self._extension(room.extension, (*at, "extension"), forRoom=True) if room.extension else None
        variables = {name: (each.value, each.isPrivate) for name, each in given.items()}
        return RoomPlan(room, room.autoJoin, extension, variables)

    def _accounts(self, accounts: AccountSection) -> AccountSection:
        instances = {}
        for name, section in accounts.authenticators.items():
            at = (*self._path, "accounts", "authenticators", name)
            if name in ("jwt", "extension"):
                raise SettingsError(at, "that name is taken by one of Reynard's own schemes")
            use = self._use(section, at)
            with blame(*at, "use"):
                kind = self._loader.find(use)[0] if isinstance(use, str) else use
                if not (isinstance(kind, type) and attrs.has(kind)):
                    raise ValueError("an authenticator is an attrs class, whose fields are its settings")
                try:
                    verifyClass(IAuthenticator, kind, tentative=True)
                except Invalid as error:
                    raise ValueError(str(error)) from None
            instances[name] = structureFilled(kind, section.settings.data, (*at, "settings"))
        return attrs.evolve(accounts, authenticators=instances)

    def _matchmaking(self, matchmaking: MatchSection) -> MatchSection:
        games = {}
        for name, game in matchmaking.games.items():
            at = (*self._path, "matchmaking", "games", name)
            with blame(*at):
                cleanName(name, self._limits.maxNameLength)
            plan: Any = self._extension(game.extension, (*at, "extension"), forRoom=True) if game.extension else None
            games[name] = attrs.evolve(game, extension=plan)
        return attrs.evolve(matchmaking, games=games)
