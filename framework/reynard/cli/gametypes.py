"""`reynard types`: prints a game's types for its client."""

import contextlib
import sys
from pathlib import Path

import click

from ..app.process import Process
from ..config import loadConfig
from ..gametypes.output import PRINTERS, typesOf, writeTypes


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="Write to this file, unless the game has an error.")
@click.option("--language", type=click.Choice(list(PRINTERS)), help="Default: csharp for a .cs file, else typescript.")
def types(config: Path, output: Path | None, language: str | None) -> None:
    """Print TypeScript or C# for the commands, views and messages of CONFIG's zones."""
    Process()
    # A game may print as it is imported.
    with contextlib.redirect_stdout(sys.stderr):
        zones = loadConfig(config).zones.values()
        if output is not None:
            writeTypes(output, zones, language)
            return
        code = typesOf(zones, language or "typescript")
    click.echo(code.encode(), nl=False)
