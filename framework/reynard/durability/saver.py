"""Commits the turns of a durable room: saves it after a turn that changed it, and rolls it back after a failed one."""

import asyncio
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import msgspec

from ..core.clock import Cancellable
from ..core.data.codec import encode
from ..core.model import Room
from ..core.refusal import Refusal
from ..extension.bot import BotSession
from ..extension.randomness import SeededRandom
from ..loading.plans import ExtensionPlan
from ..loading.settings import unstructure
from ..matches.holder import MatchHolder
from ..runtime.inputs import CommandInput, HookInput, Input, LoadedExtension, NoInput
from ..runtime.observer import TurnObserver
from ..runtime.roster import Member, Roster
from ..runtime.services import Runtime
from ..runtime.timers import Timers
from ..store.errors import UNKNOWN, unavailable
from .pendingratings import PendingRating
from .records import FORMAT, SavedMember, SavedRoom, SavedTicket
from .repository import RETRY_SECONDS, RoomRecord
from .statecodec import packUnchecked
from .turnwrites import TurnWrites

Finish = Callable[[Refusal | None], object]


class DurableRoom(LoadedExtension, Protocol):
    """The parts of a room that are saved and rolled back, and the way to ask for another try."""

    plan: ExtensionPlan
    runtime: Runtime
    record: RoomRecord
    timers: Timers
    roster: Roster
    observer: TurnObserver
    packedState: tuple[bytes, int]
    isActive: bool

    @property
    def room(self) -> Room: ...
    @property
    def random(self) -> SeededRandom: ...
    @property
    def match(self) -> MatchHolder | None: ...
    def enqueueUnanswered(self, input: Input) -> None: ...
    def restoreState(self, packed: bytes) -> None: ...


class Checkpoint(msgspec.Struct):
    """A room between two turns."""

    state: bytes
    record: SavedRoom
    """Without its members."""
    members: tuple[Member, ...]
    """Compared by identity, so that a new `lastRequest` or a confirmed ticket is no reason to save."""


