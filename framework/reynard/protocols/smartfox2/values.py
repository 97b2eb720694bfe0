"""Typed binary values: a type byte, then the body."""

import math
import struct
from collections.abc import Mapping
from typing import Any

import attrs

from ...core.refusal import Refusal

_NULL, _BOOL, _INT, _LONG, _DOUBLE, _STRING = 0, 1, 4, 5, 7, 8
_BYTES, _STRINGS, _ARRAY, _OBJECT, _TEXT = 10, 16, 17, 18, 20
_NUMBERS = {_BOOL: "?", 2: "B", 3: "h", _INT: "i", _LONG: "q", 6: "f", _DOUBLE: "d"}
_LAYOUTS = {code: struct.Struct(f">{letter}") for code, letter in _NUMBERS.items()}
_NUMBER_LISTS = {9: "?", 11: "h", 12: "i", 13: "q", 14: "f", 15: "d"}
_CODES = {
    "byte": 2, "short": 3, "int": _INT, "long": _LONG, "float": 6, "double": _DOUBLE, "text": _TEXT,
    "bool[]": 9, "short[]": 11, "int[]": 12, "long[]": 13, "float[]": 14, "double[]": 15, "string[]": _STRINGS,
}  # fmt: skip
# A client throws at a longer key, and loses the whole packet.
_MAX_KEY_BYTES = 255
_MISFITS = (struct.error, OverflowError, TypeError)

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
    isLoose: bool = False
    """Whether data that does not fit the hints is written with the default types, rather than failing the packet."""


class WireObject(dict[str, Any]):
    """Keeps its bytes, so that another 2X client is sent exactly the types that this one chose."""

    __slots__ = ("wire",)
    wire: memoryview


def decode(payload: bytes, levels: int) -> Any:
    reader = _Reader(payload)
    try:
        value = reader.value(levels)
    except (struct.error, IndexError):
        raise Refusal("badRequest", "The packet ends in the middle of a value.") from None
    except UnicodeDecodeError:
        raise Refusal("badRequest", "A string is not UTF-8.") from None
    if reader.place != len(payload):
        raise Refusal("badRequest", "The packet goes on after its value.")
    return value


class _Reader:
    """Raises `struct.error` or `IndexError` where the payload ends too soon."""

    def __init__(self, payload: bytes) -> None:
        self._payload, self._view = payload, memoryview(payload)
        self.place = 0

    def _take(self, size: int) -> bytes:
        start, self.place = self.place, self.place + size
        if self.place > len(self._payload):
            raise IndexError
        return self._payload[start : self.place]

    def _count(self) -> int:
        self.place += 2
        return self._payload[self.place - 2] << 8 | self._payload[self.place - 1]

    def value(self, levels: int) -> Any:
        start = self.place
        code = self._payload[start]
        self.place = start + 1
        if code == _NULL:
            return None
        if (layout := _LAYOUTS.get(code)) is not None:
            self.place += layout.size
            [number] = layout.unpack_from(self._payload, start + 1)
            # What JSON cannot carry becomes None.
            return number if math.isfinite(number) else None
        if code == _STRING:
            return self._take(self._count()).decode()
        if code in (_TEXT, _BYTES):
            content = self._take(int.from_bytes(self._take(4)))
            return content.decode() if code == _TEXT else content
        if not levels:
            raise Refusal("badRequest", "The message is nested too deeply.")
        if code == _OBJECT:
            return self._object(start, levels - 1)
        if code == _ARRAY:
            return [self.value(levels - 1) for _ in range(self._count())]
        if code == _STRINGS:
            return [self._take(self._count()).decode() for _ in range(self._count())]
        if code not in _NUMBER_LISTS:
            raise Refusal("badRequest", f"There is no type {code}.")
        shape = f">{self._count()}{_NUMBER_LISTS[code]}"
        numbers = struct.unpack(shape, self._take(struct.calcsize(shape)))
        return [each if math.isfinite(each) else None for each in numbers]

    def _object(self, start: int, levels: int) -> WireObject:
        members = WireObject()
        for _ in range(self._count()):
            if (size := self._count()) > _MAX_KEY_BYTES:
                raise Refusal("badRequest", f"A key can have at most {_MAX_KEY_BYTES} bytes.")
            if (key := self._take(size).decode()) in members:
                raise Refusal("badRequest", "An object has the same key twice.")
            members[key] = self.value(levels)
        members.wire = self._view[start : self.place]
        return members


def encode(value: Any) -> bytes:
    """Raises `Refusal` for what the format cannot hold."""
    out = bytearray()
    try:
        _write(out, value, {})
    except _MISFITS as error:
        raise Refusal("internalError", f"A value does not fit its SmartFoxServer 2X type: {error}.") from None
    return bytes(out)


def _string(text: str, width: int = 2) -> bytes:
    encoded = str.encode(text)
    return len(encoded).to_bytes(width) + encoded


def _key(key: str) -> bytes:
    return _string(key.encode()[:_MAX_KEY_BYTES].decode(errors="ignore"))


def _write(out: bytearray, value: Any, hints: Hints) -> None:
    if isinstance(value, WireObject):
        out += value.wire
    elif isinstance(value, dict):
        # Clients read the counts of objects and arrays as signed.
        out += struct.pack(">Bh", _OBJECT, len(value))
        for key, member in value.items():
            out += _key(key)
            _write(out, Typed(hints[key], member) if key in hints and member is not None else member, hints)
    elif isinstance(value, list | tuple):
        out += struct.pack(">Bh", _ARRAY, len(value))
        for item in value:
            _write(out, item, hints)
    elif isinstance(value, Hinted):
        start = len(out)
        try:
            _write(out, value.value, value.hints)
        except _MISFITS:
            if not value.isLoose:
                raise
            del out[start:]
            _write(out, value.value, {})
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
