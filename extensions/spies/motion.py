"""Where a spy is at any moment, which follows from their last move alone."""

import math
from typing import NamedTuple

# Every chamber's floor. x runs from west to east, and y from north to south.
WIDTH, DEPTH = 100, 60
SPEED = 50

Point = tuple[float, float]


class Run(NamedTuple):
    startX: float
    startY: float
    targetX: float
    targetY: float
    time: float

    def at(self, now: float) -> Point:
        x, y, targetX, targetY, time = self
        length, covered = math.hypot(targetX - x, targetY - y), max(now - time, 0) * SPEED
        if covered >= length:
            return targetX, targetY
        return x + (targetX - x) * covered / length, y + (targetY - y) * covered / length


def standing(point: Point, now: float) -> Run:
    return Run(*point, *point, now)


def isOnFloor(x: float, y: float) -> bool:
    return 0 <= x <= WIDTH and 0 <= y <= DEPTH
