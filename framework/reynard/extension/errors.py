"""Errors in games' code, and how they are described to its authors."""

import asyncio
import difflib
import importlib
import os
import traceback
from collections.abc import Iterable
from pathlib import Path

from ..core.model import User
from ..core.refusal import Refusal
from ..features.nodes import Move

# The folders whose code imports and calls a game's.
_CALLERS = ("durability", "extension", "loading", "runtime")


class ExtensionError(Exception):
    """An extension cannot be loaded or started. The message says why, for its author or the admin."""


class Redirect(Refusal):
    """The outcome of a request that is to run again on another node. No extension is ever given one."""

    def __init__(self, user: User, move: Move) -> None:
        super().__init__("roomElsewhere", "That room is on another node.")
        self.user, self.move = user, move


class HandlerEnded(BaseException):
    """Unwinds the handler of a request that is redirected. Like a cancellation, it passes `except Exception`."""

    def __init__(self, redirect: Redirect) -> None:
        super().__init__()
        self.redirect = redirect


# sys.exit() in a game must not stop the server, nor a stray cancellation hold a room for ever.
HANDLER_FAILURES = (Exception, SystemExit, asyncio.CancelledError, HandlerEnded, BaseExceptionGroup)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest of `known`, or else lists them."""
    byFolded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word[:100].casefold(), byFolded, n=1):
        return f"Did you mean {byFolded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(byFolded.values())}." if byFolded else "There are none."


def internalError() -> Refusal:
    return Refusal("internalError", "Something went wrong on the server.")


def repeatedRequest() -> Refusal:
    return Refusal("repeatedRequest", "A request with this id has been taken already.")


def isCallers(file: str) -> bool:
    """Whether a frame of that file only leads to a game's code."""
    ours = (str(Path(__file__).parents[1] / folder) + os.sep for folder in _CALLERS)
    return file.startswith((*ours, str(Path(importlib.__file__).parent), "<"))


def explain(error: BaseException) -> str:
    """One line that says where a game's code raised, and what."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not isCallers(frame.filename)]
    places = dict.fromkeys(f"{frame.filename}:{frame.lineno}: " for frame in frames[:1] + frames[-1:])
    return f"{''.join(places)}{type(error).__name__}: {error}"
