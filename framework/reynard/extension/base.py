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
    """Everything that the extension can do."""


@implementer(IRoomExtension)
class RoomExtension(Extension[State]):
    """Serves one room. Its handlers take turns, and `self.state` holds everything that they must remember."""

    durable: ClassVar[bool] = False
    """Whether the room survives a crash. Each change is then committed before anybody hears of it."""
    saveInterval: ClassVar[float | None] = None
    """Makes a durable room save at most this many seconds after a change, and at a clean stop.

    Its turns then don't wait for the store, and it plays on while the store fails. A turn that writes to the store, or
    reports a result for rating, is still saved at once.
    """
    patchRate: ClassVar[float | None] = None
    """The most patches that a member is sent in a second. Messages and answers don't wait for them."""
    tickRate: ClassVar[float | None] = None
    """How often the plain method `tick(dt)` is called in a second, up to 120. `dt` is always `1 / tickRate`."""
    maxRewind: ClassVar[float] = 0.4
    """The most seconds that `api.seenBy` goes back, whatever a client claims. At most 1."""
    packed: ClassVar[Mapping[str, Packed]] = {}
    """The messages and commands that travel as a few bytes, by name."""

    api: RoomApi
    """Everything that the extension can do."""
    room: Room
    """The room that this instance serves."""

    def created(self) -> Awaitable[None] | None:
        """Runs once in a room's life, after the first `start`. Set up the state here.

        A durable room is saved once this has returned, and whoever joins hears of it only then.
        """
        return None

    def view(self, user: User) -> Any:
        """Returns what `user` may see of the room. Without this method, clients are sent no state.

        It is a plain `def` that changes nothing. If it raises, the error is logged and that user keeps their last view.
        """

    def isAwaited(self, user: User) -> bool:
        """Whether the room's `idleTimeout` is running for this player, as when it is their move."""
        return True


@overload
def command(name: str, /) -> Callable[[Handler], Handler]: ...
@overload
def command(handler: Handler, /) -> Handler: ...
def command(handlerOrName: Any, /) -> Any:
    """Lets clients call a method. `@command("jme")` gives it another name on the wire.

    The method takes the calling `User`, and then the client's arguments, which are checked against their annotations.
    What it returns is the answer. An `int` also takes `1.0`, and a parameter without an annotation takes any value. One
    with a default is optional; the default cannot be a list, a set or a dict that holds anything.
    """

    def mark(handler: Any) -> Any:
        name = handlerOrName if isinstance(handlerOrName, str) else handler.__name__
        handler.reynardCommands = (*getattr(handler, "reynardCommands", ()), name)
        return handler

    return mark if isinstance(handlerOrName, str) else mark(handlerOrName)


def tickInput(handler: Handler, /) -> Handler:
    """Makes a method a command that runs at the start of a tick, once a tick for each user.

    After a gap, two of a user's inputs are applied in a tick, until up to a quarter of a second has been made good. At
    most half a second of inputs waits: the oldest are dropped past that, or if some have waited for a whole second. An
    input that takes over 8 kB of memory is refused with `tooLarge`.

    While eight or more users are sending inputs, at 20 ticks a second or more, their sockets are read once a tick, just
    before it. That costs their inputs no time, and their other requests up to one tick.
    """
    vars(handler)["reynardTickInput"] = True
    return command(handler)


def route(
    path: str, methods: Sequence[str] = ("GET",), *, login: bool = False, role: Role | None = None
) -> Callable[[Handler], Handler]:
    """Makes a method of a zone extension answer HTTP requests at `/ZONE/path`, ahead of any web file.

    The method takes an `HttpRequest`, and then parameters that are checked like a command's. They come from the
    `{name}` steps of the path, a JSON or form body, and the query, in that order of precedence. Unknown ones are
    ignored, and a `list` takes a repeated one. A step never holds a slash, and is never `..`. A `GET` route answers
    `HEAD` too.

    It returns a `str` for plain text, `bytes`, None for status 204, other data for JSON, or an `HttpResponse`. A
    `Refusal` becomes `{"error": {"code": ..., "message": ...}}` with status 400, or else 403 for `notAllowed` and
    `banned`, 404 for a code that starts with `noSuch`, 409 for `conflict`, 429 for `tooManyRequests`, and 503 for
    `busy`, `storeUnavailable` and `unavailable`. Any other exception is an `internalError` with 500. A banned address
    gets 403, and one past `maxRoutesPerSecond` gets 429.

    With `login` or a `role`, the caller must send a token, and `request.caller` says who it is. `role` is the least
    that will do: `user` for any account, `moderator` or `admin`. Without a valid token the answer is 401, with
    `notLoggedIn` or `badToken`. Too low a role and a banned caller get 403. While the node of a session does not
    answer, its token gets 503.
    """
    if not isinstance(path, str):
        raise TypeError('route takes a path, as in @route("scores")')
    least = "guest" if login and role is None else role

    def mark(handler: Handler) -> Handler:
        vars(handler)["reynardRoutes"] = (*getattr(handler, "reynardRoutes", ()), (path, methods, least))
        return handler

    return mark


def daily(at: str, *, timeZone: str = "UTC") -> Callable[[Handler], Handler]:
    """Makes a method of a zone extension a job that runs once a day, on one node, and once after downtime.

    `at` is `HH:MM` on a 24-hour clock, and `timeZone` an IANA name. The method may take one argument: the date that it
    runs for, in that time zone. The job is known by the method's name and its extension's key in the YAML. After
    downtime it runs after `serverReady`.

    - If daylight saving skips its time, it runs as much later as the clocks have moved: 02:30 becomes 03:30. A time
      that comes twice means the first.
    - If the system's clock is set forward past its time, it runs once, within a minute.
    - If the clock is set back, it does not run again for a date. After a step of over 14 days it counts as new.
    - If its schedule changes, it still runs once for each date, or each week from Monday. If today's run is yet to come
      and the new time has passed, it runs at once.
    """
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
    """Makes a method the handler of the event that it is named after: `userJoin` takes a `UserJoin`."""
    vars(handler)["reynardEvent"] = True
    return handler
