"""Names for a game's classes that hold across a reload, a restart, and a move to another folder."""

import importlib
import re
import sys
from functools import reduce
from typing import Any

# What the loader adds to the name of a module that would otherwise hide a library.
ALIAS = "{name}_x{crc:08x}"
_ALIAS_SUFFIX = re.compile(r"_x[0-9a-f]{8}(?=\.|$)")

# Saved rooms and recordings name Reynard's own classes by the modules that they had when the formats were fixed.
_STORED_AS = {
    "reynard.extension.base": "reynard.hosting.extension",
    "reynard.extension.bot": "reynard.hosting.bot",
    "reynard.extension.errors": "reynard.hosting.errors",
    "reynard.loading.settings": "reynard.hosting.settings",
}
_FOUND_IN = {stored: module for module, stored in _STORED_AS.items()}


def referenceTo(cls: type) -> str:
    return f"{_STORED_AS.get(cls.__module__, cls.__module__)}:{cls.__qualname__}"


def resolve(reference: str, mayImport: bool = True) -> type | None:
    moduleName, _, className = reference.partition(":")
    moduleName = _FOUND_IN.get(moduleName, moduleName)
    names = [moduleName]
    if moduleName not in sys.modules or _ALIAS_SUFFIX.search(moduleName):
        bare = _ALIAS_SUFFIX.sub("", moduleName)
        names += [name for name in list(sys.modules) if _ALIAS_SUFFIX.sub("", name) == bare]
    for name in [name for name in names if mayImport or name in sys.modules]:
        try:
            module: Any = sys.modules.get(name) or importlib.import_module(name)
            found = reduce(getattr, className.split("."), module)
        except (Exception, SystemExit):
            continue
        if isinstance(found, type):
            return found
    return None
