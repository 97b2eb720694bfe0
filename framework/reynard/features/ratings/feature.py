"""Elo ratings and leaderboards."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Annotated, Any

import attrs
import msgspec
from msgspec import Meta

from ...core import events
from ...core.model import Room, User
from ...core.refusal import Refusal
from ...core.roles import isBotKey
from ...interfaces import OptionalSection
from ...store.keyvalue import Transaction
from ..accounts.feature import Accounts, locateUnlessAccount
from ..accounts.repository import Account
from ..feature import FeatureZone, answers, keyPart
from ..nodes import remote
from ..watchers import WatchedFeature, Watchers
from . import requests

log = logging.getLogger("reynard.server")

MAX_PLAYERS = 200
_RETRY_SECONDS = 1
# Subtracting from this makes the store's ascending order put the best first.
_CEILING = 10**15


@attrs.frozen(kw_only=True)
class RatingOptions(OptionalSection):
    """Elo ratings and leaderboards. Needs `accounts`."""

    initial: Annotated[float, Meta(ge=0, le=10**6)] = 1000
    """The rating before the first match."""
    kFactor: Annotated[float, Meta(gt=0, le=10**4)] = 32
    """The most that one match can change a rating."""


class Match(msgspec.Struct, omit_defaults=True):
    """A result that is yet to be rated. Durable rooms store this."""

    id: str
    board: str
    places: dict[str, float]
    teams: dict[str, int | str] = {}

    def sideOf(self, key: str) -> str:
        return f"team {self.teams[key]!r}" if key in self.teams else f"player {key}"


class Standing(msgspec.Struct):
    key: str
    name: str
    rating: float
    matches: int = 0

    def describe(self) -> dict[str, Any]:
        return {"key": self.key, "name": self.name, "rating": round(self.rating), "matches": self.matches}


def elo(ratings: Mapping[str, float], places: Mapping[str, float], kFactor: float) -> dict[str, float]:
    """Each player meets each other one, and the stakes are shared out so that a match is worth one game."""

    def surprise(one: str, other: str) -> float:
        score = 0.5 if places[one] == places[other] else float(places[one] < places[other])
        return score - 1 / (1 + 10 ** min((ratings[other] - ratings[one]) / 400, 100))

    stake = kFactor / (len(ratings) - 1)
    return {
        one: max(0.0, rating + stake * sum(surprise(one, other) for other in ratings if other != one))
        for one, rating in ratings.items()
    }


def eloBySides(ratings: Mapping[str, float], match: Match, kFactor: float) -> dict[str, float]:
    """A team plays as one player of its mean rating, and each member gains or loses what that player would."""
    members: dict[str, list[float]] = {}
    for key, rating in ratings.items():
        members.setdefault(match.sideOf(key), []).append(rating)
    before = {side: fmean(each) for side, each in members.items()}
    after = elo(before, {match.sideOf(key): place for key, place in match.places.items()}, kFactor)
    return {key: max(0.0, rating - before[side := match.sideOf(key)] + after[side]) for key, rating in ratings.items()}


def checkedMatch(matchId: str, places: Mapping[str, float], board: str, teams: Mapping[str, int | str]) -> Match:
    try:
        match = msgspec.convert({"id": matchId, "board": board, "places": places, "teams": teams}, Match)
    except msgspec.ValidationError as error:
        raise TypeError(f"report takes a match's id and each player's place by their key: {error}") from None
    if not match.id or not 2 <= len(match.places) <= MAX_PLAYERS or any(p != p for p in match.places.values()):
        raise ValueError(f"A match needs an id, and a place for each of 2 to {MAX_PLAYERS} players")
    sides = {match.sideOf(key): place for key, place in match.places.items()}
    if match.teams.keys() - match.places.keys() or any(sides[match.sideOf(k)] != p for k, p in match.places.items()):
        raise ValueError("Each member of a team needs a place, and the same as the other members")
    return match


class Ratings(WatchedFeature[RatingOptions]):
    name = "ratings"

    def __init__(self, zone: FeatureZone, options: RatingOptions) -> None:
        super().__init__(zone, options)
        self._applying: set[asyncio.Task[None]] = set()
        self._watchers = Watchers(zone, "leaderboardChanged", self._changedElsewhere)

    def submit(self, match: Match, room: Room | None, then: Callable[[], object] = lambda: None) -> None:
        """Keeps trying until the store has it. `then` runs after that, also if it had been rated before."""
        task = self.zone.runtime.startTask(self._applyEventually(match, room, then))
        self._applying.add(task)
        task.add_done_callback(self._applying.discard)

    async def finish(self) -> None:
        while self._applying:
            await asyncio.wait(self._applying)

    async def _applyEventually(self, match: Match, room: Room | None, then: Callable[[], object]) -> None:
        while True:
            try:
                changes = await self._apply(match)
                break
            except Refusal as refusal:
                if self.zone.runtime.isStopping:
                    log.error("The match %r is not rated yet: %s", match.id, refusal.message)
                    return
                await asyncio.sleep(_RETRY_SECONDS)
        then()
        for standing, before in changes:
            news = {"board": match.board, **standing.describe(), "change": round(standing.rating) - round(before)}
            self.zone.tellByKey(standing.key, "ratingChanged", news)
        if changes:
            self._watchers.changed(match.board)
            ratings = {standing.key: round(standing.rating) for standing, _ in changes}
            gains = {standing.key: ratings[standing.key] - round(before) for standing, before in changes}
            self.zone.publish(events.MatchRated(room, match.id, match.board, ratings, gains))

    async def _apply(self, match: Match) -> list[tuple[Standing, float]]:
        """Gives each new standing with the rating before. Guests and bots are left out."""
        accounts, board = self.zone.features.get(Accounts), keyPart(match.board)
        if accounts is None:
            raise Refusal("notAllowed", "This zone has no accounts.")
        keys = [key for key in match.places if not isBotKey(key)]
        found = await asyncio.gather(*[accounts.repository.byKey(key) for key in keys])
        names = {account.key: account.name for account in found if account is not None}
        if len(set(map(match.sideOf, names))) < 2:
            return []

        async def rate(transaction: Transaction) -> list[tuple[Standing, float]]:
            if await transaction.get(marker := f"match/{board}/{keyPart(match.id)}") is not None:
                return []
            transaction.put(marker, self.world.clock.now())
            before: list[Standing] = await asyncio.gather(
                *[
                    transaction.get(f"rating/{board}/{key}", self._fresh(key, name), Standing)
                    for key, name in names.items()
                ]
            )
            ratings = eloBySides({each.key: each.rating for each in before}, match, self.options.kFactor)
            after = [Standing(each.key, names[each.key], ratings[each.key], each.matches + 1) for each in before]
            for old, new in zip(before, after, strict=True):
                transaction.delete(f"top/{board}/{_rankKey(old)}")
                transaction.put(f"top/{board}/{_rankKey(new)}", new)
                transaction.put(f"rating/{board}/{new.key}", new)
            return [(new, old.rating) for old, new in zip(before, after, strict=True)]

        return await self.records("ratings").transaction(rate)

    def _fresh(self, key: str, name: str) -> Standing:
        return Standing(key, name, self.options.initial)

    async def standing(self, key: str, name: str, board: str) -> Standing:
        found = await self.records("ratings").get(f"rating/{keyPart(board)}/{keyPart(key)}", type=Standing)
        return found or self._fresh(key, name)

    async def leaderboard(self, board: str, limit: int, after: str | None) -> dict[str, Any]:
        rank, _, cursor = (after or "0:").partition(":")
        if not (rank.isascii() and rank.isdigit() and len(rank) < 10 and len(cursor) < 50):
            raise Refusal("badRequest", "`after` must be the `next` of an earlier page.")
        prefix, size = f"top/{keyPart(board)}/", min(limit, self.world.limits.maxLeaderboardPage)
        page = await self.records("ratings").list(prefix, after=prefix + cursor, limit=size + 1, type=Standing)
        entries = [{"rank": place, **entry.value.describe()} for place, entry in enumerate(page[:size], int(rank) + 1)]
        following = f"{entries[-1]['rank']}:{_rankKey(page[size - 1].value)}" if len(page) > size else None
        return {"entries": entries, "next": following}

    @answers(requests.GetRating)
    async def _getRating(self, user: User, request: requests.GetRating) -> dict[str, Any]:
        who: User | Account = user
        if (name := request.name) is not None:
            who = await locateUnlessAccount(self.zone, name) or await self.zone.features.need(Accounts).require(name)
        return (await self.standing(who.key, who.name, request.board)).describe()

    @answers(requests.GetLeaderboard)
    async def _getLeaderboard(self, user: User, request: requests.GetLeaderboard) -> dict[str, Any]:
        if request.watch:
            self._watchers.add(user, request.board)
        return await self.leaderboard(request.board, request.limit, request.after)

    @remote("Ratings.changed")
    def _changedElsewhere(self, boards: list[str]) -> None:
        self._watchers.tell(boards)


def _rankKey(standing: Standing) -> str:
    return f"{_CEILING - round(standing.rating * 1000):016}/{standing.key}"
