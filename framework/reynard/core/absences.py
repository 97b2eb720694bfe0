"""How long users who are away keep their seats."""

from collections.abc import Callable
from typing import NamedTuple

from . import events
from .clock import Cancellable
from .model import Room, User
from .rooms import Rooms
from .world import World


class _Absence(NamedTuple):
    timer: Cancellable
    isWaiting: bool


class Absences:
    def __init__(self, world: World, rooms: Rooms, grace: Callable[[], float], expire: Callable[[User], None]) -> None:
        self._clock = world.clock
        self._rooms = rooms
        self._grace = grace
        self._expire = expire
        self._absent: dict[User, _Absence] = {}
        self.waiting: set[User] = set()
        """The bots and absent users in rooms whose players are all away."""

    def begin(self, user: User) -> None:
        """Starts the time that the user has to come back, unless it is running."""
        if user.isAway and user not in self._absent:
            self._time(user)

    def handleEvent(self, event: events.Event) -> None:
        match event:
            case events.UserAway(user) | events.UserBack(user) | events.UserLost(user) | events.LogOut(user):
                rooms = event.rooms
            case events.UserJoin(user, room) | events.UserExit(user, room):
                rooms = (room,)
            case events.SpectatorSwitched(user, room) | events.PlayerSwitched(user, room):
                rooms = (room,)
            case _:
                return
        for room in rooms:
            self.review(room)
        self._reconsider(user)

    def review(self, room: Room) -> None:
        if room.abandonAfter is None and not room.isWaiting:
            return
        people = [user for user in room._seats if not user.isBot]
        players = [user for user in people if not room.isSpectator(user)] or people
        isWaiting = room.abandonAfter is not None and bool(players) and all(user.isAway for user in players)
        if isWaiting != room.isWaiting and not room.isDestroyed:
            room._waitingSince = self._clock.now() if isWaiting else None
            self._rooms.index.placeFreed(room)
            self._rooms.index.noteAttendance(room)
            self._rooms.listing.touched(room)
        for user in room._seats:
            self._reconsider(user)

    def _reconsider(self, user: User) -> None:
        isWaiting = (user.isAway or user.isBot) and any(room.isWaiting for room in user.rooms)
        (self.waiting.add if isWaiting else self.waiting.discard)(user)
        absence = self._absent.get(user)
        if absence is not None and (absence.isWaiting != isWaiting or not user.isAway):
            self._absent.pop(user).timer.cancel()
            self.begin(user)

    def _time(self, user: User) -> None:
        now = self._clock.now()
        # From a date, so that restarts don't make a room wait for ever.
        left = [
            room._waitingSince + (room.abandonAfter or 0) - now for room in user.rooms if room._waitingSince is not None
        ]
        more = max(left, default=0) - self._grace()
        self._absent[user] = _Absence(self._clock.callLater(self._grace(), self._endGrace, user, more), bool(left))

    def _endGrace(self, user: User, more: float) -> None:
        if more <= 0:
            del self._absent[user]
            self._expire(user)
            return
        self._absent[user] = _Absence(self._clock.callLater(more, self._endGrace, user, 0), isWaiting=True)
        for room in user.rooms:
            if user in room and not room.isWaiting:
                self._rooms.leave(user, room, "lost")
