"""Finds what is near a point, for collisions."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, product
from operator import attrgetter
from typing import Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class SpatialIndex(Generic[Key, Item]):
    """Notes where the objects of a dict are now, by their `x` and `y`, and with three dimensions their `z`."""

    def __init__(self, items: Mapping[Key, Item], cellSize: float, *, dimensions: int = 2) -> None:
        if dimensions not in (2, 3) or not 0 < cellSize < math.inf:
            raise ValueError(f"It takes a cellSize above 0, and 2 or 3 dimensions, not {cellSize!r} and {dimensions!r}")
        self._items, self._size, self._dimensions = items, cellSize, dimensions
        self._places = dict(zip(items, map(attrgetter(*"xyz"[:dimensions]), items.values()), strict=True))
        cells: defaultdict[tuple[float, ...], list[Key]] = defaultdict(list)
        if dimensions == 2:
            for key, (x, y) in self._places.items():
                cells[x // cellSize, y // cellSize].append(key)
        else:
            for key, (x, y, z) in self._places.items():
                cells[x // cellSize, y // cellSize, z // cellSize].append(key)
        self._cells = cells

    def near(self, point: Sequence[float], radius: float) -> dict[Key, Item]:
        """Those that were within `radius` of `point`, and are still in the dict."""
        if len(point) != self._dimensions:
            raise ValueError(f"This index takes a point of {self._dimensions} numbers, not {point!r}")
        size, places, items = self._size, self._places, self._items
        if radius > size and (radius / size > len(places) or (2 * radius / size) ** self._dimensions > len(places)):
            # Fewer items than cells.
            keys = iter(places)
        else:
            axes = [range(int((at - radius) // size), int((at + radius) // size) + 1) for at in point]
            keys = chain.from_iterable(filter(None, map(self._cells.get, product(*axes))))
        return {key: items[key] for key in keys if math.dist(places[key], point) <= radius and key in items}
