"""Describes what a zone's extensions take from clients and send to them."""

import collections.abc
import inspect
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs

from ..extension.errors import ExtensionError
from ..loading.classinfo import ExtensionClassInfo, locate
from ..loading.docstrings import attributeDocs, classDoc
from ..loading.plans import ExtensionPlan, ZonePlan
from .annotations import TypeReader
from .discovery import findRoomExtensions
from .model import NULL, CommandTypes, ExtensionTypes, Field, Record, Scalar, Type, ZoneTypes, oneOf

_AWAITABLES = (collections.abc.Awaitable, collections.abc.Coroutine)


def describeZone(plan: ZonePlan) -> ZoneTypes:
    """Raises `ExtensionError` for an annotation that cannot be read."""
    reader = TypeReader()
    rooms = {name: room.extension for name, room in plan.rooms.items()}
    matchmaking = getattr(plan.features.get("matchmaking"), "options", None)
    games = {name: game.extension for name, game in getattr(matchmaking, "games", {}).items()}
    named = [each.spec for each in (*rooms.values(), *games.values(), *plan.roomExtensions.values()) if each]
    zoneSpecs = [each.spec for each in plan.extensions.values()]
    roomSpecs = findRoomExtensions([*zoneSpecs, *named]) | dict.fromkeys(named, True)
    names = {spec: reader.newName(spec.cls.__name__) for spec in roomSpecs}
    ofZone = [_describe(spec, reader) for spec in zoneSpecs]
    ofRooms = {names[spec]: _describe(spec, reader) for spec in roomSpecs}

    # A command goes to the user's room if that has it, and else to the zone. A zone extension can send to a room.
    shared = _merged(ofZone)
    kinds = {
        name: attrs.evolve(own, commands=shared.commands | own.commands, messages=_merged([own, shared]).messages)
        for name, own in ofRooms.items()
    }
    joinable = [names[spec] for spec, isUsed in roomSpecs.items() if isUsed]
    plain = reader.newName("PlainRoom")
    if not joinable or None in (*rooms.values(), *games.values()):
        kinds[plain] = attrs.evolve(shared, doc="A room without an extension.")
    everything = _merged([*ofZone, *(ofRooms[name] for name in joinable)])
    docs = [each.doc for each in ofZone if each.doc]

    def kindOf(extension: ExtensionPlan | None) -> str:
        return plain if extension is None else names[extension.spec]

    return ZoneTypes(
        plan.name,
        ExtensionTypes(
            {name: everything.commands[name] for name in shared.commands}, everything.messages, NULL, "\n\n".join(docs)
        ),
        any(_messageClasses(spec) for spec in (*zoneSpecs, *roomSpecs)),
        kinds,
        joinable or [plain],
        {name: kindOf(extension) for name, extension in rooms.items()},
        {name: kindOf(extension) for name, extension in games.items()},
        reader.definitions,
    )


def _describe(spec: ExtensionClassInfo, reader: TypeReader) -> ExtensionTypes:
    cls: Any = spec.cls
    view: Type = NULL
    if spec.hasView:
        with _blaming(cls.view):
            view = _resultOf(cls.view, reader)
    commands = {}
    for name, command in spec.commands.items():
        with _blaming(function := command.function):
            fields = [
                reader.field(each.name, each.annotation, isArgument=True, isOptional=each.default is not each.empty)
                for each in command.parameters
            ]
            result, doc = _resultOf(function, reader), inspect.getdoc(function) or ""
        commands[name] = CommandTypes(Record(tuple(fields)), result, name in spec.tickInputs, doc)
    messages = {
        name: Field(name, Record(tuple(Field(key, _packedType(kind)) for key, kind in layout.fields.items())))
        for name, layout in spec.layouts.items()
    }
    for declared in _messageClasses(spec):
        with _blaming(declared):
            docs = attributeDocs(declared)
            for name, annotation in typing.get_type_hints(declared, include_extras=True).items():
                field = reader.field(name, annotation)
                messages[name] = attrs.evolve(field, doc=docs.get(name, field.doc))
    return ExtensionTypes(commands, messages, view, classDoc(cls))


def _packedType(kind: str) -> Type:
    return Scalar("float" if kind == "float" else "int")


def _messageClasses(spec: ExtensionClassInfo) -> list[type]:
    """A subclass still sends what its bases declare."""
    found = (vars(base).get("Messages") for base in reversed(spec.cls.__mro__))
    return [each for each in found if isinstance(each, type)]


def _resultOf(function: Any, reader: TypeReader) -> Type:
    annotation = typing.get_type_hints(function, include_extras=True).get("return", Any)
    if typing.get_origin(annotation) in _AWAITABLES:
        annotation = typing.get_args(annotation)[-1]
    return reader.field("", annotation).type


def _merged(extensions: list[ExtensionTypes]) -> ExtensionTypes:
    """Where two have the same name, it may be either."""
    commands: dict[str, CommandTypes] = {}
    messages: dict[str, Field] = {}
    for extension in extensions:
        for name, command in extension.commands.items():
            first = commands.get(name, command)
            data, result = oneOf([first.data, command.data]), oneOf([first.result, command.result])
            commands[name] = attrs.evolve(first, data=data, result=result)
        for name, message in extension.messages.items():
            earlier = messages.get(name, message)
            messages[name] = attrs.evolve(earlier, type=oneOf([earlier.type, message.type]))
    return ExtensionTypes(commands, messages)


@contextmanager
def _blaming(culprit: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # An annotation that is a string can raise anything as it is evaluated.
        raise ExtensionError(f"{locate(culprit)}: its types cannot be read: {error}") from None
