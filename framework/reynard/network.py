"""Runs a server as a process: the reactor, threads, listeners and signals."""

import asyncio
import concurrent.futures
import contextlib
import errno
import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from twisted.internet import asyncioreactor, endpoints
from twisted.internet.error import CannotListenError
from twisted.python.threadpool import ThreadPool

from .config import Config, ConfigError
from .config.address import LOOPBACK, Address
from .hosting.errors import ExtensionError
from .protocols.native import NativeProtocol
from .server import Server
from .store.errors import StoreError
from .transports.connection import Switchboard
from .transports.http import HttpFactory
from .transports.outbox import Flusher
from .transports.websocket import WebSocketResource
from .watching import watchSources
from .web.site import Site

log = logging.getLogger("reynard.server")

# Room for everybody reconnecting at once. The system lowers it to its own maximum.
_BACKLOG = 4096


class ListenError(Exception):
    pass


class LoopClock:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.now = time.time
        self.callLater = loop.call_later
        self.callSoon = loop.call_soon


class Process:
    """Make this before loading extensions: one that imports Twisted's reactor must find this one."""

    def __init__(self) -> None:
        try:
            from uvloop import new_event_loop
        except ImportError:
            self._loop: asyncio.AbstractEventLoop = asyncio.SelectorEventLoop()
        else:
            self._loop = new_event_loop()
        asyncio.set_event_loop(self._loop)
        asyncioreactor.install(self._loop)
        self._reactor: Any = sys.modules["twisted.internet.reactor"]

    def serve(
        self, load: Callable[[], Config], data: Path, watched: Path | None, announce: Callable[[str], None]
    ) -> bool:
        """Serves until SIGINT or SIGTERM, and gives whether it stopped cleanly. `watched` is the YAML to watch."""
        # SQLAlchemy is slow to import, and no other command needs it.
        from .store.sql import SqlStore

        _calmCollector()
        config = load()
        _raiseDescriptorLimit()
        threads = ThreadPool(0, config.limits.maxThreads, "reynard")
        # A call that never returns must not keep the process alive.
        threads.threadFactory = partial(threading.Thread, daemon=True)  # type: ignore[assignment]
        threads.start()
        clock: Any = LoopClock(self._loop)
        store = SqlStore(config.store or data, self._loop)
        server = Server(config, self._loop, clock, partial(self._inThread, threads), store, data)
        main = self._loop.create_task(self._run(server, load, watched, announce))
        main.add_done_callback(lambda _: self._reactor.stop())
        self._reactor.run(installSignalHandlers=False)
        return main.result()

    async def _run(
        self, server: Server, load: Callable[[], Config], watched: Path | None, announce: Callable[[str], None]
    ) -> bool:
        world, limits = server.runtime.world, server.config.limits
        switchboard = Switchboard(self._loop, world, Flusher(world.clock), server.reception.open)
        stopping, changed = asyncio.Event(), asyncio.Event()
        for name, event in (("SIGINT", stopping), ("SIGTERM", stopping), ("SIGHUP", changed)):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), partial(self._signalled, event))
        webSocket = WebSocketResource(
            switchboard,
            {
                None: NativeProtocol(msgspec.json, limits.maxNesting),
                "reynard.msgpack": NativeProtocol(msgspec.msgpack, limits.maxNesting),
            },
        )
        # First, so that a second server is told of the port and not of the store. Clients wait in the backlog.
        port = await self._listen(server.config.http, HttpFactory(Site(server.zones, {"ws": webSocket}), switchboard))
        port.stopReading()
        reloading = None
        try:
            await server.start()
            port.startReading()
            reloading = server.runtime.startTask(_reloadOn(changed, server, load))
            with watchSources(watched, server, partial(self._signalled, changed)):
                announce(_urlOf(port, server.config.http))
                await stopping.wait()
            await port.stopListening()
        finally:
            isClean = await server.stop()
            if reloading is not None:
                reloading.cancel()
                await asyncio.wait([reloading], timeout=1)
        # Clients get a moment to read their last messages.
        deadline = self._loop.time() + min(1, limits.closeTimeout)
        while switchboard.connections and self._loop.time() < deadline:
            await asyncio.sleep(0.01)
        return isClean

    def _signalled(self, event: asyncio.Event, *details: object) -> None:
        self._loop.call_soon_threadsafe(event.set)

    async def _listen(self, where: Address | str, factory: HttpFactory) -> Any:
        label = where if isinstance(where, str) else f"{where.host}:{where.port}"
        try:
            if isinstance(where, str):
                return await endpoints.serverFromString(self._reactor, where).listen(factory)
            host = where.host if ":" in where.host else socket.gethostbyname(where.host)
            return self._reactor.listenTCP(where.port, factory, backlog=_BACKLOG, interface=host)
        except (CannotListenError, OSError, ValueError, TypeError, ImportError, OverflowError, LookupError) as error:
            cause: Any = getattr(error, "socketError", error)
            if getattr(cause, "errno", None) == errno.EADDRINUSE:
                cause = "the port is in use. Stop the program that has it, or choose another with --port"
            raise ListenError(f"Cannot listen on {label}: {getattr(cause, 'strerror', None) or cause}") from None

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


async def _reloadOn(changed: asyncio.Event, server: Server, load: Callable[[], Config]) -> None:
    """Requests that come during a reload make one more."""
    while await changed.wait():
        changed.clear()
        try:
            stragglers = await server.reload(load)
        except (ConfigError, ExtensionError, StoreError) as error:
            log.error("Not reloaded. The old code keeps serving: %s", error)
        except Exception:
            log.exception("The reload failed")
        else:
            versions = ", ".join(f"{name} {plan.codeVersion}" for name, plan in server.config.zones.items())
            log.info("Reloaded: %s%s", versions, f". Rooms left on old code: {stragglers}" if stragglers else "")


def _urlOf(port: Any, where: Address | str) -> str:
    bound = port.getHost()
    if not hasattr(bound, "port"):
        return str(where)
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(bound.host, bound.host)
    scheme = "https" if isinstance(where, str) and where.startswith(("ssl:", "tls:")) else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{bound.port}/"


def _calmCollector() -> None:
    """With Python's defaults, what is in flight keeps setting off full collections, and each stalls every room."""
    gc.collect()
    # The libraries live as long as the process, so no collection need look at them again.
    gc.freeze()
    gc.set_threshold(20_000, 5, 10)


def _raiseDescriptorLimit() -> None:
    """Each client takes a descriptor, and the usual soft limit is 1024."""
    if os.name == "posix":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
