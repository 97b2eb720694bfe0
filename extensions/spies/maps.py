"""Map files, and the setting that adds more."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated

import attrs
from msgspec import Meta

from reynard import ConfigError, readYaml

from .building import SIZE, Building
from .plans import build
from .rules import ITEMS

BUNDLED = Path(__file__).with_name("maps")


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


@attrs.frozen
class Map:
    """Also a game's settings, so that it keeps its map whatever becomes of the file."""

    # It names the group of a game's room too, and 24 characters fit any `maxNameLength`.
    name: Annotated[str, Meta(min_length=1, max_length=24)] = attrs.field(converter=_tidy)
    floors: list[str]
    items: Annotated[int, Meta(ge=1, le=len(ITEMS))] = 4
    building: Building = attrs.field(init=False, repr=False, eq=False)

    @building.default
    def _build(self) -> Building:
        if not re.search(r"\w", self.name) or re.search("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", self.name):
            raise ValueError("name must have a letter or a digit, and no control characters")
        if not 1 <= len(self.floors) <= SIZE:
            raise ValueError(f"a map has 1 to {SIZE} floors, and this has {len(self.floors)}")
        return build(tuple(self.floors))


@attrs.frozen
class Settings:
    maps: Path | None = None
    """A folder of more maps, relative to the server's YAML. One replaces a bundled map of the same name."""
    atlas: dict[str, Map] = attrs.field(init=False, repr=False, eq=False)
    """By name, smallest first. Read here, so that a bad file stops `reynard check` and a reload."""

    @atlas.default
    def _readMaps(self) -> dict[str, Map]:
        if self.maps is not None and not self.maps.is_dir():
            raise ValueError(f"maps must be a folder, and there is none at {self.maps}")
        atlas = _readFolder(BUNDLED) | (_readFolder(self.maps) if self.maps else {})
        return dict(sorted(atlas.items(), key=lambda entry: len(entry[1].building)))


def _readFolder(folder: Path) -> dict[str, Map]:
    maps: dict[str, Map] = {}
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith("."):
            found = readYaml(file, Map)
            if maps.setdefault(found.name, found) is not found:
                raise ConfigError(f"{file}: another map in this folder is called {found.name!r} too")
    return maps
