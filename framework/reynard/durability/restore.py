"""Brings a zone's durable rooms back from the store, with their members seated and away."""

import itertools
import logging
from collections.abc import Callable
from typing import Any

import attrs
import msgspec

from ..core.events import UserExit
from ..core.model import CONDITIONS, Room, Session, User
from ..core.names import foldName
from ..core.serialqueue import SerialQueue
from ..core.tickets import Ticket
from ..extension.bot import BotSession, findBot
from ..extension.common import Extension
from ..extension.errors import ExtensionError
from ..loading.migration import StateMismatch, revive
from ..loading.plans import ExtensionPlan, ZonePlan
from ..runtime.roomrunner import RoomRunner
from ..runtime.roster import Member
from ..runtime.zone import RunningZone
from .pendingratings import PREFIX
from .records import NewerFormat, SavedMember, SavedRoom, decodeRoom
from .repository import OWNERS, configuredKey

log = logging.getLogger("reynard.server")

Adopt = Callable[[RunningZone, Ticket, int], Session]
"""Makes the session of a user who is away, from their ticket and the id of their last request."""


@attrs.define
class Found:
    """A saved room that fits the present code, and is ready to be opened."""

    saved: SavedRoom
    plan: ExtensionPlan
    extension: Extension[Any] | None
    """None for a room that may sleep."""
    isConfigured: bool
    keepsRecord: bool = False
    """Whether its record stays in the store when the room is destroyed."""


async def findRooms(zone: RunningZone, opensMisfits: bool = False) -> list[Found]:
    """Reads every record. One that cannot be used stays in the store as it is.

    With `opensMisfits`, a configured room whose state does not fit opens asleep, for a reload to deal with.
    """
    world, found = zone.runtime.world, []
    configured = {configuredKey(name): name for name in zone.plan.rooms}
    async for key, packed in zone.repository.scan():
        if key.startswith(OWNERS):
            zone.repository.delete(key)
            continue
        if key.startswith(PREFIX):
            zone.repository.unfinished[key] = packed
            continue
        label = repr(configured[key]) if key in configured else key
        try:
            if key.startswith("room/"):
                world.roomIds.skipTo(int(key.removeprefix("room/")))
            saved = decodeRoom(packed)
            label = repr(saved.name)
            world.roomIds.skipTo(saved.id)
            world.userIds.skipTo(max((member.id for member in saved.members), default=0))
            if key.startswith("room/"):
                found.append(fitCreated(zone.plan, saved))
            elif key in configured and (room := fitConfigured(zone.plan, configured[key], saved)):
                found.append(room)
        except ExtensionError as error:
            problem = f"The room {label} of zone {zone.name!r} cannot be restored: {error}"
            if opensMisfits and key in configured and isinstance(error, StateMismatch):
                plan = zone.plan.rooms[configured[key]].extension
                assert plan is not None
                found.append(Found(saved, plan, None, True))
            elif key in configured or isinstance(error, NewerFormat):
                raise ExtensionError(problem) from None
            log.error("%s. It stays in the store", problem)
    _renameClashes(zone, found)
    return found


def _renameClashes(zone: RunningZone, found: list[Found]) -> None:
    """A room in the YAML keeps its name, and so does the latest of several saved ones."""
    kept = {foldName(name) for name in zone.plan.rooms}
    found = [each for each in found if each.saved.options.isListed]
    taken = kept | {foldName(each.saved.name) for each in found}
    for saved in sorted((each.saved for each in found if not each.isConfigured), key=lambda saved: -saved.id):
        if foldName(saved.name) in kept:
            name = freeName(saved.name, taken, zone.public.findRoom, zone.runtime.world.limits.maxNameLength)
            log.warning("The saved room %r of zone %r is back as %r: its name is taken", saved.name, zone.name, name)
            saved.name = name
        kept.add(foldName(saved.name))


def freeName(name: str, taken: set[str], find: Callable[[str], object], limit: int) -> str:
    """`name`, or else `name (2)` and so on. It is added to `taken`, which holds folded names."""
    others = (f"{name[: limit - len(suffix)]}{suffix}" for suffix in map(" ({})".format, itertools.count(2)))
    free = next(each for each in itertools.chain([name], others) if foldName(each) not in taken and not find(each))
    taken.add(foldName(free))
    return free


