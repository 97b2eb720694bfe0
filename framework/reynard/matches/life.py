"""Takes a match from waiting to playing to over, and round again. All of it runs inside the room's turns."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import msgspec

from ..core import events
from ..core.limits.options import Limits
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.roomoptions import Seat
from ..extension.featureapi import RunnerCalls
from ..features.ratings.api import RatingsApi
from ..features.ratings.feature import Ratings
from ..runtime.roster import Roster
from ..runtime.runner import ExtensionRunner
from . import seats
from .bots import placeBots
from .events import AttendanceChanged, MatchEnded, MatchRequest, MatchStarted
from .handlers import TIMER
from .holder import MatchHolder
from .results import standingsOf
from .rules import MatchRules
from .seats import Attendee
from .state import MatchResult, MatchSeat, isFilled

# The keys in `MatchState.timers` that are no player's.
_COUNTDOWN, _BOT_RETRY = "", "bots"
_BOT_RETRY_SECONDS = 5


class MatchLife(MatchHolder):
    def __init__(self, runner: ExtensionRunner, room: Room, roster: Roster) -> None:
        super().__init__(runner, room)
        self._roster = roster

    @property
    def rules(self) -> MatchRules:
        assert self._runner.spec.match is not None
        return self._runner.spec.match

    @property
    def limits(self) -> Limits:
        return self._runner.runtime.world.limits

    def _change(self, **changes: Any) -> None:
        self._runner.checkActing()
        self.state = attrs.evolve(self.state, **changes)

    def changeSeat(self, seat: MatchSeat, **changes: Any) -> None:
        changed = attrs.evolve(seat, **changes)
        self._change(seats=tuple(changed if each.number == seat.number else each for each in self.state.seats))

    def findSeat(self, user: User) -> MatchSeat | None:
        state = self.state
        if (number := state.bots.get(user.key)) is not None:
            return state.seats[number] if number >= 0 and state.seats[number].isBot else None
        return next((seat for seat in state.seats if seat.key == user.key and not seat.hasLeft), None)

    def isWaitingForOthers(self, user: User) -> bool:
        """Between matches, somebody who is ready or has too few to play with is not idle."""
        if self._runner.spec.match is None or self.state.phase == "playing":
            return False
        seat = self.findSeat(user)
        return seat is None or seat.isReady or (self.state.phase == "waiting" and self._obstacle() is not None)

    def ownSeat(self, user: User) -> MatchSeat:
        if (seat := self.findSeat(user)) is None:
            raise Refusal("notSeated", "You have no seat in this match.")
        return seat

    # Who is there

    def _attendees(self) -> list[Attendee]:
        """Recorded, since a replay has neither the room's queue nor its owner."""
        found = self._runner.observer.looked(("match",), lambda: msgspec.to_builtins(self._lookAround()))
        return [each for each in msgspec.convert(found, list[Attendee]) if each.key not in self.state.bots]

    def _lookAround(self) -> list[Attendee]:
        room, members, attendees = self._room, self._roster.members, []
        for user in dict.fromkeys([*members, *room.users]):
            told, actual = members[user].seat if user in members else None, room._seats.get(user)
            wasPlayer, isPlayer = (each is not None and not each.isSpectator for each in (told, actual))
            seat = (actual if isPlayer else told) or Seat()
            # Bots of the match that have left it are not players of their own.
            if (wasPlayer or isPlayer or user.key == room.ownerKey) and not (user.isBot and actual is None):
                attendees.append(
                    Attendee(
                        key=user.key,
                        name=seat.displayName or user.name,
                        playerId=seat.playerId,
                        isPlayer=wasPlayer or isPlayer,
                        isAnnounced=wasPlayer,
                        isAway=user.isAway or not isPlayer,
                        isBot=user.isBot,
                        hasAccount=user.hasRole("user"),
                        isOwner=user.key == room.ownerKey,
                        team=room._teams.get(user.key),
                    )
                )
        return attendees

    def followMembers(self, reason: events.ExitReason = "lost", takesUnannounced: bool = False) -> None:
        """Brings the seats up to date. `reason` is why anybody who is missing has left."""
        state, rules, attendees = self.state, self.rules, self._attendees()
        players = {each.key: each for each in attendees if each.isPlayer}
        self.areBotsDue = True
        if state.phase == "playing":
            now = tuple(seats.duringMatch(seat, players.get(seat.key), rules) for seat in state.seats)
        else:
            seated = {seat.key for seat in state.seats}
            players = {
                key: each for key, each in players.items() if each.isAnnounced or takesUnannounced or key in seated
            }
            now = seats.betweenMatches(state, players, rules)
        self._change(seats=now, hostKey=seats.hostOf(now, attendees))
        if state.phase == "playing":
            self._noteAccounts(attendees)
            self._endIfDeserted(reason)
        self._setTimers()

    def _noteAccounts(self, attendees: list[Attendee]) -> None:
        keys = {*self.state.accountKeys, *(each.key for each in attendees if each.hasAccount)}
        self._change(accountKeys=tuple(seat.key for seat in self.state.seats if seat.key in keys))

    def _endIfDeserted(self, reason: events.ExitReason) -> None:
        rules, everybody = self.rules, self.state.seats
        staying = [seat for seat in everybody if not seat.hasLeft]
        if len(staying) == len(everybody):
            return
        sides = {seats.sideOf(seat) for seat in staying}
        if reason == "destroyed":
            self.end({})
        elif rules.keepSeats:
            return
        elif rules.standInAfter is None and len(sides) == 1 < len(set(map(seats.sideOf, everybody))):
            # When nobody came back, the order in which their sessions ran out must not pick a winner.
            isUndecided = reason == "lost" and all(seat.isAway for seat in staying)
            # Nor must an owner who watches. In a rated match, only a moderator can have kicked.
            isUndecided |= reason == "kicked" and not rules.rated
            self.end({} if isUndecided else dict.fromkeys(sides, 1), isForfeit=not isUndecided)
        elif all(map(isFilled, staying)):
            self.end({})

    def check(self, mayStart: bool) -> None:
        self.followMembers()
        if mayStart:
            self.startIfDue()

    def giveSeat(self, user: User, number: int, displayName: str | None) -> None:
        room, rooms, seat = self._room, self._runner.zone.rooms, self.state.seats[number]
        if any(each.key == user.key and each is not seat and not each.hasLeft for each in self.state.seats):
            raise Refusal("alreadySeated", "You have a seat in this match already.")
        self._runner.act("giveSeat", user.key, number)
        self.showAgain()
        given = Seat(self.state.playerIds[number], displayName=displayName)
        rooms.setMatchSeats(room, {**(room._matchSeats or {}), user.key: given})
        if user in room:
            rooms.switch(user, room, asSpectator=False)
        else:
            rooms.join(user, room, password=room.password)
        self._given.append(user)
        if (previous := next((each for each in room.players if each.key == seat.key), user)) is not user:
            rooms.leave(previous, room)
        for earlier in self.state.seats:
            # A key names one seat.
            if earlier.key == user.key and earlier is not seat:
                self.vacate(earlier)
        self.changeSeat(seat, key=user.key, hasLeft=False, isBot=False)
        self.followMembers()

    def vacate(self, seat: MatchSeat) -> None:
        self.changeSeat(seat, **attrs.asdict(seats.vacantSeat(seat.number, seat, self.rules)))

    def vacateSeat(self, seat: MatchSeat) -> None:
        self._runner.act("vacateSeat", seat.number)
        self.vacate(seat)
        if (player := next((each for each in self._room.players if each.key == seat.key), None)) is not None:
            self._runner.zone.rooms.leave(player, self._room)
        self.followMembers("left")

    # Timers and bots

    def _setTimers(self) -> None:
        state, rules, wanted = self.state, self.rules, {}
        if state.phase == "waiting" and rules.startAfter is not None and self._obstacle() is None:
            wanted[_COUNTDOWN] = rules.startAfter
        # While everybody is away, as after a restart, the match waits for them. It is not played out by bots.
        isAttended = not all(seat.isAway or seat.isBot for seat in state.seats)
        if state.phase == "playing" and rules.standInAfter is not None and isAttended:
            wanted = {seat.key: rules.standInAfter for seat in state.seats if seat.isAway and not seat.isBot}
        timers = {key: id for key, id in state.timers.items() if key in wanted or key == _BOT_RETRY}
        for key in [key for key in state.timers if key not in timers]:
            self._runner.timers.cancel(state.timers[key])
        startsAt = state.startsAt if _COUNTDOWN in timers else None
        for key, seconds in wanted.items():
            # A timer whose turn failed is still named in the state, but will not fire again.
            if timers.get(key) not in self._runner.timers.byId:
                timers[key] = self._addTimer(key, seconds)
                startsAt = self._runner.timers.byId[timers[key]].deadline if key == _COUNTDOWN else None
        self._change(timers=timers, startsAt=startsAt)

    def _addTimer(self, key: str, seconds: float) -> int:
        runner = self._runner
        return runner.timers.add(runner.now() + seconds, TIMER, runner.spec.method(TIMER).pack((key,)), None)

    def timerFired(self, key: str) -> None:
        self.followMembers()
        # That has set the timer again only if there is still a reason for it.
        if (again := self.state.timers.get(key)) is None:
            return
        self._runner.timers.cancel(again)
        self._change(timers={other: id for other, id in self.state.timers.items() if other != key})
        if key == _COUNTDOWN:
            self.start()
        elif key != _BOT_RETRY:
            self.changeSeat(next(seat for seat in self.state.seats if seat.key == key), isBot=True)
            self.tellAttendance()

    def placeBots(self) -> None:
        bots, isComplete = placeBots(self._runner, self._room, self.state, self.rules.bot)
        self._change(bots=bots)
        if not isComplete and _BOT_RETRY not in self.state.timers:
            self._change(timers={**self.state.timers, _BOT_RETRY: self._addTimer(_BOT_RETRY, _BOT_RETRY_SECONDS)})

    # The start

    def handleEvent(self, event: events.Event) -> None:
        state = self.state
        if isinstance(event, MatchRequest):
            self._answer(event.user, event.op, event.data)
        elif isinstance(event, events.ClientRequest):
            if event.op == "kickFromRoom" and state.phase == "playing" and not event.user.hasRole("moderator"):
                raise Refusal("matchUnderWay", "Nobody can be put out during a rated match.")
        elif isinstance(event, events.MatchRated) and event.matchId == state.id and state.result is not None:
            standings = tuple(
                attrs.evolve(each, rating=event.ratings.get(each.key), ratingChange=event.changes.get(each.key))
                for each in state.result.standings
            )
            self._change(result=attrs.evolve(state.result, standings=standings))

    def _answer(self, user: User, op: str, data: Mapping[str, Any]) -> None:
        """What is so already is no error, since a double click asks twice."""
        if self.state.phase == "playing":
            if user.key != self.state.hostKey:
                self.ownSeat(user)
            return
        self.followMembers()
        isHost = self.rules.start == "host" and user.key == self.state.hostKey
        if op == "setReady" or (op == "rematch" and not isHost):
            self.setReady(user, data.get("isReady", True))
        elif isHost:
            self.start()
        elif self.rules.start == "host":
            raise Refusal("notHost", "Only the host can start the match.")
        else:
            raise Refusal("notAllowed", "This match is not started by a host.")

    def setReady(self, user: User, isReady: bool) -> None:
        seat = self.ownSeat(user)
        if self.state.phase != "playing":
            self.changeSeat(seat, isReady=isReady)
            self.startIfDue()

    def _obstacle(self) -> Refusal | None:
        rules, seated = self.rules, self.state.seats
        if all(seat.isBot for seat in seated) or (len(seated) < rules.minPlayers and not rules.fillSeats):
            return Refusal("tooFewPlayers", f"The match needs {rules.minPlayers} or more players.")
        if away := next((seat for seat in seated if seat.isAway), None):
            return Refusal("playerAway", f"{away.name} has lost the connection.")
        if rules.teams and len({seat.team for seat in seated}) == 1 < rules.minPlayers <= len(seated):
            return Refusal("tooFewPlayers", "Everybody is in the same team.")
        return None

    def startIfDue(self) -> None:
        state, rules = self.state, self.rules
        if state.phase == "playing" or self._room.isDestroyed or not all(seat.isReady for seat in state.seats):
            return
        isFull = len(state.seats) >= min(rules.maxPlayers, self._room.maxUsers)
        isDue = rules.start == "ready" or (rules.start == "full" and (isFull or state.phase == "over"))
        # Somebody whose arrival is still queued would be left out. Their event leads here again.
        if isDue and self._obstacle() is None and all(each.isAnnounced for each in self._attendees() if each.isPlayer):
            self.start()
        elif state.phase == "over" and len(state.seats) < rules.minPlayers:
            # Those who are left want to play on, so matchmaking may send others.
            self._change(phase="waiting")
            self._setTimers()

    def start(self) -> None:
        rules = self.rules
        if (obstacle := self._obstacle()) is not None:
            raise obstacle
        if rules.rated:
            # Raises in a zone without ratings: better now than at the end.
            self._runner.zone.features.need(Ratings)
        seated = self.state.seats
        fillers = [seats.botSeat(number, MatchSeat(), rules) for number in range(len(seated), rules.minPlayers)]
        self.begin([*seated, *fillers])
        self._tell(MatchStarted(self.state.seats))

    def begin(self, seated: Sequence[MatchSeat], id: str | None = None) -> None:
        attendees = self._attendees()
        taken = {each.key: each.playerId for each in attendees if each.isPlayer}
        free = (number for number in itertools.count(1) if number not in taken.values())
        self._runner.act("startMatch", [seat.key for seat in seated])
        self._change(
            phase="playing",
            number=self.state.number + 1,
            id=id or self._runner.random.randbytes(12).hex(),
            seats=seats.numbered(
                attrs.evolve(seat, isReady=False) for seat in seats.withTeams(seated, self.rules.teams)
            ),
            playerIds=tuple(taken.get(seat.key) or next(free) for seat in seated),
            result=None,
        )
        self._noteAccounts(attendees)
        self.areBotsDue = True
        self._setTimers()

    def resume(self, seated: Sequence[MatchSeat], id: str | None) -> None:
        # The match brings its own bots, in place of those that the extension has seated by hand.
        self._change(bots={user.key: -1 for user in self._room.players if user.isBot})
        named = list(seated)
        for at, seat in enumerate(seated):
            if seat.isBot or not seat.key:
                named[at] = (seats.botSeat if seat.isBot else seats.vacantSeat)(at, seat, self.rules)
        self.begin(named, id)
        self.followMembers()

    # The end

    def end(
        self, values: Mapping[Any, float], areScores: bool = False, isForfeit: bool = False, details: Any = None
    ) -> None:
        if self.rules.rated:
            # A guest may have registered since the start.
            self._noteAccounts(self._attendees())
        state, rated = self.state, self.rules.rated
        standings = standingsOf(state.seats, values, areScores)
        places = {each.key: each.place for each in standings if each.place is not None}
        teams = {each.key: each.team for each in standings if each.team is not None}
        if len({(team, places.get(key)) for key, team in teams.items()}) > len(set(teams.values())):
            # The members of a team have been given places of their own, so each is rated alone.
            teams = {}
        isRated = bool(rated and places) and len({teams.get(key, key) for key in state.accountKeys}) > 1
        self._runner.act("endMatch", places)
        # Ratings leave guests out themselves, and know of an account that has not been seen since `resume`.
        if rated and len(places) > 1:
            ratings = RatingsApi(RunnerCalls(self._runner), self._runner.zone.features)
            ratings.report(state.id, places, rated if isinstance(rated, str) else "default", teams=teams)
        result = MatchResult(
            standings=standings, isForfeit=isForfeit, isAbandoned=not values, isRated=isRated, details=details
        )
        self._change(phase="over", result=result, playerIds=(), bots=dict.fromkeys(state.bots, -1))
        self.followMembers()
        self._change(seats=tuple(attrs.evolve(seat, isReady=seat.isBot) for seat in self.state.seats))
        self._tell(MatchEnded(result))

    def tellAttendance(self) -> None:
        if not self._room.isDestroyed:
            self._tell(AttendanceChanged(self.state.seats))

    def _tell(self, event: events.Event) -> None:
        if (handler := self._runner.spec.handlers.get(type(event))) is not None:
            handler(self._runner.extension, event)
