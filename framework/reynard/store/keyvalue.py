"""Typed values and transactions, over the bytes of a store."""

import builtins
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, overload

import msgspec

from ..core.data.codec import NOT_DATA, Codec, checkFields, encode
from ..core.data.differences import firstDifference, groupsIn, survey
from ..core.data.parts import fieldNames
from ..core.refusal import Refusal
from ..interfaces import Expiring
from .keys import checkKeys

T = TypeVar("T")
D = TypeVar("D")

MAX_LIST_LIMIT = 1000
MAX_TRANSACTION_KEYS = 1000
MAX_EXPIRES_AFTER = 10**10

_codecOf = lru_cache(maxsize=256)(Codec)


class Entries(Protocol):
    """The part of `IStore` that this needs."""

    def read(self, namespace: str, key: str) -> Awaitable[tuple[bytes, int] | None]: ...

    def scan(
        self, namespace: str, prefix: str, after: str | None, limit: int
    ) -> Awaitable[list[tuple[str, bytes, int]]]: ...

    def commit(
        self, namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None]
    ) -> Awaitable[int]: ...


class Entry(NamedTuple, Generic[T]):
    """One item of what `list` gives."""

    key: str
    value: T
    version: int


class KeyValueStore:
    """Data under string keys, in one namespace. `ExtensionStore` describes its limits and errors."""

    def __init__(self, store: Entries, namespace: str, maxValueBytes: int) -> None:
        checkKeys(namespace)
        self._store = store
        self._namespace = namespace
        self._maxValueBytes = maxValueBytes

    @overload
    async def get(self, key: str, default: None = None, *, type: type[T]) -> T | None: ...
    @overload
    async def get(self, key: str, default: D, type: type[T]) -> T | D: ...
    @overload
    async def get(self, key: str, default: Any = None, type: Any = ...) -> Any: ...
    async def get(self, key: str, default: Any = None, type: Any = Any) -> Any:
        """Gives the value, as dicts, lists and scalars or else as `type`. Gives `default` if the key is absent."""
        return (await self._read(key, default, type))[0]

    @overload
    async def read(self, key: str, default: None = None, *, type: type[T]) -> tuple[T | None, int]: ...
    @overload
    async def read(self, key: str, default: D, type: type[T]) -> tuple[T | D, int]: ...
    @overload
    async def read(self, key: str, default: Any = None, type: Any = ...) -> tuple[Any, int]: ...
    async def read(self, key: str, default: Any = None, type: Any = Any) -> tuple[Any, int]:
        """Gives the value and its version, or `default` and 0.

        A key never has the same version twice, even after a delete. Versions rise, but not in steps of one.
        """
        return await self._read(key, default, type)

    async def _read(self, key: str, default: Any, type: Any) -> tuple[Any, int]:
        checkKeys(key)
        found = await self._store.read(self._namespace, key)
        return (default, 0) if found is None else (_decodeValue(key, found[0], type), found[1])

    async def put(self, key: str, value: Any, *, version: int | None = None, expiresAfter: float | None = None) -> int:
        """Stores the value, and gives its new version.

        With `version`, it refuses with `conflict` unless the key still has that one; 0 means that it must be absent.

        With `expiresAfter`, which is above 0 and at most 1e10, the key goes that many seconds after the commit.
        Without, it stays, whatever an earlier `put` said.
        """
        return await self._write(key, encodeValue(key, value, self._maxValueBytes, expiresAfter), version)

    async def delete(self, key: str, *, version: int | None = None) -> None:
        """Removes the key, if it is there. With `version`, refuses with `conflict` unless the key has that one."""
        await self._write(key, None, version)

    @overload
    async def list(
        self, prefix: str = "", *, after: str | None = None, limit: int = 100, type: type[T]
    ) -> builtins.list[Entry[T]]: ...
    @overload
    async def list(
        self, prefix: str = "", *, after: str | None = None, limit: int = 100, type: Any = ...
    ) -> builtins.list[Entry[Any]]: ...
    async def list(
        self, prefix: str = "", *, after: str | None = None, limit: int = 100, type: Any = Any
    ) -> builtins.list[Entry[Any]]:
        """Gives up to `limit` entries whose keys start with `prefix`, each with `key`, `value` and `version`.

        They are in code point order. Pass the last key as `after` for the next page. `limit` is at most 1000.
        """
        return await self._list(prefix, after, limit, type)

    async def _list(self, prefix: str, after: str | None, limit: int, type: Any) -> builtins.list[Entry[Any]]:
        checkKeys(prefix, "" if after is None else after)
        if not isinstance(limit, int) or not 1 <= limit <= MAX_LIST_LIMIT:
            raise ValueError(f"limit must be from 1 to {MAX_LIST_LIMIT}, not {limit!r}")
        rows = await self._store.scan(self._namespace, prefix, after, limit)
        return [Entry(key, _decodeValue(key, value, type), version) for key, value, version in rows]

    async def transaction(self, work: "Callable[[Transaction], Awaitable[T]]", *, attempts: int = 20) -> T:
        """Awaits `work(transaction)`, commits all of its writes or none, and gives what it returned.

        If a key that it read has changed meanwhile, `work` runs again, so it should have no other effects. When the
        attempts are used up, this refuses with `conflict`. If `work` raises, nothing is written.
        """
        if attempts < 1:
            raise ValueError(f"attempts must be at least 1, not {attempts!r}")
        while True:
            transaction = Transaction(self._store, self._namespace, self._maxValueBytes)
            try:
                result = await work(transaction)
            finally:
                transaction._isOver = True
            try:
                await transaction._commit()
                return result
            except Refusal as refusal:
                attempts -= 1
                if refusal.code != "conflict" or attempts < 1:
                    raise

    def _write(self, key: str, value: bytes | None, version: int | None) -> Awaitable[int]:
        checkKeys(key)
        if version is not None and not isinstance(version, int):
            raise TypeError(f"version must be an int, not {version!r}")
        return self._store.commit(self._namespace, {} if version is None else {key: version}, {key: value})


