"""`reynard restore`."""

from pathlib import Path

import click

from .storelocation import storeAt, storeOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@storeOptions
def restore(file: Path, config: Path | None, data: Path | None) -> None:
    """Make the backup FILE the embedded store, and keep the present one. Stop the server first."""
    from ..store.backups import restoreFrom

    with storeAt(config, data) as location:
        copied = restoreFrom(location, file)
    click.echo(f"Restored {copied.store} from {file}. Entries: {copied.entries}.")
    click.echo(f"The store that it replaced is kept in {copied.kept}" if copied.kept else "There was no store before.")
