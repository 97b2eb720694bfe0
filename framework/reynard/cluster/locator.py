"""The cluster's `Locator`: finds users and rooms on other nodes, and passes messages and calls on to them."""

from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from ..core.admission import Asker
from ..core.events import PrivateMessage
from ..core.listing import merge
from ..core.messages.chat import Params
from ..core.messages.notices import CoreEvent
from ..core.model import Room, User, deliver
from ..core.refusal import Refusal
from ..core.requests import JoinRoom
from ..extension.result import Answer
from ..features.feature import tell
from ..features.nodes import UserSummary
from ..runtime.inputs import CallInput, Done
from ..runtime.vetoes import finish
from ..runtime.zone import RunningZone
from .directory.rooms import RoomDirectory
from .directory.summaries import RemoteRoom
from .directory.users import UserDirectory, nodeOf
from .errors import DirectoryDown, unavailable
from .handoff.sender import HandoffSender
from .membership.messenger import EVERYBODY, remote
from .membership.node import Node
from .mobility import Move, hasTwins

_MAX_FOUND = 1000


class ClusterLocator:
    def __init__(
        self, node: Node, zone: RunningZone, users: UserDirectory, rooms: RoomDirectory, sender: HandoffSender
    ) -> None:
        self._node, self._zone, self._users, self._rooms, self._sender = node, zone, users, rooms, sender
        node.messenger.serve(self, zone.name)

    async def findUser(self, nameOrId: str | int) -> User | None:
        return await self._users.locate(nameOrId)

    async def findRoom(self, nameOrId: str | int) -> RemoteRoom:
        if (room := await self._rooms.locate(nameOrId)) is not None:
            return room
        # It may be between two nodes, or have only just come here.
        if self._node.isAdopting or self._zone.public.findRoom(nameOrId) is not None:
            raise unavailable()
        raise Refusal("noSuchRoom", "There is no such room.")

    async def addRooms(
        self, local: list[Room], where: Mapping[str, Any], group: str | None, hasSpace: bool, limit: int
    ) -> list[Room]:
        limit, found, after = min(limit, _MAX_FOUND), list[Room](), 0
        while len(found) < limit:
            elsewhere, end = await self._rooms.search(where, group, hasSpace, after, limit)
            found += merge([room for room in local if room.id > after], elsewhere, end, limit)[0]
            if end is None:
                break
            after = end
        return [room for room in found if not room.isDestroyed][:limit]

    async def join(self, user: User, request: JoinRoom, asker: Asker) -> dict[str, Any]:
        room = await self.findRoom(request.room)
        move = Move(room.card.node, room.id, self._zone.rooms.roomToLeave(user, request.leave), isAsked=True)
        return await self._sender.moves.toRoom(user, move, asker, request.password, request.asSpectator)

    async def redirect(self, user: User, roomId: int) -> NoReturn:
        room = await self.findRoom(roomId)
        leaving = None if user.room is None or hasTwins(user.room) else user.room
        self._sender.rerunAfter(user, Move(room.card.node, leaving=leaving))
        raise Refusal("roomElsewhere", "That room is on another node.")

    def call(self, roomId: int, method: str, arguments: bytes, done: Done) -> None:
        async def call() -> Any:
            room = await self.findRoom(roomId)
            return await self._node.messenger.ask(room.card.node, self.callHere, roomId, method, arguments)

        finish(self._zone.runtime, call(), done)

    @remote("SharedZone.callHere")
    async def callHere(self, roomId: int, method: str, arguments: bytes) -> Any:
        zone = self._zone
        room, answer = zone.rooms.find(roomId), Answer(zone.runtime.loop, lambda refusal: None)
        zone.runnerOf(room).enqueue(CallInput(method, arguments), zone.noteCall(None, room, answer.settle))
        return await answer

    def tellByKey(self, key: str, name: str, data: Any) -> None:
        async def findAndTell() -> None:
            with suppress(DirectoryDown):
                summary = (await self._users.elsewhere([key])).get(key)
                tell(self._zone.public.userByKey(key) or (self._users.reach(summary) if summary else None), name, data)

        self._zone.runtime.startTask(findAndTell())

    def announce(self, notice: CoreEvent, room: Room | None) -> None:
        if isinstance(room, RemoteRoom):
            self._node.messenger.tell(room.card.node, self.announceHere, notice.data, room.id)
        else:
            deliver(notice, self._users.arriving.values())
            self._node.messenger.tell(EVERYBODY, self.announceHere, notice.data, None)

    @remote("SharedZone.announceHere")
    def announceHere(self, data: Any, roomId: int | None) -> None:
        notice, zone = CoreEvent("announcement", None, data), self._zone.public
        if roomId is None:
            deliver(notice, [*zone.users, *self._users.arriving.values()])
        elif (room := zone.findRoom(roomId)) is not None:
            deliver(notice, room.users)

    def forwardPrivate(self, message: PrivateMessage, params: Params) -> Awaitable[None] | None:
        if (node := nodeOf(message.to)) is None:
            return None
        sender = UserSummary.of(message.user, self._node.id)
        return self._node.messenger.ask(node, self.receivePrivate, sender, message.to.id, message.text, params)

    @remote("SharedZone.receivePrivate")
    async def receivePrivate(self, sender: UserSummary, userId: int, text: str, params: dict[str, Any] | None) -> None:
        if (recipient := self._users.follow(userId)) is None:
            raise Refusal("noSuchUser", "They have just left.")
        message = PrivateMessage(self._users.proxyFor(sender), recipient, text)
        if (forwarding := self._zone.deliverPrivate(message, params)) is not None:
            await forwarding

    def checkOpening(self) -> None:
        if self._node.me.state in ("draining", "stopping") and self._node.readyPeers:
            raise Refusal("unavailable", "This node is about to stop, and takes no new rooms. Try again.")
