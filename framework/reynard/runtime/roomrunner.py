"""Runs a room's extension in turns."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core import events
from ..core.data.codec import NOT_DATA, encode
from ..core.refusal import Refusal
from ..core.room import Room
from ..core.serialqueue import SerialQueue
from ..durability.pendingratings import PendingRating
from ..durability.retries import REDOS, waitToRepeat
from ..durability.saver import Finish, RoomSaver
from ..durability.seathold import SeatHold
from ..durability.turnwrites import TurnWrites
from ..extension.api import Api, RoomApi
from ..extension.common import Extension
from ..extension.errors import HANDLER_FAILURES, repeatedRequest
from ..loading.plans import ExtensionPlan
from ..store.errors import unavailable
from ..sync.views import Views
from .inputs import CommandInput, Done, EventInput, Input, NoInput, TimerInput
from .observer import Effect
from .ordering import addGap, openGaps, withoutGaps
from .outside import currentTurn
from .roomlifecycle import RoomLifecycle
from .roster import Roster
from .runner import ExtensionRunner

if TYPE_CHECKING:
    from .zone import RunningZone


class RoomRunner(ExtensionRunner):
    room: Room

    def __init__(self, zone: "RunningZone", room: Room, plan: ExtensionPlan) -> None:
        self.room = room
        super().__init__(zone, plan.spec.cls.__name__, plan)
        self.queue = SerialQueue(self.runtime.scheduler)
        self.roster = Roster(room)
        self.views = Views(self)
        self.lifecycle = RoomLifecycle(self)
        self.saver: RoomSaver | None = None
        self.breakdown: Refusal | None = None
        """The answer to everything, once the extension has stopped or failed to start."""
        self.clockReads = 0
        self.packedState = b"", 0
        """In a durable room, the state as the last handler that returned left it, and its digest."""
        # What the current turn will do if it returns. None between turns.
        self._effects: list[Effect] | None = None
        # What earlier turns will do once the store works again.
        self._withheld: list[Effect] = []
        self._frozenAt: float | None = None
        self._turn: object = None
        self._isRepeatable, self._wasGone = True, False

    def install(self, plan: ExtensionPlan, extension: Extension[Any]) -> None:
        vars(extension)["room"] = self.room
        super().install(plan, extension)
        self.views.invalidate()
        self.packedState = b"", 0

    def _makeApi(self) -> Api:
        return RoomApi(self)

    def now(self) -> float:
        """Stands still through a plain `def` handler, so that a replay can give the same time."""
        self.clockReads += 1
        return self._frozenAt or self.observer.readClock(self.runtime.world.clock.now())

    @property
    def _commitsFirst(self) -> bool:
        return self.spec.durable and self.spec.saveInterval is None

    @property
    def _isAheadOfStore(self) -> bool:
        """Without a saver, a durable room is starting, and is saved once it has."""
        return self._commitsFirst if self.saver is None else self.saver.isBehind

    @property
    def isInTurn(self) -> bool:
        return self._effects is not None

    @property
    def isTurnCurrent(self) -> bool:
        """Whether the code that is running now comes from the turn that is under way."""
        return self._effects is not None and currentTurn.get() is self._turn

    def checkActing(self) -> None:
        if self._effects is None:
            raise RuntimeError(
                "A room extension acts only during a turn. Come back through api.after or api.spawn(..., then=...)"
            )

    def effect(self, action: Callable[..., object], *args: Any) -> None:
        if self._effects is None:
            self.checkActing()
        else:
            self._effects.append((action, args))

    def act(self, *action: Any) -> None:
        self._cannotUndo()
        if self._effects and self.turnWrites is not None and self.turnWrites.endsRoom and self.isTurnCurrent:
            # This operation may count on the room being gone.
            self.turnWrites.endsRoom = False
            self._effects[:] = [each for each in self._effects if each[0] != self.zone.rooms.destroy]
            super().destroyRoom(self.room)
        self._keepOrder()
        super().act(*action)

    def askOutside(self, question: tuple[Any, ...], begin: Callable[[], Awaitable[Any]], kind: Any = Any) -> Any:
        self._cannotUndo()
        if question[0] in ("call", "transfer"):
            self._keepOrder()
        return super().askOutside(question, begin, kind)

    def _cannotUndo(self) -> None:
        if self.isTurnCurrent:
            self._isRepeatable = False

    def _keepOrder(self) -> None:
        if self._effects:
            addGap(self._effects)

    def destroyRoom(self, room: Room) -> None:
        """A room that was gone could not run its turn again, so one that has written goes when it commits."""
        if room is self.room and self.turnWrites is not None and self.turnWrites.isWriting and self.isTurnCurrent:
            self.turnWrites.endsRoom = True
            self.effect(self.zone.rooms.destroy, room)
        else:
            super().destroyRoom(room)

    def currentWrites(self) -> TurnWrites | None:
        if self.saver is None or not self.isTurnCurrent or not self.observer.startsWrites:
            return None
        if self._wasGone:
            # Nothing is left to commit with. The record goes first, so that no crash brings the turn back.
            self.saver.roomLost()
            return None
        self.turnWrites = self.turnWrites or TurnWrites(self.runtime)
        return self.turnWrites

    def checkBacklog(self) -> None:
        """Raises if a client may not add to this room's queue."""
        if self.queue.busy and self.queue.waiting >= self.runtime.world.limits.maxQueuedCommands:
            raise Refusal("busy", "Too many commands are waiting in this room.")
        if self.lifecycle.isStuck:
            raise unavailable()

    def checkSeating(self) -> None:
        """Raises if a client may not take or change a seat here."""
        self.checkBacklog()
        if self.breakdown is not None:
            raise self.breakdown.with_traceback(None)
        if self.saver is not None and self.saver.isBehind:
            raise unavailable()

    def onceStoreWorks(self, seat: Callable[[], Any]) -> Any:
        """Gives `seat()`, or an awaitable of it. A `userJoin` cannot be refused, so the store is tried first."""

        async def tryFirst() -> Any:
            await self.zone.repository.checkWritable()
            return seat()

        return tryFirst() if self._commitsFirst else seat()

    def deliverEvent(self, event: events.Event) -> None:
        if not self.isActive:
            return
        self.observer.heard(event)
        input = EventInput(event)
        done: Done = partial(self.logUnanswered, input)
        if isinstance(event, events.UserJoin):
            self.roster.expect(event.user)
        elif isinstance(event, events.UserExit):
            self.views.forget(event.user)
        if self._commitsFirst and (
            isinstance(event, events.UserJoin)
            or (isinstance(event, events.UserBack) and self.roster.hasOtherSession(event.user))
        ):
            hold = SeatHold(event.user.session, self.runtime.world.clock, self._isWaitingForStore)
            done = partial(self._seatSaved, input, hold.release)
        self.enqueue(input, done)
        if isinstance(event, events.RoomLost):
            self.lifecycle.roomLost()

    def _isWaitingForStore(self) -> bool:
        return self.lifecycle.isStuck or (self.saver is not None and self.saver.isBehind)

    def _seatSaved(self, input: Input, release: Callable[[], None], result: Any, refusal: Refusal | None) -> None:
        if self.saver is not None and self.saver.isBehind:
            self._withheld.insert(0, (release, ()))
        else:
            release()
        self.logUnanswered(input, result, refusal)

    def runOrQueue(self, input: Input, done: Done) -> None:
        if self.queue.busy or self.lifecycle.isAsleep:
            self.queue.run(partial(self._beginTurn, input, done))
        else:
            self.queue.busy = True
            self.runTurn(input, partial(self._releaseQueue, done))

    def enqueue(self, input: Input, done: Done) -> None:
        self.queue.push(partial(self._beginTurn, input, done))

    def whenIdle(self, done: Done) -> None:
        """Calls back once the turns that are queued now have run."""
        self.queue.push(partial(self._releaseQueue, done, None, None))

    def refreshViews(self) -> None:
        self.whenIdle(lambda result, refusal: self._release([]) if self.lifecycle.isRunning else None)

    def _beginTurn(self, input: Input, done: Done) -> None:
        if self.lifecycle.isAsleep and self.breakdown is None:
            self.lifecycle.wake(input, partial(self._releaseQueue, done))
        elif type(input) is CommandInput and (payer := input.user.session.payer) is not None:
            payer.run(self.runTurn, input, partial(self._releaseQueue, done))
        else:
            self.runTurn(input, partial(self._releaseQueue, done))

    def _releaseQueue(self, done: Done, result: Any, refusal: Refusal | None) -> None:
        try:
            done(result, refusal)
        finally:
            self.queue.release()

    def runTurn(self, input: Input, done: Done) -> None:
        """One turn, for a caller that holds the queue."""
        clock = self.runtime.world.clock
        now, self.lifecycle.lastUsed = clock.now(), clock.monotonic()
        if type(input) is EventInput and isinstance(input.event, events.SHOWN_EVENTS):
            self.roster.announce(input.event, now)
            self.views.invalidate()
        if self.breakdown is not None:
            done(None, self.breakdown)
            return
        if self.saver is not None:
            if type(input) is CommandInput and self.roster.hasApplied(input):
                done(None, repeatedRequest())
                return
            # The store fences what is written, but not every answer waits for a write.
            if input.isRefusable and not self.runtime.holdsLease():
                done(None, unavailable())
                return
        self._run(input, done, now, 1)

    def _run(self, input: Input, done: Done, now: float, attempt: int) -> None:
        self._effects, self._frozenAt, self._turn, self._isRepeatable = [], now, object(), True
        self._wasGone = self.room.isDestroyed
        self.timers.beginTurn()
        self.observer.turnBegan(input, now)
        self.runtime.inspector.turnBegan(self)
        token = currentTurn.set(self._turn)
        self.callHandler(input, partial(self._endTurn, input, done, attempt))
        currentTurn.reset(token)
        self._frozenAt = None

    def _packState(self) -> None:
        self.packedState = self.spec.codec.pack(self.extension.state, self.packedState)

    def _endTurn(self, input: Input, done: Done, attempt: int, result: Any, refusal: Refusal | None) -> None:
        effects, self._effects, self._frozenAt = self._effects or [], None, None
        turnWrites, self.turnWrites = self.turnWrites, None
        if self.room.idleTimeout and refusal is None and type(input) is CommandInput:
            self.zone.features.idle.acted(input.user, self.room)
        if self.saver is None:
            if refusal is not None:
                self.runtime.inspector.turnRefused(self, input.name, refusal)
            self._conclude(done, effects, result, refusal)
            return
        standing = self._withheld + effects if refusal is None else self._withheld
        ratings = [action for action, _ in standing if type(action) is PendingRating]
        conclude = partial(self._conclude, done, effects, result)
        # A rating is a write too, and a room that saves only now and then must not fall behind it.
        isRated = bool(ratings) and self.spec.saveInterval is not None and not self._wasGone
        if turnWrites is not None or isRated:
            (turnWrites := turnWrites or TurnWrites(self.runtime)).close()
            if (turnWrites.changes.writes or isRated) if refusal is None else refusal.code == "storeUnavailable":
                commit = self._commitOrUndo(turnWrites, input, refusal, ratings)
                self.runtime.startTask(self._endWriting(commit, input, done, attempt, effects, conclude))
                return
        self.saver.settle(input, refusal, ratings, conclude)

    async def _commitOrUndo(
        self, turnWrites: TurnWrites, input: Input, refusal: Refusal | None, ratings: list[PendingRating]
    ) -> Refusal | None:
        assert self.saver is not None
        if refusal is None:
            return await self.saver.commitWith(turnWrites, input, ratings, 0 if self._isRepeatable else REDOS)
        self.saver.withdraw()
        return refusal

    async def _endWriting(
        self,
        commit: Awaitable[Refusal | None],
        input: Input,
        done: Done,
        attempt: int,
        effects: list[Effect],
        conclude: Finish,
    ) -> None:
        failure = await commit
        if failure is not None:
            effects[:] = withoutGaps(effects)
            if await waitToRepeat(self, input, failure, attempt, self._isRepeatable):
                self._run(input.again(), done, self.runtime.world.clock.now(), attempt + 1)
                return
            if type(input) is TimerInput and self.runtime.isStopping:
                self.timers.putBack(input.timer)
            if not input.isRefusable:
                self.enqueueUnanswered(NoInput())
        conclude(failure)

    def _conclude(self, done: Done, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        if refusal is not None:
            withoutGaps(effects)
            effects, result = [], None
        self.observer.turnEnded(effects, result, refusal)
        self.timers.endTurn(undo=refusal is not None)
        self._release(effects)
        done(result, refusal)

    def _release(self, effects: list[Effect]) -> None:
        if self.spec.durable and self._isAheadOfStore:
            self._withheld += withoutGaps(effects)
            return
        if len(effects) > 1:
            openGaps(effects)
        if self._withheld:
            effects, self._withheld = self._withheld + effects, []
        if self.spec.hasView and self.lifecycle.isRunning:
            self.views.update()
        if self.room.idleTimeout and self.lifecycle.isRunning:
            self._updateAwaited()
        for action, args in effects:
            try:
                action(*args)
            except HANDLER_FAILURES as error:
                self.reportFailure("sending", error)

    def _updateAwaited(self) -> None:
        extension: Any = self.extension
        try:
            players = [user for user in self.roster.audience() if not self.room.isSpectator(user)]
            awaited = [user for user in players if extension.isAwaited(user)]
        except HANDLER_FAILURES as error:
            self.reportFailure("isAwaited", error)
            awaited = []
        self.zone.features.idle.awaitOnly(self.room, awaited)

    def encodedState(self) -> bytes | None:
        """For use between turns. None if the state is not data."""
        if self.saver is not None:
            return self.saver.checkpoint.state
        try:
            return encode(self.extension.state)
        except NOT_DATA:
            return None
