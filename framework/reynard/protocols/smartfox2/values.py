"""Typed binary values: a type byte, then the body."""

import math
import struct
from collections.abc import Mapping
from typing import Any

import attrs

from ...core.refusal import Refusal

_NULL, _BOOL, _INT, _LONG, _DOUBLE, _STRING, _BYTES, _STRINGS, _ARRAY, _OBJECT, _TEXT = (
    0,
    1,
    4,
    5,
    7,
    8,
    10,
    16,
    17,
    18,
    20,
)
_NUMBERS = {_BOOL: "?", 2: "B", 3: "h", _INT: "i", _LONG: "q", 6: "f", _DOUBLE: "d"}
_NUMBER_LISTS = {9: "?", 11: "h", 12: "i", 13: "q", 14: "f", 15: "d"}
_CODES = {
    "byte": 2, "short": 3, "int": _INT, "long": _LONG, "float": 6, "double": _DOUBLE, "text": _TEXT,
    "bool[]": 9, "short[]": 11, "int[]": 12, "long[]": 13, "float[]": 14, "double[]": 15, "string[]": _STRINGS,
}  # fmt: skip

Hints = Mapping[str, str]
"""The name of a type, by key."""


@attrs.frozen
class Typed:
    """A value that is written as the named type."""

    name: str
    value: Any


@attrs.frozen
class Hinted:
    """A game's data, whose keys have these types at any depth."""

    value: Any
    hints: Hints


class WireObject(dict[str, Any]):
    """Keeps its bytes, so that another 2X client is sent exactly the types that this one chose."""

    wire: memoryview


def decode(payload: bytes, levels: int) -> Any:
    reader = _Reader(payload)
    value = reader.value(levels)
    if reader.place != len(payload):
        raise Refusal("badRequest", "The packet goes on after its value.")
    return value


class _Reader:
    def __init__(self, payload: bytes) -> None:
        self._payload = memoryview(payload)
        self.place = 0

    def _take(self, size: int) -> memoryview:
        start, self.place = self.place, self.place + size
        if self.place > len(self._payload):
            raise Refusal("badRequest", "The packet ends in the middle of a value.")
        return self._payload[start : self.place]

    def _count(self, width: int = 2) -> int:
        return int.from_bytes(self._take(width))

    def _string(self, width: int = 2) -> str:
        try:
            return str(self._take(self._count(width)), "utf-8")
        except UnicodeDecodeError:
            raise Refusal("badRequest", "A string is not UTF-8.") from None

    def _numbers(self, letter: str, count: int) -> list[Any]:
        numbers = struct.unpack(f">{count}{letter}", self._take(count * struct.calcsize(f">{letter}")))
        # What JSON cannot carry becomes None.
        return [each if math.isfinite(each) else None for each in numbers] if letter in "fd" else list(numbers)

    def value(self, levels: int) -> Any:
        start, code = self.place, self._count(1)
        if code in _NUMBERS:
            return self._numbers(_NUMBERS[code], 1)[0]
        if code in (_STRING, _TEXT):
            return self._string(2 if code == _STRING else 4)
        if code == _NULL:
            return None
        if code == _BYTES:
            return bytes(self._take(self._count(4)))
        if not levels:
            raise Refusal("badRequest", "The message is nested too deeply.")
        if code in _NUMBER_LISTS:
            return self._numbers(_NUMBER_LISTS[code], self._count())
        if code == _STRINGS:
            return [self._string() for _ in range(self._count())]
        if code == _ARRAY:
            return [self.value(levels - 1) for _ in range(self._count())]
        if code != _OBJECT:
            raise Refusal("badRequest", f"There is no type {code}.")
        count = self._count()
        members = WireObject((self._string(), self.value(levels - 1)) for _ in range(count))
        if len(members) < count:
            raise Refusal("badRequest", "An object has the same key twice.")
        members.wire = self._payload[start : self.place]
        return members


def encode(value: Any) -> bytes:
    """Raises `Refusal` for what the format cannot hold."""
    out = bytearray()
    try:
        _write(out, value, {})
    except (struct.error, OverflowError, TypeError) as error:
        raise Refusal("internalError", f"A value does not fit its SmartFoxServer 2X type: {error}.") from None
    return bytes(out)


def _string(text: str, width: int = 2) -> bytes:
    encoded = str.encode(text)
    return len(encoded).to_bytes(width) + encoded


def _write(out: bytearray, value: Any, hints: Hints) -> None:
    if isinstance(value, WireObject):
        out += value.wire
    elif isinstance(value, dict):
        out += struct.pack(">BH", _OBJECT, len(value))
        for key, member in value.items():
            out += _string(key)
            _write(out, Typed(hints[key], member) if key in hints and member is not None else member, hints)
    elif isinstance(value, list | tuple):
        out += struct.pack(">BH", _ARRAY, len(value))
        for item in value:
            _write(out, item, hints)
    elif isinstance(value, Hinted):
        _write(out, value.value, value.hints)
    elif isinstance(value, Typed):
        out += _pack(_CODES[value.name], value.value)
    else:
        out += _pack(_defaultCode(value), value)


def _defaultCode(value: Any) -> int:
    if isinstance(value, str):
        return _STRING if len(value.encode()) <= 0x7FFF else _TEXT
    if isinstance(value, bool):
        return _BOOL
    if isinstance(value, int):
        return _INT if -(2**31) <= value < 2**31 else _LONG if -(2**63) <= value < 2**63 else _DOUBLE
    return _NULL if value is None else _DOUBLE if isinstance(value, float) else _BYTES


def _pack(code: int, value: Any) -> bytes:
    if code in _NUMBERS:
        return struct.pack(f">B{_NUMBERS[code]}", code, value)
    if code in (_STRING, _TEXT):
        return bytes((code,)) + _string(value, 2 if code == _STRING else 4)
    if code in _NUMBER_LISTS:
        return struct.pack(f">BH{len(value)}{_NUMBER_LISTS[code]}", code, len(value), *value)
    if code == _STRINGS:
        return struct.pack(">BH", code, len(value)) + b"".join(map(_string, value))
    return b"\0" if code == _NULL else struct.pack(">BI", code, len(value)) + bytes(value)
