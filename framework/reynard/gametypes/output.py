"""Gives the types of a server's zones in a client's language, and keeps a file of them."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..extension.errors import ExtensionError
from ..loading.plans import ZonePlan
from .csharp import printCSharp
from .describe import describeZone
from .typescript import BANNER, printTypeScript

PRINTERS = {"typescript": printTypeScript, "csharp": printCSharp}


def typesOf(zones: Iterable[ZonePlan], language: str = "typescript") -> str:
    return PRINTERS[language]([describeZone(zone) for zone in zones])


def writeTypes(file: Path, zones: Iterable[ZonePlan], language: str | None = None) -> None:
    """Leaves a file alone if it is up to date, so that its watchers do not wake. Raises `ExtensionError`."""
    code = typesOf(zones, language or ("csharp" if file.suffix == ".cs" else "typescript")).encode()
    try:
        old = file.read_bytes() if file.exists() else b""
        if old.strip() and BANNER.encode() not in old[:200]:
            raise ExtensionError(
                f"{file} was not written by `reynard types`, so it is left as it is. Name another file"
            )
        if old != code:
            file.parent.mkdir(parents=True, exist_ok=True)
            # A compiler that watches it must never read half of it.
            draft = file.with_name(f".{file.name}.{os.getpid()}")
            draft.write_bytes(code)
            draft.replace(file)
    except OSError as error:
        raise ExtensionError(f"Cannot write {file}: {error.strerror}") from None
