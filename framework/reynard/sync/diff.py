"""Finds the RFC 6902 operations between two views.

Views are compared as MessagePack, so an unchanged part costs one comparison of bytes and is never decoded. The scans
for what has changed are written with `map` and `compress`, which run without the interpreter.
"""

from itertools import compress, count, filterfalse, takewhile
from operator import eq, ne
from typing import Any

import msgspec
from msgspec import Raw

from ..core.data.values import copyData

Operation = dict[str, Any]
Memo = dict[tuple[str, bytes, bytes], list[Operation]]
"""The operations for large parts that have been compared already, as they often are in each member's view."""

_decode = msgspec.msgpack.Decoder().decode
_decodeMap = msgspec.msgpack.Decoder(dict[str | int, Raw]).decode
_decodeArray = msgspec.msgpack.Decoder(list[Raw]).decode
_encode = msgspec.msgpack.Encoder().encode
_MAPS = frozenset((*range(0x80, 0x90), 0xDE, 0xDF))
_ARRAYS = frozenset((*range(0x90, 0xA0), 0xDC, 0xDD))
_CONTAINERS = _MAPS | _ARRAYS
_SCALARS = frozenset((str, int, float, bool, type(None)))
_NAMES = frozenset((str,))
# Maps of 2 to 15 entries.
_RECORDS = range(0x82, 0x90)
_WORTH_REMEMBERING = 48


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
    return [] if old == new else _compare(old, new, "", {} if memo is None else memo)


def _between(oldPart: Raw, newPart: Raw, path: str, memo: Memo) -> list[Operation]:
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
    if old[0] in _MAPS and new[0] in _MAPS:
        operations = _betweenMaps(old, new, path, memo)
    elif old[0] in _ARRAYS and new[0] in _ARRAYS:
        operations = _betweenArrays(_decodeArray(old), _decodeArray(new), path, memo)
    # A few small steps are kept even where the whole is shorter, so that the same change has the same shape.
    if operations is None or (len(operations) > 4 and len(_encode(operations)) > 2 * (len(new) + len(path) + 24)):
        return [{"op": "replace", "path": path, "value": valueOf(new)}]
    return operations


def _betweenMaps(oldMap: bytes, newMap: bytes, path: str, memo: Memo) -> list[Operation] | None:
    """None if the map is to be replaced whole."""
    try:
        old, new = _decodeMap(oldMap), _decodeMap(newMap)
    except msgspec.ValidationError:
        # Other keys can be equal here and differ as text, as 1 and 1.0 do.
        return None
    if len(new) != _lengthOf(newMap):
        return None
    operations: list[Operation] = []
    if list(old) != list(new):
        if not _NAMES.issuperset(map(type, new)) and len(set(map(str, new))) < len(new):
            return None
        # Clients put an added key last. So keys stay for as long as they come in the old order, and the rest are
        # removed and added again.
        rest = iter(old)
        staying = set(takewhile(lambda key: key in rest, new))
        if 2 * len(staying) < len(old.keys() & new.keys()):
            return None
        operations = [{"op": "remove", "path": _child(path, key)} for key in filterfalse(staying.__contains__, old)]
        if operations:
            old = dict(compress(old.items(), map(staying.__contains__, old)))
    for key in compress(new, map(ne, map(old.get, new), new.values())):
        if key in old:
            operations += _between(old[key], new[key], _child(path, key), memo)
        else:
            operations.append({"op": "add", "path": _child(path, key), "value": valueOf(new[key])})
    return operations


def _lengthOf(packedMap: bytes) -> int:
    first = packedMap[0]
    return first & 0x0F if first < 0xDE else int.from_bytes(packedMap[1 : 3 if first == 0xDE else 5])


def _betweenArrays(old: list[Raw], new: list[Raw], path: str, memo: Memo) -> list[Operation]:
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


def _child(path: str, key: str | int) -> str:
    return f"{path}/{str(key).replace('~', '~0').replace('/', '~1')}"
