"""The server that a test starts: the real one, on a virtual clock and a store in memory."""

import asyncio
import random
from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote, urlencode

import msgspec

from ..app.server import Server
from ..core.model import Room
from ..core.roles import Role
from ..core.zone import Zone
from ..extension.errors import ExtensionError, suggest
from ..extension.routes import HttpResponse
from ..features.accounts.feature import Accounts
from ..features.accounts.passwords import Cost
from ..protocols.native import NativeProtocol
from ..runtime.inputs import NoInput
from ..runtime.roomrunner import RoomRunner
from ..runtime.zone import RunningZone
from ..store.memory import MemoryStore
from ..web.routing import serveRoute
from .client import ScriptedClient
from .clock import VirtualLoop
from .inspector import StrictInspector
from .subjects import Subject, configOf
from .ticking import afterTicks, tickingRooms

_EPOCH = 1_700_000_000.0
_WAIT_TIMEOUT = 3600
_CHEAP_PASSWORD_HASH = Cost(passes=1, kibibytes=8)


class MemoryServer:
    """The real server, without sockets or threads. The same seed gives the same run.

    Where a zone's name is optional, the default is the first zone.
    """

    store: MemoryStore
    """Set its `isFailing` to make the store refuse everything."""

    def __init__(
        self, subject: Subject, *, seed: int = 0, data: str | PathLike[str] | None = None, **options: Any
    ) -> None:
        """`subject` is a YAML file, the same keys in a dict, or one extension class.

        A class gets a zone called `test`, and a room extension also an `autoJoin` room called `Room`. `options` are
        then `settings`, and that room's or that zone's other keys. Recordings go under the folder `data`.
        """
        self.clients: list[ScriptedClient] = []
        self.beforeStep: Callable[[], None] = lambda: None
        self._subject, self._options = subject, options
        self._data = None if data is None else Path(data)
        self._seed = seed
        self._entropy = random.Random(seed).randbytes
        self.inspector = StrictInspector()
        loop = VirtualLoop(_EPOCH)
        self._start(loop, MemoryStore(loop))

    def _start(self, loop: VirtualLoop, store: MemoryStore) -> None:
        self.loop, self.store = loop, store
        loop.set_exception_handler(self._loopFailed)
        clock: Any = loop
        inThread = partial(loop.run_in_executor, None)
        try:
            config = configOf(self._subject, self._options)
            self._server = Server(
                config, loop, clock, inThread, store, self._data, self._entropy, self.inspector, _CHEAP_PASSWORD_HASH
            )
        except Exception:
            loop.close()
            raise
        self._protocol = NativeProtocol(msgspec.json, config.limits.maxNesting)
        self.registry = self._server.registry
        # How long the test's machine takes must not change the game.
        self.registry.runtime.world.shares.isMetered = False
        self.registry.runtime.world.lastingSecret = random.Random(f"{self._seed} secret").randbytes
        try:
            self._complete(self._server.start())
        except Exception as error:
            causes = self.takeErrors()
            self.close()
            raise error from (causes[0] if causes else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def connect(self, address: str = "127.0.0.1") -> ScriptedClient:
        """Gives a client that has not logged in, and seems to come from that address."""
        # Its own, so that one client's jitter changes neither the game's chances nor another client's.
        chance = random.Random(f"{self._seed} {len(self.clients)}")
        self.clients.append(client := ScriptedClient(self, self._protocol, address, chance))
        return client

    def login(self, nick: str = "", zone: str | None = None, **credentials: str) -> ScriptedClient:
        """Gives a client that has logged in. `credentials` are `password`, `token` and `guestToken`."""
        client = self.connect()
        client.login(nick, zone, **credentials)
        return client

    def register(
        self, nick: str, role: Role = "user", zone: str | None = None, guestToken: str | None = None
    ) -> ScriptedClient:
        """Gives a client that is logged in to a new account, whose password is `password`."""
        client = self.connect()
        client.request(
            "register", {"zone": self.zone(zone).name, "nick": nick, "password": "password", "guestToken": guestToken}
        )
        if role != "user":
            self._complete(self._runningZone(zone).features.need(Accounts).setRole(client.key, role))
        return client

    def join(self, nick: str = "", zone: str | None = None) -> ScriptedClient:
        """Gives a client that has logged in and sent `joinMe`, and so is in an `autoJoin` room."""
        client = self.login(nick, zone)
        client.joinMe()
        return client

    def fetch(
        self,
        url: str,
        method: str = "GET",
        *,
        form: dict[str, Any] | None = None,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
        address: str = "127.0.0.1",
    ) -> HttpResponse:
        """Asks a route, as in `/ZONE/path?query`, and gives its response. Web files are not served."""
        path, _, query = url.partition("?")
        name, *steps = map(unquote, path.removeprefix("/").split("/"))
        kind, body = "application/x-www-form-urlencoded", urlencode(form or {}, doseq=True).encode()
        if json is not None:
            kind, body = "application/json", msgspec.json.encode(json)
        sent = {"content-type": kind} | {key.lower(): value for key, value in (headers or {}).items()}
        responses: list[HttpResponse] = []

        def ask() -> None:
            zone = self._server.zones.get(name)
            if not (zone and serveRoute(zone, method, steps, query.encode(), sent, body, address, responses.append)):
                responses.append(HttpResponse("No route has that path.", status=404))

        self.loop.call_soon(ask)
        self.runUntil(lambda: bool(responses))
        return responses[0]

    def now(self) -> float:
        """The virtual time, in seconds since 1970. It starts on 14 November 2023."""
        return self.loop.now()

    def advance(self, seconds: float) -> None:
        """Lets time pass, and runs all that falls due. `asyncio.sleep` and `asyncio.timeout` follow this clock."""
        if seconds:
            self.beforeStep()
        self.loop.run(seconds)

    def tick(self, count: int = 1) -> None:
        """Lets time pass until each ticking room has run `count` more ticks. Raises `LookupError` if none is ticking.

        Where rooms tick at different rates, it counts by the slowest. `advance`, and a request that has to wait, run
        ticks too.
        """
        self.beforeStep()
        self.loop.run(0)
        if not (rooms := tickingRooms(self.registry)):
            raise LookupError("No room is ticking. One needs a tickRate, and a member who is not waited for.")
        self.loop.run(_WAIT_TIMEOUT + count / min(each.rates[0] for each in rooms.values()), afterTicks(rooms, count))

    def runUntil(self, condition: Callable[[], bool]) -> None:
        """Lets time pass until `condition()` holds. Raises `TimeoutError` after a virtual hour."""
        self.loop.run(_WAIT_TIMEOUT, condition)
        if not condition():
            raise TimeoutError("A virtual hour has passed, and it has not happened")

    def zone(self, name: str | None = None) -> Zone:
        """The zone of that name, or else the first."""
        return self._runningZone(name).public

    def extension(self, target: str | int | Room = "Room", zone: str | None = None) -> Any:
        """Gives a running extension, for a look at its `state`.

        `target` is a zone extension's key in the YAML, or a room, its name, its code or its id, such as
        `client.roomId`.
        """
        running = self._runningZone(zone)
        if not isinstance(target, Room) and target not in running.runners:
            unlisted = (each for each in running.public.rooms if target in (each.code, each.name))
            if (room := running.public.findRoom(target) or next(unlisted, None)) is None:
                known = [*running.runners, *(each.name for each in running.public.rooms)]
                raise LookupError(f"This zone has no extension or room {target!r}. {suggest(str(target), known)}")
            target = room
        assert not isinstance(target, int)
        runner = running.runnerOf(target)
        if isinstance(runner, RoomRunner) and runner.lifecycle.isAsleep:
            runner.enqueueUnanswered(NoInput())
            self.advance(0)
        return runner.extension

    def reload(self, subject: Subject | None = None, **options: Any) -> None:
        """Reloads as SIGHUP does, or moves to another subject. Raises the cause if the old code goes on serving."""
        subject, options = subject or self._subject, self._optionsFor(subject, options)
        report = self._complete(self._server.reload(partial(configOf, subject, options)))
        self._subject, self._options = subject, options
        if count := len(report.onOldCode):
            causes = self.takeErrors()
            raise ExtensionError(f"Rooms that stay on their old code: {count}") from next(iter(causes), None)

    def restart(
        self, subject: Subject | None = None, *, crash: bool = False, downtime: float = 0, **options: Any
    ) -> None:
        """Stops, or with `crash` is killed, and starts on the same store `downtime` seconds later.

        Every client has lost its connection, and can try `resume`.
        """
        loop = VirtualLoop(self.now() + downtime)
        survivor = self.store.copy(loop) if crash else None
        if crash:
            for client in self.clients:
                client.cut()
        self._stop()
        # What is still on its way would have come by the old clock.
        for client in self.clients:
            client.cut()
        self._subject, self._options = subject or self._subject, self._optionsFor(subject, options)
        self._start(loop, survivor or self.store.copy(loop))

    def _optionsFor(self, subject: Subject | None, options: dict[str, Any]) -> dict[str, Any]:
        return {**self._options, **options} if subject is None or isinstance(subject, type) else options

    @property
    def errors(self) -> list[BaseException]:
        """What handlers have raised, other than refusals."""
        return self.inspector.errors

    def takeErrors(self) -> list[BaseException]:
        """Marks the errors so far as expected, and returns them."""
        errors, self.inspector.errors = self.inspector.errors, []
        return errors

    def close(self) -> None:
        """Stops the server. Raises the first error of a handler that `takeErrors` has not taken."""
        self._stop()
        if errors := self.takeErrors():
            raise errors[0]

    def _stop(self) -> None:
        if not self.loop.is_closed():
            self._complete(self._server.stop())
            errors = self.takeErrors()
            for task in asyncio.all_tasks(self.loop):
                task.cancel()
            self.advance(0)
            self.inspector.errors = errors
            self.loop.close()
            self._server.config.loader.close()

    def _runningZone(self, name: str | None) -> RunningZone:
        zones = self._server.zones
        return next(iter(zones.values())) if name is None else zones[name]

    def _complete(self, work: Coroutine[Any, Any, Any]) -> Any:
        task = self.loop.create_task(work)
        self.runUntil(task.done)
        return task.result()

    def _loopFailed(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.errors.append(context.get("exception") or RuntimeError(context["message"]))
