"""The page of the command line."""

import click

from reynard.cli.main import main

from .markdown import Page, anyOf, code
from .values import spellDefault


def commandsPage() -> Page:
    page = Page(
        "Commands",
        """`reynard --version` prints the version, and each command takes `--help`. A command exits with status 1 after
        a mistake in the file, a port or a store in use, or an unclean stop.""",
    )
    _writeGroup(page, main, "reynard", 2)
    return page


def _writeGroup(page: Page, group: click.Group, prefix: str, level: int) -> None:
    for word, command in sorted(group.commands.items()):
        name, context = f"{prefix} {word}", click.Context(command, help_option_names=[])
        page.heading(level, name)
        page.code("text", " ".join([name, *command.collect_usage_pieces(context)]))
        page.prose(page.required(name, command.help).replace("\b\n", ""))
        options = [each for each in command.get_params(context) if isinstance(each, click.Option) and not each.hidden]
        page.table(["Option", "Takes", "Default", "Meaning"], [_row(page, name, each) for each in options])
        if isinstance(command, click.Group):
            _writeGroup(page, command, name, level + 1)


def _row(page: Page, command: str, option: click.Option) -> list[str]:
    name = option.opts[0]
    default = "required" if option.required else "" if option.is_flag else spellDefault(option.default)
    return [code(name), _valuesOf(option), default, page.required(f"{command} {name}", option.help)]


def _valuesOf(option: click.Option) -> str:
    kind = option.type
    if option.is_flag:
        return ""
    if isinstance(kind, click.Choice):
        return anyOf(code(str(each)) for each in kind.choices)
    if isinstance(kind, click.IntRange | click.FloatRange):
        return f"{kind.min} to {kind.max}"
    return code(option.metavar or "") or kind.name
