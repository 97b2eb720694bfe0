"""Reloads a running server, for a signal, a saved file or an admin, and remembers how that went."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from ..config import Config, ConfigError
from ..extension.errors import ExtensionError, explain
from ..loading.freshstarts import NeedsMigration, Subject
from ..store.errors import StoreError
from .server import Server

log = logging.getLogger("reynard.server")


class Reloader:
    def __init__(self, server: Server, load: Callable[[], Config], adopted: Callable[[Config], None]) -> None:
        self.last: dict[str, Any] | None = None
        self.outcomes: Counter[str] = Counter()
        self.misfits: dict[Subject, str] = {}
        """Those whose state has stopped the last reload."""
        self.beginning: list[Callable[[], None]] = []
        self.ended: list[Callable[[], None]] = []
        self._server = server
        self._load = load
        self._adopted = adopted

    async def follow(self, changed: asyncio.Event) -> None:
        """Requests that come during a reload make one more."""
        while await changed.wait():
            changed.clear()
            await self.reload()

    async def reload(self, afresh: Collection[Subject] = ()) -> dict[str, Any]:
        for listener in self.beginning:
            listener()
        misfits = {}
        server, outcome, problems = self._server, "failed", list[str]()
        try:
            problems = (await server.reload(self._load, afresh)).problems
        except (ConfigError, ExtensionError, StoreError) as error:
            misfits = error.subjects if isinstance(error, NeedsMigration) else {}
            log.error("%s", message := f"Not reloaded. The old code keeps serving: {error}")
        except Exception as error:
            log.exception("The reload failed")
            message = f"The reload failed: {explain(error)}"
        else:
            self._adopted(server.config)
            versions = ", ".join(f"{name} {plan.codeVersion}" for name, plan in server.config.zones.items())
            outcome = "partial" if problems else "ok"
            message = ". ".join([f"Reloaded{' in part' * bool(problems)}: {versions}", *problems])
            log.log(logging.WARNING if problems else logging.INFO, "%s", message)
        self.outcomes[outcome] += 1
        self.last = {
            "outcome": outcome,
            "isReloaded": outcome != "failed",
            "message": message,
            "time": server.runtime.world.clock.now(),
        }
        self.misfits = misfits
        for listener in self.ended:
            listener()
        return self.last
