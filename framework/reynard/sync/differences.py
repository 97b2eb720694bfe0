"""What differs between the items of two snapshots, and in which cells."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, count, filterfalse
from operator import eq, is_not, not_

from .areas import cellsOf
from .items import Item, Key

Grid = defaultdict[int, dict[Key, None]]
"""The keys in each cell."""


class Difference:
    def __init__(self, before: dict[Key, Item], after: dict[Key, Item], keys: Iterable[Key] | None = None) -> None:
        """`keys` are all that may differ, if that is known."""
        if keys is None:
            changed = compress(after, map(is_not, after.values(), map(before.get, after)))
            keys = [*changed, *filterfalse(after.__contains__, before)]
        self.gone: list[Item] = []
        self.come: list[Item] = []
        olds: list[Item] = []
        news: list[Item] = []
        for old, new in zip(map(before.get, keys), map(after.get, keys), strict=True):
            if old is not None and new is not None and old.id == new.id:
                olds.append(old)
                news.append(new)
                continue
            if old is not None:
                self.gone.append(old)
            if new is not None:
                self.come.append(new)
        self.olds, self.news = olds, news
        """The two versions of each item that has been kept."""
        self._bySize: dict[float, CellChanges] = {}

    def inCellsOf(self, size: float) -> "CellChanges":
        if (changes := self._bySize.get(size)) is None:
            changes = self._bySize[size] = CellChanges(self, size)
        return changes


class CellChanges:
    """A difference, sorted into cells of one size."""

    def __init__(self, difference: Difference, size: float) -> None:
        origins = cellsOf(difference.olds, size)
        self.cells = cellsOf(difference.news, size)
        """Where each kept item is now."""
        self.hasStayed = list(map(eq, origins, self.cells))
        self.left: list[tuple[Item, int, int | None, int | None]] = []
        """Each item that has left a cell, and that cell. If it is kept, also its new cell and its index."""
        self.came: list[tuple[Item, int, int | None]] = []
        """Each item that has come into a cell, that cell, and the one that it has come from."""
        for index in compress(count(), map(not_, self.hasStayed)):
            self.left.append((difference.olds[index], origins[index], self.cells[index], index))
            self.came.append((difference.news[index], self.cells[index], origins[index]))
        for old, cell in zip(difference.gone, cellsOf(difference.gone, size), strict=True):
            self.left.append((old, cell, None, None))
        for new, cell in zip(difference.come, cellsOf(difference.come, size), strict=True):
            self.came.append((new, cell, None))

    def applyTo(self, grid: Grid) -> None:
        for old, cell, _, _ in self.left:
            del grid[cell][old.key]
            if not grid[cell]:
                del grid[cell]
        for new, cell, _ in self.came:
            grid[cell][new.key] = None
