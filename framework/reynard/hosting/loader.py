"""Finds the class that a `use:` line names."""

import importlib
import importlib.metadata
import importlib.util
import sys
import traceback
import zlib
from pathlib import Path
from types import ModuleType

from .errors import ExtensionError, suggest
from .extension import Extension
from .spec import Spec, specOf

ENTRY_POINTS = "reynard.extensions"


class Loader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._addedToPath: list[str] = []
        self._loadedBefore = set(sys.modules)

    def load(self, use: str) -> list[Spec]:
        """The named extension, then the others that its file or package defines. All of them are verified."""
        source, _, className = use.strip().rpartition(":")
        if not source:
            source, className = _entryPoint(className)
        try:
            module = self._import(source.strip())
        except ExtensionError:
            raise
        except (Exception, SystemExit) as error:
            raise ExtensionError(f"{source} cannot be imported: {_explain(error)}") from None
        defined = _extensionsOf(module)
        if not hasattr(module, className := className.strip()):
            hint = suggest(className, (cls.__name__ for cls in defined))
            raise ExtensionError(f"{source} has no class called {className!r}. {hint}")
        return [specOf(cls) for cls in (getattr(module, className), *defined)]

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

    def _import(self, source: str) -> ModuleType:
        importlib.invalidate_caches()
        if source.endswith(".py") or "/" in source or "\\" in source or source == ".":
            path = (self._folder / Path(source.replace("\\", "/")).expanduser()).resolve()
            if not _isSource(path):
                hint = suggest(path.name, sorted(file.name for file in path.parent.glob("*.py")))
                raise ExtensionError(f"there is no Python file or package at {path}. {hint}")
            return self._importPath(path)
        first, dot, rest = source.partition(".")
        for path in (self._folder / first, self._folder / f"{first}.py"):
            if first and _isSource(path):
                return importlib.import_module(self._importPath(path.resolve()).__name__ + dot + rest)
        self._makeImportable(self._folder.resolve())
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
            name = f"{name.replace('.', '_')}_{zlib.crc32(bytes(file)):08x}"
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, file)
            assert spec is not None and spec.loader is not None
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def _makeImportable(self, folder: Path) -> None:
        """Lets a game import the modules beside it. Last on the path, so that they hide nothing."""
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
            self._addedToPath.append(str(folder))


def _isSource(path: Path) -> bool:
    return (path / "__init__.py").is_file() or (path.suffix == ".py" and path.is_file())


def _ownsName(file: Path, name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name) if name.isidentifier() else None
    except ValueError:
        return False
    return spec is not None and spec.origin is not None and Path(spec.origin).resolve() == file.resolve()


def _folderOf(name: str) -> str | None:
    """The folder in which a top-level module was found."""
    module = None if "." in name else sys.modules.get(name)
    place = next(iter(getattr(module, "__path__", ())), None) or getattr(module, "__file__", None)
    return str(Path(place).parent) if isinstance(place, str) else None


def _entryPoint(name: str) -> tuple[str, str]:
    installed = importlib.metadata.entry_points(group=ENTRY_POINTS)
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
        if isinstance(value, type) and Extension in value.__mro__ and value.__module__ != Extension.__module__
    )
    return list(dict.fromkeys(classes))


def _explain(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    places = dict.fromkeys(f"{frame.filename}:{frame.lineno}: " for frame in frames[:1] + frames[-1:])
    return f"{''.join(places)}{type(error).__name__}: {error}"
