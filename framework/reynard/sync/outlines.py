"""A view without its entities. A mark stands where each `Entities` was, so the rest is diffed as any other view."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ..core.data.values import checkSize, plain, refuseUnplain
from ..core.limits.options import Limits
from .diff import Memo, Operation, childPath, diff
from .entities import Entities

# Never sent, so no player's text can be taken for it.
_MARK = f"entities {secrets.token_hex(12)}"
_PACKED_MARK = _MARK.encode()
_encode = msgspec.msgpack.Encoder().encode


class Packer:
    def __init__(self) -> None:
        self._found: list[Entities] = []
        self._encode = msgspec.msgpack.Encoder(enc_hook=self._note).encode

    def _note(self, value: object) -> str:
        if type(value) is not Entities:
            refuseUnplain(value)
        self._found.append(value)  # type: ignore[arg-type]
        return _MARK

    def pack(self, view: Any) -> tuple[bytes, list[Entities]]:
        """Bytes that differ whenever the outline does, and the entities in the order of their marks."""
        found = self._found = []
        return self._encode(view), found


def _mark(value: object) -> str:
    return _MARK if type(value) is Entities else str(refuseUnplain(value))


class Outline:
    __slots__ = ("_packed", "_value", "paths", "source")

    def __init__(self, view: Any, source: bytes, count: int, limits: Limits) -> None:
        """`source` and `count` are from `Packer.pack`. Raises for what cannot be sent."""
        self.source = source
        marked = msgspec.to_builtins(view, builtin_types=(bytes,), str_keys=True, enc_hook=_mark) if count else view
        self._value = plain(marked)
        checkSize(self._value, "The view", limits)
        self._packed = _encode(self._value)
        self.paths = tuple(_pathsIn(self._value, "")) if count else ()
        if len(self.paths) != count:
            raise ValueError("Entities cannot be a key, or lie under one of two keys that would arrive as the same")

    def filledWith(self, maps: Sequence[Any]) -> Any:
        return _filled(self._value, iter(maps)) if maps else self._value

    def patchFrom(self, old: "Outline") -> list[Operation] | None:
        """None if no patch leaves the maps of entities where they are."""
        if old.paths != self.paths:
            return None
        memo = Memo()
        memo.keeps = _PACKED_MARK
        operations = diff(old._packed, self._packed, memo)
        return None if _PACKED_MARK in _encode(operations) else operations


def _pathsIn(value: Any, path: str) -> Iterator[str]:
    if value == _MARK:
        yield path
    elif isinstance(value, dict | list | tuple) and _PACKED_MARK in _encode(value):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _pathsIn(part, childPath(path, key))


def _filled(value: Any, maps: Iterator[Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(part, maps) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_filled(part, maps) for part in value]
    return next(maps) if value == _MARK else value
