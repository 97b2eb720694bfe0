"""The part of the store that holds one zone's durable rooms."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Mapping

from ..core.data.codec import encode
from ..core.model import Room
from ..core.names import foldName
from ..core.refusal import Refusal
from ..extension.errors import ExtensionError
from ..interfaces import Changes, IStore
from ..runtime.services import Runtime
from ..store.errors import unavailable
from .records import SavedRoom, decodeRoom

RETRY_SECONDS = 1
OWNERS = "owner/"
"""Begins the keys that say which node of a cluster owns each record."""
_PAGE = 200


def configuredKey(name: str) -> str:
    """A configured room is known by its name, since the YAML gives it no id."""
    folded = foldName(name)
    return f"configured/{folded if len(folded) <= 200 else folded[:200] + str(zlib.crc32(folded.encode()))}"


def namespaceOf(zoneName: str) -> str:
    return f"{zoneName}:rooms"


class RoomWriter:
    """How records get into the store. This one is a single server's, which owns them all."""

    def storedKey(self, key: str) -> str:
        return key

    def commit(
        self, store: IStore, namespace: str, writes: Mapping[str, bytes | None], also: Changes | None
    ) -> "asyncio.Future[int]":
        return store.commit(namespace, {}, writes, also)


class RoomRepository:
    def __init__(self, runtime: Runtime, zoneName: str, writer: RoomWriter) -> None:
        self._runtime, self._namespace, self._writer = runtime, namespaceOf(zoneName), writer
        self.deletions: dict[str, asyncio.Task[bool]] = {}
        """The deletions that have not succeeded yet, by key."""
        self.unfinished: dict[str, bytes] = {}
        """The match results that were found in the store and are yet to be rated, by key."""

    def _commit(self, writes: Mapping[str, bytes | None], also: Changes | None = None) -> "asyncio.Future[int]":
        return self._writer.commit(self._runtime.store, self._namespace, writes, also)

    async def scan(self) -> AsyncIterator[tuple[str, bytes]]:
        after = None
        while page := await self._runtime.store.scan(self._namespace, "", after, _PAGE):
            for after, packed, _ in page:
                yield after, packed

    async def find(self, key: str) -> SavedRoom | None:
        found = await self._runtime.store.read(self._namespace, self._writer.storedKey(key))
        return None if found is None else decodeRoom(found[0])

    async def read(self, key: str) -> SavedRoom:
        if (saved := await self.find(key)) is None:
            raise ExtensionError("its record has gone from the store")
        return saved

    def write(
        self, key: str, saved: SavedRoom | None, alongside: Mapping[str, bytes | None], also: Changes | None = None
    ) -> "asyncio.Future[int]":
        """Saves a record, or deletes it for None. An earlier deletion of any of these keys is not tried again."""
        for each in (key, *alongside) if self.deletions else ():
            self.deletions.pop(each, None)
        return self._commit({key: None if saved is None else encode(saved), **alongside}, also)

    async def checkWritable(self) -> None:
        """Refuses unless the store takes writes, which only a write can show."""
        try:
            await self._commit({})
        except Refusal:
            # The store's own message may say that something could have been saved, and nothing was.
            raise unavailable() from None

    async def findOnceWorking(self, key: str) -> SavedRoom | None:
        """Waits until the store takes writes and has ended all earlier ones. Refuses if the server stops first."""
        while True:
            try:
                await self._commit({})
                return await self.find(key)
            except Refusal:
                if self._runtime.isStopping:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    def delete(self, key: str, alongside: Mapping[str, bytes | None] | None = None) -> "asyncio.Task[bool]":
        """Tries until it works, and gives True, or until the server stops."""
        writes = {key: None, **(alongside or {})}
        # The first attempt is made here, to keep its place among the writes.
        first = self._commit(writes)
        task = self.deletions[key] = self._runtime.startTask(self._deleteUntilDone(key, writes, first))
        return task

    async def _deleteUntilDone(self, key: str, writes: dict[str, bytes | None], attempt: "asyncio.Future[int]") -> bool:
        while True:
            try:
                await attempt
                break
            except Refusal:
                if self._runtime.isStopping:
                    return False
            await asyncio.sleep(RETRY_SECONDS)
            if self.deletions.get(key) is not asyncio.current_task():
                writes.pop(key, None)
            attempt = self._commit(writes)
        if self.deletions.get(key) is asyncio.current_task():
            del self.deletions[key]
        return True


class RoomRecord:
    """One room's place in the store."""

    __slots__ = ("isWaiting", "key", "outlivesRoom", "repository")

    def __init__(self, repository: RoomRepository, room: Room) -> None:
        self.repository = repository
        self.key = configuredKey(room.name) if room.isConfigured else f"room/{room.id}"
        self.outlivesRoom = False
        """Whether it stays when the room is destroyed, as for a room that has been taken out of the YAML."""
        self.isWaiting = False
        """Whether the room's queue is held up until the store works again."""

    async def waitForStore(self) -> SavedRoom | None:
        """For a job that holds the room's queue. Gives what is saved, once the store works."""
        self.isWaiting = True
        try:
            return await self.repository.findOnceWorking(self.key)
        finally:
            self.isWaiting = False
