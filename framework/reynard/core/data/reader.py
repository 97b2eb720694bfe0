"""Turns input that has been decoded into dicts, lists and scalars into the types of an annotation."""

from functools import partial
from typing import Any

import msgspec

from .codec import outline, prepareKeys
from .differences import groupsIn
from .structs import NewObjects
from .values import SAFE_INTEGERS, checkInbound


class Reader:
    def __init__(self, kind: Any, integers: range = SAFE_INTEGERS, ignoresUnknown: bool = False) -> None:
        """`kind` may be a list of fields, as `msgspec.defstruct` takes them."""
        objects = NewObjects(forbidsUnknown=not ignoresUnknown)
        if isinstance(kind, list):
            fields: Any = [(name, objects.substitute(annotation), *default) for name, annotation, *default in kind]
            self.kind: Any = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        else:
            self.kind = objects.substitute(kind)
        self._objects = objects if objects.classes else None
        self._integers = integers
        prepareKeys(self.kind)
        shape = outline(self.kind)
        self._hasNumberKeys = "DictType(IntType" in shape or "DictType(FloatType" in shape
        # An option doubles the time that msgspec takes for a few numbers.
        self._convert = partial(msgspec.convert, str_keys=True) if "DictType" in shape else msgspec.convert

    def read(self, data: Any) -> Any:
        """Raises `msgspec.ValidationError`, or `Refusal`."""
        try:
            value = self._convert(data, self.kind)
        except msgspec.ValidationError as error:
            if "got `float`" not in str(error):
                raise
            value = self._convert(_withIntegers(data), self.kind)
        if self._hasNumberKeys:
            # A key was text when the message was checked, and may spell a number that could not be sent on.
            for kind, group in groupsIn(value):
                for key in (key for each in group for key in each) if kind is dict else ():
                    if type(key) in (int, float):
                        checkInbound(key, 0, self._integers)
        return value if self._objects is None else self._objects.build(value)


def _withIntegers(data: Any) -> Any:
    """Some engines write every number as a float. One past 2**53 may have been rounded, so it stays a float."""
    if type(data) is dict:
        return {key: _withIntegers(item) for key, item in data.items()}
    if type(data) is list:
        return [_withIntegers(item) for item in data]
    return int(data) if type(data) is float and data.is_integer() and abs(data) <= 2**53 else data
