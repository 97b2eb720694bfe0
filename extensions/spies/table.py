"""The room of one game: who is in it, and the commands of its matches."""

from collections.abc import Callable
from typing import Annotated, Any, Concatenate, ParamSpec, TypeVar

import attrs
from msgspec import Meta

from reynard import JoinRequest, Refusal, RoomExtension, User, UserAway, UserBack, UserExit, command, event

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
    kicked: set[str] = attrs.Factory(set)
    isWaiting: bool = False
    """As the room was before a departure, which ends its waiting."""
    pausedClouds: list[int] = attrs.Factory(list)
    """The chambers whose gas waits for a player to come back."""


class Table(RoomExtension[Game]):
    # A commit for each click would cost more than the click, and a crash takes back only a few steps.
    durable = True
    saveInterval = 5
    settings: Map

    def migrate(self, old: dict[str, Any]) -> dict[str, Any]:
        old.pop("absent", None)
        return old

    @command
    def getMap(self, user: User) -> dict[str, Any]:
        return sight.layoutOf(self.settings)

    @command
    def setMaxPlayers(self, user: User, maxPlayers: PlayerCount) -> None:
        self.checkHost(user)
        if maxPlayers < self.room.userCount:
            raise Refusal("tooManyPlayers", "More players than that are in the game already.")
        self.api.changeRoom(self.room, maxUsers=maxPlayers)

    @command
    def kick(self, user: User, name: str) -> None:
        self.checkHost(user)
        other = self.zone.findUser(name)
        if other is None or other is user or other not in self.room:
            raise Refusal("noSuchUser", "No other player of that name is in this game.")
        self.state.kicked.add(other.key)
        self.api.leaveRoom(other, self.room)
        self.api.sendResponse("kicked", {"by": user.name}, other)

    @command
    def startGame(self, user: User) -> None:
        self.checkHost(user)
        if away := [each.name for each in self.room.users if each.isAway]:
            raise Refusal("playerAway", f"{away[0]} has lost the connection. Wait, or kick them.")
        names, map = {each.key: each.name for each in self.room.users}, self.settings
        self.api.changeRoom(self.room, isLocked=True)
        self.state.match = rules.begin(map.building, map.items, names, self.api.now(), self.api.random)
        self.state.result = None

    @command
    def exitGame(self, user: User) -> None:
        self.api.leaveRoom(user, self.room)

    @command
    def moveTo(self, user: User, x: float, y: float) -> None:
        self.play(Moment.moveTo, self.seatOf(user), x, y)

    @command
    def toggleDoor(self, user: User, door: Side) -> None:
        self.play(Moment.toggleDoor, self.seatOf(user), door)

    @command
    def goDoor(self, user: User, door: Side) -> None:
        self.play(Moment.goDoor, self.seatOf(user), door)

    @command
    def search(self, user: User, furniture: int) -> list[str]:
        return self.play(Moment.search, self.seatOf(user), furniture)

    @command
    def chooseTool(self, user: User, tool: rules.Tool | None) -> None:
        self.play(Moment.chooseTool, self.seatOf(user), tool)

    @command
    def setTool(self, user: User, furniture: int | None = None, door: Side | None = None) -> None:
        self.play(Moment.setTool, self.seatOf(user), furniture, door)

    @command
    def hit(self, user: User) -> None:
        self.play(Moment.hit, self.seatOf(user))

    def view(self, user: User) -> dict[str, Any]:
        match, seat = self.state.match, self.findSeat(user.key)
        if match is None or seat is None:
            return {"host": self.room.users[0].key, "result": self.state.result}
        return {"match": sight.viewOf(self.settings.building, match, seat)}

    @event
    def joinRequest(self, request: JoinRequest) -> None:
        raise Refusal("notAllowed", "Take a place with joinGame.")

    @event
    def userExit(self, departure: UserExit) -> None:
        if self.state.isWaiting:
            # Nobody came back, and the order in which their sessions end must not pick a winner.
            self.endMatch(None)
        self.state.isWaiting = self.room.isWaiting
        self.giveUp(departure.user.key)

    @event
    def userAway(self, absence: UserAway) -> None:
        self.state.isWaiting = self.room.isWaiting

    @event
    def userBack(self, comeback: UserBack) -> None:
        self.state.isWaiting = False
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
        self.state.isWaiting = False

    def giveUp(self, key: str) -> None:
        """Games that an earlier release stored may have a timer of this name."""
        if (seat := self.findSeat(key)) is not None:
            self.play(Moment.leave, seat)
        self.closeIfEmpty()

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
            self.finish(match, match.winner)
        return outcome

    def finish(self, match: rules.Match, winner: int) -> None:
        if isRated := len(match.spies) > 1:
            self.api.ratings.report(match.id, rules.places(match))
        seconds = round(self.api.now() - match.startedAt, 1)
        self.endMatch(Result(match.spies[winner].name, winner, seconds, match.isForfeit, isRated))

    def endMatch(self, result: Result | None) -> None:
        self.state.match, self.state.result, self.state.pausedClouds = None, result, []
        if not self.room.isDestroyed:
            self.api.changeRoom(self.room, isLocked=False)

    def closeIfEmpty(self) -> None:
        # The room may be ahead of its events, and a departure that is still queued can decide a match.
        match = self.state.match
        if not self.room.users and (match is None or all(spy.chamber is None for spy in match.spies)):
            self.api.destroyRoom(self.room)

    def checkHost(self, user: User) -> None:
        if self.state.match is not None:
            raise Refusal("alreadyStarted", "The game is under way.")
        if user not in self.room.users[:1]:
            raise Refusal("notHost", "Only the host can do that.")

    def findSeat(self, key: str) -> int | None:
        for seat, spy in enumerate(self.state.match.spies if self.state.match else ()):
            if spy.key == key and spy.chamber is not None:
                return seat
        return None

    def seatOf(self, user: User) -> int:
        if (seat := self.findSeat(user.key)) is None:
            raise Refusal("notPlaying", "You are not in a match.")
        return seat
