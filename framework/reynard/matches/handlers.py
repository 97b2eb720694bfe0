"""Puts a match's own work around an extension's event handlers, so that both are one turn."""

import inspect
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from ..core import events
from .events import MatchRequest
from .rules import MatchRules

TIMER, CHECK, BOTS = "match.timer", "match.check", "match.bots"
"""The names of the match's own turns. Saved timers and recordings hold them."""

_CHANGES = (
    events.UserJoin,
    events.UserAway,
    events.UserBack,
    events.SpectatorSwitched,
    events.RoomChanged,
    events.DisplayNameChanged,
)
_DEPARTURES = (events.UserExit, events.PlayerSwitched)


def _timer(extension: Any, key: str) -> None:
    extension.match._life.timerFired(key)


def _check(extension: Any, mayStart: bool) -> None:
    extension.match._life.check(mayStart)
    # Otherwise a turn has just failed, and this handler may be why.
    if mayStart:
        extension.match._life.tellAttendance()


def _bots(extension: Any) -> None:
    extension.match._life.placeBots()


METHODS: dict[str, Callable[..., None]] = {TIMER: _timer, CHECK: _check, BOTS: _bots}


def addHandlers(rules: MatchRules, handlers: dict[type[events.Event], Callable[..., Any]]) -> None:
    vetoes = [events.ClientRequest] if rules.rated else []
    for kind in (*_CHANGES, *_DEPARTURES, *vetoes, events.MatchRated, MatchRequest):
        handlers[kind] = partial(_handle, handlers.get(kind))


def _handle(handler: Callable[..., Any] | None, extension: Any, event: events.Event) -> Awaitable[None] | None:
    """The author's handler finds the seat of somebody who has just come, and still that of somebody who has left."""
    life = extension.match._life
    if isinstance(event, _CHANGES):
        life.followMembers()
    elif not isinstance(event, _DEPARTURES):
        life.handleEvent(event)

    def finish() -> None:
        if isinstance(event, _DEPARTURES):
            life.followMembers(getattr(event, "reason", "left"))
        if isinstance(event, _CHANGES + _DEPARTURES):
            life.tellAttendance()
            life.startIfDue()

    async def finishAfter(pending: Awaitable[Any]) -> None:
        await pending
        finish()

    if handler is not None and inspect.isawaitable(result := handler(extension, event)):
        return finishAfter(result)
    finish()
    return None
