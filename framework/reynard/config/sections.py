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
    settings: Unparsed = attrs.Factory(Unparsed)


@attrs.frozen(kw_only=True)
class RoomSection(RoomOptions):
    # Not a key: the code of such a room would differ on each node, and after each restart.
    isListed: bool = attrs.field(default=True, init=False)
    autoJoin: bool = False
    extension: ExtensionSection | None = None
    variables: dict[str, Any] = attrs.Factory(dict)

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
    rooms: dict[str, RoomSection] = attrs.Factory(dict)
    roomExtensions: dict[str, ExtensionSection] = attrs.Factory(dict)
    features: dict[str, ExtensionSection] = attrs.Factory(dict)
    """Those that are not installed. Each installed one has a key of its own, which `plugins.zoneSection` adds."""


@attrs.frozen
class UseSection:
    use: Unparsed


@attrs.frozen
class PluginsSection:
    """Plug-ins that are not installed under an entry point."""

    protocols: dict[str, UseSection] = attrs.Factory(dict)
    stores: dict[str, UseSection] = attrs.Factory(dict)
    """By URL scheme."""


@attrs.frozen
class FileSection:
    """The server's own keys. Protocols add theirs in a subclass: see `plugins.fileSection`."""

    listen: Any = None
    plugins: PluginsSection = attrs.Factory(PluginsSection)
    store: str | None = None
    cluster: ClusterOptions | None = None
    tls: TlsOptions | None = None
    origins: list[str] | None = None
    proxies: ProxyOptions = attrs.Factory(ProxyOptions)
    admin: AdminOptions | None = attrs.Factory(AdminOptions)
    metrics: MetricsOptions = attrs.Factory(MetricsOptions)
    log: LogOptions = attrs.Factory(LogOptions)
    drainTime: Annotated[float, Meta(ge=0, le=10**8)] = 0
    batchTime: Annotated[float, Meta(ge=0, le=0.02)] = 0
    limits: Limits = attrs.Factory(Limits)
    zones: dict[str, ZoneSection] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        if self.store == "":
            # An empty variable must not quietly start the server on another store.
            raise ValueError("this is empty. Give a URL, or null for the embedded store", ("store",))
        checkUrlPassword("store", self.store)
        checkOrigins(self.origins or (), "origins")
