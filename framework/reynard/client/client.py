"""A session: requests and their answers, the user and their rooms. The transport is passed in."""

import asyncio
from typing import Any, Self

import msgspec

from reynard.client.listeners import Listenable, log
from reynard.client.room import Room
from reynard.client.shapes import Member, RoomInfo, RoomList, User
from reynard.client.transport import Message, Transport
from reynard.core.refusal import Refusal

RoomRef = Room | RoomInfo | int | str


class Client(Listenable):
    """One connection to a server, made by `connect`. A request that fails raises `Refusal`."""

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self.status = "connected"
        self.closeReason: Refusal | None = None
        self.user: User | None = None
        self.rooms: dict[int, Room] = {}
        self._transport = transport
        self._lastId = 0
        self._pending: dict[int, asyncio.Future[Message | None]] = {}
        # Apart from `_pending`, because a login whose caller gave up still logs the user in.
        self._logins: set[int] = set()
        self._farewell: Refusal | None = None
        self._reader = asyncio.create_task(self._read())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @property
    def room(self) -> Room | None:
        """The room last joined, of those that the user is still in."""
        return next(reversed(self.rooms.values()), None)

    async def login(
        self, zone: str, nick: str | None = None, *, password: str | None = None, token: str | None = None
    ) -> User:
        answer = await self.request("login", _given(zone=zone, nick=nick, password=password, token=token))
        return msgspec.convert(answer["user"], User)

    async def logout(self) -> None:
        await self.request("logout")

    async def joinMe(self) -> Room | None:
        """Asks the game for a seat. Gives None if it has not seated the user yet."""
        await self.request("joinMe")
        return self.room

    async def getRoomList(
        self, *, group: str | None = None, limit: int | None = None, after: int | None = None, watch: bool | None = None
    ) -> RoomList:
        answer = await self.request("getRoomList", _given(group=group, limit=limit, after=after, watch=watch))
        return msgspec.convert(answer, RoomList)

    async def createRoom(
        self,
        name: str,
        *,
        maxUsers: int | None = None,
        maxSpectators: int | None = None,
        isGame: bool | None = None,
        password: str | None = None,
        group: str | None = None,
    ) -> RoomInfo:
        """Creates a room without joining it."""
        data = _given(
            name=name, maxUsers=maxUsers, maxSpectators=maxSpectators, isGame=isGame, password=password, group=group
        )
        return msgspec.convert(await self.request("createRoom", data), RoomInfo)

    async def joinRoom(
        self, room: RoomRef, *, password: str | None = None, asSpectator: bool = False, leave: bool = True
    ) -> Room:
        """Leaves the room last joined, unless `leave` is false."""
        data = _given(room=_idOrName(room), password=password, asSpectator=asSpectator, leave=leave)
        info = await self.request("joinRoom", data)
        if joined := self.rooms.get(info["id"]):
            return joined
        # An extension has moved the user on already.
        passed = Room(self, info)
        passed.joined = False
        passed._endWaits(_leftRefusal(passed))
        return passed

    async def leaveRoom(self, room: RoomRef | None = None) -> None:
        await self.request("leaveRoom", _given(room=_idOrName(room)))

    async def switchToSpectator(self, room: RoomRef | None = None) -> Member:
        return msgspec.convert(await self.request("switchToSpectator", _given(room=_idOrName(room))), Member)

    async def switchToPlayer(self, room: RoomRef | None = None) -> Member:
        return msgspec.convert(await self.request("switchToPlayer", _given(room=_idOrName(room))), Member)

    async def publicMessage(self, text: str, *, room: RoomRef | None = None) -> None:
        await self.request("publicMessage", _given(text=text, room=_idOrName(room)))

    async def privateMessage(self, to: str, text: str) -> None:
        await self.request("privateMessage", {"to": to, "text": text})

    async def call(self, cmd: str, data: object = None, *, room: RoomRef | None = None, ext: str | None = None) -> Any:
        """Runs an extension's command and gives what it returns."""
        return await self._ask(_given(op="call", cmd=cmd, room=_idOrName(room), ext=ext, data=data))

    async def send(self, cmd: str, data: object = None, *, room: RoomRef | None = None, ext: str | None = None) -> None:
        """Runs a command without asking for an answer. The server's refusal goes to the `error` event."""
        self._requireOpen()
        await self._transport.send(_given(op="call", cmd=cmd, room=_idOrName(room), ext=ext, data=data))

    async def request(self, op: str, data: object = None) -> Any:
        """Makes any request of the protocol."""
        return await self._ask(_given(op=op, data=data))

    async def close(self) -> None:
        """Leaves the server for good. Pending requests fail with `connectionClosed`."""
        self._finish(None)
        await self._transport.close()
        await asyncio.shield(self._reader)

    async def _ask(self, request: Message) -> Any:
        self._requireOpen()
        self._lastId = requestId = self._lastId + 1
        self._pending[requestId] = waiter = asyncio.get_running_loop().create_future()
        if request["op"] == "login":
            self._logins.add(requestId)
        try:
            await self._transport.send({"id": requestId, **request})
            answer = await waiter
        except Exception:
            self._logins.discard(requestId)  # It could not be encoded, so no answer will come.
            raise
        finally:
            del self._pending[requestId]
        if answer is None:
            raise self._closedRefusal()
        if error := answer.get("error"):
            raise Refusal(error["code"], error["message"])
        return answer.get("ok")

    async def _read(self) -> None:
        try:
            while True:
                message = await self._transport.receive()
                if self.status != "closed":
                    self._receive(message)
                # Whoever awaited that message resumes first, and so can wait for the next without missing it.
                await asyncio.sleep(0)
        except Refusal as reason:
            self._finish(self._farewell or reason)
        except Exception:
            log.exception("Could not follow the server")
            self._finish(Refusal("connectionLost", "The server sent something that is not a Reynard message."))
            await self._transport.close()

    def _receive(self, message: Message) -> None:
        if "msg" in message:
            if room := self.rooms.get(message.get("room", -1)):
                room._messages.emit(message["msg"], message.get("data"))
            self._messages.emit(message["msg"], message.get("data"))
        elif "event" in message:
            self._handleEvent(message["event"], message.get("room", -1), message.get("data"))
        elif "re" in message:
            self._settle(message)

    def _settle(self, answer: Message) -> None:
        requestId = answer["re"]
        if requestId is None:
            self._reportError(Refusal(answer["error"]["code"], answer["error"]["message"]))
            return
        if requestId in self._logins:
            self._logins.remove(requestId)
            if "ok" in answer:
                self.user = msgspec.convert(answer["ok"]["user"], User)
        waiter = self._pending.get(requestId)
        if waiter and not waiter.done():
            waiter.set_result(answer)

    def _handleEvent(self, event: str, roomId: int, data: Any) -> None:
        if event == "roomJoined":
            self.rooms[roomId] = Room(self, data)
        elif event == "loggedOut":
            self._forgetUser(Refusal("notLoggedIn", "The user has logged out."))
        elif event == "disconnected":
            self._farewell = Refusal(data["code"], data["message"])
        if room := self.rooms.get(roomId):
            if event == "roomLeft":
                self.rooms.pop(roomId).joined = False
            room._apply(event, data)
            room._events.emit(event, data)
            if not room.joined:
                room._endWaits(_leftRefusal(room))
        self._events.emit(event, data)

    def _reportError(self, refusal: Refusal) -> None:
        if "error" in self._events:
            self._events.emit("error", refusal)
        else:
            log.warning("A request was refused (%s): %s", refusal.code, refusal.message)

    def _forgetUser(self, refusal: Refusal) -> None:
        self.user = None
        for room in self.rooms.values():
            room.joined = False
            room._endWaits(refusal)
        self.rooms.clear()

    def _requireOpen(self) -> None:
        if self.status == "closed":
            raise self._closedRefusal()

    def _closedRefusal(self) -> Refusal:
        return Refusal("connectionClosed", self.closeReason.message if self.closeReason else "The client is closed.")

    def _finish(self, reason: Refusal | None) -> None:
        if self.status == "closed":
            return
        self.status = "closed"
        self.closeReason = reason
        self._forgetUser(self._closedRefusal())
        for waiter in self._pending.values():
            if not waiter.done():
                waiter.set_result(None)
        self._events.emit("statusChanged", self.status)
        self._endWaits(self._closedRefusal())


def _given(**values: object) -> Message:
    return {key: value for key, value in values.items() if value is not None}


def _idOrName(room: RoomRef | None) -> int | str | None:
    return room.id if isinstance(room, Room | RoomInfo) else room


def _leftRefusal(room: Room) -> Refusal:
    return Refusal("notInRoom", f"The user has left {room.name}.")
