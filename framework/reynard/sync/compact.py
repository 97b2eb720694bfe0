"""The binary form of a view's updates. "Compact updates" in docs/reference/protocol.md specifies it."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from ..core.data.values import plain

Code = int | bytes
"""A field's value, ready to compare: twice an integer, twice a count of steps plus one, or else its bytes."""

CHANGES, WHOLE = b"\1", b"\2"
LARGEST = 2**46
"""Below this, an integer or a count of steps fits 53 bits with its sign and its kind."""
_FLOAT = struct.Struct(">Bd")
_FLOAT_KIND, _JSON_KIND = 2, 3
_TWO_BYTES = 2**14
_BYTES = [bytes((value,)) for value in range(256)]


class _Numbers(dict[int, bytes]):
    """Remembers the short ones, since a look-up takes a fraction of the time of a call."""

    def __missing__(self, value: int) -> bytes:
        spelt = _BYTES[value] if value < 128 else _BYTES[value & 127 | 128] + self[value >> 7]
        if value < _TWO_BYTES:
            self[value] = spelt
        return spelt


number = _Numbers().__getitem__


def signed(value: int) -> bytes:
    return number(2 * value if value >= 0 else -2 * value - 1)


def sized(data: bytes) -> bytes:
    return number(len(data)) + data


@lru_cache(maxsize=64)
def changesHead(roomId: int, timeStep: int, inputStep: int) -> bytes:
    return CHANGES + number(roomId) + signed(timeStep) + signed(inputStep)


def spell(value: Any) -> bytes:
    """The code of what is neither a small integer nor rounded. Raises `TypeError` or `ValueError`."""
    if type(value) is float and math.isfinite(value):
        return _FLOAT.pack(_FLOAT_KIND, value)
    text = msgspec.json.encode(plain(value))
    return number(4 * len(text) + _JSON_KIND) + text


spellImmutable = lru_cache(maxsize=4096, typed=True)(spell)


def valueOf(code: Code, step: tuple[int, int] | None) -> Any:
    """As a client has it."""
    if isinstance(code, int):
        return (code >> 1) * step[0] / step[1] if code & 1 and step else code >> 1
    if code[0] == _FLOAT_KIND:
        return _FLOAT.unpack(code)[1]
    return msgspec.json.decode(code[next(at for at, byte in enumerate(code, 1) if byte < 128) :])


def addition(id: int, key: str, codes: Sequence[Code]) -> bytes:
    return number(id << len(codes)) + sized(key.encode()) + b"".join(map(_fresh, codes))


def change(id: int, oldCodes: Sequence[Code], newCodes: Sequence[Code]) -> bytes:
    """Empty if they are the same."""
    mask, bit, values = 0, 1, b""
    for new, old in zip(newCodes, oldCodes):  # noqa: B905 (the keyword would take a fifth of the time)
        if new != old:
            mask += bit
            if type(new) is int and type(old) is int and not (step := new - old) & 1:
                values += number(step if step > 0 else ~step)
            else:
                values += b"\0" + _fresh(new)
        bit += bit
    return values and number(id * bit + mask) + values


def _fresh(code: Code) -> bytes:
    if isinstance(code, bytes):
        return code
    value = code >> 1
    return number(4 * (2 * value if value >= 0 else -2 * value - 1) + (code & 1))
