"""Turns a YAML file into a server's configuration."""

from pathlib import Path
from ssl import SSLContext
from typing import Any

import attrs

from ..core.limits.options import Limits
from ..loading.importer import Loader
from ..loading.plans import ZonePlan
from ..loading.settings import SettingsError
from ..protocols.catalog import reservedNames
from ..protocols.plugin import ProtocolPlugin
from .address import LOOPBACK, Address, parseAddress
from .document import ConfigError
from .environment import structureFilled
from .files import ServerFiles
from .planner import ZonePlanner, blame
from .plugins import fileSection, protocolsOf, storesOf
from .sections import FileSection


@attrs.frozen
class Config:
    listen: dict[str, Address | str]
    """By the key in the YAML. `http` is always there."""
    store: str | None = attrs.field(repr=False)
    limits: Limits
    zones: dict[str, ZonePlan]
    loader: Loader
    keys: FileSection = attrs.field(repr=False)
    """The values of the YAML file."""
    certificate: SSLContext | None
    protocols: ProtocolPlugin
    """The ports, paths and sections of all protocols, combined."""


def loadConfig(file: Path) -> Config:
    """Reads the file, and loads the extensions that it names."""
    files = ServerFiles(file)
    try:
        return _plan(files.data, file)
    except SettingsError as error:
        raise files.locate(error) from None


def configFromDict(data: dict[str, Any]) -> Config:
    """As `loadConfig`, from the same keys in a dict. Here `use` may also be a class."""
    try:
        return _plan(data, None)
    except SettingsError as error:
        raise ConfigError(str(error)) from None


def readKeys(file: Path, only: str | None = None) -> FileSection:
    """The file's values, without loading any extension. With `only`, every other top-level key has its default."""
    files = ServerFiles(file, only)
    try:
        return _keysOf(files.data, protocolsOf(files.data))
    except SettingsError as error:
        raise files.locate(error) from None


def dataFolder(config: Path | None, given: Path | None) -> Path:
    return (given or (config.parent if config else Path()) / "reynard-data").absolute()


def _keysOf(data: Any, protocols: ProtocolPlugin) -> FileSection:
    file: FileSection = structureFilled(fileSection(protocols), data)
    # Only to check them.
    storesOf(file)
    return file


def _plan(data: Any, source: Path | None) -> Config:
    loader = Loader(source.parent if source else Path.cwd())
    protocols = protocolsOf(data)
    file = _keysOf(data, protocols)
    if not file.zones:
        raise SettingsError(("zones",), "a server needs at least one zone")
    listen = {}
    http = f"{LOOPBACK}:8080" if file.listen.http is None else file.listen.http
    for key, text in (attrs.asdict(file.listen) | {"http": http}).items():
        if text is not None:
            with blame("listen", key):
                listen[key] = parseAddress(text)
    with blame("tls"):
        certificate = file.tls.load() if file.tls else None
    for key in protocols.sections:
        if hasattr(section := getattr(file, key), "checkZones"):
            with blame(key):
                section.checkZones(file.zones)
    for name in file.zones:
        if name.lower() in reservedNames(protocols):
            cause = f"/{name} is one of the server's own paths, so a zone cannot have that name"
            raise SettingsError(("zones", name), cause)
    planners = {name: ZonePlanner(name, file.limits, loader) for name in file.zones}
    try:
        zones = {name: planners[name].plan(zone) for name, zone in file.zones.items()}
    except SettingsError:
        loader.close()
        raise
    for name, planner in planners.items():
        version = loader.versionOf(planner.uses)
        zones[name] = attrs.evolve(zones[name], codeVersion=version, source=str(source.resolve()) if source else None)
    return Config(listen, file.store, file.limits, zones, loader, file, certificate, protocols)
