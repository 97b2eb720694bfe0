"""Reads an extension class, and refuses one that could not work."""

import inspect
import math
import sys
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs
from zope.interface.exceptions import Invalid
from zope.interface.verify import verifyClass

from ..core.events import ROOM_EVENTS, ZONE_EVENTS, Event
from ..core.messages.packed import Packed
from ..durability.statecodec import StateCodec
from ..extension.common import Extension
from ..extension.errors import ExtensionError, explain, suggest
from ..extension.routes import Route
from ..extension.schedules import Schedule
from ..extension.signatures import Command, Method
from ..interfaces import IExtension, IRoomExtension
from ..matches.events import MATCH_EVENTS
from ..matches.handlers import METHODS, addHandlers
from ..matches.rules import MatchRules
from .misspellings import checkArity, checkExtensionMember, isBuiltIn, ownMembers
from .references import referenceTo

_FASTEST_TICKS = 120


@attrs.frozen
class NoSettings:
    pass


@attrs.frozen
class Job:
    function: Callable[..., Any]
    schedule: Schedule
    takesDay: bool


class ExtensionClassInfo:
    """What the server knows about one extension class."""

    def __init__(self, cls: type[Extension[Any]]) -> None:
        self.cls = cls
        self.isForRooms = bool(IRoomExtension.implementedBy(cls))
        self.reference = referenceTo(cls)
        self.isOutdated = False
        """Whether a reload has put another class in its place."""
        self.commands: dict[str, Command] = {}
        self.handlers: dict[type[Event], Callable[..., Any]] = {}
        self.tickInputs: set[str] = set()
        self.routes: list[Route] = []
        self.jobs: dict[str, Job] = {}
        self._methods: dict[str, Method] = {}
        culprit: Any = cls
        try:
            for name, member in ownMembers(cls).items():
                culprit = member if inspect.isfunction(member) else cls
                checkExtensionMember(cls, name, self.isForRooms)
            culprit = cls
            verifyClass(IRoomExtension if self.isForRooms else IExtension, cls)
            checkArity(cls, 0, "__init__ cannot take arguments; use settings and start")
            self.stateType = _stateType(cls)
            self.codec = StateCodec(self.stateType)
            self.codec.pack(self.stateType())
            self.settingsType = _settingsType(cls)
            self.webFolder = _webFolder(cls)
            self._readOptions()
            self._readTicks()
            self._readMatch()
            for name, culprit in inspect.getmembers_static(cls, inspect.isfunction):
                self._read(name, culprit)
            if self.match is not None:
                addHandlers(self.match, self.handlers)
            # A fixed step wins over a parameter.
            self.routes.sort(key=lambda route: [step.startswith("{") for step in route.steps])
        except (Invalid, TypeError, NameError, ExtensionError) as error:
            raise ExtensionError(f"{locate(culprit)}: {error}") from None
        except (Exception, SystemExit) as error:
            raise ExtensionError(f"{locate(culprit)}: {explain(error)}") from None

    def _readOptions(self) -> None:
        cls: Any = self.cls
        self.durable = bool(getattr(cls, "durable", False))
        self.saveInterval = _positive(cls, "saveInterval")
        self.patchRate = _positive(cls, "patchRate")
        self.hasView = self.isForRooms and not isBuiltIn(cls.view)
        self.layouts = _layouts(cls) if self.isForRooms else {}
        if isinstance(getattr(cls, "packed", None), Mapping) and not self.isForRooms:
            raise TypeError("only a room extension can have packed messages")
        if self.durable and not self.isForRooms:
            raise TypeError("only a room extension can be durable. A zone extension keeps lasting data in api.store")
        if self.saveInterval is not None and not self.durable:
            raise TypeError("saveInterval needs durable = True")
        if not (cls.storeName is None or (isinstance(cls.storeName, str) and 0 < len(cls.storeName) <= 100)):
            raise TypeError("storeName must be a string of 1 to 100 characters")
        for name in ("view", "isAwaited", "migrate") if self.isForRooms else ("migrate",):
            if inspect.iscoroutinefunction(getattr(cls, name)):
                raise TypeError(f"{name} cannot be async")

    def _readTicks(self) -> None:
        self.tickRate = _positive(self.cls, "tickRate") if self.isForRooms else None
        self.maxRewind = (_positive(self.cls, "maxRewind") if self.isForRooms else None) or 0.0
        if self.maxRewind > 1:
            raise TypeError(f"maxRewind is at most 1 second, not {self.maxRewind}")
        if self.tickRate is None:
            return
        if self.tickRate > _FASTEST_TICKS:
            raise TypeError(f"tickRate is at most {_FASTEST_TICKS} ticks a second, not {self.tickRate}")
        tick: Any = getattr(self.cls, "tick", None)
        if not inspect.isfunction(tick) or inspect.iscoroutinefunction(tick) or hasattr(tick, "reynardCommands"):
            raise TypeError("tickRate needs a method tick(self, dt), which is neither async nor a command")
        checkArity(tick, 2, "with tickRate, tick takes one argument, the seconds of a step")
        if self.durable and self.saveInterval is None:
            raise TypeError("a durable room with tickRate needs saveInterval, or every tick would wait for the disk")

    def _readMatch(self) -> None:
        declared = {name: each for name, each in ownMembers(self.cls).items() if isinstance(each, MatchRules)}
        if declared and not (self.isForRooms and list(declared) == ["match"]):
            raise TypeError("a Match goes in a room extension, as its class attribute match")
        self.match = declared.get("match")
        if self.match is not None:
            self._methods.update({name: Method(name, function) for name, function in METHODS.items()})

    def _read(self, name: str, function: Any) -> None:
        # An override stays a command or a handler without being decorated again.
        versions = [vars(base)[name] for base in self.cls.__mro__ if name in vars(base)]
        commands = next(filter(None, (getattr(each, "reynardCommands", ()) for each in versions)), ())
        for wireName in commands:
            if wireName in self.commands:
                raise TypeError(f"there is a command called {wireName!r} already")
            self.commands[wireName] = Command(function)
        if any(hasattr(each, "reynardTickInput") for each in versions):
            if self.tickRate is None or inspect.iscoroutinefunction(function):
                raise TypeError("a tick input is a plain def, in a room extension that has a tickRate")
            self.tickInputs.update(commands)
        for path, methods, role in next(filter(None, (getattr(each, "reynardRoutes", ()) for each in versions)), ()):
            self._addRoute(Route(function, path, methods, role))
        for when in next(filter(None, (getattr(each, "reynardJobs", ()) for each in versions)), ()):
            self._addJob(name, function, Schedule(*when))
        events = ROOM_EVENTS if self.isForRooms else ZONE_EVENTS
        if self.match is not None:
            events = events | MATCH_EVENTS
            if name in MATCH_EVENTS and inspect.iscoroutinefunction(function):
                raise TypeError(f"{name} cannot be async, since it runs inside another handler's turn")
        if any(hasattr(each, "reynardEvent") for each in versions):
            if name not in events:
                hint = "Only zone extensions get it." if name in ZONE_EVENTS else suggest(name, events)
                hint = "Declare match = Match(...) in a room extension." if name in MATCH_EVENTS else hint
                raise TypeError(f"this extension has no event called {name!r}. {hint}")
            checkArity(function, 2, "a handler takes one argument, the event")
            self.handlers[events[name]] = function
        elif name in events and not commands:
            raise TypeError("it is named after an event. Add @event, or rename it")

    def _addRoute(self, route: Route) -> None:
        if self.isForRooms:
            raise TypeError("only a zone extension can have routes")
        if any(each.steps == route.steps and set(each.methods) & set(route.methods) for each in self.routes):
            raise TypeError(f"there is a route for {'/'.join(route.steps)!r} already")
        self.routes.append(route)

    def _addJob(self, name: str, function: Callable[..., Any], schedule: Schedule) -> None:
        if self.isForRooms:
            raise TypeError("only a zone extension can have jobs. It reaches a room with api.call")
        if name in self.jobs:
            raise TypeError("a job has one schedule. For another, write a second method that calls this one")
        takesDay = len(inspect.signature(function).parameters) > 1
        checkArity(function, 1 + takesDay, "a job takes no argument, or one: the date that it runs for")
        self.jobs[name] = Job(function, schedule, takesDay)

    def method(self, name: str) -> Method:
        if name not in self._methods:
            # A private method is stored under the name of the class that defines it.
            spellings = [
                name,
                *(f"_{base.__name__.lstrip('_')}{name}" for base in self.cls.__mro__ if name[:2] == "__"),
            ]
            function = next(filter(None, (inspect.getattr_static(self.cls, each, None) for each in spellings)), None)
            if not inspect.isfunction(function):
                raise TypeError(f"{self.cls.__name__} has no method called {name!r}")
            self._methods[name] = Method(name, function)
        return self._methods[name]


