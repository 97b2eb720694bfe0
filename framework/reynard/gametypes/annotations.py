"""Turns Python's annotations into the types on the wire, by way of msgspec's inspection."""

import enum
import typing
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Iterator
from typing import Any, Literal

import attrs
import msgspec
from msgspec import inspect

from ..loading.docstrings import attributeDocs, classDoc
from ..sync.entities import Entities
from .inspection import Inspector
from .model import ANY, NULL, Constant, Definition, Field, ListOf, MapOf, Named, Record, Row, Scalar, Type, oneOf
from .names import typeName

_SCALARS: dict[type, Type] = {
    inspect.AnyType: ANY,
    inspect.NoneType: NULL,
    inspect.BoolType: Scalar("bool"),
    inspect.IntType: Scalar("int"),
    inspect.FloatType: Scalar("float"),
    **dict.fromkeys((inspect.BytesType, inspect.ByteArrayType, inspect.MemoryViewType), Scalar("bytes")),
    **dict.fromkeys((inspect.StrType, inspect.UUIDType, inspect.DecimalType), Scalar("str")),
    **dict.fromkeys((inspect.DateTimeType, inspect.DateType, inspect.TimeType, inspect.TimeDeltaType), Scalar("str")),
}
_NEVER: tuple[Any, ...] = (typing.NoReturn, typing.Never)
_REFUSED = (deque, ChainMap, UserDict, UserList)


class TypeReader:
    """Reads the annotations of one zone, and collects the classes that they name."""

    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self._inspect = Inspector().nodeOf
        self._names: dict[tuple[Any, bool], str] = {}
        self._taken: set[str] = set()

    def newName(self, wanted: str) -> str:
        self._taken.add(name := typeName(wanted, self._taken))
        return name

    def field(self, name: str, annotation: Any, isArgument: bool = False, isOptional: bool = False) -> Field:
        """An argument goes to the server. Anything else comes from it, and then has its defaults filled in."""
        node = self._inspect(annotation)
        return Field(name, self._convert(node, isArgument), isOptional, _descriptionOf(node))

    def _convert(self, node: Any, isArgument: bool) -> Type:
        match node:
            case inspect.Metadata(extra=dict(extra)) if Entities in extra:
                return MapOf(Scalar("str"), self._entity(*extra[Entities]))
            case inspect.Metadata():
                return self._convert(node.type, isArgument)
            case inspect.UnionType():
                return oneOf([self._convert(each, isArgument) for each in node.types])
            case inspect.LiteralType():
                return oneOf([_constant(each) for each in node.values])
            case inspect.CollectionType():
                return ListOf(self._convert(node.item_type, isArgument))
            case inspect.TupleType():
                return Row(tuple(Field("", self._convert(each, isArgument)) for each in node.item_types))
            case inspect.DictType():
                return MapOf(self._key(node.key_type), self._convert(node.value_type, isArgument))
            case inspect.EnumType() if issubclass(node.cls, enum.Flag):
                return Scalar("int")
            case inspect.EnumType():
                return self._named(node, isArgument=False)
            case inspect.CustomType() if node.cls in _NEVER:
                return oneOf([])
            case inspect.CustomType(cls=type() as cls) if issubclass(cls, _REFUSED):
                raise TypeError(f"a {cls.__name__} cannot be sent. Use a list or a dict")
        if hasattr(node, "fields"):
            return self._named(node, isArgument and any(map(_isOptionalOnlyAsArgument, _fieldsWithin(node, set()))))
        return _SCALARS.get(type(node), Scalar("unknown"))

    def _key(self, node: Any) -> Type:
        kind = self._convert(node, False)
        return self.definitions[kind.name].type if isinstance(node, inspect.EnumType) and type(kind) is Named else kind

    def _named(self, node: Any, isArgument: bool) -> Named:
        if (key := (node.cls, isArgument)) not in self._names:
            name = self._names[key] = self.newName(_nameOf(node.cls) + "Argument" * isArgument)
            if isinstance(node, inspect.EnumType):
                kind = oneOf([_constant(member) for member in node.cls])
            else:
                kind = self._record(node, isArgument)
            self.definitions[name] = Definition(kind, classDoc(_classOf(node.cls)))
        return Named(self._names[key])

    def _record(self, node: Any, isArgument: bool) -> Type:
        cls = _classOf(node.cls)
        docs, isRow = attributeDocs(cls), isinstance(node, inspect.NamedTupleType) or getattr(node, "array_like", False)
        fields = [
            Field(
                field.encode_name,
                self._convert(field.type, isArgument),
                not field.required if isArgument else _mayBeLeftOut(node, field),
                docs.get(field.name) or _descriptionOf(field.type),
            )
            for field in node.fields
            if not (attrs.has(cls) and field.name.startswith("_"))
        ]
        if getattr(node, "tag", None) is not None:
            fields.insert(0, Field(node.tag_field, Constant(node.tag)))
        return (Row if isRow else Record)(tuple(fields))

    def _entity(self, item: Any = Any, sent: Any = str) -> Type:
        """`Entities[item, sent]`. Unless `sent` lists the fields, any of them may be missing."""
        if item is Any:
            return ANY
        if (key := ((item, sent), False)) not in self._names:
            name = self._names[key] = self.newName(f"{_nameOf(item)}Entity")
            cls, isListed = _classOf(item), typing.get_origin(sent) is Literal
            if not hasattr(node := self._inspect(item), "fields"):
                raise TypeError(f"the items of Entities must be of an attrs class or a dataclass, not {item}")
            own = {field.name: field.type for field in node.fields}
            docs, fields = attributeDocs(cls), []
            for each in typing.get_args(sent) if isListed else own:
                if isinstance(getter := getattr(cls, each, None), property):
                    own[each] = self._inspect(typing.get_type_hints(getter.fget).get("return", Any))
                    docs[each] = getter.__doc__ or ""
                if each not in own:
                    raise TypeError(f"{cls.__name__} has no field or property called {each!r}")
                fields.append(Field(each, self._convert(own[each], False), not isListed, docs.get(each, "")))
            self.definitions[name] = Definition(Record(tuple(fields)), classDoc(cls))
        return Named(self._names[key])


