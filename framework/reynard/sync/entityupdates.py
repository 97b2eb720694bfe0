"""What each viewer is sent of the entities in one pass over a room's views. Whatever two viewers share is made once."""

from collections.abc import Callable, Iterable
from itertools import chain, filterfalse
from typing import Any, Protocol

from . import compact
from .areas import Area, cellOf
from .diff import Operation, childPath
from .entities import Entities, Layout
from .snapshots import Difference, Item, Key, Snapshot, fieldsOf

Shown = tuple[Snapshot, Area]
"""What one map of one viewer holds: the items of the snapshot that are in the area."""
Sources = dict[tuple[int, Layout], tuple[object, Snapshot]]
"""By the id of an author's dict, which is kept so that no other can get that id."""


class _Form(Protocol):
    """Spells changes, as bytes or as the operations of a patch."""

    def removed(self, item: Item) -> Any: ...
    def added(self, item: Item) -> Any: ...
    def changed(self, pairs: list[tuple[Item, Item]]) -> list[Any]: ...
    def joined(self, removals: list[Any], records: list[Any]) -> Any: ...


class _CompactForm:
    def removed(self, item: Item) -> bytes:
        return compact.number(item.id)

    def added(self, item: Item) -> bytes:
        return compact.addition(item.id, item.name, item.codes)

    def changed(self, pairs: list[tuple[Item, Item]]) -> list[bytes]:
        return [b"".join([compact.change(new.id, old.codes, new.codes) for old, new in pairs])]

    def joined(self, removals: list[bytes], records: list[bytes]) -> bytes:
        return compact.number(len(removals)) + b"".join(removals) + compact.sized(b"".join(records))


class _PlainForm:
    def __init__(self, path: str, layout: Layout) -> None:
        self._path, self._layout = path, layout

    def removed(self, item: Item) -> Operation:
        return {"op": "remove", "path": childPath(self._path, item.name)}

    def added(self, item: Item) -> Operation:
        return {"op": "add", "path": childPath(self._path, item.name), "value": fieldsOf(item, self._layout)}

    def changed(self, pairs: list[tuple[Item, Item]]) -> list[Operation]:
        operations = []
        for old, new in pairs:
            path, values = childPath(self._path, new.name), fieldsOf(new, self._layout)
            fields = [name for name, one, other in zip(values, old.codes, new.codes, strict=True) if one != other]
            if 2 * len(fields) > len(values):
                operations.append({"op": "replace", "path": path, "value": values})
            else:
                operations += [{"op": "replace", "path": f"{path}/{name}", "value": values[name]} for name in fields]
        return operations

    def joined(self, removals: list[Operation], records: list[Operation]) -> list[Operation]:
        return removals + records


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
        self._old, self._new, self._form, self._crossed = difference.old, difference.new, form, changes.crossed
        self._stayed = {cell: form.changed(pairs) for cell, pairs in changes.stayed.items()}
        self.byAreas: dict[tuple[Area, Area], Any] = {}

    def between(self, before: Area, after: Area) -> Any:
        size, form, oldItems, newItems = after.cellSize, self._form, self._old.items, self._new.items
        # The items of a cell that stays in view are spelt already, unless they have crossed its edge.
        if before is after:
            kept: Iterable[int] = after.cells
            doubtful = [*filter(None, map(self._crossed.get, kept))]
        elif before.cellSize == size:
            kept = filter(before.has, after.cells)
            edge = [*filterfalse(after.has, before.cells), *filterfalse(before.has, after.cells)]
            doubtful = [*filter(None, map(self._crossed.get, before.cells)), [*_keysIn(self._new, size, edge)]]
        else:
            kept, doubtful = (), [[*oldItems, *newItems]]
        removals, records = [], [*chain.from_iterable(filter(None, map(self._stayed.get, kept)))]
        for key in dict.fromkeys(chain.from_iterable(doubtful)) if doubtful else ():
            old, new = oldItems.get(key), newItems.get(key)
            old = old if old is not None and before.has(cellOf(old.place, before.cellSize)) else None
            new = new if new is not None and after.has(cellOf(new.place, size)) else None
            if old is not None and new is not None and old.id == new.id:
                records += form.changed([(old, new)]) if old.codes != new.codes else ()
                continue
            if old is not None:
                removals.append(form.removed(old))
            if new is not None:
                records.append(form.added(new))
        return form.joined(removals, records)


class EntityUpdates:
    def __init__(self, earlier: Sources, report: Callable[[Exception], None]) -> None:
        """`earlier` are the `sources` of the last pass."""
        self.sources: Sources = {}
        self._earlier, self._report = earlier, report
        self._differences: dict[tuple[Snapshot, Snapshot], Difference] = {}
        self._spellings: dict[tuple[Snapshot, Snapshot, float, str | None], _Spelling] = {}

    def look(self, entities: Entities, before: Shown | None) -> Shown:
        """`before` is what this viewer has in that place. A dict that is new in each pass follows on from that."""
        items, layout = entities._items, entities._layout
        if (found := self.sources.get(key := (id(items), layout))) is None:
            base = self._earlier[key][1] if key in self._earlier else before and before[0]
            difference = (base if base and base.layout is layout else Snapshot(layout)).followedBy(items, self._report)
            self._differences[difference.old, difference.new] = difference
            found = self.sources[key] = items, difference.new
        return found[1], entities._area

    def between(self, before: Shown, after: Shown, path: str | None) -> Any:
        """Compact bytes, or with `path`, the operations for the map there."""
        (old, oldArea), (new, area) = before, after
        if (spelling := self._spellings.get(key := (old, new, area.cellSize, path))) is None:
            difference = self._differences.get((old, new)) or Difference(old, new)
            self._differences[old, new] = difference
            form: _Form = _COMPACT if path is None else _PlainForm(path, new.layout)
            spelling = self._spellings[key] = _Spelling(difference, area.cellSize, form)
        if (result := spelling.byAreas.get(areas := (oldArea, area))) is None:
            result = spelling.byAreas[areas] = spelling.between(oldArea, area)
        return result

    def finish(self) -> Sources:
        """Old snapshots are kept for lag compensation, which needs only their items."""
        current = {snapshot for _, snapshot in self.sources.values()}
        for old, _ in self._differences:
            if old not in current:
                old.rows = {}
        return self.sources
