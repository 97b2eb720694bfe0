"""Keeps a copy of one view, and tells listeners when their part of it changes."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from reynard.client.listeners import Listener, Listeners, Unsubscribe
from reynard.client.patches import applyPatch, splitPointer
from reynard.core.refusal import Refusal

_STATE = "the state"
_INDEX = re.compile("0|[1-9][0-9]*")

Items = dict[str, Any]
ItemListener = Callable[..., object]


class WatchedView:
    def __init__(self) -> None:
        self.view: Any = None
        self._hasView = False
        self._listeners = Listeners()

    def replace(self, view: Any) -> None:
        self.view = view
        self._hasView = True
        self._listeners.emit(_STATE, view)

    def patch(self, operations: Any) -> None:
        self.replace(applyPatch(self.view, operations))

    def watch(self, path: str, listener: Listener) -> Unsubscribe:
        if not callable(listener):
            raise TypeError(f"The listener for {_STATE} is not callable.")
        steps = splitPointer(path)
        last = object()

        def check(view: Any) -> object:
            nonlocal last
            before, last = last, _partAt(view, steps)
            return None if _isSame(before, last) else listener(last)

        unsubscribe = self._listeners.add(_STATE, check)
        if self._hasView:
            self._listeners.notify(_STATE, check, self.view)
        return unsubscribe

    def watchItems(
        self, path: str, compare: Callable[[Items, Items], list[tuple[Any, ...]]], listener: ItemListener
    ) -> Unsubscribe:
        """`compare` gives the arguments of each call. What is not a map counts as an empty one."""
        if not callable(listener):
            raise TypeError(f"The listener for {path} is not callable.")
        last: Items = {}
        isListening = True

        def check(part: Any) -> None:
            nonlocal last
            before, last = last, part if isinstance(part, dict) else {}
            for arguments in compare(before, last):
                if isListening:
                    self._listeners.notify(path, lambda each: listener(*each), arguments)

        def unsubscribe() -> None:
            nonlocal isListening
            isListening = False
            stopWatching()

        stopWatching = self.watch(path, check)
        return unsubscribe

    def until(self, where: Callable[[Any], object] | None) -> asyncio.Future[Any]:
        if self._hasView and (where is None or where(self.view)):
            present = asyncio.get_running_loop().create_future()
            present.set_result(self.view)
            return present
        return self._listeners.next(_STATE, where)

    def end(self, refusal: Refusal) -> None:
        self._listeners.end(refusal)


def addedItems(before: Items, after: Items) -> list[tuple[Any, ...]]:
    return [(item, key) for key, item in after.items() if key not in before]


def changedItems(before: Items, after: Items) -> list[tuple[Any, ...]]:
    return [(item, key, before[key]) for key, item in after.items() if not _isSame(before.get(key, item), item)]


def removedItems(before: Items, after: Items) -> list[tuple[Any, ...]]:
    return addedItems(after, before)


def _partAt(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and _INDEX.fullmatch(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _isSame(a: Any, b: Any) -> bool:
    """Unlike `==`, tells `true` from 1, and one order of keys from another."""
    if a is b:
        return True
    if type(a) is not type(b):
        # JSON has one kind of number.
        return {type(a), type(b)} == {int, float} and bool(a == b)
    if isinstance(a, dict):
        return list(a) == list(b) and all(_isSame(value, b[key]) for key, value in a.items())
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_isSame, a, b))
    return bool(a == b)
