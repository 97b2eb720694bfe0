"""Finds the class that a `use:` line names, and knows which modules belong to the games."""

import ast
import contextlib
import hashlib
import importlib
import importlib.util
import sys
import typing
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..extension.common import Extension
from ..extension.errors import ExtensionError, explain, suggest
from ..plugins import entryPoints, importFile
from .classinfo import ExtensionClassInfo, specOf
from .misspellings import isBuiltIn
from .references import ALIAS
from .settings import FileText

ENTRY_POINTS = "reynard.extensions"


class Loader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._addedToPath: list[str] = []
        self._loadedBefore = set(sys.modules)
        # For each `use` and its YAML's folder: its top-level package, and the folder whose modules it may import.
        self._origins: dict[tuple[str, Path], tuple[str, str | None]] = {}

    def load(self, use: str) -> list[ExtensionClassInfo]:
        """The named extension, then the others that its file or package defines. All of them are verified."""
        named, module = self.find(use)
        return [specOf(cls) for cls in (named, *_extensionsOf(module))]

    def find(self, use: str) -> tuple[Any, ModuleType]:
        base = self._baseOf(use)
        source, _, className = use.strip().rpartition(":")
        if not source:
            source, className = _entryPoint(className)
        module = self.importModule(source, base)
        root = rootOf(module.__name__)
        folder = _folderOf(root)
        isGameFolder = folder in self._addedToPath or folder == str(base.resolve())
        self._origins[use, base] = root, folder if isGameFolder else None
        if folder and isGameFolder:
            self._refuseNameClashes(folder)
        if not hasattr(module, className := className.strip()):
            hint = suggest(className, (cls.__name__ for cls in _extensionsOf(module)))
            raise ExtensionError(f"{source} has no class called {className!r}. {hint}")
        return getattr(module, className), module

    def importModule(self, source: str, base: Path | None = None) -> ModuleType:
        """`source` is what a `use` has before its colon."""
        try:
            return self._import(source.strip(), base or self._folder)
        except ExtensionError:
            raise
        except (Exception, SystemExit) as error:
            raise ExtensionError(f"{source} cannot be imported: {explain(error)}") from None

    def modules(self, uses: Iterable[str] | None = None) -> dict[str, ModuleType]:
        """The loaded modules behind these `use` lines, or behind all."""
        keys = list(self._origins) if uses is None else [(use, self._baseOf(use)) for use in uses]
        origins = [self._origins[key] for key in keys]
        folders = {folder for _, folder in origins if folder}
        roots = {root for root, _ in origins}
        roots.update(name for name in set(sys.modules) - self._loadedBefore if _folderOf(name) in folders)
        return {name: module for name, module in sys.modules.copy().items() if rootOf(name) in roots}

    def files(self, uses: Iterable[str] | None = None) -> list[Path]:
        files = (getattr(module, "__file__", None) for module in self.modules(uses).values())
        return sorted(Path(file) for file in files if file)

    def versionOf(self, uses: Iterable[str]) -> str:
        digest = hashlib.sha256()
        for file in self.files(uses):
            with contextlib.suppress(OSError):
                digest.update(hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()[:12]

    @contextlib.contextmanager
    def replaced(self) -> Iterator[None]:
        """Inside, another loader imports the games afresh. If that raises, the present modules come back."""
        modules, folders = self.modules(), self._addedToPath.copy()
        for parent in {file.parent for file in self.files()}:
            _dropBytecode(parent)
        for name in modules:
            del sys.modules[name]
        self.close()
        try:
            yield
        except BaseException:
            roots = {rootOf(name) for name in modules}
            for name in [name for name in sys.modules if rootOf(name) in roots]:
                del sys.modules[name]
            sys.modules.update(modules)
            for folder in folders:
                self._makeImportable(Path(folder))
            raise
        finally:
            # typing remembers `RoomExtension[Game]`, and with it the old classes.
            for clearCache in getattr(typing, "_cleanups", ()):
                clearCache()

    def close(self) -> None:
        """Forgets the modules that came from the games' folders, so that another loader starts afresh."""
        for name in set(sys.modules) - self._loadedBefore:
            if _folderOf(name) in self._addedToPath:
                for member in [each for each in sys.modules if each == name or each.startswith(name + ".")]:
                    del sys.modules[member]
        for folder in self._addedToPath:
            if folder in sys.path:
                sys.path.remove(folder)
        self._addedToPath.clear()

    def _baseOf(self, use: str) -> Path:
        """A `use` is relative to the YAML file that holds it."""
        return use.folder if isinstance(use, FileText) else self._folder

    def _refuseNameClashes(self, folder: str) -> None:
        """Python has one module of a name, so a game's `import rules` may have been given another game's."""
        others = {*self._addedToPath, *(each for _, each in self._origins.values() if each)} - {folder}
        if not others:
            return
        folders = {name: _folderOf(name) for name in set(sys.modules) - self._loadedBefore}
        taken = {
            name
            for name, where in folders.items()
            if where in others and (_isSource(Path(folder, name)) or _isSource(Path(folder, f"{name}.py")))
        }
        for name in sorted(folders) if taken else ():
            file = getattr(sys.modules[name], "__file__", None) or ""
            if folders.get(rootOf(name)) == folder and file.endswith(".py"):
                for clash in sorted(_importsOf(Path(file)) & taken):
                    raise ExtensionError(
                        f"{file} imports {clash}, and would get the one in {folders[clash]} in place of its own. "
                        "Rename one of them, or make the folders packages and use relative imports"
                    )

    def _import(self, source: str, base: Path) -> ModuleType:
        importlib.invalidate_caches()
        if source.endswith(".py") or "/" in source or "\\" in source or source == ".":
            path = (base / Path(source.replace("\\", "/")).expanduser()).resolve()
            if not _isSource(path):
                hint = suggest(path.name, sorted(file.name for file in path.parent.glob("*.py")))
                raise ExtensionError(f"there is no Python file or package at {path}. {hint}")
            return self._importPath(path)
        first, dot, rest = source.partition(".")
        for path in (base / first, base / f"{first}.py"):
            if first and _isSource(path):
                return importlib.import_module(self._importPath(path.resolve()).__name__ + dot + rest)
        self._makeImportable(base.resolve())
        return importlib.import_module(source)

    def _importPath(self, path: Path) -> ModuleType:
        if path.name == "__init__.py":
            path = path.parent
        if (path.parent / "__init__.py").is_file() and path.stem.isidentifier():
            return importlib.import_module(f"{self._importPath(path.parent).__name__}.{path.stem}")
        self._makeImportable(path.parent)
        file, name = (path / "__init__.py", path.name) if path.is_dir() else (path, path.stem)
        if not _ownsName(file, name):
            # A game called `random` or `mahjong` must not hide the library of that name.
            name = ALIAS.format(name=name.replace(".", "_"), crc=zlib.crc32(bytes(file)))
        return importFile(name, file)

    def _makeImportable(self, folder: Path) -> None:
        """Lets a game import the modules beside it. Last on the path, so that they hide nothing."""
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
            self._addedToPath.append(str(folder))


def _dropBytecode(folder: Path) -> None:
    """Python checks cached bytecode by whole seconds and size, so a quick edit could go unnoticed.

    It is deleted for every file in the folder, since a failed reload may have compiled one that is not loaded.
    """
    for source in folder.glob("*.py"):
        with contextlib.suppress(OSError):
            Path(importlib.util.cache_from_source(str(source))).unlink()


def _isSource(path: Path) -> bool:
    return (path / "__init__.py").is_file() or (path.suffix == ".py" and path.is_file())


def _importsOf(file: Path) -> set[str]:
    """The top-level names that a file imports."""
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _ownsName(file: Path, name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name) if name.isidentifier() else None
    except ValueError:
        return False
    return spec is not None and spec.origin is not None and Path(spec.origin).resolve() == file.resolve()


def rootOf(name: str) -> str:
    """The package that a reload replaces along with this module. For a bundled game, that is not all of Reynard."""
    return ".".join(name.split(".")[: 3 if name.startswith("reynard.games.") else 1])


def _folderOf(name: str) -> str | None:
    """The folder in which a top-level module was found."""
    module = None if "." in name else sys.modules.get(name)
    place = next(iter(getattr(module, "__path__", ())), None) or getattr(module, "__file__", None)
    return str(Path(place).parent) if isinstance(place, str) else None


def _entryPoint(name: str) -> tuple[str, str]:
    installed = entryPoints(ENTRY_POINTS)
    if name not in installed.names:
        raise ExtensionError(
            f"{name!r} names no class, as `game.py:Lobby` does, and is not an installed extension. "
            + suggest(name, sorted(installed.names))
        )
    return installed[name].module, installed[name].attr


def _extensionsOf(module: ModuleType) -> list[type]:
    """The extensions that `module` defines or imports, and those of its submodules."""
    members = [each for name, each in sys.modules.copy().items() if name.startswith(module.__name__ + ".")]
    classes = (
        value
        for each in (module, *members)
        for value in vars(each).values()
        if isinstance(value, type) and Extension in value.__mro__ and not isBuiltIn(value)
    )
    return list(dict.fromkeys(classes))
