"""A server's YAML file and the zone files that it names, read as one."""

import os
from pathlib import Path

from ..loading.settings import FileText, SettingsError
from .document import ConfigError, Document
from .environment import Environment

ZONE_FILE_SUFFIXES = (".yaml", ".yml")


class ServerFiles:
    def __init__(self, file: Path, only: str | None = None) -> None:
        """With `only`, the other top-level keys are left out, and need neither their variables nor their files."""
        if os.path.isdir(file):
            raise ConfigError(f"{file} is a folder. Name the YAML file, such as {file / 'server.yaml'}")
        self._main = Document(file, Environment(os.environ), only)
        self._zones: dict[str | int, Document] = {}
        self.data = self._main.data
        for name, zoneFile in _zoneFilesOf(self._main, file).items():
            if not os.path.isfile(zoneFile):
                raise self.locate(SettingsError(("zones", name), f"there is no file at {zoneFile}"))
            document = self._zones[name] = Document(zoneFile, Environment(os.environ))
            # An editor may empty a file just before saving it, and a reload must not take that for an empty zone.
            if document.data is None:
                raise document.errorAt((), "the file is empty. A zone with no keys is written {}")
            self.data["zones"][name] = document.data

    def locate(self, error: SettingsError) -> ConfigError:
        """Adds the file and the line, and hides the values of environment variables."""
        path, cause = error.path, error.cause
        document, inner = self._main, path
        if len(path) > 1 and path[0] == "zones" and (zone := self._zones.get(path[1])):
            # What is wrong with the zone as a whole, such as its name, is blamed on the line that names it.
            if len(path) == 2 and isinstance(zone.data, dict):
                cause = zone.hide(cause, ())
            else:
                document, inner = zone, path[2:]
        return document.errorAt(inner, str(SettingsError(path, document.hide(cause, inner))))


def zoneFiles(file: Path) -> list[Path]:
    """Those that the file names now, even if they are missing or broken."""
    return list(_zoneFilesOf(Document(file, Environment(os.environ), "zones"), file).values())


def _zoneFilesOf(main: Document, file: Path) -> dict[str, Path]:
    zones = main.data.get("zones") if isinstance(main.data, dict) else None
    files = {}
    for name, zone in zones.items() if isinstance(zones, dict) else ():
        if isinstance(zone, FileText):
            if not zone.endswith(ZONE_FILE_SUFFIXES) or "\0" in zone:
                cause = "expected `key: value` entries, or the path of a file that ends in .yaml or .yml"
                raise main.errorAt(("zones", name), f"zones.{name}: {cause}")
            files[name] = file.parent / os.path.expanduser(zone.replace("\\", "/"))
    return files
