"""The pages of the Python APIs: those of extensions, the test kit, the client and features."""

import inspect
import typing
from collections.abc import Sequence
from types import ModuleType

import reynard
import reynard.client
import reynard.features
import reynard.testing
from reynard.client import match, shapes
from reynard.core.events import Event
from reynard.core.messages.stream import MessageStream
from reynard.extension.api import Api, RoomApi, ZoneApi
from reynard.extension.common import Extension
from reynard.extension.storeapi import ExtensionStore
from reynard.features.api import ExtensionCalls, FeatureApi
from reynard.features.feature import FeatureSet
from reynard.features.nodes import OtherNodes
from reynard.matches.api import RoomMatch
from reynard.matches.state import MatchStanding
from reynard.store import keyvalue

from .classes import Entry, linksTo, writeEntry
from .markdown import Page


def extensionEntries() -> list[Entry]:
    chosen = [
        Entry(Extension),
        Entry(reynard.RoomExtension, without=[Extension]),
        Entry(reynard.ZoneExtension, without=[Extension]),
        *map(Entry, (reynard.command, reynard.event, reynard.tickInput, reynard.route, reynard.daily, reynard.weekly)),
        Entry(reynard.Refusal, isMade=True),
        Entry(Api, "api"),
        Entry(RoomApi, without=[Api]),
        Entry(ZoneApi, without=[Api]),
        Entry(ExtensionStore, "api.store"),
        Entry(keyvalue.Transaction, "tx"),
        Entry(keyvalue.Entry),
        *_featureApis(),
        *map(Entry, (reynard.User, reynard.Room, reynard.Zone)),
        Entry(reynard.Session, without=[MessageStream]),
        Entry(reynard.Match, isMade=True, internal=["letsPlayersReturn", "fit"]),
        Entry(RoomMatch, "self.match"),
        *map(Entry, (reynard.MatchSeat, reynard.MatchResult, MatchStanding, reynard.Bot, reynard.HttpRequest)),
        *(Entry(cls, isMade=True) for cls in (reynard.HttpResponse, reynard.Identity, reynard.RoomQuota)),
        *(Entry(cls, isMade=True) for cls in (reynard.Entities, reynard.SpatialIndex)),
        Entry(reynard.Packed, isMade=True, internal=["pack", "unpack"]),
    ]
    return [entry for entry in _withTheRestOf(reynard, chosen) if Event not in getattr(entry.thing, "__mro__", ())]


def extensionPage() -> Page:
    introduction = """Everything that a game's code uses. Import the classes that you subclass or make, and the
    decorators, from `reynard`. The others, such as `Api`, come to you as attributes.

    [Extensions](../extensions.md) explains how the parts fit together. The classes of [events](events.md) have a page
    of their own."""
    return _page("Python API", introduction, extensionEntries())


def testKitPage() -> Page:
    chosen = [
        Entry(reynard.testing.MemoryServer, "server", isMade=True),
        Entry(reynard.testing.ScriptedClient, "client", internal=["frameReceived", "cut"]),
    ]
    introduction = """Import these from `reynard.testing`. [Testing](../testing.md) shows them in use.

    The pytest fixture `reynardServer` needs no import. It takes the arguments of `MemoryServer`, gives one, and closes
    it after the test."""
    return _page("Test kit", introduction, _withTheRestOf(reynard.testing, chosen))


def clientPage() -> Page:
    client = reynard.client
    chosen = [Entry(client.connect), Entry(client.Client, "client"), Entry(client.Room, "room")]
    records = [cls for module in (match, shapes) for cls in vars(module).values() if inspect.getmodule(cls) is module]
    chosen += [Entry(cls) for cls in records if isinstance(cls, type)]
    introduction = """Import these from `reynard.client`. [The Python client](../python-client.md) shows them in use,
    and [Requests](requests.md) describes what the server does for each request."""
    return _page("Python client API", introduction, _withTheRestOf(client, chosen))


def featurePage() -> Page:
    features = reynard.features
    chosen = [
        Entry(features.FeaturePlugin),
        Entry(features.Feature, internal=["findUser", "locateUser", "localUser", "localUsers"]),
        _only(features.FeatureZone, "zone", "name public features otherNodes remoteUsers remoteRooms moves"),
        _only(FeatureSet, "zone.features", "get screened"),
        _only(OtherNodes, "zone.otherNodes", "broadcast tell ask nodeOf"),
        Entry(FeatureApi),
        _only(ExtensionCalls, "self._calls", "read write start effect"),
    ]
    introduction = """Import these from `reynard.features`. [Writing a plug-in](../../guides/writing-a-plug-in.md) shows
    them in use."""
    return _page("Feature API", introduction, _withTheRestOf(features, chosen))


def _only(cls: type, prefix: str, names: str) -> Entry:
    """For a class whose other members serve the built-in features."""
    return Entry(cls, prefix, internal={*dir(cls), *inspect.get_annotations(cls)} - set(names.split()))


def _featureApis() -> list[Entry]:
    getters = {name: member.fget for name, member in vars(Api).items() if isinstance(member, property)}
    kinds = {name: typing.get_type_hints(getter)["return"] for name, getter in getters.items()}
    return [
        Entry(kind, f"api.{name}", without=[FeatureApi])
        for name, kind in kinds.items()
        if FeatureApi in getattr(kind, "__mro__", ())
    ]


def _withTheRestOf(module: ModuleType, chosen: Sequence[Entry]) -> list[Entry]:
    """So that a newly exported name gets a section without being listed here."""
    names = {entry.name for entry in chosen}
    return [*chosen, *(Entry(getattr(module, name)) for name in module.__all__ if name not in names)]


def _page(title: str, introduction: str, entries: Sequence[Entry]) -> Page:
    page, links = Page(title, introduction), linksTo(entries)
    page.prose(", ".join(f"[{name}]({link})" for name, link in links.items()))
    for entry in entries:
        writeEntry(page, entry, links)
    return page
