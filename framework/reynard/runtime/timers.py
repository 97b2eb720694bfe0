"""An extension's timers. Each is data: a method's name, packed arguments and a deadline."""

from collections.abc import Callable, Iterable

import attrs

from ..core.clock import Cancellable
from ..core.world import World

# Between readings of the two clocks, less than this is taken for noise.
_SMALLEST_STEP = 0.05


@attrs.frozen
class Timer:
    id: int
    deadline: float
    method: str
    arguments: bytes
    interval: float | None
    isFromStart: bool = False


def _movedBy(seconds: float, timer: Timer) -> Timer:
    return attrs.evolve(timer, deadline=timer.deadline + seconds)


class Timers:
    def __init__(self, world: World, fire: Callable[[Timer], None]) -> None:
        self._world = world
        self._fire = fire
        self.byId: dict[int, Timer] = {}
        self.lastId = 0
        self._armed: dict[int, Cancellable] = {}
        self.replaced: list[tuple[int, Timer | None]] | None = None
        """For each change in the current turn, the id and what it held before. None outside turns."""
        # While `start` runs: the earlier timers that it has not set again.
        self._fromLastStart: dict[int, Timer] | None = None
        # The method of a one-shot timer from `start` that is running. If it sets itself again, that is the same timer.
        self._chain: str | None = None
        # While `start` runs: the earlier timers that it has set differently. Not a set, which takes 216 bytes empty.
        self._superseded: tuple[int, ...] = ()
        self._isPaused = self._isStopped = False
        # The date at which the monotonic clock read zero, by the wall clock in which the deadlines are given.
        self._epoch = world.clock.now() - world.clock.monotonic()

    def _followWallClock(self) -> None:
        """Deadlines are dates, so that they outlast the process. When the system's time is set, they move with it."""
        clock = self._world.clock
        step = clock.now() - clock.monotonic() - self._epoch
        if abs(step) >= _SMALLEST_STEP:
            self._epoch += step
            if self.replaced:
                # In place, since a tick holds on to the list while it applies its inputs.
                self.replaced[:] = [(id, timer and _movedBy(step, timer)) for id, timer in self.replaced]
            for timer in list(self.byId.values()):
                self._put(timer.id, _movedBy(step, timer))

    def add(self, deadline: float, method: str, arguments: bytes, interval: float | None) -> int:
        self._followWallClock()
        if self._fromLastStart is not None and (kept := self._setAgain(method, arguments, interval)) is not None:
            return kept
        if len(self.byId) >= self._world.limits.maxTimers:
            raise RuntimeError(f"An extension can have at most {len(self.byId)} timers (the limit maxTimers)")
        self.lastId += 1
        isFromStart = self._fromLastStart is not None or method == self._chain
        self._change(self.lastId, Timer(self.lastId, deadline, method, arguments, interval, isFromStart))
        return self.lastId

    def _setAgain(self, method: str, arguments: bytes, interval: float | None) -> int | None:
        """`start` runs at every load, and its timers must not pile up. The same timer stays; a changed one goes."""
        assert self._fromLastStart is not None
        earlier = [timer for timer in self._fromLastStart.values() if timer.method == method and timer.id in self.byId]
        same = next((timer for timer in earlier if (timer.arguments, timer.interval) == (arguments, interval)), None)
        if same is None:
            self._superseded = tuple({*self._superseded, *(timer.id for timer in earlier)})
            return None
        return self._fromLastStart.pop(same.id).id

    def beginStart(self) -> None:
        self._fromLastStart = {id: timer for id, timer in self.byId.items() if timer.isFromStart}

    def endStart(self) -> None:
        for id in set(self._superseded).intersection(self._fromLastStart or ()):
            self.cancel(id)
        self._fromLastStart, self._superseded = None, ()

    def cancel(self, id: int) -> None:
        if id in self.byId:
            self._change(id, None)

    def move(self, id: int, deadline: float) -> None:
        if id in self.byId:
            self._change(id, attrs.evolve(self.byId[id], deadline=deadline))

    def isDue(self, timer: Timer) -> bool:
        return not (self._isPaused or self._isStopped) and self.byId.get(timer.id) is timer

    def take(self, timer: Timer, now: float) -> bool:
        """Marks a timer as fired, whatever becomes of its turn. False if it was cancelled while it waited."""
        self._followWallClock()
        if not self.isDue(timer):
            return False
        self._put(timer.id, None)
        self.beginChain(timer)
        if timer.interval is not None:
            due = timer.deadline + timer.interval
            self.byId[timer.id] = attrs.evolve(timer, deadline=due if due > now else now + timer.interval)
        return True

    def beginChain(self, timer: Timer) -> None:
        self._chain = timer.method if timer.isFromStart and timer.interval is None else None

    def putBack(self, timer: Timer) -> None:
        """Undoes `take`."""
        self._put(timer.id, timer)

    def fired(self, timer: Timer) -> None:
        self._chain = None
        self.arm(timer.id)

    def arm(self, id: int) -> None:
        """A repeating timer is armed again only once its handler is done, so that its ticks never pile up."""
        if id in self.byId and id not in self._armed and not (self._isPaused or self._isStopped):
            clock, timer = self._world.clock, self.byId[id]
            left = timer.deadline - self._epoch - clock.monotonic()
            self._armed[id] = clock.callLater(max(0, left), self._fire, timer)

    def beginTurn(self) -> None:
        if self.byId:
            self._followWallClock()
        self.replaced = []

    def endTurn(self, undo: bool) -> None:
        if undo:
            self.undoAfter(0)
        self.replaced = self._chain = None

    def undoAfter(self, count: int) -> None:
        """Keeps only the turn's first `count` changes."""
        while self.replaced and len(self.replaced) > count:
            self._put(*self.replaced.pop())

    def changes(self) -> list[tuple[Timer, bool]]:
        """The timers that the current turn has set (True) or cancelled."""
        firsts: dict[int, Timer | None] = {}
        for id, timer in self.replaced or ():
            firsts.setdefault(id, timer)
        pairs = [(before, self.byId.get(id)) for id, before in firsts.items()]
        return [(timer, timer is after) for before, after in pairs if (timer := after or before) is not None]

    def saved(self) -> tuple[tuple[Timer, ...], int]:
        return tuple(self.byId.values()), self.lastId

    def restore(self, timers: Iterable[Timer], lastId: int) -> None:
        for id in list(self.byId):
            self._put(id, None)
        self._followWallClock()
        for timer in timers:
            self._put(timer.id, timer)
        self.lastId = lastId

    def pause(self) -> None:
        self._isPaused = True
        while self._armed:
            self._armed.popitem()[1].cancel()

    def resume(self) -> None:
        if self._isPaused:
            self._isPaused = False
            for id in self.byId:
                self.arm(id)

    def stop(self) -> None:
        self._isStopped = True
        self.pause()

    def _change(self, id: int, timer: Timer | None) -> None:
        if self.replaced is not None:
            self.replaced.append((id, self.byId.get(id)))
        self._put(id, timer)

    def _put(self, id: int, timer: Timer | None) -> None:
        if (armed := self._armed.pop(id, None)) is not None:
            armed.cancel()
        if timer is None:
            self.byId.pop(id, None)
        else:
            self.byId[id] = timer
            self.arm(id)
