"""The keys of the YAML file."""

from typing import Annotated, Any

import attrs
from msgspec import Meta

from ..core.limits.options import Limits
from ..core.limits.origins import checkOrigins
from ..core.roomoptions import RoomOptions
from ..loading.plans import ZoneOptions
from ..loading.settings import Unparsed
from ..transports.certificates import TlsOptions
from ..transports.proxies import ProxyOptions
from .cluster import ClusterOptions
from .operations import AdminOptions, LogOptions, MetricsOptions
from .secrets import checkSecret, checkUrlPassword


@attrs.frozen
class ExtensionSection:
    use: Unparsed
    """The class, as in game.py:Lobby, or the name of an installed one."""
    settings: Unparsed = attrs.Factory(Unparsed)
    """Values for its settings class."""


@attrs.frozen(kw_only=True)
class RoomSection(RoomOptions):
    # Not a key: the code of such a room would differ on each node, and after each restart.
    isListed: bool = attrs.field(default=True, init=False)
    autoJoin: bool = False
    """Whether `joinMe` leads here, if no extension handles it."""
    extension: ExtensionSection | None = None
    """The room extension that runs it."""
    variables: dict[str, Any] = attrs.Factory(dict)
    """Its variables, by name. Write `{value: ..., isPrivate: false}` for one that clients may change."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        checkSecret("password", self.password)


@attrs.frozen
class VariableSection:
    value: Any
    isPrivate: bool = True


@attrs.frozen(kw_only=True)
class ZoneSection(ZoneOptions):
    extensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    """Zone extensions, by a name of your choice. They are consulted in this order."""
    rooms: dict[str, RoomSection] = attrs.Factory(dict)
    """Rooms that exist from the start, by name. They stay when they are empty."""
    roomExtensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    """The room extensions that a client's `createRoom` may ask for, by a name of your choice."""
    features: dict[str, ExtensionSection] = attrs.Factory(dict)
    """Features of your own that are not installed, by name. Each installed one has a key of its own."""


@attrs.frozen
class UseSection:
    use: Unparsed
    """The plug-in, as in module:name."""


@attrs.frozen
class PluginsSection:
    """Plug-ins that are not installed under an entry point."""

    protocols: dict[str, UseSection] = attrs.Factory(dict)
    """Wire protocols, by name."""
    stores: dict[str, UseSection] = attrs.Factory(dict)
    """Stores, by URL scheme."""


@attrs.frozen
class FileSection:
    """The server's own keys. Protocols add theirs in a subclass: see `plugins.fileSection`."""

    listen: Any = None
    """Where the server listens. Each address is a port on loopback, HOST:PORT, or a Twisted endpoint string."""
    plugins: PluginsSection = attrs.Factory(PluginsSection)
    """Protocols and stores that are not installed as packages."""
    store: str | None = None
    """The URL of the store. Without it, SQLite in the data folder."""
    cluster: ClusterOptions | None = None
    """Makes the server one node of a cluster."""
    tls: TlsOptions | None = None
    """The certificate with which listeners speak TLS."""
    origins: list[str] | None = None
    """The origins of other sites whose pages may connect, such as https://example.com, or "*" for all. Without the key,
    any page may."""
    proxies: ProxyOptions = attrs.Factory(ProxyOptions)
    """The proxies that are trusted to give a client's address."""
    admin: AdminOptions | None = attrs.Factory(AdminOptions)
    """The admin console. `false` turns it off."""
    metrics: MetricsOptions = attrs.Factory(MetricsOptions)
    """Who may read /metrics."""
    log: LogOptions = attrs.Factory(LogOptions)
    """The server's log, which goes to standard error."""
    drainTime: Annotated[float, Meta(ge=0, le=10**8)] = 0
    """Seconds for which a stopping server serves on while /readyz fails, so that a load balancer can notice."""
    batchTime: Annotated[float, Meta(ge=0, le=0.02)] = 0
    """Seconds for which a busy server lets messages collect before it reads them. With 0, it reads each at once."""
    limits: Limits = attrs.Factory(Limits)
    """Bounds on what clients and extensions may use. They hold for the whole server, or for each node of a cluster."""
    zones: dict[str, ZoneSection] = attrs.Factory(dict)
    """The applications of this server, by name. Each has its keys here, or the path of a YAML file that holds them."""

    def __attrs_post_init__(self) -> None:
        if self.store == "":
            # An empty variable must not quietly start the server on another store.
            raise ValueError("this is empty. Give a URL, or null for the embedded store", ("store",))
        checkUrlPassword("store", self.store)
        checkOrigins(self.origins or (), "origins")
