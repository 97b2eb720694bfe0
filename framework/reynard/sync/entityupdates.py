"""What each viewer is sent of the entities in one pass over a room's views. Whatever two viewers share is made once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from functools import cached_property
from itertools import chain, starmap
from operator import is_
from typing import Any, Protocol

from ..core.data.parts import partsOf
from . import compact
from .areas import Area, cellOf
from .diff import Operation, childPath
from .entities import Entities, Layout
from .snapshots import Crossing, Difference, Item, Key, Snapshot, fieldsOf

Shown = tuple[Snapshot, Area]
"""What one map of one viewer holds: the items of the snapshot that are in the area."""
Cells = frozenset[int]
Sources = dict[tuple[int, Layout], tuple[object, Snapshot]]
"""By the id of an author's dict, which is kept so that no other can get that id."""
# The search for the state's dicts passes over the inside of anything longer.
_FEW_PARTS = 32


class _Form(Protocol):
    """Spells changes, as bytes or as the operations of a patch."""

    def empty(self) -> Any:
        """Records can be added to it with `+=`."""

    def removed(self, item: Item) -> Any: ...
    def added(self, item: Item) -> Any: ...
    def changed(self, old: Item, new: Item) -> Any: ...
    def joined(self, removals: list[Any], records: Iterable[Any]) -> Any: ...


class _CompactForm:
    empty = bytearray

    def removed(self, item: Item) -> bytes:
        return compact.number(item.id)

    def added(self, item: Item) -> bytes:
        item.addition = item.addition or compact.addition(item.id, item.name, item.codes)
        return item.addition

    def changed(self, old: Item, new: Item) -> bytes:
        return compact.change(new.id, old.codes, new.codes)

    def joined(self, removals: list[bytes], records: Iterable[bytes]) -> bytes:
        data = b"".join(records)
        return b"".join((compact.number(len(removals)), *removals, compact.number(len(data)), data))


class _PlainForm:
    empty = list

    def __init__(self, path: str, layout: Layout) -> None:
        self._path, self._layout = path, layout

    def removed(self, item: Item) -> Operation:
        return {"op": "remove", "path": childPath(self._path, item.name)}

    def added(self, item: Item) -> list[Operation]:
        return [{"op": "add", "path": childPath(self._path, item.name), "value": fieldsOf(item, self._layout)}]

    def changed(self, old: Item, new: Item) -> list[Operation]:
        path, values = childPath(self._path, new.name), fieldsOf(new, self._layout)
        fields = [name for name, one, other in zip(values, old.codes, new.codes, strict=True) if one != other]
        if 2 * len(fields) > len(values):
            return [{"op": "replace", "path": path, "value": values}]
        return [{"op": "replace", "path": f"{path}/{name}", "value": values[name]} for name in fields]

    def joined(self, removals: list[Operation], records: Iterable[list[Operation]]) -> list[Operation]:
        return [*removals, *chain.from_iterable(records)]


_COMPACT = _CompactForm()
NO_CHANGES = _COMPACT.joined([], [])


def itemsIn(shown: Shown) -> dict[Key, Item]:
    snapshot, area = shown
    return {key: snapshot.items[key] for key in _keysIn(snapshot, area.cellSize, area.cells)}


def _keysIn(snapshot: Snapshot, size: float, cells: Iterable[int]) -> Iterable[Key]:
    return chain.from_iterable(filter(None, map(snapshot.gridOf(size).get, cells)))


def compactWhole(shown: Shown) -> bytes:
    return _COMPACT.joined([], list(map(_COMPACT.added, itemsIn(shown).values())))


def plainWhole(shown: Shown) -> dict[str, Any]:
    return {item.name: fieldsOf(item, shown[0].layout) for item in itemsIn(shown).values()}


