"""The directory in Redis or Valkey: what is where in a cluster, as one node sees it.

It may lose everything at any time, since the nodes can write it all again. A method that fails raises `DirectoryDown`.
"""

import asyncio
import logging
import struct
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from itertools import chain
from typing import Any, Literal, NamedTuple

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from ...config.cluster import ClusterOptions
from ...store.errors import StoreError
from ..errors import DirectoryDown

log = logging.getLogger("reynard.cluster")

_CONNECTIONS = 8
_STAMP = struct.Struct(">d")


class DirectoryEntry(NamedTuple):
    """A room or a user. It belongs to the node that put it, unless another `takeOver`s it with the same `id`."""

    mode: Literal["put", "takeOver", "remove"]
    key: str
    id: int = 0
    data: bytes = b""
    channel: str = ""
    """Where its changes are published."""
    indexes: Sequence[str] = ()
    aliases: Sequence[str] = ()
    mustPublish: bool = False
    """Whether it is published even if `data` is as before."""


class Beat(NamedTuple):
    wasKnown: bool
    time: float
    """On the directory's clock."""
    summaries: list[tuple[bytes, float]]
    """What each node has last said of itself, and how many seconds ago."""


class RedisDirectory:
    def __init__(self, options: ClusterOptions, node: str) -> None:
        self._options = options
        self._node = node
        self._isChecked = False
        assert options.redis is not None
        # No retries: the callers know better what may be repeated, and must hear of every break.
        settings: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "socket_timeout": None, "timeout": None}
        try:
            self._pool = BlockingConnectionPool.from_url(options.redis, max_connections=_CONNECTIONS, **settings)
            self._pool.make_connection()  # type: ignore[no-untyped-call]
        except (TypeError, ValueError, RedisError) as error:
            raise StoreError(f"cluster.redis has an option that redis-py does not take: {error}") from None
        self._redis: Any = Redis(connection_pool=self._pool)
        # Channels, unlike keys, are shared by all the databases of one Redis.
        self._prefix = f"{options.name}:{self._pool.connection_kwargs.get('db', 0)}:"
        self._script = self._redis.register_script((files(__package__) / "directory.lua").read_text())

    @asynccontextmanager
    async def _bounded(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._options.requestTimeout):
                yield
        except (RedisError, OSError) as error:
            # The idle connections have most likely broken as well, and each would cost a request.
            with suppress(RedisError, OSError):
                await self._pool.disconnect(inuse_connections=False)
            raise DirectoryDown(str(error) or "it did not answer in time") from None

    async def _run(self, operation: str, *arguments: bytes | str | int) -> Any:
        async with self._bounded():
            return await self._script(args=(self._prefix, self._node, operation, *arguments))

    async def _refuseEviction(self) -> None:
        """The loss of single keys would go unnoticed. The `volatile` policies take only locks, which is harmless."""
        async with self._bounded():
            try:
                # Not CONFIG, which hosted services switch off.
                memory = await self._redis.info("memory")
            except ResponseError as error:
                log.warning("Redis does not say whether it evicts keys: %s", error)
                return
        if memory.get("maxmemory") and (policy := memory.get("maxmemory_policy", "")).startswith("allkeys"):
            raise StoreError(
                f"Cannot use Redis (cluster.redis): with maxmemory-policy {policy}, it would drop rooms and names "
                "when it is full. Set that to noeviction."
            )

    async def beat(self, summary: bytes, seconds: float, mayEnrol: bool) -> Beat:
        """Keeps this node's entries for `seconds` more, and removes those of nodes whose time is up."""
        if not self._isChecked:
            await self._refuseEviction()
            self._isChecked = True
        isFirst, hasMore = True, True
        while hasMore:
            isKnown, now, hasMore, summaries = await self._run("beat", summary, round(seconds * 1000), int(mayEnrol))
            if isFirst:
                wasKnown, isFirst = bool(isKnown), False
        ages = [(each[_STAMP.size :], (now - _STAMP.unpack_from(each)[0]) / 1000) for each in summaries]
        return Beat(wasKnown, now / 1000, ages)

    async def write(self, entries: Sequence[DirectoryEntry]) -> list[str]:
        """Gives the keys that could not be put, because they are another node's."""
        refused = await self._run("write", *chain.from_iterable(map(_rowOf, entries)))
        if not isinstance(refused, list):
            raise DirectoryDown("it has lost this node's entries")
        return [key.decode() for key in refused]

    async def owned(self) -> list[str]:
        """The keys of this node's entries."""
        keys, cursor = [], None
        while cursor != 0:
            async with self._bounded():
                cursor, page = await self._redis.sscan(f"{self._prefix}owned:{self._node}", cursor or 0, count=1000)
            keys += [key.decode() for key in page]
        return keys

    async def find(self, keys: Sequence[str]) -> list[bytes | None]:
        """The data under each key or alias."""
        return [data or None for data in await self._run("find", *keys)]

    async def search(self, indexes: Sequence[str], after: int, limit: int) -> tuple[list[bytes], int | None]:
        """The data of entries that are in all of the indexes, by id, and the id at which it has stopped looking."""
        end, found = await self._run("search", after, limit, *indexes)
        return found, end or None

    async def lock(self, name: str, seconds: float) -> bool:
        """Gives whether it was free. No safety may depend on it."""
        async with self._bounded():
            return bool(await self._redis.set(f"{self._prefix}lock:{name}", "", nx=True, px=round(seconds * 1000)))

    async def unlock(self, name: str) -> None:
        async with self._bounded():
            await self._redis.delete(f"{self._prefix}lock:{name}")

    async def publish(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """Each on its channel, in order, to whoever is subscribed at that moment."""
        async with self._bounded(), self._redis.pipeline(transaction=False) as pipeline:
            for channel, message in messages:
                pipeline.publish(self._prefix + channel, message)
            await pipeline.execute()

    @asynccontextmanager
    async def subscription(self) -> AsyncIterator["Subscription"]:
        """A connection of its own, without channels at first."""
        async with self._redis.pubsub() as pubsub:
            yield Subscription(self, pubsub)

    async def close(self) -> None:
        with suppress(RedisError, OSError):
            await self._pool.disconnect()


def _rowOf(entry: DirectoryEntry) -> tuple[bytes | str | int, ...]:
    indexes, aliases = "\n".join(entry.indexes), "\n".join(entry.aliases)
    return entry.mode, entry.key, entry.id, entry.data, entry.channel, indexes, aliases, int(entry.mustPublish)


class Subscription:
    def __init__(self, directory: RedisDirectory, pubsub: Any) -> None:
        self._bounded, self._prefix = directory._bounded, directory._prefix
        self._patience = directory._options.lease / 2
        self._pubsub = pubsub

    async def change(self, channel: str, isWanted: bool) -> None:
        async with self._bounded():
            await (self._pubsub.subscribe if isWanted else self._pubsub.unsubscribe)(self._prefix + channel)

    async def listen(self, heard: Callable[[str, bytes | None], None]) -> None:
        """Until the connection breaks. The message None confirms a channel."""
        try:
            while (message := await self._pubsub.get_message(timeout=self._patience)) is not None:
                if message["type"] in ("message", "subscribe"):
                    channel = message["channel"].decode().removeprefix(self._prefix)
                    heard(channel, message["data"] if message["type"] == "message" else None)
        except (RedisError, OSError) as error:
            raise DirectoryDown(str(error)) from None
        raise DirectoryDown("the subscription has fallen silent")
