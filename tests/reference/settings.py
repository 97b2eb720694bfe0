"""The pages of the YAML's keys and of the limits."""

import typing
from typing import Any

import attrs

from reynard.config.jsonschema import describeKeys
from reynard.config.plugins import fileSection, protocolsOf
from reynard.core.limits.options import Limits
from reynard.interfaces import OptionalSection
from reynard.loading.settings import Unparsed

from .markdown import Page, anchorOf, code
from .values import describeValues, spellDefault

_KIB = 1024
_MAIN_KEYS = ("listen", "zones")


def yamlPage() -> Page:
    page = Page(
        "YAML keys",
        """Every key of a server's file. [Configuration](../configuration.md) has an example, and the rules for the file
        as a whole. `NAME` stands for a name of your choice. A key with no default shown is unset or empty.""",
    )
    _SectionWriter(page).write(fileSection(protocolsOf()), [])
    return page


def limitsPage() -> Page:
    page = Page(
        "List of limits",
        """Each is a key under `limits` in the YAML, and must be above zero. Times are in seconds and may be fractions.
        Sizes are in bytes. [Limits](../limits.md) explains how they are counted.""",
    )
    descriptions = describeKeys(Limits)
    rows, kinds = [], typing.get_type_hints(Limits, include_extras=True)
    for name, value in attrs.asdict(Limits()).items():
        bounds = describeValues(kinds[name]).partition(", ")[2]
        text = page.required(name, descriptions[name]) + f" Its range is {bounds}." * (" to " in bounds)
        rows.append([code(name), code(str(value)) + _inUnits(name, value), text])
    page.table(["Limit", "Default", "Meaning"], rows)
    return page


def _inUnits(name: str, value: float) -> str:
    if "Bytes" not in name:
        return ""
    return f" ({value / _KIB**2:g} MiB)" if value >= _KIB**2 else f" ({value / _KIB:g} KiB)"


class _SectionWriter:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._links: dict[type, str] = {Limits: "limits.md"}

    def write(self, cls: type, path: list[str]) -> None:
        """A table of its keys, and then a section for each class under it that has none yet."""
        hints, descriptions = typing.get_type_hints(cls, include_extras=True), describeKeys(cls)
        rows, inner = [], []
        fields = [each for each in attrs.fields(cls) if each.init]
        for field in sorted(fields, key=lambda each: each.alias not in _MAIN_KEYS):
            key, kind = field.alias, hints.get(field.name, Any)
            takes, default = describeValues(kind), _defaultOf(field)
            if section := _sectionIn(kind):
                isNamed = typing.get_origin(kind) is dict
                if section not in self._links:
                    self._links[section] = f"#{anchorOf(key)}"
                    inner.append((key, section, [*path, key, *["NAME"] * isNamed]))
                takes = f"[{'sections by name' if isNamed else 'section'}]({self._links[section]})"
                if issubclass(section, OptionalSection) and not isNamed:
                    takes, default = f"{takes} or boolean", code("false" if field.default is None else "true")
            rows.append([code(key), takes, default, self._page.required(".".join([*path, key]), descriptions[key])])
        self._page.table(["Key", "Takes", "Default", "Meaning"], rows)
        if not rows:
            self._page.prose("It has no keys. Write `true` to turn it on.")
        for key, section, place in inner:
            self._page.heading(3 if path else 2, key)
            if len(place) > 1:
                self._page.prose(f"Under `{'.'.join(place)}`.")
            self.write(section, place)


def _sectionIn(kind: Any) -> type | None:
    if isinstance(kind, type) and attrs.has(kind) and kind is not Unparsed:
        return kind
    return next(filter(None, map(_sectionIn, typing.get_args(kind))), None)


def _defaultOf(field: "attrs.Attribute[Any]") -> str:
    default: Any = field.default
    if default is attrs.NOTHING:
        return "required"
    if hasattr(default, "factory"):
        return "" if default.takes_self else spellDefault(default.factory())
    return spellDefault(default)
