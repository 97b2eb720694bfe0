"""Replays recorded turns in a real room runner. Users, the time and outside results come from the recording."""

import asyncio
import logging
import random
import typing
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Self

import attrs
import msgspec

from ..core import events
from ..core.data.codec import encode, prepareKeys
from ..core.limits.options import Limits
from ..core.model import Room, Session, User
from ..core.refusal import Refusal
from ..core.seating import takeSeat, vacateSeat
from ..core.serialqueue import SerialQueue
from ..core.world import World
from ..durability.saver import RoomSaver
from ..extension.errors import explain
from ..features.variables.feature import Variables
from ..loading.migration import revive
from ..loading.plans import ExtensionPlan, ZonePlan
from ..loading.references import resolve
from ..matches.events import MatchRequest
from ..replay.format import Header, Outcome, Person, Presence, Turn
from ..replay.recorder import actionsOf, comparable
from ..runtime import inputs
from ..runtime.observer import Effect, TurnObserver
from ..runtime.roomrunner import RoomRunner
from ..runtime.services import Runtime
from ..runtime.tasks import makeTask
from ..runtime.timers import Timer
from ..runtime.zone import RunningZone
from ..store.memory import MemoryStore
from .clock import VirtualLoop


class Divergence(Exception):
    """The code does something other than what was recorded."""


@attrs.define
class TurnResult:
    actions: list[Any] = attrs.Factory(list)
    result: Any = None
    refusal: str | None = None
    cause: str = ""
    unasked: list[Any] = attrs.Factory(list)
    """The requests to the store, `api.io` or `api.call` that the recorded turn made, and this one has not."""


class _ReplayZone(RunningZone):
    def publish(self, event: Any) -> None:
        """Every event that the room received is in the recording."""

    def openRunner(self, room: Room, plan: ExtensionPlan, extension: Any) -> None:
        """Rooms that this one makes run no code."""


class _ReplayRunner(RoomRunner):
    failure: BaseException | None = None

    def _fire(self, timer: Timer) -> None:
        """A timer runs only when the recording has a turn for it."""

    def _send(self, effects: list[Effect], input: inputs.Input | None = None) -> None:
        """Nothing is sent or spawned."""

    def enqueue(self, input: inputs.Input, done: inputs.Done) -> None:
        """Every turn that the room queued for itself is in the recording."""

    def _keepOrder(self) -> None:
        pass

    def reportFailure(self, name: str, error: BaseException) -> None:
        self.failure = error


