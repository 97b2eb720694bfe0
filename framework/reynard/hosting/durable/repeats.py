"""Decides whether a turn runs again, after the store has refused what it wrote."""

import asyncio
from typing import TYPE_CHECKING

from ...core.refusal import Refusal
from ..inputs import HookInput, Input
from .vault import RETRY_SECONDS

if TYPE_CHECKING:
    from ..roomhost import RoomHost

ATTEMPTS = 20


async def waitToRepeat(host: "RoomHost", input: Input, failure: Refusal, attempt: int, isRepeatable: bool) -> bool:
    """What nobody could be refused, such as a timer, is tried until it works or the server stops."""
    if failure.code == "conflict" and attempt < ATTEMPTS and (isRepeatable or not input.isRefusable):
        return True
    if input.isRefusable or input == HookInput("stop") or host.runtime.isStopping:
        return False
    if attempt == ATTEMPTS:
        host.log.warning("%s of %s has run %d times (%s), and goes on trying", input.name, host, attempt, failure.code)
    if attempt > 1:
        await asyncio.sleep(RETRY_SECONDS)
    try:
        await host.life.waitForStore()
    except Refusal:
        return False
    return True
