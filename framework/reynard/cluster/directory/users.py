"""A zone's users in the directory: one entry for each name, so that no two nodes give out the same."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from ...core.data.codec import encode
from ...core.events import PrivateMessage
from ...core.messages.chat import Params
from ...core.messages.notices import CoreEvent, ExtensionMessage, Notice
from ...core.model import Room, Session, User, deliver
from ...core.names import foldName
from ...core.refusal import Refusal
from ...core.serialqueue import SerialQueue
from ...features.feature import tell
from ...features.nodes import RemoteUsers, UserSummary
from ...runtime.zone import RunningZone
from ..errors import DirectoryDown
from ..membership.messenger import EVERYBODY, remote
from ..membership.node import Node
from .redis import DirectoryEntry
from .summaries import RemoteRoom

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


class UserDirectory(RemoteUsers):
    def __init__(self, node: Node, zone: RunningZone) -> None:
        self._node, self._zone, self._runtime, self.messenger = node, zone, zone.runtime, node.messenger
        self._prefix = f"{zone.name}/user/"
        self.departed: dict[str, User] = {}
        """Users who have left for another node, by the key of their entry, which stays until they arrive."""
        self.destinations: dict[int, UserSummary] = {}
        """Where messages for those users go, by id."""
        self.arriving: dict[int, User] = {}
        """Proxies for users on their way to this node, by id."""
        self.inTransit: dict[str, User] = {}
        self.claimed: Counter[str] = Counter()
        """The keys of names that logins under way have asked for."""
        self._newcomers: dict[str, User] = {}
        """Those whose entries have not been taken over from their last node yet, by key."""

    def keyOf(self, name: str) -> str:
        return self._prefix + foldName(name)

    def changed(self, user: User) -> None:
        if not user.isBot:
            # A user who is added while away has come from another node, by a move or with an adopted room.
            takesOver = user.session.isAway and self._zone.users.byKey.get(user.key) is user
            key = self.keyOf(user.name)
            if takesOver:
                self._newcomers[key] = user
            self._node.publisher.changed(key, self, takesOver)

    def republish(self) -> None:
        present = [self.keyOf(user.name) for user in self._zone.users.byKey.values()]
        for key in (*present, *self.claimed, *self.departed):
            self._node.publisher.changed(key, self)

    async def publishNow(self, user: User) -> None:
        await self._node.publisher.write(self.keyOf(user.name), self)

    def localUser(self, key: str) -> User | None:
        user = self._zone.users.byFoldedName.get(key.removeprefix(self._prefix))
        return None if user is None or user.isBot else user

    def entryFor(self, key: str) -> DirectoryEntry | None:
        user, newcomer = self.localUser(key), self._newcomers.pop(key, None)
        if user is None and newcomer is not None and key not in self.departed:
            # They have left already, but an entry must be taken over before it can be removed.
            self._node.publisher.changed(key, self)
            return DirectoryEntry("put", key, newcomer.id, encode(UserSummary(self._node.id, 0)))
        if user is not None:
            aliases = [f"{self._zone.name}/id/{user.id}", f"{self._zone.name}/key/{user.key}"]
            aliases += [sessionKey(user.session.ticket.digest)] if user.session.ticket else []
            return DirectoryEntry("put", key, user.id, encode(UserSummary.of(user, self._node.id)), aliases=aliases)
        if key in self.claimed:
            return DirectoryEntry("put", key, 0, encode(UserSummary(self._node.id, 0)))
        return None if key in self.departed else DirectoryEntry("remove", key)

    def refused(self, key: str) -> None:
        if (user := self.localUser(key)) is not None:
            self._runtime.startTask(self._resolveConflict(key, user))

    async def _resolveConflict(self, key: str, user: User) -> None:
        """The name may have been given out again while the directory lacked it. A dead node's entry is waited out."""
        await asyncio.sleep(self._node.options.heartbeat)
        with suppress(DirectoryDown):
            (holder,) = await self.summariesAt([key])
            if not user.isLoggedIn or self._runtime.isStopping:
                return
            if holder and holder.id not in (0, user.id) and self._node.canReach(holder.node):
                self._zone.logins.disconnect(user, "replaced", NAME_REPLACED)
            else:
                self._node.publisher.changed(key, self, takesOver=self._node.lease.isHeld())

    def follow(self, userId: int) -> User | None:
        """The user, or a proxy if they are on their way to this node or from it."""
        user, summary = self._zone.users.find(userId), self.destinations.get(userId)
        return user or self.arriving.get(userId) or (self.proxyFor(summary) if summary else None)

    def isMovingAway(self, user: User) -> bool:
        return self.departed.get(self.keyOf(user.name)) is user

    async def summariesAt(self, keys: Sequence[str]) -> list[UserSummary | None]:
        batches = [await self._node.directory.find(keys[at : at + _BATCH]) for at in range(0, len(keys), _BATCH)]
        return [None if data is None else _decode(data) for batch in batches for data in batch]

    async def elsewhere(self, keys: Sequence[str]) -> dict[str, UserSummary]:
        self._node.checkConnected()
        keys = [key for key in keys if self._zone.users.byKey.get(key) is None]
        summaries = await self.summariesAt([f"{self._zone.name}/key/{key}" for key in keys])
        return {
            summary.key: summary
            for summary in summaries
            if summary and (summary.node != self._node.id or self.keyOf(summary.name) in self.departed)
        }

    async def find(self, nameOrId: str | int) -> User | None:
        if isinstance(nameOrId, str) and len(nameOrId) > 4 * self._runtime.world.limits.maxNameLength:
            return None
        key = self.keyOf(nameOrId) if isinstance(nameOrId, str) else f"{self._zone.name}/id/{nameOrId}"
        issuer = None if isinstance(nameOrId, str) else self._node.issuerOf("user", nameOrId)
        summary = await self._node.findElsewhere(key, self._whereabouts, issuer)
        return self.proxyFor(summary) if summary else self._zone.users.find(nameOrId)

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
            self._zone.logins.disconnect(user, code, message)

    def tellByKey(self, key: str, name: str, data: Any) -> None:
        async def findAndTell() -> None:
            with suppress(DirectoryDown):
                summary = (await self.elsewhere([key])).get(key)
                if (user := self._zone.public.userByKey(key)) is None and summary is not None:
                    user = self.follow(summary.id) if summary.node == self._node.id else self.proxyFor(summary)
                tell(user, name, data)

        self._runtime.startTask(findAndTell())

    def announce(self, notice: CoreEvent, room: Room | None) -> None:
        if isinstance(room, RemoteRoom):
            self.messenger.tell(room.summary.node, self.announceHere, notice.data, room.id)
        else:
            deliver(notice, self.arriving.values())
            self.messenger.tell(EVERYBODY, self.announceHere, notice.data, None)

    @remote("SharedZone.announceHere")
    def announceHere(self, data: Any, roomId: int | None) -> None:
        notice, zone = CoreEvent("announcement", None, data), self._zone.public
        if roomId is None:
            deliver(notice, [*zone.users, *self.arriving.values()])
        elif (room := zone.findRoom(roomId)) is not None:
            deliver(notice, room.users)

    def forwardPrivate(self, message: PrivateMessage, params: Params) -> Awaitable[None] | None:
        if (node := nodeOf(message.to)) is None:
            return None
        sender = UserSummary.of(message.user, self._node.id)
        return self.messenger.ask(node, self.receivePrivate, sender, message.to.id, message.text, params)

    @remote("SharedZone.receivePrivate")
    async def receivePrivate(self, sender: UserSummary, userId: int, text: str, params: dict[str, Any] | None) -> None:
        if (recipient := self.follow(userId)) is None:
            raise Refusal("noSuchUser", "They have just left.")
        message = PrivateMessage(self.proxyFor(sender), recipient, text)
        if (forwarding := self._zone.deliverPrivate(message, params)) is not None:
            await forwarding
