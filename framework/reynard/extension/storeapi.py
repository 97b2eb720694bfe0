"""`self.api.store`. A write starts at once, so that a plain `def` handler can make one without waiting for it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..core.data.codec import encode
from ..durability.redo import TransactionStep
from ..durability.turnwrites import Draft, Step
from ..store.keyvalue import Entry, KeyValueStore, Transaction
from ..store.values import encodeValue

if TYPE_CHECKING:
    from ..runtime.runner import Host

T = TypeVar("T")
_ABSENT = object()


class ExtensionStore(KeyValueStore):
    def __init__(self, host: "Host") -> None:
        name = host.spec.cls.storeName or (host.spec.cls.__name__ if host.room else host.name)
        super().__init__(_Witnessed(host), f"{host.zone.name}/{name}", host.runtime.world.limits.maxStoredBytes)
        self._host = host

    async def read(self, key: str, default: Any = None, type: Any = Any) -> tuple[Any, int]:
        draft, found = self._host.currentDraft(), await super().read(key, _ABSENT, type)
        if draft is not None:
            self._noteRead(draft, lambda store: store.get(key, _ABSENT, type), found[0])
        return (default, 0) if found[0] is _ABSENT else found

    async def list(
        self, prefix: str = "", *, after: str | None = None, limit: int = 100, type: Any = Any
    ) -> list[Entry]:
        async def again(store: KeyValueStore) -> Any:
            return [entry[:2] for entry in await store.list(prefix, after=after, limit=limit, type=type)]

        draft, page = self._host.currentDraft(), await super().list(prefix, after=after, limit=limit, type=type)
        if draft is not None:
            self._noteRead(draft, again, [entry[:2] for entry in page])
        return page

    def put(self, key: str, value: Any, *, version: int | None = None) -> "Write[int]":
        if not self._mayStart():
            return cast("Write[int]", super().put(key, value, version=version))
        return self._startWrite("put", key, encodeValue(key, value, self._maxValueBytes), version)

    def delete(self, key: str, *, version: int | None = None) -> "Write[None]":
        if not self._mayStart():
            return cast("Write[None]", super().delete(key, version=version))
        return self._startWrite("delete", key, None, version)

    def transaction(self, work: Callable[[Transaction], Awaitable[T]], *, attempts: int = 20) -> "Write[T]":
        if not self._mayStart():
            return cast("Write[T]", super().transaction(work, attempts=attempts))
        step = TransactionStep(self._host, work, self._on)
        run = super().transaction(work if self._host.currentDraft() is None else step.run, attempts=attempts)
        return Write(self._host, "transaction", run, step)

    def _on(self, draft: Draft) -> KeyValueStore:
        return KeyValueStore(draft, self._namespace, self._maxValueBytes)

    def _noteRead(self, draft: Draft, again: Callable[[KeyValueStore], Awaitable[Any]], found: Any) -> None:
        # Encoded now, since the handler may change what it has read.
        was = found if found is _ABSENT else encode(found)

        async def step(draft: Draft) -> bool:
            now = await again(self._on(draft))
            return bool(was == (now if now is _ABSENT else encode(now)))

        draft.steps.append(step)

    def _startWrite(self, name: str, key: str, value: bytes | None, version: int | None) -> "Write[Any]":
        async def step(draft: Draft) -> bool:
            return bool(await self._on(draft)._write(key, value, version))

        write = self._write(key, value, version)
        return Write(self._host, name, _withoutResult(write) if value is None else write, step)

    def _mayStart(self) -> bool:
        """`api.spawn` calls these methods in a thread, and then awaits the result on the loop."""
        return asyncio._get_running_loop() is not None and self._host.witness.startsWrites


async def _withoutResult(write: Awaitable[int]) -> None:
    await write


class Write(Coroutine[Any, Any, T]):
    """A write that is under way. It passes for a coroutine, which is all that `create_task` takes."""

    def __init__(self, host: "Host", name: str, write: Awaitable[Any], step: Step) -> None:
        self._isAwaited = False
        self._draft = host.beginWrite()
        self._task = asyncio.ensure_future(write, loop=host.runtime.loop)
        self._task.add_done_callback(partial(self._ended, host, f"store.{name}", step))
        self._steps = self._task.__await__()
        host.keepTrackOf(self._task, self._draft)

    def _ended(self, host: "Host", label: str, step: Step, task: "asyncio.Future[Any]") -> None:
        if task.cancelled():
            return
        if (error := task.exception()) is None:
            if self._draft is not None:
                self._draft.steps.append(step)
        elif not self._isAwaited:
            host.unheardWrite(label, self._draft, host.refusalFor(label, error))

    def __await__(self) -> Generator[Any, None, T]:
        self._isAwaited = True
        return self._steps

    def send(self, value: None) -> Any:
        return self.__await__().send(value)

    def throw(self, *error: Any) -> Any:
        return self._steps.throw(*error)

    def close(self) -> None:
        self._steps.close()


class _Witnessed:
    """Shows each operation to the host's witness, which records or replays it."""

    def __init__(self, host: "Host") -> None:
        self._host = host

    def read(self, namespace: str, key: str) -> Any:
        return self._host.witness.outcome(("store.read", ascii(key)), partial(self._host.store.read, namespace, key))

    def scan(self, namespace: str, prefix: str, after: str | None, limit: int) -> Any:
        begin = partial(self._host.store.scan, namespace, prefix, after, limit)
        return self._host.witness.outcome(("store.list", ascii(prefix), ascii(after), limit), begin)

    def commit(self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]) -> Any:
        question = ("store.write", {ascii(key): value for key, value in writes.items()})
        return self._host.witness.outcome(question, partial(self._host.store.commit, namespace, expected, writes))