class RoomSaver:
    """Keeps the last checkpoint and rolls back to it, as a replay needs. Subclasses also save it after a turn."""

    def __init__(self, runner: DurableRoom) -> None:
        self.isBehind = False
        """Whether the room has changes that the store has refused, and that nobody may see yet."""
        self.isRefusing = False
        """Whether the store has refused the last change, so that commands are likely to fail."""
        self._runner = runner
        self._record = runner.record
        # Copied now, since a save may happen during a reload.
        self._spec, self._codeVersion = runner.spec, runner.room.codeVersion
        self._settings = None if runner.room.isConfigured else unstructure(runner.plan.settings)
        self.checkpoint = self._capture(packUnchecked(runner.extension.state))
        # The checkpoint before this turn, and the member who sent its command, with their `lastRequest` of then.
        self._before: tuple[Checkpoint, Member | None, int] | None = None
        self._saved: Checkpoint | None = None
        # A refused write may have happened after all, so only another write makes sure of what the store holds.
        self._lastWriteFailed = False
        # While a turn's own writes may or may not be in the store, neither checkpoint is safe to save.
        self._isCommitUnknown = False
        self._timer: Cancellable | None = None
        self._deletion: asyncio.Task[bool] | None = None
        # The match results for the next write. None deletes one whose turn was refused, in case it was written.
        self._ratings: dict[str, bytes | None] = {}

    def commit(self, input: Input, refusal: Refusal | None, ratings: list[PendingRating], finish: Finish) -> None:
        """Ends a turn. `finish` gets the refusal that stands, if any."""
        if refusal is not None:
            self.rollBack()
        self._advance(input, refusal)
        self._before = None
        finish(refusal)

    def withdraw(self) -> None:
        """Ends a turn as if it had never begun."""
        self.rollBack()
        self._runner.observer.turnWithdrawn()

    def rollBack(self) -> None:
        runner, saved = self._runner, self.checkpoint.record
        runner.restoreState(saved.state)
        runner.random.setstate((saved.randomKey, saved.randomDrawn))
        runner.timers.endTurn(undo=True)
        runner.timers.lastId = saved.lastTimerId
        if runner.match is not None and saved.match is not None:
            runner.match.restore(saved.match)

    @property
    def _isGone(self) -> bool:
        return self._runner.room.isDestroyed and not self._record.outlivesRoom

    def roomLost(self) -> None:
        if self._isGone and self._deletion is None and not self._isCommitUnknown:
            self._deletion = self._record.repository.delete(self._record.key, self._ratings)

    async def commitWithWrites(
        self, turnWrites: TurnWrites, input: Input, ratings: list[PendingRating], redos: int
    ) -> Refusal | None:
        """Ends a turn that has written to the store. With a refusal, the turn has left no trace.

        After a conflict, its uses of the store are done again up to `redos` times.
        """
        self._advance(input, None, hasWritten=True)
        runner, repository, key, changes = self._runner, self._record.repository, self._record.key, turnWrites.changes
        isEnd = (runner.room.isDestroyed or turnWrites.endsRoom) and not self._record.outlivesRoom
        saved = None if isEnd else self._savedRoom(stamp=secrets.randbits(63))
        alongside = self._ratings | {rating.key: rating.packed for rating in ratings}
        self._isCommitUnknown, failure = True, None
        for left in range(redos, -1, -1):
            try:
                await repository.write(key, saved, alongside, changes)
                failure = None
            except Refusal as refusal:
                failure = refusal
            if not (left and failure and failure.code == "conflict") or (redone := await turnWrites.redo()) is None:
                break
            changes = redone
        if failure is not None and failure.message == UNKNOWN:
            try:
                found = await self._record.waitForStore()
            except Refusal:
                self.isBehind = True
                self._undo()
                return failure
            failure = None if (found and found.stamp) == (saved and saved.stamp) else unavailable()
        self._isCommitUnknown = False
        if failure is None:
            for rating in ratings:
                rating.isStored = True
            self._caughtUp()
        else:
            self._undo()
        return failure

    def _caughtUp(self) -> None:
        """The store has the checkpoint."""
        self._saved, self._before, self._ratings = self.checkpoint, None, {}
        self.isRefusing = self._lastWriteFailed = False
        if self.isBehind:
            self.isBehind = False
            self._runner.timers.resume()

    async def flush(self) -> bool:
        """Saves the last checkpoint, and gives whether the store has it."""
        if self._isCommitUnknown:
            return False
        if self._isGone:
            self.roomLost()
        elif self._lastWriteFailed or self.checkpoint != self._saved:
            await asyncio.wait([self._write()])
            return not self._lastWriteFailed
        return True

    async def saveEarly(self) -> None:
        """Saves what can be saved while a turn may be under way."""
        if self._spec.saveInterval is not None:
            await self.flush()

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _advance(self, input: Input, refusal: Refusal | None, hasWritten: bool = False) -> None:
        """Makes a new checkpoint. Until the turn ends, `_undo` leads back to the last one."""
        before, member, lastRequest = self.checkpoint, None, 0
        self.checkpoint = self._capture(self._runner.packedState[0] if refusal is None else before.state)
        if type(input) is CommandInput and input.requestId is not None and (hasWritten or self.checkpoint != before):
            member = self._runner.roster.members.get(input.user)
            if member is not None:
                lastRequest, member.lastRequest = member.lastRequest, input.requestId
        self._before = before, member, lastRequest

    def _undo(self) -> None:
        assert self._before is not None
        self.checkpoint, member, lastRequest = self._before
        self.withdraw()
        if member is not None:
            member.lastRequest = lastRequest

    def _write(self) -> "asyncio.Future[int]":
        write = self._record.repository.write(self._record.key, self._savedRoom(), self._ratings)
        write.add_done_callback(partial(self._written, self.checkpoint))
        return write

    def _written(self, checkpoint: Checkpoint, write: "asyncio.Future[int]") -> None:
        self._lastWriteFailed = write.exception() is not None
        if not self._lastWriteFailed:
            self._saved = checkpoint

    def _later(self, seconds: float, action: Callable[[], object]) -> None:
        def due() -> None:
            self._timer = None
            action()

        if self._timer is None and self._runner.isActive:
            self._timer = self._runner.runtime.world.clock.callLater(seconds, due)

    def _capture(self, state: bytes) -> Checkpoint:
        runner, room = self._runner, self._runner.room
        timers, lastTimerId = runner.timers.saved()
        randomKey, randomDrawn = runner.random.getstate()
        record = SavedRoom(
            format=FORMAT,
            id=room.id,
            name=room.name,
            options=room._options,
            lifetime=room.lifetime,
            ownerKey=room.ownerKey,
            maker=room._maker,
            latecomers=room._latecomers,
            expiresAfter=room.expiresAfter,
            emptySince=room._emptySince,
            reserved=room._reserved.copy(),
            members=[],
            extension=self._spec.reference,
            settings=self._settings,
            codeVersion=self._codeVersion,
            shape=self._spec.codec.shape,
            state=state,
            randomKey=randomKey,
            randomDrawn=randomDrawn,
            timers=timers,
            lastTimerId=lastTimerId,
            isLocked=room.isLocked,
            variables=room.variables,
            claims=room._claims,
            waitingSince=room._waitingSince,
            code=room.code,
            condition=None if room._condition is None else (room._condition.kind, room._condition.terms),
            match=None if runner.match is None else runner.match.state,
        )
        return Checkpoint(state, record, runner.roster.listed)

    def _savedRoom(self, stamp: int = 0) -> SavedRoom:
        members, lifetime = list(map(_describe, self.checkpoint.members)), self._runner.room.lifetime
        return msgspec.structs.replace(self.checkpoint.record, members=members, lifetime=lifetime, stamp=stamp)


