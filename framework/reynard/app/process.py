"""Runs a server as a process: the reactor, threads, listeners and signals."""

import asyncio
import concurrent.futures
import contextlib
import logging
import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from twisted.python.threadpool import ThreadPool

from ..config import Config
from ..config.plugins import storesOf
from ..interfaces import IStore
from ..monitoring.garbage import tuneGarbageCollector
from ..monitoring.watchdog import watchLoop
from ..store.errors import StoreError
from ..store.location import makeStore
from ..transports.admission import Admission
from ..transports.connection import ConnectionManager
from ..transports.latency import Latency
from ..transports.outbox import Flusher
from .adminservices import AdminServices
from .development import Development
from .listeners import Listeners
from .logs import Logs
from .reactor import Reactor, installReactor
from .reloader import Reloader
from .server import Server
from .signals import holdSignals, releaseSignals
from .sourcewatcher import watchSources

log = logging.getLogger("reynard.server")

Announce = Callable[[dict[str, str], str | None], None]
"""Takes the listeners' URLs, and the code for setting up the first admin."""


class LoopClock:
    def __init__(self, reactor: Reactor) -> None:
        self.now = time.time
        self.monotonic = time.monotonic
        self.callLater = reactor.loop.call_later
        self.callSoon = reactor.callSoon


class Process:
    """Make this before loading extensions: one that imports Twisted's reactor must find this one."""

    def __init__(self, latency: Latency | None = None) -> None:
        self._latency = latency
        self._reactor: Any = installReactor()
        self._loop: asyncio.AbstractEventLoop = self._reactor.loop

    def serve(
        self,
        load: Callable[[], Config],
        data: Path,
        watched: Path | None,
        announce: Announce,
        typesFile: Path | None = None,
    ) -> bool:
        """Serves until SIGINT or SIGTERM, and gives whether it stopped cleanly.

        `watched` is the YAML to watch, and `typesFile` then follows the code.
        """
        tuneGarbageCollector()
        logs = Logs()

        def adopt(config: Config) -> None:
            logs.adjust(config.keys.log)
            self._reactor.batchTime = config.keys.batchTime

        adopt(config := load())
        threads = ThreadPool(0, config.limits.maxThreads, "reynard")
        # A call that never returns must not keep the process alive.
        threads.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
        threads.start()
        clock: Any = LoopClock(self._reactor)
        nodeId = secrets.token_hex(6) if config.keys.cluster else None
        store = makeStore(config.store or data, self._loop, nodeId, classes=storesOf(config.keys))
        makeServer = partial(Server, config, self._loop, clock, partial(self._inThread, threads), store, data)
        server = makeServer() if nodeId is None else _makeNode(nodeId, store, makeServer)
        reloader = Reloader(server, load, adopt)
        development = None if watched is None else Development(server, reloader, typesFile)
        main = self._loop.create_task(self._run(server, reloader, development, watched, announce))
        main.add_done_callback(lambda _: self._reactor.stop())
        watchLoop(server.runtime.meter, stopped := threading.Event())
        self._reactor.run(installSignalHandlers=False)
        # Python takes the handlers away as it exits.
        holdSignals()
        stopped.set()
        return main.result()

    async def _run(
        self,
        server: Server,
        reloader: Reloader,
        development: Development | None,
        watched: Path | None,
        announce: Announce,
    ) -> bool:
        world, limits = server.runtime.world, server.config.limits
        admission = Admission(world, lambda: server.config.keys, _raiseDescriptorLimit())
        connectionManager = ConnectionManager(
            self._loop, world, Flusher(world.clock), admission, server.registry.open, server.registry.leave
        )
        stopping, changed = asyncio.Event(), asyncio.Event()
        for name, event in (("SIGINT", stopping), ("SIGTERM", stopping), ("SIGHUP", changed)):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), partial(self._signalled, event))
        releaseSignals()
        listeners = Listeners(self._reactor, server, connectionManager, self._latency)
        adminServices = AdminServices(server, connectionManager, reloader, listeners.isLocalOnly)
        # First, so that a second server is told of the port and not of the store.
        await listeners.bind({**adminServices.paths, **(development.paths if development else {})})
        reloading, deployment = None, server.deployment
        deployment.bound(listeners.urls, listeners.isOnEveryAddress())
        developing = contextlib.AsyncExitStack()
        try:
            if development is not None:
                await developing.enter_async_context(development.listening(listeners.urls["http"]))
            await server.start()
            if server.misfitRooms:
                # The reload fails, and offers to start them afresh.
                changed.set()
            setupCode = await adminServices.access.offerSetup()
            adminServices.sampler.start()
            listeners.accept()
            if self._latency is not None:
                log.warning("--latency is on: each round trip of each client takes %s more", self._latency)
            await deployment.serving()
            reloading = server.runtime.startTask(reloader.follow(changed))
            with watchSources(watched, server, partial(self._signalled, changed)):
                announce(listeners.urls, setupCode)
                await stopping.wait()
            adminServices.readiness.isDraining = True
            await deployment.drain()
            await _drain(server.config.keys.drainTime, stopping)
            await deployment.endDrain()
            connectionManager.isClosing = True
            await listeners.close()
        finally:
            await developing.aclose()
            isClean = await server.stop()
            if reloading is not None:
                reloading.cancel()
                await asyncio.wait([reloading], timeout=1)
        # Clients get a moment to read their last messages.
        deadline = self._loop.time() + min(1, limits.closeTimeout)
        while connectionManager.connections and self._loop.time() < deadline:
            await asyncio.sleep(0.01)
        return isClean

    def _signalled(self, event: asyncio.Event, *details: object) -> None:
        self._loop.call_soon_threadsafe(event.set)

    def _inThread(self, threads: ThreadPool, work: Callable[[], Any]) -> "asyncio.Future[Any]":
        future: concurrent.futures.Future[Any] = concurrent.futures.Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except StopIteration as error:
                    # A Future cannot carry this one.
                    future.set_exception(RuntimeError(repr(error)))
                except BaseException as error:
                    future.set_exception(error)

        threads.callInThread(run)
        return asyncio.wrap_future(future, loop=self._loop)


def _makeNode(id: str, store: IStore, makeServer: Callable[..., Server]) -> Server:
    # A single server does without the cluster, and without redis-py.
    if find_spec("redis") is None:
        raise StoreError("A cluster needs redis-py. Install it: pip install 'reynard[cluster]'")
    from ..cluster.membership.ids import SharedIds
    from ..cluster.server import ClusterDeployment

    return makeServer(makeIds=partial(SharedIds, store), deploy=partial(ClusterDeployment, id))


async def _drain(seconds: float, stopping: asyncio.Event) -> None:
    """Serves on, so that a load balancer can notice. A second signal ends that."""
    if seconds:
        log.info("Draining: stopping in %g seconds", seconds)
        stopping.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), seconds)


def _raiseDescriptorLimit() -> int:
    """Each client takes a descriptor, and the usual soft limit is 1024. Gives the new limit."""
    if os.name != "posix":
        return sys.maxsize
    import resource

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft
