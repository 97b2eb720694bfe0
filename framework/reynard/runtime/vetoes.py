"""Gives extensions the chance to refuse a request, and then carries it out."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from ..core.events import Event
from ..core.refusal import Refusal
from ..extension.errors import internalError
from .inputs import Done, EventInput
from .runner import ExtensionRunner
from .services import Runtime

log = logging.getLogger("reynard.server")


def refusalOf(error: Exception, runtime: Runtime) -> Refusal:
    """A fault outside any handler costs one request, and not the connection."""
    if isinstance(error, Refusal):
        return error
    log.error("A request failed", exc_info=error)
    runtime.inspector.handlerFailed(error)
    return internalError()


def runVetoes(
    runtime: Runtime,
    runners: Sequence[ExtensionRunner],
    event: Event,
    act: Callable[[], Any],
    done: Done,
    isSettled: Callable[[], bool] = lambda: False,
) -> None:
    """Asks each extension in order, and then acts. The first refusal wins. `act` may give an awaitable."""
    if runners and not isSettled():

        def heard(result: Any, refusal: Refusal | None) -> None:
            if refusal is None:
                runVetoes(runtime, runners[1:], event, act, done, isSettled)
            else:
                done(None, refusal)

        runners[0].runOrQueue(EventInput(event), heard)
        return
    try:
        result = act()
    except Exception as error:
        done(None, refusalOf(error, runtime))
        return
    if inspect.isawaitable(result):
        finish(runtime, result, done)
    else:
        done(result, None)


def finish(runtime: Runtime, pending: Awaitable[Any], done: Done) -> None:
    """Gives `done` the outcome of `pending`."""
    runtime.startTask(_finish(runtime, pending, done))


async def _finish(runtime: Runtime, pending: Awaitable[Any], done: Done) -> None:
    try:
        result = await pending
    except Exception as error:
        done(None, refusalOf(error, runtime))
    else:
        done(result, None)
