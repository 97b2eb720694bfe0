"""Notices a `view` that changes the state or an entity, and so may show one viewer another's values.

Comparing before and after a whole pass would not do: one call may undo what another has changed.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import msgspec

from ..core.data.codec import NOT_DATA, encode
from ..core.data.differences import firstDifference
from ..core.data.parts import partsOf, pathTo
from ..core.model import User
from ..extension.common import Extension
from .entities import Layout
from .outlines import Packer

# After checking a call, a real server waits this many passes, and one more for each so many bytes of state.
_UNCHECKED_PASSES, _BYTES_PER_PASS = 30, 256

ViewOf = Callable[[User], Any]


class CheckedRoom(Protocol):
    extension: Extension[Any]

    @property
    def spec(self) -> Any: ...
    def reportFailure(self, name: str, error: BaseException) -> None: ...


class OccasionalChecks:
    """Checks one viewer's call now and then, taking the viewers in turn."""

    def __init__(self, runner: CheckedRoom) -> None:
        self._runner, self._checks, self._passesLeft = runner, 0, 0

    def forPass(self, view: ViewOf, users: list[User]) -> ViewOf:
        self._passesLeft -= 1
        if self._passesLeft > 0 or len(users) < 2:
            return view
        checked, chosen = CheckedView(self._runner, view), users[self._checks % len(users)]
        self._checks += 1
        self._passesLeft = _UNCHECKED_PASSES

        def viewOf(user: User) -> Any:
            if user is not chosen:
                return view(user)
            result = checked(user)
            self._passesLeft += len(checked.state) // _BYTES_PER_PASS
            return result

        return viewOf


class CheckedView:
    """Reports the first call in a pass that changes the state, or an entity that an earlier call has shown."""

    def __init__(self, runner: CheckedRoom, view: ViewOf) -> None:
        self._runner, self._view, self._hasReported = runner, view, False
        self.state = b""
        """Encoded, as it was before the first call."""
        # With each item, so that no other can get its id.
        self._rows: dict[tuple[int, Layout], tuple[object, list[bytes]]] = {}

    def __call__(self, user: User) -> Any:
        if self._hasReported:
            return self._view(user)
        self.state = self.state or self._encoded()
        result = self._view(user)
        hasChanged = self.state and self._encoded() != self.state
        if path := self._changedPath() if hasChanged else self._changedEntity(result):
            self._hasReported = True
            advice = "It must change nothing, or one viewer may be sent another's values. Make new objects instead"
            self._runner.reportFailure("view", TypeError(f"view changed {path}. {advice}"))
        return result

    def _changedEntity(self, view: Any) -> str | None:
        """Items may be kept outside the state. What cannot be read or sent is left for the pass to report."""
        inState = {id(part) for _, part in partsOf(self._runner.extension.state)}
        with suppress(AttributeError, *NOT_DATA):
            for entities in Packer().pack(view)[1]:
                layout = entities._layout
                for key, item in () if id(entities._items) in inState else entities._items.items():
                    row = list(map(encode, layout.read(item)))
                    _, first = self._rows.setdefault((id(item), layout), (item, row))
                    for name, old, new in zip(layout.fields, first, row, strict=False):
                        if old != new:
                            return f"{name} of the entity {key!r}"
        return None

    def _encoded(self) -> bytes:
        try:
            return encode(self._runner.extension.state)
        except NOT_DATA:
            return b""

    def _changedPath(self) -> str:
        try:
            return _changeIn(self._runner.spec.codec.unpack(self.state), self._runner.extension.state, "self.state")
        except (msgspec.DecodeError, *NOT_DATA):
            return "self.state"


def _changeIn(before: Any, after: Any, path: str) -> str:
    """The path of the first innermost part that differs."""
    old, new = dict(partsOf(before)), dict(partsOf(after))
    if list(old) == list(new) and not isinstance(after, set | frozenset):
        for step, part in old.items():
            if firstDifference(new[step], part) and firstDifference(part, new[step]):
                return _changeIn(part, new[step], pathTo(path, after, step))
    return path
