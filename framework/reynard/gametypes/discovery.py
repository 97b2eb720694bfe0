"""Finds the room extensions of a zone that its YAML does not name: those that its code gives to `createRoom`."""

import ast
import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from ..extension.base import RoomExtension
from ..extension.common import Extension
from ..loading.classinfo import ExtensionClassInfo, specOf
from ..loading.importer import rootOf
from ..loading.misspellings import isBuiltIn


def findRoomExtensions(named: Iterable[ExtensionClassInfo]) -> dict[ExtensionClassInfo, bool]:
    """Those in the modules of `named`, and in the game's modules that they import, even inside a function.

    Each comes with whether rooms are made of it, which a class that is only a base of others is taken not to be.
    """
    bases = [base for spec in named for base in spec.cls.__mro__ if issubclass(base, Extension) and not isBuiltIn(base)]
    modules = list(dict.fromkeys(sys.modules[base.__module__] for base in bases))
    given: set[str] = set()
    for module in modules:
        nodes = list(ast.walk(ast.parse(Path(str(module.__file__)).read_bytes()))) if _isSource(module) else []
        for argument in (node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "extension"):
            given.update(getattr(each, "id", "") or getattr(each, "attr", "") for each in ast.walk(argument))
        for name in _importsOf(module, nodes):
            # What is imported from a module need not be a module.
            with contextlib.suppress(ImportError):
                if _isBeside(name, module) and (imported := importlib.import_module(name)) not in modules:
                    modules.append(imported)
    values = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    classes = list(dict.fromkeys(cls for cls in values if RoomExtension in cls.__mro__ and not isBuiltIn(cls)))
    inherited = {base for cls in classes for base in cls.__mro__[1:]}
    return {specOf(cls): cls not in inherited or cls.__name__ in given for cls in classes}


def _isSource(module: ModuleType) -> bool:
    return (getattr(module, "__file__", None) or "").endswith(".py")


def _importsOf(module: ModuleType, nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


def _isBeside(name: str, module: ModuleType) -> bool:
    """Whether `name` is in the same game as `module`: in its package, or in the folder of a game that is no package."""
    if module.__package__ and rootOf(name) == rootOf(module.__name__):
        return True
    folder = Path(module.__file__ or "").parents[(module.__package__ or "").count(".") + bool(module.__package__)]
    first = name.partition(".")[0]
    isLibrary = folder.name in ("site-packages", "dist-packages") or module.__name__.startswith("reynard.")
    return not isLibrary and ((folder / f"{first}.py").is_file() or (folder / first).is_dir())
