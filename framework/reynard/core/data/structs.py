"""Decodes attrs classes by way of msgspec Structs with the same fields.

By itself, msgspec makes an attrs object halfway: it skips `__init__` and the converters, sets `init=False` fields,
ignores unknown keys, and yet runs `__attrs_post_init__`. That suits neither new input nor something that was stored.
"""

import dataclasses
import functools
import operator
import types
import typing
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar, Union

import attrs
import msgspec

from .parts import SCALARS, pathTo, replaceParts

_ABSENT = object()


class _Structs:
    def __init__(self, forbidsUnknown: bool = False) -> None:
        self._forbidsUnknown = forbidsUnknown
        self.classes: dict[type, type] = {}
        """The attrs class that each Struct is for."""
        # The class that each subclass from `_subclassOf` stands in for.
        self._originals: dict[type, Any] = {}
        self._made: dict[tuple[type, tuple[Any, ...]], Any] = {}

    def substitute(self, kind: Any, variables: Mapping[Any, Any] | None = None) -> Any:
        """The annotation with a Struct in place of each attrs class."""
        if isinstance(kind, TypeVar):
            return (variables or {}).get(kind, kind)
        if not isinstance(kind, type) and (inner := getattr(kind, "__supertype__", getattr(kind, "__value__", None))):
            return self.substitute(inner, variables)
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if origin is Annotated:
            return Annotated[self.substitute(arguments[0], variables), *arguments[1:]]
        parts = arguments if origin is Literal else tuple(self.substitute(each, variables) for each in arguments)
        if isinstance(cls := origin or kind, type) and attrs.has(cls):
            return self._structFor(cls, parts)
        if isinstance(kind, type) and self._holdsAttrs(kind, ()):
            return self._subclassOf(kind)
        if parts == arguments:
            return kind
        if origin in (Union, types.UnionType):
            return functools.reduce(operator.or_, parts)
        return origin[parts if len(parts) > 1 else parts[0]]

    def _holdsAttrs(self, kind: Any, within: tuple[Any, ...]) -> bool:
        if not isinstance(kind, type) or typing.get_origin(kind):
            return any(self._holdsAttrs(each, within) for each in typing.get_args(kind))
        isRecord = typing.is_typeddict(kind) or dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
        hints = typing.get_type_hints(kind).values() if isRecord and kind not in within else ()
        return attrs.has(kind) or any(self._holdsAttrs(each, (*within, kind)) for each in hints)

    def _subclassOf(self, cls: Any) -> Any:
        """For a TypedDict, a NamedTuple or a dataclass: a subclass whose annotations have the Structs."""
        if (cls, ()) not in self._made:
            body = {"__module__": cls.__module__, "__slots__": (), "__post_init__": lambda self: None}
            subclass = types.new_class(cls.__name__, (cls,), {}, lambda names: names.update(body))
            self._made[cls, ()], self._originals[subclass] = subclass, cls
            hints = typing.get_type_hints(cls, include_extras=True)
            subclass.__annotations__ = {name: self.substitute(hint) for name, hint in hints.items()}
        return self._made[cls, ()]

    def _structFor(self, cls: type, arguments: tuple[Any, ...]) -> Any:
        if (cls, arguments) not in self._made:
            fields = self._fieldsOf(cls)
            # Annotated afterwards, since a class may hold itself. Without `eq` a Struct can be in a set.
            struct = self._made[cls, arguments] = msgspec.defstruct(
                cls.__name__,
                [(field.name, Any, _defaultOf(field)) for field in fields],
                kw_only=True,
                eq=False,
                forbid_unknown_fields=self._forbidsUnknown,
            )
            self.classes[struct] = cls
            hints = typing.get_type_hints(cls, include_extras=True)
            variables = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
            struct.__annotations__ = {f.name: self.substitute(hints.get(f.name, Any), variables) for f in fields}
        return self._made[cls, arguments]

    def build(self, value: Any, path: str = "$") -> Any:
        """Turns the Structs in what was decoded into attrs objects. Raises `msgspec.ValidationError`."""

        def buildPart(step: Any, part: Any) -> Any:
            return part if type(part) in SCALARS else self.build(part, pathTo(path, value, step))

        if (cls := self.classes.get(type(value))) is None:
            value = replaceParts(value, buildPart)
            return value if (original := self._originals.get(type(value))) is None else _asOriginal(original, value)
        given = msgspec.structs.asdict(value)
        fields = {name: buildPart(name, part) for name, part in given.items() if part is not _ABSENT}
        try:
            return self._make(cls, fields)
        except (TypeError, ValueError) as error:
            raise msgspec.ValidationError(f"{error.args[0] if error.args else repr(error)} - at `{path}`") from None

    def _fieldsOf(self, cls: type) -> "list[attrs.Attribute[Any]]":
        return list(attrs.fields(cls))

    def _make(self, cls: type, fields: dict[str, Any]) -> Any:
        raise NotImplementedError


class NewObjects(_Structs):
    """For input. An object is made as if the code had called its class."""

    def _fieldsOf(self, cls: type) -> "list[attrs.Attribute[Any]]":
        return [field for field in attrs.fields(cls) if field.init]

    def _make(self, cls: type, fields: dict[str, Any]) -> Any:
        return cls(**{field.alias: fields[field.name] for field in attrs.fields(cls) if field.name in fields})


class StoredObjects(_Structs):
    """For what was an object before. It gets its fields back, and of its own code only the validators run."""

    def _make(self, cls: type, fields: dict[str, Any]) -> Any:
        made: Any = object.__new__(cls)
        for field in attrs.fields(cls):
            value = fields.get(field.name, field.default)
            if field.name not in fields and hasattr(value, "factory"):
                value = value.factory()
            object.__setattr__(made, field.name, value)
        attrs.validate(made)
        return made


def _asOriginal(cls: Any, subclass: Any) -> Any:
    if isinstance(subclass, tuple):
        return cls._make(subclass)
    object.__setattr__(subclass, "__class__", cls)
    if hasattr(cls, "__post_init__"):
        subclass.__post_init__()
    return subclass


def _defaultOf(field: "attrs.Attribute[Any]") -> Any:
    if field.default is attrs.NOTHING:
        return msgspec.NODEFAULT
    return field.default if type(field.default) in SCALARS else msgspec.field(default_factory=lambda: _ABSENT)
