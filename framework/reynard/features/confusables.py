"""Which texts look alike, by Unicode's data for that (UTS 39). confusables.txt has the credit."""

import functools
import string
import unicodedata
from importlib import resources

from ..core.names import foldName

VERSION = 1
"""Shapes are stored. Raise this with any change to them or to the table, and the stored ones are made again."""

# A capital L stays, since a small one is also the prototype of I, and Lan does not look like Ian.
_SMALL = str.maketrans({each: each.lower() for each in string.ascii_uppercase} | {"L": "L", "M": "rn"})


@functools.cache
def _prototypes() -> dict[int, str]:
    table = {}
    for line in resources.files(__package__).joinpath("confusables.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            codes, _, ranges = line.partition(";")
            prototype = "".join(chr(int(code, 16)) for code in codes.split())
            for first, _, last in (each.partition("-") for each in ranges.split()):
                table.update(dict.fromkeys(range(int(first, 16), int(last or first, 16) + 1), prototype))
    return table


def prototypeOf(character: str) -> str:
    """What it looks like. The prototype of I is l, but here a capital stays one."""
    prototype = character.translate(_prototypes())
    return "I" if prototype == "l" and character.isupper() else prototype


def _skeleton(name: str) -> str:
    """As in UTS 39, and then again for what only differs in width or style."""
    for form in ("NFD", "NFKD"):
        name = unicodedata.normalize(form, name).translate(_prototypes())
    # The blank of Braille draws nothing, and is not in the table.
    return " ".join(unicodedata.normalize("NFD", name).replace("\u2800", "").split())


def shapesOf(name: str) -> set[str]:
    """Two names look alike if they share one. There are several, since names ignore case and looks do not."""
    spelt = "".join(map(prototypeOf, unicodedata.normalize("NFD", name)))
    return {
        f"seen:{_skeleton(name).translate(_SMALL)}",
        *(f"folded:{_skeleton(foldName(each)).translate(_SMALL)}" for each in (name, spelt)),
    }
