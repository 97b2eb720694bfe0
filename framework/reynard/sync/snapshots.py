"""A dict of entities at one moment.

A snapshot shares its unchanged items with the one that it was made from. The scans of all items are written with `map`
and `compress`, which run without the interpreter, so that only an item that has changed costs any Python.
"""

import enum
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress, filterfalse
from math import hypot
from operator import itemgetter, ne
from typing import Any

from ..core.data.values import NOT_PLAIN, plain
from .areas import FARTHEST, Area, cellsOf
from .compact import LARGEST, Code, spell, spellImmutable
from .differences import Difference, Grid
from .entities import Layout
from .items import Item, Key

Row = tuple[Any, ...]
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,19}").fullmatch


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

    def followedBy(
        self, source: Mapping[Key, Any], report: Callable[[Exception], None]
    ) -> tuple["Snapshot", Difference]:
        """Takes a snapshot of `source`. An item that cannot be sent is reported, and left out."""
        fresh, rows = list(map(self.layout.read, source.values())), self._rows
        changed = dict(compress(zip(source, fresh, strict=True), map(ne, fresh, map(rows.get, source))))
        if self._kinds:
            changed |= self._retypedIn(source, fresh)
        hasLostSome = not rows or len(rows) + len(list(filterfalse(rows.__contains__, changed))) != len(source)
        gone = list(filterfalse(source.__contains__, rows or self.items)) if hasLostSome else []
        if not (changed or gone or self._mutable):
            return self, Difference(self.items, self.items, ())
        # The row that is kept may hold a list that the item has since exchanged for an equal one.
        changed |= {key: self.layout.read(source[key]) for key in self._mutable if key in source and key not in changed}
        new = Snapshot(self.layout)
        new._rows, self._rows, new._kinds = rows, {}, self._kinds
        new.items, new._freeIds, new._nextId = self.items.copy(), self._freeIds.copy(), self._nextId
        for key in gone:
            rows.pop(key, None)
        rows |= changed
        new._putEach(changed, report)
        for key in gone:
            new._remove(key)
        difference = Difference(self.items, new.items, [*changed, *gone])
        new._grids, self._grids = {size: self._grids[size] for size in self._grids.keys() & self._usedSizes}, {}
        for size, grid in new._grids.items():
            difference.inCellsOf(size).applyTo(grid)
        return new, difference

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

    def _putEach(self, rows: dict[Key, Row], report: Callable[[Exception], None]) -> None:
        """Finds the rows that cannot be sent by halving."""
        try:
            self._putAll(rows)
        except NOT_PLAIN as error:
            if len(rows) > 1:
                pairs = list(rows.items())
                self._putEach(dict(pairs[: len(pairs) // 2]), report)
                self._putEach(dict(pairs[len(pairs) // 2 :]), report)
            else:
                (key,) = rows
                report(ValueError(f"The entity {key!r} is left out of the views: {error}"))
                self._remove(key)

    def _putAll(self, rows: dict[Key, Row]) -> None:
        """Goes field by field, which is quicker than item by item. It may be repeated after it has raised."""
        if not rows:
            return
        layout, items, columns = self.layout, self.items, list(zip(*rows.values(), strict=True))
        codes = zip(*[self._codesOf(index, rows, columns[index]) for index in range(len(layout.fields))], strict=True)
        places = list(map(layout.placeIn, rows.values()))
        for axis in layout.placeIn(columns):
            if not hypot(*axis) < FARTHEST:
                raise ValueError(f"its place {places[0]} is not within {FARTHEST:g}")
        for key, itsCodes, place in zip(rows, codes, places, strict=True):
            old = items.get(key)
            items[key] = Item(key, old.id, old.name, itsCodes, place) if old else self._newItem(key, itsCodes, place)

    def _codesOf(self, index: int, keys: Iterable[Key], values: Sequence[Any]) -> list[Code]:
        """For one field."""
        scale, kinds = self.layout.scales[index] or 0.0, set(map(type, values))
        if bool in kinds or (int in kinds and (0 in values or 1 in values)):
            self._kinds[index] |= kinds
        most = LARGEST / scale if scale else 0.0
        return [
            2 * round(value * scale) + 1
            if type(value) is float and abs(value) < most
            else 2 * value
            if type(value) is int and abs(value) < LARGEST
            else self._spell(key, index, value)
            for key, value in zip(keys, values, strict=True)
        ]

    def _spell(self, key: Key, index: int, value: Any) -> bytes:
        try:
            if value is None or isinstance(value, bool | enum.Enum) or (type(value) is str and len(value) < 100):
                return spellImmutable(value)
            if not isinstance(value, str | int | float):
                self._mutable[key] = None
            return spell(value)
        except NOT_PLAIN as error:
            raise ValueError(str(error).replace("$", f"its {self.layout.fields[index]}", 1)) from None

    def _newItem(self, key: Key, codes: tuple[Code, ...], place: tuple[float, ...]) -> Item:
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
        return Item(key, self._freeIds.pop(), name, codes, place)

    def _remove(self, key: Key) -> None:
        if (item := self.items.pop(key, None)) is not None:
            self._freeIds.append(item.id)

    def keepGrid(self, size: float) -> None:
        """Has the next snapshot take over this grid. Each costs work in every tick, so no others are kept."""
        self._usedSizes.add(size)

    def itemsIn(self, area: Area) -> dict[Key, Item]:
        return {key: self.items[key] for key in self.keysIn(area.cellSize, area.cellList)}

    def keysIn(self, size: float, cells: Iterable[int]) -> Iterable[Key]:
        return chain.from_iterable(filter(None, map(self._gridOf(size).get, cells)))

    def _gridOf(self, size: float) -> Grid:
        if size not in self._grids:
            grid = self._grids[size] = defaultdict(dict)
            for key, cell in zip(self.items, cellsOf(self.items.values(), size), strict=True):
                grid[cell][key] = None
        return self._grids[size]
