"""Finds what is near a point, for collisions."""

import math
from collections.abc import Mapping, Sequence
from math import floor
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")

# A cell's coordinates are folded into one small integer. Two cells that share one only cost a few more comparisons.
_COLUMN, _LAYER = 4099, 4099 * 1021
_SPARE = 16


class SpatialIndex(Generic[Key, Item]):
    """Notes where the objects of a dict are now, by their `x` and `y`, and with three dimensions their `z`."""

    def __init__(self, items: Mapping[Key, Item], cellSize: float, *, dimensions: int = 2) -> None:
        if dimensions not in (2, 3) or not 0 < cellSize < math.inf:
            raise ValueError(f"It takes a cellSize above 0, and 2 or 3 dimensions, not {cellSize!r} and {dimensions!r}")
        self._items, self._size, self._dimensions = items, cellSize, dimensions
        self._build()

    def _build(self) -> None:
        items, cellSize, dimensions = self._items, self._size, self._dimensions
        self._keys = list(items)
        # Made at the first `update`.
        self._indexOf: dict[Key, int] | None = None
        objects: list[Any] = list(items.values())
        self._xs, self._ys = [item.x for item in objects], [item.y for item in objects]
        self._zs = [item.z for item in objects] if dimensions == 3 else [0] * len(objects)
        # Each cell is a linked list of indexes. A Python list for each would take longer than all the rest.
        lastIn: dict[int, int] = {}
        previous: list[int | None] = [None] * len(objects)
        for index, (x, y, z) in enumerate(zip(self._xs, self._ys, self._zs, strict=True)):
            try:
                cell = floor(x / cellSize) * _COLUMN + floor(y / cellSize) + (floor(z / cellSize) * _LAYER if z else 0)
            except (ValueError, OverflowError):
                # An item at nan or infinity is in no cell.
                continue
            previous[index] = lastIn.get(cell)
            lastIn[cell] = index
        self._lastIn, self._previous = lastIn, previous

    def update(self, key: Key) -> None:
        """Notes where one item is now, which is new or has moved."""
        if len(self._keys) > 2 * len(self._items) + _SPARE:
            self._build()
            return
        item: Any = self._items[key]
        x, y, z = item.x, item.y, item.z if self._dimensions == 3 else 0
        if self._indexOf is None:
            self._indexOf = {each: index for index, each in enumerate(self._keys)}
        if key in self._indexOf:
            # Its old entry stays until the next rebuild, at no distance that a search would take.
            self._xs[self._indexOf[key]] = self._ys[self._indexOf[key]] = self._zs[self._indexOf[key]] = math.nan
        self._indexOf[key] = index = len(self._keys)
        self._keys.append(key)
        self._xs.append(x)
        self._ys.append(y)
        self._zs.append(z)
        self._previous.append(None)
        if math.isfinite(x + y + z):
            cell = floor(x / self._size) * _COLUMN + floor(y / self._size) + floor(z / self._size) * _LAYER
            self._previous[index], self._lastIn[cell] = self._lastIn.get(cell), index

    def near(self, point: Sequence[float], radius: float) -> dict[Key, Item]:
        """Those that were within `radius` of `point`, and are still in the dict."""
        if len(point) != self._dimensions:
            raise ValueError(f"This index takes a point of {self._dimensions} numbers, not {point!r}")
        size, keys, items = self._size, self._keys, self._items
        x, y, z = point if self._dimensions == 3 else (*point, 0)
        # A wide search has more cells than there are items.
        isWide = radius > size and (radius / size > len(keys) or (2 * radius / size) ** len(point) > len(keys))
        found = {}
        for index in range(len(keys)) if isWide else self._indexesAround(x, y, z, radius):
            distance = math.hypot(self._xs[index] - x, self._ys[index] - y, self._zs[index] - z)
            if distance <= radius and (key := keys[index]) in items:
                found[key] = items[key]
        return found

    def _indexesAround(self, x: float, y: float, z: float, radius: float) -> list[int]:
        size = self._size
        left, right = floor((x - radius) / size), floor((x + radius) / size)
        top, bottom = floor((y - radius) / size), floor((y + radius) / size)
        columns: Sequence[int] = range(left * _COLUMN, right * _COLUMN + 1, _COLUMN)
        if self._dimensions == 3:
            layers = range(floor((z - radius) / size), floor((z + radius) / size) + 1)
            columns = [column + layer * _LAYER for column in columns for layer in layers]
        indexes = []
        for column in columns:
            for cell in range(column + top, column + bottom + 1):
                index = self._lastIn.get(cell)
                while index is not None:
                    indexes.append(index)
                    index = self._previous[index]
        return indexes
