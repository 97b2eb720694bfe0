"""One turn of a room, from top to bottom: begin, run, commit, release.

What a handler sends is collected as effects, and released only once the turn is committed. In a room that is not
durable there is nothing to commit, so they are released as soon as the handler has returned.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..core import events
from ..core.data.codec import NOT_DATA, encode
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.serialqueue import SerialQueue
from ..durability.pendingratings import PendingRating
from ..durability.repository import RoomRecord
from ..durability.retries import REDOS, waitToRepeat
from ..durability.saver import RoomSaver
from ..durability.statecodec import tryPack
from ..durability.turnwrites import TurnWrites
from ..extension.common import Extension
from ..extension.errors import HANDLER_FAILURES, repeatedRequest
from ..extension.stateindexes import followState, indexOwner
from ..loading.plans import ExtensionPlan
from ..matches.api import RoomMatch
from ..matches.life import MatchLife
from ..store.errors import unavailable
from ..sync.views import CROWD, Views
from .bursts import Bursts
from .context import ZoneContext
from .inputs import CommandInput, Done, EventInput, Input, NoInput, TickInput, TimerInput
from .observer import NO_OBSERVER, Effect
from .ordering import addGap, openGaps, withoutGaps
from .outside import currentTurn
from .realtime.ticker import Ticker
from .roster import Roster
from .runner import ExtensionRunner


class TurnRunner(ExtensionRunner):
    """Runs the turns of one room. `RoomRunner` adds the way into its queue."""

    # Slots, for the reason given in `ExtensionRunner`.
    __slots__ = (
        "_attempt",
        "_clock",
        "_effects",
        "_freesQueue",
        "_frozenAt",
        "_input",
        "_isRepeatable",
        "_turn",
        "_wasGone",
        "_withheld",
        "bursts",
        "lastUsed",
        "match",
        "record",
        "ticker",
    )

    room: Room

    def __init__(self, zone: ZoneContext, room: Room, plan: ExtensionPlan) -> None:
        self.room = room
        super().__init__(zone, plan.spec.cls.__name__, plan)
        self.queue = SerialQueue(self.runtime.scheduler)
        self.roster = Roster(room)
        self.views = Views(self.runtime.world, room, self)
        self.record = RoomRecord(zone.repository, room)
        self.saver: RoomSaver | None = None
        """Only a durable room has one, and only once it has started."""
        self.breakdown: Refusal | None = None
        """The answer to everything, once the extension has stopped or failed to start."""
        self.lastUsed = 0.0
        """When a durable room's last turn began, by the monotonic clock."""
        self.clockReads = 0
        self.packedState = b"", 0
        """The state as last packed, and its digest. A durable room packs it after each handler that returns."""
        # What the current turn will do if it returns. None between turns.
        self._effects: list[Effect] | None = None
        # What earlier turns will do once the store works again.
        self._withheld: list[Effect] = []
        self._frozenAt: float | None = None
        self._turn: object = None
        # What the handler that is running is for.
        self._input: Input | None = None
        self.bursts: Bursts | None = None
        """Only a crowded room with views has one."""
        self.ticker: Ticker | None = None
        self.match: MatchLife | None = None
        self._clock, self._freesQueue, self._attempt = self.runtime.world.clock, False, 1
        # Whether a rollback would undo all that the turn has done, and whether the room was destroyed before it.
        self._isRepeatable, self._wasGone = True, False

    def install(self, plan: ExtensionPlan, extension: Extension[Any]) -> None:
        vars(extension)["room"] = self.room
        super().install(plan, extension)
        if plan.spec.match is not None:
            vars(extension)["match"] = RoomMatch(self.needMatch())
        self.views.invalidate()
        self.packedState = b"", 0

    def needMatch(self) -> MatchLife:
        self.match = self.match or MatchLife(self, self.room, self.roster)
        return self.match

    # 1. Begin

    def runTurn(self, input: Input, done: Done, freesQueue: bool = False) -> None:
        """One turn, for a caller that holds the queue."""
        self._freesQueue, now = freesQueue, self._clock.now()
        if self.bursts is not None and self.bursts.gap is not None:
            self.bursts.beforeTurn(input)
        if type(input) is EventInput and isinstance(input.event, events.SHOWN_EVENTS):
            self.roster.announce(input.event, now)
            self.views.invalidate()
        refusal = self.breakdown
        if refusal is None and self.saver is not None:
            refusal = self._beginDurable(input)
        if refusal is None:
            self._run(input, done, now)
        else:
            self._answer(done, None, refusal)

    def _beginDurable(self, input: Input) -> Refusal | None:
        self.lastUsed, self._attempt = self._clock.monotonic(), 1
        if type(input) is CommandInput and self.roster.hasApplied(input):
            return repeatedRequest()
        # The store refuses the writes of a node that has lost its lease, but not every answer waits for a write.
        if input.isRefusable and not self.runtime.holdsLease():
            return unavailable()
        return None

    # 2. Run

    def _run(self, input: Input, done: Done, now: float) -> None:
        self._effects, self._frozenAt, self._input = [], now, input
        self.timers.beginTurn()
        if self._isChecked or self.observer is not NO_OBSERVER:
            self._runWatched(input, done, now)
        else:
            self.callHandler(input, done)
        self._frozenAt = None

    def _runWatched(self, input: Input, done: Done, now: float) -> None:
        """A turn that is saved, recorded or tested must know which code belongs to it."""
        self._turn, self._isRepeatable, self._wasGone = object(), True, self.room.isDestroyed
        if self.observer is not NO_OBSERVER:
            self.observer.turnBegan(input, now)
        if self.runtime.inspector.watchesTurns:
            self.runtime.inspector.turnBegan(self)
        token, owner = currentTurn.set(self._turn), indexOwner.set(self if self.spec.durable else None)
        self.callHandler(input, done)
        indexOwner.reset(owner)
        currentTurn.reset(token)

    def _beforeWaiting(self) -> None:
        if self.bursts is not None:
            self.bursts.beforeWaiting()

    def restoreState(self, packed: bytes) -> None:
        old, self.extension.state = self.extension.state, self.spec.codec.unpack(packed)
        followState(self, old, self.extension.state)

    # 3. Commit

    def _commit(self, input: Input, done: Done, result: Any, refusal: Refusal | None) -> None:
        effects, self._effects, self._frozenAt = self._effects or [], None, None
        if self.room.idleTimeout and refusal is None and type(input) is CommandInput:
            self.zone.idle.acted(input.user, self.room)
        if (saver := self.saver) is None:
            if refusal is not None and self.runtime.inspector.watchesTurns:
                self.runtime.inspector.turnRefused(self, input.name, refusal)
            self._release(done, effects, result, refusal)
            return
        turnWrites, self.turnWrites = self.turnWrites, None
        standing = self._withheld + effects if refusal is None else self._withheld
        ratings = [action for action, _ in standing if type(action) is PendingRating] if standing else []
        # A rating is a write too, and a room that saves only now and then must not fall behind it.
        isRated = bool(ratings) and self.spec.saveInterval is not None and not self._wasGone
        if turnWrites is not None or isRated:
            (turnWrites := turnWrites or TurnWrites(self.runtime)).close()
            if (turnWrites.changes.writes or isRated) if refusal is None else refusal.code == "storeUnavailable":
                self.runtime.startTask(
                    self._commitWithWrites(input, done, effects, result, refusal, turnWrites, ratings)
                )
                return
        saver.commit(input, refusal, ratings, partial(self._release, done, effects, result))

    async def _commitWithWrites(
        self,
        input: Input,
        done: Done,
        effects: list[Effect],
        result: Any,
        refusal: Refusal | None,
        turnWrites: TurnWrites,
        ratings: list[PendingRating],
    ) -> None:
        """For a turn that has used `api.store`. If the store refuses, the turn is undone, and may run again."""
        assert self.saver is not None
        if refusal is None:
            refusal = await self.saver.commitWithWrites(turnWrites, input, ratings, 0 if self._isRepeatable else REDOS)
        else:
            self.saver.withdraw()
        if refusal is not None:
            effects = withoutGaps(effects)
            if await waitToRepeat(
                self.runtime, self.record, input, refusal, self._attempt, self._isRepeatable, self.reportFailure
            ):
                self._attempt += 1
                self._run(input.again(), done, self._clock.now())
                return
            if type(input) is TimerInput and self.runtime.isStopping:
                self.timers.putBack(input.timer)
            if not input.isRefusable:
                self.enqueueUnanswered(NoInput())
        self._release(done, effects, result, refusal)

    # 4. Release

    def _release(self, done: Done, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        """Sends the views, then the messages, then the answer. A refused turn sends none of its messages."""
        if refusal is not None:
            withoutGaps(effects)
            effects, result = [], None
        if self.observer is not NO_OBSERVER:
            self.observer.turnEnded(effects, result, refusal)
        self.timers.endTurn(undo=refusal is not None)
        input, self._input = self._input, None
        if self.match is not None:
            self.match.endTurn(input, refusal is not None)
        self._send(effects, input)
        self._answer(done, result, refusal)

    def _answer(self, done: Done, result: Any, refusal: Refusal | None) -> None:
        # Read first, since a caller that keeps the queue may begin its next turn in `done`.
        freesQueue = self._freesQueue
        try:
            done(result, refusal)
        finally:
            if freesQueue:
                self.queue.release()

    def _send(self, effects: list[Effect], input: Input | None = None) -> None:
        # Without a saver, a durable room is still starting, and is saved once it has.
        if self.spec.durable and (self._commitsFirst if self.saver is None else self.saver.isBehind):
            self._withheld += withoutGaps(effects)
            if self.bursts is not None:
                self.bursts.end()
            return
        if len(effects) > 1:
            openGaps(effects)
        if self._withheld:
            effects, self._withheld = self._withheld + effects, []
        if self.ticker is not None:
            self.ticker.wake()
        if self.match is not None and self.match.show():
            self.views.invalidate()
        if self.spec.hasView:
            self._showViews(input)
        if self.room.idleTimeout and self.isRunning:
            self._updateAwaited()
        for action, args in effects:
            try:
                action(*args)
            except HANDLER_FAILURES as error:
                self.reportFailure("sending", error)

    def _showViews(self, input: Input | None) -> None:
        if self.ticker is not None:
            if type(input) is TickInput and input.shownTime is not None and self.isRunning:
                self.views.showTick(self.roster.audience(), input.shownTime)
            elif self.ticker.isResting:
                # No tick is coming to show it to the spectators of a room that waits.
                self.updateViews()
        elif len(self.room._seats) >= CROWD and self.spec.patchRate is None:
            self.bursts = self.bursts or Bursts(self, self._clock)
            self.bursts.afterTurn(input)
        elif self.bursts is not None:
            self.bursts.showAll()
            self.bursts = None
        else:
            self.updateViews()

    def updateViews(self) -> bool:
        return self.isRunning and self.views.update(self.roster.audience, self.spec.patchRate)

    def _updateAwaited(self) -> None:
        extension: Any = self.extension
        try:
            players = [user for user in self.roster.audience() if not self.room.isSpectator(user)]
            if self.match is not None:
                players = [user for user in players if not self.match.isWaitingForOthers(user)]
            awaited = [user for user in players if extension.isAwaited(user)]
        except HANDLER_FAILURES as error:
            self.reportFailure("isAwaited", error)
            awaited = []
        self.zone.idle.awaitOnly(self.room, awaited)

    @property
    def _commitsFirst(self) -> bool:
        return self.spec.durable and self.spec.saveInterval is None

    @property
    def isBehind(self) -> bool:
        """Whether the room has changes that the store has refused."""
        return self.saver is not None and self.saver.isBehind

    # What a handler uses during its turn, through `api`

    def now(self) -> float:
        """Stands still through a plain `def` handler, so that a replay can give the same time."""
        self.clockReads += 1
        return self._frozenAt or self.observer.readClock(self._clock.now())

    @property
    def isInTurn(self) -> bool:
        return self._effects is not None

    @property
    def isTurnCurrent(self) -> bool:
        """Whether the code that is running now comes from the turn that is under way."""
        return self._effects is not None and currentTurn.get() is self._turn

    @property
    def isHandlerCurrent(self) -> bool:
        """Like `isTurnCurrent`, but false inside `api.io`."""
        return self.isTurnCurrent and not self.outside.isCurrent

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
            # `destroyRoom` was put off until the commit, but this operation may count on the room being gone.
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
        """A turn that has written may have to run again, so it destroys its own room only once it has committed."""
        if room is self.room and self.turnWrites is not None and self.turnWrites.isWriting and self.isTurnCurrent:
            self.turnWrites.endsRoom = True
            self.effect(self.zone.rooms.destroy, room)
        else:
            super().destroyRoom(room)

    def currentWrites(self) -> TurnWrites | None:
        if self.saver is None or not self.isTurnCurrent or not self.observer.startsWrites:
            return None
        if self._wasGone:
            # The room was destroyed before this turn. Its record is deleted first, or a crash could repeat the writes.
            self.saver.roomLost()
            return None
        self.turnWrites = self.turnWrites or TurnWrites(self.runtime)
        return self.turnWrites

    # Between turns

    def whenIdle(self, done: Done) -> None:
        """Calls back once the turns that are queued now have run."""
        self.queue.push(partial(self._answerAndFree, done, None, None))

    def _answerAndFree(self, done: Done, result: Any, refusal: Refusal | None) -> None:
        self._freesQueue = True
        self._answer(done, result, refusal)

    def refreshViews(self) -> None:
        self.whenIdle(lambda result, refusal: self._send([]) if self.isRunning else None)

    def timed(self, label: str, function: Callable[[list[User]], bool], users: list[User]) -> bool:
        return bool(self.runtime.meter.run(self, label, function, users))

    def packState(self) -> None:
        self.packedState = self.spec.codec.pack(self.extension.state, self.packedState)

    def stateAfterTurn(self) -> bytes | None:
        """In its stored form. None if the state is not data."""
        return tryPack(self.extension.state) if self.saver is None else self.saver.checkpoint.state

    def encodedState(self) -> bytes | None:
        """Cheaper than `stateAfterTurn`, and good only for telling whether the state has changed."""
        if self.saver is not None:
            return self.saver.checkpoint.state
        try:
            return encode(self.extension.state)
        except NOT_DATA:
            return None
