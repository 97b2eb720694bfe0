"""Unseats the players of a room with an `idleTimeout` who are awaited and don't act."""

from collections.abc import Callable, Iterable

from . import events
from .clock import Cancellable, Clock
from .model import Room, User
from .rooms import Rooms


class IdleWatch:
    def __init__(self, clock: Clock, rooms: Rooms, isResponsive: Callable[[Room], bool]) -> None:
        self._clock, self._rooms, self._isResponsive = clock, rooms, isResponsive
        self._clocks: dict[Room, dict[User, Cancellable]] = {}
        self._isClosed = False

    def handleEvent(self, event: events.Event) -> None:
        match event:
            case events.UserJoin(user, room) | events.SpectatorSwitched(user, room) if room.idleTimeout:
                self._start(user, room)
            case events.UserExit(user, room) | events.PlayerSwitched(user, room) if room in self._clocks:
                self._stop(user, room)
            case events.RoomChanged(room):
                self.awaitOnly(room, room.players)

    def acted(self, user: User, room: Room) -> None:
        if user in self._clocks.get(room, ()):
            self._start(user, room)

    def awaitOnly(self, room: Room, players: Iterable[User]) -> None:
        """A player's time runs from when they became awaited, or last acted."""
        awaited = list(players) if room.idleTimeout else []
        for user in [user for user in self._clocks.get(room, ()) if user not in awaited]:
            self._stop(user, room)
        for user in awaited:
            if user not in self._clocks.get(room, ()):
                self._start(user, room)

    def close(self) -> None:
        self._isClosed = True
        for room in list(self._clocks):
            self.awaitOnly(room, ())

    def _start(self, user: User, room: Room) -> None:
        self._stop(user, room)
        if room.idleTimeout and not (user.isBot or room.isSpectator(user) or self._isClosed):
            timer = self._clock.callLater(room.idleTimeout, self._overdue, user, room)
            self._clocks.setdefault(room, {})[user] = timer

    def _stop(self, user: User, room: Room) -> None:
        if (timer := self._clocks.get(room, {}).pop(user, None)) is not None:
            timer.cancel()
            if not self._clocks[room]:
                del self._clocks[room]

    def _overdue(self, user: User, room: Room) -> None:
        if self._isResponsive(room) and not room.isWaiting:
            self._rooms.leave(user, room, "idle")
        else:
            # It is not the player's fault if the room or the store is holding their move up, or nobody is there.
            self._start(user, room)
