"""Loads the protocols and stores that a YAML file names, and adds the protocols' keys to those it may have."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import attrs

from ..interfaces import IProtocolPlugin, IStore
from ..loading.settings import SettingsError
from ..plugins import PluginError, usePlugin
from ..protocols.catalog import combine, installedProtocols
from ..protocols.plugin import ProtocolPlugin
from ..transports.proxies import ProxyOptions
from ..transports.tls import TlsOptions
from .document import ConfigError
from .environment import structureFilled
from .sections import FileSection, PluginsSection


def protocolsOf(data: Any = None) -> ProtocolPlugin:
    """The installed protocols and those under `plugins` in a file's data, as one."""
    try:
        protocols = installedProtocols()
    except PluginError as error:
        raise ConfigError(str(error)) from None
    section = structureFilled(PluginsSection, data.get("plugins") if isinstance(data, dict) else None, ("plugins",))
    for name, entry in section.protocols.items():
        with _blame("protocols", name):
            protocols = combine(protocols, {name: usePlugin(entry.use.data, IProtocolPlugin)})
    return protocols


def storesOf(file: FileSection) -> dict[str, type]:
    """The store classes under `plugins`, by URL scheme."""
    stores = {}
    for scheme, entry in file.plugins.stores.items():
        with _blame("stores", scheme):
            stores[scheme] = usePlugin(entry.use.data, IStore, isClass=True)
    return stores


def fileSection(protocols: ProtocolPlugin, base: type = FileSection) -> type:
    """A subclass of `base` that knows the protocols' sections, and their listeners wherever one can be named."""
    return _fileSection(base, tuple(protocols.ports), tuple(protocols.sections.items()))


@cache
def _fileSection(base: type, ports: tuple[str, ...], added: tuple[tuple[str, type], ...]) -> type:
    for key in dict(added).keys() & attrs.fields_dict(base).keys():
        raise ConfigError(f"A protocol cannot add the section {key!r}, which is one of the server's own")
    names = ["http", *ports, "admin"]
    listeners = list[Literal[tuple(names)]]  # type: ignore[misc, valid-type]
    listen = _subclass("ListenSection", object, dict.fromkeys(names, (str | None, None)))
    tls = _subclass("TlsOptions", TlsOptions, {"listeners": (listeners, attrs.Factory(names.copy))})
    proxies = _subclass("ProxyOptions", ProxyOptions, {"proxyProtocol": (listeners, attrs.Factory(list))})
    sections = {"listen": listen, "proxies": proxies, **dict(added)}
    fields = {key: (section, attrs.Factory(section)) for key, section in sections.items()}
    return _subclass("FileSection", base, {**fields, "tls": (tls | None, None)})


def checkSections(file: FileSection, protocols: ProtocolPlugin, zones: Collection[str]) -> None:
    """Calls `checkZones` of each section that has it. That raises `ValueError(cause)` or `ValueError(cause, path)`."""
    for key in protocols.sections:
        try:
            if hasattr(section := getattr(file, key), "checkZones"):
                section.checkZones(zones)
        except ValueError as error:
            cause, path, *_ = (*error.args, ())
            raise SettingsError((key, *path), cause) from None


def _subclass(name: str, base: type, fields: dict[str, tuple[Any, Any]]) -> type:
    """`fields` has a type and a default for each key."""
    made = {key: attrs.field(type=kind, default=default, kw_only=True) for key, (kind, default) in fields.items()}
    return attrs.make_class(name, made, bases=(base,), frozen=True, slots=True, collect_by_mro=True)


@contextmanager
def _blame(kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except PluginError as error:
        raise SettingsError(("plugins", kind, name, "use"), str(error)) from None
