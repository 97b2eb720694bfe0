"""A digest of the classes and lengths in a value, for the usual kinds of state. It costs a third of a `survey`."""

import enum
import gc
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from operator import length_hint
from typing import Any

from .differences import isChangeableClass
from .parts import SCALARS, fieldNames

# Longer ones are not remembered, which bounds the memory that this takes.
_SHORT_LEVEL = 1024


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
        # The classes at one depth are mostly the same from turn to turn, and from room to room.
        self._rememberedPlan = lru_cache(maxsize=64)(self._plan)

    def _plan(self, kinds: tuple[type, ...]) -> tuple[int, bytes] | None:
        """For the classes at one depth: their digest, and which of them to look into. None if one is unknown."""
        if SCALARS.issuperset(present := set(kinds)):
            return hash(kinds), b""
        return (hash(kinds), bytes(map(self._containers.__contains__, kinds))) if present <= self._known else None

    def sketch(self, value: Any) -> int | None:
        """For a value without cycles. None if it holds any other class, or something changeable in two places."""
        marks: list[int] = []
        containers: list[Any] = []
        level = [value]
        while level:
            kinds = tuple(map(type, level))
            if (plan := (self._rememberedPlan if len(kinds) <= _SHORT_LEVEL else self._plan)(kinds)) is None:
                return None
            mark, isContainer = plan
            marks.append(mark)
            if not isContainer:
                break
            containers += (level := [*compress(level, isContainer)])
            level = gc.get_referents(*level)
        if len(set(map(id, containers))) < len(containers):
            changeable = [id(each) for each in containers if type(each) in self._changeable]
            if len(set(changeable)) < len(changeable):
                return None
        return hash((*marks, *map(length_hint, containers)))
