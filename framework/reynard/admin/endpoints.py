"""What the API's routes have in common."""

import inspect
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from itertools import islice
from typing import Annotated, Any, TypeVar

import attrs
from msgspec import Meta

from ..app.server import Server
from ..core.names import foldName
from ..core.refusal import Refusal
from ..extension.routes import Route
from ..runtime.zone import RunningZone

Handler = TypeVar("Handler", bound=Callable[..., Any])
Thing = TypeVar("Thing")

Search = Annotated[str, Meta(max_length=200)]
Offset = Annotated[int, Meta(ge=0, le=10**12)]
Limit = Annotated[int, Meta(ge=1, le=500)]


@attrs.define
class Caller:
    address: str
    token: str = attrs.field(repr=False)
    name: str = ""
    """The admin's, once that is known."""
    details: dict[str, Any] = attrs.Factory(dict)
    """For the audit log."""
    outcome: str = "ok"
    """For the audit log, where a request is answered though not all of it was done."""


ClusterHandler = Callable[[Caller, dict[str, Any]], Awaitable[Any]]
"""Takes a route's place in a cluster, and gets its checked arguments."""


class Endpoint(Route):
    def __init__(self, function: Callable[..., Any], method: str, path: str, isPublic: bool) -> None:
        super().__init__(function, path, [method])
        self.name, self.isPublic = function.__name__, isPublic

    async def run(self, owner: object, caller: Caller, arguments: dict[str, Any]) -> Any:
        result = self.function(owner, caller, **arguments)
        return await result if inspect.isawaitable(result) else result


def endpoint(method: str, path: str, isPublic: bool = False) -> Callable[[Handler], Handler]:
    """Makes a method a route. Arguments are checked like a command's. All but a GET are audited by its name."""

    def mark(function: Handler) -> Handler:
        vars(function)["endpoint"] = Endpoint(function, method, path, isPublic)
        return function

    return mark


def endpointsOf(owners: Iterable[object]) -> list[tuple[object, Endpoint]]:
    return [
        (owner, vars(function)["endpoint"])
        for owner in owners
        for _, function in inspect.getmembers(type(owner), inspect.isfunction)
        if "endpoint" in vars(function)
    ]


def zoneNamed(server: Server, name: str) -> RunningZone:
    if name not in server.zones:
        raise Refusal("noSuchZone", "There is no zone of that name.")
    return server.zones[name]


def zonesNamed(server: Server, name: str | None) -> list[RunningZone]:
    return list(server.zones.values()) if name is None else [zoneNamed(server, name)]


def searchPage(
    zones: Iterable[RunningZone],
    indexOf: Callable[[RunningZone], Mapping[str, Thing]],
    exactOf: Callable[[Thing], str],
    search: str,
    offset: int,
    limit: int,
) -> tuple[list[tuple[RunningZone, Thing]], int]:
    """A page and the total of the things whose folded name contains `search`, or whose `exactOf` equals it."""
    part, exact = foldName(search), search.strip()

    def matching(byName: Mapping[str, Thing]) -> Collection[Thing]:
        if not part:
            return byName.values()
        return [thing for name, thing in byName.items() if part in name or exactOf(thing) == exact]

    groups = [(zone, matching(indexOf(zone))) for zone in zones]
    pairs = ((zone, thing) for zone, things in groups for thing in things)
    return list(islice(pairs, offset, offset + limit)), sum(len(things) for _, things in groups)
