"""Plain data: what every protocol can carry."""

import math
from collections.abc import Mapping
from typing import Any

import msgspec

from .limits import Limits
from .refusal import Refusal

_MIN_INTEGER, _MAX_INTEGER = -(2**63), 2**64 - 1


def checkInbound(value: Any, levels: int) -> None:
    """Refuses decoded input that nests deeper than `levels`, or that could not be sent on to another client."""
    kind = type(value)
    if kind is dict or kind is list:
        if levels == 0:
            raise Refusal("badRequest", "The message is nested too deeply.")
        if kind is dict:
            for key in value:
                if type(key) is not str:
                    raise Refusal("badRequest", "Keys must be strings.")
            value = value.values()
        for item in value:
            kind = type(item)
            # The commonest cases, without a call.
            if not (kind is str or kind is bool or (kind is int and _MIN_INTEGER <= item <= _MAX_INTEGER)):
                checkInbound(item, levels - 1)
    elif kind is int:
        if not _MIN_INTEGER <= value <= _MAX_INTEGER:
            raise Refusal("badRequest", "Integers must fit 64 bits.")
    elif kind is float:
        if not math.isfinite(value):
            raise Refusal("badRequest", "Numbers must be finite.")
    elif value is not None and kind not in (str, bool, bytes):
        raise Refusal("badRequest", "The message holds a value of an unknown type.")


def refuseUnplain(value: object) -> Any:
    raise TypeError(f"{value!r} is not plain data. Use a user's key or name, a room's id, or an attrs class")


_checkEncodable = msgspec.msgpack.Encoder().encode


def plain(value: Any) -> Any:
    """A copy made of dicts, lists and scalars. Raises now for what would fail to encode later."""
    if value is None:
        return None
    copy = msgspec.to_builtins(value, builtin_types=(bytes, bytearray), str_keys=True, enc_hook=refuseUnplain)
    _checkEncodable(copy)
    return copy


def sizeOf(value: Any) -> int:
    """In the longer of the two encodings."""
    return max(len(_checkEncodable(value)), len(msgspec.json.encode(value)))


def isSame(one: Any, other: Any) -> bool:
    """Unlike `==`, tells 1 from 1.0 and True."""
    return one is other or _checkEncodable(one) == _checkEncodable(other)


def merged(
    variables: Mapping[str, Any], changes: Mapping[str, Any], limits: Limits, byServer: bool = False
) -> dict[str, Any]:
    """A new dict with the changes made, where None deletes. A set that is too large already may still shrink.

    The server may go to twice the limits, so that no client can leave it without space.
    """
    if not all(type(name) is str and 0 < len(name) <= limits.maxNameLength for name in changes):
        raise Refusal("badName", f"A variable's name must have from 1 to {limits.maxNameLength} characters.")
    result = {name: value for name, value in {**variables, **plain(dict(changes))}.items() if value is not None}
    count, size = (limit * (1 + byServer) for limit in (limits.maxVariables, limits.maxVariableBytes))
    if len(result) > max(count, len(variables)):
        raise Refusal("tooLarge", f"There can be at most {count} variables.")
    if (needed := sizeOf(result)) > size and needed > sizeOf(variables):
        raise Refusal("tooLarge", f"The variables can take at most {size} bytes together.")
    return result