class _Unrecorded:
    """In place of a result that was not data, such as a connection. It can be passed around, but not used."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> "_Unrecorded":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Unrecorded(name)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise RuntimeError(f"{self.__name__} belongs to a result of api.io that was not data, and so was not recorded")


class Replayer(TurnObserver):
    def __init__(self, header: Header, zone: ZonePlan, plan: ExtensionPlan, limits: Limits) -> None:
        extension = revive(plan, header.state, header.shape, header.timers)
        self.startsWrites = header.startsWrites
        self._loop = VirtualLoop(0)
        self._loop.set_task_factory(makeTask)
        self._turn = Turn(0, "hook", "")
        self._played = TurnResult()
        self._input: inputs.Input = inputs.NoInput()
        self._began = 0.0
        self._divergence: Divergence | None = None
        self._users: dict[int, User] = {}
        clock: Any = _Clock(self._loop, lambda: self._turn.time)
        world = World(clock, limits, random.Random(0).randbytes)
        world.roomIds.skipTo(header.roomId)
        # A new bot has an id of this range until it gets its recorded one.
        world.userIds.skipTo(2**53)
        # A turn that reports a match result commits it, here to a store that is thrown away.
        (store := MemoryStore(self._loop)).open()
        runtime = Runtime(world, self._loop, partial(self._loop.run_in_executor, None), store, None)
        self._zone = _ReplayZone(runtime, attrs.evolve(zone, name=header.zone, extensions={}, rooms={}))
        self._room = Room(header.roomId, header.roomName, header.options, "kept", None)
        self._room.code = header.roomCode
        self._zone.rooms.add(self._room)
        runner = self._runner = _ReplayRunner(self._zone, self._room, plan)
        runner.log = logging.LoggerAdapter(logging.Logger("replay", logging.CRITICAL), {})
        runner.observer = self
        runner.random.setstate((header.randomKey, header.randomDrawn))
        runner.timers.restore(header.timers, header.lastTimerId)
        runner.install(plan, extension)
        if header.match is not None:
            runner.needMatch().restore(header.match)
        self._applyPresence(header.present)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for task in asyncio.all_tasks(self._loop):
            task.cancel()
        self._loop.run(0)
        self._loop.close()

    @property
    def state(self) -> Any:
        return self._runner.extension.state

    def play(self, turn: Turn) -> TurnResult:
        runner = self._runner
        self._turn, self._played, runner.failure = turn, TurnResult(), None
        self._applyPresence(turn.moves)
        room = self._room
        room.isDestroyed = turn.isRoomGone
        if turn.facts is not None:
            room._adjust(turn.facts.options)
            if (name := turn.facts.name or room.name) != room.name:
                self._zone.rooms.index.rename(room, name)
            if (variables := self._zone.features.get(Variables)) is not None:
                variables.write(room, turn.facts.variables, turn.facts.claims)
            room.isLocked, room._waitingSince = turn.facts.isLocked, turn.facts.waitingSince
        self._began, self._input = self._loop.time(), self._inputOf(turn)
        later = [self._loop.call_later(seconds, self._applyNextPresence) for seconds, _ in turn.laterMoves]
        isStart = (turn.kind, turn.name) == ("hook", "start")
        if isStart:
            runner.timers.beginStart()
        ended = self._loop.create_future()
        self._loop.call_soon(runner.runTurn, self._input, lambda result, refusal: ended.set_result(None))
        self._loop.run(2 * runner.runtime.world.limits.handlerTimeout, ended.done)
        for handle in later:
            handle.cancel()
        self._applyPresence([move for _, move in turn.laterMoves])
        if isStart:
            runner.timers.endStart()
            runner.saver = RoomSaver(runner) if runner.spec.durable else None
        if self._divergence is not None:
            raise self._divergence
        self._played.unasked = [outcome.question for outcome in turn.outcomes]
        return self._played

    def _inputOf(self, turn: Turn) -> inputs.Input:
        if turn.kind == "command" and turn.person is not None:
            return inputs.CommandInput(self._user(turn.person), turn.name, turn.arguments)
        if turn.kind == "tick":
            applied = msgspec.convert(turn.arguments, list[tuple[Person, str, Any]])
            return inputs.TickInput(
                [inputs.CommandInput(self._user(who), name, data) for who, name, data in applied], None
            )
        if turn.kind == "event":
            kind: Any = MatchRequest if turn.name == "matchRequest" else events.ROOM_EVENTS[turn.name]
            known = {"user": turn.person and self._user(turn.person), "room": self._room, "rooms": (self._room,)}
            fields = {name: value for name, value in known.items() if name in attrs.fields_dict(kind)}
            return inputs.EventInput(kind(**fields, **turn.arguments))
        if turn.kind == "timer":
            if turn.arguments not in self._runner.timers.byId:
                raise Divergence("That timer is not set.")
            return inputs.TimerInput(self._runner.timers.byId[turn.arguments])
        if turn.kind == "hook":
            return inputs.HookInput(turn.name)
        return (inputs.CallInput if turn.kind == "call" else inputs.MethodInput)(turn.name, turn.arguments)

    def _user(self, person: Person) -> User:
        user = self._users.get(person.id)
        if user is None:
            session = Session(None, SerialQueue(self._zone.runtime.scheduler), lambda: None)
            user = self._users[person.id] = User(person.id, person.name, person.key, session, person.isBot)
            for namesake in (self._zone.public.userByKey(person.key), self._zone.public.findUser(person.name)):
                self._logOut(namesake)
            self._zone.logins.add(user)
        user.role = person.role
        return user

    def _logOut(self, user: User | None) -> None:
        if user is not None and user.isLoggedIn:
            user.isLoggedIn = False
            self._zone.users.remove(user)

    def _applyNextPresence(self) -> None:
        self._applyPresence([self._turn.laterMoves.pop(0)[1]])

    def _applyPresence(self, moves: list[Presence]) -> None:
        for move in moves:
            user = self._user(move.person)
            user.session.isAway, user.variables = move.isAway, move.variables
            if move.seat is not None:
                takeSeat(self._room, user, move.seat)
            elif user in self._room:
                vacateSeat(self._room, user)
            if not move.isLoggedIn:
                self._logOut(user)

    def readClock(self, now: float) -> float:
        clock = self._turn.clock
        return clock.pop(0) if len(clock) > 1 else clock[0] if clock else now

    def acted(self, *action: Any) -> None:
        self._played.actions.append(comparable(action))

    def seatBot(self, seat: Callable[[], User]) -> User:
        user = seat()
        if self._turn.bots:
            self._zone.users.remove(user)
            user.id, user.name, user.key, *_ = msgspec.structs.astuple(self._turn.bots.pop(0))
            self._zone.users.add(user)
            self._users[user.id] = user
        return user

    def _recorded(self, question: tuple[Any, ...]) -> Outcome:
        asked, outcomes = msgspec.msgpack.decode(encode(comparable(question))), self._turn.outcomes
        index = next((index for index, each in enumerate(outcomes) if each.question == asked), None)
        if index is None:
            recorded = "; ".join(repr(each.question) for each in outcomes) or "nothing more"
            self._divergence = Divergence(f"It asks for something else:\n  recorded: {recorded}\n  now:      {asked!r}")
            raise self._divergence
        return outcomes.pop(index)

    def looked(self, question: tuple[Any, ...], look: Callable[[], Any]) -> Any:
        return msgspec.msgpack.decode(self._recorded(question).value)

    def outcome(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        future, outcome = self._loop.create_future(), self._recorded(question)
        self._loop.call_at(self._began + outcome.after, self._settle, future, outcome, kind)
        return future

    def _settle(self, future: "asyncio.Future[Any]", outcome: Outcome, kind: Any) -> None:
        if future.done() or outcome.kind == "pending":
            return
        if outcome.kind == "value":
            future.set_result(_decodeAs(kind, outcome.value))
        elif outcome.kind == "opaque":
            future.set_result(_Unrecorded(outcome.value))
        else:
            future.set_exception(Refusal(*outcome.value) if outcome.kind == "refusal" else _rebuild(*outcome.value))
            future.exception()

    def turnEnded(self, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        played, failure = self._played, self._runner.failure
        played.actions += actionsOf(self._runner.timers, self._input, effects, refusal)
        played.result, played.refusal = result, refusal.code if refusal else None
        played.cause = f" ({explain(failure)})" if failure else ""


class _Clock:
    """Stands still at the time of the recorded turn."""

    def __init__(self, loop: VirtualLoop, now: Callable[[], float]) -> None:
        self.now, self.monotonic, self.callSoon = now, now, loop.callSoon

    def callLater(self, delay: float, function: Callable[..., object], *args: Any) -> "_Clock":
        return self

    def cancel(self) -> None:
        """Nothing happens by itself on this clock."""


def _decodeAs(function: Any, packed: bytes) -> Any:
    """The return annotation of what `io` ran turns dicts back into attrs objects."""
    untyped = msgspec.msgpack.decode(packed)
    try:
        prepareKeys(kind := typing.get_type_hints(function)["return"])
        typed = msgspec.msgpack.decode(packed, type=kind)
    except (KeyError, NameError, TypeError, msgspec.ValidationError):
        return untyped
    # An int that was annotated as a float stays an int.
    return untyped if typed == untyped and type(typed) in (float, list, dict) else typed


def _rebuild(reference: str, text: bytes) -> Exception:
    kind = resolve(reference, mayImport=False)
    kind = kind if kind is not None and issubclass(kind, Exception) else Exception
    error: Exception = kind.__new__(kind)
    error.args = (text.decode(errors="replace"),)
    return error
