"""The base class of features, and what the server gives them."""

import hashlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from ..core.data.values import isSame
from ..core.events import Event
from ..core.idle import IdleWatch
from ..core.logins import Logins
from ..core.messages.notices import CoreEvent
from ..core.model import Room, Session, User, deliver
from ..core.refusal import Refusal
from ..core.requests import Request, RoomRequest
from ..core.roles import Role
from ..core.roomoptions import Lifetime, RoomOptions
from ..core.rooms import Rooms
from ..core.world import World
from ..core.zone import Zone
from ..interfaces import IStore
from ..store.keyvalue import Entries, KeyValueStore
from .accounts.passwords import Passwords
from .nodes import Moves, OtherNodes, RemoteRooms, RemoteUsers

Options = TypeVar("Options")
Part = TypeVar("Part", bound="Feature[Any]")
Handler = TypeVar("Handler", bound=Callable[..., Any])

_MAX_RECORD_BYTES = 16 * 1024 * 1024


class SeatRequest(Request):
    """May move its user to another room, so it waits until their commands have been answered."""


class OwnerRequest(RoomRequest):
    """The room's owner may send it without being inside."""


class ServerServices(Protocol):
    """What the zones of a server have in common."""

    world: World
    store: IStore
    passwords: Passwords
    isStopping: bool

    def startTask(self, coroutine: Coroutine[Any, Any, Any]) -> Any: ...

    @property
    def zones(self) -> Mapping[str, "FeatureZone"]: ...


class FeatureSet:
    """The parts of features that are running in one zone. A check asks each of them, and the first refusal wins."""

    def __init__(self, zoneName: str) -> None:
        self._zoneName = zoneName
        self._running: dict[str, Feature[Any]] = {}
        self._sections: dict[str, str] = {}
        """The YAML section of each part, running or not."""
        self._blockers: list[Feature[Any]] = []
        """The parts that have a `hasBlocked` of their own. Matchmaking asks about every pair of players."""

    def __iter__(self) -> Iterator["Feature[Any]"]:
        # Of a copy, since a reload may change the parts while the caller waits.
        return iter(list(self._running.values()))

    def get(self, kind: type[Part]) -> Part | None:
        """None if that part is off."""
        return self._running.get(kind.name)  # type: ignore[return-value]

    def need(self, kind: type[Part]) -> Part:
        """For an extension, whose author or admin has made a mistake if the feature is off."""
        if (part := self.get(kind)) is None:
            section = self._sections.get(kind.name, kind.name)
            raise RuntimeError(f"Add the section `{section}` to the zone {self._zoneName!r} in the YAML")
        return part

    def checkEntry(self, key: str | None, role: Role, address: str) -> None:
        for feature in self:
            feature.checkEntry(key, role, address)

    def checkName(self, name: str) -> None:
        for feature in self:
            feature.checkName(name)

    def checkSpeech(self, user: User) -> None:
        for feature in self:
            feature.checkSpeech(user)

    def checkShown(self, user: User, value: Any) -> None:
        for feature in self:
            feature.checkShown(user, value)

    def hasBlocked(self, key: str, otherKey: str) -> bool:
        return any(feature.hasBlocked(key, otherKey) for feature in self._blockers)

    def hasBlockAmong(self, key: str, others: Iterable[User]) -> bool:
        """Whether that user has blocked one of the others, or the reverse, as far as this node knows."""
        return bool(self._blockers) and any(
            self.hasBlocked(key, other.key) or self.hasBlocked(other.key, key) for other in others
        )

    def filtered(self, value: Any) -> Any:
        """Text or plain data, after the word filter."""
        for feature in self:
            value = feature.filtered(value)
        return value

    def screened(self, user: User, value: Any) -> Any:
        """What a user shows to others, after the word filter. Refuses what they may not, such as text while muted."""
        self.checkShown(user, value)
        return self.filtered(value)

    def screenedChanges(self, user: User, changes: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]:
        """For variables and the like. Deleting one, or sending the value that it has, says nothing."""
        changed = {
            name: value for name, value in changes.items() if value is not None and not isSame(present.get(name), value)
        }
        return {**changes, **self.screened(user, changed)}


class FeatureZone(Protocol):
    """The zone that a feature serves."""

    name: str
    """As in the YAML."""
    public: Zone
    """The zone as extensions see it."""
    rooms: Rooms
    logins: Logins
    idle: IdleWatch
    otherNodes: OtherNodes
    """Calls the part on other nodes."""
    remoteUsers: RemoteUsers
    """Finds other nodes' users. On a single server it finds nobody."""
    remoteRooms: RemoteRooms
    """Finds other nodes' rooms, likewise."""
    moves: Moves
    """Sends a user to a room on another node, which a `Move` names."""

    @property
    def features(self) -> FeatureSet:
        """The parts that are running in the zone."""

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

    def openRoom(
        self,
        name: str,
        options: RoomOptions,
        plan: Any,
        owner: User | None = None,
        lifetime: Lifetime | None = None,
        expiresAfter: float | None = None,
    ) -> Room:
        """`plan` is the room's extension, as `planner.extension` has given it to the feature's `prepare`, or None."""

    def checkBacklog(self, room: Room) -> None:
        """Raises if the room's extension is overloaded."""

    def checkSeating(self, room: Room) -> None:
        """Raises if the room's extension cannot take a newcomer now."""

    def holdsMatch(self, room: Room) -> bool: ...

    def takeOver(self, user: User, session: Session) -> None: ...
    def checkAllowed(self, request: Request) -> None: ...

    def drained(self, session: Session) -> Awaitable[object]:
        """Done once the zone's extensions have handled the events of this session so far."""

    def vetJoin(self, user: User, room: Room, asSpectator: bool) -> Awaitable[None]:
        """Raises if a `joinRequest` handler refuses."""


