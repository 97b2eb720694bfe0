"""`reynard backup` and `reynard restore`, and the options by which a command finds the store."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ..config.load import dataFolder, readKeys

Command = TypeVar("Command", bound=Callable[..., Any])


def storeOptions(command: Command) -> Command:
    path = click.Path(path_type=Path)
    click.option("--data", type=path, help="The data folder, if `reynard serve` is given one.")(command)
    click.option("--config", type=path, help="The server's YAML. Without it, the demo's store.")(command)
    return command


def _locationOf(config: Path | None, data: Path | None) -> Path | str:
    return (readKeys(config, only="store").store if config else None) or dataFolder(config, data)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@storeOptions
@click.option("--force", is_flag=True, help="Replace FILE if it is an earlier backup.")
def backup(file: Path, config: Path | None, data: Path | None, force: bool) -> None:
    """Copy the embedded store to FILE. The server may be running.

    The backup is one SQLite file, readable only by its owner, with every commit up to one moment. It gets its name only
    once it has been checked and synced, so a failed backup leaves an earlier one as it was.
    """
    from ..store.backups import backUp

    copied = backUp(_locationOf(config, data), file, mayReplace=force)
    click.echo(f"Backed up {copied.store} to {file}. Entries: {copied.entries}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@storeOptions
def restore(file: Path, config: Path | None, data: Path | None) -> None:
    """Make the backup FILE the server's store. Stop the server first.

    An embedded store is replaced and kept, so the disk needs room for both. A PostgreSQL store must be empty, and is
    filled in one transaction.

    Nothing changes if a program has the store open, or if FILE is not a Reynard store, is from a newer release, or
    fails SQLite's integrity check. That check finds a cut or broken file, but not a changed byte within a value.
    """
    from ..store.backups import restoreFrom

    copied = restoreFrom(_locationOf(config, data), file)
    click.echo(f"Restored {copied.store} from {file}. Entries: {copied.entries}.")
    click.echo(f"The store that it replaced is kept in {copied.kept}" if copied.kept else "There was no store before.")
