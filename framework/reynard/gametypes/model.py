"""A game's types as they are on the wire, in no client's language."""

from typing import Literal

import attrs


@attrs.frozen
class Scalar:
    kind: Literal["any", "unknown", "null", "bool", "int", "float", "str", "bytes"]
    """`any` is where the author has not said, and `unknown` where they have said `object`."""


@attrs.frozen
class Constant:
    value: str | int | float | bool


@attrs.frozen
class ListOf:
    item: "Type"


@attrs.frozen
class MapOf:
    key: "Type"
    """In Python. On the wire, every key is text."""
    value: "Type"


@attrs.frozen
class OneOf:
    options: tuple["Type", ...]


@attrs.frozen
class Field:
    name: str
    type: "Type"
    isOptional: bool = False
    doc: str = ""


@attrs.frozen
class Record:
    """An object with these keys."""

    fields: tuple[Field, ...]


@attrs.frozen
class Row:
    """An array with these items, in order."""

    fields: tuple[Field, ...]


@attrs.frozen
class Named:
    name: str
    """That of one of the zone's `definitions`."""


Type = Scalar | Constant | ListOf | MapOf | OneOf | Record | Row | Named

ANY, NULL = Scalar("any"), Scalar("null")


def oneOf(options: list[Type]) -> Type:
    flat = dict.fromkeys(each for kind in options for each in (kind.options if isinstance(kind, OneOf) else [kind]))
    return next(iter(flat)) if len(flat) == 1 else OneOf(tuple(flat))


@attrs.frozen
class Definition:
    type: Type
    doc: str = ""


@attrs.frozen
class CommandTypes:
    data: Type
    result: Type
    isInput: bool = False
    doc: str = ""


@attrs.frozen
class ExtensionTypes:
    """What a client can use through a room, which includes what the zone's extensions have, or through itself."""

    commands: dict[str, CommandTypes]
    messages: dict[str, Field]
    view: Type = NULL
    doc: str = ""


@attrs.frozen
class ZoneTypes:
    name: str
    client: ExtensionTypes
    declaresMessages: bool
    """Otherwise, any message may come."""
    roomKinds: dict[str, ExtensionTypes]
    """One for each room extension, and one for the rooms that have none. No definition has the same name."""
    joinable: list[str]
    """The kinds that a room may be of, where its name does not tell."""
    rooms: dict[str, str]
    """The kind of each room in the YAML."""
    games: dict[str, str]
    """The kind of each game of matchmaking."""
    definitions: dict[str, Definition]
