"""Holds a room's match between turns: undoes what a refused turn did to it, and shows what has been committed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from ..core.messages.notices import CoreEvent
from ..core.model import Room, User, deliver
from ..core.roomoptions import Seat
from ..runtime.inputs import EventInput, Input, MethodInput
from ..runtime.runner import ExtensionRunner
from .handlers import BOTS, CHECK
from .rules import MatchRules
from .state import VACANT_KEY_PREFIX, MatchState, isFilled


class MatchHolder:
    def __init__(self, runner: ExtensionRunner, room: Room) -> None:
        self._runner, self._room = runner, room
        self.state = self._committed = MatchState()
        self.areBotsDue = False
        """Whether the turn may have changed which bots belong in the room."""
        self._given: list[User] = []
        """Those whom the turn has brought in with `giveSeat`."""
        self._shown: MatchState | None = None

    def restore(self, state: MatchState) -> None:
        self.state = self._committed = state

    @contextmanager
    def asCommitted(self) -> Iterator[None]:
        """For views that are made while a turn is under way."""
        present, self.state = self.state, self._committed
        try:
            yield
        finally:
            self.state = present

    def goBackTo(self, state: MatchState) -> None:
        self.state = state
        # That does not undo a join, which would leave a player without a seat.
        for user in self._given:
            if user in self._room and all(seat.key != user.key for seat in state.seats):
                self._runner.zone.rooms.leave(user, self._room)

    def endTurn(self, input: Input | None, isRefused: bool) -> None:
        if isRefused:
            self.goBackTo(self._committed)
            self.showAgain()
            # The room has changed all the same. Starting is left out, since that may be what failed.
            isEvent = type(input) is EventInput and not input.isRefusable
            if isEvent or (input is not None and input.name == CHECK and input == self.checkInput()):
                self._enqueue(CHECK, False)
        else:
            self._committed = self.state
        self._given = []
        # Bots come and go in a turn of their own, since a rollback would not take that back.
        if self.areBotsDue and (self.state.bots or any(seat.isBot for seat in self.state.seats)):
            self._enqueue(BOTS)
        self.areBotsDue = False

    def checkInput(self) -> Input:
        """A turn that brings the match up to date with the room and with the code."""
        return self._input(CHECK, True)

    def _input(self, name: str, *args: Any) -> Input:
        return MethodInput(name, self._runner.spec.method(name).pack(args))

    def _enqueue(self, name: str, *args: Any) -> None:
        runner = self._runner
        if not runner.isActive or runner.spec.match is None:
            return
        input = self._input(name, *args)

        def done(result: Any, refusal: Any) -> None:
            if not self._room.isDestroyed:
                runner.logUnanswered(input, result, refusal)

        runner.enqueue(input, done)

    def showAgain(self) -> None:
        self._shown = None

    def show(self) -> bool:
        """Tells the room and its members. Returns whether views may have changed."""
        room, state, rules = self._room, self._committed, self._runner.spec.match
        if state is self._shown or room.isDestroyed:
            return False
        self._shown, phase = state, None if rules is None else state.phase
        rooms, room._maxPlayers = self._runner.zone.rooms, None if rules is None else rules.maxPlayers
        rooms.setMatchSeats(room, _seatsKept(state, rules) if rules is not None and phase == "playing" else None)
        if phase != room.matchPhase:
            room.matchPhase = phase
            rooms.index.placeFreed(room)
            rooms.listing.changed(room)
        description = None if rules is None else _describe(state, rules, room)
        if description != room._match:
            room._match = description
            deliver(CoreEvent("matchChanged", room.id, description), room._seats)
        if phase in ("waiting", "over"):
            rooms.seatLatecomers(room)
        return True


def _seatsKept(state: MatchState, rules: MatchRules) -> dict[str, Seat]:
    return {
        seat.key: Seat(playerId, displayName=seat.name)
        for seat, playerId in zip(state.seats, state.playerIds, strict=True)
        if not (isFilled(seat) or seat.key.startswith(VACANT_KEY_PREFIX))
        and (rules.letsPlayersReturn or not seat.hasLeft)
    }


def _describe(state: MatchState, rules: MatchRules, room: Room) -> dict[str, Any]:
    result = state.result and {
        **msgspec.to_builtins(state.result, builtin_types=(bytes,)),
        "standings": msgspec.to_builtins(list(state.result.standings)),
    }
    return {
        "phase": state.phase,
        "number": state.number,
        "start": rules.start,
        "minPlayers": rules.minPlayers,
        "maxPlayers": min(rules.maxPlayers, room.maxUsers),
        "hostKey": state.hostKey,
        "fillSeats": rules.fillSeats,
        "startsAt": state.startsAt,
        "seats": msgspec.to_builtins(list(state.seats)),
        "result": result,
    }
