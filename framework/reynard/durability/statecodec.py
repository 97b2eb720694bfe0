"""The stored form of an extension's state.

It is the MessagePack of the state. If an object that can change is in several places of it, as in
`state.current = state.players[0]`, it is an array of that and of the paths to each such object.
"""

from typing import Any

import msgspec

from ..core.data.codec import NOT_DATA, Codec, checkType, encode
from ..core.data.differences import firstDifference, isChangeableClass, survey
from ..core.data.parts import SCALARS, partsOf, replaceParts
from ..core.data.sketch import Sketcher
from ..extension.errors import ExtensionError

Path = tuple[bytes, ...]
"""The way to a part of the state. Each key, index or field name is encoded, so that a path means the same in a
class and in a dict of its fields."""
Shared = list[list[Path]]
"""For each object that is in several places, the paths to them."""

_ARRAY_OF_TWO = b"\x92"
_decodePair = msgspec.msgpack.Decoder(tuple[msgspec.Raw, Shared]).decode


class StateCodec:
    def __init__(self, kind: Any) -> None:
        checkType(kind)
        self._codec = Codec(kind)
        self._sketch = Sketcher(self._codec.classes).sketch
        self.shape = self._codec.shape

    def pack(self, state: Any, last: tuple[bytes, int] = (b"", 0)) -> tuple[bytes, int]:
        """Raises `ExtensionError` unless the state would come back as it is.

        Gives the bytes and a digest. With the last such pair, it skips the checks that have been made already.
        """
        try:
            encoded = encode(state)
            sketch = self._sketch(state)
            digest, hasShared = survey(state) if sketch is None else (sketch, False)
            packed = _withSharedPaths(encoded, state) if hasShared else encoded
            if (packed, digest) != last:
                copy = self._codec.decode(encoded)
                if self._codec.hasHooks or (digest != last[1] and digest != self._sketch(copy)):
                    self._codec.check(state, digest if sketch is None else survey(state).digest, encoded, copy)
        except msgspec.DecodeError as error:
            raise ExtensionError(
                f"the state does not fit its annotations, so it could not be loaded: {error}"
            ) from None
        except NOT_DATA as error:
            raise ExtensionError(f"the state cannot be stored: {error}") from None
        return packed, digest

    def unpack(self, packed: bytes) -> Any:
        encoded, shared = _split(packed)
        return _restoreShared(self._codec.decode(encoded), shared)


def packUnchecked(state: Any) -> bytes:
    encoded = encode(state)
    return _withSharedPaths(encoded, state) if survey(state).hasShared else encoded


def tryPack(state: Any) -> bytes | None:
    try:
        return packUnchecked(state)
    except NOT_DATA:
        return None


def unpackFields(packed: bytes) -> Any:
    """As dicts, lists and scalars."""
    encoded, shared = _split(packed)
    return _restoreShared(msgspec.msgpack.decode(encoded), shared)


def _split(packed: bytes) -> tuple[bytes, Shared]:
    if not packed.startswith(_ARRAY_OF_TWO):
        return packed, []
    encoded, shared = _decodePair(packed)
    return bytes(encoded), shared


def _withSharedPaths(encoded: bytes, state: Any) -> bytes:
    places: dict[int, list[Path]] = {}

    def visit(value: Any, path: Path) -> None:
        if isChangeableClass(type(value)):
            places.setdefault(id(value), []).append(path)
            if len(places[id(value)]) > 1:
                return
        for step, part in partsOf(value):
            if type(part) not in SCALARS:
                visit(part, (*path, encode(step)))

    visit(state, ())
    return encode((msgspec.Raw(encoded), [paths for paths in places.values() if len(paths) > 1]))


def _restoreShared(state: Any, shared: Shared) -> Any:
    groups = {path: number for number, paths in enumerate(shared) for path in paths}
    wanted = {path[:length] for path in groups for length in range(len(path) + 1)}
    firsts: dict[int, Any] = {}

    def visit(value: Any, path: Path) -> Any:
        if path not in wanted:
            return value
        first = firsts.setdefault(groups[path], value) if path in groups else value
        # After a migration, the two places may no longer hold the same.
        if first is not value and firstDifference(first, value) is None:
            return first
        return replaceParts(value, lambda step, part: visit(part, (*path, encode(step))))

    return visit(state, ())