def specOf(cls: object) -> ExtensionClassInfo:
    if not (isinstance(cls, type) and issubclass(cls, Extension)):
        raise ExtensionError(f"{getattr(cls, '__name__', cls)!r} is not a subclass of ZoneExtension or RoomExtension")
    # Kept on the class, so that it goes when the class does.
    if "reynardSpec" not in vars(cls):
        cls.reynardSpec = ExtensionClassInfo(cls)  # type: ignore[attr-defined]
    spec: ExtensionClassInfo = vars(cls)["reynardSpec"]
    return spec


def _layouts(cls: Any) -> dict[str, Packed]:
    given = cls.packed.items() if isinstance(cls.packed, Mapping) else [(None, None)]
    if not all(isinstance(name, str) and isinstance(layout, Packed) for name, layout in given):
        raise TypeError('packed gives layouts by name, as in {"position": Packed(1, x="float")}')
    if len({layout.type for layout in cls.packed.values()}) < len(cls.packed):
        raise TypeError("each packed message needs a type of its own")
    return dict(cls.packed)


def _positive(cls: type, name: str) -> float | None:
    value = getattr(cls, name, None)
    if value is not None and not (type(value) in (int, float) and 0 < value < math.inf):
        raise TypeError(f"{name} must be a number above zero, not {value!r}")
    return value


