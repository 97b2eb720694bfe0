"""What makes an extension run: a command, an event, a timer, a call, a hook or an HTTP request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Protocol

import attrs
import msgspec

from ..core.data.outgoing import sendable
from ..core.data.parts import SCALARS
from ..core.data.values import copyData
from ..core.events import ClientRequest, Event, JoinRequest, PublicMessage
from ..core.limits.options import Limits
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..extension.common import Extension
from ..extension.routes import HttpRequest, HttpResponse, Route, asResponse
from ..loading.classinfo import ExtensionClassInfo
from .timers import Timer, Timers

Done = Callable[[Any, Refusal | None], object]
"""Called with a handler's result, or with the refusal in its place."""


class LoadedExtension(Protocol):
    """An extension's instance, its class's description, and its room if it has one."""

    extension: Extension[Any]
    spec: ExtensionClassInfo

    @property
    def room(self) -> Room | None: ...


class InputTarget(LoadedExtension, Protocol):
    timers: Timers

    def now(self) -> float: ...

    def checkInside(self, user: User, room: Room) -> None: ...

    def applyInputs(self, commands: "list[CommandInput]") -> None: ...


class Input:
    __slots__ = ()

    hasAnswer: ClassVar[bool] = False
    """Whether somebody wants what the handler returns."""

    @property
    def isRefusable(self) -> bool:
        """Whether somebody waits, and can be told that it failed. Other inputs stand even if the store is down."""
        return self.hasAnswer

    @property
    def name(self) -> str:
        raise NotImplementedError

    def labelIn(self, runner: InputTarget) -> str:
        """The name under which it is timed. Never a client's own text, so that metrics have few labels."""
        return self.name

    def invoke(self, runner: InputTarget) -> Any:
        raise NotImplementedError

    def answerFrom(self, result: Any, limits: Limits) -> Any:
        return None

    def again(self) -> "Input":
        """The input with which a turn that was undone runs again."""
        return self


class Caller(Protocol):
    def roomAnswered(self, command: "CommandInput", result: Any, refusal: Refusal | None) -> None: ...


# A Struct, since making one runs no Python.
class CommandInput(msgspec.Struct, Input, eq=False):
    user: User
    command: str
    arguments: Any
    requestId: int | None = None
    caller: Caller | None = None
    size: int = 0
    """What the caller has counted for it."""
    number: int | None = None
    seenAt: float | None = None

    hasAnswer = True

    @property
    def name(self) -> str:
        return self.command

    def labelIn(self, runner: InputTarget) -> str:
        return self.command

    def invoke(self, runner: InputTarget) -> Any:
        room, spec, arguments = runner.room, runner.spec, self.arguments
        if room is not None and room not in self.user.rooms:
            runner.checkInside(self.user, room)
        if (command := spec.commands.get(self.command)) is None:
            raise Refusal("unknownCommand", f"There is no longer a command called {self.command!r}.")
        # The turn of a durable room may run again, and a handler may change what it is given.
        if spec.durable and not (type(arguments) is dict and SCALARS.issuperset(map(type, arguments.values()))):
            arguments = copyData(arguments)
        return command.call(runner.extension, self.user, arguments)

    def answerFrom(self, result: Any, limits: Limits) -> Any:
        return None if result is None else sendable(result, "The answer", limits)

    def answer(self, result: Any, refusal: Refusal | None) -> None:
        assert self.caller is not None
        self.caller.roomAnswered(self, result, refusal)


@attrs.frozen
class TickInput(Input):
    commands: list[CommandInput]
    """The inputs that are applied first."""
    shownTime: float | None
    """The time for the views that follow it. None if none do."""

    @property
    def name(self) -> str:
        return "tick"

    def invoke(self, runner: InputTarget) -> Any:
        # A reload may have come in between.
        if (rate := runner.spec.tickRate) is not None:
            runner.applyInputs(self.commands)
            extension: Any = runner.extension
            extension.tick(1 / rate)


