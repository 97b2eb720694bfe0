"""`Match`, which a room extension declares, and `self.match`, through which it reads and ends its match."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, overload

from ..core.data.outgoing import sendable
from ..core.model import User
from ..core.names import cleanName
from ..core.refusal import Refusal
from ..core.roomoptions import MatchPhase
from ..extension.bot import Bot
from .life import MatchLife
from .rules import MatchRules
from .state import MatchResult, MatchSeat


class RoomMatch:
    """`self.match` in a room extension that declares a `Match`."""

    __slots__ = ("_life",)

    def __init__(self, life: MatchLife) -> None:
        self._life = life

    @property
    def phase(self) -> MatchPhase:
        """`waiting`, `playing` or `over`."""
        return self._life.state.phase

    @property
    def number(self) -> int:
        """How many matches have started in this room."""
        return self._life.state.number

    @property
    def id(self) -> str:
        """The id of the match that started last. No other match has it."""
        return self._life.state.id

    @property
    def seats(self) -> tuple[MatchSeat, ...]:
        """The seats in order. Between matches, only those of the players who are in the room."""
        return self._life.state.seats

    @property
    def result(self) -> MatchResult | None:
        """The result of the last match, until the next one starts."""
        return self._life.state.result

    @property
    def hostKey(self) -> str | None:
        """The key of the room's owner while they are inside, or else of the person who has had a seat longest."""
        return self._life.state.hostKey

    def findSeat(self, user: User) -> MatchSeat | None:
        """Gives the user's seat in any phase, or None. For a bot that stands in, it is the seat that it plays."""
        return self._life.findSeat(user)

    def seatOf(self, user: User) -> MatchSeat:
        """Like `findSeat`, but refuses with `notPlaying` unless the user is playing now. Begin each move with this."""
        self._checkPlaying()
        if (seat := self._life.findSeat(user)) is None:
            raise Refusal("notPlaying", "You are not playing in this match.")
        return seat

    def end(
        self,
        *,
        winner: str | int | None = None,
        places: Mapping[Any, float] | None = None,
        scores: Mapping[Any, float] | None = None,
        isForfeit: bool = False,
        details: Any = None,
    ) -> None:
        """Ends the match. Give one of the first three, by seat key or by team.

        - `winner=seat.key`: the others share second place.
        - `places={1: 2, 2: 1}`: the lowest wins, and equal ones draw. Those who are not named come last.
        - `scores={ann: 7, bob: 9}`: the highest wins.

        With none, the match is abandoned: nobody has a place, and it is not rated. `details` is any data that everybody
        may see with the result.
        """
        if sum(each is not None for each in (winner, places, scores)) > 1:
            raise TypeError("end takes only one of winner, places and scores")
        self._checkPlaying()
        details = sendable(details, "The result's details", self._life.limits)
        values = (places or scores or {}) if winner is None else {winner: 1}
        self._life.end(values, scores is not None, bool(isForfeit), details)

    def start(self) -> None:
        """Starts now, whoever is ready. It refuses if there are too few players, or one is away."""
        self._checkNotPlaying()
        self._life.followMembers(takesUnannounced=True)
        self._life.start()

    def setReady(self, user: User, isReady: bool = True) -> None:
        """Marks a player as ready between matches, as their own request does."""
        self._life.setReady(user, bool(isReady))

    def setTeam(self, user: User, team: int) -> None:
        """Moves a player to that team, between matches."""
        self._checkNotPlaying()
        if type(team) is not int or not 1 <= team <= (self._life.rules.teams or 0):
            raise Refusal("noSuchTeam", "There is no such team.")
        self._life.changeSeat(self._life.ownSeat(user), team=team)
        self._life.check(mayStart=True)

    def giveSeat(self, user: User, number: int, *, displayName: str | None = None) -> None:
        """During a match, brings the user in to play that seat. Its bot or its player leaves the room.

        A user who was outside the room goes by `displayName`.
        """
        name = None if displayName is None else cleanName(displayName, self._life.limits.maxNameLength)
        self._life.giveSeat(user, self._seatAt(number).number, name)

    def vacateSeat(self, number: int) -> None:
        """During a match, makes a seat nobody's, until `giveSeat`. Its player leaves the room.

        With `standInAfter`, a bot takes over.
        """
        self._life.vacateSeat(self._seatAt(number))

    def resume(self, seats: Sequence[MatchSeat], *, id: str | None = None) -> None:
        """Declares a match with these seats to be under way, without `matchStarted` or the checks of a start.

        It is for a room that was saved before its game declared a `Match`, as in
        `resume([MatchSeat(key=key), MatchSeat(isBot=True)])`. A seat with neither is vacant. Any bots in the room are
        replaced with the match's own.
        """
        self._checkNotPlaying()
        keys = [seat.key for seat in seats if seat.key and not seat.isBot]
        if not 0 < len(seats) <= self._life.rules.maxPlayers or len(set(keys)) < len(keys):
            raise ValueError("resume takes from 1 to maxPlayers seats, and no key twice")
        if any(seat.isBot for seat in seats) and self._life.rules.bot is None:
            raise ValueError("A seat with isBot needs a bot in the Match")
        self._life.resume(seats, id)

    def _seatAt(self, number: int) -> MatchSeat:
        self._checkPlaying()
        if not 0 <= number < len(self.seats):
            raise Refusal("noSuchSeat", "There is no such seat.")
        return self.seats[number]

    def _checkPlaying(self) -> None:
        if self.phase != "playing":
            raise Refusal("notPlaying", "No match is under way.")

    def _checkNotPlaying(self) -> None:
        if self.phase == "playing":
            raise Refusal("matchUnderWay", "The match has started already.")


class Match(MatchRules):
    """Declares a room's matches, as the class attribute `match`. In a handler, `self.match` is the room's own."""

    @overload
    def __get__(self, extension: None, owner: type) -> Self: ...
    @overload
    def __get__(self, extension: object, owner: type) -> RoomMatch: ...
    def __get__(self, extension: object, owner: type) -> Self | RoomMatch:
        # The server gives each instance a `match` of its own, which hides this one.
        if extension is not None:
            raise AttributeError("self.match is there from start on")
        return self

    def __attrs_post_init__(self) -> None:
        if self.bot is not None and not (isinstance(self.bot, type) and issubclass(self.bot, Bot)):
            raise TypeError(f"bot must be a subclass of Bot, not {self.bot!r}")
        super().__attrs_post_init__()
