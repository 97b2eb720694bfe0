"""What each viewer is sent of the entities in one pass over a room's views. Whatever two viewers share is made once."""

from collections.abc import Callable, Mapping, Sequence, Sized
from functools import cached_property
from itertools import starmap
from operator import is_
from typing import Any

from ..core.data.parts import partsOf
from .areachanges import AreaChanges
from .areas import Area
from .differences import Difference
from .entities import Entities, Layout
from .forms import COMPACT, Form, PlainForm
from .items import Key, fieldsOf
from .snapshots import Snapshot

Shown = tuple[Snapshot, Area]
"""What one map of one viewer holds: the items of the snapshot that are in the area."""
Sources = dict[tuple[int, Layout], tuple[object, Snapshot]]
"""By the id of an author's dict, which is kept so that no other can get that id."""
# The search for the state's dicts passes over the inside of anything longer.
_FEW_PARTS = 32


def compactWhole(shown: Shown) -> bytes:
    snapshot, area = shown
    return COMPACT.update((), COMPACT.additions(snapshot.itemsIn(area).values()))


def plainWhole(shown: Shown) -> dict[str, Any]:
    snapshot, area = shown
    return {item.name: fieldsOf(item, snapshot.layout) for item in snapshot.itemsIn(area).values()}


def _isSame(one: Mapping[Key, Any], other: Mapping[Key, Any]) -> bool:
    """Not `==`, since equal objects may differ in a field that is shown."""
    return all(map(is_, one.values(), other.values())) and list(one) == list(other)


class EntityUpdates:
    def __init__(self, earlier: Sources, state: object, report: Callable[[Exception], None]) -> None:
        """`earlier` are the `sources` of the last pass."""
        self.sources: Sources = {}
        self._earlier, self._state, self._report = earlier, state, report
        self._copies: dict[int, dict[Key, Any]] = {}
        self._differences: dict[tuple[Snapshot, Snapshot], Difference] = {}
        self._changes: dict[tuple[Snapshot, int, float, str | None], AreaChanges] = {}
        self._steps: list[tuple[AreaChanges, Area, Area]] = []

    def _steady(self, entities: Entities) -> Mapping[Key, Any]:
        """Its items, in a dict that stays as it is for the rest of the pass.

        The state's do. Any other may be one that `view` fills again for each viewer, who must not get another's items.
        """
        items = entities._items
        if (id(items), entities._layout) in self._earlier or id(items) in self._idsInState:
            return items
        if (copy := self._copies.get(id(items))) is None or not _isSame(copy, items):
            copy = self._copies[id(items)] = dict(items)
        return copy

    @cached_property
    def _idsInState(self) -> set[int]:
        ids, unread = set(), [self._state]
        while unread:
            if id(value := unread.pop()) not in ids:
                ids.add(id(value))
                if not isinstance(value, Sized) or len(value) <= _FEW_PARTS:
                    unread += [part for _, part in partsOf(value)]
        return ids

    def look(self, entities: Entities, before: Shown | None) -> Shown:
        """`before` is what this viewer has in that place. A dict that is new in each pass follows on from that."""
        return self._snapshotOf(self._steady(entities), entities._layout, before), entities._area

    def _snapshotOf(self, items: Mapping[Key, Any], layout: Layout, before: Shown | None) -> Snapshot:
        if (found := self.sources.get(key := (id(items), layout))) is None:
            base = self._earlier[key][1] if key in self._earlier else before and before[0]
            old = base if base and base.layout is layout else Snapshot(layout)
            new, difference = old.followedBy(items, self._report)
            self._differences[old, new], found = difference, (items, new)
            self.sources[key] = found
        return found[1]

    def follow(self, found: list[Entities], earlier: list[Shown], paths: Sequence[str] | None) -> list[Shown] | None:
        """What one viewer has next, or None if a map has other fields now. Without `paths`, the changes are compact."""
        maps, steps = [], []
        for index, entities in enumerate(found):
            old, was = earlier[index]
            area, path = entities._area, paths[index] if paths else None
            if old.layout is not entities._layout:
                return None
            if (changes := self._changes.get((old, id(entities._items), area.cellSize, path))) is None:
                changes = self._changesOf(self._steady(entities), earlier[index], area.cellSize, path)
            maps.append((changes.new, area))
            steps.append((changes, was, area))
        self._steps += steps
        return maps

    def updates(self) -> list[Any]:
        """The bytes or the operations for each map that has been followed, in order."""
        return [*starmap(AreaChanges.between, self._steps)]

    def _changesOf(self, items: Mapping[Key, Any], before: Shown, size: float, path: str | None) -> AreaChanges:
        if (key := (old := before[0], id(items), size, path)) not in self._changes:
            new = self._snapshotOf(items, old.layout, before)
            difference = self._differences.get((old, new)) or Difference(old.items, new.items)
            self._differences[old, new] = difference
            new.keepGrid(size)
            form: Form = COMPACT if path is None else PlainForm(path, new.layout)
            self._changes[key] = AreaChanges(old, new, difference, size, form)
        return self._changes[key]
