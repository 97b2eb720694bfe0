"""Loads the protocols and stores that a YAML file names, and adds the keys of protocols and features to its own."""

from collections.abc import Callable, Mapping
from functools import cache
from types import GenericAlias
from typing import Any, Literal, TypeVar

import attrs

from ..features.plugins import installedFeatures
from ..interfaces import IProtocolPlugin, IStore
from ..plugins import PluginError, usePlugin
from ..protocols.catalog import combine, installedProtocols
from ..protocols.plugin import ProtocolPlugin
from ..transports.certificates import TlsOptions
from ..transports.proxies import ProxyOptions
from .document import ConfigError
from .environment import structureFilled
from .planner import blame
from .sections import FileSection, PluginsSection, ZoneSection

Plugins = TypeVar("Plugins")


def protocolsOf(data: Any = None) -> ProtocolPlugin:
    """The installed protocols and those under `plugins` in a file's data, as one."""
    protocols = _installed(installedProtocols)
    section = structureFilled(PluginsSection, data.get("plugins") if isinstance(data, dict) else None, ("plugins",))
    for name, entry in section.protocols.items():
        with blame("plugins", "protocols", name, "use"):
            protocols = combine(protocols, {name: usePlugin(entry.use.data, IProtocolPlugin)})
    return protocols


def storesOf(file: FileSection) -> dict[str, type]:
    """The store classes under `plugins`, by URL scheme."""
    stores = {}
    for scheme, entry in file.plugins.stores.items():
        with blame("plugins", "stores", scheme, "use"):
            stores[scheme] = usePlugin(entry.use.data, IStore, isClass=True)
    return stores


@cache
def zoneSection() -> type:
    """`ZoneSection` with a key for each installed feature. It is made late, since features import this package."""
    plugins = _installed(installedFeatures)
    for name in plugins.keys() & attrs.fields_dict(ZoneSection).keys():
        raise ConfigError(f"The feature {name!r} cannot be used: a zone has a key of that name already")
    return _subclass("ZoneSection", ZoneSection, {name: (each.options | None, None) for name, each in plugins.items()})


def fileSection(protocols: ProtocolPlugin) -> type:
    """`FileSection` with the features' keys, the protocols' sections, and their listeners wherever one can be named."""
    return _fileSection(
        tuple((key, port.title) for key, port in protocols.ports.items()), tuple(protocols.sections.items())
    )


@cache
def _fileSection(ports: tuple[tuple[str, str], ...], added: tuple[tuple[str, type], ...]) -> type:
    for key in dict(added).keys() & attrs.fields_dict(FileSection).keys():
        raise ConfigError(f"A protocol cannot add the section {key!r}, which is one of the server's own")
    descriptions = {
        "http": "Where pages, WebSocket and polling are served. Without it, 127.0.0.1:8080.",
        **{key: f"Where {title} clients connect. Without it, this listener is off." for key, title in ports},
        "admin": "Where the console and the metrics are served, in place of `http`.",
    }
    names = list(descriptions)
    listeners = list[Literal[tuple(names)]]  # type: ignore[misc, valid-type]
    listen = _subclass("ListenSection", object, dict.fromkeys(names, (str | None, None)), descriptions)
    tls = _subclass("TlsOptions", TlsOptions, {"listeners": (listeners, attrs.Factory(names.copy))})
    proxies = _subclass("ProxyOptions", ProxyOptions, {"proxyProtocol": (listeners, attrs.Factory(list))})
    sections = {"listen": listen, "proxies": proxies, **dict(added)}
    fields: dict[str, Any] = {key: (section, attrs.Factory(section)) for key, section in sections.items()}
    fields["zones"] = GenericAlias(dict, (str, zoneSection())), attrs.Factory(dict)
    return _subclass("FileSection", FileSection, {**fields, "tls": (tls | None, None)})


def _subclass(name: str, base: type, fields: dict[str, tuple[Any, Any]], descriptions: Mapping[str, str] = {}) -> type:
    """`fields` has a type and a default for each key."""
    made = {
        key: attrs.field(type=kind, default=default, kw_only=True, metadata={"description": descriptions.get(key)})
        for key, (kind, default) in fields.items()
    }
    return attrs.make_class(name, made, bases=(base,), frozen=True, slots=True, collect_by_mro=True)


def _installed(load: Callable[[], Plugins]) -> Plugins:
    try:
        return load()
    except PluginError as error:
        raise ConfigError(str(error)) from None
