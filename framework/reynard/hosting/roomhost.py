"""Runs a room's extension in turns."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core import events
from ..core.codec import NOT_DATA, encode
from ..core.lanes import Lane
from ..core.refusal import Refusal
from ..core.room import Room
from ..store.errors import unavailable
from .api import Api, RoomApi
from .durable.errands import Errand
from .durable.keeper import Keeper
from .errors import HANDLER_FAILURES, repeatedRequest
from .extension import Extension
from .host import Host
from .inputs import CommandInput, Done, EventInput, Input
from .plans import ExtensionPlan
from .roomlife import RoomLife
from .roster import Roster
from .views import Views
from .witness import Effect

if TYPE_CHECKING:
    from .hostedzone import HostedZone


class RoomHost(Host):
    room: Room

    def __init__(self, zone: "HostedZone", room: Room, plan: ExtensionPlan) -> None:
        self.room = room
        super().__init__(zone, plan.spec.cls.__name__, plan)
        self.lane = Lane(self.runtime.scheduler)
        self.roster = Roster(room)
        self.views = Views(self)
        self.life = RoomLife(self)
        self.keeper: Keeper | None = None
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
        return self._frozenAt or self.witness.readClock(self.runtime.world.clock.now())

    @property
    def _commitsFirst(self) -> bool:
        return self.spec.durable and self.spec.saveInterval is None

    @property
    def _isAheadOfStore(self) -> bool:
        """Without a keeper, a durable room is starting, and is saved once it has."""
        return self._commitsFirst if self.keeper is None else self.keeper.isBehind

    @property
    def isInTurn(self) -> bool:
        return self._effects is not None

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

    def checkBacklog(self) -> None:
        """Raises if a client may not add to this room's queue."""
        if self.lane.busy and self.lane.waiting >= self.runtime.world.limits.maxQueuedCommands:
            raise Refusal("busy", "Too many commands are waiting in this room.")
        if self.life.isStuck:
            raise unavailable()

    def checkSeating(self) -> None:
        """Raises if a client may not take or change a seat here."""
        self.checkBacklog()
        if self.breakdown is not None:
            raise self.breakdown.with_traceback(None)
        if self.keeper is not None and self.keeper.isBehind:
            raise unavailable()

    def hear(self, event: events.Event) -> None:
        if not self.isActive:
            return
        self.witness.heard(event)
        input = EventInput(event)
        done: Done = partial(self.unheard, input)
        if isinstance(event, events.UserJoin):
            self.roster.expect(event.user)
            if self._commitsFirst:
                # Nobody is told of a seat that a crash could take away again.
                event.user.session.hold()
                done = partial(self._seatSaved, input, event.user.session.release)
        elif isinstance(event, events.UserExit):
            self.views.forget(event.user)
        self.post(input, done)
        if isinstance(event, events.RoomLost):
            self.life.roomLost()

    def _seatSaved(self, input: Input, release: Callable[[], None], result: Any, refusal: Refusal | None) -> None:
        if self.keeper is not None and self.keeper.isBehind:
            self._withheld.insert(0, (release, ()))
        else:
            release()
        self.unheard(input, result, refusal)

    def ask(self, input: Input, done: Done) -> None:
        if self.lane.busy or self.life.isAsleep:
            self.lane.run(partial(self._beginTurn, input, done))
        else:
            self.lane.busy = True
            self.take(input, partial(self._leaveLane, done))

    def post(self, input: Input, done: Done) -> None:
        self.lane.push(partial(self._beginTurn, input, done))

    def whenIdle(self, done: Done) -> None:
        """Calls back once the turns that are queued now have run."""
        self.lane.push(partial(self._leaveLane, done, None, None))

    def refreshViews(self) -> None:
        self.whenIdle(lambda result, refusal: self._release([]) if self.life.isRunning else None)

    def _beginTurn(self, input: Input, done: Done) -> None:
        if self.life.isAsleep and self.breakdown is None:
            self.life.wake(input, partial(self._leaveLane, done))
        else:
            self.take(input, partial(self._leaveLane, done))

    def _leaveLane(self, done: Done, result: Any, refusal: Refusal | None) -> None:
        try:
            done(result, refusal)
        finally:
            self.lane.release()

    def take(self, input: Input, done: Done) -> None:
        """One turn, for a caller that holds the lane."""
        clock = self.runtime.world.clock
        now, self.life.lastUsed = clock.now(), clock.monotonic()
        if type(input) is EventInput and isinstance(input.event, events.SHOWN_EVENTS):
            self.roster.announce(input.event, now)
            self.views.invalidate()
        if self.breakdown is not None:
            done(None, self.breakdown)
            return
        if self.keeper is not None:
            if type(input) is CommandInput and self.roster.hasApplied(input):
                done(None, repeatedRequest())
                return
            # The store fences what is written, but not every answer waits for a write.
            if input.isRefusable and not self.runtime.holdsLease():
                done(None, unavailable())
                return
        self._effects, self._frozenAt = [], now
        self.timers.beginTurn()
        self.witness.turnBegan(input, now)
        self.runtime.inspector.turnBegan(self)
        self.perform(input, partial(self._endTurn, input, done))
        self._frozenAt = None

    def _packState(self) -> None:
        self.packedState = self.spec.codec.pack(self.extension.state, self.packedState)

    def _endTurn(self, input: Input, done: Done, result: Any, refusal: Refusal | None) -> None:
        effects, self._effects, self._frozenAt = self._effects or [], None, None
        if self.room.idleTimeout and refusal is None and type(input) is CommandInput:
            self.zone.features.idle.acted(input.user, self.room)
        if self.keeper is None:
            if refusal is not None:
                self.runtime.inspector.turnRefused(self, input.name, refusal)
            self._conclude(done, effects, result, refusal)
        else:
            standing = self._withheld + effects if refusal is None else self._withheld
            errands = [action for action, _ in standing if type(action) is Errand]
            self.keeper.settle(input, refusal, errands, partial(self._conclude, done, effects, result))

    def _conclude(self, done: Done, effects: list[Effect], result: Any, refusal: Refusal | None) -> None:
        if refusal is not None:
            effects, result = [], None
        self.witness.turnEnded(effects, result, refusal)
        self.timers.endTurn(undo=refusal is not None)
        self._release(effects)
        done(result, refusal)

    def _release(self, effects: list[Effect]) -> None:
        if self.spec.durable and self._isAheadOfStore:
            self._withheld += effects
            return
        if self._withheld:
            effects, self._withheld = self._withheld + effects, []
        if self.spec.hasView and self.life.isRunning:
            self.views.update()
        if self.room.idleTimeout and self.life.isRunning:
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
        if self.keeper is not None:
            return self.keeper.checkpoint.state
        try:
            return encode(self.extension.state)
        except NOT_DATA:
            return None
