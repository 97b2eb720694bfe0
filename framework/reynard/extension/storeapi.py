"""`self.api.store`. A write starts at once, so that a plain `def` handler can make one without waiting for it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping
from functools import partial
from typing import Any, TypeVar, cast

from ..core.data.codec import encode
from ..durability.redo import TransactionStep
from ..durability.turnwrites import Step, TurnWrites
from ..interfaces import Expiring
from ..runtime.runner import ExtensionRunner
from ..store.keyvalue import Entry, KeyValueStore, Transaction, encodeValue

T = TypeVar("T")
_ABSENT = object()


class ExtensionStore(KeyValueStore):
    """Data under string keys, as `api.store`. Any method may raise `Refusal("storeUnavailable", ...)`.

    A key or a namespace has at most 256 characters, and an encoded value at most `maxStoredBytes`. Going past these or
    the methods' own limits raises `ValueError`. A value that would lose something when it is stored, or that does not
    fit `type` when it is read, raises `TypeError`.
    """

    def __init__(self, runner: ExtensionRunner) -> None:
        name = runner.spec.cls.storeName or (runner.spec.cls.__name__ if runner.room else runner.name)
        super().__init__(
            _ObservedStore(runner), f"{runner.zone.name}/{name}", runner.runtime.world.limits.maxStoredBytes
        )
        self._runner = runner

    async def _read(self, key: str, default: Any, type: Any) -> tuple[Any, int]:
        turnWrites, found = self._runner.currentWrites(), await super()._read(key, _ABSENT, type)
        if turnWrites is not None:
            self._noteRead(turnWrites, lambda store: store.get(key, _ABSENT, type), found[0])
        return (default, 0) if found[0] is _ABSENT else found

    async def _list(self, prefix: str, after: str | None, limit: int, type: Any) -> list[Entry[Any]]:
        async def again(store: KeyValueStore) -> Any:
            return [entry[:2] for entry in await store.list(prefix, after=after, limit=limit, type=type)]

        turnWrites, page = self._runner.currentWrites(), await super()._list(prefix, after, limit, type)
        if turnWrites is not None:
            self._noteRead(turnWrites, again, [entry[:2] for entry in page])
        return page

    def put(
        self, key: str, value: Any, *, version: int | None = None, expiresAfter: float | None = None
    ) -> "Write[int]":
        if not self._mayStart():
            return cast("Write[int]", super().put(key, value, version=version, expiresAfter=expiresAfter))
        return self._startWrite("put", key, encodeValue(key, value, self._maxValueBytes, expiresAfter), version)

    def delete(self, key: str, *, version: int | None = None) -> "Write[None]":
        if not self._mayStart():
            return cast("Write[None]", super().delete(key, version=version))
        return self._startWrite("delete", key, None, version)

    def transaction(self, work: Callable[[Transaction], Awaitable[T]], *, attempts: int = 20) -> "Write[T]":
        if not self._mayStart():
            return cast("Write[T]", super().transaction(work, attempts=attempts))
        step = TransactionStep(self._runner, work, self._on)
        run = super().transaction(work if self._runner.currentWrites() is None else step.run, attempts=attempts)
        return Write(self._runner, "transaction", run, step)

    def _on(self, turnWrites: TurnWrites) -> KeyValueStore:
        return KeyValueStore(turnWrites, self._namespace, self._maxValueBytes)

    def _noteRead(self, turnWrites: TurnWrites, again: Callable[[KeyValueStore], Awaitable[Any]], found: Any) -> None:
        # Encoded now, since the handler may change what it has read.
        was = found if found is _ABSENT else encode(found)

        async def step(turnWrites: TurnWrites) -> bool:
            now = await again(self._on(turnWrites))
            return bool(was == (now if now is _ABSENT else encode(now)))

        turnWrites.steps.append(step)

    def _startWrite(self, name: str, key: str, value: bytes | None, version: int | None) -> "Write[Any]":
        async def step(turnWrites: TurnWrites) -> bool:
            return bool(await self._on(turnWrites)._write(key, value, version))

        write = self._write(key, value, version)
        return Write(self._runner, name, _withoutResult(write) if value is None else write, step)

    def _mayStart(self) -> bool:
        """`api.spawn` calls these methods in a thread, and then awaits the result on the loop."""
        return asyncio._get_running_loop() is not None and self._runner.observer.startsWrites


async def _withoutResult(write: Awaitable[int]) -> None:
    await write


class Write(Coroutine[Any, Any, T]):
    """A write that is under way. It passes for a coroutine, which is all that `create_task` takes."""

    def __init__(self, runner: ExtensionRunner, name: str, write: Awaitable[Any], step: Step) -> None:
        self._isAwaited = False
        self._turnWrites = runner.beginWrite()
        self._task = asyncio.ensure_future(write, loop=runner.runtime.loop)
        self._task.add_done_callback(partial(self._ended, runner, f"store.{name}", step))
        self._steps = self._task.__await__()
        runner.trackWrite(self._task, self._turnWrites)

    def _ended(self, runner: ExtensionRunner, label: str, step: Step, task: "asyncio.Future[Any]") -> None:
        if task.cancelled():
            return
        if (error := task.exception()) is None:
            if self._turnWrites is not None:
                self._turnWrites.steps.append(step)
        elif not self._isAwaited:
            runner.unheardWrite(label, self._turnWrites, runner.refusalFor(label, error))

    def __await__(self) -> Generator[Any, None, T]:
        self._isAwaited = True
        return self._steps

    def send(self, value: None) -> Any:
        return self.__await__().send(value)

    def throw(self, *error: Any) -> Any:
        return self._steps.throw(*error)

    def close(self) -> None:
        self._steps.close()


def _asRecorded(value: bytes | None) -> Any:
    return [bytes(value), float(value.seconds)] if isinstance(value, Expiring) else value


class _ObservedStore:
    """Shows each operation to the runner's observer, which records or replays it."""

    def __init__(self, runner: ExtensionRunner) -> None:
        self._runner = runner

    def read(self, namespace: str, key: str) -> Any:
        return self._runner.observer.outcome(
            ("store.read", ascii(key)), partial(self._runner.store.read, namespace, key)
        )

    def scan(self, namespace: str, prefix: str, after: str | None, limit: int) -> Any:
        begin = partial(self._runner.store.scan, namespace, prefix, after, limit)
        return self._runner.observer.outcome(("store.list", ascii(prefix), ascii(after), limit), begin)

    def commit(self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]) -> Any:
        question = ("store.write", {ascii(key): _asRecorded(value) for key, value in writes.items()})
        return self._runner.observer.outcome(question, partial(self._runner.store.commit, namespace, expected, writes))
