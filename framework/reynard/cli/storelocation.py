"""For the commands that work on a store: finding the store, and saying why not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from ..config import ConfigError
from ..config.schema import dataFolder, readKeys
from ..store.errors import StoreError

Command = TypeVar("Command", bound=Callable[..., Any])


def storeOptions(command: Command) -> Command:
    path = click.Path(path_type=Path)
    click.option("--data", type=path, help="The data folder, if `reynard serve` is given one.")(command)
    click.option("--config", type=path, help="The server's YAML. Without it, the demo's store.")(command)
    return command


@contextmanager
def storeAt(config: Path | None, data: Path | None) -> Iterator[Path | str]:
    try:
        yield (readKeys(config, only="store").store if config else None) or dataFolder(config, data)
    except (ConfigError, StoreError) as error:
        click.echo(str(error), err=True)
        raise SystemExit(1) from None
