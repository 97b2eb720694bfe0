"""Turns game state and timer arguments into bytes and back. What cannot make that trip is not data."""

import hashlib
from functools import cached_property
from typing import Any

import attrs
import msgspec
from msgspec import inspect

from ..core.refusal import Refusal
from ..core.values import refuseUnplain

encode = msgspec.msgpack.Encoder(enc_hook=refuseUnplain).encode

DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError, Refusal)
"""What decoding a damaged record may raise. The last is from a class that checks its fields."""

_PARTS = ("types", "item_type", "item_types", "key_type", "value_type")


class Codec:
    def __init__(self, kind: Any) -> None:
        """Raises TypeError for a type that has no stored form."""
        checkType(kind)
        self._kind = kind
        self.decode = msgspec.msgpack.Decoder(kind).decode

    @cached_property
    def shape(self) -> str:
        """Differs between two types if the names or the types of their fields do."""
        return hashlib.sha256(outline(self._kind).encode()).hexdigest()[:16]

    def encodeChecked(self, value: Any, what: str) -> bytes:
        try:
            encoded = encode(value)
            difference = _firstDifference(value, self.decode(encoded), "$")
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
            raise TypeError(f"{what} cannot be stored: {error}") from None
        if difference:
            raise TypeError(f"{what} cannot be stored: {difference}. Annotate it with its real type")
        return encoded


def checkType(kind: Any) -> None:
    try:
        pending: list[Any] = [inspect.type_info(kind)]
    except NameError as error:
        raise TypeError(str(error)) from None
    seen: set[int] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, inspect.CustomType):
            raise TypeError(f"{node.cls.__name__} is not plain data. Use a user's key, a room's id, or an attrs class")
        if isinstance(node, inspect.DataclassType) and attrs.has(node.cls):
            for field in attrs.fields(node.cls):
                if field.name.startswith("_"):
                    raise TypeError(f"{node.cls.__name__}.{field.name} starts with _, so it would not be stored")
        if isinstance(node, tuple):
            pending.extend(node)
        elif isinstance(node, inspect.Type | inspect.Field) and id(node) not in seen:
            seen.add(id(node))
            pending.extend(getattr(node, name) for name in (*_PARTS, "type", "fields") if hasattr(node, name))


def outline(kind: Any) -> str:
    return _outline(inspect.type_info(kind), [])


def _outline(node: Any, within: list[Any]) -> str:
    if any(node is each for each in within):
        return "..."
    if isinstance(node, tuple):
        return ",".join(_outline(each, within) for each in node)
    if isinstance(node, inspect.Metadata):
        return _outline(node.type, within)
    if hasattr(node, "fields"):
        fields = sorted(f"{field.name}:{_outline(field.type, [*within, node])}" for field in node.fields)
        return f"{{{','.join(fields)}}}"
    parts = (_outline(getattr(node, name), within) for name in _PARTS if hasattr(node, name))
    return f"{type(node).__name__}({';'.join(parts)})"


def _firstDifference(before: Any, after: Any, path: str) -> str | None:
    parts: list[tuple[Any, Any, str]]
    if type(before) is not type(after):
        # 1 may come back as 1.0, but a defaultdict that comes back as a dict would break the game.
        isSame = isinstance(before, int | float) and type(before) in (int, float) and before == after
        return None if isSame else f"the {type(before).__name__} at {path} comes back as {type(after).__name__}"
    if attrs.has(type(before)):
        names = attrs.fields_dict(type(before))
        parts = [(getattr(before, name, None), getattr(after, name, None), f"{path}.{name}") for name in names]
    elif isinstance(before, dict) and before.keys() == after.keys():
        parts = [(item, after[key], f"{path}[{key!r}]") for key, item in before.items()]
    elif isinstance(before, list | tuple) and len(before) == len(after):
        parts = [(item, after[index], f"{path}[{index}]") for index, item in enumerate(before)]
    elif before == after or before != before:
        return None
    else:
        return f"{before!r} at {path} comes back as {after!r}"
    return next(filter(None, (_firstDifference(*part) for part in parts)), None)
