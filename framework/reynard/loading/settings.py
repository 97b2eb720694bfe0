"""Builds attrs objects from YAML or from dicts, and says exactly where a value is wrong."""

import enum
import os.path
import re
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal, Union

import attrs
import msgspec

from ..core.data.reader import Reader
from ..core.data.values import LONG_INTEGERS
from ..core.refusal import Refusal
from ..extension.errors import suggest
from ..interfaces import OptionalSection

KeyPath = tuple[str | int, ...]

_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "object": "`key: value` entries",
    "array": "a list",
    "null": "nothing",
}


class SettingsError(ValueError):
    def __init__(self, path: KeyPath, cause: str) -> None:
        super().__init__(f"{'.'.join(map(str, path))}: {cause}" if path else cause)
        self.path = path
        self.cause = cause


@attrs.frozen
class UnquotedScalar:
    """An unquoted YAML value with its spelling, since `007` is a number or text depending on what it sets."""

    value: Any
    text: str


class FileText(str):
    """Text from a YAML file. If it sets a `Path`, that is relative to the file's folder."""

    folder: Path


@attrs.frozen
class Unparsed:
    """The type of a field whose class is not known yet."""

    data: Any = None


def structure(kind: Any, data: Any, path: KeyPath = ()) -> Any:
    """Converts `data` to the type `kind`. Raises `SettingsError`, whose path begins with `path`."""
    if kind is Unparsed:
        return Unparsed(data)
    bare = typing.get_args(kind)[0] if typing.get_origin(kind) is Annotated else kind
    origin, parameters = typing.get_origin(bare), typing.get_args(bare)
    if origin in (Union, types.UnionType) and len(parameters) == 2 and type(None) in parameters:
        inner = next(each for each in parameters if each is not type(None))
        if (
            isinstance(inner, type)
            and issubclass(inner, OptionalSection)
            and not isinstance(data, dict | OptionalSection)
        ):
            return structure(inner, None, path) if data is None or _convert(bool, data, path) else None
        if data is None:
            return None
        if bare is kind:
            return structure(inner, data, path)
    if isinstance(bare, type) and attrs.has(bare):
        return data if isinstance(data, bare) else _structureClass(bare, data, path)
    if bare is kind and origin is dict and isinstance(data, dict | None):
        return {
            _convert(parameters[0], key, (*path, key), strict=False): structure(parameters[1], item, (*path, key))
            for key, item in (data or {}).items()
        }
    if bare is kind and origin is list and isinstance(data, list | None):
        return [structure(parameters[0], item, (*path, index)) for index, item in enumerate(data or ())]
    if origin in (dict, list):
        # Checks the container alone first, since msgspec fails on some item classes before it looks at the data.
        _convert(origin, data, path)
    if bare is Path:
        return _structurePath(data.text if isinstance(data, UnquotedScalar) else data, path)
    if isinstance(data, UnquotedScalar) and (bare is str or (origin is Literal and data.text in parameters)):
        data = data.text
    return _convert(kind, data, path)


def unstructure(settings: Any) -> dict[str, Any]:
    """The settings as plain data, which stays valid when a reload replaces the game's classes."""

    def convert(value: Any) -> Any:
        if attrs.has(type(value)):
            return {
                field.alias: convert(getattr(value, field.name)) for field in attrs.fields(type(value)) if field.init
            }
        if isinstance(value, dict):
            return {convert(key): convert(item) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return [convert(item) for item in value]
        if isinstance(value, Path):
            return str(value)
        return value.value if isinstance(value, enum.Enum) else value

    converted: dict[str, Any] = convert(settings)
    return converted


def restructure(kind: Any, settings: dict[str, Any] | None) -> Any:
    """The reverse of `unstructure`. A setting that the code no longer has is left out."""
    known = {field.alias for field in attrs.fields(kind)}
    return structure(kind, {key: value for key, value in (settings or {}).items() if key in known})


def _structureClass(kind: Any, data: Any, path: KeyPath) -> Any:
    if data is None:
        data = {}
    if not isinstance(data, dict):
        # The value is not shown if it may be the class's secret, written without its key.
        isSecret = not all(field.repr for field in attrs.fields(kind) if field.default is attrs.NOTHING)
        found = f"among them {attrs.fields(kind)[0].alias}" if isSecret else f"but found {_show(data)}"
        raise SettingsError(path, f"expected {_WORDS['object']}, {found}")
    fields = {field.alias: field for field in attrs.fields(kind) if field.init}
    hints = typing.get_type_hints(kind, include_extras=True)
    values = {}
    for key, item in data.items():
        if key not in fields:
            raise SettingsError((*path, key), f"unknown key {key!r}. {suggest(str(key), fields)}")
        values[key] = structure(hints.get(fields[key].name, Any), item, (*path, key))
    for key, field in fields.items():
        if key not in values and field.default is attrs.NOTHING:
            raise SettingsError(path, f"the key {key!r} is missing")
    try:
        return kind(**values)
    except (Refusal, ValueError, TypeError) as error:
        cause = error.message if isinstance(error, Refusal) else str(error.args[0] if error.args else error)
        if len(error.args) == 2 and isinstance(error.args[1], tuple):
            raise SettingsError((*path, *error.args[1]), cause) from None
        blamed = next((word for word in re.findall(r"\w+", cause) if word in values), None)
        raise SettingsError((*path, blamed) if blamed else path, cause) from None


def _structurePath(data: Any, path: KeyPath) -> Path:
    folder = data.folder if isinstance(data, FileText) else Path.cwd()
    if "\0" in (text := str(data) if isinstance(data, Path) else _convert(str, data, path)):
        raise SettingsError(path, "a path cannot hold the character U+0000")
    return folder / os.path.expanduser(text)


def _convert(kind: Any, data: Any, path: KeyPath, strict: bool = True) -> Any:
    try:
        if isinstance(value := _plain(data), dict | list | tuple | float) and strict:
            return Reader(kind, LONG_INTEGERS).read(value)
        return msgspec.convert(value, kind, strict=strict, str_keys=True)
    except Refusal as refusal:
        raise SettingsError(path, refusal.message) from None
    except msgspec.ValidationError as error:
        cause = re.sub(r", got `\w+`$", "", str(error))
        cause = re.sub(r"`(\w+)`", lambda match: _WORDS.get(match[1], match[0]), cause)
        if cause.startswith("Invalid enum value") and typing.get_origin(kind) is Literal:
            cause = "Expected one of " + ", ".join(map(str, typing.get_args(kind)))
        raise SettingsError(path, f"{cause[0].lower()}{cause[1:]}, but found {_show(data)}") from None
    except (TypeError, NotImplementedError) as error:
        raise SettingsError(path, f"this setting's type cannot be read from YAML: {error}") from None


def _plain(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _plain(item) for key, item in data.items()}
    if isinstance(data, list):
        return [_plain(item) for item in data]
    if isinstance(data, FileText):
        return str(data)
    return data.value if isinstance(data, UnquotedScalar) else data


def _show(data: Any) -> str:
    if isinstance(data, UnquotedScalar):
        return data.text
    if isinstance(data, dict | list | None):
        return _WORDS["object" if isinstance(data, dict) else "null" if data is None else "array"]
    return f"the text {data[:80]!r}" if isinstance(data, str) else repr(data)[:80]
