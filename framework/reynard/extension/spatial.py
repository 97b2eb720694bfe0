"""Finds what is near a point, for collisions."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from math import dist, floor
from operator import attrgetter
from typing import Any, Generic, TypeVar

from .stateindexes import noteIndex

Key = TypeVar("Key")
Item = TypeVar("Item")

# A cell's coordinates are folded into one small integer. Two cells that share one only cost a few more comparisons.
_COLUMN, _LAYER = 4099, 4099 * 1021
_SPARE = 16

_Entry = tuple[Any, tuple[float, ...], Any]
"""A key, its place, and the entry before it in its cell. A list for each cell would take longer than all the rest."""


class SpatialIndex(Generic[Key, Item]):
    """Notes where the objects of a dict are now, by their `x` and `y`, and with three dimensions their `z`.

    Make one in each tick, with a `cellSize` near the usual radius. For things that seldom move, make one in `start`
    instead, and `update` each item that you add or move. When a durable room is rolled back, an index of one of the
    state's dicts is rebuilt.
    """

    def __init__(self, items: Mapping[Key, Item], cellSize: float, *, dimensions: int = 2) -> None:
        if dimensions not in (2, 3) or not 0 < cellSize < math.inf:
            raise ValueError(f"It takes a cellSize above 0, and 2 or 3 dimensions, not {cellSize!r} and {dimensions!r}")
        self._items, self._size, self._dimensions = items, cellSize, dimensions
        self._placeOf = attrgetter(*"xyz"[:dimensions])
        self._build()
        noteIndex(self)

    def _build(self) -> None:
        self._places: dict[Key, tuple[float, ...]] = {}
        self._lastIn: dict[int, _Entry] = {}
        self._entries = 0
        self._note(self._items)

    def _note(self, items: Mapping[Key, Item]) -> None:
        """An entry counts only while its place is the one in `_places`. The others stay until the next rebuild."""
        size, lastIn, isFlat = self._size, self._lastIn, self._dimensions == 2
        places = dict(zip(items, map(self._placeOf, items.values()), strict=True))
        self._places |= places
        self._entries += len(places)
        for key, place in places.items():
            try:
                cell = floor(place[0] / size) * _COLUMN + floor(place[1] / size)
                cell = cell if isFlat else cell + floor(place[2] / size) * _LAYER
            except (ValueError, OverflowError):
                # An item at nan or infinity is in no cell.
                continue
            lastIn[cell] = key, place, lastIn.get(cell)

    def update(self, key: Key) -> None:
        """Notes where one item is now, which is new or has moved."""
        if self._entries > 2 * len(self._items) + _SPARE:
            self._build()
        else:
            self._note({key: self._items[key]})

    def near(self, point: Sequence[float], radius: float) -> dict[Key, Item]:
        """Gives the items that were within `radius` of `point`, and are still in the dict."""
        if len(point) != self._dimensions:
            raise ValueError(f"This index takes a point of {self._dimensions} numbers, not {point!r}")
        size, items, places, lastIn = self._size, self._items, self._places, self._lastIn
        # A wide search has more cells than there are items.
        if radius > size and (radius / size > len(places) or (2 * radius / size) ** len(point) > len(places)):
            return self._searchAll(point, radius)
        x, y, found = point[0], point[1], {}
        top, bottom = floor((y - radius) / size), floor((y + radius) / size) + 1
        left, right = floor((x - radius) / size) * _COLUMN, floor((x + radius) / size) * _COLUMN + 1
        columns: Sequence[int] = range(left, right, _COLUMN)
        if self._dimensions == 3:
            front, back = floor((point[2] - radius) / size) * _LAYER, floor((point[2] + radius) / size) * _LAYER + 1
            columns = list(map(sum, product(columns, range(front, back, _LAYER))))
        for column in columns:
            for cell in range(column + top, column + bottom):
                entry = lastIn.get(cell)
                while entry is not None:
                    key, place, entry = entry
                    if dist(place, point) <= radius and places[key] is place and key in items:
                        found[key] = items[key]
        return found

    def _searchAll(self, point: Sequence[float], radius: float) -> dict[Key, Item]:
        items, places = self._items, self._places.items()
        return {key: items[key] for key, place in places if dist(place, point) <= radius and key in items}
