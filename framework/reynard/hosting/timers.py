"""An extension's timers. Each is data: a method's name, packed arguments and a deadline."""

from collections.abc import Callable

import attrs

from ..core.world import Cancellable, World


@attrs.frozen
class Timer:
    id: int
    deadline: float
    method: str
    arguments: bytes
    interval: float | None


class Timers:
    def __init__(self, world: World, fire: Callable[[Timer], None]) -> None:
        self._world = world
        self._fire = fire
        self.byId: dict[int, Timer] = {}
        self.lastId = 0
        self._armed: dict[int, Cancellable] = {}
        # What each id held before the current turn changed it. None outside turns.
        self._before: dict[int, Timer | None] | None = None
        self._isStopped = False

    def add(self, deadline: float, method: str, arguments: bytes, interval: float | None) -> int:
        if len(self.byId) >= self._world.limits.maxTimers:
            raise RuntimeError(f"An extension can have at most {len(self.byId)} timers (the limit maxTimers)")
        self.lastId += 1
        self._change(self.lastId, Timer(self.lastId, deadline, method, arguments, interval))
        return self.lastId

    def cancel(self, id: int) -> None:
        if id in self.byId:
            self._change(id, None)

    def take(self, timer: Timer, now: float) -> bool:
        """Marks a timer as fired, whatever becomes of its turn. False if it was cancelled while it waited."""
        if self.byId.get(timer.id) is not timer:
            return False
        self._put(timer.id, None)
        if timer.interval is not None:
            due = timer.deadline + timer.interval
            self.byId[timer.id] = attrs.evolve(timer, deadline=due if due > now else now + timer.interval)
        return True

    def arm(self, id: int) -> None:
        """A repeating timer is armed again only once its handler is done, so that its ticks never pile up."""
        if id in self.byId and id not in self._armed and not self._isStopped:
            clock, timer = self._world.clock, self.byId[id]
            self._armed[id] = clock.callLater(max(0, timer.deadline - clock.now()), self._fire, timer)

    def beginTurn(self) -> None:
        self._before = {}

    def endTurn(self, undo: bool) -> None:
        before, self._before = self._before, None
        if undo and before:
            for id, timer in before.items():
                self._put(id, timer)

    def stop(self) -> None:
        self._isStopped = True
        while self._armed:
            self._armed.popitem()[1].cancel()

    def _change(self, id: int, timer: Timer | None) -> None:
        if self._before is not None:
            self._before.setdefault(id, self.byId.get(id))
        self._put(id, timer)

    def _put(self, id: int, timer: Timer | None) -> None:
        if (armed := self._armed.pop(id, None)) is not None:
            armed.cancel()
        if timer is None:
            self.byId.pop(id, None)
        else:
            self.byId[id] = timer
            self.arm(id)
