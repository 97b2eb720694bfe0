"""Ids that no other node gives out. They come from the store in blocks, so taking one needs no wait."""

import asyncio
from collections.abc import Callable

from ...core.refusal import Refusal
from ...core.world import Ids
from ...features.feature import recordsIn
from ...interfaces import IStore
from ...store.errors import unavailable
from ...store.keyvalue import Transaction

BLOCK = 20_000
_RETRY_SECONDS = 1


def isInBlocks(id: int, blocks: list[int]) -> bool:
    return any(start < id <= start + BLOCK for start in blocks)


class SharedIds(Ids):
    def __init__(self, store: IStore, name: str) -> None:
        super().__init__()
        self._records = recordsIn(store, ":cluster")
        self._key = f"ids/{name}"
        self._end = 0
        self._spare: int | None = None
        self._needsSpare = asyncio.Event()
        self.blocks: list[int] = []
        """The id before each of the latest blocks, the spare one included."""

    async def open(self) -> None:
        self.last = await self._advance(lambda used: used + 2 * BLOCK)
        self._end, self._spare = self.last + BLOCK, self.last + BLOCK
        self.blocks += self.last, self._spare

    async def keepAbove(self, id: int) -> None:
        """For ids that a single server has given out."""
        await self._advance(lambda used: max(used, id))

    def take(self) -> int:
        if self.last == self._end:
            if self._spare is None:
                raise unavailable()
            self.last, self._end, self._spare = self._spare, self._spare + BLOCK, None
            self._needsSpare.set()
        return super().take()

    def skipTo(self, used: int) -> None:
        """A restored id is from another block."""

    async def keepRefilling(self) -> None:
        while await self._needsSpare.wait():
            try:
                self._spare = await self._advance(lambda used: used + BLOCK)
                self.blocks[:] = *self.blocks[-2:], self._spare
                self._needsSpare.clear()
            except Refusal:
                await asyncio.sleep(_RETRY_SECONDS)

    async def _advance(self, change: Callable[[int], int]) -> int:
        async def rewrite(transaction: Transaction) -> int:
            used: int = await transaction.get(self._key, 0)
            transaction.put(self._key, change(used))
            return used

        return await self._records.transaction(rewrite, attempts=100)
