"""msgspec's inspection, asked about one level of an annotation at a time.

Given a whole annotation, `type_info` refuses what it could not decode, such as a view that is one of two classes.
It also drops the arguments of `Entities`, and whether a field may be `UNSET`.
"""

import dataclasses
import enum
import types
import typing
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Final, Literal, NotRequired, Required, TypeVar, get_args, get_origin

import attrs
import msgspec
from msgspec import inspect
from typing_extensions import ReadOnly, get_type_hints, is_typeddict

from ..sync.entities import Entities

_QUALIFIERS: tuple[Any, ...] = (Final, NotRequired, ReadOnly, Required)
_CONTAINERS = (dict, list, set, frozenset, tuple)


class Inspector:
    """Gives msgspec's nodes. What they cannot tell is in a `Metadata`'s `extra`, under `Entities` or `UnsetType`."""

    def __init__(self) -> None:
        self._records: dict[Any, inspect.Type] = {}
        self._aliases: list[Any] = []

    def nodeOf(self, kind: Any) -> Any:
        origin, arguments = get_origin(kind) or kind, get_args(kind)
        if origin is Annotated:
            metas = [each for each in arguments[1:] if isinstance(each, msgspec.Meta)]
            described = inspect.type_info(Annotated[Any, None, *map(_withoutConstraints, metas)])
            node = self.nodeOf(arguments[0])
            return msgspec.structs.replace(described, type=node) if isinstance(described, inspect.Metadata) else node
        if origin in _QUALIFIERS:
            return self.nodeOf(arguments[0] if arguments else Any)
        if isinstance(kind, typing.NewType):
            return self.nodeOf(kind.__supertype__)
        if isinstance(kind, TypeVar):
            return self.nodeOf(kind.__bound__ or Any)
        # That of the `type` statement, or its twin in typing_extensions.
        if type(origin).__name__ == "TypeAliasType":
            return self._alias(origin, arguments)
        if origin in (typing.Union, types.UnionType):
            options = tuple(self.nodeOf(each) for each in arguments if each is not msgspec.UnsetType)
            node = options[0] if len(options) == 1 else inspect.UnionType(options)
            return node if len(options) == len(arguments) else inspect.Metadata(node, extra={msgspec.UnsetType: True})
        if origin is Literal:
            return inspect.LiteralType(arguments)
        if origin is Entities:
            return inspect.Metadata(inspect.AnyType(), extra={Entities: arguments})
        if isinstance(origin, type) and issubclass(origin, enum.Enum):
            return inspect.EnumType(origin)
        return self._record(kind, origin) or self._plain(kind, origin, arguments)

    def _alias(self, alias: Any, arguments: tuple[Any, ...]) -> Any:
        """Where it holds itself, it has no name to go by."""
        if (alias, arguments) in self._aliases:
            return inspect.AnyType()
        self._aliases.append((alias, arguments))
        try:
            return self.nodeOf(_bind(alias.__value__, dict(zip(alias.__type_params__, arguments, strict=False))))
        finally:
            self._aliases.pop()

    def _plain(self, kind: Any, origin: Any, arguments: tuple[Any, ...]) -> Any:
        if origin is tuple and hasattr(kind, "__args__") and ... not in arguments:
            return inspect.TupleType(tuple(map(self.nodeOf, arguments)))
        if not isinstance(origin, type | None):
            # Such as `Never` or `Self`.
            return inspect.StrType() if origin is typing.LiteralString else inspect.CustomType(origin)
        if origin is Counter:
            return inspect.DictType(self.nodeOf(arguments[0] if arguments else Any), inspect.IntType())
        if origin in (defaultdict, OrderedDict):
            origin = dict
        elif origin not in (None, *_CONTAINERS) and issubclass(origin, _CONTAINERS):
            return self._subclass(kind, origin)
        match node := inspect.type_info(origin), arguments:
            case inspect.CollectionType(), (item, *_):
                return msgspec.structs.replace(node, item_type=self.nodeOf(item))
            case inspect.DictType(), (key, value):
                return inspect.DictType(self.nodeOf(key), self.nodeOf(value))
        return node

    def _subclass(self, kind: Any, cls: Any) -> Any:
        """A subclass of a container is sent as its base is. Where it holds itself, it has no name to go by."""
        if kind in self._aliases:
            return inspect.AnyType()
        bases = vars(cls).get("__orig_bases__", cls.__bases__)
        base = next(each for each in bases if issubclass(get_origin(each) or each, _CONTAINERS))
        variables: Any = getattr(cls, "__parameters__", ()) or getattr(base, "__parameters__", ())
        self._aliases.append(kind)
        try:
            return self.nodeOf(_bind(base, dict(zip(variables, get_args(kind), strict=False))))
        finally:
            self._aliases.pop()

    def _record(self, kind: Any, cls: Any) -> Any:
        """None unless it is a class with fields."""
        if not isinstance(cls, type) or (node := _emptyNodeOf(kind, cls)) is None:
            return None
        if kind not in self._records:
            # Before its fields, since a class may hold itself.
            self._records[kind] = node
            aliases, self._aliases = self._aliases, []
            node.fields = tuple(
                inspect.Field(name, sentAs, self.nodeOf(hint), isRequired)
                for name, sentAs, hint, isRequired in _fieldsOf(kind, cls)
            )
            self._aliases = aliases
        return self._records[kind]


