"""The two forms in which a map's changes are spelt: compact bytes, and the operations of a patch."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Protocol

from . import compact
from .diff import Operation, childPath
from .entities import Layout
from .items import Item, fieldsOf

_number, _join = compact.number, b"".join


class Form(Protocol):
    def removals(self, items: Iterable[Item]) -> list[Any]: ...

    def additions(self, items: Iterable[Item]) -> list[Any]:
        """A record for each."""

    def changes(self, olds: Sequence[Item], news: Sequence[Item]) -> list[Any]:
        """A record for each pair, which is empty if they show the same."""

    def concatenated(self, records: Iterable[Any]) -> Any:
        """Several records as one."""

    def update(self, removals: Sequence[Any], records: Iterable[Any]) -> Any:
        """All that has happened to one viewer's map."""


class _CompactForm:
    concatenated = _join

    def removals(self, items: Iterable[Item]) -> list[bytes]:
        return [_number(item.id) for item in items]

    def additions(self, items: Iterable[Item]) -> list[bytes]:
        return [item.addition or _additionOf(item) for item in items]

    def changes(self, olds: Sequence[Item], news: Sequence[Item]) -> list[bytes]:
        return [compact.change(new.id, old.codes, new.codes) for old, new in zip(olds, news, strict=True)]

    def update(self, removals: Sequence[bytes], records: Iterable[bytes]) -> bytes:
        data = _join(records)
        if removals:
            return _join((_number(len(removals)), *removals, _number(len(data)), data))
        return b"\0" + _number(len(data)) + data


def _additionOf(item: Item) -> bytes:
    item.addition = compact.addition(item.id, item.name, item.codes)
    return item.addition


COMPACT = _CompactForm()
NO_CHANGES = COMPACT.update((), ())


class PlainForm:
    def __init__(self, path: str, layout: Layout) -> None:
        self._path, self._layout = path, layout

    def removals(self, items: Iterable[Item]) -> list[Operation]:
        return [{"op": "remove", "path": childPath(self._path, item.name)} for item in items]

    def additions(self, items: Iterable[Item]) -> list[list[Operation]]:
        path, layout = self._path, self._layout
        return [[{"op": "add", "path": childPath(path, item.name), "value": fieldsOf(item, layout)}] for item in items]

    def changes(self, olds: Sequence[Item], news: Sequence[Item]) -> list[list[Operation]]:
        return list(map(self._changed, olds, news))

    def _changed(self, old: Item, new: Item) -> list[Operation]:
        path, values = childPath(self._path, new.name), fieldsOf(new, self._layout)
        fields = [name for name, one, other in zip(values, old.codes, new.codes, strict=True) if one != other]
        if 2 * len(fields) > len(values):
            return [{"op": "replace", "path": path, "value": values}]
        return [{"op": "replace", "path": f"{path}/{name}", "value": values[name]} for name in fields]

    def concatenated(self, records: Iterable[list[Operation]]) -> list[Operation]:
        return [*chain.from_iterable(records)]

    def update(self, removals: Sequence[Operation], records: Iterable[list[Operation]]) -> list[Operation]:
        return [*removals, *chain.from_iterable(records)]
