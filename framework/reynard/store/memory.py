"""A store without a disk or a thread, for tests on a virtual clock."""

import asyncio
from collections.abc import Callable, Mapping
from typing import TypeVar

from zope.interface import implementer

from ..core.refusal import Refusal
from ..interfaces import Changes, IStore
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

    def copy(self, loop: asyncio.AbstractEventLoop) -> "MemoryStore":
        """What a disk would hold after a crash at this moment."""
        copy = MemoryStore(loop)
        copy._version, copy._namespaces = self._version, {name: dict(each) for name, each in self._namespaces.items()}
        return copy

    def contents(self) -> dict[tuple[str, str], bytes]:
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
        entries = self._namespaces.get(namespace, {})
        keys = sorted(key for key in entries if key.startswith(prefix) and (after is None or key > after))
        return self._run(lambda: [(key, *entries[key]) for key in keys[: max(limit, 0)]])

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
            return self._version

        return self._run(apply)

    def _versionOf(self, namespace: str, key: str) -> int:
        return self._namespaces.get(namespace, {}).get(key, (b"", 0))[1]

    def _run(self, operation: Callable[[], T]) -> "asyncio.Future[T]":
        if self.isFailing or not self._isOpen:
            return self._later(unavailable())
        try:
            return self._later(operation())
        except Refusal as refusal:
            return self._later(refusal)

    def _later(self, outcome: T | Refusal) -> "asyncio.Future[T]":
        future: asyncio.Future[T] = self._loop.create_future()
        self._loop.call_soon(settle, future, outcome)
        return future
