"""The rules of rooms. Each operation checks first and then acts, so a refusal changes nothing."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress

import attrs

from . import events
from .admission import Asker, Kicks, PasswordGuesses, checkCondition, isRunBy, wouldMeetAbsent
from .clock import Cancellable
from .events import Event, ExitReason
from .indexes import KeptSeatIndex, RoomIndex, UserIndex
from .limits.share import Share
from .limits.work import payerNow
from .listing import RemoteListing, RoomListing
from .messages.descriptions import describeArrival, describeMember, describeRoom
from .messages.notices import CoreEvent
from .messages.packed import Packed, describeLayouts
from .model import Condition, Room, User, deliver
from .names import cleanName, foldName
from .refusal import Refusal
from .roomcodes import CodeGuesses, makeCode
from .roomoptions import LateSeat, Lifetime, RoomOptions, Seat
from .seating import forgetLatecomer, freeSeat, isDeserted, named, spectatorPlacesTaken, takeSeat, vacateSeat
from .world import World


def noSuchRoom() -> Refusal:
    return Refusal("noSuchRoom", "There is no such room.")


class Rooms:
    def __init__(self, world: World, users: UserIndex, remote: RemoteListing, publish: Callable[[Event], None]) -> None:
        """`publish` must only queue the event: no extension runs in the middle of an operation."""
        self._world = world
        self._users = users
        self._publish = publish
        self.index = RoomIndex(world.limits.maxNameLength)
        self.listing = RoomListing(world, self.index, remote)
        self.guesses = PasswordGuesses(world)
        self.codeGuesses = CodeGuesses(world)
        self.kicks = Kicks(world, users)
        self._owned: dict[str, dict[Room, None]] = {}
        """By the owner's key."""
        self.keptSeats = KeptSeatIndex()
        self._makers: dict[Room, Share] = {}
        self._expiries: dict[Room, Cancellable] = {}

    def create(
        self,
        name: str,
        options: RoomOptions,
        owner: User | None,
        lifetime: Lifetime | None,
        expiresAfter: float | None = None,
    ) -> Room:
        limits = self._world.limits
        name = cleanName(name if name or options.isListed else "Private room", limits.maxNameLength)
        cleanName(options.group, limits.maxNameLength)
        if owner is not None:
            self.checkPresent(owner)
        elif lifetime == "withOwner":
            raise ValueError("The lifetime withOwner needs an owner")
        if options.isListed:
            self._checkNameIsFree(name)
        if len(self.index.byId) >= limits.maxRooms:
            raise Refusal("tooManyRooms", "This zone cannot hold more rooms.")
        lifetime = lifetime or ("untilEmpty" if options.isGame else "withOwner" if owner else "kept")
        if expiresAfter is not None and not (lifetime == "kept" and 0 < expiresAfter < math.inf):
            raise ValueError("expiresAfter is a number of seconds above zero, and needs the lifetime kept")
        payer = payerNow() or (owner.session.payer if owner else None)
        if payer is not None:
            self._world.shares.checkRoom(payer.share)

        room = Room(self._world.roomIds.take(), name, options, lifetime, owner)
        if payer is not None and not payer.share.isExempt:
            self._makers[room] = payer.share
            payer.share.rooms += 1
        room.expiresAfter = expiresAfter
        self.add(room)
        return room

    def add(self, room: Room, isRestored: bool = False) -> None:
        """Opens an empty room whose id and name are free. An unlisted one keeps its code, if that is free too."""
        if not room.isListed:
            room.code = self._freeCode(room.code)
        self.index.add(room)
        self.keptSeats.update(room)
        if room.ownerKey is not None:
            self._owned.setdefault(room.ownerKey, {})[room] = None
        if room.lifetime == "kept":
            self._beginExpiry(room)
        elif not (isRestored and room.lifetime == "withOwner" and room.owner):
            self._expiries[room] = self._world.clock.callLater(self._world.limits.emptyRoomGrace, self.destroy, room)
        self.listing.changed(room, isNew=True)
        self._publish(events.NewRoom(room))

    def _checkNameIsFree(self, name: str, room: Room | None = None) -> None:
        if self.index.find(name) not in (None, room):
            raise Refusal("nameTaken", f"There is a room called {name} already.")

    def rename(self, room: Room, name: str) -> None:
        self.checkExists(room)
        if room.ownerKey is None:
            raise Refusal("notAllowed", f"{room.name} has no owner, and the server may look for it by its name.")
        name = cleanName(name, self._world.limits.maxNameLength)
        if room.isListed:
            self._checkNameIsFree(name, room)
        self.index.rename(room, name)
        self._announceChange(room)

    def setCondition(self, room: Room, condition: Condition) -> None:
        room._condition = condition
        # The event has a durable room save it.
        self._announceChange(room)

    def _freeCode(self, wanted: str | None) -> str:
        while wanted is None or wanted in self.index.byCode:
            wanted = makeCode(self._world.entropy)
        return wanted

    def replaceRoomCode(self, room: Room, wanted: str | None = None) -> None:
        self.index.remove(room)
        room.code = self._freeCode(wanted)
        self.index.add(room)
        self._announceChange(room)

    def _announceChange(self, room: Room) -> None:
        self.listing.changed(room)
        deliver(CoreEvent("roomChanged", room.id, describeRoom(room)), room._seats)
        self._publish(events.RoomChanged(room))

    def adjust(self, room: Room, options: RoomOptions, isLocked: bool) -> None:
        """Nobody is put out of a room that has shrunk."""
        before = room._options, room.isLocked
        room._adjust(options)
        room.isLocked = isLocked
        if (room._options, room.isLocked) != before:
            self.index.placeFreed(room)
            self._announceChange(room)

    def change(self, room: Room, isLocked: bool | None, maxUsers: int | None, maxSpectators: int | None) -> None:
        """None leaves a thing as it is."""
        self.checkExists(room)
        sizes = {"maxUsers": maxUsers, "maxSpectators": maxSpectators}
        options = attrs.evolve(room._options, **{name: size for name, size in sizes.items() if size is not None})  # type: ignore[arg-type]
        for size, count in ((maxUsers, room._placesTaken), (maxSpectators, spectatorPlacesTaken(room))):
            if size is not None and size < count:
                raise Refusal("badRequest", f"{room.name} holds or expects more people than that.")
        if room._maxPlayers is not None and (maxUsers or 0) > room._maxPlayers:
            raise Refusal("badRequest", f"The match in {room.name} has at most {room._maxPlayers} players.")
        self.adjust(room, options, room.isLocked if isLocked is None else bool(isLocked))

    def setCode(self, room: Room, version: str | None, layouts: Mapping[str, Packed]) -> None:
        isSame = describeLayouts(layouts) == describeLayouts(room._layouts)
        room.codeVersion, room._layouts = version, layouts
        self.listing.changed(room)
        if not isSame:
            deliver(CoreEvent("packed", room.id, describeLayouts(layouts)), room._seats)

    def closeOnceEmpty(self, room: Room) -> None:
        room.lifetime = "untilEmpty"
        self._destroyIfFinished(room)

    def checkClientSize(self, *sizes: int | None) -> None:
        if max(size or 0 for size in sizes) > (limit := self._world.limits.maxClientRoomSize):
            raise Refusal("badRequest", f"maxUsers and maxSpectators can be at most {limit}.")

    def checkClientMayOwn(self, owner: User) -> None:
        if len(self._owned.get(owner.key, ())) >= (limit := self._world.limits.maxOwnedRooms):
            raise Refusal("tooManyRooms", f"You can own at most {limit} rooms.")

    def destroy(self, room: Room) -> None:
        if room.isDestroyed:
            return
        self.checkExists(room)
        if room._beforeLeaving is not None:
            room._beforeLeaving(room.users)
        room.isDestroyed = True
        for user in room.users:
            self._unseat(user, room, "destroyed", notify=False)
        self._endExpiry(room)
        if room.ownerKey is not None:
            del self._owned[room.ownerKey][room]
            if not self._owned[room.ownerKey]:
                del self._owned[room.ownerKey]
        self.keptSeats.update(room)
        if (share := self._makers.pop(room, None)) is not None:
            share.rooms -= 1
        self.index.remove(room)
        self.listing.changed(room)
        self._publish(events.RoomLost(room))

    def join(
        self,
        user: User,
        room: Room,
        *,
        leave: bool | Room = True,
        password: str | None = None,
        asSpectator: bool = False,
        notify: bool = True,
        asker: Asker = "server",
        displayName: str | None = None,
    ) -> None:
        """Every way into a room ends here, or in `enter` with a seat that was found earlier."""
        self.checkNewcomer(user, room)
        seat = self.findSeat(user, room, password, asSpectator, asker, displayName)
        previous = leave if isinstance(leave, Room) else user.room if leave else None
        if previous is not None:
            self.checkInside(user, previous)
            self.leave(user, previous, "moved", notify)
        elif len(user.rooms) >= self._world.limits.maxJoinedRooms:
            raise Refusal("tooManyRooms", f"You can be in at most {len(user.rooms)} rooms.")
        self.enter(user, room, seat, notify)

    def findSeat(
        self,
        user: User,
        room: Room,
        password: str | None,
        asSpectator: bool,
        asker: Asker,
        displayName: str | None = None,
    ) -> Seat:
        """Refuses a user who may not enter, and a room that is full."""
        self.checkEntry(user, room, password, asker)
        isLate = room._matchSeats is not None and user.key not in room._matchSeats
        if isLate and asker != "server" and not asSpectator and spectatorPlacesTaken(room) < room.maxSpectators:
            seat: Seat = LateSeat(isSpectator=True)
        else:
            seat = freeSeat(room, user.key, asSpectator)
        if asker != "server":
            checkCondition(user, room, seat.isSpectator)
        if displayName is None and (kept := room._reserved.get(user.key, seat).displayName or seat.displayName):
            return attrs.evolve(seat, displayName=kept)
        # Somebody who has not chosen the room cannot know which names are in use there.
        return self._named(room, user, seat, displayName, mayNumber=asker == "matchmaking")

    def _named(self, room: Room, user: User, seat: Seat, displayName: str | None, mayNumber: bool = False) -> Seat:
        cleaned = None if displayName is None else cleanName(displayName, self._world.limits.maxNameLength)
        return named(room, user, seat, cleaned, mayNumber)

    def setDisplayName(self, user: User, room: Room, displayName: str | None) -> None:
        """None goes back to the user's own name."""
        self.checkInside(user, room)
        if (seat := self._named(room, user, room._seats[user], displayName)) != room._seats[user]:
            takeSeat(room, user, seat)
            self.listing.touched(room)
            told = (user,) if room.isLimbo else room._seats
            deliver(CoreEvent("displayNameChanged", room.id, describeMember(user, seat)), told)
            self._publish(events.DisplayNameChanged(user, room, room.displayName(user)))

    def enter(self, user: User, room: Room, seat: Seat, notify: bool = True) -> None:
        """The last step of a join, without its checks."""
        if isinstance(seat, LateSeat):
            seat = Seat(isSpectator=True, displayName=seat.displayName)
            room._latecomers += (user.key,)
        if notify and not room.isLimbo:
            deliver(CoreEvent("userEntered", room.id, describeArrival(user, seat)), room._seats)
        takeSeat(room, user, seat)
        self.index.noteAttendance(room)
        if not user.isBot:
            self._endExpiry(room)
        self.listing.changed(room)
        # First, so that a durable room can hold back its messages until the seat is saved.
        self._publish(events.UserJoin(user, room, seat.playerId, seat.isSpectator))
        self.showRoom(user, room)

    def showRoom(self, user: User, room: Room) -> None:
        shown = (user,) if room.isLimbo else room._seats
        members = [describeArrival(member, room._seats[member]) for member in shown]
        description = {**describeRoom(room), "variables": room.variables, "users": members}
        if room._match is not None:
            description["match"] = room._match
        if room.abandonAfter is not None:
            description["abandonAfter"] = room.abandonAfter
        user.session.send(CoreEvent("roomJoined", room.id, description))
        if room._layouts:
            user.session.send(CoreEvent("packed", room.id, describeLayouts(room._layouts)))

    def leave(self, user: User, room: Room, reason: ExitReason = "left", notify: bool = True) -> None:
        self.checkInside(user, room)
        self._unseat(user, room, reason, notify)
        if not user.isBot:
            self._destroyIfFinished(room)

    def switch(self, user: User, room: Room, asSpectator: bool) -> None:
        self.checkInside(user, room)
        if not room.isGame:
            raise Refusal("notGameRoom", f"{room.name} is not a game room, so it has no spectators.")
        before = room._seats[user]
        if before.isSpectator == asSpectator:
            forgetLatecomer(room, user)
            return
        seat = attrs.evolve(freeSeat(room, user.key, asSpectator), displayName=before.displayName)
        forgetLatecomer(room, user)
        takeSeat(room, user, seat)
        self.index.placeFreed(room)
        self.listing.changed(room)
        deliver(CoreEvent("userSwitched", room.id, describeMember(user, seat)), room._seats)
        playerId = seat.playerId or before.playerId
        assert playerId is not None
        self._publish((events.PlayerSwitched if asSpectator else events.SpectatorSwitched)(user, room, playerId))

    def seatLatecomers(self, room: Room) -> None:
        """Between matches, while there are places. One who is away would hold the next match up, so they watch on."""
        for user in filter(None, map(self._users.byKey.get, room._latecomers)):
            if not user.isAway:
                with suppress(Refusal):
                    checkCondition(user, room, asSpectator=False)
                    self.switch(user, room, asSpectator=False)

    def reserve(self, room: Room, key: str) -> None:
        self.checkExists(room)
        seat = room._seats.get(user) if (user := self._users.byKey.get(key)) else None
        if seat is not None and seat.isSpectator:
            seat = attrs.evolve(freeSeat(room, key, asSpectator=False), displayName=seat.displayName)
        room._reserved[key] = seat or freeSeat(room, key, asSpectator=False)
        self.keptSeats.update(room)
        self.listing.touched(room)

    def unreserve(self, room: Room, key: str) -> None:
        self.checkExists(room)
        room._reserved.pop(key, None)
        self.keptSeats.update(room)
        self.index.placeFreed(room)
        self.listing.touched(room)

    def setMatchSeats(self, room: Room, seats: Mapping[str, Seat] | None) -> None:
        """Keeps these seats for the players of a match, and lets nobody else play. None ends that."""
        if seats == room._matchSeats:
            return
        room._matchSeats = seats
        self.keptSeats.update(room)
        self.listing.touched(room)

    def tellOthers(self, user: User, name: str) -> None:
        for room in user.rooms:
            if not room.isLimbo:
                others = (member for member in room._seats if member is not user)
                deliver(CoreEvent(name, room.id, describeMember(user, room._seats[user])), others)

    def vacate(self, user: User, reason: ExitReason, isKicked: bool = False) -> None:
        """Takes a user who is leaving the zone out of every room. `forget` must follow."""
        for room in user.rooms:
            self._unseat(user, room, reason, notify=True, isKicked=isKicked)

    def forget(self, user: User, vacated: tuple[Room, ...]) -> None:
        """Ends a departed user's watches, and destroys the rooms that were kept only for them."""
        self.listing.unwatch(user)
        for room in () if user.isBot else vacated:
            self._destroyIfFinished(room)
        for room in self.ownedBy(user):
            self._setOwner(room, None)
            if room.lifetime == "withOwner":
                self._destroyIfFinished(room)

    def ownedBy(self, user: User) -> list[Room]:
        return list(self._owned.get(user.key, ()))

    def returnOwned(self, user: User) -> None:
        for room in self.ownedBy(user):
            self._setOwner(room, user)

    def _setOwner(self, room: Room, owner: User | None) -> None:
        room.owner = owner
        self.listing.changed(room)
        deliver(CoreEvent("roomChanged", room.id, describeRoom(room)), room._seats)

    def find(self, nameOrId: str | int) -> Room:
        room = self.index.find(nameOrId)
        if room is None:
            raise noSuchRoom()
        return room

    def findFor(self, user: User, nameOrId: str | int) -> Room | None:
        """For a client's request: to an outsider, an unlisted room does not exist."""
        found = self.index.find(nameOrId)
        return found if found is not None and found._isKnownTo(user) else None

    def joined(self, user: User, nameOrId: str | int | None) -> Room:
        """A room that the user is in; by default, the last joined."""
        if isinstance(nameOrId, str) and len(nameOrId) <= 4 * self._world.limits.maxNameLength:
            for own in user.rooms:
                if not own.isListed and foldName(own.name) == foldName(nameOrId):
                    return own
        room = user.room if nameOrId is None else self.findFor(user, nameOrId)
        if room is None:
            raise Refusal("notInRoom", "You are not in a room.") if nameOrId is None else noSuchRoom()
        self.checkInside(user, room)
        return room

    def roomToLeave(self, user: User, leave: bool | str | int) -> Room | None:
        """What the `leave` of a client's join stands for."""
        return (user.room if leave else None) if isinstance(leave, bool) else self.joined(user, leave)

    def checkNewcomer(self, user: User, room: Room) -> None:
        self.checkPresent(user)
        self.checkExists(room)
        if user in room:
            raise Refusal("alreadyInRoom", f"You are in {room.name} already.")

    def checkEntry(self, user: User, room: Room, password: str | None, asker: Asker) -> None:
        """Who may enter a room, if it has space. The user may still be on another node."""
        self.checkExists(room)
        self.guesses.check(user, room, password)
        # A lock or a kick stops what users ask for themselves, and not an invitation or the server.
        if asker in ("client", "matchmaking"):
            self.kicks.check(user, room)
            if room.isLocked and not (isRunBy(room, user) or room._keepsSeatFor(user.key)):
                raise Refusal("roomLocked", f"{room.name} is locked.")
        if asker == "matchmaking" and (room.isWaiting or wouldMeetAbsent(room)):
            raise Refusal("roomLocked", f"{room.name} is waiting for its players.")
        if asker == "matchmaking" and room.matchPhase not in (None, "waiting"):
            raise Refusal("roomLocked", f"The match in {room.name} has started already.")

    def checkPresent(self, user: User) -> None:
        if user.session.isClosed:
            raise Refusal("connectionClosed", f"{user.name} has disconnected.")
        if self._users.byKey.get(user.key) is not user:
            raise Refusal("notLoggedIn", f"{user.name} is not logged in to this zone.")

    def checkInside(self, user: User, room: Room) -> None:
        if user not in room._seats:
            raise Refusal("notInRoom", f"You are not in {room.name}.")

    def checkExists(self, room: Room) -> None:
        if self.index.byId.get(room.id) is not room:
            if not room.isLocal:
                raise Refusal("roomElsewhere", f"{room.name} is on another node.")
            raise Refusal("noSuchRoom", f"There is no room called {room.name}.")

    def _unseat(self, user: User, room: Room, reason: ExitReason, notify: bool, isKicked: bool = False) -> None:
        if room._beforeLeaving is not None:
            room._beforeLeaving((user,))
        seat = vacateSeat(room, user)
        if room.expiresAfter is not None and not user.isBot and isDeserted(room):
            self._beginExpiry(room)
        self.index.placeFreed(room)
        self.index.noteAttendance(room)
        self.listing.changed(room)
        user.session.send(CoreEvent("roomLeft", room.id, {"reason": reason}))
        if notify and not room.isLimbo:
            how = {"isKicked": True} if isKicked or reason == "kicked" else {}
            deliver(CoreEvent("userLeft", room.id, describeMember(user, seat) | how), room._seats)
        self._publish(events.UserExit(user, room, seat.playerId, seat.isSpectator, reason))

    def _destroyIfFinished(self, room: Room) -> None:
        if (room.lifetime == "untilEmpty" or (room.lifetime == "withOwner" and not room.owner)) and isDeserted(room):
            self.destroy(room)

    def _beginExpiry(self, room: Room) -> None:
        if room.expiresAfter is not None:
            clock = self._world.clock
            room._emptySince = room._emptySince or clock.now()
            left = room._emptySince + room.expiresAfter - clock.now()
            self._expiries[room] = clock.callLater(max(0, left), self.destroy, room)

    def _endExpiry(self, room: Room) -> None:
        room._emptySince = None
        if (timer := self._expiries.pop(room, None)) is not None:
            timer.cancel()

    def stop(self) -> None:
        """No room runs out of time while the server is stopping."""
        while self._expiries:
            self._expiries.popitem()[1].cancel()
