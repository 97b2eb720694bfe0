"""Finds a plug-in by its entry point, and verifies it against its interface."""

from importlib.metadata import entry_points
from typing import Any

from zope.interface import Invalid
from zope.interface.verify import verifyObject


class PluginError(Exception):
    """The message names the plug-in and the cause, for the admin."""


def pluginNames(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def loadPlugin(group: str, name: str, interface: Any) -> Any:
    """Gives the object that the entry point names. Built-in ones are found in the same way."""
    installed = entry_points(group=group)
    if name not in installed.names:
        raise PluginError(
            f"No plug-in called {name!r} is installed under {group}. Choose from: {', '.join(pluginNames(group))}"
        )
    try:
        plugin = installed[name].load()
        verifyObject(interface, plugin)
    except (ImportError, AttributeError, Invalid) as error:
        raise PluginError(f"The plug-in {name!r} ({installed[name].value}) cannot be used: {error}") from error
    return plugin
