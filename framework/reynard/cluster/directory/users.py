"""A zone's users in the directory: one entry for each name, so that no two nodes give out the same."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from ...core.data.codec import encode
from ...core.names import foldName
from ...core.notices import CoreEvent, ExtensionMessage, Notice
from ...core.serialqueue import SerialQueue
from ...core.session import Session
from ...core.user import User, deliver
from ...interfaces import DirectoryEntry
from ..errors import DirectoryDown
from ..membership.messenger import remote
from .summaries import UserSummary

if TYPE_CHECKING:
    from ..zone import SharedZone

_decode = msgspec.msgpack.Decoder(UserSummary).decode
_BATCH = 500
NAME_REPLACED = "Your name has logged in on another connection."


def sessionKey(digest: bytes) -> str:
    return f":session/{digest.hex()}"


class _FarSession(Session):
    """Passes on what is said to a user of another node."""

    def __init__(self, people: "UserDirectory", summary: UserSummary, queue: SerialQueue) -> None:
        super().__init__(None, queue, lambda: None)
        self.address, self.summary, self._people = summary.address, summary, people

    def send(self, notice: Notice) -> None:
        if isinstance(notice, CoreEvent | ExtensionMessage):
            people, isEvent = self._people, isinstance(notice, CoreEvent)
            people.messenger.tell(self.summary.node, people.passOn, self.summary.id, isEvent, notice.name, notice.data)

    def dismiss(self, code: str, message: str) -> None:
        self._people.messenger.tell(self.summary.node, self._people.disconnect, self.summary.id, code, message)


def nodeOf(user: User) -> str | None:
    """None for a user of this node."""
    return user.session.summary.node if isinstance(user.session, _FarSession) else None


class UserDirectory:
    def __init__(self, zone: "SharedZone") -> None:
        self._zone, self._node = zone, zone.node
        self.messenger = zone.node.messenger
        self._prefix = f"{zone.name}/user/"
        self.claimed: Counter[str] = Counter()
        """The keys of names that logins under way have asked for."""
        self._newcomers: dict[str, User] = {}
        """Those whose entries have not been taken over from their last node yet, by key."""
        self.messenger.serve(self, zone.name)

    def keyOf(self, name: str) -> str:
        return self._prefix + foldName(name)

    def changed(self, user: User) -> None:
        if not user.isBot:
            # A user with a past has come from another node, by a move or with an adopted room.
            takesOver = user.session.isAway and self._zone.users.byKey.get(user.key) is user
            key = self.keyOf(user.name)
            if takesOver:
                self._newcomers[key] = user
            self._node.publisher.changed(key, self, takesOver)

    def republish(self) -> None:
        present = [self.keyOf(user.name) for user in self._zone.public.users]
        for key in (*present, *self.claimed, *self._zone.departures.kept):
            self._node.publisher.changed(key, self)

    async def publishNow(self, user: User) -> None:
        await self._node.publisher.write(self.keyOf(user.name), self)

    def _localUser(self, key: str) -> User | None:
        user = self._zone.users.byFoldedName.get(key.removeprefix(self._prefix))
        return None if user is None or user.isBot else user

    def entryFor(self, key: str) -> DirectoryEntry | None:
        user, newcomer = self._localUser(key), self._newcomers.pop(key, None)
        if user is None and newcomer is not None and key not in self._zone.departures.kept:
            # They have left already, but an entry must be taken over before it can be removed.
            self._node.publisher.changed(key, self)
            return DirectoryEntry("put", key, newcomer.id, encode(UserSummary(self._node.id, 0)))
        if user is not None:
            aliases = [f"{self._zone.name}/id/{user.id}", f"{self._zone.name}/key/{user.key}"]
            aliases += [sessionKey(user.session.ticket.digest)] if user.session.ticket else []
            return DirectoryEntry("put", key, user.id, encode(UserSummary.of(user, self._node.id)), aliases=aliases)
        if key in self.claimed:
            return DirectoryEntry("put", key, 0, encode(UserSummary(self._node.id, 0)))
        return None if key in self._zone.departures.kept else DirectoryEntry("remove", key)

    def refused(self, key: str) -> None:
        if (user := self._localUser(key)) is not None:
            self._zone.runtime.startTask(self._dispute(key, user))

    async def _dispute(self, key: str, user: User) -> None:
        """The name may have been given out again while the directory lacked it. A dead node's entry is waited out."""
        await asyncio.sleep(self._node.options.heartbeat)
        with suppress(DirectoryDown):
            (holder,) = await self.summariesAt([key])
            if not user.isLoggedIn or self._zone.runtime.isStopping:
                return
            if holder and holder.id not in (0, user.id) and self._node.canReach(holder.node):
                self._zone.logins.disconnect(user, "replaced", NAME_REPLACED)
            else:
                self._node.publisher.changed(key, self, takesOver=self._node.lease.isHeld())

    def follow(self, userId: int) -> User | None:
        """The user, or a proxy if they are on their way to this node or from it."""
        zone = self._zone
        user, summary = zone.public.findUser(userId), zone.departures.destinations.get(userId)
        return user or zone.inTransit.byId.get(userId) or (self.proxyFor(summary) if summary else None)

    def reach(self, summary: UserSummary) -> User | None:
        """Whom an entry of the directory stands for."""
        return self.follow(summary.id) if summary.node == self._node.id else self.proxyFor(summary)

    async def summariesAt(self, keys: Sequence[str]) -> list[UserSummary | None]:
        batches = [await self._node.directory.find(keys[at : at + _BATCH]) for at in range(0, len(keys), _BATCH)]
        return [None if data is None else _decode(data) for batch in batches for data in batch]

    async def elsewhere(self, keys: Sequence[str]) -> dict[str, UserSummary]:
        """Those of these user keys that are on other nodes, or on their way to one."""
        keys = [key for key in keys if self._zone.public.userByKey(key) is None]
        summaries = await self.summariesAt([f"{self._zone.name}/key/{key}" for key in keys])
        return {
            summary.key: summary
            for summary in summaries
            if summary and (summary.node != self._node.id or self.keyOf(summary.name) in self._zone.departures.kept)
        }

    async def locate(self, nameOrId: str | int) -> User | None:
        if isinstance(nameOrId, str) and len(nameOrId) > 4 * self._zone.runtime.world.limits.maxNameLength:
            return None
        key = self.keyOf(nameOrId) if isinstance(nameOrId, str) else f"{self._zone.name}/id/{nameOrId}"
        issuer = None if isinstance(nameOrId, str) else self._node.issuerOf("user", nameOrId)
        summary = await self._node.findElsewhere(key, self._whereabouts, issuer)
        return self.proxyFor(summary) if summary else self._zone.public.findUser(nameOrId)

    def _whereabouts(self, entry: bytes) -> UserSummary:
        summary = _decode(entry)
        return self._zone.departures.destinations.get(summary.id, summary) if summary.node == self._node.id else summary

    def proxyFor(self, summary: UserSummary) -> User:
        session = _FarSession(self, summary, SerialQueue(self._zone.runtime.scheduler))
        return User(summary.id, summary.name, summary.key, session, summary.isBot, summary.role)

    @remote("People.passOn")
    def passOn(self, userId: int, isEvent: bool, name: str, data: Any) -> None:
        if (user := self.follow(userId)) is not None:
            deliver((CoreEvent if isEvent else ExtensionMessage)(name, None, data), (user,))

    @remote("People.disconnect")
    def disconnect(self, userId: int, code: str, message: str) -> None:
        if (user := self.follow(userId)) is not None:
            self._zone.logins.disconnect(user, code, message)
