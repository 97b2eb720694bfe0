"""Checks what an extension sends to clients, and copies it, since the extension may change the original."""

from typing import Any

import msgspec

from ..limits.options import Limits
from .values import MAX_DEPTH, NOT_PLAIN, checkSize, mayHoldLongInteger, plain

_spell, _read = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode
# Each level takes two brackets.
_SHALLOW_BYTES = 2 * MAX_DEPTH


def sendable(value: Any, what: str, limits: Limits) -> Any:
    """Plain data within `maxOutputBytes`. Raises `TypeError` or `ValueError`, with the path of the fault."""
    if type(value) is dict:
        # What comes back from short JSON as it went in is plain, and that is the cheapest proof for a usual message.
        try:
            size = len(text := _spell(value))
            # MessagePack is at most three times as long.
            isShort = size < _SHALLOW_BYTES and 3 * size < limits.maxOutputBytes
            if isShort and (copy := _read(text)) == value and not mayHoldLongInteger(text):
                return copy
        except NOT_PLAIN:
            pass
    checkSize(copy := plain(value), what, limits)
    return copy
