"""The contracts of the seams. Each is verified when its implementation is loaded."""

from asyncio import Future
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, NamedTuple, Protocol

import attrs
from zope.interface import Attribute, Interface

from .core.messages.notices import Notice
from .core.model import User
from .core.refusal import Refusal
from .core.requests import InputCall, Request
from .core.world import World
from .core.zone import Zone


class IExtension(Interface):
    """Code that the server hosts. Subclass `ZoneExtension` or `RoomExtension` to implement it."""

    def start() -> Awaitable[None] | None:
        """Runs at each load of the code, before any handler. Opens what the extension owns."""

    def stop() -> Awaitable[None] | None:
        """Runs last, when the code is unloaded. Closes what `start` opened."""

    def migrate(old: dict[str, Any]) -> object:
        """Turns the state that code with another state class has left into the present one, or a dict of its fields."""


class IRoomExtension(IExtension):
    """An extension with one instance for each of its rooms."""

    def created() -> Awaitable[None] | None:
        """Runs once in a room's life, after the first `start`."""

    def view(user: User) -> object:
        """What `user` may see of the room. Changes nothing."""

    def isAwaited(user: User) -> bool:
        """Whether this player's `idleTimeout` is running. Changes nothing."""


@attrs.frozen
class Identity:
    """Somebody whom an authenticator vouches for. The same `id` always leads to the same account."""

    id: str = attrs.field(validator=attrs.validators.matches_re("(?s).+"))
    name: str = attrs.field(validator=attrs.validators.instance_of(str))
    role: Literal["user", "moderator", "admin"] | None = attrs.field(
        default=None, validator=attrs.validators.in_((None, "user", "moderator", "admin"))
    )
    """None keeps the role that the account has."""


class IAuthenticator(Interface):
    """Checks credentials that are not those of Reynard's own accounts."""

    def authenticate(
        nick: str, password: str | None, token: str | None
    ) -> Identity | Awaitable[Identity | None] | None:
        """None passes credentials of another kind on to the next. Raises `Refusal` for wrong ones of its own kind."""


class IProtocolPlugin(Interface):
    """What an entry point under `reynard.protocols` names. `reynard.protocols.ProtocolPlugin` implements it."""

    ports = Attribute("A `Port` for each key that it adds under `listen`.")
    paths = Attribute("For each path that it adds to the HTTP listener, a function from `ProtocolContext` to resource.")
    sections = Attribute("An attrs class for each top-level key that it adds to the YAML.")


class IWireProtocol(Interface):
    """Translates between one message's bytes and the core's requests and notices. It holds no rules."""

    isText = Attribute("Whether encoded messages are UTF-8 text.")

    def decode(message: bytes) -> tuple[int | None, Request | Refusal]:
        """The request's id, if it shows one, and the request or what is wrong with it. Never raises."""

    def decodeInput(message: bytes) -> InputCall:
        """A quicker `decode`, for one shape of message. Any other raises `ValueError` or `msgspec.DecodeError`."""

    def encode(notice: Notice) -> bytes:
        """The same bytes for every recipient."""


class ClientConnection(Protocol):
    """What an interpreter has of its connection. The transport frames the messages."""

    world: World

    @property
    def zone(self) -> Zone | None:
        """The zone of the latest login. Do not change it."""

    def send(self, message: bytes) -> None: ...

    def share(self, notice: Notice, encode: Callable[..., bytes], *args: Any) -> None:
        """Sends `encode(notice, *args)`, which is worked out once for all recipients."""

    def submit(self, id: int, request: Request, size: int) -> None:
        """Hands a request to the server. Must not be called from inside `tell`."""

    def close(self) -> None: ...


class IInterpreter(Interface):
    """A wire protocol that keeps state for each client. One is made for each `ClientConnection`."""

    def receive(message: bytes) -> int:
        """Gives its cost in bytes: its size once unpacked, and that of any list written in answer. Never raises."""

    def tell(notice: Notice) -> None:
        """Never raises."""


class Expiring(bytes):
    """A value whose key is absent from `seconds` after its commit, by the wall clock, unless it is written again."""

    seconds: float

    @classmethod
    def after(cls, seconds: float, value: bytes) -> "Expiring":
        expiring = cls(value)
        expiring.seconds = seconds
        return expiring


class Changes(NamedTuple):
    """Writes that were held back, by namespace and key."""

    expected: Mapping[tuple[str, str], int]
    writes: Mapping[tuple[str, str], tuple[bytes | None, int]]
    """Each with the version of an earlier commit that left the key alone. The key gets it, unless it has a later."""


class IStore(Interface):
    """Versioned bytes under keys, in namespaces. A method that fails raises `Refusal("storeUnavailable", ...)`.

    An entry point under `reynard.stores` names a class, which is called as `Store(url, loop, isVisitor=False)`. That
    checks the URL, or raises `StoreError`, and does not connect. A visitor works beside a server, and claims nothing.
    """

    def open() -> Awaitable[None]:
        """Creates or upgrades the schema, and claims the store for this server. Raises `StoreError`."""

    def close() -> Awaitable[None]:
        """Finishes the commits that have been asked for, and lets go."""

    def read(namespace: str, key: str) -> Awaitable[tuple[bytes, int] | None]:
        """The value and its version."""

    def scan(namespace: str, prefix: str, after: str | None, limit: int) -> Awaitable[list[tuple[str, bytes, int]]]:
        """Keys with their values and versions, in code point order."""

    def commit(
        namespace: str, expected: Mapping[str, int], writes: Mapping[str, bytes | None], also: Changes | None = None
    ) -> "Future[int]":
        """Applies all of `writes` (None deletes) or none, and gives their version once they would survive a crash.

        Fails with `Refusal("conflict", ...)` unless each key of `expected` has that version, where 0 means absent.
        Commits are queued when asked for, whether or not they are awaited, and apply in that order. A key never has
        the same version twice. `also` is checked and applied with the rest.

        A value may be `Expiring`. Once its time is up, every method takes the key for absent, and the store frees its
        space unasked.
        """


class IClusterStore(IStore):
    """A store that the nodes of a cluster share. Its class is also given `node`, an id that is never used again."""

    isEvicted = Attribute("Whether this node has found that it was evicted. All its commits are then refused.")

    def commitOwn(namespace: str, writes: Mapping[str, bytes | None]) -> "Future[int]":
        """As `commit`, for keys that no other node writes. Without writes, it shows that this node is alive."""

    def roll() -> Awaitable[dict[str, int]]:
        """The nodes that may write, each with a version that changes whenever it commits. `open` adds this one."""

    def evict(node: str, version: int | None) -> "Future[bool]":
        """Stops a node from ever writing again, unless it has committed since `version`. Gives whether it did so."""


class OptionalSection:
    """A YAML section that is off unless it is there. `true` turns it on with its defaults.

    Subclass it with attrs. The class's docstring, and the one after each field, go into the schema for editors.
    """

    __slots__ = ()


class IFeature(Interface):
    """What a zone can turn on in its YAML. `reynard.features.FeaturePlugin` implements it."""

    options = Attribute("The attrs class of its YAML section: a subclass of `OptionalSection`.")
    parts = Attribute("Subclasses of `Feature`. A zone that has the section runs one instance of each.")
    permanentParts = Attribute("Like `parts`, but they run with the feature off as well, and have no options.")
    needs = Attribute("The names of the features that must be on in the same zone.")

    def prepare(options: Any, planner: Any) -> Any:
        """Gives the options that its parts get. Here it can load the code that its section names."""
