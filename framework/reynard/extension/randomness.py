"""`api.random`."""

import hashlib
import random
from typing import Any


class SeededRandom(random.Random):
    """A stream that players cannot predict from what they have seen, with a state small enough to save each turn."""

    def __init__(self, key: bytes, drawn: int = 0) -> None:
        self._key = key
        self._drawn = drawn

    def getrandbits(self, k: int, /) -> int:
        self._drawn += 1
        digest = hashlib.shake_128(self._key + self._drawn.to_bytes(8)).digest((k + 7) // 8)
        return int.from_bytes(digest) >> (-k % 8)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # The inherited method keeps a second value aside, which would be lost with a restart.
        return self.normalvariate(mu, sigma)

    def seed(self, a: Any = None, version: int = 2) -> None:
        self.setstate((random.Random(a).randbytes(16), 0))

    def getstate(self) -> tuple[Any, ...]:
        return self._key, self._drawn

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._key, self._drawn = state
