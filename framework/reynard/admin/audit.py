"""Records what admins have done, in the log and in the store."""

import asyncio
import logging
from typing import Any

from ..core.refusal import Refusal
from ..features.feature import recordsIn
from ..runtime.services import Runtime
from ..store.keyvalue import Transaction

log = logging.getLogger("reynard.audit")

_PAGE = 50
_LAST_NUMBER = 10**15


def _keyOf(number: int) -> str:
    """Counts down, so that a listing begins with the newest entry."""
    return f"entry/{_LAST_NUMBER - number:016}"


class Audit:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._records = recordsIn(runtime.store, ":audit")
        self._writing = asyncio.Lock()

    async def record(self, admin: str, address: str, action: str, details: dict[str, Any], outcome: str) -> None:
        """A store that fails must not keep an admin from acting, so the entry is then only in the log."""
        world = self._runtime.world
        # A refused request may hold far more than any that is accepted.
        longest = world.limits.maxTextLength
        details = {name: value[:longest] if isinstance(value, str) else value for name, value in details.items()}
        log.info("%r at %s: %s %r: %s", admin, address, action, details, outcome)
        entry = {"admin": admin, "address": address, "action": action, "details": details, "outcome": outcome}

        async def append(transaction: Transaction) -> None:
            first, last = await transaction.get("range", (1, 0))
            transaction.put(_keyOf(last + 1), {"id": last + 1, "time": world.clock.now(), **entry})
            # A few at a time, so that a lowered limit is reached without one huge transaction.
            outdated = range(first, last + 2 - world.limits.maxAuditEntries)[:100]
            for number in outdated:
                transaction.delete(_keyOf(number))
            transaction.put("range", (first + len(outdated), last + 1))

        async def write() -> None:
            try:
                async with self._writing:
                    await self._records.transaction(append)
            except Refusal as refusal:
                log.error("%s by %r is missing from the stored audit log: %s", action, admin, refusal.message)

        await asyncio.wait([self._runtime.startTask(write())], timeout=1)

    async def page(self, before: int | None) -> dict[str, Any]:
        after = None if before is None else _keyOf(before)
        entries = [each.value for each in await self._records.list("entry/", after=after, limit=_PAGE + 1)]
        return {"entries": entries[:_PAGE], "next": entries[_PAGE - 1]["id"] if len(entries) > _PAGE else None}
