"""Keeps a durable room's spatial indexes on its state, whose objects a rollback replaces."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, Protocol
from weakref import WeakKeyDictionary, WeakSet

from ..core.data.parts import partsOf


class _Index(Protocol):
    _items: Mapping[Any, Any]

    def _build(self) -> None: ...


indexOwner: ContextVar[object] = ContextVar("indexOwner", default=None)
"""Stands for the durable room whose handler is running."""
# Kept here, since few rooms have any.
_indexesOf: WeakKeyDictionary[object, WeakSet[_Index]] = WeakKeyDictionary()


def noteIndex(index: _Index) -> None:
    if (owner := indexOwner.get()) is not None:
        if owner not in _indexesOf:
            _indexesOf[owner] = WeakSet()
        _indexesOf[owner].add(index)


def followState(owner: object, old: object, new: object) -> None:
    """Moves each index of a dict in the state `old` to the dict that is in the same place in `new`."""
    waiting: dict[int, list[_Index]] = {}
    for index in _indexesOf.get(owner, ()):
        waiting.setdefault(id(index._items), []).append(index)
    # Breadth first, so that the search is over before it comes to the items.
    pairs: list[tuple[Any, Any]] = [(old, new)]
    for before, after in pairs:
        if isinstance(after, Mapping):
            for index in waiting.pop(id(before), ()):
                index._items = after
                index._build()
        if not waiting:
            return
        parts = dict(partsOf(after))
        pairs += [(part, parts[step]) for step, part in partsOf(before) if step in parts]
