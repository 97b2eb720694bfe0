"""Ends a command with one line and status 1 when its user has made a mistake."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from ..app.listeners import ListenError
from ..app.workers import WorkerError
from ..config import ConfigError
from ..extension.errors import ExtensionError
from ..replay.format import RecordingError
from ..store.errors import StoreError


class CommandError(Exception):
    """A command cannot do what was asked. The message says why."""


def printError(cause: str) -> None:
    click.secho(cause, err=True, fg="red")


@contextmanager
def explained(report: Callable[[str], None] = printError) -> Iterator[None]:
    try:
        yield
    except (ConfigError, ExtensionError, ListenError, CommandError, StoreError, RecordingError, WorkerError) as error:
        report(str(error))
        raise SystemExit(1) from None
