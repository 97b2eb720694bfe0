"""Finds the public members of a class, in the order of its source."""

import inspect
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import attrs
import msgspec

from reynard.loading.docstrings import attributeDocs

from .annotations import spellType, spellValue


class Attribute(NamedTuple):
    name: str
    kind: str
    default: str
    description: str
    isField: bool
    """A field of a record may be plain from its name and type, and so needs no description."""


class Method(NamedTuple):
    name: str
    function: Callable[..., Any]
    description: str


def attributesOf(cls: type, without: Collection[type] = ()) -> list[Attribute]:
    """Its annotated attributes and its properties, other than those that it has from the classes `without`."""
    docs, defaults = attributeDocs(cls), _fieldDefaults(cls)
    found = {}
    for base in _basesOf(cls, without):
        for name, kind in inspect.get_annotations(base).items():
            hasValue = name in vars(base) and not inspect.isdatadescriptor(vars(base)[name])
            default = defaults.get(name, spellValue(vars(base)[name]) if hasValue else "")
            found[name] = Attribute(name, spellType(kind), default, docs.get(name, ""), name in defaults)
        for name, member in vars(base).items():
            if isinstance(member, property) and member.fget is not None:
                kind = spellType(inspect.signature(member.fget).return_annotation)
                found[name] = Attribute(name, kind, "", inspect.getdoc(member) or "", False)
    return [each for name, each in found.items() if not name.startswith("_")]


def methodsOf(cls: type, without: Collection[type] = ()) -> list[Method]:
    found = {}
    for base in _basesOf(cls, without):
        for name in vars(base):
            if not name.startswith("_") and inspect.isfunction(member := getattr(cls, name)):
                found[name] = Method(name, member, inspect.getdoc(member) or "")
    return list(found.values())


def _basesOf(cls: type, without: Collection[type]) -> Sequence[type]:
    skipped = {base for each in without for base in each.__mro__}
    return [base for base in reversed(cls.__mro__) if base.__module__.startswith("reynard.") and base not in skipped]


def _fieldDefaults(cls: type) -> dict[str, str]:
    if attrs.has(cls):
        return {field.name: _spellDefault(field.default) for field in attrs.fields(cls)}
    if issubclass(cls, msgspec.Struct):
        return dict.fromkeys(cls.__struct_fields__, "")
    return dict.fromkeys(getattr(cls, "_fields", ()), "")


def _spellDefault(default: Any) -> str:
    if hasattr(default, "factory"):
        return "" if default.takes_self else spellValue(default.factory())
    return "" if default is attrs.NOTHING else spellValue(default)
