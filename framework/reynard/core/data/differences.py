"""Finds where a value and its stored copy differ, also where `==` would not: in a class, or in a time zone."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, time
from itertools import chain, compress, repeat
from operator import attrgetter, is_
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from .parts import SCALARS, fieldNames, partsOf, pathTo

# The 0 in a float field comes back as 0.0, which does no harm.
_ALIKE: dict[type, type] = {int: float}


class Survey(NamedTuple):
    digest: int
    """Of the classes and the lengths at every place in a value, and not of its numbers or texts."""
    hasShared: bool
    """Whether something that can be changed is in two places."""


def survey(value: Any) -> Survey:
    """For a value without cycles. It takes a whole level at a time with `map`, which runs without the interpreter."""
    marks: list[Any] = []
    changeable: list[Any] = []
    for kinds, groups in _levels(value):
        marks += map(_ALIKE.get, kinds, kinds)
        for kind, group in groups:
            traits = _traitsOf(kind)
            if traits.measure is not None:
                marks += map(traits.measure, group)
            if traits.isChangeable:
                changeable += group
    return Survey(hash(tuple(marks)), len(set(map(id, changeable))) < len(changeable))


def groupsIn(value: Any) -> Iterator[tuple[type, list[Any]]]:
    """Everything in a value but for plain scalars, by class."""
    return chain.from_iterable(groups for _, groups in _levels(value))


def _levels(value: Any) -> Iterator[tuple[list[type], list[tuple[type, list[Any]]]]]:
    level = [value]
    while level:
        kinds, groups = list(map(type, level)), []
        below: list[Any] = []
        for kind in () if SCALARS.issuperset(kinds) else dict.fromkeys(kinds):
            if kind not in SCALARS:
                groups.append((kind, group := list(compress(level, map(is_, kinds, repeat(kind))))))
                for parts in _traitsOf(kind).parts:
                    below += parts(group)
        yield kinds, groups
        level = below


class _Traits(NamedTuple):
    parts: list[Callable[[list[Any]], Iterable[Any]]]
    measure: Callable[[Any], Any] | None = None
    isChangeable: bool = False


# Weak, so that a reload frees the old classes.
_traits: WeakKeyDictionary[type, _Traits] = WeakKeyDictionary()


def _traitsOf(kind: type) -> _Traits:
    return _traits.get(kind) or _traits.setdefault(kind, _findTraits(kind))


def _findTraits(kind: type) -> _Traits:
    if issubclass(kind, dict):
        return _Traits([chain.from_iterable, lambda group: chain.from_iterable(map(dict.values, group))], len, True)
    if issubclass(kind, list | tuple | set | frozenset):
        return _Traits([chain.from_iterable], len, issubclass(kind, list | set))
    if issubclass(kind, datetime | time):
        return _Traits([], attrgetter("tzinfo"))
    if (names := fieldNames(kind)) is None:
        return _Traits([], None, kind is bytearray)

    def column(name: str) -> Callable[[list[Any]], Iterable[Any]]:
        return lambda group: map(getattr, group, repeat(name), repeat(None))

    countStrays = (lambda record: len(vars(record).keys() - names)) if kind.__dictoffset__ else None
    return _Traits([column(name) for name in names], countStrays, not _isFrozen(kind))


def _isFrozen(kind: Any) -> bool:
    options = getattr(kind, "__dataclass_params__", None) or getattr(kind, "__struct_config__", None)
    return bool(options.frozen if options else kind.__setattr__.__name__ == "_frozen_setattrs")


def isChangeableClass(kind: type) -> bool:
    return _traitsOf(kind).isChangeable


def firstDifference(before: Any, after: Any, path: str = "$") -> str | None:
    kind = type(before)
    if kind is not type(after):
        isSame = kind is int and type(after) is float and before == after
        return None if isSame else f"the {kind.__name__} at {path} comes back as {type(after).__name__}"
    if isinstance(before, datetime | time) and before.tzinfo != after.tzinfo:
        return f"the {kind.__name__} at {path} would lose its time zone, {before.tzinfo}. Keep it in UTC"
    if isinstance(before, set | frozenset) and len(before) == len(after):
        copies = {member: member for member in after}
        found = (firstDifference(each, copies.get(each), f"{path}{{{each!r}}}") for each in before)
        return next(filter(None, found), None)
    if (names := fieldNames(kind)) is not None:
        for name in getattr(before, "__dict__", {}).keys() - names:
            return f"{path}.{name} is not a field of {kind.__name__}, so it would be lost"
    elif not isinstance(before, dict | list | tuple):
        return None if before == after or before != before else f"{before!r} at {path} comes back as {after!r}"
    old, new = list(partsOf(before)), list(partsOf(after))
    if len(old) != len(new):
        return f"the {kind.__name__} at {path} has {len(old)} parts, and comes back with {len(new)}"
    for (step, part), (newStep, newPart) in zip(old, new, strict=True):
        if isinstance(before, dict) and (difference := firstDifference(step, newStep, f"a key of {path}")):
            return difference
        if difference := firstDifference(part, newPart, pathTo(path, before, step)):
            return difference
    return None
