"""`reynard new`: writes a small game to start from."""

import re
from pathlib import Path

from ..config.plugins import protocolsOf
from ..protocols.catalog import reservedNames
from .errors import CommandError

_FOLDER = Path(__file__).parent / "template"
# Each is a folder there. The first is the default.
TEMPLATES = ("turn-based", "party", "real-time", "vite")


def writeGame(folder: Path, template: str = TEMPLATES[0]) -> Path:
    """Returns the game's YAML file."""
    zone = folder.resolve().name
    if not re.fullmatch(r"\w[\w-]{0,49}", zone):
        raise CommandError(f"{zone!r} cannot name a game: use up to 50 letters, digits, - and _")
    if zone.lower() in reservedNames(protocolsOf()):
        raise CommandError(f"{zone!r} cannot name a game: /{zone} is one of the server's own paths")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise CommandError(f"{folder} exists and is not empty. Nothing was written")
        for source in sorted((_FOLDER / template).rglob("*.in")):
            target = folder / source.relative_to(_FOLDER / template).with_suffix("")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(source.read_text(encoding="utf-8").replace("__ZONE__", zone), encoding="utf-8")
    except OSError as error:
        raise CommandError(f"Cannot write {folder}: {error.strerror}") from None
    return folder / "server.yaml"
