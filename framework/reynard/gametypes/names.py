"""Names for types that are valid in any client's language."""

import itertools
from collections.abc import Container


def typeName(text: str, taken: Container[str]) -> str:
    """`my-game` becomes `MyGame`, or else `MyGame2`. No keyword starts with a capital."""
    words = "".join(each if f"a{each}".isidentifier() and each != "_" else " " for each in text).split()
    name = "".join(word[0].upper() + word[1:] for word in words)
    name = name if name.isidentifier() else f"_{name}"
    return next(
        each for each in itertools.chain([name], (f"{name}{n}" for n in itertools.count(2))) if each not in taken
    )
