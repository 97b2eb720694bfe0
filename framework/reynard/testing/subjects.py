"""Makes a configuration from what a test asks to run: a YAML file, a dict or an extension class."""

from os import PathLike
from pathlib import Path
from typing import Any

from ..config import Config, configFromDict, loadConfig
from ..extension.base import RoomExtension, ZoneExtension
from ..features.plugins import installedFeatures

Subject = str | PathLike[str] | dict[str, Any] | type[RoomExtension[Any]] | type[ZoneExtension[Any]]

_ZONE_KEYS = ("record", "resumeGrace", "features")


def configOf(subject: Subject, options: dict[str, Any]) -> Config:
    if isinstance(subject, type):
        return configFromDict(_configAround(subject, dict(options)))
    if options:
        raise TypeError(f"{', '.join(options)}: options go with an extension class only")
    return configFromDict(subject) if isinstance(subject, dict) else loadConfig(Path(subject))


def _configAround(extension: type, options: dict[str, Any]) -> dict[str, Any]:
    use = {"use": extension, "settings": options.pop("settings", None)}
    if not issubclass(extension, RoomExtension):
        return {"zones": {"test": {"extensions": {"main": use}, **options}}}
    zone = {key: options.pop(key) for key in (*_ZONE_KEYS, *installedFeatures()) if key in options}
    return {"zones": {"test": {"rooms": {"Room": {"autoJoin": True, "extension": use, **options}}, **zone}}}
