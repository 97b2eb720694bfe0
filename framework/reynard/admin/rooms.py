"""The routes about zones and rooms."""

import asyncio
import math
from typing import Any

import attrs

from ..app.server import Server
from ..core.data.codec import DAMAGE
from ..core.data.parts import replaceParts
from ..core.data.values import copyData
from ..core.messages.descriptions import describeMember, describeRoom
from ..core.model import Room
from ..core.names import cleanName, foldName
from ..core.refusal import Refusal
from ..core.roomoptions import DEFAULT_GROUP, RoomOptions
from ..durability.statecodec import tryPack, unpackFields
from ..extension.errors import ExtensionError, suggest
from ..loading.classinfo import ExtensionClassInfo
from ..loading.settings import SettingsError
from ..runtime.roomrunner import RoomRunner
from ..runtime.zone import RunningZone
from .access import STORE_TIMEOUT
from .endpoints import Caller, Limit, Offset, Search, endpoint, searchPage, zoneNamed, zonesNamed
from .users import describeForAdmin

_MAX_STATE_BYTES = 1024 * 1024


def _roomClasses(zone: RunningZone) -> dict[str, type]:
    return {spec.cls.__name__: spec.cls for spec in reversed(zone.plan.specs) if spec.isForRooms}


def _describe(zone: RunningZone, room: Room) -> dict[str, Any]:
    runner = zone.roomRunners.get(room)
    extension = {"extension": runner.name if runner else None, "isDurable": bool(runner and runner.spec.durable)}
    return {**describeRoom(room), "zone": zone.name, "lifetime": room.lifetime, **extension}


