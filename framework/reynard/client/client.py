"""What a program sees of its session: requests, the user and their rooms."""

import asyncio
from typing import Any, Self

import msgspec

from reynard.client.compact import WHOLE_VIEW, readHead
from reynard.client.features import FeatureRequests, RoomRef, given, idOrName
from reynard.client.fetching import RouteResponse, fetchRoute
from reynard.client.listeners import Listenable, log
from reynard.client.packing import pack, unpack
from reynard.client.room import Room
from reynard.client.serverclock import ServerClock
from reynard.client.session import LOGIN_OPS, Resumed, Session
from reynard.client.shapes import FoundRooms, Member, RoomInfo, RoomList, User, Variables, merged
from reynard.client.transport import Dropped, Message, garbled
from reynard.core.refusal import Refusal
from reynard.sync.diff import diff

Params = dict[str, Any] | None


class Client(FeatureRequests, Listenable):
    """One session with a server, made by `connect`. It outlives a dropped connection.

    A request that fails raises `Refusal`. Cancelling one that still waits for a connection withdraws it. A `room`
    keyword is a room, its id or its name, and defaults to the room last joined.
    """

    status: str
    """`connected`, `reconnecting` or `closed`. Only `closed` is final. Allow for other values."""
    closeReason: Refusal | None
    """Why the client closed. None while it lasts, and after `close`."""
    user: User | None
    """None when not logged in."""
    token: str | None
    """The account's token, for a later `login`.

    Registering, logging in and `changePassword` set it. It outlasts the client's closing. Revoking it clears it,
    and so does a logout, which does not revoke it.
    """
    guestToken: str | None
    """With which a later `login` or `register` is the same guest. It outlasts a logout."""
    variables: Variables
    """The user's own variables. A reset leaves them as they were if the user is in no room."""
    rooms: dict[int, Room]
    """The rooms that the user is in, by id."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.status = "connected"
        self.closeReason = None
        self.user = None
        self.token = None
        self.guestToken = None
        self.variables = {}
        self.rooms = {}
        self._session = session
        self._clock = ServerClock(session.getTime)
        self._watches: set[str | None] = set()
        # During a reset, the ids of the rooms that the server has yet to describe.
        self._awaitedRooms: set[int] | None = None
        self._reader = asyncio.create_task(self._read())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @property
    def room(self) -> Room | None:
        """The room last joined, of those that the user is still in."""
        return next(reversed(self.rooms.values()), None)

    @property
    def serverTime(self) -> float | None:
        """The server's clock now, in seconds since 1970. None until a timed view or `syncClock` has had it measured."""
        return self._clock.time

    @property
    def roundTripTime(self) -> float | None:
        """In seconds: the median of the last seven measurements. `serverTime` goes by the quickest of them."""
        return self._clock.roundTripTime

    async def syncClock(self) -> None:
        """Measures `serverTime` and `roundTripTime`.

        In a room with timed updates, the client does that by itself: at the first, then every 2 s while they come, and
        after a resume.
        """
        await self._clock.measure()

    async def login(
        self,
        zone: str,
        nick: str | None = None,
        *,
        password: str | None = None,
        token: str | None = None,
        params: Params = None,
        guestToken: str | None = None,
        takeOver: bool | None = None,
    ) -> User:
        """Enters a zone: as a guest, or with `password` or `token` as an account.

        A guest without a `nick` is given one. `params` go to the zone's `loginRequest` handler. A drop before the
        answer closes the client. With `takeOver=False`, an account that is in the zone already is refused.
        """
        credentials = given(password=password, token=token, guestToken=guestToken)
        answer = await self._ask("login", zone=zone, nick=nick, params=params, takeOver=takeOver, **credentials)
        return msgspec.convert(answer["user"], User)

    async def logout(self) -> None:
        """Leaves the zone. The client stays open for another `login`."""
        await self.request("logout")

    async def joinMe(self) -> Room | None:
        """Asks the game for a seat. Gives None if it has not seated the user yet."""
        await self.request("joinMe")
        return self.room

    async def getRoomList(
        self, *, group: str | None = None, limit: int | None = None, after: int | None = None, watch: bool | None = None
    ) -> RoomList:
        """Gives a page of the zone's rooms. With `watch`, the event `roomListChanged` follows each change."""
        return await self._askFor(RoomList, "getRoomList", group=group, limit=limit, after=after, watch=watch)

    async def getMyRooms(self, *, limit: int | None = None, after: int | None = None) -> FoundRooms:
        """The rooms that hold a seat for the user."""
        return await self._askFor(FoundRooms, "getMyRooms", limit=limit, after=after)

    async def createRoom(
        self,
        name: str = "",
        *,
        maxUsers: int | None = None,
        maxSpectators: int | None = None,
        isGame: bool | None = None,
        password: str | None = None,
        group: str | None = None,
        extension: str | None = None,
        isListed: bool | None = None,
    ) -> RoomInfo:
        """Creates a room without joining it."""
        data = given(name=name, isGame=isGame, password=password, group=group, extension=extension)
        data |= given(maxUsers=maxUsers, maxSpectators=maxSpectators, isListed=isListed)
        return msgspec.convert(await self.request("createRoom", data), RoomInfo)

    async def joinRoom(
        self,
        room: RoomRef | None = None,
        *,
        code: str | None = None,
        displayName: str | None = None,
        password: str | None = None,
        asSpectator: bool = False,
        leave: bool | int = True,
    ) -> Room:
        """Joins a room by its name or id, or a private one by its `code`.

        Leaves the room last joined, unless `leave` is false or the id of another room to leave.
        """
        if isinstance(room, Room | RoomInfo) and room.code and code is None:
            # An unlisted room's id is of use only to its insiders.
            code, room = room.code, None
        seat = given(displayName=displayName, asSpectator=asSpectator)
        return self._roomFor(await self._ask("joinRoom", room=room, code=code, password=password, leave=leave, **seat))

    async def setDisplayName(self, displayName: str | None, *, room: RoomRef | None = None) -> None:
        """Sets the name that others see in a room. None goes back to the user's own name."""
        await self._ask("setDisplayName", displayName=displayName, room=room)

    async def setReady(self, isReady: bool = True, *, room: RoomRef | None = None) -> None:
        """Says whether the user is ready for the room's match."""
        await self._ask("setReady", isReady=isReady, room=room)

    async def startMatch(self, *, room: RoomRef | None = None) -> None:
        """Starts the match. It is for the host of a match whose `start` is "host"."""
        await self._ask("startMatch", room=room)

    async def rematch(self, *, room: RoomRef | None = None) -> None:
        """Asks to play again once the match is over."""
        await self._ask("rematch", room=room)

    async def leaveRoom(self, room: RoomRef | None = None) -> None:
        """Leaves a room, by default the one last joined."""
        await self._ask("leaveRoom", room=room)

    async def switchToSpectator(self, room: RoomRef | None = None) -> Member:
        """Gives up playing in a game room, and stays to watch."""
        return await self._switch("switchToSpectator", room)

    async def switchToPlayer(self, room: RoomRef | None = None) -> Member:
        """Takes a free player's place in a game room."""
        return await self._switch("switchToPlayer", room)

    async def publicMessage(self, text: str, *, room: RoomRef | None = None, params: Params = None) -> None:
        """Says something to everyone in a room, the sender included. `params` travel with the text."""
        await self._ask("publicMessage", text=text, room=room, params=params)

    async def privateMessage(self, to: str | int, text: str, *, params: Params = None) -> None:
        """Says something to the user with that name or id."""
        await self._ask("privateMessage", to=to, text=text, params=params)

    async def call(self, cmd: str, data: object = None, *, room: RoomRef | None = None, ext: str | None = None) -> Any:
        """Runs an extension's command and gives what it returns.

        It goes to the room's extension if that has the command, and otherwise to the zone's. `ext` names the zone
        extension to prefer.
        """
        return await self._session.request(self._callOf(cmd, data, room, ext))

    async def send(self, cmd: str, data: object = None, *, room: RoomRef | None = None, ext: str | None = None) -> None:
        """Runs a command without asking for an answer.

        The server's refusal goes to the `error` event. A command that has a packed layout is sent packed, if its room
        is a `Room` or the default and it carries no `ext` or `seenAt`. It waits only while the socket is full, and
        raises `busy` and `connectionClosed` itself.
        """
        target, call, packed = self.room if room is None else room, self._callOf(cmd, data, room, ext), None
        # The packed form has no place for `ext` or `seenAt`.
        if isinstance(target, Room) and ext is None and target.time is None:
            packed = pack(target, self.rooms.values(), cmd, data)
        await self._session.send(call, packed)

    async def request(self, op: str, data: object = None) -> Any:
        """Makes any request of the protocol, and gives its answer."""
        keys = data if isinstance(data, dict) else {}
        group, watch = keys.get("group"), keys.get("watch") if op == "getRoomList" else None
        # Also noted before the answer, or a reset in between could renew the watch that is being ended.
        if watch is False:
            self._noteWatch(group, watch)

        def note(ok: Any) -> None:
            if op in LOGIN_OPS:
                self.user, self.token = msgspec.convert(ok["user"], User), ok.get("token")
                self.guestToken = ok.get("guestToken")
            elif op == "registerGuest":
                self.token, self.guestToken = ok["token"], None
            elif op == "changePassword":
                self.token = ok["token"]
            elif op == "revokeToken" and keys.get("token") in (None, self.token):
                self.token = None
            elif watch is not None:
                self._noteWatch(group, watch)

        return await self._session.request(given(op=op, data=data), note)

    async def fetch(
        self, path: str, method: str = "GET", *, json: object = None, headers: dict[str, str] | None = None
    ) -> RouteResponse:
        """Calls an HTTP route of the zone as this user.

        `json` becomes the body. A status of 400 or more does not raise.
        """
        access = await self.getRouteToken()
        return await asyncio.to_thread(fetchRoute, self._session.url, access, path, method, json, headers or {})

    async def close(self) -> None:
        """Leaves the server for good. Pending requests fail with `connectionClosed`."""
        if self.status == "reconnecting" or (self.status == "connected" and not self._session.isLive):
            self._reader.cancel()
        self._markClosed(None)
        await self._session.close()
        await asyncio.wait([self._reader])

    def _callOf(self, cmd: str, data: object, room: RoomRef | None, ext: str | None = None) -> Message:
        wanted = idOrName(self.room if room is None else room)
        seenAt = next((each.time for each in self.rooms.values() if wanted in (each.id, each.name)), None)
        return given(op="call", cmd=cmd, room=idOrName(room), ext=ext, data=data, seenAt=seenAt)

    async def _input(self, room: Room, cmd: str, data: object) -> int | None:
        if self.status != "closed" and not (room.joined and self._session.canWrite):
            # It would be stale by the time that the user is back.
            await asyncio.sleep(0)
            return None
        number = room._timing.numberInput()
        await self._session.send({**self._callOf(cmd, data, room), "number": number})
        return number

    async def _switch(self, op: str, room: RoomRef | None) -> Member:
        member = await self._askFor(Member, op, room=room)
        return msgspec.structs.replace(member, variables=self.variables)

    def _roomFor(self, info: Message) -> Room:
        if joined := self.rooms.get(info["id"]):
            return joined
        # An extension has moved the user on already.
        passed = Room(self, info)
        passed.joined = False
        passed._endWaits(_leftRefusal(passed))
        return passed

    def _noteWatch(self, group: str | None, watch: bool) -> None:
        if watch:
            self._watches.add(group)
        elif group is None:
            self._watches.clear()
        else:
            self._watches.discard(group)

    async def _read(self) -> None:
        try:
            while True:
                try:
                    self._receive(await self._session.receive())
                except Dropped as drop:
                    wait = max((room._abandonAfter for room in self.rooms.values()), default=0)
                    await self._continueAfterResume(
                        await self._session.recover(drop, lambda: self._setStatus("reconnecting"), wait)
                    )
                # Whoever awaited that message resumes first, and so can wait for the next without missing it.
                await asyncio.sleep(0)
        except Refusal as reason:
            self._markClosed(reason)
        except Exception:
            log.exception("Could not follow the server")
            self._markClosed(garbled())
            await self._session.close()

    def _receive(self, message: Message) -> None:
        if self.status == "closed":
            return
        if "packed" in message:
            message = unpack(message["packed"], self.rooms.values())
        if "compact" in message:
            self._handleCompact(message["compact"])
        elif "msg" in message:
            if room := self.rooms.get(message.get("room", -1)):
                room._messages.emit(message["msg"], message.get("data"))
            self._messages.emit(message["msg"], message.get("data"))
        elif "event" in message:
            if message["event"] in ("state", "patch") and (room := self.rooms.get(message.get("room", -1))):
                self._noteTiming(room, message, isCompact=False)
            self._handleEvent(message["event"], message.get("room", -1), message.get("data"))
        elif "error" in message and message.get("re") is None:
            self._reportError(Refusal(message["error"]["code"], message["error"]["message"]))

    def _handleCompact(self, frame: bytes) -> None:
        if (room := self.rooms.get(readHead(frame))) is None:
            return
        before, compact, event = room.state, room._compact, "state" if frame[0] == WHOLE_VIEW else "patch"
        compact.apply(frame)
        timing = {"time": compact.time, "input": compact.input, "tickRate": compact.tickRate}
        self._noteTiming(room, {"event": event, "room": room.id, **timing}, isCompact=True)
        room._view.replace(data := compact.view)
        # The event that it stands for is worked out only for those who listen to it.
        if hearers := [each._events for each in (room, self) if event in each._events]:
            if event == "patch":
                data = diff(msgspec.msgpack.encode(before), msgspec.msgpack.encode(data))
            for listeners in hearers:
                listeners.emit(event, data)

    def _noteTiming(self, room: Room, update: Message, isCompact: bool) -> None:
        if report := room._timing.note(update, isCompact):
            self._session.report({"op": "viewSeen", "data": report})
        if room.time is not None:
            self._clock.refresh()

    def _handleEvent(self, event: str, roomId: int, data: Any) -> None:
        if event == "roomJoined":
            self._roomJoined(roomId, data)
            return
        if event in ("userVariables", "roleChanged"):
            self._handleUserEvent(event, data["user" if event == "userVariables" else "id"], data)
            return
        if event == "loggedOut":
            self.token = None
            self._forgetUser(Refusal("notLoggedIn", "The user has logged out."))
        if room := self.rooms.get(roomId):
            if event == "roomLeft":
                self.rooms.pop(roomId).joined = False
            room._apply(event, data)
            room._events.emit(event, data)
            if not room.joined:
                room._endWaits(_leftRefusal(room))
        self._events.emit(event, data)

    def _handleUserEvent(self, event: str, userId: int, data: Any) -> None:
        """These come once, however many rooms are shared with that user."""
        if self.user and self.user.id == userId:
            if event == "roleChanged":
                self.user = msgspec.convert(data, User)
            else:
                self.variables = merged(self.variables, data["changes"])
        shared = [room for room in self.rooms.values() if userId in room.users]
        for room in shared:
            room._apply(event, data)
        for listenable in (*shared, self):
            listenable._events.emit(event, data)

    def _roomJoined(self, roomId: int, data: Any) -> None:
        if known := self.rooms.pop(roomId, None):
            known._describe(data)
        room = self.rooms[roomId] = known or Room(self, data)
        # After a reset, nothing else tells of changes to these.
        if room.me:
            self.variables = room.me.variables
        # A room that is described again after a reset has not been joined again.
        if not known:
            self._events.emit("roomJoined", data)
        if self._awaitedRooms:
            self._awaitedRooms.discard(roomId)
            self._reportConnected()

    async def _continueAfterResume(self, resumed: Resumed | None) -> None:
        self._clock.restart()
        if resumed and resumed.reset:
            self.user = resumed.user
            self._awaitedRooms = set(resumed.rooms)
            for group in self._watches:
                self._session.enqueue(given(op="getRoomList", data=given(group=group, limit=1, watch=True)))
            for roomId in [each for each in self.rooms if each not in resumed.rooms]:
                self._handleEvent("roomLeft", roomId, {"reason": "reset"})
        await self._session.flush()
        self._reportConnected()

    def _reportConnected(self) -> None:
        """Waits for the rooms, so that listeners find them up to date."""
        if self._awaitedRooms:
            return
        wasReset, self._awaitedRooms = self._awaitedRooms is not None, None
        self._setStatus("connected")
        if wasReset:
            for listenable in (*self.rooms.values(), self):
                listenable._events.emit("reset", None)

    def _setStatus(self, status: str) -> None:
        if self.status not in (status, "closed"):
            self.status = status
            self._events.emit("statusChanged", status)

    def _reportError(self, refusal: Refusal) -> None:
        if "error" in self._events:
            self._events.emit("error", refusal)
        else:
            log.warning("A request was refused (%s): %s", refusal.code, refusal.message)

    def _forgetUser(self, refusal: Refusal) -> None:
        self.user = None
        self.variables = {}
        self._watches.clear()
        for room in self.rooms.values():
            room.joined = False
            room._endWaits(refusal)
        self.rooms.clear()

    def _markClosed(self, reason: Refusal | None) -> None:
        if self.status == "closed":
            return
        self.closeReason = reason
        ending = Refusal("connectionClosed", reason.message if reason else "The client is closed.")
        self._session.end(ending)
        self._forgetUser(ending)
        self._setStatus("closed")
        self._endWaits(ending)


def _leftRefusal(room: Room) -> Refusal:
    return Refusal("notInRoom", f"The user has left {room.name}.")