def _withoutConstraints(meta: msgspec.Meta) -> msgspec.Meta:
    return msgspec.Meta(description=meta.description, extra_json_schema=meta.extra_json_schema)


def _emptyNodeOf(kind: Any, cls: type) -> Any:
    if issubclass(cls, msgspec.Struct):
        config = cls.__struct_config__
        return inspect.StructType(kind, (), config.tag_field, config.tag, config.array_like)
    if is_typeddict(cls):
        return inspect.TypedDictType(kind, ())
    if attrs.has(cls) or dataclasses.is_dataclass(cls):
        return inspect.DataclassType(kind, ())
    return inspect.NamedTupleType(kind, ()) if issubclass(cls, tuple) and hasattr(cls, "_fields") else None


def _fieldsOf(kind: Any, cls: Any) -> Iterator[tuple[str, str, Any, bool]]:
    """Each one's name, its name on the wire, its annotation and whether it is required, in the order of the class."""
    if issubclass(cls, msgspec.Struct):
        yield from ((each.name, each.encode_name, each.type, each.required) for each in msgspec.structs.fields(kind))
        return
    hints = _hintsOf(kind)
    if is_typeddict(cls):
        required = {name: _isRequired(hint, name in cls.__required_keys__) for name, hint in hints.items()}
    elif attrs.has(cls):
        required = {each.name: each.init and each.default is attrs.NOTHING for each in attrs.fields(cls)}
    elif dataclasses.is_dataclass(cls):
        missing = dataclasses.MISSING
        required = {each.name: each.default is each.default_factory is missing for each in dataclasses.fields(cls)}
    else:
        required = {name: name not in cls._field_defaults for name in cls._fields}
    yield from ((name, name, hints.get(name, Any), isRequired) for name, isRequired in required.items())


def _isRequired(hint: Any, byDefault: bool) -> bool:
    """`__required_keys__` does not see into an annotation that is a string."""
    if get_origin(hint) in (Annotated, ReadOnly):
        return _isRequired(get_args(hint)[0], byDefault)
    return get_origin(hint) is Required or (byDefault and get_origin(hint) is not NotRequired)


def _hintsOf(kind: Any) -> dict[str, Any]:
    """With the arguments of a generic class, and of its bases, in place of their variables."""
    cls = get_origin(kind) or kind
    variables = dict(zip(getattr(cls, "__parameters__", ()), get_args(kind), strict=False))
    written = _writtenHintsOf(cls)
    hints = {name: _bind(hint, variables) for name, hint in written.items()}
    for base in reversed(vars(cls).get("__orig_bases__", cls.__bases__)):
        if isinstance(parent := get_origin(base) or base, type) and issubclass(parent, typing.Generic):
            inherited = _writtenHintsOf(parent)
            if names := [name for name, hint in inherited.items() if written.get(name) == hint]:
                bound = _hintsOf(_bind(base, variables))
                hints |= {name: bound[name] for name in names}
    return hints


def _writtenHintsOf(cls: Any) -> dict[str, Any]:
    """A TypedDict has copies of its bases' annotations, which may be strings that name the bases' variables."""
    return get_type_hints(cls, localns=_variablesOf(cls) if is_typeddict(cls) else None, include_extras=True)


def _variablesOf(cls: Any) -> dict[str, Any]:
    bases = [get_origin(base) or base for base in getattr(cls, "__orig_bases__", ())]
    inherited = {name: each for base in bases for name, each in _variablesOf(base).items()}
    return inherited | {each.__name__: each for each in getattr(cls, "__type_params__", ())}


def _bind(hint: Any, variables: Mapping[Any, Any]) -> Any:
    if isinstance(hint, TypeVar):
        return variables.get(hint, hint)
    free = getattr(hint, "__parameters__", ()) if get_origin(hint) else ()
    return hint[tuple(variables.get(each, each) for each in free)] if free else hint
