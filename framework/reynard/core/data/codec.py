"""Turns game data into bytes and back, by its annotations. What cannot make that trip is not data."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import attrs
import msgspec
from msgspec import inspect

from ..refusal import Refusal
from .differences import firstDifference, survey
from .structs import StoredObjects
from .values import refuseUnplain

encode = msgspec.msgpack.Encoder(enc_hook=refuseUnplain).encode

DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError, Refusal)
"""What decoding a damaged record may raise. The last is from a class that checks its fields."""
NOT_DATA = (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError)
"""What encoding a value, or decoding it again, may raise."""

_PARTS = ("types", "item_type", "item_types", "key_type", "value_type", "type", "fields")
_HOOKS = ("__attrs_pre_init__", "__attrs_post_init__", "__post_init__")


class Codec:
    def __init__(self, kind: Any) -> None:
        self._kind = kind
        prepareKeys(kind)
        classes = [node.cls for node in _nodesOf(kind) if hasattr(node, "fields")]
        self.classes = [node.cls for node in _nodesOf(kind) if isinstance(getattr(node, "cls", None), type)]
        self.hasHooks = any(hasattr(cls, hook) for cls in classes for hook in _HOOKS)
        """Whether a class has code that may change an object as it is made."""
        self._objects = StoredObjects() if self.hasHooks else None
        self._decode = msgspec.msgpack.Decoder(self._objects.substitute(kind) if self._objects else kind).decode

    def decode(self, packed: bytes) -> Any:
        return self._decode(packed) if self._objects is None else self._objects.build(self._decode(packed))

    @cached_property
    def shape(self) -> str:
        """Differs between two types if the names or the types of their fields do."""
        return hashlib.sha256(outline(self._kind).encode()).hexdigest()[:16]

    def encodeChecked(self, value: Any, what: str) -> bytes:
        try:
            encoded = encode(value)
            self.check(value, survey(value).digest, encoded, self.decode(encoded))
        except NOT_DATA as error:
            raise TypeError(f"{what} cannot be stored: {error}") from None
        return encoded

    def check(self, value: Any, digest: int, encoded: bytes, copy: Any) -> None:
        """Raises TypeError, with the path of the fault, unless `copy` can take the place of `value`."""
        isSuspect = survey(copy).digest != digest or (self.hasHooks and encode(copy) != encoded)
        if isSuspect and (difference := firstDifference(value, copy)):
            raise TypeError(difference + (". Annotate it with its real type" if "comes back as" in difference else ""))


def checkType(kind: Any) -> None:
    """Raises TypeError for a type that has no stored form."""
    for node in _nodesOf(kind):
        if isinstance(node, inspect.CustomType):
            raise TypeError(f"{node.cls.__name__} is not plain data. Use a user's key, a room's id, or an attrs class")
        if isinstance(node, inspect.DataclassType):
            checkFields(node.cls)


def prepareKeys(kind: Any) -> None:
    """Lets msgspec find the fields of TypedDicts, dataclasses and attrs classes whose names are not ASCII.

    msgspec 0.23 compares a key with the UTF-8 that Python has cached in the name's `str`, and does not fill that cache.
    Without it the field is missed, or silently gets its default. Encoding the name fills it.
    """
    encode([node.name for node in _nodesOf(kind) if isinstance(node, inspect.Field)])


def checkFields(cls: type) -> None:
    for field in attrs.fields(cls) if attrs.has(cls) else ():
        if field.name.startswith("_"):
            raise TypeError(f"{cls.__name__}.{field.name} starts with _, so it would not be stored")


def _nodesOf(kind: Any) -> Iterator[Any]:
    try:
        pending: list[Any] = [inspect.type_info(kind)]
    except NameError as error:
        raise TypeError(str(error)) from None
    seen: set[int] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            pending.extend(node)
        elif isinstance(node, inspect.Type | inspect.Field) and id(node) not in seen:
            seen.add(id(node))
            pending.extend(getattr(node, name) for name in _PARTS if hasattr(node, name))
            yield node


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
