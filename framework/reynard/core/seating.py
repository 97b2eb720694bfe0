"""Finds, takes and frees a seat in a room. It tells nobody: `Rooms` does that."""

import itertools

import attrs

from .model import Room, User
from .names import foldName, nameTaken
from .refusal import Refusal
from .roomoptions import ORDINARY_SEAT, Seat

_SPECTATOR_SEAT = Seat(isSpectator=True)


def freeSeat(room: Room, key: str, asSpectator: bool) -> Seat:
    if asSpectator:
        if not room.isGame:
            raise Refusal("notGameRoom", f"{room.name} is not a game room, so it has no spectators.")
        if spectatorPlacesTaken(room) >= room.maxSpectators:
            raise Refusal("roomFull", f"{room.name} has no place left for a spectator.")
        return _SPECTATOR_SEAT
    if room._matchSeats is not None:
        if key not in room._matchSeats:
            raise Refusal("matchUnderWay", f"The match in {room.name} has started already.")
        return room._matchSeats[key]
    if key in room._reserved:
        return room._reserved[key]
    if room.isFull:
        raise Refusal("roomFull", f"{room.name} is full.")
    if not room.isGame:
        return ORDINARY_SEAT
    taken = {seat.playerId for seat in (*room._seats.values(), *room._reserved.values(), *room._held.values())}
    return Seat(next(number for number in itertools.count(1) if number not in taken))


def named(room: Room, user: User, seat: Seat, displayName: str | None, mayNumber: bool = False) -> Seat:
    """The seat under a name that nobody else in the room, or expected there, goes by.

    A chosen one that is taken is refused. The user's own name gets a number instead, since they cannot change that.
    With `mayNumber`, so does a chosen one.
    """
    # Members of a limbo room don't see each other.
    if not room.isLimbo:
        kept = (*room._reserved.items(), *room._held.items(), *(room._matchSeats or {}).items())
        names = [each.displayName for key, each in kept if key != user.key]
        # Users' own names are unique in the zone, so they can clash only with a chosen one.
        names += [
            each.displayName or (displayName and who.name) for who, each in room._seats.items() if who is not user
        ]
        taken = set(map(foldName, filter(None, names)))
        if taken and foldName(wanted := displayName or user.name) in taken:
            if displayName is not None and not mayNumber:
                raise nameTaken(displayName)
            taken.update(foldName(room.displayName(who)) for who in room._seats if who is not user)
            numbered = (f"{wanted} ({number})" for number in itertools.count(2))
            displayName = next(name for name in numbered if foldName(name) not in taken)
    return seat if seat.displayName == displayName else attrs.evolve(seat, displayName=displayName)


def takeSeat(room: Room, user: User, seat: Seat) -> None:
    room.spectatorCount += seat.isSpectator - room.isSpectator(user)
    if user not in room._seats:
        user.rooms += (room,)
        user.room = room
        room._users = None
    room._seats[user] = seat
    if user.key in room._reserved:
        room._reserved[user.key] = attrs.evolve(room._reserved[user.key], displayName=seat.displayName)


def vacateSeat(room: Room, user: User) -> Seat:
    seat = room._seats.pop(user)
    room.spectatorCount -= seat.isSpectator
    room._users = None
    forgetLatecomer(room, user)
    user.rooms = tuple(each for each in user.rooms if each is not room)
    user.room = user.rooms[-1] if user.rooms else None
    return seat


def forgetLatecomer(room: Room, user: User) -> None:
    if user.key in room._latecomers:
        room._latecomers = tuple(key for key in room._latecomers if key != user.key)


def spectatorPlacesTaken(room: Room) -> int:
    """By spectators, and for those who are expected."""
    return room.spectatorCount + sum(seat.isSpectator for seat in room._held.values())


def isDeserted(room: Room) -> bool:
    return all(user.isBot for user in room._seats)
