"""Cuts one difference between snapshots to each viewer's area. An item's change is spelt once, for all who see it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import Any

from .areas import Area, Cells, placedIn, sharedCell
from .differences import Difference
from .forms import Form
from .items import Item
from .snapshots import Snapshot

_Left = tuple[int | None, Any, Any]
"""For an item that has left a cell: where it has gone, its removal, and the record of its change on the way."""
_Came = tuple[int | None, Any]
"""For an item that has come into a cell: where it has come from, and the record that adds it."""


class AreaChanges:
    """For one form, and cells of one size."""

    def __init__(self, old: Snapshot, new: Snapshot, difference: Difference, size: float, form: Form) -> None:
        self._old, self.new, self._form, self._nothing = old, new, form, form.update((), ())
        inCells = difference.inCellsOf(size)
        records = form.changes(difference.olds, difference.news) if difference.news else []
        byCell = defaultdict(list)
        for cell, record in compress(zip(inCells.cells, records, strict=True), inCells.hasStayed):
            byCell[cell].append(record)
        self._stayed = dict(zip(map(sharedCell, byCell), map(form.concatenated, byCell.values()), strict=True))
        edges: defaultdict[int, tuple[list[_Left], list[_Came]]] = defaultdict(lambda: ([], []))
        removals = form.removals([left[0] for left in inCells.left])
        for (_, cell, goal, index), removal in zip(inCells.left, removals, strict=True):
            edges[cell][0].append((goal, removal, None if index is None else records[index]))
        newcomers = [came[0] for came in inCells.came]
        for (_, cell, origin), addition in zip(inCells.came, form.additions(newcomers), strict=True):
            edges[cell][1].append((origin, addition))
        self._edges, self._crossedCells, self._newcomers = edges, frozenset(edges), {item.key for item in newcomers}
        self._made: dict[Area | tuple[Area, Area], Any] = {}

    def between(self, before: Area, after: Area) -> Any:
        """The update for a viewer who has had the area `before`."""
        if before is not after:
            if (result := self._made.get(pair := (before, after))) is None:
                result = self._made[pair] = self._afterMove(before, after)
            return result
        stayed, cells = self._stayed, after.cells
        crossed = self._crossedCells & cells
        if not (stayed or crossed):
            return self._nothing
        if (result := self._made.get(after)) is None:
            removals: list[Any] = []
            records = [*filter(None, map(stayed.get, after.cellList))] if stayed else []
            if crossed:
                self._addCrossings(removals, records, crossed, cells, cells)
            result = self._made[after] = self._form.update(removals, records)
        return result

    def _afterMove(self, before: Area, after: Area) -> Any:
        if before.cellSize != after.cellSize:
            return self._itemByItem(before, after)
        form, was, now, size = self._form, before.cells, after.cells, after.cellSize
        removals = form.removals(self._settledIn(was - now, size))
        records = form.additions(self._settledIn(now - was, size))
        if self._stayed:
            records += filter(None, map(self._stayed.get, was & now))
        self._addCrossings(removals, records, (self._crossedCells & was) | (self._crossedCells & now), was, now)
        return form.update(removals, records)

    def _addCrossings(self, removals: list[Any], records: list[Any], crossed: Cells, was: Cells, now: Cells) -> None:
        """For the items that have crossed an edge of one of the `crossed` cells."""
        for cell in crossed:
            left, came = self._edges[cell]
            if left and cell in was:
                for goal, removal, change in left:
                    if goal not in now:
                        removals.append(removal)
                    elif change:
                        records.append(change)
            if came and cell in now:
                for origin, addition in came:
                    if origin not in was:
                        records.append(addition)

    def _settledIn(self, cells: Iterable[int], size: float) -> list[Item]:
        """The items that were in the same cell before."""
        items, newcomers = self.new.items, self._newcomers
        return [items[key] for key in self.new.keysIn(size, cells) if key not in newcomers]

    def _itemByItem(self, before: Area, after: Area) -> Any:
        """For a viewer whose cells have changed their size."""
        form, olds = self._form, {old.key: old for old in placedIn(before, self._old.items.values())}
        difference = Difference(olds, self.new.itemsIn(after))
        records = form.changes(difference.olds, difference.news) + form.additions(difference.come)
        return form.update(form.removals(difference.gone), records)
