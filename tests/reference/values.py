"""Says in words which values a key of the YAML or of a request takes."""

import json
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal, Union

from msgspec import Meta

from .markdown import anyOf, code

_WORDS: dict[Any, str] = {str: "text", int: "integer", float: "number", bool: "boolean", Path: "path"}
# Bounds from here on only keep arithmetic safe, and would be noise.
_HUGE = 10**8


def describeValues(kind: Any) -> str:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Annotated:
        bounds = [_boundsOf(each) for each in arguments[1:] if isinstance(each, Meta)]
        return ", ".join(filter(None, [describeValues(arguments[0]), *bounds]))
    if origin in (Union, types.UnionType):
        return anyOf(describeValues(each) for each in arguments if each is not type(None))
    if origin is Literal:
        return anyOf(code(str(each)) for each in arguments)
    if origin in (list, tuple, set, frozenset):
        return "list" if arguments[0] is Any else f"list of {describeValues(arguments[0])}"
    if origin is dict:
        return "map" if arguments[1] is Any else f"map of {describeValues(arguments[1])}"
    return _WORDS.get(kind, "any")


def spellDefault(value: Any) -> str:
    """Nothing for a value that is absent or empty."""
    if isinstance(value, str):
        return code(value)
    isShown = isinstance(value, int | float) or (isinstance(value, list | tuple | dict) and value)
    return code(json.dumps(value, default=lambda section: {})) if isShown else ""


def _boundsOf(meta: Meta) -> str:
    if meta.min_length is not None or meta.max_length is not None:
        return f"length {_range(meta.min_length, meta.max_length)}"
    most = meta.le if meta.le is not None and meta.le < _HUGE else None
    if meta.gt is not None:
        return f"above {meta.gt}" + ("" if most is None else f" and up to {most}")
    return _range(meta.ge, most)


def _range(least: float | None, most: float | None) -> str:
    if most is None:
        return "" if least is None else f"from {least}"
    return f"up to {most}" if least is None else f"{least} to {most}"
