"""Keeps each member's copy of `view(user)` up to date. It runs only between turns, on committed state."""

from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any, Protocol

import attrs
import msgspec

from ..core.clock import Cancellable
from ..core.data.values import MAX_DEPTH, NOT_PLAIN, checkSize, isPlainScalar, plain
from ..core.messages.notices import ViewEvent
from ..core.model import Room, User
from ..core.world import World
from ..extension.common import Extension
from ..extension.errors import HANDLER_FAILURES
from .changes import MAPS, decodeMap
from .diff import Memo, diff, unpack, valueOf
from .entities import Entities
from .timedviews import TimedViews
from .viewchecks import CheckedView, OccasionalChecks, ViewOf


class _HoldsEntities(Exception):
    pass


def _findEntities(value: object) -> Any:
    raise _HoldsEntities if type(value) is Entities else TypeError


_encode = msgspec.msgpack.Encoder(enc_hook=_findEntities).encode
CROWD = 8
"""With fewer members, a pass over their views costs about as much as putting it off would."""
# Until a viewer who was behind is tried again.
_RETRY_SECONDS = 0.25
# A field of the state that takes this many bytes is not encoded again for a view that holds it.
_WORTH_REUSING = 1024
# Such a field is looked for only in a view that is a dict with no more keys than this.
_FEW_KEYS = 32


class Pace(Protocol):
    tickRate: float | None
    maxRewind: float


class ViewSource(Protocol):
    """The extension whose `view` is shown."""

    extension: Extension[Any]
    clockReads: int
    """A view that reads the clock may change although the state has not."""

    @property
    def spec(self) -> Pace: ...
    @property
    def runtime(self) -> Any: ...
    def encodedState(self) -> bytes | None: ...
    def refreshViews(self) -> None: ...
    def timed(self, label: str, function: Callable[[list[User]], bool], users: list[User]) -> bool: ...
    def reportFailure(self, name: str, error: BaseException) -> None: ...


