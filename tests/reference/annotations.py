"""Spells types, values and signatures as Python source. Aliases are spelt out, since a reader cannot look them up."""

import inspect
import json
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Union

from reynard.extension.storeapi import Write

_WIDTH = 80


def spellType(kind: Any) -> str:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is None or kind is type(None):
        return "None"
    if kind is Ellipsis:
        return "..."
    if isinstance(kind, str):
        return kind
    if isinstance(kind, typing.ForwardRef):
        return kind.__forward_arg__
    if isinstance(kind, list):
        return f"[{', '.join(map(spellType, kind))}]"
    if isinstance(kind, typing.ParamSpecArgs | typing.ParamSpecKwargs):
        return "Any"
    if origin in (Annotated, ClassVar):
        return spellType(arguments[0])
    if origin in (Union, types.UnionType):
        return " | ".join(map(spellType, arguments))
    if origin is Literal:
        return f"Literal[{', '.join(map(spellValue, arguments))}]"
    if origin is Write:
        return f"Awaitable[{spellType(arguments[0])}]"
    if origin is not None and arguments:
        return f"{spellType(origin)}[{', '.join(map(spellType, arguments))}]"
    return str(kind.__name__)


def spellValue(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, tuple):
        return f"({', '.join(map(spellValue, value))}{',' * (len(value) == 1)})"
    if isinstance(value, int | float | bytes | list | dict | None):
        return repr(value)
    return "..."


def spellSignature(name: str, function: Callable[..., Any], *, isConstructor: bool = False) -> str:
    """As it is called: without `self`, and after `await` if that gives the result."""
    signature = inspect.signature(function)
    result = signature.return_annotation
    if inspect.iscoroutinefunction(function):
        name = f"await {name}"
    parameters = [each for each in signature.parameters.values() if each.name != "self"]
    words = [_spellParameter(each) for each in parameters]
    kinds = [each.kind for each in parameters]
    if inspect.Parameter.KEYWORD_ONLY in kinds and inspect.Parameter.VAR_POSITIONAL not in kinds:
        words.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "*")
    if count := kinds.count(inspect.Parameter.POSITIONAL_ONLY):
        words.insert(count, "/")
    ending = "" if isConstructor or result in (None, signature.empty) else f" -> {spellType(result)}"
    line = f"{name}({', '.join(words)}){ending}"
    return line if len(line) <= _WIDTH else "\n".join([f"{name}(", *(f"    {word}," for word in words), f"){ending}"])


def _spellParameter(parameter: inspect.Parameter) -> str:
    stars = "*" if parameter.kind is parameter.VAR_POSITIONAL else "**" * (parameter.kind is parameter.VAR_KEYWORD)
    kind = "" if parameter.annotation is parameter.empty else f": {spellType(parameter.annotation)}"
    default = "" if parameter.default is parameter.empty else f" = {spellValue(parameter.default)}"
    return f"{stars}{parameter.name}{kind}{default}"
