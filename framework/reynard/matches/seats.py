"""Works out a match's seats from who is in the room."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import attrs
import msgspec

from .rules import MatchRules
from .state import BOT_KEY_PREFIX, VACANT_KEY_PREFIX, MatchSeat, MatchState, isFilled


class Attendee(msgspec.Struct, array_like=True):
    """Somebody in the room, or whose exit the extension has yet to hear. Recordings hold these."""

    key: str
    name: str
    playerId: int | None
    isPlayer: bool
    isAnnounced: bool
    """False while the event that makes them a player is still queued."""
    isAway: bool
    isBot: bool
    hasAccount: bool
    isOwner: bool
    team: int | None


def numbered(seats: Iterable[MatchSeat]) -> tuple[MatchSeat, ...]:
    return tuple(attrs.evolve(seat, number=number) for number, seat in enumerate(seats))


def withTeams(seats: Sequence[MatchSeat], teams: int | None) -> list[MatchSeat]:
    """Each seat that has no team joins the smallest."""
    sizes, placed = Counter(seat.team for seat in seats), []
    for seat in seats:
        if teams is not None and seat.team is None:
            seat = attrs.evolve(seat, team=min(range(1, teams + 1), key=sizes.__getitem__))
            sizes[seat.team] += 1
        placed.append(seat)
    return placed


def betweenMatches(state: MatchState, players: Mapping[str, Attendee], rules: MatchRules) -> tuple[MatchSeat, ...]:
    """Players keep their order, their team and their readiness. Newcomers go last."""
    before = {seat.key: seat for seat in state.seats if seat.key in players}
    seats = []
    for key in list(dict.fromkeys([*before, *players]))[: rules.maxPlayers]:
        player = players[key]
        # Where a full room starts by itself, coming in is asking to play.
        seat = before.get(key) or MatchSeat(key=key, team=player.team, isReady=player.isBot or rules.start == "full")
        seats.append(attrs.evolve(seat, name=player.name, isAway=player.isAway, isBot=player.isBot, hasLeft=False))
    # The game's state still holds the last match, so none of its numbers may pass to somebody else.
    lastNumbers = {each.key: each.number for each in state.result.standings} if state.result else {}
    unused = itertools.count(len(lastNumbers))
    return tuple(
        attrs.evolve(seat, number=lastNumbers[seat.key] if seat.key in lastNumbers else next(unused))
        for seat in withTeams(seats, rules.teams)
    )


def duringMatch(seat: MatchSeat, player: Attendee | None, rules: MatchRules) -> MatchSeat:
    if isFilled(seat) or (seat.hasLeft and not rules.letsPlayersReturn):
        return seat
    if player is None:
        return attrs.evolve(seat, isAway=True, hasLeft=True, isBot=rules.standInAfter is not None)
    isBot = player.isBot or (seat.isBot and player.isAway)
    return attrs.evolve(seat, name=player.name, isAway=player.isAway, hasLeft=False, isBot=isBot)


def botSeat(number: int, seat: MatchSeat, rules: MatchRules) -> MatchSeat:
    name = seat.name or f"{rules.bot.__name__ if rules.bot else 'Bot'} {number + 1}"
    return attrs.evolve(seat, key=f"{BOT_KEY_PREFIX}{number}", name=name, isBot=True)


def vacantSeat(number: int, seat: MatchSeat, rules: MatchRules) -> MatchSeat:
    """A bot plays it only where bots stand in."""
    if rules.standInAfter is not None:
        return botSeat(number, MatchSeat(number=number, team=seat.team), rules)
    return MatchSeat(number=number, key=f"{VACANT_KEY_PREFIX}{number}", team=seat.team, isAway=True, hasLeft=True)


def sideOf(seat: MatchSeat) -> str | int:
    return seat.key if seat.team is None else seat.team


def hostOf(seats: Sequence[MatchSeat], attendees: Iterable[Attendee]) -> str | None:
    """The room's owner while they are inside, even as a spectator. Otherwise the person who has sat longest."""
    owners = (each.key for each in attendees if each.isOwner)
    return next(owners, None) or next((seat.key for seat in seats if not (seat.isBot or seat.hasLeft)), None)
