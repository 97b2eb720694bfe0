"""Finds the changed parts of a long MessagePack map or array, without making an object for each unchanged one.

It cuts both versions in half, drops a half whose bytes are the same, and goes on with the other.
"""

from itertools import compress
from operator import ne
from typing import Any

import msgspec
from msgspec import Raw

MAPS = frozenset((*range(0x80, 0x90), 0xDE, 0xDF))
ARRAYS = frozenset((*range(0x90, 0xA0), 0xDC, 0xDD))
"""The bytes that begin a map, and an array."""
decodeMap = msgspec.msgpack.Decoder(dict[str | int, Raw]).decode
decodeArray = msgspec.msgpack.Decoder(list[Raw]).decode

Change = tuple[Any, bytes | Raw, bytes | Raw]
"""A key or an index, with its old part and its new one."""
_Run = tuple[int, int, bytes, bytes]
"""Neighbouring entries: the index of the first, their number, and their old and new bytes."""

_LONG_MAP, _LONG_ARRAY = b"\xdf", b"\xdd"
_ZERO_OR_ONE = b"\0" + b"\1" * 255
# So few entries are decoded sooner than they are cut.
_SHORT_RUN = 24
# Once both halves have differed this often, the changes are likely to be everywhere.
_MAX_FORKS = 2


class _Head(msgspec.Struct, array_like=True):
    """An array's first item. msgspec skips the others."""

    item: Raw


_decodeHead = msgspec.msgpack.Decoder(_Head).decode


def headerOf(container: bytes) -> tuple[int, int]:
    """Where its entries begin, and how many it has."""
    if (first := container[0]) < 0xDC:
        return 1, first & 0x0F
    start = 5 if first & 1 else 3
    return start, int.from_bytes(container[1:start])


def changedParts(old: bytes, new: bytes) -> list[Change] | None:
    """For a map or an array. None if its length or its keys have changed, or if no part of it can be skipped."""
    start, length = headerOf(new)
    if old[:start] != new[:start]:
        return None
    if len(old) == len(new) == start + length:
        return _changedBytes(old, new, start)
    if length <= 3 * _SHORT_RUN:
        return None
    isMap = new[0] in MAPS
    runs = _changedRuns((0, length, old[start:], new[start:]), 1 + isMap, _MAX_FORKS)
    if sum(run[1] for run in runs) == length:
        return None
    changes: list[Change] = []
    for first, size, oldRun, newRun in runs:
        header = (_LONG_MAP if isMap else _LONG_ARRAY) + size.to_bytes(4)
        if isMap:
            try:
                oldMap, newMap = decodeMap(header + oldRun), decodeMap(header + newRun)
            except msgspec.ValidationError:
                return None
            if len(newMap) != size or list(oldMap) != list(newMap):
                return None
            steps, before, after = list[Any](newMap), list(oldMap.values()), list(newMap.values())
        else:
            steps = list(range(first, first + size))
            before, after = decodeArray(header + oldRun), decodeArray(header + newRun)
        changes += compress(zip(steps, before, after, strict=True), map(ne, before, after))
    return changes


def _changedBytes(old: bytes, new: bytes, start: int) -> list[Change]:
    """For an array of one byte an item, such as a board of small numbers."""
    differences = (int.from_bytes(old) ^ int.from_bytes(new)).to_bytes(len(new)).translate(_ZERO_OR_ONE)
    changes: list[Change] = []
    at = 0
    while (at := differences.find(1, at + 1)) > 0:
        changes.append((at - start, old[at : at + 1], new[at : at + 1]))
    return changes


def _changedRuns(run: _Run, itemsPerEntry: int, forks: int) -> list[_Run]:
    first, size, old, new = run
    if size <= _SHORT_RUN or forks == 0:
        return [run]
    half = size // 2
    cut = _lengthOfFirst(half * itemsPerEntry, size * itemsPerEntry, old)
    if new.startswith(old[:cut]):
        return _changedRuns((first + half, size - half, old[cut:], new[cut:]), itemsPerEntry, forks)
    newCut = _lengthOfFirst(half * itemsPerEntry, size * itemsPerEntry, new)
    front, back = (first, half, old[:cut], new[:newCut]), (first + half, size - half, old[cut:], new[newCut:])
    if back[2] == back[3]:
        return _changedRuns(front, itemsPerEntry, forks)
    return _changedRuns(front, itemsPerEntry, forks - 1) + _changedRuns(back, itemsPerEntry, forks - 1)


def _lengthOfFirst(wanted: int, total: int, items: bytes) -> int:
    """The bytes that the first `wanted` items take. Two headers make them one array, at the front of another."""
    inner = _LONG_ARRAY + wanted.to_bytes(4)
    return len(_decodeHead(_LONG_ARRAY + (1 + total - wanted).to_bytes(4) + inner + items).item) - len(inner)
