"""Reads and checks a server's YAML."""

from .document import ConfigError
from .schema import Config, configFromDict, loadConfig

__all__ = ["Config", "ConfigError", "configFromDict", "loadConfig"]
