"""Decides whether a turn runs again, after the store has refused what it wrote."""

import asyncio
from collections.abc import Callable

from ..core.refusal import Refusal
from ..runtime.inputs import HookInput, Input
from ..runtime.services import Runtime
from .repository import RETRY_SECONDS, RoomRecord

ATTEMPTS = 20
REDOS = 100
"""How often the writes alone are tried again, for a turn with side effects that a rollback cannot undo."""
# How often such a turn runs as a whole. Few, since each run repeats its side effects.
_COSTLY_ATTEMPTS = 5


async def waitToRepeat(
    runtime: Runtime,
    record: RoomRecord,
    input: Input,
    failure: Refusal,
    attempt: int,
    isRepeatable: bool,
    reportFailure: Callable[[str, BaseException], None],
) -> bool:
    """Gives whether to run it again. An input that cannot be refused, such as a timer, waits for the store."""
    isConflict = failure.code == "conflict"
    if isConflict and isRepeatable and attempt < ATTEMPTS:
        return True
    if input.isRefusable or input == HookInput("stop") or runtime.isStopping:
        return False
    if isConflict and not isRepeatable and attempt >= _COSTLY_ATTEMPTS:
        cause = f"Its writes conflicted {attempt} times. Does something that it calls write the same keys?"
        reportFailure(input.name, RuntimeError(cause))
        return False
    if isConflict or attempt > 1:
        # At random, so that rooms which have collided don't do so again.
        seconds = RETRY_SECONDS * (attempt if isConflict and not isRepeatable else 1)
        await asyncio.sleep(seconds * runtime.world.entropy(1)[0] / 128)
    try:
        await record.waitForStore()
    except Refusal:
        return False
    return True
