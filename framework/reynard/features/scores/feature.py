"""A zone's score boards."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypedDict
from weakref import WeakKeyDictionary

from ...core.clock import Cancellable
from ...core.model import User
from ...core.refusal import Refusal
from ...store.keyvalue import Entries
from ..accounts.feature import Accounts
from ..feature import FeatureZone, answers
from ..friends.feature import Friends
from ..nodes import remote
from ..watchers import WatchedFeature, Watchers
from .board import Board
from .options import ScoreOptions
from .ranking import Ranking, ScoreEntry, Submission
from .requests import GetScores

# Submissions that come within so many seconds share a commit.
_GATHER_SECONDS = 0.05
_RETRY_SECONDS = 5


class ScorePage(TypedDict):
    board: str
    period: str
    startsAt: float | None
    endsAt: float | None
    total: int
    entries: list[ScoreEntry]
    me: ScoreEntry | None


class Scores(WatchedFeature[ScoreOptions]):
    name = "scores"

    def __init__(self, zone: FeatureZone, options: ScoreOptions) -> None:
        super().__init__(zone, options)
        self._boards: dict[str, Board] = {}
        self._watchers = Watchers(zone, "scoresChanged", self._changedElsewhere)
        # What each durable turn has submitted, which only that turn sees until it commits.
        self._uncommitted: WeakKeyDictionary[Entries, list[tuple[str, Submission]]] = WeakKeyDictionary()
        self._lastStamp = 0
        self._inboxTimers: dict[str, Cancellable] = {}
        self._periodTimers: dict[str, Cancellable] = {}
        self._isClosed = False

    def _board(self, name: str) -> Board:
        if name not in self._boards:
            self._boards[name] = Board(
                self.zone.runtime.store, self.zone.name, name, self._nameOf, self._watchers.changed
            )
        return self._boards[name]

    def _stamp(self) -> int:
        """Rises even if the clock does not, so that submissions keep their order."""
        self._lastStamp = max(self._lastStamp + 1, round(self.world.clock.now() * 1e6))
        return self._lastStamp

    async def submit(
        self, board: str, key: str, score: float | None, name: str, ago: int, store: Entries | None
    ) -> None:
        period = self.options.board(board).periodAt(self.world.clock.now(), ago)
        submission = Submission(key, name, score, self._stamp(), period.name, period.startsAt)
        if store is not None:
            self._uncommitted.setdefault(store, []).append((board, submission))
        await self._board(board).submit(submission, store or self.zone.runtime.store)
        if store is None:
            self.rankSoon(board)
        if self._board(board).isBehind:
            with suppress(Refusal):
                await self._emptyInbox(board)

    async def _nameOf(self, key: str) -> str:
        accounts = self.zone.features.get(Accounts)
        account = await accounts.repository.byKey(key) if accounts else None
        return account.name if account else ""

    def rankSoon(self, board: str, seconds: float = _GATHER_SECONDS) -> None:
        """Empties the board's inbox without waiting for a read, so that the read is quick and watchers are told."""

        async def rank() -> None:
            try:
                if board in self.options.boards:
                    await self._emptyInbox(board)
            except Refusal:
                self.rankSoon(board, _RETRY_SECONDS)

        def due() -> None:
            del self._inboxTimers[board]
            self.zone.runtime.startTask(rank())

        if board not in self._inboxTimers and not self._isClosed:
            self._inboxTimers[board] = self.world.clock.callLater(seconds, due)

    def _emptyInbox(self, board: str) -> Awaitable[None]:
        return self._board(board).emptyInbox(self.options.board(board), self._stamp)

    async def page(self, key: str | None, request: GetScores, store: Entries | None = None) -> ScorePage:
        """`key` is whose rank, neighbours and friends are meant. `store` is the calling turn's."""
        board, options = request.board, self.options.board(request.board)
        period = options.periodAt(self.world.clock.now(), request.ago)
        limit = min(request.limit, self.world.limits.maxLeaderboardPage)
        keys = [] if key is None else [key]
        submitted = self._uncommitted.get(store, ()) if store else ()
        own = [each for name, each in submitted if (name, each.period) == (board, period.name)]
        friends = await self._friendsOf(keys[0]) if request.select == "friends" else []

        async def query(ranking: Ranking) -> ScorePage:
            if request.select == "top":
                selection = ranking.top(request.offset, limit)
            elif request.select == "around":
                selection = ranking.around(keys[0], limit)
            else:
                selection = ranking.among(keys + friends, request.offset, limit)
            entries, mine = await asyncio.gather(selection, ranking.among(keys, 0, 1))
            return ScorePage(
                board=board,
                period=period.name,
                startsAt=period.startsAt,
                endsAt=period.endsAt,
                total=ranking.total,
                entries=entries,
                me=mine[0] if mine else None,
            )

        await self._emptyInbox(board)
        return await self._board(board).read(options, period.name, own, query)

    async def _friendsOf(self, key: str) -> list[str]:
        if (friends := self.zone.features.get(Friends)) is None:
            raise Refusal("notAllowed", "This zone has no friend lists.")
        return list((await friends.read(key)).friends)

    @answers(GetScores)
    async def _getScores(self, user: User, request: GetScores) -> ScorePage:
        if request.watch:
            # Before the read, so that no change falls between the two.
            self._watch(user, request.board)
        return await self.page(user.key, request)

    def _watch(self, user: User, board: str) -> None:
        def periodEnded() -> None:
            del self._periodTimers[board]
            self._watchers.tell([board])

        now = self.world.clock.now()
        endsAt = self.options.board(board).periodAt(now).endsAt
        self._watchers.add(user, board)
        if endsAt is not None and board not in self._periodTimers:
            self._periodTimers[board] = self.world.clock.callLater(endsAt - now, periodEnded)

    @remote("Scores.changed")
    def _changedElsewhere(self, boards: list[str]) -> None:
        self._watchers.tell(boards)

    async def load(self) -> None:
        # A reload may have changed a board's periods or its order.
        for timer in self._periodTimers.values():
            timer.cancel()
        self._periodTimers.clear()
        self._watchers.tell()

    def close(self) -> None:
        self._isClosed = True
        super().close()
        for timer in (*self._inboxTimers.values(), *self._periodTimers.values()):
            timer.cancel()
