import asyncio
import random
from collections.abc import Callable, Coroutine
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec

from ..config import configFromDict, loadConfig
from ..core.room import Room
from ..core.zone import Zone
from ..hosting.extension import RoomExtension, ZoneExtension
from ..hosting.hostedzone import HostedZone
from ..protocols.native import NativeProtocol
from ..server import Server
from .client import ScriptedClient
from .clock import VirtualLoop
from .inspector import StrictInspector

Subject = str | PathLike[str] | dict[str, Any] | type[RoomExtension[Any]] | type[ZoneExtension[Any]]

_EPOCH = 1_700_000_000.0
_PATIENCE = 3600


class MemoryServer:
    """The real core and hosting, without sockets or threads. The same seed gives the same run."""

    def __init__(self, subject: Subject, *, seed: int = 0, **options: Any) -> None:
        """`subject` is a YAML file, the same keys in a dict, or one extension class.

        A class gets a zone called `test`, and a room extension also an `autoJoin` room called `Room`. `options` are
        then `settings`, and that room's or that zone's other keys.
        """
        if isinstance(subject, type):
            subject = _configAround(subject, options)
        elif options:
            raise TypeError(f"{', '.join(options)}: options go with an extension class only")
        self._config = configFromDict(subject) if isinstance(subject, dict) else loadConfig(Path(subject))
        self._inspector = StrictInspector()
        self._protocol = NativeProtocol(msgspec.json, self._config.limits.maxNesting)
        self.loop = VirtualLoop(_EPOCH)
        self.loop.set_exception_handler(self._loopFailed)
        clock: Any = self.loop
        inThread = partial(self.loop.run_in_executor, None)
        self._server = Server(self._config, self.loop, clock, inThread, random.Random(seed).randbytes, self._inspector)
        self.reception = self._server.reception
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

    def connect(self) -> ScriptedClient:
        return ScriptedClient(self, self._protocol)

    def login(self, nick: str = "", zone: str | None = None, **credentials: str) -> ScriptedClient:
        client = self.connect()
        client.login(nick, zone, **credentials)
        return client

    def join(self, nick: str = "", zone: str | None = None) -> ScriptedClient:
        """A client that has logged in and sent `joinMe`."""
        client = self.login(nick, zone)
        client.joinMe()
        return client

    def now(self) -> float:
        return self.loop.now()

    def advance(self, seconds: float) -> None:
        """Lets time pass, and runs everything that falls due."""
        self.loop.run(seconds)

    def runUntil(self, condition: Callable[[], bool]) -> None:
        """Lets time pass until the condition holds. Fails if it doesn't within a virtual hour."""
        self.loop.run(_PATIENCE, condition)
        if not condition():
            raise TimeoutError("A virtual hour has passed, and it has not happened")

    def zone(self, name: str | None = None) -> Zone:
        """The zone of that name, or else the first."""
        return self._hosted(name).public

    def extension(self, target: str | int | Room = "Room", zone: str | None = None) -> Any:
        """The running instance of a zone's extension, or of a room's, for a look at its `state`."""
        hosted = self._hosted(zone)
        if not isinstance(target, Room) and target not in hosted.hosts:
            target = hosted.public.findRoom(target) or str(target)
        assert not isinstance(target, int)
        return hosted.hostOf(target).extension

    @property
    def errors(self) -> list[BaseException]:
        """What handlers have raised, other than refusals."""
        return self._inspector.errors

    def takeErrors(self) -> list[BaseException]:
        """Marks the errors so far as expected, and returns them."""
        errors, self._inspector.errors = self._inspector.errors, []
        return errors

    def close(self) -> None:
        """Stops the server. Raises the first error of a handler that `takeErrors` has not taken."""
        if not self.loop.is_closed():
            self._complete(self._server.stop())
            errors = self.takeErrors()
            for task in asyncio.all_tasks(self.loop):
                task.cancel()
            self.advance(0)
            self._inspector.errors = errors
            self.loop.close()
            self._config.loader.close()
        if errors := self.takeErrors():
            raise errors[0]

    def _hosted(self, name: str | None) -> HostedZone:
        zones = self._server.zones
        return next(iter(zones.values())) if name is None else zones[name]

    def _complete(self, work: Coroutine[Any, Any, Any]) -> Any:
        task = self.loop.create_task(work)
        self.runUntil(task.done)
        return task.result()

    def _loopFailed(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.errors.append(context.get("exception") or RuntimeError(context["message"]))


def _configAround(extension: type, options: dict[str, Any]) -> dict[str, Any]:
    use = {"use": extension, "settings": options.pop("settings", None)}
    if issubclass(extension, RoomExtension):
        return {"zones": {"test": {"rooms": {"Room": {"autoJoin": True, "extension": use, **options}}}}}
    return {"zones": {"test": {"extensions": {"main": use}, **options}}}
