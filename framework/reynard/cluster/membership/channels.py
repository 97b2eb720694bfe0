"""A node's subscriptions, which it renews after every break, and its outgoing messages, which keep their order."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from ...runtime.services import Runtime
from ..directory.redis import RedisDirectory, Subscription
from ..errors import DirectoryDown

log = logging.getLogger("reynard.cluster")

_RETRY_SECONDS = 0.1
_MAX_UNSENT = 50_000
_BATCH = 1000


class Channels:
    def __init__(self, runtime: Runtime, directory: RedisDirectory, broke: Callable[[DirectoryDown], None]) -> None:
        """`broke` is called after every failure in which a message may have been lost."""
        self._runtime = runtime
        self._directory = directory
        self._broke = broke
        self._listeners: dict[str, Callable[[bytes], None]] = {}
        self._confirmed: dict[str, asyncio.Event] = {}
        self._changed = asyncio.Event()
        self._unsent: list[tuple[str, bytes]] = []
        self._sending: asyncio.Task[None] | None = None

    def subscribe(self, channel: str, listener: Callable[[bytes], None]) -> asyncio.Event:
        """The event is set while the subscription stands."""
        if channel not in self._listeners:
            self._listeners[channel] = listener
            self._changed.set()
        return self._confirmed.setdefault(channel, asyncio.Event())

    def unsubscribe(self, channel: str) -> None:
        if self._listeners.pop(channel, None) is not None:
            self._changed.set()

    async def keepListening(self) -> None:
        while True:
            try:
                async with self._directory.subscription() as subscription:
                    await self._follow(subscription)
            except DirectoryDown as error:
                self._broke(error)
            for confirmed in self._confirmed.values():
                confirmed.clear()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _follow(self, subscription: Subscription) -> None:
        present: set[str] = set()
        listening: asyncio.Task[None] | None = None
        try:
            while listening is None or not listening.done():
                self._changed.clear()
                for channel in present ^ self._listeners.keys():
                    present ^= {channel}
                    self._confirmed[channel].clear()
                    await subscription.change(channel, channel in present)
                if listening is None:
                    listening = self._runtime.startTask(subscription.listen(self._heard))
                    listening.add_done_callback(lambda _: self._changed.set())
                await self._changed.wait()
            listening.result()
        finally:
            if listening is not None:
                listening.cancel()
                await asyncio.gather(listening, return_exceptions=True)

    def _heard(self, channel: str, message: bytes | None) -> None:
        if message is None:
            self._confirmed[channel].set()
        elif message and channel in self._listeners:
            try:
                self._listeners[channel](message)
            except Exception:
                log.exception("A message from another node could not be handled")

    def publish(self, channel: str, message: bytes) -> None:
        if len(self._unsent) >= _MAX_UNSENT:
            self._broke(DirectoryDown("too many messages are waiting for it"))
            return
        self._unsent.append((channel, message))
        if self._sending is None:
            self._sending = self._runtime.startTask(self._send())

    async def _send(self) -> None:
        while self._unsent:
            batch, self._unsent = self._unsent[:_BATCH], self._unsent[_BATCH:]
            try:
                await self._directory.publish(batch)
            except DirectoryDown as error:
                self._unsent.clear()
                self._broke(error)
        self._sending = None

    async def flush(self) -> None:
        if self._sending is not None:
            with suppress(asyncio.CancelledError):
                await asyncio.shield(self._sending)
