"""Records what goes into each of a room's turns, and what comes out."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, Protocol

import attrs
import msgspec

from ..core import events
from ..core.clock import Clock
from ..core.data.codec import NOT_DATA, encode
from ..core.data.values import copyData
from ..core.messages.notices import ExtensionMessage
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..durability.pendingratings import PendingRating
from ..durability.statecodec import tryPack
from ..extension.common import Extension
from ..extension.randomness import SeededRandom
from ..loading.plans import ExtensionPlan, ZonePlan
from ..loading.references import referenceTo
from ..loading.settings import unstructure
from ..matches.holder import MatchHolder
from ..runtime.inputs import (
    CallInput,
    CommandInput,
    EventInput,
    HookInput,
    Input,
    MethodInput,
    NoInput,
    TickInput,
    TimerInput,
)
from ..runtime.observer import Effect, TurnObserver, nameOf
from ..runtime.ordering import Gap
from ..runtime.timers import Timers
from .folder import Recording, RecordingFolder
from .format import SIGNATURE, SUFFIX, Header, Outcome, Person, Presence, RoomProperties, Turn, editBetween, frame


class RecordedRoom(Protocol):
    """What a recording is taken from. Its `str` names it in the log."""

    room: Room
    plan: ExtensionPlan
    extension: Extension[Any]
    timers: Timers
    log: "logging.LoggerAdapter[logging.Logger]"

    @property
    def random(self) -> SeededRandom: ...
    @property
    def match(self) -> MatchHolder | None: ...
    @property
    def isHandlerCurrent(self) -> bool: ...
    def stateAfterTurn(self) -> bytes | None: ...


def personOf(user: User) -> Person:
    return Person(user.id, user.name, user.key, user.isBot, user.role)


def comparable(parts: Iterable[Any]) -> list[Any]:
    """A copy that can be stored and compared. A user becomes their key, and what is not data becomes "?"."""
    copies = []
    for part in parts:
        try:
            copies.append(part.key if isinstance(part, User) else copyData(part))
        except NOT_DATA:
            copies.append("?")
    return copies


def actionsOf(timers: Timers, input: Input, effects: list[Effect], refusal: Refusal | None) -> list[Any]:
    """What a turn that is ending has sent, and done to its timers."""
    actions: list[Any] = []
    for action, args in effects:
        if isinstance(action, Gap):
            continue
        if isinstance(action, PendingRating):
            actions.append(["report", *comparable([action.match])])
        elif isinstance(args[0], ExtensionMessage):
            recipients = [user.key for user in args[1]] if len(args) > 1 else []
            actions.append(["send", args[0].name, args[0].data, recipients])
        elif action.__name__ == "spawn":
            actions.append(["spawn", nameOf(args[0]), *comparable(args[0].args)])
        else:
            actions.append([action.__name__, *(each.key for each in args if isinstance(each, User))])
    for timer, isSet in timers.changes() if refusal is None else ():
        details = [msgspec.msgpack.decode(timer.arguments), timer.deadline, timer.interval] if isSet else []
        actions.append(["setTimer" if isSet else "cancelTimer", timer.method, *details])
    if isinstance(input, EventInput) and isinstance(input.event, events.PublicMessage):
        actions.append(["text", input.event.text])
    return actions


class Recorder(TurnObserver):
    def __init__(self, runner: RecordedRoom, zone: ZonePlan, clock: Clock, folder: RecordingFolder) -> None:
        self._clock = clock
        self._runner = runner
        self._folder = folder
        self._turn: Turn | None = None
        self._input: Input = NoInput()
        self._moves: list[Presence] = []
        self._facts: RoomProperties | None = None
        self._began = self._lastSeconds = 0.0
        self._state = tryPack(runner.extension.state) or b""
        self._recording = Recording(folder.folder / self._fileName(zone.name))
        self._append(self._header(zone), SIGNATURE)

    def _fileName(self, zoneName: str) -> str:
        runner, folder = self._runner, self._folder
        folder.recordingsMade += 1
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(self._clock.now()))
        words = (re.sub(r"[^A-Za-z0-9]+", "_", name)[:40] for name in (zoneName, runner.room.name))
        return "-".join((stamp, *words, str(runner.room.id), str(folder.recordingsMade))) + SUFFIX

    def _header(self, zone: ZonePlan) -> Header:
        runner, room = self._runner, self._runner.room
        timers, lastTimerId = runner.timers.saved()
        randomKey, randomDrawn = runner.random.getstate()
        return Header(
            config=zone.source,
            zone=zone.name,
            roomId=room.id,
            roomName=room.name,
            options=attrs.evolve(room._options, password=None),
            extension=runner.plan.spec.reference,
            settings=unstructure(runner.plan.settings),
            codeVersion=zone.codeVersion,
            shape=runner.plan.spec.codec.shape,
            state=self._state,
            randomKey=randomKey,
            randomDrawn=randomDrawn,
            timers=timers,
            lastTimerId=lastTimerId,
            present=[self._presence(user) for user in room.users],
            startsWrites=True,
            roomCode=room.code,
            match=None if runner.match is None else runner.match.state,
        )

    def _presence(self, user: User) -> Presence:
        return Presence(
            personOf(user), self._runner.room._seats.get(user), user.isAway, user.isLoggedIn, dict(user.variables)
        )

    def heard(self, event: Any) -> None:
        if isinstance(event, (*events.MEMBER_EVENTS, events.UserLost, events.LogOut)) and not self._recording.isEnded:
            if self._turn is None:
                self._moves.append(self._presence(event.user))
            else:
                self._turn.laterMoves.append((self._secondsIntoTurn(), self._presence(event.user)))

    def _secondsIntoTurn(self) -> float:
        """Seconds into the turn, and never the same twice, so that a replay keeps the order."""
        self._lastSeconds = max(self._clock.monotonic() - self._began, self._lastSeconds + 1e-5)
        return self._lastSeconds

    def turnBegan(self, input: Input, time: float) -> None:
        isStale = isinstance(input, TimerInput) and not input.isRepeat and not self._runner.timers.isDue(input.timer)
        self._turn = None if self._recording.isEnded or isStale else _describe(input, time)
        if (turn := self._turn) is not None:
            room = self._runner.room
            options = attrs.evolve(room._options, password=None)
            facts = RoomProperties(
                options, room.isLocked, {**room.variables}, {**room._claims}, room._waitingSince, room.name
            )
            turn.moves, turn.isRoomGone = self._moves, room.isDestroyed
            turn.facts = None if facts == self._facts else facts
            self._input, self._moves, self._facts, self._lastSeconds = input, [], facts, 0
            self._began = self._clock.monotonic()

    @property
    def _isInTurn(self) -> bool:
        return self._turn is not None and self._runner.isHandlerCurrent

    def readClock(self, now: float) -> float:
        if self._turn is not None and self._isInTurn:
            self._turn.clock.append(now)
        return now

    def acted(self, *action: Any) -> None:
        if self._turn is not None and self._isInTurn:
            self._turn.actions.append(comparable(action))

    def seatBot(self, seat: Callable[[], User]) -> User:
        user = seat()
        if self._turn is not None:
            self._turn.bots.append(personOf(user))
        return user

    def outcome(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        if self._turn is None or not self._isInTurn:
            return begin()
        self._turn.outcomes.append(outcome := Outcome(comparable(question)))
        try:
            future = asyncio.ensure_future(begin())
        except Exception as error:
            _fillOutcome(outcome, error)
            raise
        # Not the future's own method, which `Answer` overrides to learn that somebody awaits it.
        asyncio.Future.add_done_callback(future, partial(self._outcomeArrived, self._turn, outcome))
        return future

    def looked(self, question: tuple[Any, ...], look: Callable[[], Any]) -> Any:
        value = look()
        if self._turn is not None and self._isInTurn:
            self._turn.outcomes.append(Outcome(comparable(question), "value", encode(value)))
        return value

    def _outcomeArrived(self, turn: Turn, outcome: Outcome, future: "asyncio.Future[Any]") -> None:
        if future.cancelled() or turn is not self._turn:
            return
        outcome.after = self._secondsIntoTurn()
        _fillOutcome(outcome, future.exception() or future)

    def turnWithdrawn(self) -> None:
        turn, self._turn = self._turn, None
        if turn is not None:
            self._moves, self._facts = [*turn.moves, *(move for _, move in turn.laterMoves)], None

    def turnEnded(self, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        turn, self._turn = self._turn, None
        if turn is None:
            return
        state = self._runner.stateAfterTurn()
        if state is None:
            self._stopRecording("its state is not data")
            return
        turn.result, turn.refusal = result, refusal.code if refusal else None
        turn.actions += actionsOf(self._runner.timers, self._input, effects, refusal)
        turn.edit, self._state = editBetween(self._state, state), state
        self._append(turn)

    def close(self) -> None:
        self._recording.isEnded = True

    def _append(self, entry: Header | Turn, prefix: bytes = b"") -> None:
        try:
            self._folder.append(self._recording, prefix + frame(entry))
        except NOT_DATA as error:
            self._stopRecording(str(error))

    def _stopRecording(self, cause: str) -> None:
        self._runner.log.warning("The recording of %s ends here: %s", self._runner, cause)
        self.close()


def _fillOutcome(outcome: Outcome, ending: "BaseException | asyncio.Future[Any]") -> None:
    if isinstance(ending, Refusal):
        outcome.kind, outcome.value = "refusal", [ending.code, ending.message]
    elif isinstance(ending, BaseException):
        outcome.kind, outcome.value = "error", [referenceTo(type(ending)), str(ending).encode(errors="replace")]
    else:
        try:
            outcome.kind, outcome.value = "value", encode(ending.result())
        except NOT_DATA:
            outcome.kind, outcome.value = "opaque", type(ending.result()).__name__


def _describe(input: Input, time: float) -> Turn | None:
    match input:
        case CommandInput():
            return Turn(time, "command", input.name, personOf(input.user), copyData(input.arguments))
        case TickInput(commands):
            inputs = [[personOf(each.user), each.name, copyData(each.arguments)] for each in commands]
            return Turn(time, "tick", input.name, None, inputs)
        case EventInput(event):
            fields = attrs.asdict(event, recurse=False)  # type: ignore[arg-type]
            user = fields.pop("user", None)
            details = {name: value for name, value in fields.items() if name not in ("room", "rooms")}
            return Turn(time, "event", input.name, personOf(user) if user else None, copyData(details))
        case TimerInput(timer):
            return Turn(time, "timer", input.name, None, timer.id)
        case MethodInput():
            return Turn(time, "call" if isinstance(input, CallInput) else "spawned", input.name, None, input.arguments)
        case HookInput():
            return Turn(time, "hook", input.name)
    return None
