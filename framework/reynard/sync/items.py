"""One version of one entity, as it is sent."""

from typing import Any

import msgspec

from .compact import Code, valueOf
from .entities import Layout

Key = str | int


class Item(msgspec.Struct, eq=False, gc=False):
    key: Key
    id: int
    """Stands for the key on the wire."""
    name: str
    codes: tuple[Code, ...]
    place: tuple[float, ...]
    addition: bytes | None = None
    """Its compact record, once it has come into somebody's view."""


def fieldsOf(item: Item, layout: Layout) -> dict[str, Any]:
    return dict(zip(layout.fields, map(valueOf, item.codes, layout.steps), strict=True))