@attrs.frozen
class EventInput(Input):
    event: Event
    _text: str | None = attrs.Factory(lambda self: getattr(self.event, "text", None), takes_self=True)

    def again(self) -> Input:
        if isinstance(self.event, PublicMessage) and self._text is not None:
            self.event.text = self._text
        return self

    @property
    def isRefusable(self) -> bool:
        return isinstance(self.event, ClientRequest | JoinRequest | PublicMessage)

    @property
    def name(self) -> str:
        kind = type(self.event).__name__
        return kind[0].lower() + kind[1:]

    def invoke(self, runner: InputTarget) -> Any:
        handler = runner.spec.handlers.get(type(self.event))
        return handler(runner.extension, self.event) if handler else None


@attrs.frozen
class MethodInput(Input):
    """A call of the `then` or `failed` method of `api.spawn`."""

    method: str
    arguments: bytes

    @property
    def name(self) -> str:
        return self.method

    def invoke(self, runner: InputTarget) -> Any:
        if runner.room is not None and runner.room.isDestroyed:
            raise Refusal("noSuchRoom", f"There is no room called {runner.room.name}.")
        method = runner.spec.method(self.method)
        return method.function(runner.extension, *method.unpack(self.arguments))


@attrs.frozen
class CallInput(MethodInput):
    """A call from another extension."""

    fromRoom: Room | None = None

    hasAnswer = True

    def answerFrom(self, result: Any, limits: Limits) -> Any:
        return copyData(result)


@attrs.frozen
class TimerInput(Input):
    timer: Timer
    isRepeat: bool = False

    def again(self) -> Input:
        return TimerInput(self.timer, isRepeat=True)

    @property
    def name(self) -> str:
        return self.timer.method

    def invoke(self, runner: InputTarget) -> Any:
        if self.isRepeat:
            runner.timers.beginChain(self.timer)
        elif not runner.timers.take(self.timer, runner.now()):
            return None
        method = runner.spec.method(self.timer.method)
        return method.function(runner.extension, *method.unpack(self.timer.arguments))


@attrs.frozen
class HookInput(Input):
    hook: str

    @property
    def name(self) -> str:
        return self.hook

    def invoke(self, runner: InputTarget) -> Any:
        return getattr(runner.extension, self.hook)()


@attrs.frozen
class NoInput(Input):
    """A turn without a handler, after which a room is saved and shown as after any other."""

    @property
    def name(self) -> str:
        return "saving"

    def invoke(self, runner: InputTarget) -> Any:
        return None


@attrs.frozen
class RouteInput(Input):
    request: HttpRequest
    steps: Sequence[str]
    textual: Mapping[str, list[str]]
    """The values of the query and of a form."""
    typed: Mapping[str, Any]
    """Those of a JSON body."""

    hasAnswer = True

    @property
    def name(self) -> str:
        return f"{self.request.method} {self.request.path[:100]!r}"

    def _routeIn(self, runner: InputTarget) -> Route | None:
        """Found only when it runs, since a reload may have come in between."""
        routes = (route for route in runner.spec.routes if self.request.method in route.methods)
        return next((route for route in routes if route.match(self.steps) is not None), None)

    def labelIn(self, runner: InputTarget) -> str:
        return route.function.__name__ if (route := self._routeIn(runner)) else "route"

    def invoke(self, runner: InputTarget) -> Any:
        if (route := self._routeIn(runner)) is None:
            raise Refusal("noSuchRoute", "There is nothing here any more.")
        route.checkCaller(self.request)
        inPath = route.match(self.steps) or {}
        request = attrs.evolve(self.request, params={**self.request.params, **inPath})
        return route.function(runner.extension, request, **route.parse(inPath, self.textual, self.typed))

    def answerFrom(self, result: Any, limits: Limits) -> HttpResponse:
        return asResponse(result)
