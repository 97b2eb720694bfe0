"""Runs a room's extension in turns."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.events import Event, RoomLost
from ..core.lanes import Lane
from ..core.refusal import Refusal
from ..core.room import Room
from .api import Api, RoomApi
from .extension import Extension
from .host import Host
from .inputs import Done, EventInput, HookInput, Input
from .spec import Spec

if TYPE_CHECKING:
    from .hostedzone import HostedZone


class RoomHost(Host):
    room: Room

    def __init__(self, zone: "HostedZone", room: Room, spec: Spec, extension: Extension[Any]) -> None:
        self.room = vars(extension)["room"] = room
        super().__init__(zone, spec.cls.__name__, spec, extension)
        self.lane = Lane(self.runtime.scheduler)
        self.breakdown: Refusal | None = None
        """The answer to everything, once the extension has stopped or failed to start."""
        self._needsStop = False
        # What the current turn will do if it returns. None between turns.
        self._effects: list[tuple[Callable[..., object], tuple[Any, ...]]] | None = None

    def _makeApi(self) -> Api:
        return RoomApi(self)

    def begin(self) -> None:
        self.post(HookInput("start"), self._started)
        self.post(HookInput("created"), self._begun)

    def _started(self, result: Any, refusal: Refusal | None) -> None:
        self._needsStop = refusal is None
        self._begun(result, refusal)

    def _begun(self, result: Any, refusal: Refusal | None) -> None:
        if refusal is not None and self.breakdown is None:
            self.log.error("%s could not start (%s), so the room is closed", self, refusal.code)
            self.breakdown = Refusal("internalError", "The room could not start.")
            self.zone.rooms.destroy(self.room)

    def hear(self, event: Event) -> None:
        if not self.isActive:
            return
        if type(event) in self.spec.handlers:
            self.tell(EventInput(event))
        if isinstance(event, RoomLost):
            self.stop(self._stopped)

    def _stopped(self, result: Any, refusal: Refusal | None) -> None:
        self.breakdown = self.breakdown or Refusal("noSuchRoom", f"There is no room called {self.room.name}.")
        del self.zone.roomHosts[self.room]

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

    def ask(self, input: Input, done: Done) -> None:
        self.lane.run(partial(self._beginTurn, input, done))

    def post(self, input: Input, done: Done) -> None:
        self.lane.push(partial(self._beginTurn, input, done))

    def whenIdle(self, done: Done) -> None:
        """Calls back once the turns that are queued now have run."""

        def reached() -> None:
            self.lane.release()
            done(None, None)

        self.lane.push(reached)

    def _beginTurn(self, input: Input, done: Done) -> None:
        if self.breakdown is not None and not (self._needsStop and input == HookInput("stop")):
            self.lane.release()
            done(None, self.breakdown)
            return
        self._effects = []
        self.timers.beginTurn()
        self.perform(input, partial(self._endTurn, done))

    def _endTurn(self, done: Done, result: Any, refusal: Refusal | None) -> None:
        effects, self._effects = self._effects, None
        self.timers.endTurn(undo=refusal is not None)
        try:
            if refusal is None and effects:
                for action, args in effects:
                    action(*args)
            done(result, refusal)
        finally:
            self.lane.release()
