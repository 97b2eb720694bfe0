"""Checks the arguments of commands, timers and calls against the annotations of their methods."""

import inspect
import typing
from collections.abc import Callable
from typing import Any

import msgspec

from ..core.refusal import Refusal
from ..core.values import checkInbound
from .codec import Codec, checkType, encode, outline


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

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        if len(inspect.signature(function).parameters) < 2:
            raise TypeError("a command takes the user first, as in (self, user)")
        first, *self._parameters = _parameters(function, skip=1)
        if first.annotation in (int, float, str, bool, bytes):
            raise TypeError(f"a command takes the user first, as in (self, user, {first.name})")
        fields: list[Any] = [
            (each.name, each.annotation) if each.default is each.empty else (each.name, each.annotation, each.default)
            for each in self._parameters
        ]
        self._arguments = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)
        checkType(self._arguments)
        self._hasNumberKeys = "DictType(IntType" in outline(self._arguments)

    def parse(self, arguments: Any) -> dict[str, Any]:
        try:
            if type(arguments) is list:
                arguments = self._named(arguments)
            elif arguments is None:
                arguments = {}
            parsed = msgspec.convert(arguments, self._arguments, str_keys=True)
            if self._hasNumberKeys:
                # A key was text when the message was checked, and may spell a number that could not be sent on.
                encode(parsed)
            return msgspec.structs.asdict(parsed)
        except OverflowError:
            raise Refusal("badRequest", "Integers must fit 64 bits.") from None
        except msgspec.ValidationError as error:
            raise Refusal("badRequest", str(error)) from None

    def _named(self, arguments: list[Any]) -> dict[str, Any]:
        if len(arguments) > len(self._parameters):
            raise Refusal("badRequest", f"Expected at most {len(self._parameters)} arguments, got {len(arguments)}.")
        named = {}
        for parameter, value in zip(self._parameters, arguments, strict=False):
            if isinstance(value, str):
                try:
                    spelt = msgspec.convert(value, parameter.annotation, strict=False)
                except msgspec.ValidationError as error:
                    raise Refusal("badRequest", f"{error} - at `$.{parameter.name}`") from None
                if spelt is None or isinstance(spelt, int | float):
                    value = msgspec.to_builtins(spelt)
                    checkInbound(value, 0)
            named[parameter.name] = value
        return named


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
                self._codecs[count] = Codec(tuple[kinds] if kinds else tuple[()])  # type: ignore[valid-type]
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
