"""Finds the RFC 6902 operations between two views.

Views are compared as MessagePack, so an unchanged part costs one comparison of bytes and is never decoded. The scans
of arrays are written with `map` and `compress`, which run without the interpreter.
"""

from itertools import compress, count, filterfalse, takewhile
from operator import eq, ne
from typing import Any

import msgspec
from msgspec import Raw

from ..core.data.values import copyData
from .changes import ARRAYS, MAPS, Change, changedParts, decodeArray, decodeMap, headerOf

Operation = dict[str, Any]

_decode = msgspec.msgpack.Decoder().decode
_encode = msgspec.msgpack.Encoder().encode
_CONTAINERS = MAPS | ARRAYS
_SCALARS = frozenset((str, int, float, bool, type(None)))
_NAMES = frozenset((str,))
# Maps of 2 to 15 entries.
_RECORDS = range(0x82, 0x90)
_WORTH_REMEMBERING = 48


class Memo(dict[tuple[str, bytes, bytes], list[Operation]]):
    """The operations for large parts that have been compared already, as they often are in each member's view."""

    keeps: bytes | None = None
    """A part that holds these bytes is not replaced whole merely because that would be shorter."""


def unpack(packed: bytes) -> Any:
    """A view that has been sent, as its clients have it."""
    return copyData(_decode(packed))


def valueOf(packed: bytes | Raw) -> Any:
    """Raises `ValueError` rather than lose one of two keys that are encoded alike, such as an enum and its value."""
    value = _decode(packed)
    if type(value) not in _SCALARS and len(_encode(value)) != len(packed):
        raise ValueError("A dict has the same key twice")
    return value


def diff(old: bytes, new: bytes, memo: Memo | None = None) -> list[Operation]:
    """The patch also gives keys their new order. Its values are as MessagePack has them: pass it through `plain`."""
    return [] if old == new else _compare(old, new, "", Memo() if memo is None else memo)


def _between(oldPart: bytes | Raw, newPart: bytes | Raw, path: str, memo: Memo) -> list[Operation]:
    new = bytes(newPart)
    if new[0] not in _CONTAINERS:
        return [{"op": "replace", "path": path, "value": _decode(new)}]
    old = bytes(oldPart)
    if len(new) < _WORTH_REMEMBERING:
        return (new[0] in _RECORDS and _renewed(old, new, path)) or _compare(old, new, path, memo)
    operations = memo.get(key := (path, old, new))
    if operations is None:
        operations = memo[key] = _compare(old, new, path, memo)
    return operations


def _renewed(old: bytes, new: bytes, path: str) -> list[Operation] | None:
    """A small record whose every field has changed, such as a position, is replaced in one step."""
    if old[0] == new[0]:
        before, after = _decode(old), valueOf(new)
        isFlat = _SCALARS.issuperset(map(type, after.values())) and _NAMES.issuperset(map(type, after))
        if isFlat and before != after and not any(map(eq, before.items(), after.items())):
            return [{"op": "replace", "path": path, "value": after}]
    return None


def _compare(old: bytes, new: bytes, path: str, memo: Memo) -> list[Operation]:
    operations = None
    if new[0] in MAPS and old[0] in MAPS:
        operations = _betweenMaps(old, new, path, memo)
    elif new[0] in ARRAYS and old[0] in ARRAYS:
        operations = _betweenArrays(old, new, path, memo)
    # A few small steps are kept even where the whole is shorter, so that the same change has the same shape.
    if operations is None or (
        len(operations) > 4
        and len(_encode(operations)) > 2 * (len(new) + len(path) + 24)
        and not (memo.keeps and memo.keeps in new)
    ):
        return [{"op": "replace", "path": path, "value": valueOf(new)}]
    return operations


def _betweenMaps(oldMap: bytes, newMap: bytes, path: str, memo: Memo) -> list[Operation] | None:
    """None if the map is to be replaced whole."""
    # The first byte of a short map holds its length.
    if (length := newMap[0] - 0x80) > 15:
        if (changes := changedParts(oldMap, newMap)) is not None:
            return _patchOf(changes, path, memo)
        length = headerOf(newMap)[1]
    try:
        old, new = decodeMap(oldMap), decodeMap(newMap)
    except msgspec.ValidationError:
        # Other keys can be equal here and differ as text, as 1 and 1.0 do.
        return None
    if len(new) != length:
        return None
    operations: list[Operation] = []
    if [*old] != [*new]:
        if not _NAMES.issuperset(map(type, new)) and len(set(map(str, new))) < len(new):
            return None
        # Clients put an added key last. So keys stay for as long as they come in the old order, and the rest are
        # removed and added again.
        rest = iter(old)
        staying = set(takewhile(lambda key: key in rest, new))
        if 2 * len(staying) < len(old.keys() & new.keys()):
            return None
        operations = [{"op": "remove", "path": childPath(path, key)} for key in filterfalse(staying.__contains__, old)]
        if operations:
            old = dict(compress(old.items(), map(staying.__contains__, old)))
    for key, part in new.items():
        if (oldPart := old.get(key)) is None:
            operations.append({"op": "add", "path": childPath(path, key), "value": valueOf(part)})
        elif oldPart != part:
            operations += _between(oldPart, part, childPath(path, key), memo)
    return operations


def _patchOf(changes: list[Change], path: str, memo: Memo) -> list[Operation]:
    operations: list[Operation] = []
    for step, old, new in changes:
        operations += _between(old, new, childPath(path, step), memo)
    return operations


def _betweenArrays(oldArray: bytes, newArray: bytes, path: str, memo: Memo) -> list[Operation]:
    changes = changedParts(oldArray, newArray)
    # Many changes that begin with the first item may be a shift of all of them.
    if changes is not None and (len(changes) <= 2 or changes[0][0] > 0):
        return _patchOf(changes, path, memo)
    old, new = decodeArray(oldArray), decodeArray(newArray)
    changed = sum(map(ne, old, new)) if len(new) > 3 and old and old[0] != new[0] else 0
    if changed > 2 and new[0] in old:
        # A log of fixed length: entries leave at the front and arrive at the back.
        gone = old.index(new[0])
        if 2 * gone < changed and old[gone:] == new[: len(old) - gone]:
            return [{"op": "remove", "path": f"{path}/0"}] * gone + _aligned(old[gone:], new, path, memo)
    return _aligned(old, new, path, memo)


def _aligned(old: list[Raw], new: list[Raw], path: str, memo: Memo) -> list[Operation]:
    """Takes a difference in length to be one run of insertions or removals."""
    shared = paired = min(len(old), len(new))
    if len(old) != len(new):
        head = next(compress(count(), map(ne, old, new)), shared)
        tail = next(compress(count(), map(ne, reversed(old), reversed(new))), shared)
        paired = max(head, shared - tail)
    operations: list[Operation] = []
    for index in compress(range(paired), map(ne, old, new)):
        operations += _between(old[index], new[index], f"{path}/{index}", memo)
    if len(old) > shared:
        operations += [{"op": "remove", "path": f"{path}/{paired}"}] * (len(old) - shared)
    for index in range(paired, paired + len(new) - shared):
        operations.append({"op": "add", "path": f"{path}/{index}", "value": valueOf(new[index])})
    return operations


def childPath(path: str, key: str | int) -> str:
    if isinstance(key, str) and ("~" in key or "/" in key):
        key = key.replace("~", "~0").replace("/", "~1")
    return f"{path}/{key}"
