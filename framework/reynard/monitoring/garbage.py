"""Keeps the pauses of Python's garbage collector short and rare, since each stalls every room."""

import gc
import sys

# Thresholds that give short pauses, and a full collection after 200,000 new objects at the earliest, or never.
_USUAL, _NO_FULL = (8_000, 1, 7), (8_000, 1, 2**30)
_GROWTH = 1.5


class _FullCollectionLimiter:
    """Allows a full collection only once the heap has grown, which also bounds the garbage that waits for it.

    Clients decide how many objects are made, and so could otherwise set off one after another.
    """

    def __init__(self) -> None:
        self._blocks = 0.0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == 2:
            self._blocks = _GROWTH * sys.getallocatedblocks()
            gc.set_threshold(*_NO_FULL)
        elif phase == "stop" and info["generation"] == 1 and sys.getallocatedblocks() >= self._blocks:
            gc.set_threshold(*_USUAL)


def tuneGarbageCollector() -> None:
    gc.collect()
    # The libraries live as long as the process, so no collection need look at them again.
    gc.freeze()
    gc.set_threshold(*_USUAL)
    gc.callbacks.append(_FullCollectionLimiter())
