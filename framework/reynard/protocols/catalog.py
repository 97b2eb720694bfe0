"""Collects the ports, paths and YAML sections of all protocol plug-ins, and refuses those that clash."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import attrs

from ..interfaces import IProtocolPlugin
from ..plugins import PluginError, loadPlugin, pluginNames
from .plugin import Port, ProtocolPlugin

GROUP = "reynard.protocols"
SERVER_PATHS = ("admin", "healthz", "metrics", "readyz", "reynard")


def _isSection(value: Any) -> bool:
    isAttrs = isinstance(value, type) and attrs.has(value)
    return isAttrs and all(field.default is not attrs.NOTHING for field in attrs.fields(value))


_KEY = r"[a-z][A-Za-z0-9]*"
_CLIENT_FILES = ("reynard.js", "reynard.d.ts", "reynard-realtime.js", "reynard-realtime.d.ts", "reynard-kit.js")
# For each attribute of a plug-in: the form of its keys, the keys that the server keeps, and a check of its values.
_RULES: dict[str, tuple[str, tuple[str, ...], str, Callable[[Any], bool]]] = {
    "ports": (_KEY, ("http", "admin"), "a Port", lambda value: isinstance(value, Port)),
    "paths": (r"[\w.-]+(/[\w.-]+)?", (*SERVER_PATHS, *_CLIENT_FILES), "a function", callable),
    "sections": (_KEY, (), "an attrs class whose fields all have defaults", _isSection),
}


@cache
def installedProtocols() -> ProtocolPlugin:
    """All of them as one. Raises `PluginError`."""
    if not (names := pluginNames(GROUP)):
        raise PluginError(f"Nothing is installed under {GROUP}, not even the built-in protocols. Install Reynard again")
    return combine(ProtocolPlugin(), {name: loadPlugin(GROUP, name, IProtocolPlugin) for name in names})


def combine(base: ProtocolPlugin, plugins: Mapping[str, Any]) -> ProtocolPlugin:
    """Raises `PluginError`. Plug-ins may share a key only by giving it the very same value."""
    combined = {attribute: dict(getattr(base, attribute)) for attribute in _RULES}
    for name, plugin in plugins.items():
        for attribute, (pattern, reserved, expected, isValid) in _RULES.items():
            if not isinstance(declared := getattr(plugin, attribute), Mapping):
                raise PluginError(f"The protocol {name!r} cannot be used: its {attribute} must be a dict")
            for key, value in declared.items():
                if not (isinstance(key, str) and re.fullmatch(pattern, key)):
                    cause = f"needs a key of the form {pattern}"
                elif not isValid(value):
                    cause = f"must be {expected}"
                elif key.partition("/")[0] in reserved:
                    cause = "is taken by the server"
                elif combined[attribute].setdefault(key, value) is not value:
                    cause = "is taken by another protocol"
                else:
                    continue
                raise PluginError(f"The protocol {name!r} cannot be used: {attribute}[{key!r}] {cause}")
    return ProtocolPlugin(**combined)


def reservedNames(protocols: ProtocolPlugin) -> set[str]:
    """A zone's pages are at /ZONE/, so no zone may have one of these names, in any case."""
    firstSteps = {path.partition("/")[0].lower() for path in protocols.paths}
    return {*SERVER_PATHS, *(step for step in firstSteps if "." not in step)}
