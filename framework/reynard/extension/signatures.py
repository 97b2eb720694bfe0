"""Checks the arguments of commands, timers and calls against the annotations of their methods."""

import inspect
import types
import typing
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple

from ..core.data.codec import Codec, checkType
from ..core.data.reader import Reader
from ..core.data.values import LONG_INTEGERS, SAFE_INTEGERS, checkInbound
from ..core.refusal import Refusal


def _parameters(function: Callable[..., Any], skip: int) -> list[inspect.Parameter]:
    """The parameters after the first `skip`, with their annotations evaluated."""
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError as error:
        raise TypeError(f"an annotation cannot be evaluated: {error}") from None
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"the parameter {parameter} must be an ordinary named one")
    return [parameter.replace(annotation=hints.get(parameter.name, Any)) for parameter in parameters]


class Command:
    """A method that clients call."""

    def __init__(self, function: Callable[..., Any], isRoute: bool = False) -> None:
        """A route ignores unknown keys and takes 64-bit integers, since other services decide what they send it."""
        first = "request" if isRoute else "user"
        self._integers = LONG_INTEGERS if isRoute else SAFE_INTEGERS
        self.function = function
        if len(inspect.signature(function).parameters) < 2:
            raise TypeError(f"it takes the {first} first, as in (self, {first})")
        leading, *self.parameters = _parameters(function, skip=1)
        if leading.annotation in (int, float, str, bool, bytes):
            raise TypeError(f"it takes the {first} first, as in (self, {first}, {leading.name})")
        # Quicker, but a wrapper of the author's may look its arguments up by name.
        self._isPositional = not (function.__code__.co_kwonlyargcount or hasattr(function, "__wrapped__"))
        self.names = [parameter.name for parameter in self.parameters]
        fields: list[Any] = [
            (each.name, each.annotation) if each.default is each.empty else (each.name, each.annotation, each.default)
            for each in self.parameters
        ]
        checkType(msgspec.defstruct("Arguments", fields, kw_only=True))
        self._reader = Reader(fields, self._integers, ignoresUnknown=isRoute)

    @cached_property
    def _boxes(self) -> dict[str, Any]:
        return {parameter.name: _boxOf(parameter.annotation) for parameter in self.parameters}

    @cached_property
    def _itemBoxes(self) -> dict[str, Any]:
        return {each.name: _boxOf(item) for each in self.parameters if (item := _itemType(each.annotation))}

    def call(self, extension: object, user: object, arguments: Any) -> Any:
        values = self.read(arguments)
        if self._isPositional:
            return self.function(extension, user, *astuple(values))
        return self.function(extension, user, **asdict(values))

    def read(self, arguments: Any) -> Any:
        try:
            if type(arguments) is list:
                arguments = self._named(arguments)
            return self._reader.read({} if arguments is None else arguments)
        except msgspec.ValidationError as error:
            raise Refusal("badRequest", str(error)) from None

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments."""
        [own], definitions = msgspec.json.schema_components([self._reader.kind])
        return {**definitions.pop(own["$ref"].rpartition("/")[2]), "$defs": definitions}

    def _named(self, arguments: list[Any]) -> dict[str, Any]:
        if len(arguments) > len(self.parameters):
            raise Refusal("badRequest", f"Expected at most {len(self.parameters)} arguments, got {len(arguments)}.")
        return {
            name: self._readText(value, box, name) if isinstance(value, str) else value
            for (name, box), value in zip(self._boxes.items(), arguments, strict=False)
        }

    def parseForm(self, textual: Mapping[str, list[str]], typed: Mapping[str, Any]) -> dict[str, Any]:
        """Text is read as its parameter's type. Unknown names are ignored, as on the web they usually are."""
        arguments = {name: typed[name] for name in self.names if name in typed}
        for name, box in self._boxes.items():
            if values := textual.get(name):
                if item := self._itemBoxes.get(name):
                    arguments[name] = [self._readText(each, item, name) for each in values]
                else:
                    arguments[name] = self._readText(values[-1], box, name)
        return asdict(self.read(arguments))

    def _readText(self, text: str, box: Any, name: str) -> Any:
        """The number, boolean or null that `text` spells, if that is what `box` holds, and else the text."""
        try:
            textual = msgspec.convert((text,), box, strict=False).value
        except msgspec.ValidationError as error:
            raise Refusal("badRequest", f"{str(error).partition(' - at `$[0]')[0]} - at `$.{name}`") from None
        if textual is None or type(textual) is bool or (type(textual) is int and textual in self._integers):
            return textual
        if not isinstance(textual, int | float):
            return text
        checkInbound(value := msgspec.to_builtins(textual), 0, self._integers)
        return value


def _itemType(kind: Any) -> Any:
    """X for `list[X]`, also where that is optional or annotated. None for anything else."""
    if kind is list or typing.get_origin(kind) is list:
        return next(iter(typing.get_args(kind)), Any)
    isWrapped = typing.get_origin(kind) in (typing.Annotated, typing.Union, types.UnionType)
    return next(filter(None, map(_itemType, typing.get_args(kind))), None) if isWrapped else None


def _boxOf(kind: Any) -> Any:
    """msgspec studies a bare annotation anew for each value, and a Struct only once."""
    return msgspec.defstruct("Box", [("value", kind)], array_like=True)


class Method:
    """A method that is called later, with arguments that are kept as bytes until then."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.function = function
        self._signature = inspect.signature(function)
        self._parameters = _parameters(function, skip=1)
        self._codecs: dict[int, Codec] = {}

    def _codec(self, count: int) -> Codec:
        if count not in self._codecs:
            try:
                self._signature.bind(None, *[None] * count)
                kinds = tuple(parameter.annotation for parameter in self._parameters[:count])
                checkType(kind := tuple[kinds] if kinds else tuple[()])  # type: ignore[valid-type]
                self._codecs[count] = Codec(kind)
            except TypeError as error:
                raise TypeError(f"{self.name} cannot take these arguments: {error}") from None
        return self._codecs[count]

    def checkArity(self, count: int) -> None:
        self._codec(count)

    def pack(self, arguments: tuple[Any, ...]) -> bytes:
        return self._codec(len(arguments)).encodeChecked(arguments, f"The arguments of {self.name}")

    def unpack(self, packed: bytes) -> tuple[Any, ...]:
        count = len(msgspec.msgpack.decode(packed, type=list[msgspec.Raw]))
        arguments: tuple[Any, ...] = self._codec(count).decode(packed)
        return arguments
