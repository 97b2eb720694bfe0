"""Walks the items and fields of game data."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import attrs
import msgspec

SCALARS = frozenset((type(None), bool, int, float, str, bytes))


def fieldNames(kind: type) -> tuple[str, ...] | None:
    """None for a class that is not a record."""
    if attrs.has(kind):
        return tuple(attrs.fields_dict(kind))
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return kind.__struct_fields__ if issubclass(kind, msgspec.Struct) else None


def partsOf(value: Any) -> Iterable[tuple[Any, Any]]:
    """Each item or field, after its key, its index or its name."""
    if type(value) in SCALARS:
        return ()
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, list | tuple | set | frozenset):
        return enumerate(value)
    return [(name, getattr(value, name)) for name in fieldNames(type(value)) or () if hasattr(value, name)]


def pathTo(path: str, whole: Any, step: Any) -> str:
    return f"{path}[{step!r}]" if isinstance(whole, dict) or isinstance(step, int) else f"{path}.{step}"


def replaceParts(value: Any, replace: Callable[[Any, Any], Any]) -> Any:
    """Puts `replace(step, part)` for each part: in place, or in a new one for a tuple or a set."""
    pairs = [(step, part, replace(step, part)) for step, part in partsOf(value)]
    if all(old is new for _, old, new in pairs):
        return value
    if isinstance(value, tuple | set | frozenset):
        return getattr(value, "_make", type(value))(new for _, _, new in pairs)
    for step, _, new in pairs:
        if isinstance(value, dict | list):
            value[step] = new
        elif isinstance(value, msgspec.Struct):
            msgspec.structs.force_setattr(value, step, new)
        else:
            object.__setattr__(value, step, new)
    return value
