"""The requests by which a client finds a seat, takes it and names it."""

from typing import Any

from ..core import events, requests
from ..core.listing import merge
from ..core.messages.descriptions import describeMember, describeRoom
from ..core.model import Room, User
from ..core.names import cleanName
from ..core.refusal import Refusal
from ..core.roomcodes import readCode, wrongCode
from ..runtime.inputs import Done
from ..runtime.vetoes import finish, runVetoes
from ..runtime.zone import RunningZone


def hasSeatAlready(zone: RunningZone, user: User, request: requests.Request, done: Done) -> bool:
    """Clients ask for a seat after every login. One that has taken over an earlier session's seats keeps them."""
    user.session.hasInherited = False
    room = _findHere(zone, user, request) if isinstance(request, requests.JoinRoom) else None
    if room is not None and user in room:
        done(describeRoom(room), None)
    elif isinstance(request, requests.JoinMe) and user.rooms:
        done(None, None)
    else:
        return False
    return True


def joinMe(zone: RunningZone, user: User, request: requests.JoinMe, done: Done) -> None:
    if runners := zone.listeners(events.JoinMe):
        runVetoes(zone.runtime, runners, events.JoinMe(user), lambda: None, done)
        return
    rooms = [room for name, plan in zone.plan.rooms.items() if plan.autoJoin and (room := zone.public.findRoom(name))]
    if not rooms:
        raise Refusal("noSuchRoom", "This zone has no room to put you in.")
    if not any(user in room for room in rooms):
        allowed = [room for room in rooms if not zone.rooms.kicks.secondsLeft(user, room)]
        room = next((room for room in allowed if room.isOpen), rooms[0])

        def answered(result: Any, refusal: Refusal | None) -> None:
            # Somebody else may have taken the last place while this one waited.
            if refusal and refusal.code == "roomFull" and not room.isOpen and any(each.isOpen for each in allowed):
                try:
                    joinMe(zone, user, request, done)
                except Refusal as another:
                    done(None, another)
            else:
                done(None, refusal)

        joinRoom(zone, user, requests.JoinRoom(room.id), answered)
    else:
        done(None, None)


def joinRoom(zone: RunningZone, user: User, request: requests.JoinRoom, done: Done) -> None:
    if (request.room is None) == (request.code is None):
        raise Refusal("badRequest", "Give either room or code.")
    _screenName(zone, user, request.displayName)
    room = _findHere(zone, user, request)
    if request.code is not None and not (room and room._isKnownTo(user)):
        zone.rooms.codeGuesses.checkUser(user)
    if room is None:
        finish(zone.runtime, _joinElsewhere(zone, user, request), done)
        return
    if not room._isKnownTo(user):
        zone.rooms.codeGuesses.judge(user, room)
    password, asSpectator, name = request.password, request.asSpectator, request.displayName

    def join() -> dict[str, Any]:
        leave = zone.rooms.roomToLeave(user, request.leave) or False
        zone.rooms.join(
            user, room, leave=leave, password=password, asSpectator=asSpectator, asker="client", displayName=name
        )
        return describeRoom(room)

    def seat() -> Any:
        return runner.onceStoreWorks(join) if (runner := zone.roomRunners.get(room)) else join()

    zone.rooms.checkNewcomer(user, room)
    zone.askToSeat(user, room, "client", password, asSpectator, seat, done)


def _findHere(zone: RunningZone, user: User, request: requests.JoinRoom) -> Room | None:
    if request.room is not None:
        return zone.rooms.findFor(user, request.room)
    return zone.rooms.index.byCode.get(readCode(request.code or "") or "")


async def _joinElsewhere(zone: RunningZone, user: User, request: requests.JoinRoom) -> dict[str, Any]:
    if request.room is not None:
        room = await zone.remoteRooms.find(request.room, user)
    elif (code := readCode(request.code or "")) is None:
        raise wrongCode()
    else:
        found = await zone.remoteRooms.findByCode(code)
        room = found if found and found._isKnownTo(user) else zone.rooms.codeGuesses.judge(user, found)
    return await zone.joinElsewhere(user, room, request, "client")


def _screenName(zone: RunningZone, user: User, displayName: str | None) -> None:
    if displayName is not None:
        name = cleanName(displayName, zone.runtime.world.limits.maxNameLength)
        zone.features.checkShown(user, name)
        zone.features.checkName(name)


def setDisplayName(zone: RunningZone, user: User, request: requests.SetDisplayName, done: Done) -> None:
    room = zone.rooms.joined(user, request.room)
    _screenName(zone, user, request.displayName)
    zone.checkBacklog(room)

    def rename() -> dict[str, Any]:
        zone.rooms.setDisplayName(user, room, request.displayName)
        return describeMember(user, room._seats[user])

    event = events.ClientRequest(user, room, "setDisplayName", {"displayName": request.displayName, "room": room.id})
    runVetoes(zone.runtime, zone.listeners(events.ClientRequest, room), event, rename, done)


def getMyRooms(zone: RunningZone, user: User, request: requests.GetMyRooms, done: Done) -> None:
    """The rooms that keep a seat for the user, and the games and unlisted rooms that they are in."""
    listing, after = zone.rooms.listing, request.after or 0
    size = listing.sizeFor(request.limit)

    def describe(room: Room) -> dict[str, Any]:
        return describeRoom(room) | {"variables": room.variables if user in room or not room.hasPassword else {}}

    async def page() -> dict[str, Any]:
        elsewhere = await zone.remoteRooms.keptFor(user, after, size + 1)
        inside = {room for room in user.rooms if zone.holdsMatch(room) or not room.isListed}
        rooms, next = merge(
            [room for room in inside | zone.rooms.keptSeats.roomsOf(user.key) if room.id > after], elsewhere, size
        )
        listing.chargeForPage(user, len(rooms))
        return {"rooms": list(map(describe, rooms)), "next": next}

    user.session.checkCredit(zone.runtime.world)
    finish(zone.runtime, page(), done)
