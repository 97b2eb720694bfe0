"""Finds the room extensions of a zone that its YAML does not name: those that its code gives to `createRoom`."""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from ..extension.base import RoomExtension
from ..extension.common import Extension
from ..extension.errors import ExtensionError, explain
from ..loading.classinfo import ExtensionClassInfo, specOf
from ..loading.importer import rootOf
from ..loading.misspellings import isBuiltIn


def findRoomExtensions(named: Iterable[ExtensionClassInfo]) -> dict[ExtensionClassInfo, bool]:
    """Those in the modules of `named`, and in the game's modules that they import, even inside a function.

    Each comes with whether rooms are made of it, which a class that is only a base of others is taken not to be.
    """
    bases = [base for spec in named for base in spec.cls.__mro__ if issubclass(base, Extension) and not isBuiltIn(base)]
    modules = list(dict.fromkeys(sys.modules[base.__module__] for base in bases))
    modules = [module for module in modules if _isSource(module)]
    given: set[str] = set()
    for module in modules:
        nodes = list(ast.walk(ast.parse(Path(str(module.__file__)).read_bytes())))
        for argument in (node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "extension"):
            given.update(getattr(each, "id", "") or getattr(each, "attr", "") for each in ast.walk(argument))
        modules += [each for each in dict.fromkeys(_gameModulesOf(module, nodes)) if each not in modules]
    values = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    classes = list(dict.fromkeys(cls for cls in values if RoomExtension in cls.__mro__ and not isBuiltIn(cls)))
    inherited = {base for cls in classes for base in cls.__mro__[1:]}
    return {specOf(cls): cls not in inherited or cls.__name__ in given for cls in classes}


def _isSource(module: ModuleType) -> bool:
    return (getattr(module, "__file__", None) or "").endswith(".py")


def _depthOf(module: ModuleType) -> int:
    """How many packages it is in."""
    return module.__package__.count(".") + 1 if module.__package__ else 0


def _importsOf(module: ModuleType, nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= _depthOf(module):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


def _gameModulesOf(module: ModuleType, nodes: list[ast.AST]) -> Iterator[ModuleType]:
    """Those that it imports from its own package, or from the folder that it is in."""
    folder = Path(module.__file__ or "").parents[_depthOf(module)]
    isInstalled = folder.name in ("site-packages", "dist-packages") or module.__name__.startswith("reynard.")
    for name in _importsOf(module, nodes):
        first = name.partition(".")[0]
        isOwn = bool(module.__package__) and rootOf(name) == rootOf(module.__name__)
        if isOwn or (not isInstalled and ((folder / f"{first}.py").is_file() or (folder / first).is_dir())):
            try:
                imported = importlib.import_module(name)
            except ImportError:
                # What is imported from a module need not be a module.
                continue
            except (Exception, SystemExit) as error:
                raise ExtensionError(f"{name} cannot be imported: {explain(error)}") from None
            # A library comes before a file of the same name.
            if _isSource(imported) and (isOwn or folder in Path(str(imported.__file__)).parents):
                yield imported
