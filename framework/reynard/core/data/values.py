"""Plain data: what every protocol can carry, and every client gets as it was given."""

import enum
import gc
import math
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import attrs
import msgspec

from ..limits.options import Limits
from ..refusal import Refusal
from .parts import fieldNames, partsOf, pathTo

SAFE_INTEGERS = range(-(2**53), 2**53 + 1)
"""Those that JavaScript does not round."""
LONG_INTEGERS = range(-(2**63), 2**64)
"""Those that MessagePack holds."""
MAX_DEPTH = 200
NOT_PLAIN = (TypeError, ValueError, OverflowError, RecursionError)
"""What encoding may raise."""

# In JSON that is translated by this, every digit is a zero and every number follows a comma.
_SHAPES = bytes.maketrans(b"123456789[:-", b"000000000,,,")
_LONG_INTEGER = b"," + b"0" * 16
_NOT_FINITE = re.compile(b"\xcb[\x7f\xff][\xf0-\xff]").search
_pack = msgspec.msgpack.Encoder().encode
_spell = msgspec.json.Encoder().encode


def checkInbound(value: Any, levels: int, integers: range = SAFE_INTEGERS) -> None:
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
            if not (kind is str or kind is bool or (kind is int and -(2**53) <= item <= 2**53)):
                checkInbound(item, levels - 1, integers)
    elif kind is int:
        if value not in integers:
            bounds = "be from -2^53 to 2^53" if integers is SAFE_INTEGERS else "fit 64 bits"
            raise Refusal("badRequest", f"Integers must {bounds}. Send a larger one as text.")
    elif kind is float:
        if not math.isfinite(value):
            raise Refusal("badRequest", "Numbers must be finite.")
    elif value is not None and kind not in (str, bool, bytes):
        raise Refusal("badRequest", "The message holds a value of an unknown type.")


def refuseUnplain(value: object) -> Any:
    raise TypeError(f"{value!r} is not plain data. Use a user's key or name, a room's id, or an attrs class")


def copyData(value: Any) -> Any:
    """A copy made of dicts, lists and scalars, for the server's own use. It may hold any number that can be stored."""
    copy = msgspec.to_builtins(value, builtin_types=(bytes, bytearray), str_keys=True, enc_hook=refuseUnplain)
    _pack(copy)
    return copy


def isPlainScalar(value: Any) -> bool:
    """Text counts only if it is ASCII, which is quick to tell."""
    kind = type(value)
    if kind is int:
        return bool(-(2**53) <= value <= 2**53)
    return (
        (kind is str and value.isascii()) or (kind is float and math.isfinite(value)) or kind is bool or value is None
    )


def plain(value: Any, integers: range = SAFE_INTEGERS, levels: int = MAX_DEPTH) -> Any:
    """A copy that every client gets unchanged. Raises `TypeError` or `ValueError`, with the path of the fault.

    Encoding and searching the bytes is much faster than visiting each value, so that is done only on suspicion.
    """
    if isPlainScalar(value):
        return value
    try:
        copy = msgspec.to_builtins(value, builtin_types=(bytes,), str_keys=True)
        packed, text = _pack(copy), _spell([copy])
        isSuspect = _NOT_FINITE(packed) or mayHoldLongInteger(text) or (len(packed) > levels and nests(copy, levels))
        if not isSuspect and packed == _pack(value):
            return copy
        # Keys that became equal as text are one in the copy, and still two in the original.
        isSuspect = isSuspect or text != _spell([value])
    except NOT_PLAIN:
        _check(value, "$", integers, levels)
        return copyData(value)
    if isSuspect:
        _check(value, "$", integers, levels)
    # They differ by a bytearray, which the first copy has as text and the second shares with its owner.
    return copy if (withArrays := copyData(value)) == copy else deepcopy(withArrays)


def checkSize(value: Any, what: str, limits: Limits) -> None:
    """A client that was sent more would be cut off, come back, and be sent it again."""
    if type(value) is not int and (size := sizeOf(value)) > limits.maxOutputBytes:
        raise ValueError(f"{what} takes {size} bytes, and maxOutputBytes is {limits.maxOutputBytes}")


def mayHoldLongInteger(json: bytes) -> bool:
    """False if no integer in that array or object is past 2**53."""
    return json.translate(_SHAPES).find(_LONG_INTEGER) >= 0


def nests(copy: Any, levels: int) -> bool:
    """Whether anything lies `levels` deep. `get_referents` gives the items of many containers in one call."""
    items = [copy]
    while items and levels:
        items, levels = gc.get_referents(*items), levels - 1
    return bool(items)


def _check(value: Any, path: str, integers: range, levels: int) -> None:
    """Visits each part, to raise with the path of the first fault."""
    while isinstance(value, enum.Enum):
        value = value.value
    isRecord = fieldNames(type(value)) is not None
    if isRecord or isinstance(value, dict | list | tuple | set | frozenset):
        if isinstance(value, dict):
            _checkKeys(value, path)
        if levels <= 0:
            raise ValueError(f"{path[:100]}... cannot be sent: it is nested more than {MAX_DEPTH} deep, or in itself")
        for step, part in partsOf(value):
            # msgspec leaves these fields out.
            if not (isRecord and (part is msgspec.UNSET or (attrs.has(type(value)) and str(step).startswith("_")))):
                _check(part, pathTo(path, value, step), integers, levels - 1)
        return
    try:
        scalar = msgspec.to_builtins(value, enc_hook=refuseUnplain)
        _spell(scalar)
    except UnicodeEncodeError:
        raise ValueError(f"{path} cannot be sent: the text holds half of a surrogate pair") from None
    except TypeError as error:
        raise TypeError(f"{path} cannot be sent: {error}") from None
    if type(scalar) is float and not math.isfinite(scalar):
        raise ValueError(f"{path} cannot be sent: JSON has no {scalar}. Send None or a finite number")
    if type(scalar) is int and scalar not in integers:
        raise ValueError(f"{path} cannot be sent: clients would round an integer as large as {scalar}. Send it as text")


def _checkKeys(keys: Iterable[Any], path: str) -> None:
    seen: dict[str, Any] = {}
    for key in keys:
        try:
            [text] = copyData({key: None})
        except NOT_PLAIN:
            raise TypeError(f"{path} cannot be sent: its key {key!r} is neither valid text nor a number") from None
        if seen.setdefault(text, key) is not key:
            raise ValueError(
                f"{path} cannot be sent: its keys {seen[text]!r} and {key!r} would both arrive as {text!r}"
            )


def sizeOf(value: Any) -> int:
    """In the longer of the two encodings."""
    return max(len(_pack(value)), len(_spell(value)))


def isSame(one: Any, other: Any) -> bool:
    """Unlike `==`, tells 1 from 1.0 and True."""
    return one is other or _pack(one) == _pack(other)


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