class Views:
    __slots__ = (
        "_checks",
        "_isDue",
        "_pause",
        "_pauseEnd",
        "_room",
        "_runner",
        "_shown",
        "_source",
        "_world",
        "timed",
    )

    def __init__(self, world: World, room: Room, runner: ViewSource) -> None:
        self._world = world
        self._room = room
        self._runner = runner
        self._shown: dict[User, bytes] = {}
        # The state that the views were made from. None once something else that they may show has changed.
        self._source: bytes | None = None
        # With `patchRate`, the wait after a patch. `_isDue` says that a turn has ended during it.
        self._pause: Cancellable | None = None
        self._pauseEnd = 0.0
        self._isDue = False
        self._checks: OccasionalChecks | None = None
        self.timed: TimedViews | None = None
        """Takes over once the room ticks, or a view has held `Entities`."""

    def beTimed(self) -> None:
        """Also after a reload, which may have changed the rate. Only a whole view tells clients that."""
        spec = self._runner.spec
        if self.timed is None:
            self._shown = {}
            self.timed = TimedViews(self._world, self._room, spec.tickRate, spec.maxRewind, self._reportFailure)
        elif (spec.tickRate, spec.maxRewind) != (self.timed.tickRate, self.timed.maxRewind):
            self.timed.tickRate, self.timed.maxRewind, self.timed.viewers = spec.tickRate, spec.maxRewind, {}

    def _reportFailure(self, error: BaseException) -> None:
        self._runner.reportFailure("view", error)

    def invalidate(self) -> None:
        self._source = None

    def forget(self, user: User) -> None:
        self._shown.pop(user, None)
        if self.timed is not None:
            self.timed.forget(user)

    def forgetAll(self) -> None:
        self._shown, self._source = {}, None
        if self.timed is not None:
            self.timed = None
            self.beTimed()

    def resend(self, user: User) -> None:
        if self.timed is not None:
            self.timed.resend(user)
        elif user in self._shown:
            user.session.send(ViewEvent("state", self._room.id, unpack(view := self._shown[user]), view))

    def update(self, audience: Callable[[], list[User]], patchRate: float | None) -> bool:
        """After a turn of a room that does not tick. Returns whether it has gone over all members."""
        runner, shown = self._runner, self._shown if self.timed is None else self.timed.viewers
        if self._pause is not None and patchRate is not None:
            self._isDue = True
            if len(shown) < len(self._room._seats):
                self._show(None, [user for user in audience() if user not in shown])
            return False
        hasWaited, self._isDue = self._isDue, False
        source = runner.encodedState() if self._room._seats else None
        if source is not None and source == self._source:
            return False
        clockReads, start = runner.clockReads, self._world.clock.monotonic()
        # A durable room's state is packed as an array if it holds one object in several places.
        show = partial(self._show, source if source and source[0] in MAPS else None)
        hasSent = runner.timed("view", show, audience())
        self._source = source if runner.clockReads == clockReads else None
        if self.timed is not None and self.timed.hasSkipped:
            self._source, self._isDue = None, True
        # In a crowd, a pass that sends nothing costs too much to be repeated for each command.
        isPaced = patchRate is not None and (hasSent or len(self._room._seats) >= CROWD)
        if self._pause is None and (self._isDue or isPaced):
            self._beginPause(1 / patchRate if patchRate else _RETRY_SECONDS, start, hasWaited)
        return True

    def showTick(self, users: list[User], time: float) -> None:
        self._source = None
        self._runner.timed("view", partial(self._showTimed, time), users)

    def _showTimed(self, time: float, users: list[User]) -> bool:
        assert self.timed is not None
        return self.timed.show(self._runner.extension.state, self._viewFor(users), users, time)

    def _viewFor(self, users: list[User]) -> ViewOf:
        """The extension's `view`, for one pass. The test kit checks each call, and a real server one now and then."""
        extension: Any = self._runner.extension
        view: ViewOf = extension.view
        if self._runner.runtime.inspector.watchesTurns:
            return CheckedView(self._runner, view)
        if self.timed is None:
            return view
        self._checks = self._checks or OccasionalChecks(self._runner)
        return self._checks.forPass(view, users)

    def showOnly(self, users: list[User], state: Any) -> None:
        """Shows a committed state to some members. The extension's own may be in the middle of a turn."""
        extension = self._runner.extension
        present, extension.state, self._source = extension.state, state, None
        try:
            self._runner.timed("view", partial(self._show, None), users)
        finally:
            extension.state = present

    def _beginPause(self, interval: float, start: float, hasWaited: bool) -> None:
        """Counts from when the patch was due, so that neither a late timer nor a slow view lowers the rate."""
        clock = self._world.clock
        isOnSchedule = hasWaited and abs(start - self._pauseEnd) < interval
        self._pauseEnd = (self._pauseEnd if isOnSchedule else start) + interval
        self._pause = clock.callLater(max(0, self._pauseEnd - clock.monotonic()), self.endPause)

    def endPause(self) -> None:
        if self._pause is not None:
            self._pause.cancel()
        self._pause = None
        if self._isDue:
            self._runner.refreshViews()

    def _show(self, source: bytes | None, users: list[User]) -> bool:
        """Returns whether anybody was sent a patch. `view` changes nothing, so `source` stays the state's encoding."""
        extension: Any = self._runner.extension
        if self.timed is not None:
            return self._showTimed(self._world.clock.now(), users)
        viewOf = self._viewFor(users)
        notices: dict[tuple[bytes | None, bytes], ViewEvent] = {}
        memo = Memo()
        fields: dict[int, msgspec.Raw] | None = None if source and len(source) >= _WORTH_REUSING else {}
        hasPatched = False
        failure: BaseException | None = None
        for user in users:
            old = self._shown.get(user)
            try:
                view = viewOf(user)
                if view is extension.state:
                    new = source = source or _pack(view)
                else:
                    if fields is None and source:
                        fields = _largeFields(extension.state, source)
                    new = _pack(view, fields)
                if new == old:
                    continue
                notice = notices.get((old, new)) or notices.setdefault((old, new), self._notice(old, new, view, memo))
            except _HoldsEntities:
                self.beTimed()
                return self._show(None, users)
            except HANDLER_FAILURES as error:
                failure = failure or error
                continue
            # Those who see the same share one copy of it.
            self._shown[user] = notice.view
            if old is None or notice.data:
                hasPatched |= old is not None
                user.session.send(notice)
        if failure is not None:
            self._reportFailure(failure)
        return hasPatched

    def _notice(self, old: bytes | None, new: bytes, view: Any, memo: Memo) -> ViewEvent:
        """Checks only what has changed, unless that shows a fault or a datetime."""
        name, roomId = "state" if old is None else "patch", self._room.id
        # JSON takes at most six times the bytes, for a text of control characters.
        if 6 * len(new) > (limits := self._world.limits).maxOutputBytes:
            checkSize(valueOf(new), "The view", limits)
        try:
            data = valueOf(new) if old is None else diff(old, new, memo)
            if old is not None and all(map(isPlainScalar, map(dict.get, data, repeat("value")))):
                return ViewEvent(name, roomId, data, new)
            # MessagePack has turned any zoned datetime into UTC. Here they become text, and so differ.
            if msgspec.to_builtins(data, builtin_types=(bytes,)) == data:
                depth = 0 if old is None else max([operation["path"].count("/") for operation in data], default=0)
                return ViewEvent(name, roomId, plain(data, levels=MAX_DEPTH - depth), new)
        except NOT_PLAIN:
            pass  # Checking the whole view names the path of the fault.
        new = _encode(plain(view))
        return ViewEvent(name, roomId, valueOf(new) if old is None else diff(old, new, memo), new)


def _largeFields(state: Any, source: bytes) -> dict[int, msgspec.Raw]:
    """The bytes that they have in `source`, by the id of their value."""
    fields = decodeMap(source).items() if attrs.has(type(state)) else ()
    return {id(getattr(state, str(name))): part for name, part in fields if len(part) >= _WORTH_REUSING}


def _pack(view: Any, fields: dict[int, msgspec.Raw] | None = None) -> bytes:
    try:
        if fields and type(view) is dict and len(view) <= _FEW_KEYS:
            return _encode({key: fields.get(id(part), part) for key, part in view.items()})
        return _encode(view)
    except NOT_PLAIN:
        # This names the path of the fault.
        return _encode(plain(view))
