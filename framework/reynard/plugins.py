"""Finds a plug-in by its entry point or a `use:` line, and verifies it against its interface."""

import os
import pkgutil
import sys
import zlib
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import EntryPoints, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from zope.interface.verify import verifyClass, verifyObject


class PluginError(Exception):
    """The message names the plug-in and the cause, for the admin."""


def entryPoints(group: str) -> EntryPoints:
    """A search reads a file of every installed package, so it is repeated only once a folder of packages changes."""
    folders = tuple((folder, os.stat(folder).st_mtime_ns) for folder in sys.path if os.path.exists(folder))
    found: EntryPoints = _searchPackages(folders).select(group=group)
    return found


@lru_cache(maxsize=1)
def _searchPackages(cacheKey: object) -> Any:
    return entry_points()


def pluginNames(group: str) -> list[str]:
    return sorted(entryPoints(group).names)


def loadPlugin(group: str, name: str, interface: Any, *, isClass: bool = False) -> Any:
    """Gives the object that the entry point names. With `isClass`, its instances provide the interface."""
    found = {each.value: each for each in entryPoints(group) if each.name == name}
    if not found:
        raise PluginError(
            f"No plug-in called {name!r} is installed under {group}. Choose from: {', '.join(pluginNames(group))}"
        )
    if len(found) > 1:
        raise PluginError(f"Several plug-ins under {group} are called {name!r}: {', '.join(found)}. Keep one")
    [(target, entryPoint)] = found.items()
    return _verified(f"{name!r} ({target})", entryPoint.load, interface, isClass)


def usePlugin(use: object, interface: Any, *, isClass: bool = False) -> Any:
    """As `loadPlugin`, for `file.py:name`, `package.module:name`, or the object itself."""
    return _verified(str(use), lambda: _resolve(use) if isinstance(use, str) else use, interface, isClass)


def _verified(label: str, load: Callable[[], Any], interface: Any, isClass: bool) -> Any:
    try:
        plugin = load()
        if isinstance(plugin, type) != isClass:
            raise TypeError(f"expected {'a class' if isClass else 'an instance'} that implements {interface.__name__}")
        (verifyClass if isClass else verifyObject)(interface, plugin)
    except Exception as error:
        raise PluginError(f"The plug-in {label} cannot be used: {type(error).__name__}: {error}") from error
    return plugin


def _resolve(use: str) -> Any:
    source, _, name = use.strip().rpartition(":")
    if not source:
        raise ValueError("expected a file or a module, and a name in it, such as lines.py:plugin")
    if not source.endswith(".py"):
        return pkgutil.resolve_name(f"{source}:{name}")
    # Text from a YAML file knows that file's folder.
    file = (getattr(use, "folder", Path()) / source).resolve()
    # Imported once: open sockets and stores go on using the code, so a reload must not replace it.
    return getattr(importFile(f"_reynard_plugin_{zlib.crc32(bytes(file)):x}", file), name)


def importFile(moduleName: str, file: Path) -> ModuleType:
    """Imports the file under that name, unless a module of that name is loaded already."""
    if moduleName not in sys.modules:
        spec: Any = spec_from_file_location(moduleName, file)
        sys.modules[moduleName] = module = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[moduleName]
            raise
    return sys.modules[moduleName]
