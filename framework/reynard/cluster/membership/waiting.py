"""Helpers for the cluster's background tasks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

log = logging.getLogger("reynard.cluster")

_RETRY_SECONDS = 1


async def waitAtMost(seconds: float, pending: Awaitable[object]) -> None:
    """Not `asyncio.wait_for`, which before Python 3.12 can swallow a cancellation."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await pending


async def keepRunning(loop: Callable[[], Awaitable[None]]) -> None:
    """A fault must not leave a node without its heartbeat."""
    while True:
        try:
            return await loop()
        except Exception:
            log.exception("A task of the cluster failed, and starts again")
        await asyncio.sleep(_RETRY_SECONDS)
