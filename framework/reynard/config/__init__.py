"""Reads and checks a server's YAML."""

from .document import ConfigError
from .load import Config, configFromDict, loadConfig

__all__ = ["Config", "ConfigError", "configFromDict", "loadConfig"]
