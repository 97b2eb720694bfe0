"""Finds the installed features, and checks that they fit together."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import attrs
from zope.interface import Invalid, implementer
from zope.interface.verify import verifyObject

from ..core.requests import CORE_REQUESTS, Request, opName
from ..interfaces import IFeature, OptionalSection
from ..plugins import PluginError, loadPlugin, pluginNames
from .feature import Feature

GROUP = "reynard.features"


@implementer(IFeature)
@attrs.frozen(kw_only=True)
class FeaturePlugin:
    """What an entry point or a `use:` line names. It implements `reynard.interfaces.IFeature`."""

    options: type[OptionalSection]
    """The class of its YAML section."""
    parts: Sequence[type[Feature[Any]]]
    """A zone that has the section runs one instance of each."""
    permanentParts: Sequence[type[Feature[None]]] = ()
    """Parts that run with the feature off as well, without options."""
    needs: Sequence[str] = ()
    """The features that must be on in the same zone."""
    prepare: Callable[[Any, Any], Any] = lambda options, planner: options
    """A function `(options, planner)` that gives the final options. It can load code that the section names."""


class FeaturePlan(NamedTuple):
    plugin: Any
    options: Any
    """None if the feature is off."""


@cache
def installedFeatures() -> Mapping[str, Any]:
    """By the names of their YAML sections."""
    plugins: dict[str, Any] = {}
    for name in pluginNames(GROUP):
        plugin = loadPlugin(GROUP, name, IFeature)
        checkFeature(name, plugin, plugins)
        plugins[name] = plugin
    return plugins


def checkFeature(name: str, plugin: Any, others: Mapping[str, Any]) -> None:
    """Raises `PluginError` unless it can run beside `others`."""
    try:
        verifyObject(IFeature, plugin)
        if not (name.isidentifier() and name[0] != "_"):
            raise Invalid("its name must be a word of letters and digits")
        if not (_isSubclass(plugin.options, OptionalSection) and attrs.has(plugin.options)):
            raise Invalid("its options must be an attrs class that subclasses OptionalSection")
        if not all(isinstance(each, list | tuple) for each in (plugin.parts, plugin.permanentParts, plugin.needs)):
            raise Invalid("its parts, permanentParts and needs must be lists")
        names = {part.name for other in others.values() for part in partsOf(other)}
        for part in partsOf(plugin):
            if not (_isSubclass(part, Feature) and isinstance(getattr(part, "name", None), str)):
                raise Invalid(f"{part!r} must be a subclass of Feature that has a `name`")
            if part.name in names:
                raise Invalid(f"the name {part.name!r} of its part {part.__name__} is taken")
            names.add(part.name)
        ops = set(requestsOf(others))
        for kind, part, method in handlersOf(plugin):
            if not _isSubclass(kind, Request):
                raise Invalid(f"{part.__name__}.{method} must answer a subclass of Request")
            if opName(kind) in ops:
                raise Invalid(f"there is already a request called {opName(kind)}")
            ops.add(opName(kind))
    except Invalid as error:
        raise PluginError(f"The feature {name!r} cannot be used: {error}") from None


def _isSubclass(thing: Any, base: type) -> bool:
    return isinstance(thing, type) and issubclass(thing, base)


def partsOf(plugin: Any) -> list[Any]:
    return [*plugin.permanentParts, *plugin.parts]


def handlersOf(plugin: Any) -> Iterator[tuple[type[Request], type[Feature[Any]], str]]:
    """Each request that it answers, with the part and the name of the method that does."""
    for part in partsOf(plugin):
        for name, function in inspect.getmembers(part, inspect.isfunction):
            if "answers" in vars(function):
                yield vars(function)["answers"], part, name


def requestsOf(plugins: Mapping[str, Any]) -> dict[str, type[Request]]:
    """Theirs and the core's, by name."""
    return CORE_REQUESTS | {opName(kind): kind for plugin in plugins.values() for kind, _, _ in handlersOf(plugin)}
