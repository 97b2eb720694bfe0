"""One board in the store.

A submission is a row of its own in the board's inbox. Writing it reads nothing, so it commits with a turn and conflicts
with no other. Any node then moves such rows into the rankings, many in one commit. A read waits for that first.

| Namespace         | Key                    | Holds                                           |
| ZONE:scoreInbox   | BOARD/STAMP/RANDOM     | A `Submission`                                  |
| ZONE:scores       | head/BOARD             | The `Head`                                      |
| ZONE:scores       | replaced/BOARD/SLOT    | The keys of the pages that one commit replaced  |
| ZONE:scorePages   | RANKING/PAGE           | A `Page`                                        |
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import msgspec
from msgspec.msgpack import decode, encode

from ...core.refusal import Refusal
from ...interfaces import Changes, IStore
from ...store.errors import conflict
from ...store.keyvalue import Entries
from ..feature import keyPart
from .options import BoardOptions
from .ranking import NameOf, Ranking, StoredRanking, Submission
from .tree import PageGone, Pages

T = TypeVar("T")
Row = tuple[str, bytes, int]

BATCH_SIZE = 100
# A replaced page stays for so many commits, for those who are still reading from an older head.
_GENERATIONS = 16
_ATTEMPTS = 20
# After so many full batches in a row, submitters wait for the inbox.
_BATCHES_BEHIND = 10
# How far the clocks of two nodes may differ, in microseconds.
_CLOCK_SKEW = 1_000_000


class Head(msgspec.Struct):
    generation: int = 0
    rankings: dict[str, StoredRanking] = {}
    """By period."""
    expired: list[str] = []
    """The ids of rankings whose pages are being deleted, some with each commit."""


class Board:
    def __init__(
        self, store: IStore, zoneName: str, name: str, nameOf: NameOf, onChange: Callable[[str], object]
    ) -> None:
        self.isBehind = False
        self._store, self._name, self._key, self._onChange = store, name, keyPart(name), onChange
        self._inbox, self._heads, self._pages = (
            f"{zoneName}:{part}" for part in ("scoreInbox", "scores", "scorePages")
        )
        self._nameOf = nameOf
        self._lock = asyncio.Lock()
        self._passesBegun = self._lastPassDone = 0

    def submit(self, submission: Submission, store: Entries) -> Awaitable[int]:
        key = f"{self._inboxKey(submission.stamp)}/{secrets.token_urlsafe(9)}"
        return store.commit(self._inbox, {}, {key: encode(submission)})

    def _inboxKey(self, stamp: int) -> str:
        return f"{self._key}/{stamp:017}"

    async def read(
        self, options: BoardOptions, period: str, own: Sequence[Submission], query: Callable[[Ranking], Awaitable[T]]
    ) -> T:
        """Runs `query` on one moment's ranking, with `own` submissions, which are not committed yet, on top."""
        for _ in range(_ATTEMPTS):
            ranking = self._ranking((await self._readHead())[0], period, None, options)
            try:
                if own:
                    await ranking.apply(own, self._nameOf)
                return await query(ranking)
            except PageGone:
                continue
        raise conflict()

    async def emptyInbox(self, options: BoardOptions, now: Callable[[], int]) -> None:
        """Returns once the rankings hold all that was committed before the call. Callers share a pass."""
        needed = self._passesBegun + 1
        async with self._lock:
            if self._lastPassDone < needed:
                self._passesBegun += 1
                try:
                    await self._pass(options, self._inboxKey(now() + _CLOCK_SKEW))
                finally:
                    self.isBehind = False
                self._lastPassDone = self._passesBegun

    async def _pass(self, options: BoardOptions, horizon: str) -> None:
        # The last row that this pass must see to. Those that keep coming are for the next.
        last: str | None = None
        first, failures, batches = "", 0, 0
        while rows := await self._store.scan(self._inbox, f"{self._key}/", None, BATCH_SIZE):
            if last is None and (len(rows) < BATCH_SIZE or rows[-1][0] > horizon):
                last = rows[-1][0]
            if last is not None and rows[0][0] > last:
                return
            batches += 1
            self.isBehind = last is None and batches > _BATCHES_BEHIND
            # Losing to another node is progress too, so only the same rows count as a failure.
            first, failures = rows[0][0], failures + 1 if rows[0][0] == first else 0
            if failures >= _ATTEMPTS:
                raise conflict()
            try:
                await self._move(rows, options)
            except PageGone:
                continue
            except Refusal as refusal:
                if refusal.code != "conflict":
                    raise
            else:
                if last is not None and rows[-1][0] >= last:
                    return

    async def _move(self, rows: list[Row], options: BoardOptions) -> None:
        head, version = await self._readHead()
        byPeriod: dict[str, list[Submission]] = {}
        for _, value, _ in rows:
            submission = decode(value, type=Submission)
            byPeriod.setdefault(submission.period, []).append(submission)
        pages: dict[str, bytes | None] = {}
        replaced: list[str] = []
        for period, submissions in byPeriod.items():
            ranking = self._ranking(head, period, submissions[0].startsAt, options)
            await ranking.apply(submissions, self._nameOf)
            stored = head.rankings[period] = ranking.stored
            pages |= {f"{stored.id}/{id}": encode(page) for id, page in ranking.pages.made.items()}
            replaced += [f"{stored.id}/{id}" for id in ranking.pages.replaced]
        isChanged = bool(pages or replaced)
        pages |= dict.fromkeys(await self._expire(head, options))
        head.generation += 1
        slot = f"replaced/{self._key}/{head.generation % _GENERATIONS}"
        if (earlier := await self._store.read(self._heads, slot)) is not None:
            pages |= dict.fromkeys(decode(earlier[0]))
        also = Changes(
            {(self._inbox, key): rowVersion for key, _, rowVersion in rows},
            {(self._inbox, key): (None, 0) for key, _, _ in rows}
            | {(self._pages, key): (value, 0) for key, value in pages.items()},
        )
        key = f"head/{self._key}"
        await self._store.commit(self._heads, {key: version}, {key: encode(head), slot: encode(replaced)}, also)
        if isChanged:
            self._onChange(self._name)

    async def _expire(self, head: Head, options: BoardOptions) -> list[str]:
        """Takes old periods out of the head, and gives some pages to delete."""
        # By number and not by date, so that a clock that is wrong for a moment does not wipe the board.
        dated = sorted((each.startsAt, period) for period, each in head.rankings.items() if each.startsAt is not None)
        doomed = await self._store.scan(self._pages, f"{head.expired[0]}/", None, BATCH_SIZE) if head.expired else []
        if len(doomed) < BATCH_SIZE:
            del head.expired[:1]
        head.expired += [head.rankings.pop(period).id for _, period in dated[: -options.pastPeriods - 1]]
        return [key for key, _, _ in doomed]

    async def _readHead(self) -> tuple[Head, int]:
        found = await self._store.read(self._heads, f"head/{self._key}")
        return (Head(), 0) if found is None else (decode(found[0], type=Head), found[1])

    def _ranking(self, head: Head, period: str, startsAt: float | None, options: BoardOptions) -> Ranking:
        stored = head.rankings.get(period) or StoredRanking(secrets.token_urlsafe(9), startsAt)
        return Ranking(stored, Pages(lambda id: self._store.read(self._pages, f"{stored.id}/{id}")), options)
