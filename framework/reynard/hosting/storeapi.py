"""`self.api.store`. A write starts at once, so that a plain `def` handler can make one without waiting for it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ..store.keyvalue import KeyValueStore, Transaction
from ..store.values import encodeValue

if TYPE_CHECKING:
    from .host import Host

T = TypeVar("T")


class ExtensionStore(KeyValueStore):
    def __init__(self, host: "Host") -> None:
        name = host.spec.cls.storeName or (host.spec.cls.__name__ if host.room else host.name)
        super().__init__(_Witnessed(host), f"{host.zone.name}/{name}", host.runtime.world.limits.maxStoredBytes)
        self._host = host

    def put(self, key: str, value: Any, *, version: int | None = None) -> Coroutine[Any, Any, int]:
        if not self._mayStart():
            return super().put(key, value, version=version)
        return _Started(self._host, "put", self._write(key, encodeValue(key, value, self._maxValueBytes), version))

    def delete(self, key: str, *, version: int | None = None) -> Coroutine[Any, Any, None]:
        if not self._mayStart():
            return super().delete(key, version=version)
        return _Started(self._host, "delete", _withoutResult(self._write(key, None, version)))

    def transaction(self, work: Callable[[Transaction], Awaitable[T]], *, attempts: int = 20) -> Coroutine[Any, Any, T]:
        run = super().transaction(work, attempts=attempts)
        return _Started(self._host, "transaction", run) if self._mayStart() else run

    def _mayStart(self) -> bool:
        """`api.spawn` calls these methods in a thread, and then awaits the result on the loop."""
        return asyncio._get_running_loop() is not None and self._host.witness.startsWrites


async def _withoutResult(write: Awaitable[int]) -> None:
    await write


class _Started(Coroutine[Any, Any, Any]):
    """A write that is under way. It passes for a coroutine, which is all that `create_task` takes."""

    def __init__(self, host: "Host", name: str, write: Awaitable[Any]) -> None:
        self._isAwaited = False
        self._draft = host.beginWrite()
        self._task = asyncio.ensure_future(write, loop=host.runtime.loop)
        self._task.add_done_callback(partial(self._ended, host, f"store.{name}"))
        self._steps = self._task.__await__()
        host.keepTrackOf(self._task, self._draft)

    def _ended(self, host: "Host", label: str, task: "asyncio.Future[Any]") -> None:
        if not task.cancelled() and (error := task.exception()) is not None and not self._isAwaited:
            host.unheardWrite(label, self._draft, host.refusalFor(label, error))

    def __await__(self) -> Generator[Any, None, Any]:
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
