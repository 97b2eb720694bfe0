"""The page of the bundled games' settings, commands and messages."""

# extensions/ is reynard.games only once installed, so mypy cannot follow these imports.
# mypy: disable-error-code="import-not-found"

import typing
from importlib.metadata import distribution

import attrs

from reynard.games import arena, beacon, lobby, mahjong, pixel_board, scramble, spies
from reynard.games.mahjong.table import Table as MahJongTable
from reynard.games.pixel_board.extension import Board
from reynard.games.scramble.table import Table as ScrambleTable
from reynard.games.spies.table import Table as SpiesTable
from reynard.loading.classinfo import ExtensionClassInfo, specOf
from reynard.loading.docstrings import attributeDocs, classDoc
from reynard.loading.references import referenceTo

from .handlers import writeHandler
from .markdown import Page, code
from .values import describeValues, spellDefault

# Each game's title, its page in docs/games, and its extensions by heading.
_GAMES = [
    (
        "The pixel board",
        "pixel-board",
        {"Seating": pixel_board.Lobby, "A board": Board, "The Gallery": pixel_board.Gallery},
    ),
    ("The lobby", "lobby", {"The hall": lobby.Lobby, "A duel": lobby.Duel}),
    ("Scramble", "scramble", {"Scramble's lobby": scramble.Lobby, "A game of Scramble": ScrambleTable}),
    ("Spies", "spies", {"The lobby of Spies": spies.Lobby, "A game of Spies": SpiesTable}),
    ("MahJong", "mahjong", {"MahJong's lobby": mahjong.Lobby, "A table": MahJongTable}),
    ("Arena", "arena", {"The field": arena.Arena}),
    ("Beacon", "beacon", {"The marker": beacon.Beacon}),
]


def gamesPage() -> Page:
    page = Page("The bundled games", "Each game's settings in the YAML, and what its clients send and receive.")
    entryPoints = distribution("reynard").entry_points.select(group="reynard.extensions")
    # By name, since a reload in this process replaces the classes.
    names = {referenceTo(each.load()): each.name for each in entryPoints}
    for title, file, extensions in _GAMES:
        page.heading(2, title)
        page.prose(f"[How it is played](../../games/{file}.md).")
        for heading, cls in extensions.items():
            page.heading(3, heading)
            page.prose(page.required(heading, classDoc(cls)))
            if referenceTo(cls) in names:
                _writeSettings(page, names.pop(referenceTo(cls)), specOf(cls))
            _writeHandlers(page, title, specOf(cls))
    page.undescribed += names.values()
    return page


def _writeSettings(page: Page, name: str, spec: ExtensionClassInfo) -> None:
    page.prose(f"In the YAML, it is the {'room' if spec.isForRooms else 'zone'} extension `use: {name}`.")
    if attrs.has(kind := spec.settingsType):
        docs, types = attributeDocs(kind), typing.get_type_hints(kind, include_extras=True)
        rows = [
            [code(key), describeValues(types[key]), spellDefault(field.default), page.required(key, docs.get(key))]
            for key, field in attrs.fields_dict(kind).items()
            if field.init
        ]
        page.table(["Setting", "Takes", "Default", "Meaning"], rows)


def _writeHandlers(page: Page, game: str, spec: ExtensionClassInfo) -> None:
    for name, command in sorted(spec.commands.items(), key=lambda item: item[1].function.__code__.co_firstlineno):
        # An inherited one stands under its own class.
        if command.function.__name__ in vars(spec.cls):
            page.heading(4, f"`{name}` ({game})")
            page.prose("A tick input." if name in spec.tickInputs else "")
            writeHandler(page, name, command)
    for route in spec.routes:
        page.heading(4, code(name := f"{' or '.join(route.methods)} {'/'.join(route.steps)}"))
        writeHandler(page, name, route.arguments)