class Transaction:
    """Remembers the version of what it reads, and holds its writes back until the end. It uses at most 1000 keys."""

    def __init__(self, store: Entries, namespace: str, maxValueBytes: int) -> None:
        self._store = store
        self._namespace = namespace
        self._maxValueBytes = maxValueBytes
        self._reads: dict[str, tuple[bytes | None, int]] = {}
        self._writes: dict[str, bytes | None] = {}
        self._keys: set[str] = set()
        self._isOver = False

    @overload
    async def get(self, key: str, default: None = None, *, type: type[T]) -> T | None: ...
    @overload
    async def get(self, key: str, default: D, type: type[T]) -> T | D: ...
    @overload
    async def get(self, key: str, default: Any = None, type: Any = ...) -> Any: ...
    async def get(self, key: str, default: Any = None, type: Any = Any) -> Any:
        """What this transaction wrote to the key, or else what it first read there."""
        self._touch(key)
        if key not in self._writes and key not in self._reads:
            found = await self._store.read(self._namespace, key)
            self._reads.setdefault(key, found or (None, 0))
        value = self._writes[key] if key in self._writes else self._reads[key][0]
        return default if value is None else _decodeValue(key, value, type)

    def put(self, key: str, value: Any, *, expiresAfter: float | None = None) -> None:
        """Stores the value when the transaction commits."""
        self._touch(key)
        self._writes[key] = encodeValue(key, value, self._maxValueBytes, expiresAfter)

    def delete(self, key: str) -> None:
        """Removes the key when the transaction commits."""
        self._touch(key)
        self._writes[key] = None

    def _rewound(self) -> "Transaction":
        """A new one that reads what this one has read."""
        again = Transaction(self._store, self._namespace, self._maxValueBytes)
        again._reads = dict(self._reads)
        return again

    def _touch(self, key: str) -> None:
        if self._isOver:
            raise RuntimeError("This transaction is over")
        checkKeys(key)
        if key not in self._keys and len(self._keys) >= MAX_TRANSACTION_KEYS:
            raise ValueError(f"A transaction uses at most {MAX_TRANSACTION_KEYS} keys")
        self._keys.add(key)

    async def _commit(self) -> None:
        # Reads alone are checked too: otherwise they might never have been true at the same moment.
        if self._writes or len(self._reads) > 1:
            expected = {key: version for key, (_, version) in self._reads.items()}
            await self._store.commit(self._namespace, expected, self._writes)


def encodeValue(key: str, value: Any, maxBytes: int, expiresAfter: float | None = None) -> bytes:
    try:
        encoded = encode(value)
        if len(encoded) <= maxBytes:
            _checkObjects(value)
    except NOT_DATA as error:
        raise TypeError(f"The value for {key!r} cannot be stored: {error}") from None
    if len(encoded) > maxBytes:
        raise ValueError(f"The value for {key!r} takes {len(encoded)} bytes, and maxStoredBytes is {maxBytes}")
    if expiresAfter is None:
        return encoded
    if isinstance(expiresAfter, bool) or not isinstance(expiresAfter, int | float):
        raise TypeError(f"expiresAfter must be a number of seconds, not {expiresAfter!r}")
    if not 0 < expiresAfter <= MAX_EXPIRES_AFTER:
        raise ValueError(f"expiresAfter must be above zero and at most {MAX_EXPIRES_AFTER}, not {expiresAfter!r}")
    return Expiring.after(expiresAfter, encoded)


def _needsCheck(kind: type) -> bool:
    # The built-in features' records are known to fit, and some are written on every score.
    return kind is datetime or (fieldNames(kind) is not None and not kind.__module__.startswith("reynard.features."))


def _checkObjects(value: Any) -> None:
    """Raises for an object that would not come back as it is, even to a reader who names its class."""
    groups = [(kind, group) for kind, group in groupsIn(value) if _needsCheck(kind)]
    for kind, _ in groups:
        checkFields(kind)
    for kind, group in groups:
        try:
            copies = _codecOf(list[kind]).decode(encode(group))  # type: ignore[valid-type]
        except NOT_DATA:
            continue  # It can be read as a dict, and reading it as its class will fail aloud.
        for original, copy in zip(group, copies, strict=True) if survey(group).digest != survey(copies).digest else ():
            if difference := firstDifference(original, copy, "$" if kind is datetime else kind.__name__):
                raise TypeError(difference)


def _decodeValue(key: str, value: bytes, kind: Any) -> Any:
    try:
        return _codecOf(kind).decode(value)
    except msgspec.DecodeError as error:
        raise TypeError(f"The value stored under {key!r} does not fit the type asked for: {error}") from None