def fitConfigured(zone: ZonePlan, name: str, saved: SavedRoom) -> Found | None:
    """The YAML has the last word on a configured room's name and options."""
    room = zone.rooms[name]
    if room.extension is None or not room.extension.spec.durable:
        return None
    saved.name, saved.options, saved.lifetime = name, room.options, "kept"
    return Found(saved, room.extension, revive(room.extension, saved.state, saved.shape, saved.timers), True)


def fitCreated(zone: ZonePlan, saved: SavedRoom) -> Found:
    plan = zone.planFor(saved.extension, saved.settings)
    extension = revive(plan, saved.state, saved.shape, saved.timers)
    saved = msgspec.structs.replace(saved, state=b"")
    return Found(saved, plan, None if saved.lifetime == "kept" and not saved.members else extension, False)


def openRooms(zone: RunningZone, found: list[Found], adopt: Adopt) -> None:
    """The zone's extensions hear `newRoom`, `userJoin` and `userAway`; a room's extension hears only `userAway`."""
    rooms: list[tuple[Found, Room]] = []
    for each in sorted(found, key=lambda each: each.saved.id):
        saved = each.saved
        room = Room(saved.id, saved.name, saved.options, saved.lifetime, None)
        room.expiresAfter, room._emptySince, room._reserved = saved.expiresAfter, saved.emptySince, saved.reserved
        room.isConfigured, room.isLocked, room.code = each.isConfigured, saved.isLocked, saved.code
        room.variables, room._claims, room._maker = saved.variables, saved.claims, saved.maker
        room._latecomers = saved.latecomers
        if saved.condition is not None:
            kind, terms = saved.condition
            room._condition = CONDITIONS[kind](terms)
        rooms.append((each, room))
    seats = [(member, room) for each, room in rooms for member in each.saved.members]
    returning = _restoreUsers(zone, [member for member, _ in seats], adopt)
    for each, room in rooms:
        room.owner, room.ownerKey = zone.public.userByKey(each.saved.ownerKey or ""), each.saved.ownerKey
        zone.rooms.add(room, isRestored=True)
    for member, room in sorted(seats, key=lambda seat: seat[0].joinedAt):
        if (user := zone.public.userByKey(member.key)) is not None:
            zone.rooms.enter(user, room, member.seat, notify=False)
    for each, room in rooms:
        _openRunner(zone, each, room)
    for user in returning:
        if not user.isBot:
            zone.logins.wentAway(user)


def _restoreUsers(zone: RunningZone, members: list[SavedMember], adopt: Adopt) -> list[User]:
    """Where two records disagree about who has a name, the later login wins."""
    users = []
    for member in sorted(members, key=lambda member: (-member.id, -member.lastRequest)):
        isNameTaken = zone.public.findUser(member.name) if member.bot else zone.users.hasPerson(member.name)
        if isNameTaken or zone.public.userByKey(member.key) or zone.public.findUser(member.id):
            continue
        session: Session
        if member.ticket is not None:
            ticket = Ticket(member.ticket.digest, member.ticket.secret, member.ticket.confirmed)
            session = adopt(zone, ticket, member.lastRequest)
        elif member.bot is not None and (kind := findBot(member.bot)) is not None:
            session = BotSession(zone, kind)
        else:
            continue
        users.append(user := User(member.id, member.name, member.key, session, member.bot is not None, member.role))
        user.variables = member.variables
        zone.logins.add(user)
    return users


def _openRunner(zone: RunningZone, found: Found, room: Room) -> None:
    runner = zone.roomRunners[room] = RoomRunner(zone, room, found.plan)
    runner.record.outlivesRoom, room._waitingSince = found.keepsRecord, found.saved.waitingSince
    zone.rooms.index.noteAttendance(room)
    runner.lifecycle.resume(found.saved, found.extension)
    for member in found.saved.members:
        user = zone.public.userByKey(member.key) or _loggedOutUser(zone, member)
        # An account that has logged in again since this was saved counts its requests anew.
        lastRequest = member.lastRequest if user.id == member.id else -1
        runner.roster.add(Member(user, member.seat, user.session.ticket, member.joinedAt, lastRequest))
        if not user.isLoggedIn:
            runner.deliverEvent(UserExit(user, room, member.seat.playerId, member.seat.isSpectator, "lost"))


def _loggedOutUser(zone: RunningZone, member: SavedMember) -> User:
    """Stands in for somebody who cannot come back, so that the extension still hears their exit."""
    session = Session(None, SerialQueue(zone.runtime.scheduler), lambda: None)
    session.close()
    user = User(member.id, member.name, member.key, session, isBot=member.bot is not None)
    user.isLoggedIn = False
    return user