def _withNonFiniteAsText(value: Any) -> Any:
    """JSON would turn `inf` and `nan` into null."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return replaceParts(value, lambda step, part: _withNonFiniteAsText(part))


def _noState(cause: str) -> dict[str, Any]:
    return {"state": None, "whyNoState": cause}


def _show(packed: bytes | None) -> dict[str, Any]:
    if packed is None:
        return _noState("The state is not plain data.")
    if len(packed) > _MAX_STATE_BYTES:
        return _noState(f"The state takes {len(packed)} bytes, which is too much to show.")
    return {"state": _withNonFiniteAsText(copyData(unpackFields(packed))), "whyNoState": None}


async def _stateOf(runner: RoomRunner | None) -> dict[str, Any]:
    if runner is None:
        return _noState("The room has no extension.")
    if not runner.lifecycle.isAsleep:
        return _show(tryPack(runner.extension.state))
    # Read, and not woken: looking at a room must not run its code.
    try:
        async with asyncio.timeout(STORE_TIMEOUT):
            return _show((await runner.zone.repository.read(runner.lifecycle.key)).state)
    except (Refusal, TimeoutError):
        return _noState("The room is asleep, and the store that has its state is unavailable.")
    except (ExtensionError, *DAMAGE) as error:
        return _noState(f"The room is asleep, and its state cannot be read: {error}.")


def _commandsOf(spec: ExtensionClassInfo, ext: str | None) -> list[dict[str, Any]]:
    owner = {"extension": spec.cls.__name__, "ext": ext}
    return [
        {**owner, "name": name, "doc": command.function.__doc__, "schema": command.schema()}
        for name, command in spec.commands.items()
    ]


@attrs.frozen
class RoomRoutes:
    _server: Server

    @endpoint("GET", "zones")
    def zones(self, caller: Caller) -> dict[str, Any]:
        """Gives `zones`.

        Each has `name`, `title`, `userCount`, `maxUsers`, `roomCount`, `codeVersion`, `isListed` and `roomExtensions`.

        In a cluster, the counts and `maxUsers` are sums, `codeVersion` names every version in use, and `nodes` has the
        ids of those that answered.
        """
        zones = [
            {
                "name": name,
                "title": zone.plan.options.title or name,
                "userCount": zone.public.userCount,
                "maxUsers": zone.public.maxUsers,
                "roomCount": zone.public.roomCount,
                "codeVersion": zone.plan.codeVersion,
                "isListed": zone.isListed,
                "roomExtensions": sorted(_roomClasses(zone)),
            }
            for name, zone in self._server.zones.items()
        ]
        return {"zones": zones}

    @endpoint("GET", "zones/{zone}/commands")
    def commands(self, caller: Caller, zone: str) -> dict[str, Any]:
        """Gives the zone's `commands`.

        Each has `name`, `extension`, `ext` for a zone extension, `doc`, and the JSON `schema` of its arguments.
        """
        plan = zoneNamed(self._server, zone).plan
        owners = [(each.spec, ext) for ext, each in plan.extensions.items()]
        inRooms = [(spec, None) for spec in plan.specs if spec.isForRooms]
        return {"commands": [command for spec, ext in (*owners, *inRooms) for command in _commandsOf(spec, ext)]}

    @endpoint("GET", "rooms")
    def rooms(
        self, caller: Caller, zone: str | None = None, search: Search = "", offset: Offset = 0, limit: Limit = 50
    ) -> dict[str, Any]:
        """Searches by name or group. Gives `total`, and `rooms` as in the protocol.

        Each also has `zone`, `lifetime`, `extension` and `isDurable`. A cluster lists them node after node, each with
        its `node`, so a room from the YAML is there once for each node.
        """
        zones = zonesNamed(self._server, zone)
        page, total = searchPage(
            zones, lambda each: each.rooms.index.byFoldedName, lambda room: room.group, search, offset, limit
        )
        return {"rooms": [_describe(*pair) for pair in page], "total": total}

    @endpoint("GET", "zones/{zone}/rooms/{room}")
    async def room(self, caller: Caller, zone: str, room: int, offset: Offset = 0, limit: Limit = 50) -> dict[str, Any]:
        """Gives the room, with its `variables`, `isAsleep`, and a page of its `members` with their `total`.

        It also has `state`, or else `whyNoState`. A state over 1 MiB is not shown, and `inf` and `nan` in it are text.
        """
        running = zoneNamed(self._server, zone)
        found = running.rooms.find(room)
        members = [
            describeForAdmin(running, user) | describeMember(user, found._seats[user])
            for user in found.users[offset : offset + limit]
        ]
        inside = {"members": members, "total": len(found._seats), "variables": found.variables}
        runner = running.roomRunners.get(found)
        inside["isAsleep"] = bool(runner and runner.lifecycle.isAsleep)
        return _describe(running, found) | inside | await _stateOf(runner)

    @endpoint("POST", "zones/{zone}/rooms")
    def createRoom(
        self,
        caller: Caller,
        zone: str,
        name: str,
        maxUsers: int | None = None,
        maxSpectators: int = 0,
        isGame: bool = False,
        isLimbo: bool = False,
        password: str | None = None,
        group: str = DEFAULT_GROUP,
        extension: str | None = None,
        settings: dict[str, Any] | None = None,
        node: str | None = None,
    ) -> dict[str, Any]:
        """Makes a room, and gives it. `extension` is the name of a room extension's class in that zone.

        The room stays until it is closed or, unless it is durable, until a restart. If the YAML gains a room with the
        name of a durable one, a reload is refused, and a restart brings the durable one back as `Name (2)`.

        In a cluster it is made on `node`, or else on the one that was asked, unless that is draining. One request makes
        at most one room.
        """
        if node is not None:
            raise Refusal("badRequest", "Only a cluster has nodes.")
        running = zoneNamed(self._server, zone)
        classes = _roomClasses(running)
        if extension is not None and extension not in classes:
            raise Refusal("badRequest", f"This zone has no room extension of that name. {suggest(extension, classes)}")
        if extension is None and settings is not None:
            raise Refusal("badRequest", "Only a room with an extension has settings.")
        if password is not None and not password.strip():
            raise Refusal("badRequest", "The password is empty. For an open room, leave it out.")
        if foldName(cleanName(name, self._server.config.limits.maxNameLength)) in map(foldName, running.plan.rooms):
            # Even if that room is closed now: it comes back.
            raise Refusal("nameTaken", "A room in the YAML has that name.")
        options = RoomOptions(
            maxUsers=maxUsers,
            maxSpectators=maxSpectators,
            isGame=isGame,
            isLimbo=isLimbo,
            password=password,
            group=group,
        )
        try:
            room = running.openRoom(name, options, running.planOf(classes.get(extension or ""), settings), None, "kept")
        except SettingsError as error:
            raise Refusal("badRequest", f"The settings are wrong: {error}") from None
        except ExtensionError as error:
            raise Refusal("badRequest", str(error)) from None
        return _describe(running, room)

    @endpoint("DELETE", "zones/{zone}/rooms/{room}")
    def closeRoom(self, caller: Caller, zone: str, room: int) -> None:
        """Closes the room, and deletes a durable one's state. One from the YAML comes back at a reload or a start."""
        rooms = zoneNamed(self._server, zone).rooms
        found = rooms.find(room)
        caller.details["name"] = found.name
        rooms.destroy(found)