def _stateArgument(cls: Any) -> Any:
    """What `cls` puts in the brackets of `Extension[...]`, through any generic classes in between."""
    if cls is Extension:
        return vars(cls)["__parameters__"][0]
    bases = vars(cls).get("__orig_bases__", cls.__bases__)
    found = None
    for base in bases:
        origin = typing.get_origin(base) or base
        if found is None and isinstance(origin, type) and issubclass(origin, Extension):
            found = _stateArgument(origin)
            if isinstance(found, TypeVar):
                found = dict(zip(origin.__parameters__, typing.get_args(base), strict=False)).get(found)  # type: ignore[attr-defined]
    return found


def _stateType(cls: type) -> Any:
    kind = _stateArgument(cls)
    if kind is None or kind is type(None) or isinstance(kind, TypeVar):
        if next(base for base in cls.__mro__ if "state" in inspect.get_annotations(base)) is not Extension:
            raise TypeError("name the state's class in brackets, as in class Table(RoomExtension[Game])")
        return type(None)
    if not (isinstance(kind, type) and attrs.has(kind)):
        raise TypeError(f"the state must be an attrs class, not {kind!r}")
    checkArity(kind, 0, f"every field of {kind.__name__} needs a default")
    return kind


def _settingsType(cls: type) -> Any:
    owner = next(base for base in cls.__mro__ if "settings" in inspect.get_annotations(base))
    if hasattr(cls, "settings"):
        raise TypeError("settings is only annotated, as in `settings: Rules`. Put defaults in that class")
    if owner is Extension:
        return NoSettings
    kind = inspect.get_annotations(owner)["settings"]
    if isinstance(kind, str):
        kind = eval(kind, vars(sys.modules[owner.__module__]), dict(vars(owner)))
    if not (isinstance(kind, type) and attrs.has(kind)):
        raise TypeError(f"settings must be annotated with an attrs class, not {kind!r}")
    return kind


def _webFolder(cls: type[Extension[Any]]) -> Path | None:
    for base in cls.__mro__[: cls.__mro__.index(Extension)]:
        file = getattr(sys.modules.get(base.__module__), "__file__", None)
        declared = vars(base).get("web")
        if file and not isBuiltIn(base):
            folder = Path(file).parent / (declared or "web")
            if folder.is_dir():
                return folder
            if declared:
                raise TypeError(f"its web folder {folder} does not exist")
    return None


def locate(culprit: Any) -> str:
    try:
        file, line = inspect.getsourcefile(inspect.unwrap(culprit)), inspect.getsourcelines(culprit)[1]
    except (OSError, TypeError):
        return str(culprit.__qualname__)
    return f"{file}:{line}: {culprit.__qualname__}"
