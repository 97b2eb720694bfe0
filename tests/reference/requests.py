"""The page of the requests that clients make."""

from collections.abc import Iterable

import msgspec

from reynard.core.requests import CORE_REQUESTS, Request, opName
from reynard.features.plugins import handlersOf, installedFeatures
from reynard.loading.docstrings import attributeDocs, classDoc

from .markdown import Page, code
from .values import describeValues, spellDefault

# Fields of `Call` that are no keys on the wire.
_INTERNAL = ("arguments", "isExtLoose")


def requestsPage() -> Page:
    page = Page(
        "Requests",
        """Everything that a client can ask for. Each heading is an `op` of [the protocol](../protocol.md), and its
        table has the keys of `data`. In [the clients](../clients.md), most are methods of the same name.

        Each section after the first belongs to a [feature](../features.md).
        [Feature requests](../feature-requests.md) has the objects, events and error codes of those.""",
    )
    _writeSection(page, "Core", CORE_REQUESTS.values())
    for name, plugin in installedFeatures().items():
        kinds = dict.fromkeys(kind for kind, _, _ in handlersOf(plugin) if opName(kind) not in CORE_REQUESTS)
        _writeSection(page, name.capitalize(), kinds)
    return page


def _writeSection(page: Page, title: str, kinds: Iterable[type[Request]]) -> None:
    page.heading(2, title)
    for kind in sorted(kinds, key=opName):
        page.heading(3, opName(kind))
        page.prose(page.required(opName(kind), classDoc(kind)))
        docs = attributeDocs(kind)
        rows = [
            [code(field.encode_name), describeValues(field.type), _defaultOf(field), docs.get(field.name, "")]
            for field in msgspec.structs.fields(kind)
            if field.name not in _INTERNAL
        ]
        page.table(["Key", "Takes", "Default", "Meaning"], rows)


def _defaultOf(field: msgspec.structs.FieldInfo) -> str:
    return "required" if field.required else spellDefault(field.default) or "optional"
