"""Takes over orphans: the durable rooms in the store whose node has died or stopped.

A mark beside each saved room names its node, as `owners.py` describes. `cluster/server.py` calls `adoptOrphans` when
this node starts, and whenever another has gone.
"""

import logging
import zlib
from collections.abc import Iterator
from contextlib import suppress

from ...core.names import foldName
from ...core.refusal import Refusal
from ...durability.pendingratings import PREFIX, resumePendingRatings
from ...durability.records import SavedRoom, decodeRoom
from ...durability.repository import OWNERS, configuredKey
from ...durability.restore import Found, fitConfigured, fitCreated, freeName, openRooms
from ...extension.errors import ExtensionError
from ...runtime.zone import RunningZone
from ...sessions.registry import SessionRegistry
from ..membership.ids import SharedIds
from ..zone import ClusterZone
from .owners import Mark, nameKeyOf

log = logging.getLogger("reynard.cluster")

_STRIDE = 100


async def adoptOrphans(parts: ClusterZone, registry: SessionRegistry, isStarting: bool, takesAll: bool) -> bool:
    """Reopens this node's share of the rooms without a node, or with `takesAll` every one that is left.

    Gives False if another node claimed some first.
    """
    await (adoption := Adoption(parts, isStarting)).look()
    zone, isComplete, count = parts.zone, True, 0
    for keys in adoption.shares(takesAll):
        if (found := await adoption.claim(keys)) is None:
            isComplete = False
            continue
        count += len(found)
        await _dropThoseWhoLeft(parts, found)
        _makeNamesFit(zone, found)
        openRooms(zone, found, registry.adopt)
        if found:
            parts.node.expectAdoptions()
        if not isStarting:
            resumePendingRatings(zone)
            registry.startGraces()
    if count:
        log.info("Adopted %d rooms of zone %r", count, zone.name)
        if not isStarting:
            await zone.features.loadEventually()
    return isComplete


async def markSingleServerRooms(parts: ClusterZone, roomIds: SharedIds, userIds: SharedIds) -> None:
    """Marks the rooms that a single server has saved as having no node, so that they are adopted."""
    if await parts.owners.areAllMarked():
        return
    keys, marks, lastRoom, lastUser = list[str](), list[str](), 0, 0
    async for key, packed in parts.zone.repository.scan():
        (marks if key.startswith(OWNERS) else keys).append(key)
        if key.startswith("room/"):
            lastRoom = max(lastRoom, int(key.removeprefix("room/")))
        if not key.startswith((OWNERS, PREFIX)):
            with suppress(ExtensionError):
                saved = decodeRoom(packed)
                lastRoom, lastUser = max(lastRoom, saved.id), max([lastUser, *(member.id for member in saved.members)])
    if keys:
        await roomIds.keepAbove(lastRoom)
        await userIds.keepAbove(lastUser)
    await parts.owners.markAsOrphans(keys, marks)


async def waitForSilentNodes(parts: ClusterZone) -> None:
    """Waits until nodes that have configured rooms answer or expire, so that those are not made again empty."""
    node, hasSaidSo = parts.node, False
    while await parts.owners.hasConfigured([each for each in node.lease.unproven if not node.canReach(each)]):
        if not hasSaidSo:
            log.info("Waiting for the lease of a silent node, which has configured rooms of zone %r", parts.zone.name)
        hasSaidSo = True
        await node.lease.nextLook()


