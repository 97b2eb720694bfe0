"""`reynard serve --reload`: notices when a YAML file or a game's code is saved."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..config import ConfigError
from ..config.files import zoneFiles
from .server import Server


@contextmanager
def watchSources(config: Path | None, server: Server, changed: Callable[[], None]) -> Iterator[None]:
    """Calls `changed` from another thread. Does nothing without `config`."""
    if config is None:
        yield
        return
    stop, ready = threading.Event(), threading.Event()
    thread = threading.Thread(target=_watch, args=(config, server, changed, ready, stop), daemon=True)
    thread.start()
    ready.wait(5)
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(
    config: Path, server: Server, changed: Callable[[], None], ready: threading.Event, stop: threading.Event
) -> None:
    import watchfiles

    documents = {config.resolve()}

    def findDocuments() -> None:
        # From the file and not from the server, which knows nothing of a new zone file until that loads.
        nonlocal documents
        with suppress(ConfigError):
            documents = {file.resolve() for file in (config, *zoneFiles(config))}

    def isSource(change: object, path: str) -> bool:
        file = Path(path)
        return file in documents or (file.suffix == ".py" and not file.name.startswith((".", "test_")))

    def folders() -> set[Path]:
        # Folders and not files, since editors save by renaming. Only packages below them, and never a whole venv.
        found = {folder for file in (*documents, *server.config.loader.files()) if (folder := file.parent).is_dir()}
        pending = list(found)
        while pending:
            packages = {marker.parent.resolve() for marker in pending.pop().glob("*/__init__.py")} - found
            found |= packages
            pending += packages
        return found

    findDocuments()
    watched: set[Path] = set()
    while not stop.is_set():
        watched = {folder for folder in watched if folder.is_dir()} | folders()
        for changes in watchfiles.watch(
            *watched, watch_filter=isSource, recursive=False, stop_event=stop, rust_timeout=500, yield_on_timeout=True
        ):
            ready.set()
            if changes:
                findDocuments()
                changed()
            if folders() - watched:
                # A file may have been saved in a new folder before it was watched.
                changed()
                break
