"""Areas of interest. Space is cut into cells, and a viewer sees every cell that their radius touches."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import compress
from math import floor, frexp, hypot, inf
from typing import Protocol, TypeVar

# A cell's coordinates are packed into one integer, which is quicker to look up than a tuple. The odd part
# spreads the cells of a column over a hash table, which goes by the lowest bits.
_STRIDE = 2**52 + 40503
FARTHEST = 1e12
"""No coordinate is beyond this."""
_SMALLEST_RADIUS = 1e-3
# Areas overlap. With one object for each cell, far less memory is read in a tick, and look-ups match by identity.
sharedCell = lru_cache(maxsize=65536)(int)

Cells = frozenset[int]


class Area:
    """A box of cells. Viewers with the same box share one, and so are recognised by identity."""

    __slots__ = ("cellList", "cellSize", "cells")

    def __init__(self, cellSize: float, *bounds: int) -> None:
        """`bounds` are the first and the last cell on each axis."""
        cells, stride = [0], 1
        for low, high in zip(bounds[::2], bounds[1::2], strict=True):
            cells = [cell + at for at in range(low * stride, high * stride + 1, stride) for cell in cells]
            stride *= _STRIDE
        self.cellSize, self.cellList = cellSize, tuple(map(sharedCell, cells))
        # Made from a set, it gets a hash table of half the size, which each tick may go over.
        self.cells = frozenset(set(self.cellList))


EVERYWHERE = Area(1.0)
"""One cell, which holds every item that has no place."""
_areaOf = lru_cache(maxsize=4096)(Area)


# A view's maps are usually around the same point.
@lru_cache(maxsize=1)
def areaAround(near: tuple[float, ...], radius: float) -> Area:
    size, reach = _sizeAndReachOf(radius)
    if len(near) == 2 and hypot(x := near[0], y := near[1]) < FARTHEST:
        left, right = floor((x - reach) / size), floor((x + reach) / size)
        return _areaOf(size, left, right, floor((y - reach) / size), floor((y + reach) / size))
    if len(near) == 3 and hypot(*near) < FARTHEST:
        return _areaOf(size, *[floor(edge / size) for at in near for edge in (at - reach, at + reach)])
    raise ValueError(f"near must be within {FARTHEST:g}, as two numbers or three, unlike {near}")


@lru_cache(maxsize=16)
def _sizeAndReachOf(radius: float) -> tuple[float, float]:
    if not _SMALLEST_RADIUS <= radius < inf:
        raise ValueError(f"radius must be finite, and at least {_SMALLEST_RADIUS}, not {radius!r}")
    # Cells are between half the radius and all of it, so that the box ends within twice the radius. They are a power
    # of two, so that viewers whose radii differ a little share them. The reach is a little more, against rounding.
    return 2.0 ** (frexp(0.999 * radius)[1] - 1), 1.000001 * radius


class Placed(Protocol):
    @property
    def place(self) -> tuple[float, ...]: ...


_Placed = TypeVar("_Placed", bound=Placed)


def cellsOf(items: Iterable[Placed], size: float) -> list[int]:
    """All their places have the same number of axes."""
    if not (places := [item.place for item in items]) or not places[0]:
        return [0] * len(places)
    if len(places[0]) == 2:
        return [floor(x / size) + floor(y / size) * _STRIDE for x, y in places]
    return [floor(x / size) + (floor(y / size) + floor(z / size) * _STRIDE) * _STRIDE for x, y, z in places]


def placedIn(area: Area, items: Collection[_Placed]) -> Iterable[_Placed]:
    """Those that are in the area. It looks at every one."""
    return compress(items, map(area.cells.__contains__, cellsOf(items, area.cellSize)))
