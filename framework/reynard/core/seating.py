"""Finds, takes and frees a seat in a room. It tells nobody: `Rooms` does that."""

import itertools

from .model import Room, User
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
    if key in room._reserved:
        return room._reserved[key]
    if room.isFull:
        raise Refusal("roomFull", f"{room.name} is full.")
    if not room.isGame:
        return ORDINARY_SEAT
    taken = {seat.playerId for seat in (*room._seats.values(), *room._reserved.values(), *room._held.values())}
    return Seat(next(number for number in itertools.count(1) if number not in taken))


def takeSeat(room: Room, user: User, seat: Seat) -> None:
    room.spectatorCount += seat.isSpectator - room.isSpectator(user)
    if user not in room._seats:
        user.rooms += (room,)
        user.room = room
        room._users = None
    room._seats[user] = seat


def vacateSeat(room: Room, user: User) -> Seat:
    seat = room._seats.pop(user)
    room.spectatorCount -= seat.isSpectator
    room._users = None
    user.rooms = tuple(each for each in user.rooms if each is not room)
    user.room = user.rooms[-1] if user.rooms else None
    return seat


def spectatorPlacesTaken(room: Room) -> int:
    """By spectators, and for those who are expected."""
    return room.spectatorCount + sum(seat.isSpectator for seat in room._held.values())


def isDeserted(room: Room) -> bool:
    return all(user.isBot for user in room._seats)