class Adoption:
    """One round of adoption in one zone: reads the rooms that have no living node, and claims this node's share."""

    def __init__(self, parts: ClusterZone, isStarting: bool) -> None:
        zone = self._zone = parts.zone
        self._node, self._owners = parts.node, parts.owners
        self._configured = {configuredKey(name): name for name in zone.plan.rooms}
        # A node that is starting reopens its configured rooms from what another node has saved.
        self._vacant = {key for key, name in self._configured.items() if isStarting and not zone.public.findRoom(name)}
        self._marks: dict[str, Mark] = {}
        self._rooms: dict[str, SavedRoom] = {}
        self._pendingRatings: dict[str, bytes] = {}

    async def look(self) -> None:
        self._marks = await self._owners.orphans()
        keys = sorted(self._marks)
        for start in range(0, len(keys), _STRIDE):
            for key, packed in (await self._owners.readStored(keys[start : start + _STRIDE])).items():
                if key.startswith(PREFIX):
                    self._pendingRatings[key] = packed
                    continue
                try:
                    self._rooms[key] = decodeRoom(packed)
                except ExtensionError as error:
                    self._complain(key, error)

    def _complain(self, label: str, error: ExtensionError) -> None:
        log.error("The room %r of zone %r cannot be adopted: %s. It stays in the store", label, self._zone.name, error)

    def shares(self, takesAll: bool) -> Iterator[list[str]]:
        """The keys that fall to this node, some at a time."""
        node, share = self._node, list(self._pendingRatings)
        nodes = sorted([node.id, *(peer.id for peer in node.readyPeers)])
        isAnybodyStarting = any(peer.state == "starting" for peer in node.peers.values())
        for group in _groupsOf(self._rooms):
            # Only a node that is starting can reopen a configured room under its name.
            isSpokenFor = isAnybodyStarting and any(nameKeyOf(key) in self._configured for key in group)
            isMine = takesAll or (not isSpokenFor and nodes[zlib.crc32(min(group).encode()) % len(nodes)] == node.id)
            if isMine or any(nameKeyOf(key) in self._vacant for key in group):
                share += group
            if len(share) >= _STRIDE:
                yield share
                share = []
        if share:
            yield share

    async def claim(self, keys: list[str]) -> list[Found] | None:
        """None if another node was quicker. What this node's code cannot run is left to the others."""
        vacant = self._vacant.copy()
        found = {key: each for key in keys if key in self._rooms and (each := self._fit(key, vacant))}
        ratings = {key: self._pendingRatings[key] for key in keys if key in self._pendingRatings}
        if (found or ratings) and not await self._owners.claim({key: self._marks[key] for key in (*found, *ratings)}):
            return None
        self._vacant = vacant
        self._zone.repository.unfinished |= ratings
        for key, each in found.items():
            if not key.startswith("room/"):
                self._owners.storedAs[nameKeyOf(key) if each.isConfigured else f"room/{each.saved.id}"] = key
        return list(found.values())

    def _fit(self, key: str, vacant: set[str]) -> Found | None:
        saved, plan, nameKey = self._rooms[key], self._zone.plan, nameKeyOf(key)
        try:
            if key.startswith("room/"):
                return fitCreated(plan, saved)
            hasPlayers = any(member.ticket for member in saved.members)
            if nameKey not in self._configured or not (nameKey in vacant or hasPlayers):
                return None
            found = fitConfigured(plan, self._configured[nameKey], saved)
        except ExtensionError as error:
            if nameKey in vacant:
                raise ExtensionError(
                    f"The room {saved.name!r} of zone {plan.name!r} cannot be restored: {error}"
                ) from None
            self._complain(saved.name, error)
            return None
        if found is not None and nameKey not in vacant:
            # This node runs that room already. The adopted copy stays open until it is empty, and its record stays.
            found.isConfigured, found.keepsRecord, saved.lifetime = False, True, "untilEmpty"
        vacant.discard(nameKey)
        return found


async def _dropThoseWhoLeft(parts: ClusterZone, found: list[Found]) -> None:
    """A record may hold somebody who has moved, or logged in again, since it was saved."""
    members = [member for each in found for member in each.saved.members if member.ticket]
    if members:
        with suppress(Refusal):
            summaries = await parts.users.elsewhere([member.key for member in members])
            # The directory may still list them under the node that has gone, and not know that it has.
            living = await parts.node.store.roll()
            for member in members:
                if member.key in summaries and summaries[member.key].node in living:
                    member.ticket = None


def _makeNamesFit(zone: RunningZone, found: list[Found]) -> None:
    """The names of rooms and bots are unique only on their node."""
    limit = zone.runtime.world.limits.maxNameLength
    rooms, userNames = {foldName(name) for name in zone.plan.rooms}, set[str]()
    for each in found:
        if not each.isConfigured and each.saved.options.isListed:
            each.saved.name = freeName(each.saved.name, rooms, zone.public.findRoom, limit)
        userNames.update(foldName(member.name) for member in each.saved.members if member.bot is None)
    bots: dict[int, str] = {}
    for member in (member for each in found for member in each.saved.members if member.bot is not None):
        if member.id not in bots:
            bots[member.id] = freeName(member.name, userNames, zone.public.findUser, limit)
        member.name = bots[member.id]


def _groupsOf(rooms: dict[str, SavedRoom]) -> Iterator[list[str]]:
    """Rooms that share a member must go to the same node."""
    roomsOf: dict[str, list[str]] = {}
    for key, saved in rooms.items():
        for member in saved.members:
            roomsOf.setdefault(member.key, []).append(key)
    seen: set[str] = set()
    for first in rooms:
        if first not in seen:
            seen.add(first)
            group = [first]
            for key in group:
                for other in (other for member in rooms[key].members for other in roomsOf.pop(member.key, ())):
                    if other not in seen:
                        seen.add(other)
                        group.append(other)
            yield group
