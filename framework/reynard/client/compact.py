"""Decodes compact updates, the binary form of a real-time view's `state` and `patch`."""

import struct
from typing import Any

import attrs
import msgspec

from reynard.client.patches import applyPatch

CHANGES, WHOLE_VIEW = 1, 2

_FLOAT = struct.Struct(">d")
_INTEGER, _STEPS, _DOUBLE, _JSON = range(4)


def readHead(message: bytes) -> int:
    """The id of the room that a compact update is for."""
    return _Reader(message, 1).number()


class CompactView:
    """One room's view, as its compact updates have built it."""

    def __init__(self) -> None:
        self.view: Any = None
        """Each change makes a new value, which shares its unchanged parts with the old."""
        self.time = 0.0
        self.input = 0
        self.tickRate: float | None = None
        self._milliseconds = 0
        self._maps: list[_EntityMap] | None = None

    def apply(self, message: bytes) -> None:
        """Raises `ValueError` for a message that does not fit. Only a whole view can follow that."""
        maps, self._maps = self._maps, None
        reader = _Reader(message)
        [kind] = reader.take(1)
        reader.number()
        milliseconds, lastInput = _signed(reader.number()), _signed(reader.number())
        text = reader.take(reader.number())
        if kind == WHOLE_VIEW:
            whole = msgspec.json.decode(text, type=_WholeView)
            view, self.tickRate, maps = whole.view, whole.tickRate, [_EntityMap(each) for each in whole.entities]
        elif kind == CHANGES and maps is not None:
            view = applyPatch(self.view, msgspec.json.decode(text, type=list[Any])) if text else self.view
            milliseconds, lastInput = self._milliseconds + milliseconds, self.input + lastInput
        else:
            raise ValueError(f"Expected a whole view, and got a message of kind {kind}.")
        changed = [each for each in maps if each.read(reader)]
        if not reader.isAtEnd:
            raise ValueError("The update goes on after its last map.")
        self.view = applyPatch(view, [{"op": "replace", "path": each.path, "value": each.items} for each in changed])
        self._maps, self._milliseconds = maps, milliseconds
        self.time, self.input = milliseconds / 1000, lastInput


class _Layout(msgspec.Struct):
    path: str
    fields: list[str]
    steps: list[tuple[float, float] | None]


class _WholeView(msgspec.Struct):
    view: Any
    tickRate: int | float | None
    entities: list[_Layout]


class _Reader:
    __slots__ = ("_data", "_place")

    def __init__(self, data: bytes, place: int = 0) -> None:
        self._data, self._place = data, place

    @property
    def isAtEnd(self) -> bool:
        return self._place == len(self._data)

    def number(self) -> int:
        value = 0
        for shift in range(0, 56, 7):
            if self._place >= len(self._data):
                break
            byte = self._data[self._place]
            self._place += 1
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ValueError("A number in the update has no end.")

    def take(self, count: int) -> bytes:
        start, self._place = self._place, self._place + count
        if self._place > len(self._data):
            raise ValueError("The update is cut short.")
        return self._data[start : self._place]


def _signed(number: int) -> int:
    return (number >> 1) ^ -(number & 1)


@attrs.define
class _Entity:
    key: str
    kinds: list[int]
    """For each field, the kind of its last value."""
    counts: list[int]
    """For each field, the integer or the count of steps to which a difference is added."""


class _EntityMap:
    def __init__(self, layout: _Layout) -> None:
        if len(layout.steps) != len(layout.fields) or any(step and not step[1] for step in layout.steps):
            raise ValueError(f"The steps of {layout.path} do not fit its fields.")
        self.path = layout.path
        self.items: dict[str, dict[str, Any]] = {}
        self._fields, self._steps = layout.fields, layout.steps
        self._entities: dict[int, _Entity] = {}

    def read(self, reader: _Reader) -> bool:
        """Takes this map's part of an update, and gives whether `items` is a new dict."""
        removed = [reader.number() for _ in range(reader.number())]
        records = _Reader(reader.take(reader.number()))
        if not removed and records.isAtEnd:
            return False
        self.items = self.items.copy()
        try:
            for id in removed:
                del self.items[self._entities.pop(id).key]
            while not records.isAtEnd:
                self._readRecord(records)
        except KeyError as error:
            raise ValueError(f"{self.path} has no item {error}.") from None
        return True

    def _readRecord(self, reader: _Reader) -> None:
        count = len(self._fields)
        id, mask = divmod(reader.number(), 1 << count)
        isNew = not mask
        if mask:
            entity = self._entities[id]
            item = self.items[entity.key].copy()
        else:
            if id in self._entities:
                raise ValueError(f"{self.path} has an item {id} already.")
            key = reader.take(reader.number()).decode()
            entity = self._entities[id] = _Entity(key, [_JSON] * count, [0] * count)
            item, mask = {}, (1 << count) - 1
        for index in range(mask.bit_length()):
            if mask >> index & 1:
                item[self._fields[index]] = self._readValue(reader, entity, index, 0 if isNew else reader.number())
        self.items[entity.key] = item

    def _readValue(self, reader: _Reader, entity: _Entity, index: int, difference: int) -> Any:
        if not difference:
            head = reader.number()
            kind = entity.kinds[index] = head & 3
            if kind == _JSON:
                return msgspec.json.decode(reader.take(head >> 2))
            if head == _DOUBLE:
                return _FLOAT.unpack(reader.take(8))[0]
            count = _signed(head >> 2)
        else:
            kind, count = entity.kinds[index], entity.counts[index] + _signed(difference)
        entity.counts[index] = count
        if kind == _INTEGER:
            return count
        if kind == _STEPS and (step := self._steps[index]):
            return count * step[0] / step[1]
        raise ValueError(f"The field {self._fields[index]} of {self.path} cannot take that kind of value.")
