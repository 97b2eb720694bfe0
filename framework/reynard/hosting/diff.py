"""Finds the RFC 6902 operations between two views.

Views are compared as MessagePack, so an unchanged part costs one comparison of bytes and is never decoded.
"""

from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from ..core.values import plain

_decodeMap = msgspec.msgpack.Decoder(dict[Any, Raw]).decode
_decodeArray = msgspec.msgpack.Decoder(list[Raw]).decode
_MAPS = frozenset((*range(0x80, 0x90), 0xDE, 0xDF))
_ARRAYS = frozenset((*range(0x90, 0xA0), 0xDC, 0xDD))
# About what an operation takes on the wire beside its path and its value.
_OVERHEAD = 24


class _Step(NamedTuple):
    op: str
    path: str
    value: Raw | None = None

    @property
    def size(self) -> int:
        return _OVERHEAD + len(self.path) + (len(self.value) if self.value is not None else 0)


def unpack(packed: bytes | Raw) -> Any:
    return plain(msgspec.msgpack.decode(packed))


def diff(old: bytes, new: bytes) -> list[dict[str, Any]]:
    steps = [] if old == new else _between(Raw(old), Raw(new), "")
    return [
        {"op": op, "path": path} if value is None else {"op": op, "path": path, "value": unpack(value)}
        for op, path, value in steps
    ]


def _between(old: Raw, new: Raw, path: str) -> list[_Step]:
    whole = _Step("replace", path, new)
    tags = {memoryview(old)[0], memoryview(new)[0]}
    if tags <= _MAPS:
        steps = _betweenMaps(_decodeMap(old), _decodeMap(new), path)
    elif tags <= _ARRAYS:
        steps = _betweenArrays(_decodeArray(old), _decodeArray(new), path)
    else:
        return [whole]
    # A few small steps are kept even where the whole is shorter, so that the same change has the same shape.
    return [whole] if len(steps) > 4 and sum(step.size for step in steps) > 2 * whole.size else steps


def _betweenMaps(old: dict[Any, Raw], new: dict[Any, Raw], path: str) -> list[_Step]:
    steps = [_Step("remove", _child(path, key)) for key in old if key not in new]
    for key, value in new.items():
        before = old.get(key)
        if before is None:
            steps.append(_Step("add", _child(path, key), value))
        elif before != value:
            steps += _between(before, value, _child(path, key))
    return steps


def _betweenArrays(old: list[Raw], new: list[Raw], path: str) -> list[_Step]:
    steps = _aligned(old, new, path)
    if len(steps) > 2 and new and new[0] in old[1:]:
        # A log of fixed length: entries leave at the front and arrive at the back.
        gone = old.index(new[0], 1)
        if gone < len(steps) and old[gone:] == new[: len(old) - gone]:
            slid = [_Step("remove", f"{path}/0")] * gone + _aligned(old[gone:], new, path)
            return min(steps, slid, key=len)
    return steps


def _aligned(old: list[Raw], new: list[Raw], path: str) -> list[_Step]:
    """Takes a difference in length to be one run of insertions or removals."""
    shared = paired = min(len(old), len(new))
    if len(old) != len(new):
        start = next((index for index in range(shared) if old[index] != new[index]), shared)
        while paired > start and old[paired - shared - 1] == new[paired - shared - 1]:
            paired -= 1
    steps = []
    for index in [index for index in range(paired) if old[index] != new[index]]:
        steps += _between(old[index], new[index], f"{path}/{index}")
    steps += [_Step("remove", f"{path}/{paired}")] * (len(old) - shared)
    steps += [_Step("add", f"{path}/{index}", new[index]) for index in range(paired, paired + len(new) - shared)]
    return steps


def _child(path: str, key: Any) -> str:
    name = key if type(key) is str else next(iter(plain({key: None})))
    return f"{path}/{name.replace('~', '~0').replace('/', '~1')}"
