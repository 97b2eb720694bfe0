"""The base classes and decorators that extensions are written with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar, overload

from zope.interface import implementer

from ..core.messages.packed import Packed
from ..core.model import Room, User
from ..core.roles import Role
from ..interfaces import IRoomExtension
from .api import RoomApi, ZoneApi
from .common import Extension, State

Handler = TypeVar("Handler", bound=Callable[..., Any])


class ZoneExtension(Extension[State]):
    """Serves a whole zone. Its handlers run in order for each client, and side by side for different clients."""

    api: ZoneApi


@implementer(IRoomExtension)
class RoomExtension(Extension[State]):
    """Serves one room. Its handlers take turns, and `self.state` holds everything that they must remember."""

    durable: ClassVar[bool] = False
    """Whether the room survives a crash. Each change is then committed before anybody hears of it."""
    saveInterval: ClassVar[float | None] = None
    """Makes a durable room save at most this many seconds after a change, and not wait for that."""
    patchRate: ClassVar[float | None] = None
    """The most patches that a member is sent in a second."""
    tickRate: ClassVar[float | None] = None
    """How often the method `tick(dt)` is called in a second."""
    maxRewind: ClassVar[float] = 0.4
    """The most seconds that `api.seenBy` goes back."""
    packed: ClassVar[Mapping[str, Packed]] = {}
    """The messages and commands that travel as a few bytes, by name."""

    api: RoomApi
    room: Room

    def created(self) -> Awaitable[None] | None:
        """Runs once in a room's life, after the first `start`."""
        return None

    def view(self, user: User) -> Any:
        """What `user` may see of the room. Without this method, clients are sent no state."""

    def isAwaited(self, user: User) -> bool:
        """Whether the room's `idleTimeout` is running for this player, as when it is their move."""
        return True


@overload
def command(name: str, /) -> Callable[[Handler], Handler]: ...
@overload
def command(handler: Handler, /) -> Handler: ...
def command(handlerOrName: Any, /) -> Any:
    """Lets clients call a method. `@command("jme")` gives it another name on the wire."""

    def mark(handler: Any) -> Any:
        name = handlerOrName if isinstance(handlerOrName, str) else handler.__name__
        handler.reynardCommands = (*getattr(handler, "reynardCommands", ()), name)
        return handler

    return mark if isinstance(handlerOrName, str) else mark(handlerOrName)


def tickInput(handler: Handler, /) -> Handler:
    """Makes a method a command that runs at the start of a tick, once a tick for each user."""
    vars(handler)["reynardTickInput"] = True
    return command(handler)


def route(
    path: str, methods: Sequence[str] = ("GET",), *, login: bool = False, role: Role | None = None
) -> Callable[[Handler], Handler]:
    """Makes a method of a zone extension answer HTTP requests at `/ZONE/path`. `{name}` in it fills a parameter.

    With `login` or a `role`, the caller must send a token, and `request.caller` says who it is.
    """
    if not isinstance(path, str):
        raise TypeError('route takes a path, as in @route("scores")')
    least = "guest" if login and role is None else role

    def mark(handler: Handler) -> Handler:
        vars(handler)["reynardRoutes"] = (*getattr(handler, "reynardRoutes", ()), (path, methods, least))
        return handler

    return mark


def daily(at: str, *, timeZone: str = "UTC") -> Callable[[Handler], Handler]:
    """Makes a method of a zone extension a job that runs once a day, on one node, and once after downtime."""
    return _job(None, at, timeZone)


def weekly(weekday: str, at: str, *, timeZone: str = "UTC") -> Callable[[Handler], Handler]:
    """Like `daily`, for one day of the week, as in `@weekly("monday", "04:00")`."""
    return _job(str(weekday), at, timeZone)


def _job(weekday: str | None, at: str, timeZone: str) -> Callable[[Handler], Handler]:
    if callable(at):
        raise TypeError('a job takes a time, as in @daily("04:00")')

    def mark(handler: Handler) -> Handler:
        vars(handler)["reynardJobs"] = (*getattr(handler, "reynardJobs", ()), (weekday, at, timeZone))
        return handler

    return mark


def event(handler: Handler, /) -> Handler:
    """Makes a method the handler of the internal event that it is named after."""
    vars(handler)["reynardEvent"] = True
    return handler
