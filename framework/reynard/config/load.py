"""Turns a YAML file into a server's configuration."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
from twisted.internet.ssl import CertificateOptions

from ..core.limits.options import Limits
from ..loading.importer import Loader
from ..loading.plans import ZonePlan
from ..loading.settings import KeyPath, SettingsError
from ..protocols.catalog import reservedNames
from ..protocols.plugin import ProtocolPlugin
from .address import LOOPBACK, Address, parseAddress
from .document import ConfigError
from .environment import structureFilled
from .files import ServerFiles
from .planner import ZonePlanner, blame
from .plugins import checkSections, fileSection, protocolsOf, storesOf
from .sections import FileSection, fileSectionWithFeatures


@attrs.frozen
class Config:
    listen: dict[str, Address | str]
    """By the key in the YAML. `http` is always there."""
    store: str | None = attrs.field(repr=False)
    limits: Limits
    zones: dict[str, ZonePlan]
    loader: Loader
    keys: FileSection = attrs.field(repr=False)
    certificate: CertificateOptions | None
    protocols: ProtocolPlugin
    """All of them as one."""


def loadConfig(file: Path) -> Config:
    """Reads the file, and loads the extensions that it names."""
    files = _open(file)
    return _plan(files.data, file, files.errorAt)


def readKeys(file: Path, only: str | None = None) -> FileSection:
    """The file's values, without loading any extension. With `only`, every other top-level key has its default."""
    files = _open(file, only)
    try:
        section: FileSection = structureFilled(
            fileSection(protocolsOf(files.data), fileSectionWithFeatures()), files.data
        )
        storesOf(section)
    except SettingsError as error:
        raise files.errorAt(error.path, str(error)) from None
    return section


def _open(file: Path, only: str | None = None) -> ServerFiles:
    if os.path.isdir(file):
        raise ConfigError(f"{file} is a folder. Name the YAML file, such as {file / 'server.yaml'}")
    return ServerFiles(file, only)


def dataFolder(config: Path | None, given: Path | None) -> Path:
    return (given or (config.parent if config else Path()) / "reynard-data").absolute()


def configFromDict(data: dict[str, Any]) -> Config:
    """As `loadConfig`, from the same keys in a dict. Here `use` may also be a class."""
    return _plan(data, None, lambda path, cause: ConfigError(cause))


def _plan(data: Any, source: Path | None, errorAt: Callable[[KeyPath, str], ConfigError]) -> Config:
    loader = Loader(source.parent if source else Path.cwd())
    try:
        protocols = protocolsOf(data)
        file: FileSection = structureFilled(fileSection(protocols, fileSectionWithFeatures()), data)
        storesOf(file)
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
        checkSections(file, protocols, file.zones)
        for name in file.zones:
            if name.lower() in reservedNames(protocols):
                cause = f"/{name} is one of the server's own paths, so a zone cannot have that name"
                raise SettingsError(("zones", name), cause)
        planners = {name: ZonePlanner(name, file.limits, loader) for name in file.zones}
        zones = {name: planners[name].plan(zone) for name, zone in file.zones.items()}
    except SettingsError as error:
        loader.close()
        raise errorAt(error.path, str(error)) from None
    for name, planner in planners.items():
        version = loader.versionOf(planner.uses)
        zones[name] = attrs.evolve(zones[name], codeVersion=version, source=str(source.resolve()) if source else None)
    return Config(listen, file.store, file.limits, zones, loader, file, certificate, protocols)
