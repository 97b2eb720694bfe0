"""A store without a disk or a thread, for tests on a virtual clock."""

import asyncio
import heapq
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from zope.interface import implementer

from ..core.refusal import Refusal
from ..interfaces import Changes, Expiring, IStore
from .errors import conflict, unavailable
from .futures import settle
from .keys import checkKeys

T = TypeVar("T")


@implementer(IStore)
class MemoryStore:
    """Its data outlasts `close`, so a server can be restarted on it. While `isFailing`, nothing is read or written."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.isFailing = False
        self._loop = loop
        self._isOpen = False
        self._version = 0
        self._namespaces: dict[str, dict[str, tuple[bytes, int]]] = {}
        # A virtual loop has the date too.
        self._now: Callable[[], float] = getattr(loop, "now", time.time)
        self._expiries: list[tuple[float, str, str, int]] = []
        """A heap of times, each with the namespace, key and version that end then."""

    def copy(self, loop: asyncio.AbstractEventLoop) -> "MemoryStore":
        """What a disk would hold after a crash at this moment."""
        copy = MemoryStore(loop)
        copy._version, copy._namespaces = self._version, {name: dict(each) for name, each in self._namespaces.items()}
        copy._expiries = list(self._expiries)
        return copy

    def contents(self) -> dict[tuple[str, str], bytes]:
        self._removeExpired()
        return {(name, key): entry[0] for name, each in self._namespaces.items() for key, entry in each.items()}

    def open(self) -> "asyncio.Future[None]":
        self._isOpen = True
        return self._later(None)

    def close(self) -> "asyncio.Future[None]":
        self._isOpen = False
        return self._later(None)

    def read(self, namespace: str, key: str) -> "asyncio.Future[tuple[bytes, int] | None]":
        checkKeys(namespace, key)
        return self._run(lambda: self._namespaces.get(namespace, {}).get(key))

    def scan(
        self, namespace: str, prefix: str, after: str | None, limit: int
    ) -> "asyncio.Future[list[tuple[str, bytes, int]]]":
        checkKeys(namespace, prefix, after or "")

        def page() -> list[tuple[str, bytes, int]]:
            entries = self._namespaces.get(namespace, {})
            keys = sorted(key for key in entries if key.startswith(prefix) and (after is None or key > after))
            return [(key, *entries[key]) for key in keys[: max(limit, 0)]]

        return self._run(page)

    def commit(
        self,
        namespace: str,
        expected: Mapping[str, int],
        writes: Mapping[str, bytes | None],
        also: Changes | None = None,
    ) -> "asyncio.Future[int]":
        checkKeys(namespace, *expected, *writes)
        also = also or Changes({}, {})
        checks = {**{(namespace, key): version for key, version in expected.items()}, **also.expected}
        changes = {**{(namespace, key): (value, 0) for key, value in writes.items()}, **also.writes}

        def apply() -> int:
            if any(self._versionOf(*place) != version for place, version in checks.items()):
                raise conflict()
            self._version += 1
            for (space, key), (value, wanted) in changes.items():
                entries = self._namespaces.setdefault(space, {})
                if value is None:
                    entries.pop(key, None)
                else:
                    entries[key] = (bytes(value), wanted if wanted > self._versionOf(space, key) else self._version)
                if isinstance(value, Expiring):
                    heapq.heappush(self._expiries, (self._now() + value.seconds, space, key, entries[key][1]))
            return self._version

        return self._run(apply)

    def _versionOf(self, namespace: str, key: str) -> int:
        return self._namespaces.get(namespace, {}).get(key, (b"", 0))[1]

    def _removeExpired(self) -> None:
        while self._expiries and self._expiries[0][0] <= self._now():
            _, namespace, key, version = heapq.heappop(self._expiries)
            if self._versionOf(namespace, key) == version:
                del self._namespaces[namespace][key]

    def _run(self, operation: Callable[[], T]) -> "asyncio.Future[T]":
        if self.isFailing or not self._isOpen:
            return self._later(unavailable())
        self._removeExpired()
        try:
            return self._later(operation())
        except Refusal as refusal:
            return self._later(refusal)

    def _later(self, outcome: T | Refusal) -> "asyncio.Future[T]":
        future: asyncio.Future[T] = self._loop.create_future()
        self._loop.call_soon(settle, future, outcome)
        return future
