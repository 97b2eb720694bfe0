"""What one turn of a durable room has written to the store. Only that turn sees it, until it commits with the room."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from ..core.refusal import Refusal
from ..interfaces import Changes
from ..runtime.services import Runtime
from ..store.errors import conflict

Place = tuple[str, str]
Tracked = TypeVar("Tracked", bound=asyncio.Future[Any])
Step = Callable[["TurnWrites"], Awaitable[bool]]
"""Repeats one use of the store, and gives whether the result is what the handler got."""


class TurnWrites:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._expected: dict[Place, int] = {}
        self._writes: dict[Place, tuple[bytes | None, int]] = {}
        self._seen: dict[Place, int] = {}
        self._version = 0
        self._inOrder = asyncio.Lock()
        self._tasks: dict[asyncio.Future[Any], None] = {}
        self.steps: list[Step] = []
        """What the handler has done with the store, so that it can be done again without the handler."""
        self.isWriting = False
        """Whether the handler has asked for a write, which may not have been made yet."""
        self.endsRoom = False
        """Whether the handler has destroyed its room, so that the commit deletes the record."""
        self.failure: Refusal | None = None
        """The first failure of a write that the handler has not awaited."""

    @property
    def changes(self) -> Changes:
        return Changes(self._expected, self._writes)

    def read(self, namespace: str, key: str) -> "asyncio.Task[tuple[bytes, int] | None]":
        return self.track(self._runtime.startTask(self._read((namespace, key))))

    def scan(
        self, namespace: str, prefix: str, after: str | None, limit: int
    ) -> "asyncio.Task[list[tuple[str, bytes, int]]]":
        return self.track(self._runtime.startTask(self._scan(namespace, prefix, after, limit)))

    def commit(
        self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]
    ) -> "asyncio.Task[int]":
        return self.track(self._runtime.startTask(self._commit(namespace, expected, writes)))

    def track(self, task: Tracked) -> Tracked:
        self._tasks[task] = None
        task.add_done_callback(lambda task: self._tasks.pop(task, None))
        return task

    async def finish(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
        if self.failure is not None:
            raise self.failure

    async def redo(self) -> Changes | None:
        """The writes on top of what the store holds now. None if the handler would have gone another way."""
        turnWrites = TurnWrites(self._runtime)
        try:
            async with asyncio.timeout(self._runtime.world.limits.handlerTimeout):
                for step in self.steps:
                    if not await step(turnWrites):
                        return None
        except Exception:
            return None
        finally:
            turnWrites.close()
        # The handler may have kept the versions that it was given.
        writes = {place: (new[0], self._writes.get(place, new)[1]) for place, new in turnWrites._writes.items()}
        return Changes(turnWrites._expected, writes)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _read(self, place: Place) -> tuple[bytes, int] | None:
        async with self._inOrder:
            if place in self._writes:
                value, version = self._writes[place]
                return None if value is None else (bytes(value), version)
        found = await self._store.read(*place)
        self._seen.setdefault(place, found[1] if found else 0)
        return found

    async def _scan(self, namespace: str, prefix: str, after: str | None, limit: int) -> list[tuple[str, bytes, int]]:
        async with self._inOrder:
            own = {
                key: entry
                for (space, key), entry in self._writes.items()
                if space == namespace and key.startswith(prefix) and (after is None or key > after)
            }
        deleted = sum(value is None for value, _ in own.values())
        stored = await self._store.scan(namespace, prefix, after, limit + deleted)
        entries = {key: (value, version) for key, value, version in stored} | own
        page = [(key, bytes(value), version) for key, (value, version) in sorted(entries.items()) if value is not None][
            :limit
        ]
        self._seen = {(namespace, key): version for key, _, version in page if key not in own} | self._seen
        return page

    async def _commit(self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]) -> int:
        async with self._inOrder:
            own = {
                key: self._writes[namespace, key] for key in (*expected, *writes) if (namespace, key) in self._writes
            }
            if any(expected[key] != (0 if own[key][0] is None else own[key][1]) for key in expected.keys() & own):
                raise conflict()
            ofStore = {key: version for key, version in expected.items() if key not in own}
            # A commit without writes checks the versions, and gives one that the handler can keep for a later turn.
            if ofStore or own or not self._version:
                self._version = await self._store.commit(namespace, ofStore, {})
            # A value that the turn has read and then replaces must not have changed either.
            read = {key: self._seen[namespace, key] for key in writes.keys() - own if (namespace, key) in self._seen}
            for key, version in (read | ofStore).items() if writes else ():
                self._expected.setdefault((namespace, key), version)
            self._writes |= {(namespace, key): (value, self._version) for key, value in writes.items()}
            return self._version
