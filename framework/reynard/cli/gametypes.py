"""`reynard types`: prints a game's types for its client."""

import contextlib
import sys
from pathlib import Path

import click

from ..app.process import Process
from ..config import loadConfig
from ..gametypes.output import typeScriptOf, writeTypes


@click.command()
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="Write to this file, unless the game has an error.")
def types(config: Path, output: Path | None) -> None:
    """Print TypeScript for the commands, views and messages of CONFIG's zones."""
    Process()
    # A game may print as it is imported.
    with contextlib.redirect_stdout(sys.stderr):
        zones = loadConfig(config).zones.values()
        if output is not None:
            writeTypes(output, zones)
            return
        code = typeScriptOf(zones)
    click.echo(code.encode(), nl=False)