class Feature(Generic[Options]):
    """A feature, or one of its parts, in one zone. The server calls the methods that do nothing here."""

    name: ClassVar[str]
    """No other part may have it."""
    zone: FeatureZone
    """The zone that it serves."""
    options: Options
    """Its section of the YAML. A reload replaces it."""

    def __init__(self, zone: FeatureZone, options: Options) -> None:
        self.zone = zone
        self.options = options
        self.world = zone.runtime.world

    async def load(self) -> None:
        """Reads what it needs from the store. Runs at the start, with restored users inside, and at each reload."""

    def close(self) -> None:
        """The feature is turned off, or the zone closes."""

    async def finish(self) -> None:
        """The zone's extensions have stopped. Waits for work that they have started."""

    def handleEvent(self, event: Event) -> None:
        """Gets the zone's notifications, in the middle of a room operation. It must not change rooms or seats."""

    async def prepareLogin(self, key: str) -> Callable[[User], None] | None:
        """Reads what it needs of an account that is logging in. What it gives is called as the user enters."""
        return None

    def holdsPlace(self, user: User) -> bool:
        """Whether a second login should go on as this user even if they are in no room."""
        return False

    def remind(self, user: User) -> None:
        """The user's client has lost track. Sends again what it should know."""

    def checkEntry(self, key: str | None, role: Role, address: str) -> None:
        """May refuse a login, a resume, a move to this node or an HTTP request, by raising `Refusal`.

        `key` is None for a newcomer without an account.
        """

    def checkRequest(self, user: User, request: Request) -> None:
        """May refuse any request of a user but a command."""

    def checkName(self, name: str) -> None:
        """May refuse a name that a client has chosen."""

    def checkSpeech(self, user: User) -> None:
        """May refuse anything by which a user gets another's attention."""

    def checkShown(self, user: User, value: Any) -> None:
        """May refuse plain data that a user shows to others."""

    def hasBlocked(self, key: str, otherKey: str) -> bool:
        """Whether that user gets no messages or invitations from the other, and is not matched with them.

        For a match across nodes any one node is asked, so every node must know the answer.
        """
        return False

    def filtered(self, value: Any) -> Any:
        """A client's text or plain data, as others may see it."""
        return value

    async def catchUp(self) -> None:
        """In a cluster, messages from other nodes may have been lost: reads what they would have said."""

    def packUser(self, user: User) -> Any:
        """In a cluster, a user is moving to another node. Gives plain data to take along, or None."""

    def unpackUser(self, user: User, data: Any) -> None:
        """The user has arrived with what `packUser` gave, and is about to be seated."""

    async def neverArrived(self, user: User) -> None:
        """In a cluster, a user who was moving between nodes is gone."""

    def records(self, name: str, store: Entries | None = None) -> KeyValueStore:
        """Its own keys in the store, apart from those of other zones."""
        return recordsIn(store or self.zone.runtime.store, f"{self.zone.name}:{name}")

    def findUser(self, name: str | int) -> User:
        return present(self.zone.public.findUser(name))

    def localUsers(self) -> Iterable[User]:
        """Those whom this node must tell of a change that is broadcast to all nodes."""
        return (*self.zone.public.users, *self.zone.remoteUsers.inTransit.values())

    def localUser(self, key: str) -> User | None:
        return self.zone.public.userByKey(key) or self.zone.remoteUsers.inTransit.get(key)

    async def locateUser(self, name: str | int) -> User:
        return present(await self.zone.locateUser(name))


def present(user: User | None) -> User:
    if user is None:
        raise Refusal("noSuchUser", "Nobody of that name is here.")
    return user


def answers(kind: type[Request]) -> Callable[[Handler], Handler]:
    """Makes a method `(user, request)` of a feature the handler of a client's request. It may be async.

    It returns the answer, or raises `Refusal`.
    """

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
    """Refuses anybody below that role."""
    if not user.hasRole(role):
        if role == "user":
            raise Refusal("notRegistered", "That needs an account.")
        raise Refusal("notAllowed", f"That needs the role {role}.")


def tell(user: User | None, name: str, data: Any) -> None:
    """Sends an event to the user's client."""
    if user is not None:
        deliver(CoreEvent(name, None, data), (user,))


def thoseWhoSee(user: User) -> Iterable[User]:
    """The user, and everybody who shares a room with them that is not a limbo room, once each."""
    return dict.fromkeys((user, *(other for room in user.rooms if not room.isLimbo for other in room.users)))