def _classOf(kind: Any) -> type:
    cls: type = typing.get_origin(kind) or kind
    return cls


def _nameOf(kind: Any) -> str:
    """`Page[Card]` is `PageCard`."""
    return " ".join([getattr(_classOf(kind), "__name__", ""), *map(_nameOf, typing.get_args(kind))])


def _constant(value: Any) -> Type:
    match plain := msgspec.to_builtins(value):
        case str() | int() | float():
            return Constant(plain)
    return NULL if plain is None else Scalar("unknown")


def _descriptionOf(node: Any) -> str:
    """That of `Annotated[..., Meta(description=...)]`."""
    if not isinstance(node, inspect.Metadata):
        return ""
    return str((node.extra_json_schema or {}).get("description") or _descriptionOf(node.type))


def _mayBeLeftOut(node: Any, field: inspect.Field) -> bool:
    """Of what the server sends."""
    kind = field.type
    while isinstance(kind, inspect.Metadata):
        if msgspec.UnsetType in (kind.extra or ()):
            return True
        kind = kind.type
    cls = _classOf(node.cls)
    omitsDefaults = issubclass(cls, msgspec.Struct) and cls.__struct_config__.omit_defaults
    return not field.required and (omitsDefaults or isinstance(node, inspect.TypedDictType))


def _isOptionalOnlyAsArgument(pair: tuple[Any, inspect.Field]) -> bool:
    return pair[1].required == _mayBeLeftOut(*pair)


def _fieldsWithin(node: Any, seen: set[int]) -> Iterator[tuple[Any, inspect.Field]]:
    """Each with the node of its class."""
    if id(node) in seen:
        return
    seen.add(id(node))
    yield from ((node, field) for field in getattr(node, "fields", ()))
    parts = [getattr(node, name) for name in ("type", "item_type", "value_type") if hasattr(node, name)]
    for part in (*parts, *(each for name in ("types", "item_types", "fields") for each in getattr(node, name, ()))):
        yield from _fieldsWithin(part, seen)
