"""A zone's users in the directory: one entry for each name, so that no two nodes give out the same."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from ...core.data.codec import encode
from ...core.indexes import UserIndex
from ...core.logins import Logins
from ...core.messages.notices import CoreEvent, ExtensionMessage, Notice
from ...core.model import Session, User, deliver
from ...core.names import foldName
from ...core.serialqueue import SerialQueue
from ...features.nodes import UserSummary
from ...interfaces import DirectoryEntry
from ...runtime.services import Runtime
from ..errors import DirectoryDown
from ..membership.messenger import remote
from ..membership.node import Node

_decode = msgspec.msgpack.Decoder(UserSummary).decode
_BATCH = 500
NAME_REPLACED = "Your name has logged in on another connection."


def sessionKey(digest: bytes) -> str:
    return f":session/{digest.hex()}"


class _RemoteSession(Session):
    """Passes on what is said to a user of another node."""

    def __init__(self, directory: "UserDirectory", summary: UserSummary, queue: SerialQueue) -> None:
        super().__init__(None, queue, lambda: None)
        self.address, self.summary, self._directory = summary.address, summary, directory

    def send(self, notice: Notice) -> None:
        if isinstance(notice, CoreEvent | ExtensionMessage):
            directory, isEvent = self._directory, isinstance(notice, CoreEvent)
            directory.messenger.tell(
                self.summary.node, directory.passOn, self.summary.id, isEvent, notice.name, notice.data
            )

    def dismiss(self, code: str, message: str) -> None:
        self._directory.messenger.tell(self.summary.node, self._directory.disconnect, self.summary.id, code, message)


def nodeOf(user: User) -> str | None:
    """None for a user of this node."""
    return user.session.summary.node if isinstance(user.session, _RemoteSession) else None


class UserDirectory:
    def __init__(self, node: Node, runtime: Runtime, zoneName: str, users: UserIndex, logins: Logins) -> None:
        self._node, self._runtime, self._zoneName, self._users, self._logins = node, runtime, zoneName, users, logins
        self.messenger = node.messenger
        self._prefix = f"{zoneName}/user/"
        self.departed: dict[str, User] = {}
        """Users who have left for another node, by the key of their entry, which stays until they arrive."""
        self.destinations: dict[int, UserSummary] = {}
        """Where messages for those users go, by id."""
        self.arriving: dict[int, User] = {}
        """Proxies for users on their way to this node, by id."""
        self.claimed: Counter[str] = Counter()
        """The keys of names that logins under way have asked for."""
        self._newcomers: dict[str, User] = {}
        """Those whose entries have not been taken over from their last node yet, by key."""
        self.messenger.serve(self, zoneName)

    def keyOf(self, name: str) -> str:
        return self._prefix + foldName(name)

    def changed(self, user: User) -> None:
        if not user.isBot:
            # A user who is added while away has come from another node, by a move or with an adopted room.
            takesOver = user.session.isAway and self._users.byKey.get(user.key) is user
            key = self.keyOf(user.name)
            if takesOver:
                self._newcomers[key] = user
            self._node.publisher.changed(key, self, takesOver)

    def republish(self) -> None:
        present = [self.keyOf(user.name) for user in self._users.byKey.values()]
        for key in (*present, *self.claimed, *self.departed):
            self._node.publisher.changed(key, self)

    async def publishNow(self, user: User) -> None:
        await self._node.publisher.write(self.keyOf(user.name), self)

    def localUser(self, key: str) -> User | None:
        user = self._users.byFoldedName.get(key.removeprefix(self._prefix))
        return None if user is None or user.isBot else user

    def entryFor(self, key: str) -> DirectoryEntry | None:
        user, newcomer = self.localUser(key), self._newcomers.pop(key, None)
        if user is None and newcomer is not None and key not in self.departed:
            # They have left already, but an entry must be taken over before it can be removed.
            self._node.publisher.changed(key, self)
            return DirectoryEntry("put", key, newcomer.id, encode(UserSummary(self._node.id, 0)))
        if user is not None:
            aliases = [f"{self._zoneName}/id/{user.id}", f"{self._zoneName}/key/{user.key}"]
            aliases += [sessionKey(user.session.ticket.digest)] if user.session.ticket else []
            return DirectoryEntry("put", key, user.id, encode(UserSummary.of(user, self._node.id)), aliases=aliases)
        if key in self.claimed:
            return DirectoryEntry("put", key, 0, encode(UserSummary(self._node.id, 0)))
        return None if key in self.departed else DirectoryEntry("remove", key)

    def refused(self, key: str) -> None:
        if (user := self.localUser(key)) is not None:
            self._runtime.startTask(self._dispute(key, user))

    async def _dispute(self, key: str, user: User) -> None:
        """The name may have been given out again while the directory lacked it. A dead node's entry is waited out."""
        await asyncio.sleep(self._node.options.heartbeat)
        with suppress(DirectoryDown):
            (holder,) = await self.summariesAt([key])
            if not user.isLoggedIn or self._runtime.isStopping:
                return
            if holder and holder.id not in (0, user.id) and self._node.canReach(holder.node):
                self._logins.disconnect(user, "replaced", NAME_REPLACED)
            else:
                self._node.publisher.changed(key, self, takesOver=self._node.lease.isHeld())

    def follow(self, userId: int) -> User | None:
        """The user, or a proxy if they are on their way to this node or from it."""
        user, summary = self._users.find(userId), self.destinations.get(userId)
        return user or self.arriving.get(userId) or (self.proxyFor(summary) if summary else None)

    def reach(self, summary: UserSummary) -> User | None:
        """The user, or a proxy, for an entry of the directory."""
        return self.follow(summary.id) if summary.node == self._node.id else self.proxyFor(summary)

    async def summariesAt(self, keys: Sequence[str]) -> list[UserSummary | None]:
        batches = [await self._node.directory.find(keys[at : at + _BATCH]) for at in range(0, len(keys), _BATCH)]
        return [None if data is None else _decode(data) for batch in batches for data in batch]

    async def elsewhere(self, keys: Sequence[str]) -> dict[str, UserSummary]:
        """Those of these user keys that are on other nodes, or on their way to one."""
        keys = [key for key in keys if self._users.byKey.get(key) is None]
        summaries = await self.summariesAt([f"{self._zoneName}/key/{key}" for key in keys])
        return {
            summary.key: summary
            for summary in summaries
            if summary and (summary.node != self._node.id or self.keyOf(summary.name) in self.departed)
        }

    async def locate(self, nameOrId: str | int) -> User | None:
        if isinstance(nameOrId, str) and len(nameOrId) > 4 * self._runtime.world.limits.maxNameLength:
            return None
        key = self.keyOf(nameOrId) if isinstance(nameOrId, str) else f"{self._zoneName}/id/{nameOrId}"
        issuer = None if isinstance(nameOrId, str) else self._node.issuerOf("user", nameOrId)
        summary = await self._node.findElsewhere(key, self._whereabouts, issuer)
        return self.proxyFor(summary) if summary else self._users.find(nameOrId)

    def _whereabouts(self, entry: bytes) -> UserSummary:
        summary = _decode(entry)
        return self.destinations.get(summary.id, summary) if summary.node == self._node.id else summary

    def proxyFor(self, summary: UserSummary) -> User:
        session = _RemoteSession(self, summary, SerialQueue(self._runtime.scheduler))
        return User(summary.id, summary.name, summary.key, session, summary.isBot, summary.role)

    @remote("People.passOn")
    def passOn(self, userId: int, isEvent: bool, name: str, data: Any) -> None:
        if (user := self.follow(userId)) is not None:
            deliver((CoreEvent if isEvent else ExtensionMessage)(name, None, data), (user,))

    @remote("People.disconnect")
    def disconnect(self, userId: int, code: str, message: str) -> None:
        if (user := self.follow(userId)) is not None:
            self._logins.disconnect(user, code, message)
