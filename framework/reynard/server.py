"""The one place where the parts are wired together. `reynard.network` gives the result sockets."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from typing import Any

from .config import Config
from .core.world import Clock, World
from .hosting.conversation import Reception
from .hosting.hostedzone import HostedZone
from .hosting.runtime import Inspector, Runtime
from .hosting.tasks import makeTask

log = logging.getLogger("reynard.server")


class Server:
    def __init__(
        self,
        config: Config,
        loop: asyncio.AbstractEventLoop,
        clock: Clock,
        inThread: Callable[[Callable[[], Any]], Awaitable[Any]],
        entropy: Callable[[int], bytes] = os.urandom,
        inspector: Inspector | None = None,
    ) -> None:
        loop.set_task_factory(makeTask)
        self.config = config
        self.runtime = Runtime(World(clock, config.limits, entropy), loop, inThread, inspector or Inspector())
        self.zones = {name: HostedZone(self.runtime, plan) for name, plan in config.zones.items()}
        self.reception = Reception(self.runtime, self.zones)

    async def start(self) -> None:
        """Raises `ExtensionError` if an extension cannot start. Call `stop` even then."""
        for zone in self.zones.values():
            await zone.start()
        for zone in self.zones.values():
            await zone.announceReady()

    async def stop(self) -> bool:
        """Whether everything stopped within `shutdownTimeout`."""
        self.runtime.isStopping = True
        try:
            async with asyncio.timeout(self.config.limits.shutdownTimeout):
                await asyncio.gather(*[zone.stop() for zone in self.zones.values()])
        except TimeoutError:
            hosts = [host for zone in self.zones.values() for host in (*zone.roomHosts.values(), *zone.hosts.values())]
            late = "; ".join(str(host) for host in hosts if not host.hasStopped)
            log.error("These did not stop within shutdownTimeout: %s", late)
            return False
        finally:
            self.reception.closeAll()
        return True
