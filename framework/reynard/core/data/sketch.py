"""A digest of the classes and lengths in a value, for the usual kinds of state. It costs a third of a `survey`."""

import enum
import gc
from collections.abc import Iterable
from itertools import compress
from operator import length_hint
from typing import Any

from .differences import isChangeableClass
from .parts import SCALARS, fieldNames


class Sketcher:
    def __init__(self, classes: Iterable[type]) -> None:
        """`classes` are those of the value's annotation."""
        classes = list(classes)
        # The collector lists the fields of an object with slots. For one with a dict, it depends on the object's past.
        records = {cls for cls in classes if fieldNames(cls) is not None and not cls.__dictoffset__}
        self._containers = {dict, list, tuple, set, frozenset, *records}
        self._changeable = set(filter(isChangeableClass, self._containers))
        # It lists each record's class too.
        self._known = {*SCALARS, *self._containers, type, *(cls for cls in classes if issubclass(cls, enum.Enum))}

    def sketch(self, value: Any) -> int | None:
        """For a value without cycles. None if it holds any other class, or something changeable in two places."""
        marks: list[Any] = []
        containers: list[Any] = []
        level = [value]
        while level:
            kinds = list(map(type, level))
            marks += kinds
            if SCALARS.issuperset(kinds):
                break
            if not self._known.issuperset(kinds):
                return None
            level = list(compress(level, map(self._containers.__contains__, kinds)))
            containers += level
            level = gc.get_referents(*level)
        if len(set(map(id, containers))) < len(containers):
            changeable = [id(each) for each in containers if type(each) in self._changeable]
            if len(set(changeable)) < len(changeable):
                return None
        return hash((*marks, *map(length_hint, containers)))
