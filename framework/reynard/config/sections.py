"""The keys of the YAML file."""

from functools import cache
from types import GenericAlias
from typing import Annotated, Any, TypeVar

import attrs
from msgspec import Meta

from ..core.limits.options import Limits
from ..core.limits.origins import checkOrigins
from ..core.roomoptions import RoomOptions
from ..features.plugins import installedFeatures
from ..loading.plans import ZoneOptions
from ..loading.settings import Unparsed
from ..plugins import PluginError
from ..transports.proxies import ProxyOptions
from ..transports.tls import TlsOptions
from .cluster import ClusterOptions
from .document import ConfigError
from .operations import AdminOptions, LogOptions, MetricsOptions
from .secrets import checkSecret, checkUrlPassword

Section = TypeVar("Section")


@attrs.frozen
class ExtensionSection:
    use: Unparsed
    settings: Unparsed = attrs.Factory(Unparsed)


@attrs.frozen(kw_only=True)
class RoomSection(RoomOptions):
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
    """Those that are not installed. Each installed one has a key of its own, which `zoneSection` adds."""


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
    batchTime: Annotated[float, Meta(ge=0, le=0.02)] = 0.002
    limits: Limits = attrs.Factory(Limits)
    zones: dict[str, ZoneSection] = attrs.Factory(dict)

    def __attrs_post_init__(self) -> None:
        if self.store == "":
            # An empty variable must not quietly start the server on another store.
            raise ValueError("this is empty. Give a URL, or null for the embedded store", ("store",))
        checkUrlPassword("store", self.store)
        checkOrigins(self.origins or (), "origins")


@cache
def zoneSection() -> type[ZoneSection]:
    """With a key for each installed feature. It is made late, since features import this module."""
    try:
        plugins = installedFeatures()
    except PluginError as error:
        raise ConfigError(str(error)) from None
    for name in plugins.keys() & attrs.fields_dict(ZoneSection).keys():
        raise ConfigError(f"The feature {name!r} cannot be used: a zone has a key of that name already")
    fields = {name: attrs.field(default=None) for name in plugins}
    return _extended(ZoneSection, fields, {name: plugin.options | None for name, plugin in plugins.items()})


@cache
def fileSectionWithFeatures() -> type[FileSection]:
    """With zones of the class that `zoneSection` gives."""
    zones = GenericAlias(dict, (str, zoneSection()))
    return _extended(FileSection, {"zones": attrs.field(factory=dict)}, {"zones": zones})


def _extended(base: type[Section], fields: dict[str, Any], types: dict[str, Any]) -> type[Section]:
    return attrs.frozen(kw_only=True)(type(base.__name__, (base,), {**fields, "__annotations__": types}))
