"""`reynard backup`."""

from pathlib import Path

import click

from .storelocation import storeAt, storeOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@storeOptions
@click.option("--force", is_flag=True, help="Replace FILE if it is an earlier backup.")
def backup(file: Path, config: Path | None, data: Path | None, force: bool) -> None:
    """Copy the embedded store to FILE. The server may be running."""
    from ..store.backups import backUp

    with storeAt(config, data) as location:
        copied = backUp(location, file, mayReplace=force)
    click.echo(f"Backed up {copied.store} to {file}. Entries: {copied.entries}.")
