"""A dict of entities at one moment, and what differs between two such moments.

A snapshot shares its unchanged items with the one that it was made from. The scans of all items are written with `map`
and `compress`, which run without the interpreter, so that only an item that has changed costs any Python.
"""

import enum
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import compress, filterfalse
from math import hypot
from operator import is_not, itemgetter, ne
from typing import Any

import msgspec

from ..core.data.values import NOT_PLAIN, plain
from .areas import FARTHEST, cellOf
from .compact import LARGEST, Code, spell, spellImmutable, valueOf
from .entities import Layout

Key = str | int
Row = tuple[Any, ...]
Grid = defaultdict[int, dict[Key, None]]
"""The keys in each cell."""
# Comparing a float with a float is quicker than with an integer.
_LARGEST_FLOAT = float(LARGEST)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}").fullmatch


class Item(msgspec.Struct, eq=False, gc=False):
    id: int
    """Stands for the key on the wire."""
    name: str
    codes: tuple[Code, ...]
    place: tuple[float, ...]
    addition: bytes | None = None
    """Its compact record, once it has come into somebody's view."""
    cell: int = 0
    cellSize: float = 0
    """The size for which `cell` has been worked out, if any."""


def fieldsOf(item: Item, layout: Layout) -> dict[str, Any]:
    return dict(zip(layout.fields, map(valueOf, item.codes, layout.steps), strict=True))


class Snapshot:
    __slots__ = ("_freeIds", "_grids", "_kinds", "_mutable", "_nextId", "_rows", "_usedSizes", "items", "layout")

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.items: dict[Key, Item] = {}
        # What was read of each object. It only saves work for the next snapshot, which takes it over.
        self._rows: dict[Key, Row] = {}
        # The types that each field has had, once it has held 0, 1 or a boolean. Shared with later snapshots.
        self._kinds: defaultdict[int, set[type]] = defaultdict(set)
        # The keys of rows that hold a list or the like, which may change and still be the same object.
        self._mutable: dict[Key, None] = {}
        self._freeIds: list[int] = []
        self._nextId = 0
        self._grids: dict[float, Grid] = {}
        self._usedSizes: set[float] = set()

    def followedBy(self, source: Mapping[Key, Any], report: Callable[[Exception], None]) -> "Difference":
        """Takes a snapshot of `source`. An item that cannot be sent is reported, and left out."""
        fresh, rows = list(map(self.layout.read, source.values())), self._rows
        changed = dict(compress(zip(source, fresh, strict=True), map(ne, fresh, map(rows.get, source))))
        if self._kinds:
            changed |= self._retypedIn(source, fresh)
        hasLostSome = not rows or len(rows) + len(list(filterfalse(rows.__contains__, changed))) != len(source)
        gone = list(filterfalse(source.__contains__, rows or self.items)) if hasLostSome else []
        keys = [*(changed | self._mutable | dict.fromkeys(gone))]
        if not keys:
            return Difference(self, self, ())
        new = Snapshot(self.layout)
        new._rows, self._rows, new._kinds = rows, {}, self._kinds
        for key in gone:
            rows.pop(key, None)
        rows |= changed
        # The row that is kept may hold a list that the item has since exchanged for an equal one.
        rows |= {key: self.layout.read(source[key]) for key in self._mutable if key in rows and key not in changed}
        new.items, new._freeIds, new._nextId = self.items.copy(), self._freeIds.copy(), self._nextId
        for key in keys:
            try:
                if key in rows:
                    new._put(key, rows[key])
                    continue
            except NOT_PLAIN as error:
                report(ValueError(f"The entity {key!r} is left out of the views: {error}"))
            if (item := new.items.pop(key, None)) is not None:
                new._freeIds.append(item.id)
        difference = Difference(self, new, keys)
        new._grids, self._grids = {size: self._grids[size] for size in self._grids.keys() & self._usedSizes}, {}
        for size, grid in new._grids.items():
            difference.inCellsOf(size).applyTo(grid)
        return difference

    def _retypedIn(self, keys: Iterable[Key], fresh: list[Row]) -> dict[Key, Row]:
        """`==` does not tell True from 1. Only a field that has held both kinds is compared item by item."""
        retyped: dict[Key, Row] = {}
        for index, kinds in self._kinds.items():
            kinds.update(map(type, map(itemgetter(index), fresh)))
            if bool in kinds and (int in kinds or float in kinds):
                for key, row in zip(keys, fresh, strict=True):
                    if type(row[index]) is not type(self._rows.get(key, row)[index]):
                        retyped[key] = row
        return retyped

    def _put(self, key: Key, row: Row) -> None:
        layout = self.layout
        codes: list[Code] = []
        for index, scale in enumerate(layout.scales):
            kind = type(value := row[index])
            if kind is float and scale and abs(steps := value * scale) < _LARGEST_FLOAT:
                codes.append(2 * round(steps) + 1)
            elif kind is int and -LARGEST < value < LARGEST:
                codes.append(2 * value)
                if 0 <= value <= 1:
                    self._kinds[index].add(int)
            else:
                if kind is bool:
                    self._kinds[index].add(bool)
                codes.append(self._spell(key, layout.fields[index], value))
        place = layout.placeIn(row)
        if not hypot(*place) < FARTHEST:
            raise ValueError(f"its place {place} is not within {FARTHEST:g}")
        if (old := self.items.get(key)) is not None:
            self.items[key] = Item(old.id, old.name, tuple(codes), place)
            return
        if not isinstance(key, str | int) or isinstance(key, bool):
            raise TypeError("its key is neither a string nor an integer")
        (name,) = plain({key: None})
        twin = name if isinstance(key, int) else int(name) if _INTEGER(name) else None
        if twin is not None and twin in self._rows:
            # It is tried again, since the other may go.
            self._mutable[key] = None
            raise ValueError(f"it would arrive under the same key as {twin!r}")
        if not self._freeIds:
            self._freeIds.append(self._nextId)
            self._nextId += 1
        self.items[key] = Item(self._freeIds.pop(), name, tuple(codes), place)

    def _spell(self, key: Key, field: str, value: Any) -> bytes:
        try:
            if value is None or isinstance(value, bool | enum.Enum) or (type(value) is str and len(value) < 100):
                return spellImmutable(value)
            if not isinstance(value, str | int | float):
                self._mutable[key] = None
            return spell(value)
        except NOT_PLAIN as error:
            raise ValueError(str(error).replace("$", f"its {field}", 1)) from None

    def keepGrid(self, size: float) -> None:
        """Has the next snapshot take over this grid. Each costs work in every tick, so no others are kept."""
        self._usedSizes.add(size)

    def gridOf(self, size: float) -> Grid:
        if size not in self._grids:
            grid = self._grids[size] = defaultdict(dict)
            for key, item in self.items.items():
                grid[cellOf(item.place, size)][key] = None
        return self._grids[size]