class ImmediateSaver(RoomSaver):
    """Commits each change before anybody hears of it."""

    def commit(self, input: Input, refusal: Refusal | None, ratings: list[PendingRating], finish: Finish) -> None:
        if refusal is not None:
            self.rollBack()
            # A room whose `created` has failed is closed, and must not come back after a crash.
            if input.isRefusable or input == HookInput("created"):
                # The refusal's message could reveal a change that has not been saved.
                finish(unavailable() if self.isBehind else refusal)
                return
        if self._isCommitUnknown:
            finish(unavailable())
            return
        self._advance(input, refusal)
        for rating in ratings:
            rating.isStored, self._ratings[rating.key] = True, rating.packed
        if self._isGone:
            if self._ratings:
                self._deletion = None
            self.roomLost()
            assert self._deletion is not None
            # Nothing is left to roll back to, so the turn waits for as long as the store takes.
            self._deletion.add_done_callback(partial(self._deleted, finish, refusal))
        elif ratings or self.checkpoint != self._saved or (self._lastWriteFailed and not input.isRefusable):
            write = self._record.repository.write(self._record.key, self._savedRoom(), self._ratings)
            write.add_done_callback(partial(self._committed, input, finish, refusal))
        else:
            # The two are equal, and one copy of the state is enough.
            self._saved, self._before = self.checkpoint, None
            finish(refusal)

    def _deleted(self, finish: Finish, refusal: Refusal | None, deletion: "asyncio.Task[bool]") -> None:
        self._ratings, self.isBehind = {}, deletion.cancelled() or not deletion.result()
        finish(unavailable() if self.isBehind else refusal)

    def _committed(self, input: Input, finish: Finish, refusal: Refusal | None, write: "asyncio.Future[int]") -> None:
        failure = write.exception()
        if failure is None:
            self._caughtUp()
            finish(refusal)
            return
        self.isRefusing = self._lastWriteFailed = True
        if input.isRefusable:
            assert isinstance(failure, Refusal)
            refusal, self._ratings = failure, dict.fromkeys(self._ratings)
            self._undo()
        else:
            # An event or a timer cannot be refused. Its change is kept unseen, and timers wait until it is saved.
            self.isBehind = True
            self._runner.timers.pause()
        self._later(RETRY_SECONDS, partial(self._runner.enqueueUnanswered, NoInput()))
        finish(refusal)


class PeriodicSaver(RoomSaver):
    """Saves some time after a change. Only a turn that writes to the store waits for it."""

    _hasTried = _isClosed = False

    def commit(self, input: Input, refusal: Refusal | None, ratings: list[PendingRating], finish: Finish) -> None:
        super().commit(input, refusal, ratings, finish)
        self._saveLater()

    async def commitWithWrites(
        self, turnWrites: TurnWrites, input: Input, ratings: list[PendingRating], redos: int
    ) -> Refusal | None:
        failure = await super().commitWithWrites(turnWrites, input, ratings, redos)
        self._saveLater()
        return failure

    def close(self) -> None:
        super().close()
        self._isClosed = True

    def _saveLater(self) -> None:
        if self._timer is None and (self._lastWriteFailed or self.checkpoint != self._saved):
            assert self._spec.saveInterval is not None
            # The first save comes at once, or frequent reloads, which each make a new saver, would put it off for ever.
            self._later(self._spec.saveInterval if self._hasTried else 0, self._save)

    def _save(self) -> None:
        self._hasTried = True
        if not self._isGone and not self._isCommitUnknown:
            self._write().add_done_callback(lambda write: self._saveLater() if not self._isClosed else None)


def saverFor(runner: DurableRoom) -> RoomSaver | None:
    if not runner.spec.durable:
        return None
    return ImmediateSaver(runner) if runner.spec.saveInterval is None else PeriodicSaver(runner)


def checkStorable(settings: Any) -> None:
    try:
        encode(unstructure(settings))
    except (TypeError, OverflowError) as error:
        raise TypeError(f"The settings of a durable room must be data: {error}") from None


def _describe(member: Member) -> SavedMember:
    user, ticket = member.user, member.ticket
    return SavedMember(
        id=user.id,
        name=user.name,
        key=user.key,
        seat=member.seat,
        joinedAt=member.joinedAt,
        lastRequest=member.lastRequest,
        ticket=None if ticket is None else SavedTicket(ticket.digest, ticket.secret, ticket.confirmed),
        bot=user.session.reference if isinstance(user.session, BotSession) else None,
        role=user.role,
        variables=user.variables,
    )
