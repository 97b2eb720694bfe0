"""The entries of one board in one period: how a submission changes them, and how they rank."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from math import inf
from typing import Any, TypedDict

import msgspec

from .options import BoardOptions
from .tree import Link, Pages, Tree

MAX_SCORE = 2**53 - 1
"""Any integer up to this is exact in a browser."""

NameOf = Callable[[str], Awaitable[str]]


class Submission(msgspec.Struct):
    key: str
    name: str
    """Empty keeps the one on the board."""
    score: int | float | None
    """None removes the entry."""
    stamp: int
    """Microseconds since 1970."""
    period: str
    startsAt: float | None


class StoredRanking(msgspec.Struct):
    id: str
    startsAt: float | None
    byKey: Link | None = None
    byScore: Link | None = None


class ScoreEntry(TypedDict):
    rank: int
    key: str
    name: str
    score: float


class Ranking:
    """Two trees: `key` to `[score, tieBreak, name]`, and `[score, tieBreak, key]` to `name`.

    Scores ascend whichever wins, so a board whose `wins` is corrected keeps its entries.
    """

    def __init__(self, stored: StoredRanking, pages: Pages, options: BoardOptions) -> None:
        self.pages = pages
        self._stored, self._options = stored, options
        self._byKey, self._byScore = Tree(pages, stored.byKey), Tree(pages, stored.byScore)
        self._sign = -1 if options.wins == "higher" else 1
        """A score times this is least for the best."""

    @property
    def stored(self) -> StoredRanking:
        return msgspec.structs.replace(self._stored, byKey=self._byKey.root, byScore=self._byScore.root)

    @property
    def total(self) -> int:
        return len(self._byKey)

    async def apply(self, submissions: Sequence[Submission], nameOf: NameOf) -> None:
        """`nameOf` is asked about a key that has come without a name."""
        before = await self._records(each.key for each in submissions)
        after = before.copy()
        for each in submissions:
            after[each.key] = self._combined(after[each.key], each)
        nameless = {key: record for key, record in after.items() if record and not record[2]}
        for record, name in zip(nameless.values(), await asyncio.gather(*map(nameOf, nameless)), strict=True):
            record[2] = name
        await self._replace(before, after)
        # In steps, so that lowering the limit does not make one huge commit.
        if (excess := min(self.total - self._options.maxEntries, 2 * len(submissions))) > 0:
            worst = await self._slice(self.total - excess, self.total)
            records = {key: [score, tieBreak, name] for (score, tieBreak, key), name in worst}
            await self._replace(records, dict.fromkeys(records))

    def _combined(self, old: list[Any] | None, submission: Submission) -> list[Any] | None:
        if (score := submission.score) is None:
            return None
        # Of equal scores, the one that was reached first is listed first.
        tieBreak = self._sign * submission.stamp
        if old is None:
            return [score, tieBreak, submission.name]
        if self._options.combine == "sum":
            score = max(-MAX_SCORE, min(old[0] + score, MAX_SCORE))
        elif self._options.combine == "best" and self._sign * score > self._sign * old[0]:
            score = old[0]
        return [score, old[1] if score == old[0] else tieBreak, submission.name or old[2]]

    async def _replace(self, before: dict[str, Any], after: dict[str, Any]) -> None:
        changed = {key: record for key, record in after.items() if record != before[key]}
        gone = {(old[0], old[1], key): None for key in changed if (old := before[key])}
        come = {(new[0], new[1], key): new[2] for key, new in changed.items() if new}
        await asyncio.gather(self._byKey.update(changed), self._byScore.update(gone | come))

    async def _records(self, keys: Iterable[str]) -> dict[str, Any]:
        unique = list(dict.fromkeys(keys))
        found = await asyncio.gather(*map(self._byKey.find, unique))
        return {key: record for key, (_, record) in zip(unique, found, strict=True)}

    async def _slice(self, start: int, stop: int) -> list[tuple[Any, Any]]:
        """By place, where 0 is the best."""
        if self._sign > 0:
            return await self._byScore.slice(start, stop)
        return (await self._byScore.slice(self.total - stop, self.total - start))[::-1]

    async def _rankOf(self, score: float) -> int:
        below, _ = await self._byScore.find([score, -self._sign * inf])
        return 1 + (below if self._sign > 0 else self.total - below)

    async def top(self, start: int, limit: int) -> list[ScoreEntry]:
        entries: list[ScoreEntry] = []
        for place, ((score, _, key), name) in enumerate(await self._slice(start, start + limit), start + 1):
            if not entries:
                rank = await self._rankOf(score)
            elif score != entries[-1]["score"]:
                rank = place
            entries.append(ScoreEntry(rank=rank, key=key, name=name, score=score))
        return entries

    async def around(self, key: str, limit: int) -> list[ScoreEntry]:
        if (record := (await self._byKey.find(key))[1]) is None:
            return []
        below, _ = await self._byScore.find([record[0], record[1], key])
        place = below if self._sign > 0 else self.total - 1 - below
        return await self.top(max(min(place - limit // 2, self.total - limit), 0), limit)

    async def among(self, keys: Iterable[str], start: int, limit: int) -> list[ScoreEntry]:
        """Those of these keys that are on the board, each with its rank on the whole of it."""
        found = [(*record[:2], key, record[2]) for key, record in (await self._records(keys)).items() if record]
        page = sorted(found, reverse=self._sign < 0)[start : start + limit]
        ranks = await asyncio.gather(*[self._rankOf(score) for score, *_ in page])
        return [
            ScoreEntry(rank=rank, key=key, name=name, score=score)
            for rank, (score, _, key, name) in zip(ranks, page, strict=True)
        ]
