"""The base class of features, and what the server gives them."""

import hashlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from typing import Any, ClassVar, Generic, Protocol, TypeVar, overload

from ..core.events import Event
from ..core.logins import Logins
from ..core.messages.notices import CoreEvent
from ..core.model import Room, Session, User, deliver
from ..core.refusal import Refusal
from ..core.requests import Request
from ..core.roles import Role
from ..core.rooms import Rooms
from ..core.world import World
from ..core.zone import Zone
from ..interfaces import IStore
from ..store.keyvalue import Entries, KeyValueStore
from .accounts.passwords import Passwords
from .nodes import OtherNodes

Options = TypeVar("Options")
Part = TypeVar("Part", bound="Feature[Any]")
Handler = TypeVar("Handler", bound=Callable[..., Any])

_MAX_RECORD_BYTES = 16 * 1024 * 1024


class ServerServices(Protocol):
    """What the zones of a server have in common."""

    world: World
    store: IStore
    passwords: Passwords
    isStopping: bool

    def startTask(self, coroutine: Coroutine[Any, Any, Any]) -> Any: ...

    def everyZone(self) -> Iterable["FeatureZone"]: ...


class OtherFeatures(Protocol):
    """What a feature may ask of the others in its zone."""

    def __getattr__(self, name: str) -> Any:
        """The part of that name, or None if it is off."""

    def get(self, kind: type[Part]) -> Part | None: ...

    @overload
    def need(self, part: type[Part]) -> Part: ...
    @overload
    def need(self, part: str) -> Any: ...

    def checkName(self, name: str) -> None: ...

    def checkSpeech(self, user: User) -> None: ...

    def filtered(self, value: Any) -> Any: ...

    def screened(self, user: User, value: Any) -> Any: ...

    def screenedChanges(self, user: User, changes: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]: ...


class FeatureZone(Protocol):
    """The zone that a feature serves."""

    name: str
    public: Zone
    rooms: Rooms
    logins: Logins
    otherNodes: OtherNodes

    @property
    def features(self) -> OtherFeatures: ...

    @property
    def runtime(self) -> ServerServices: ...

    def publish(self, event: Event) -> None: ...

    async def locateUser(self, nameOrId: str | int) -> User | None:
        """On any node. One of another node is a proxy, who can be told things and disconnected."""

    async def locateRoom(self, nameOrId: str | int) -> Room:
        """On any node."""

    def tellByKey(self, key: str, name: str, data: Any) -> None: ...

    def announce(self, notice: CoreEvent, room: Room | None = None) -> None:
        """To a room, or to the zone on every node."""

    def openGame(self, game: str, name: str) -> Room:
        """Makes a room for one of `matchmaking.games`."""

    def checkSeating(self, room: Room) -> None:
        """Raises if the room's extension cannot take a newcomer now."""

    def holdsMatch(self, room: Room) -> bool: ...

    def takeOver(self, user: User, session: Session) -> None: ...

    def isResponsive(self, room: Room) -> bool:
        """Whether the room's extension could take a move now."""

    def drained(self, session: Session) -> Awaitable[object]:
        """Done once the zone's extensions have handled the events of this session so far."""

    def vetJoin(self, user: User, room: Room, asSpectator: bool) -> Awaitable[None]:
        """Raises if a `joinRequest` handler refuses."""


class Feature(Generic[Options]):
    """A feature, or one of its parts, in one zone. The server calls the methods that do nothing here."""

    name: ClassVar[str]
    """Under which others find it, as in `zone.features.friends`."""

    def __init__(self, zone: FeatureZone, options: Options) -> None:
        self.zone = zone
        self.options = options
        self.world = zone.runtime.world

    async def load(self) -> None:
        """Reads what it needs from the store. Runs at the start, with restored users inside, and at each reload."""

    def close(self) -> None:
        """The feature is turned off, or the zone closes."""

    def handleEvent(self, event: Event) -> None:
        """Runs in the middle of a room operation, so it must not start another."""

    def checkName(self, name: str) -> None:
        """May refuse a name that a client has chosen."""

    def checkSpeech(self, user: User) -> None:
        """May refuse anything by which a user gets another's attention."""

    def checkShown(self, user: User, value: Any) -> None:
        """May refuse plain data that a user shows to others."""

    def filtered(self, value: Any) -> Any:
        """A client's text or plain data, as others may see it."""
        return value

    async def catchUp(self) -> None:
        """In a cluster, messages from other nodes may have been lost: reads what they would have said."""

    async def neverArrived(self, user: User) -> None:
        """In a cluster, a user who was moving between nodes is gone."""

    def records(self, name: str, store: Entries | None = None) -> KeyValueStore:
        """Its own keys in the store, apart from those of other zones."""
        return recordsIn(store or self.zone.runtime.store, f"{self.zone.name}:{name}")

    def findUser(self, name: str | int) -> User:
        return present(self.zone.public.findUser(name))

    def localUsers(self) -> Iterable[User]:
        """Those whom this node must tell of a change that is broadcast to all nodes."""
        return (*self.zone.public.users, *self.zone.otherNodes.usersInTransit().values())

    def localUser(self, key: str) -> User | None:
        return self.zone.public.userByKey(key) or self.zone.otherNodes.usersInTransit().get(key)

    async def locateUser(self, name: str | int) -> User:
        return present(await self.zone.locateUser(name))


def present(user: User | None) -> User:
    if user is None:
        raise Refusal("noSuchUser", "Nobody of that name is here.")
    return user


def answers(kind: type[Request]) -> Callable[[Handler], Handler]:
    """Makes a method `(user, request)` of a feature the handler of a client's request. It may be async."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["answers"] = kind
        return handler

    return mark


def recordsIn(store: Entries, namespace: str) -> KeyValueStore:
    """An extension's namespace holds a slash after the zone's name, so it cannot be one with a colon there."""
    return KeyValueStore(store, namespace, _MAX_RECORD_BYTES)


def keyPart(text: str) -> str:
    """Any text as one step of a store key."""
    isPlain = len(text) <= 64 and "/" not in text and not text.startswith("#")
    return text if isPlain else "#" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def requireRole(user: User, role: Role) -> None:
    if not user.hasRole(role):
        if role == "user":
            raise Refusal("notRegistered", "That needs an account.")
        raise Refusal("notAllowed", f"That needs the role {role}.")


def tell(user: User | None, name: str, data: Any) -> None:
    if user is not None:
        deliver(CoreEvent(name, None, data), (user,))
