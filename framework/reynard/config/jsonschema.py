"""Describes the settings classes as a JSON Schema, by the rules that `structure` reads them with.

A key's description is the docstring after its field.
"""

import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal, Union

import attrs
import msgspec

from ..interfaces import OptionalSection
from ..loading.docstrings import attributeDocs, classDoc
from ..loading.settings import Unparsed
from .files import ZONE_FILE_SUFFIXES
from .plugins import fileSection, protocolsOf, zoneSection
from .sections import ExtensionSection

Schema = dict[str, Any]

_PLACEHOLDER: Schema = {"$ref": "#/definitions/placeholder"}


def serverSchema() -> Schema:
    writer = _SchemaWriter()
    root = writer.keysOf(fileSection(protocolsOf()))
    zoneFile = {"type": "string", "pattern": f"\\.({'|'.join(suffix[1:] for suffix in ZONE_FILE_SUFFIXES)})$"}
    zone = {"anyOf": [writer.describe(zoneSection()), zoneFile, _PLACEHOLDER]}
    root["properties"]["zones"] |= {"type": "object", "minProperties": 1, "additionalProperties": zone}
    return writer.document("A Reynard server", root | {"required": [*root.get("required", ()), "zones"]})


def zoneSchema() -> Schema:
    writer = _SchemaWriter()
    return writer.document("A Reynard zone", writer.keysOf(zoneSection()))


def describeKeys(cls: type) -> dict[str, str]:
    hints, docs = typing.get_type_hints(cls, include_extras=True), attributeDocs(cls)
    return {
        field.alias: field.metadata.get("description") or docs.get(field.name) or _sectionDoc(hints.get(field.name))
        for field in attrs.fields(cls)
    }


class _SchemaWriter:
    def __init__(self) -> None:
        self._definitions: Schema = {"placeholder": {"type": "string", "pattern": r"\$\{[A-Za-z_]"}}
        self._names: dict[type, str] = {}

    def document(self, title: str, root: Schema) -> Schema:
        # Draft 7 is the one that every editor knows.
        heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
        return heading | root | {"type": "object", "definitions": self._definitions}

    def keysOf(self, cls: type) -> Schema:
        hints = typing.get_type_hints(cls, include_extras=True)
        fields = [field for field in attrs.fields(cls) if field.init]
        descriptions, properties = describeKeys(cls), {}
        for field in fields:
            properties[field.alias] = self.describe(hints.get(field.name, Any))
            if text := descriptions[field.alias]:
                # In this draft, whatever stands beside a `$ref` is ignored.
                bare = {"allOf": [own]} if "$ref" in (own := properties[field.alias]) else own
                properties[field.alias] = {"description": " ".join(text.split()), **bare}
            if isinstance(field.default, str | int | float):
                properties[field.alias]["default"] = field.default
        if cls is ExtensionSection:
            properties["use"]["type"], properties["settings"]["type"] = "string", ["object", "null"]
        schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
        if required := [field.alias for field in fields if field.default is attrs.NOTHING]:
            schema |= {"type": "object", "required": required}
        return schema

    def describe(self, kind: Any) -> Schema:
        if kind in (Any, Unparsed):
            return {}
        bare = typing.get_args(kind)[0] if typing.get_origin(kind) is Annotated else kind
        origin, parameters = typing.get_origin(bare), typing.get_args(bare)
        if origin in (Union, types.UnionType) and len(parameters) == 2 and type(None) in parameters:
            inner = next(each for each in parameters if each is not type(None))
            if isinstance(inner, type) and issubclass(inner, OptionalSection):
                return {"anyOf": [self.describe(inner), {"type": ["boolean", "null"]}, _PLACEHOLDER]}
            return {"anyOf": [self.describe(inner), {"type": "null"}]}
        if isinstance(bare, type) and attrs.has(bare):
            return self._reference(bare)
        if origin is dict:
            return {"type": ["object", "null"], "additionalProperties": self.describe(parameters[1])}
        if origin is list:
            return {"type": ["array", "null"], "items": self.describe(parameters[0])}
        schema = msgspec.json.schema(str if bare is Path else kind)
        if "pattern" in schema:
            # JSON Schema's patterns are JavaScript's.
            schema["pattern"] = schema["pattern"].replace(r"\A", "^").replace(r"\Z", "$")
        if bare in (str, Path):
            # Text keeps its spelling, so a bare port or the password 007 needs no quotes.
            schema["type"] = ["string", "number", "boolean"]
        elif origin is Literal:
            unquoted = [value for word in parameters if (value := _unquoted(word)) != word]
            schema = {"enum": [*parameters, *unquoted]}
        return {"anyOf": [schema, _PLACEHOLDER]}

    def _reference(self, cls: type) -> Schema:
        if cls not in self._names:
            isTaken = cls.__name__ in self._names.values()
            name = self._names[cls] = f"{cls.__module__}.{cls.__name__}" if isTaken else cls.__name__
            self._definitions[name] = self.keysOf(cls)
        return {"$ref": f"#/definitions/{self._names[cls]}"}


def _sectionDoc(kind: Any) -> str:
    """The key of a plug-in's section is no field in the source, so its class's docstring describes it."""
    cls = next(iter(typing.get_args(kind)), kind) if isinstance(kind, types.UnionType) else kind
    bases = [base for base in cls.__mro__ if attrs.has(base)] if isinstance(cls, type) else []
    return next(filter(None, map(classDoc, bases)), "")


def _unquoted(word: Any) -> Any:
    """What an editor sees where a choice such as "1.3" is written without quotes."""
    try:
        return msgspec.json.decode(word, type=int | float | bool) if isinstance(word, str) else word
    except msgspec.DecodeError:
        return word
