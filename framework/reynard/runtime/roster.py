"""Who is in a room, as far as its extension has been told. The room itself may be ahead of this."""

from typing import Any

import attrs

from ..core import events
from ..core.model import Room, User
from ..core.roomoptions import ORDINARY_SEAT, Seat
from ..core.tickets import Ticket
from .inputs import CommandInput


@attrs.define(eq=False, weakref_slot=False)
class Member:
    user: User
    seat: Seat
    ticket: Ticket | None
    joinedAt: float
    lastRequest: int = -1
    """The id of the user's last command that changed a durable room."""


class Roster:
    __slots__ = ("_listed", "_room", "_unannounced", "members")

    def __init__(self, room: Room) -> None:
        self._room = room
        self.members: dict[User, Member] = {}
        self._unannounced: dict[User, int] = {}
        self._listed: tuple[Member, ...] | None = None

    def expect(self, user: User) -> None:
        """The user's `userJoin` has been queued."""
        self._unannounced[user] = self._unannounced.get(user, 0) + 1

    def announce(self, event: events.Event, now: float) -> None:
        """Applies `event`, as its turn begins."""
        match event:
            case events.UserJoin(user, _, playerId, isSpectator):
                if others := self._unannounced.pop(user, 1) - 1:
                    self._unannounced[user] = others
                elif not self._unannounced:
                    # An emptied dict keeps its table otherwise.
                    self._unannounced.clear()
                name = self._room._seats.get(user, ORDINARY_SEAT).displayName
                seat = Seat(playerId, isSpectator, name) if playerId or isSpectator or name else ORDINARY_SEAT
                self.add(Member(user, seat, user.session.ticket if user.isLoggedIn else None, now))
            case events.UserExit(user):
                self.members.pop(user, None)
                self._listed = None
            case events.UserBack(user) if self.hasOtherSession(user):
                self.add(attrs.evolve(self.members[user], ticket=user.session.ticket, lastRequest=-1))
            case events.UserVariablesChanged(user) if user in self.members:
                self.add(attrs.evolve(self.members[user]))
            case events.SpectatorSwitched(user, _, playerId) if user in self.members:
                self._changeSeat(user, playerId=playerId, isSpectator=False)
            case events.PlayerSwitched(user) if user in self.members:
                self._changeSeat(user, playerId=None, isSpectator=True)
            case events.DisplayNameChanged(user, _, displayName) if user in self.members:
                self._changeSeat(user, displayName=None if displayName == user.name else displayName)

    def _changeSeat(self, user: User, **changes: Any) -> None:
        self.add(attrs.evolve(self.members[user], seat=attrs.evolve(self.members[user].seat, **changes)))

    def hasOtherSession(self, user: User) -> bool:
        """Whether a later login has taken the member's seat over."""
        return user in self.members and user.isLoggedIn and self.members[user].ticket is not user.session.ticket

    def add(self, member: Member) -> None:
        self.members[member.user] = member
        self._listed = None

    def hasApplied(self, command: CommandInput) -> bool:
        member = self.members.get(command.user)
        return member is not None and command.requestId is not None and command.requestId <= member.lastRequest

    @property
    def listed(self) -> tuple[Member, ...]:
        """The same tuple until something changes."""
        if self._listed is None:
            self._listed = tuple(self.members.values())
        return self._listed

    def isInAudience(self, user: User) -> bool:
        return user in self._room._seats and user not in self._unannounced

    def audience(self) -> list[User]:
        """The users in the room, except those whose `userJoin` is still queued."""
        return [user for user in self._room._seats if user not in self._unannounced]