class _Spelling:
    """One difference in one form, for cells of one size."""

    def __init__(self, difference: Difference, size: float, form: _Form) -> None:
        changes = difference.inCellsOf(size)
        self._old, self.new, self._form, self._crossings = difference.old, difference.new, form, changes.crossings
        self._stayed: defaultdict[int, Any] = defaultdict(form.empty)
        for cell, old, new in changes.stayed:
            self._stayed[cell] += form.changed(old, new)
        # By cell: each item that has left it, with the cell that it has gone to and its changes on the way.
        self._left: defaultdict[int, list[tuple[Item, int | None, Any]]] = defaultdict(list)
        # Each item that has come into it, with the cell that it has come from.
        self._came: defaultdict[int, list[tuple[Item, int | None]]] = defaultdict(list)
        for crossing in changes.crossings.values():
            self._note(crossing)
        self._crossedCells = frozenset((*self._left, *self._came))
        self._touchedCells, self._nothing = self._crossedCells.union(self._stayed), form.joined([], [])
        self._byAreas: dict[tuple[Area, Area], Any] = {}

    def _note(self, crossing: Crossing) -> None:
        old, new, origin, goal, change = crossing.old, crossing.new, crossing.before, crossing.after, None
        if old is None or new is None or old.id != new.id:
            origin = goal = None
        elif old.codes != new.codes:
            change = self._form.changed(old, new)
        if old is not None and crossing.before is not None:
            self._left[crossing.before].append((old, goal, change))
        if new is not None and crossing.after is not None:
            self._came[crossing.after].append((new, origin))

    def between(self, before: Area, after: Area) -> Any:
        if before is after and not (touched := after.cells & self._touchedCells):
            return self._nothing
        if (result := self._byAreas.get(pair := (before, after))) is None:
            if before is after:
                result = self._joined([], [], touched, touched, after.cells, after.cells)
            elif before.cellSize == after.cellSize:
                was, now, size = before.cells, after.cells, after.cellSize
                removals = [*map(self._form.removed, self._settledIn(was - now, size))]
                additions = [*map(self._form.added, self._settledIn(now - was, size))]
                result = self._joined(removals, additions, was & now, was | now, was, now)
            else:
                result = self._itemByItem(before, after)
            self._byAreas[pair] = result
        return result

    def _joined(
        self, removals: list[Any], records: list[Any], kept: Cells, either: Cells, was: Cells, now: Cells
    ) -> Any:
        """Adds the changes within the `kept` cells, and the items that have crossed an edge of one of `either`."""
        form = self._form
        records += filter(None, map(self._stayed.get, kept))
        for cell in either & self._crossedCells:
            for old, goal, change in self._left.get(cell, ()) if cell in was else ():
                if goal not in now:
                    removals.append(form.removed(old))
                elif change:
                    records.append(change)
            for new, origin in self._came.get(cell, ()) if cell in now else ():
                if origin not in was:
                    records.append(form.added(new))
        return form.joined(removals, records)

    def _settledIn(self, cells: Iterable[int], size: float) -> list[Item]:
        """The items that were in the same cell before."""
        items, crossings = self.new.items, self._crossings
        return [items[key] for key in _keysIn(self.new, size, cells) if key not in crossings]

    def _itemByItem(self, before: Area, after: Area) -> Any:
        """For a viewer whose cells have changed their size."""
        form, news = self._form, itemsIn((self.new, after))
        olds = {key: old for key, old in self._old.items.items() if cellOf(old.place, before.cellSize) in before.cells}
        kept = {key for key, old in olds.items() if key in news and news[key].id == old.id}
        pairs = [(old, news[key]) for key, old in olds.items() if key in kept]
        changes = [form.changed(old, new) for old, new in pairs if old.codes != new.codes]
        additions = [form.added(new) for key, new in news.items() if key not in kept]
        removals = [form.removed(old) for key, old in olds.items() if key not in kept]
        return form.joined(removals, changes + additions)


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
        self._spellings: dict[tuple[Snapshot, int, float, str | None], _Spelling] = {}
        self._followed: list[list[tuple[_Spelling, Area, Area]]] = []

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
            difference = (base if base and base.layout is layout else Snapshot(layout)).followedBy(items, self._report)
            self._differences[difference.old, difference.new] = difference
            found = self.sources[key] = items, difference.new
        return found[1]

    def follow(self, found: list[Entities], earlier: list[Shown], paths: Sequence[str] | None) -> list[Shown] | None:
        """What one viewer has next, or None if a map has other fields now. Without `paths`, the changes are compact."""
        maps, steps = [], []
        for index, entities in enumerate(found):
            (old, was), area, path = earlier[index], entities._area, paths[index] if paths else None
            if old.layout is not entities._layout:
                return None
            if (spelling := self._spellings.get((old, id(entities._items), area.cellSize, path))) is None:
                spelling = self._spell(self._steady(entities), earlier[index], area.cellSize, path)
            maps.append((spelling.new, area))
            steps.append((spelling, was, area))
        self._followed.append(steps)
        return maps

    def changes(self) -> list[list[Any]]:
        """For each viewer that has been followed, the bytes or the operations for each map."""
        return [[*starmap(_Spelling.between, steps)] for steps in self._followed]

    def _spell(self, items: Mapping[Key, Any], before: Shown, size: float, path: str | None) -> _Spelling:
        if (key := (old := before[0], id(items), size, path)) not in self._spellings:
            new = self._snapshotOf(items, old.layout, before)
            difference = self._differences.get((old, new)) or Difference(old, new)
            self._differences[old, new] = difference
            new.keepGrid(size)
            form: _Form = _COMPACT if path is None else _PlainForm(path, new.layout)
            self._spellings[key] = _Spelling(difference, size, form)
        return self._spellings[key]
