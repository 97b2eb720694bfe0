"""Keeps files that hold secrets from the machine's other users, whatever the umask and the folder's mode."""

import logging
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

log = logging.getLogger("reynard.store")

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def createPrivate(file: Path) -> None:
    """Unless it exists. Then it is not even opened, since closing it would drop this process's locks on it."""
    with suppress(FileExistsError):
        file.touch(0o600, exist_ok=False)


def makePrivate(paths: Iterable[Path]) -> None:
    """Passes over those that do not exist."""
    failure = None
    # Windows has no such modes.
    for path in paths if os.name == "posix" else ():
        try:
            if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
                path.chmod(mode & ~_OTHERS)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            failure = error
    if failure is not None:
        log.warning("Cannot close %s to other users: %s", failure.filename, failure.strerror)
