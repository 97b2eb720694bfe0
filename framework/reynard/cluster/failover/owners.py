"""Which node owns each durable room of one zone, in a store that they share.

Beside each record lies a mark, `owner/NODE/KEY`. Only that node writes the record, and the store refuses a node that
has lost its lease. A mark whose node has gone is an orphan: whoever first replaces it with their own has the room.
"""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...core.refusal import Refusal
from ...durability.repository import OWNERS, RoomWriter, namespaceOf
from ...interfaces import Changes, IStore
from ..membership.node import Node

_NOBODY = "-"
_PAGE = 1000


class Mark(NamedTuple):
    key: str
    version: int


class RoomOwners(RoomWriter):
    def __init__(self, node: Node, zoneName: str) -> None:
        self._node, self._store, self._namespace = node, node.store, namespaceOf(zoneName)
        self.storedAs: dict[str, str] = {}
        """Each node has a record of its own for a configured room. It keeps its key when it passes to another."""
        # The commit that has written each of this node's marks.
        self._marked: dict[str, asyncio.Future[int]] = {}
        # Marks of this node whose rooms are not open, as after a reload that added the zone and then failed.
        self._mayHaveStrays = node.me.state != "starting"

    def storedKey(self, key: str) -> str:
        return self.storedAs.get(key) or (f"{key}\n{self._node.id}" if key.startswith("configured/") else key)

    def _markOf(self, stored: str) -> str:
        return f"{OWNERS}{self._node.id}/{stored}"

    def commit(
        self, store: IStore, namespace: str, writes: Mapping[str, bytes | None], also: Changes | None
    ) -> "asyncio.Future[int]":
        stored = {self.storedKey(key): value for key, value in writes.items()}
        unmarked = [key for key, value in stored.items() if value is None or not _hasSucceeded(self._marked.get(key))]
        marks = {self._markOf(key): None if stored[key] is None else b"" for key in unmarked}
        if also is None:
            commit = self._store.commitOwn(self._namespace, stored | marks)
        else:
            commit = self._store.commit(self._namespace, {}, stored | marks, also)
        for key in unmarked:
            if stored[key] is None:
                self._marked.pop(key, None)
            else:
                self._marked[key] = commit
        return commit

    async def readStored(self, keys: Collection[str]) -> dict[str, bytes]:
        found = await asyncio.gather(*[self._store.read(self._namespace, key) for key in keys])
        return {key: each[0] for key, each in zip(keys, found, strict=True) if each is not None}

    async def areAllMarked(self) -> bool:
        """Whether every record has a mark. The bare key `owner/` says so, and a single server deletes it."""
        return await self._store.read(self._namespace, OWNERS) is not None

    async def markAsOrphans(self, keys: Collection[str], outdated: Collection[str]) -> None:
        marks: dict[str, bytes | None] = {**dict.fromkeys(outdated), OWNERS: b""}
        try:
            marks |= {f"{OWNERS}{_NOBODY}/{key}": b"" for key in keys}
            await self._store.commit(self._namespace, {OWNERS: 0}, marks)
        except Refusal as refusal:
            if refusal.code != "conflict":
                raise

    async def orphans(self) -> dict[str, Mark]:
        """By the key of their record. It skips from one node's marks to the next's, and reads no living node's."""
        store, nodes, after = self._store, [], OWNERS
        while first := await store.scan(self._namespace, OWNERS, after, 1):
            nodes.append(first[0][0].split("/")[1])
            after = f"{OWNERS}{nodes[-1]}0"
        # After the marks, so that a node which has only just begun counts as living.
        living = (await store.roll()).keys() - ({self._node.id} if self._mayHaveStrays else set())
        found: dict[str, Mark] = {}
        for prefix in (f"{OWNERS}{node}/" for node in nodes if node not in living):
            after = prefix
            while page := await store.scan(self._namespace, prefix, after, _PAGE):
                found |= {key.removeprefix(prefix): Mark(key, version) for key, _, version in page}
                after = page[-1][0]
        return {key: mark for key, mark in found.items() if key not in self._marked}

    async def letGo(self, key: str) -> None:
        """For an adopted configured room that has closed, so that the next node to start can carry it on."""
        stored = self.storedAs.pop(key)
        # If this fails, the mark stays until the node goes.
        with suppress(Refusal):
            writes = {self._markOf(stored): None, f"{OWNERS}{_NOBODY}/{stored}": b""}
            await self._store.commit(self._namespace, {}, writes)
            self._marked.pop(stored, None)

    async def hasConfigured(self, nodes: Collection[str]) -> bool:
        """Whether one of these nodes has the record of a configured room."""
        scans = (self._store.scan(self._namespace, f"{OWNERS}{node}/configured/", None, 1) for node in nodes)
        return any(await asyncio.gather(*scans))

    async def claim(self, marks: Mapping[str, Mark]) -> bool:
        """All or none."""
        writes: dict[str, bytes | None] = {mark.key: None for mark in marks.values()}
        commit = self._store.commit(
            self._namespace, dict(marks.values()), writes | {self._markOf(key): b"" for key in marks}
        )
        try:
            await commit
        except Refusal as refusal:
            if refusal.code == "conflict":
                return False
            # It may have gone through all the same.
            self._mayHaveStrays = True
            raise
        self._marked |= dict.fromkeys(marks, commit)
        return True


def nameKeyOf(stored: str) -> str:
    """Without the part that tells the nodes' records of one configured room apart."""
    return stored.partition("\n")[0]


def _hasSucceeded(commit: "asyncio.Future[int] | None") -> bool:
    return commit is not None and commit.done() and not commit.cancelled() and commit.exception() is None