class Crossing(msgspec.Struct, gc=False):
    """An item that has come, gone, or moved from one cell to another."""

    old: Item | None
    new: Item | None
    before: int | None
    after: int | None


class CellChanges:
    """A difference, sorted into cells of one size."""

    def __init__(self, difference: "Difference", size: float) -> None:
        self.stayed: list[tuple[int, Item, Item]] = []
        """Each item that has changed within a cell: the cell, its old version and its new one."""
        self.crossings: dict[Key, Crossing] = {}
        for key, old, new in difference.changes:
            before = None if old is None else old.cell if old.cellSize == size else cellOf(old.place, size)
            after = None
            if new is not None:
                after = new.cell = cellOf(new.place, size)
                new.cellSize = size
            if before != after or after is None or old is None or new is None or old.id != new.id:
                self.crossings[key] = Crossing(old, new, before, after)
            elif old.codes != new.codes:
                self.stayed.append((after, old, new))

    def applyTo(self, grid: Grid) -> None:
        for key, crossing in self.crossings.items():
            if (before := crossing.before) is not None:
                del grid[before][key]
                if not grid[before]:
                    del grid[before]
            if crossing.after is not None:
                grid[crossing.after][key] = None


class Difference:
    def __init__(self, old: Snapshot, new: Snapshot, keys: Iterable[Key] | None = None) -> None:
        """`keys` are all that may differ, if that is known."""
        self.old, self.new = old, new
        before, after = old.items, new.items
        if keys is None:
            changed = compress(after, map(is_not, after.values(), map(before.get, after)))
            keys = [*changed, *filterfalse(after.__contains__, before)]
        self.changes = [(key, before.get(key), after.get(key)) for key in keys]
        self._bySize: dict[float, CellChanges] = {}

    def inCellsOf(self, size: float) -> CellChanges:
        if (changes := self._bySize.get(size)) is None:
            changes = self._bySize[size] = CellChanges(self, size)
        return changes
