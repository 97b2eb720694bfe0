"""Brings the bots that a match needs into its room, and takes the others out."""

from functools import partial
from typing import Any

from ..core.model import Room, User
from ..core.refusal import Refusal
from ..core.roomoptions import Seat
from ..extension.bot import BotSession
from ..runtime.runner import ExtensionRunner
from .state import MatchState, isFilled


def placeBots(runner: ExtensionRunner, room: Room, state: MatchState, kind: Any) -> tuple[dict[str, int], bool]:
    """Gives the new `state.bots`, and whether every seat has its bot.

    Bots are inside only while a person is, so that a match that everybody has left can leave memory.
    """
    isWatched = state.phase == "playing" and kind is not None and not all(user.isBot for user in room.users)
    wanted = {seat.number for seat in state.seats if isWatched and seat.isBot and (isFilled(seat) or seat.isAway)}
    bots: dict[str, int] = {}
    for user in room.users:
        if (number := state.bots.get(user.key)) in wanted:
            bots[user.key] = number
        elif number is not None:
            runner.act("leaveRoom", room.name, user.key)
            runner.zone.rooms.leave(user, room)
    for number in sorted(wanted.difference(bots.values())):
        runner.act("addBot", room.name, kind.__name__)
        try:
            bot = runner.observer.seatBot(partial(_seatBot, runner.zone, room, kind, _seatFor(state, number)))
        except Refusal as refusal:
            runner.log.warning("%s has no bot for a seat, and will try again: %s", runner, refusal)
            return bots, False
        bots[bot.key] = number
    return bots, True


def _seatFor(state: MatchState, number: int) -> Seat:
    # A stand-in does not take its player's name, which they need to come back.
    seat = state.seats[number]
    return Seat(state.playerIds[number], displayName=seat.name if isFilled(seat) else None)


def _seatBot(zone: Any, room: Room, kind: Any, seat: Seat) -> User:
    """The seat is the match's already, so a stand-in shares it with its player and needs no free place."""
    bot: User = zone.logins.login(BotSession(zone, kind), "", isBot=True)
    zone.rooms.enter(bot, room, seat)
    return bot
