"""The cluster's `OtherNodes`: connects a zone's features to those on the other nodes."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from ..core.model import Room, User
from ..core.world import Ids
from ..features.nodes import OtherNodes, Result
from .directory.summaries import RemoteRoom
from .directory.users import nodeOf
from .errors import DirectoryDown, unavailable
from .membership.messenger import EVERYBODY
from .membership.node import Node

_LOCK_PAUSE = 0.01


class ClusterNodes(OtherNodes):
    def __init__(self, node: Node, zoneName: str, ids: Ids) -> None:
        self._node, self._messenger, self._zoneName, self._ids = node, node.messenger, zoneName, ids
        self.id, self.heartbeat, self.requestTimeout = node.id, node.options.heartbeat, node.options.requestTimeout
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def ready(self) -> list[str]:
        return [peer.id for peer in self._node.readyPeers]

    def nodeOf(self, thing: User | Room) -> str:
        if isinstance(thing, User):
            return nodeOf(thing) or self.id
        return thing.summary.node if isinstance(thing, RemoteRoom) else self.id

    def numbers(self) -> Iterator[int]:
        return iter(self._ids.take, None)

    def serve(self, part: object) -> None:
        self._messenger.serve(part, self._zoneName)

    def broadcast(self, method: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        self._messenger.tell(EVERYBODY, method, *args, **kwargs)

    def tell(self, node: str, method: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        method(*args, **kwargs) if node == self.id else self._messenger.tell(node, method, *args, **kwargs)

    async def ask(self, node: str, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return await self._messenger.ask(node, method, *args, **kwargs)

    async def findOrMake(
        self, name: str, find: Callable[[], Awaitable[Result | None]], make: Callable[[], Awaitable[Result]]
    ) -> Result:
        name, directory, now = f"{self._zoneName}/{name}", self._node.directory, asyncio.get_running_loop().time
        # One at a time on this node too, or a crowd would all ask for the same seat.
        async with self._locks.setdefault(name, asyncio.Lock()):
            deadline = now() + self.requestTimeout
            while (found := await find()) is None:
                if await directory.lock(name, self.requestTimeout / 3):
                    try:
                        return await find() or await make()
                    finally:
                        with suppress(DirectoryDown):
                            await directory.unlock(name)
                if now() > deadline:
                    raise unavailable()
                await asyncio.sleep(_LOCK_PAUSE)
            return found
