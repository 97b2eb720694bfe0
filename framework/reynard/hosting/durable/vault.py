"""The part of the store that holds one zone's durable rooms."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from functools import partial

from ...core.names import foldName
from ...core.room import Room
from ..codec import encode
from ..errors import ExtensionError
from ..runtime import Runtime
from .records import SavedRoom, decodeRoom

RETRY_SECONDS = 1
_PAGE = 200


def configuredKey(name: str) -> str:
    """A configured room is known by its name, since the YAML gives it no id."""
    folded = foldName(name)
    return f"configured/{folded if len(folded) <= 200 else folded[:200] + str(zlib.crc32(folded.encode()))}"


def keyOf(room: Room) -> str:
    return configuredKey(room.name) if room.isConfigured else f"room/{room.id}"


class Vault:
    def __init__(self, runtime: Runtime, zoneName: str) -> None:
        self._runtime = runtime
        self._namespace = f"{zoneName}:rooms"
        self.deletions: dict[str, asyncio.Future[int]] = {}
        """The latest attempt for each record that is yet to go."""

    async def scan(self) -> AsyncIterator[tuple[str, bytes]]:
        after = None
        while page := await self._runtime.store.scan(self._namespace, "", after, _PAGE):
            for after, packed, _ in page:
                yield after, packed

    async def find(self, key: str) -> SavedRoom | None:
        found = await self._runtime.store.read(self._namespace, key)
        return None if found is None else decodeRoom(found[0])

    async def read(self, key: str) -> SavedRoom:
        if (saved := await self.find(key)) is None:
            raise ExtensionError("its record has gone from the store")
        return saved

    def write(self, key: str, saved: SavedRoom) -> "asyncio.Future[int]":
        self.deletions.pop(key, None)
        return self._runtime.store.commit(self._namespace, {}, {key: encode(saved)})

    def delete(self, key: str) -> "asyncio.Future[int]":
        """Gives the first attempt. There are more until one works."""
        attempt = self.deletions[key] = self._runtime.store.commit(self._namespace, {}, {key: None})
        attempt.add_done_callback(partial(self._attempted, key))
        return attempt

    def _attempted(self, key: str, attempt: "asyncio.Future[int]") -> None:
        if attempt.exception() is not None:
            self._runtime.world.clock.callLater(RETRY_SECONDS, self._retry, key, attempt)
        elif self.deletions.get(key) is attempt:
            del self.deletions[key]

    def _retry(self, key: str, attempt: "asyncio.Future[int]") -> None:
        if self.deletions.get(key) is attempt:
            self.delete(key)
