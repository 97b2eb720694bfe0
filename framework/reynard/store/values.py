"""The stored form of the values in a key-value store."""

from datetime import datetime
from functools import lru_cache
from typing import Any

import attrs
import msgspec

from ..core.data.codec import NOT_DATA, Codec, checkFields, encode
from ..core.data.differences import firstDifference, groupsIn, survey

_codecOf = lru_cache(maxsize=256)(Codec)


def encodeValue(key: str, value: Any, maxBytes: int) -> bytes:
    try:
        encoded = encode(value)
        if len(encoded) <= maxBytes:
            _checkObjects(value)
    except NOT_DATA as error:
        raise TypeError(f"The value for {key!r} cannot be stored: {error}") from None
    if len(encoded) > maxBytes:
        raise ValueError(f"The value for {key!r} takes {len(encoded)} bytes, and maxStoredBytes is {maxBytes}")
    return encoded


def _checkObjects(value: Any) -> None:
    """Raises for an object that would not come back as it is, even to a reader who names its class."""
    groups = [(kind, group) for kind, group in groupsIn(value) if attrs.has(kind) or kind is datetime]
    for kind, _ in groups:
        checkFields(kind)
    for kind, group in groups:
        try:
            copies = _codecOf(list[kind]).decode(encode(group))  # type: ignore[valid-type]
        except NOT_DATA:
            continue  # It can be read as a dict, and reading it as its class will fail aloud.
        for original, copy in zip(group, copies, strict=True) if survey(group).digest != survey(copies).digest else ():
            if difference := firstDifference(original, copy, "$" if kind is datetime else kind.__name__):
                raise TypeError(difference)


def decodeValue(key: str, value: bytes, kind: Any) -> Any:
    try:
        return _codecOf(kind).decode(value)
    except msgspec.DecodeError as error:
        raise TypeError(f"The value stored under {key!r} does not fit the type asked for: {error}") from None
