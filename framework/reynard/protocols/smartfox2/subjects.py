"""Rooms and users as match expressions see them, and the rules of a game that a 2X client has created."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from ...core.model import CONDITIONS, Room, User
from ...core.roles import ROLES
from .expressions import Expression

STARTED = "$GS"

ROOM_PROPERTIES: dict[str, Callable[[Room], Any]] = {
    "${N}": lambda room: room.name,
    "${G}": lambda room: room.group,
    "${MXU}": lambda room: room.maxUsers,
    "${MXS}": lambda room: room.maxSpectators,
    "${UC}": lambda room: room.userCount,
    "${SC}": lambda room: room.spectatorCount,
    "${ISG}": lambda room: room.isGame,
    "${ISP}": lambda room: room.hasPassword,
    "${HFP}": lambda room: room.isGame and not room.isFull and room.matchPhase in (None, "waiting"),
    "${IST}": lambda room: gameOf(room) is not None,
    "${ISM}": lambda room: False,
    "${ISD}": lambda room: gameOf(room) is None,
}
# Each is given those of the user's rooms that the asker may know of.
USER_PROPERTIES: dict[str, Callable[[User, Sequence[Room]], Any]] = {
    "${N}": lambda user, rooms: user.name,
    "${ISP}": lambda user, rooms: any(room.playerId(user) for room in rooms),
    "${ISS}": lambda user, rooms: any(room.isSpectator(user) for room in rooms),
    "${ISN}": lambda user, rooms: user.isBot,
    "${PRID}": lambda user, rooms: ROLES.index(user.role),
    "${IAR}": lambda user, rooms: bool(rooms),
}


def roomMatches(expression: Expression, room: Room, variables: Mapping[str, Any]) -> bool:
    def lookUp(name: str) -> Any:
        if name in ROOM_PROPERTIES:
            return ROOM_PROPERTIES[name](room)
        game = gameOf(room) if name == STARTED else None
        return game.isStarted(room.userCount) if game else variables.get(name)

    return expression.matches(lookUp)


def userMatches(expression: Expression, user: User, rooms: Sequence[Room], variables: Mapping[str, Any]) -> bool:
    return expression.matches(
        lambda name: USER_PROPERTIES[name](user, rooms) if name in USER_PROPERTIES else variables.get(name)
    )


class Game:
    """The condition for entering its room."""

    kind: ClassVar[str] = "smartfox2"

    def __init__(self, terms: list[Any]) -> None:
        """`terms` is stored: the conditions for players, those for spectators, and `startsWith`."""
        players, spectators, startsWith = self.terms = terms
        self._players, self._spectators = (Expression(each, USER_PROPERTIES) for each in (players, spectators))
        self.startsWith: int | None = startsWith
        """The number of players. None if the start is not announced."""

    def isStarted(self, players: int) -> bool | None:
        return None if self.startsWith is None else players >= self.startsWith

    def admits(self, user: User, asSpectator: bool) -> bool:
        rooms = [room for room in user.rooms if room.isListed]
        return userMatches(self._spectators if asSpectator else self._players, user, rooms, user.variables)


CONDITIONS[Game.kind] = Game


def gameOf(room: Room | None) -> Game | None:
    return room._condition if room is not None and isinstance(room._condition, Game) else None
