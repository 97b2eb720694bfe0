"""What lies beyond this server, as a zone and its features see it.

Each class is an interface, and also the single server's answer to it: there are no other nodes. `reynard.cluster`
implements them with Redis.
"""

import inspect
import itertools
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, NoReturn, ParamSpec, Self, TypeVar

import attrs
import msgspec

from ..core.admission import Asker
from ..core.events import PrivateMessage
from ..core.listing import NOTHING, Found, RoomQuery
from ..core.messages.chat import Params
from ..core.messages.notices import CoreEvent
from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.roles import Role
from ..core.rooms import noSuchRoom

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])


def remote(name: str) -> Callable[[Function], Function]:
    """Lets other nodes call a method. `name` and the annotations are a wire format between two releases."""

    def mark(method: Function) -> Function:
        vars(method)["remoteName"] = name
        return method

    return mark


class UserSummary(msgspec.Struct):
    node: str
    id: int
    """0 for a name that is being claimed."""
    name: str = ""
    key: str = ""
    role: Role = "guest"
    address: str = ""
    isBot: bool = False

    @classmethod
    def of(cls, user: User, node: str) -> Self:
        return cls(node, user.id, user.name, user.key, user.role, user.session.address, user.isBot)


class OtherNodes:
    """Calls `@remote` methods. A call for this node itself runs at once, so one piece of code serves both cases."""

    id = ""
    """Of this node."""
    heartbeat = requestTimeout = 0.0

    def ready(self) -> list[str]:
        """The ids of the others that take users and rooms."""
        return []

    def nodeOf(self, thing: User | Room) -> str:
        """The id of the node that has the user or the room."""
        return self.id

    def numbers(self) -> Iterator[int]:
        """Rising numbers that no other node gives out."""
        return itertools.count(1)

    def serve(self, part: object) -> None:
        """Lets other nodes call its `@remote` methods."""

    def broadcast(self, method: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Calls it on every other node. The call is lost if Redis is down."""

    def tell(
        self, node: str, method: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """Like `broadcast`, for one node."""
        method(*args, **kwargs)

    async def ask(
        self, node: str, method: Callable[Arguments, Any], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Any:
        """Gives the method's result or raises its refusal. After `unavailable`, it may or may not have run."""
        return await result if inspect.isawaitable(result := method(*args, **kwargs)) else result

    async def findOrMake(
        self, name: str, find: Callable[[], Awaitable[Result | None]], make: Callable[[], Awaitable[Result]]
    ) -> Result:
        """Only one node at a time runs `make` under that name. The others try `find` meanwhile."""
        return await find() or await make()


class RemoteUsers:
    inTransit: Mapping[str, User] = {}
    """Proxies for the users who are on their way to this node, by key."""

    def changed(self, user: User) -> None:
        """Shows other nodes a user who has come to this one or left it, or has another role or session."""

    def isMovingAway(self, user: User) -> bool:
        """Whether they leave this node only to go on at another."""
        return False

    async def find(self, nameOrId: str | int) -> User | None:
        """Gives a proxy, who can be sent messages and disconnected."""
        return None

    async def elsewhere(self, keys: Sequence[str]) -> dict[str, UserSummary]:
        """Those of these user keys that are on other nodes, or on their way to one. Refuses while Redis is down."""
        return {}

    def proxyFor(self, summary: UserSummary) -> User:
        raise Refusal("noSuchUser", "Nobody of that name is here.")

    def tellByKey(self, key: str, name: str, data: Any) -> None:
        pass

    def announce(self, notice: CoreEvent, room: Room | None) -> None:
        """To the members of another node's room, or to everybody in the zone who is not here."""

    def forwardPrivate(self, message: PrivateMessage, params: Params) -> Awaitable[None] | None:
        """None if the recipient is here."""
        return None


class RemoteRooms:
    async def find(self, nameOrId: str | int, seeker: User | None = None) -> Room:
        """Gives a copy, or refuses. `seeker` finds no unlisted room to which they are an outsider."""
        raise noSuchRoom()

    async def findByCode(self, code: str) -> Room | None:
        """Refuses if it cannot tell."""
        return None

    def keepCodeUnique(self, room: Room) -> None:
        """Gives a new room another code, if it turns out that a room of another node has the same."""

    async def keptFor(self, user: User, after: int, limit: int) -> Found:
        """The rooms that keep a seat for the user. Refuses if some might be missing."""
        return NOTHING

    async def search(self, query: RoomQuery) -> Found:
        """Finds nothing while Redis is down."""
        return NOTHING

    async def addTo(self, local: list[Room], query: RoomQuery) -> list[Room]:
        """Completes the result of a search of this node's rooms."""
        return local

    async def publishNow(self, room: Room) -> None:
        """Returns once other nodes can find it."""

    def call(self, roomId: int, method: str, arguments: bytes) -> Awaitable[Any]:
        raise noSuchRoom()

    def checkOpening(self) -> None:
        """Refuses if new rooms should be made on another node."""


@attrs.frozen
class Move:
    """Where a user is to go, and which room they leave for it."""

    node: str
    roomId: int | None = None
    leaving: Room | None = None
    isAsked: bool = False
    """Whether the client's present request waits for it."""


class Moves:
    """Sends users to other nodes."""

    def isFreeToGo(self, user: User, leaving: Room | None) -> bool:
        return False

    async def toRoom(
        self,
        user: User,
        move: Move,
        asker: Asker,
        password: str | None = None,
        asSpectator: bool = False,
        displayName: str | None = None,
    ) -> dict[str, Any]:
        """Gives the room's description once a seat is held. The user moves when their request ends."""
        raise noSuchRoom()

    async def toHeldSeat(self, user: User, move: Move, hold: Callable[[], Awaitable[Result]]) -> Result:
        """Like `toRoom`, for a caller whose `hold` makes the other node call `holdSeat`."""
        raise noSuchRoom()

    async def holdSeat(
        self, user: User, room: Room, password: str | None, asSpectator: bool, asker: Asker
    ) -> dict[str, Any]:
        """Checks a proxy as a join does. Gives the room's description as it will be once the user is inside."""
        raise noSuchRoom()

    def redirect(self, user: User, node: str) -> NoReturn:
        """Ends the handler of the user's request, which then runs again on that node."""
        raise noSuchRoom()
