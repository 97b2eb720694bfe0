"""Writes out a method that clients call: a game's command, or a route."""

import inspect

from reynard.extension.signatures import Command

from .markdown import Page, code
from .values import describeValues, spellDefault


def writeHandler(page: Page, name: str, handler: Command) -> None:
    page.prose(page.required(name, inspect.getdoc(handler.function)))
    rows = [[code(each.name), describeValues(each.annotation), _defaultOf(each)] for each in handler.parameters]
    page.table(["Parameter", "Takes", "Default"], rows)


def _defaultOf(parameter: inspect.Parameter) -> str:
    return "required" if parameter.default is parameter.empty else spellDefault(parameter.default) or "optional"
