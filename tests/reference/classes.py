"""Writes the section of a Python class or function."""

import inspect
import re
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any

import attrs

from reynard.loading.docstrings import classDoc

from .annotations import spellSignature
from .markdown import Page, anchorOf, code
from .members import attributesOf, methodsOf


@attrs.frozen
class Entry:
    """A class or a function, and what to show of it."""

    thing: Any
    prefix: str | None = None
    """How an instance is reached, as in `api.store`. By default the class's name."""
    isMade: bool = False
    """Whether users call the class, and so need its parameters and defaults."""
    without: Collection[type] = ()
    """Bases whose members are internal, or have a section of their own."""
    internal: Collection[str] = ()
    """Members that only the server calls."""

    @property
    def name(self) -> str:
        return str(self.thing.__name__)


def linksTo(entries: Collection[Entry], page: str = "") -> dict[str, str]:
    return {entry.name: f"{page}#{anchorOf(entry.name)}" for entry in entries}


def writeEntry(page: Page, entry: Entry, links: Mapping[str, str]) -> None:
    page.heading(2, entry.name)
    if isinstance(entry.thing, type):
        writeClass(page, entry, links)
    else:
        _writeFunction(page, entry.name, entry.thing, inspect.getdoc(entry.thing))


def writeClass(page: Page, entry: Entry, links: Mapping[str, str], methodLevel: int = 3) -> None:
    cls, prefix = entry.thing, entry.prefix or entry.name
    if entry.isMade:
        page.code("python", spellSignature(entry.name, cls.__init__, isConstructor=True))
    page.prose(page.required(entry.name, classDoc(cls)))
    if entry.isMade and not attrs.has(cls):
        page.prose(cls.__init__.__doc__ or "")
    if bases := [_linked(base.__name__, links) for base in entry.without if base.__name__ in links]:
        page.prose(f"It also has everything in {' and '.join(bases)}.")
    rows = []
    for each in attributesOf(cls, entry.without):
        if each.name not in entry.internal:
            text = each.description if each.isField else page.required(f"{prefix}.{each.name}", each.description)
            default = "" if each.isField else each.default
            rows.append([code(each.name), _linked(each.kind, links), code(default), text])
    page.table(["Attribute", "Type", "Default", "Meaning"], rows)
    for method in methodsOf(cls, entry.without):
        if method.name not in entry.internal:
            page.heading(methodLevel, name := f"{prefix}.{method.name}")
            _writeFunction(page, name, method.function, method.description)


def _writeFunction(page: Page, name: str, function: Callable[..., Any], description: str | None) -> None:
    forms = typing.get_overloads(function) or [function]
    page.code("python", "\n".join(spellSignature(name.rpartition(".")[2], form) for form in forms))
    page.prose(page.required(name, description))


def _linked(kind: str, links: Mapping[str, str]) -> str:
    """Each alternative on its own, since a `|` in a table's code is escaped differently by each renderer."""
    parts = []
    for part in re.split(r" \| (?![^\[]*\])", kind):
        target = next((links[word] for word in re.findall(r"\w+", part) if word in links), None)
        shown = code(part.replace(" | ", " or "))
        parts.append(f"[{shown}]({target})" if target else shown)
    return " or ".join(parts)
