"""The room of one game: who is in it, and the commands of its matches."""

from collections.abc import Callable
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

import attrs
from msgspec import Meta

from reynard import (
    JoinRequest,
    Match,
    MatchEnded,
    MatchSeat,
    MatchStarted,
    Refusal,
    RoomExtension,
    User,
    UserBack,
    UserExit,
    command,
    event,
)

from . import rules, sight
from .building import Side
from .maps import Map
from .rules import Moment

PlayerCount = Annotated[int, Meta(ge=1, le=rules.MAX_SPIES)]
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


@attrs.frozen
class Result:
    winner: str
    seat: int
    seconds: float
    isForfeit: bool
    isRated: bool


@attrs.define
class Game:
    match: rules.Match | None = None
    result: Result | None = None
    witnesses: set[str] = attrs.Factory(set)
    """The keys of those who may see the result."""
    kicked: set[str] = attrs.Factory(set)
    pausedClouds: list[int] = attrs.Factory(list)
    """The chambers whose gas waits for a player to come back."""


def checkFree(user: User) -> None:
    if not user.hasRole("user"):
        raise Refusal("notRegistered", "Spies is for registered players.")
    if any(room.isGame for room in user.rooms):
        raise Refusal("alreadyInGame", "Leave your game first.")


class Table(RoomExtension[Game]):
    """One game, which ends when nobody is in it. Its host is whoever has been there longest.

    - Between matches the view has `host` and the last `result`, which is null for somebody who was not in that match.
    - During one it has `match`, with the player's own items and tools, and only their chamber: its open doors, and each
      spy's `run` and `health`. A run is `[startX, startY, targetX, targetY, time]`.
    - The message `noise` tells a chamber of a search, a blow, a wound, a death, or a tool going off.
    - A spy's reach is 12, and 16 for a blow. Beyond it, a command is refused with `outOfReach`.
    """

    # A commit for each click would cost more than the click, and a crash takes back only a few steps.
    durable = True
    saveInterval = 5
    match = Match(minPlayers=1, maxPlayers=rules.MAX_SPIES, start="host", rated=True)
    settings: Map

    def migrate(self, old: dict[str, Any]) -> dict[str, Any]:
        old.pop("absent", None)
        old.pop("isWaiting", None)
        (old.get("match") or {}).pop("isForfeit", None)
        return old

    def start(self) -> None:
        if self.match.number == 0 and not self.state.witnesses:
            self.state.witnesses = {user.key for user in self.room.users}
        # An earlier release saved only the spies, and locked the room for their match.
        if self.match.number == 0 and (match := self.state.match) is not None:
            seats = [MatchSeat(key=spy.key, name=spy.name, hasLeft=spy.chamber is None) for spy in match.spies]
            self.match.resume(seats, id=match.id)
            self.api.changeRoom(self.room, isLocked=False)

    @command
    def getMap(self, user: User) -> dict[str, Any]:
        """Gives what never changes: the chambers with their doors and furniture, the items' names, and the measures."""
        return sight.layoutOf(self.settings)

    @command
    def setMaxPlayers(self, user: User, maxPlayers: PlayerCount) -> None:
        """Sets the number of places. For the host, between matches."""
        self.checkHost(user)
        if maxPlayers < self.room.userCount:
            raise Refusal("tooManyPlayers", "More players than that are in the game already.")
        self.api.changeRoom(self.room, maxUsers=maxPlayers)

    @command
    def kick(self, user: User, name: str) -> None:
        """Puts a player out for good, with the message `kicked`. For the host, between matches."""
        self.checkHost(user)
        other = self.zone.findUser(name)
        if other is None or other is user or other not in self.room:
            raise Refusal("noSuchUser", "No other player of that name is in this game.")
        self.state.kicked.add(other.key)
        self.api.leaveRoom(other, self.room)
        self.api.sendResponse("kicked", {"by": user.name}, other)

    @command
    def startGame(self, user: User) -> None:
        """Starts a match. For the host. While a player is away, it is refused with `playerAway`."""
        self.checkHost(user)
        self.match.start()

    @command
    def exitGame(self, user: User) -> None:
        """Leaves the game."""
        self.api.leaveRoom(user, self.room)

    @command
    def moveTo(self, user: User, x: float, y: float) -> None:
        """Starts a run at 50 a second, on a floor of 100 by 60. Off the floor, it is refused with `outOfBounds`."""
        self.play(Moment.moveTo, self.seatOf(user), x, y)

    @command
    def toggleDoor(self, user: User, door: Side) -> None:
        """Opens or shuts a door."""
        self.play(Moment.toggleDoor, self.seatOf(user), door)

    @command
    def goDoor(self, user: User, door: Side) -> None:
        """Goes through an open door."""
        self.play(Moment.goDoor, self.seatOf(user), door)

    @command
    def search(self, user: User, furniture: int) -> list[str]:
        """Searches a piece of furniture, by its index in the chamber. Gives the items found."""
        return self.play(Moment.search, self.seatOf(user), furniture)

    @command
    def chooseTool(self, user: User, tool: rules.Tool | None) -> None:
        """Takes a tool in hand, or none with null. One that the spy does not have is refused with `notHeld`."""
        self.play(Moment.chooseTool, self.seatOf(user), tool)

    @command
    def setTool(self, user: User, furniture: int | None = None, door: Side | None = None) -> None:
        """Sets the tool in hand: a bomb in `furniture`, a trap on a `door`, or gas with neither."""
        self.play(Moment.setTool, self.seatOf(user), furniture, door)

    @command
    def hit(self, user: User) -> None:
        """Strikes a blow at the nearest rival in reach."""
        self.play(Moment.hit, self.seatOf(user))

    def view(self, user: User) -> dict[str, Any]:
        match, seat = self.state.match, self.match.findSeat(user)
        if match is not None and seat is not None:
            return {"match": sight.viewOf(self.settings.building, match, seat.number)}
        return {"host": self.match.hostKey, "result": self.state.result if user.key in self.state.witnesses else None}

    @event
    def matchStarted(self, start: MatchStarted) -> None:
        names, map = {seat.key: seat.name for seat in start.seats}, self.settings
        self.state.match = rules.begin(map.building, map.items, names, self.api.now(), self.api.random)
        self.state.result, self.state.witnesses = None, set(names)

    @event
    def matchEnded(self, end: MatchEnded) -> None:
        match, result, best = self.state.match, end.result, end.result.standings[0]
        if match is not None and not result.isAbandoned:
            seconds = round(self.api.now() - match.startedAt, 1)
            self.state.result = Result(best.name, best.number, seconds, result.isForfeit, len(match.spies) > 1)
        self.state.match, self.state.pausedClouds = None, []

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        raise Refusal("notAllowed", "Take a place with joinGame.")

    @event
    def userExit(self, departure: UserExit) -> None:
        self.giveUp(departure.user.key)

    @event
    def userBack(self, comeback: UserBack) -> None:
        if (match := self.state.match) is not None:
            while self.state.pausedClouds:
                self.api.after(1, self.breathe, match.id, self.state.pausedClouds.pop())

    def admit(self, key: str) -> None:
        """The lobby calls this."""
        if (user := self.zone.userByKey(key)) is None:
            raise Refusal("notLoggedIn", "You have left.")
        if key in self.state.kicked:
            raise Refusal("notAllowed", "The host has put you out of that game.")
        if self.state.match is not None:
            raise Refusal("alreadyStarted", "That game is under way.")
        self.api.joinRoom(user, self.room, leave=False)

    def giveUp(self, key: str) -> None:
        """Games that an earlier release stored may have a timer of this name."""
        for seat, spy in enumerate(self.state.match.spies if self.state.match else ()):
            if spy.key == key and spy.chamber is not None:
                self.play(Moment.leave, seat)

    def respawn(self, matchId: str, seat: int) -> None:
        if self.state.match is not None and self.state.match.id == matchId:
            self.play(Moment.respawn, seat)

    def breathe(self, matchId: str, chamber: int) -> None:
        if self.state.match is None or self.state.match.id != matchId:
            return
        if self.room.isWaiting:
            self.state.pausedClouds.append(chamber)
        else:
            self.play(Moment.breathe, chamber)

    def play(
        self,
        action: Callable[Concatenate[Moment, Arguments], Outcome],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Outcome:
        match = self.state.match
        assert match is not None
        moment = Moment(self.settings.building, match, self.api.now(), self.api.random)
        outcome = action(moment, *args, **kwargs)
        for noise in moment.noises:
            keys = {spy.key for spy in match.spies if spy.chamber == noise.chamber}
            hearers = [user for user in self.room.users if user.key in keys]
            self.api.sendResponse("noise", {"kind": noise.kind, "seat": noise.seat, "spot": noise.spot}, hearers)
            if noise.kind == "death":
                self.api.after(rules.RESPAWN_SECONDS, self.respawn, match.id, noise.seat)
        for chamber in moment.gassed:
            self.api.after(1, self.breathe, match.id, chamber)
        if match.winner is not None:
            self.match.end(places=rules.places(match))
        return outcome

    def checkHost(self, user: User) -> None:
        if self.state.match is not None:
            raise Refusal("alreadyStarted", "The game is under way.")
        if user.key != self.match.hostKey:
            raise Refusal("notHost", "Only the host can do that.")

    def seatOf(self, user: User) -> int:
        return self.match.seatOf(user).number
