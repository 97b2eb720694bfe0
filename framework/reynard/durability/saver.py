"""Gives a durable room its state back after a failed turn, and saves it after one that changed it."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.data.codec import encode
from ..core.refusal import Refusal
from ..core.room import Claim, RoomOptions, Seat
from ..core.world import Cancellable
from ..extension.bot import BotSession
from ..loading.settings import unstructure
from ..runtime.inputs import CommandInput, HookInput, Input, NoInput
from ..runtime.roster import Member
from ..runtime.timers import Timer
from ..store.errors import UNKNOWN, unavailable
from .pendingratings import Errand
from .records import FORMAT, SavedMember, SavedRoom, SavedTicket
from .repository import RETRY_SECONDS
from .statecodec import packUnchecked
from .turnwrites import Draft

if TYPE_CHECKING:
    from ..runtime.roomrunner import RoomHost

Finish = Callable[[Refusal | None], object]


class Checkpoint(NamedTuple):
    """A room between two turns."""

    state: bytes
    random: tuple[Any, ...]
    timers: tuple[Timer, ...]
    lastTimerId: int
    members: tuple[Member, ...]
    reserved: dict[str, Seat]
    emptySince: float | None
    options: RoomOptions
    isLocked: bool
    variables: Mapping[str, Any]
    claims: Mapping[str, Claim]
    waitingSince: float | None


class Keeper:
    """This one only rolls back, which is all that a replay needs."""

    isBehind = False
    """Whether the room has changes that the store has refused, and that nobody may see yet."""
    isRefusing = False
    """Whether the store has refused the last change, so that commands are likely to fail."""

    def __init__(self, host: "RoomHost") -> None:
        self._host = host
        self.checkpoint = self._capture(packUnchecked(host.extension.state))

    def settle(self, input: Input, refusal: Refusal | None, errands: list[Errand], finish: Finish) -> None:
        """Ends a turn. `finish` gets the refusal that stands, if any."""
        if refusal is not None:
            self._rollBack()
        self._advance(input, refusal)
        finish(refusal)

    async def commitWith(self, draft: Draft, input: Input, errands: list[Errand], redos: int) -> Refusal | None:
        """Ends a turn that has written to the store. With a refusal, the turn has left no trace.

        After a conflict, its uses of the store are done again up to `redos` times.
        """
        raise NotImplementedError

    def withdraw(self) -> None:
        """Ends a turn as if it had never begun."""
        self._rollBack()
        self._host.witness.turnWithdrawn()

    def roomLost(self) -> None:
        pass

    async def flush(self) -> bool:
        """Saves the last checkpoint, and gives whether the store has it."""
        return True

    async def saveEarly(self) -> None:
        """Saves what can be saved while a turn may be under way."""

    def close(self) -> None:
        pass

    def _advance(self, input: Input, refusal: Refusal | None) -> None:
        self.checkpoint = self._capture(self._host.packedState[0] if refusal is None else self.checkpoint.state)

    def _capture(self, state: bytes) -> Checkpoint:
        host, room = self._host, self._host.room
        timers, lastId = host.timers.saved()
        return Checkpoint(
            state,
            host.random.getstate(),
            timers,
            lastId,
            host.roster.listed,
            room.reserved.copy(),
            room.emptySince,
            room.options,
            room.isLocked,
            room.variables,
            room.claims,
            room.waitingSince,
        )

    def _rollBack(self) -> None:
        host = self._host
        host.extension.state = host.spec.codec.unpack(self.checkpoint.state)
        host.random.setstate(self.checkpoint.random)
        host.timers.endTurn(undo=True)
        host.timers.lastId = self.checkpoint.lastTimerId


class _Saver(Keeper):
    def __init__(self, host: "RoomHost") -> None:
        super().__init__(host)
        # Fixed here, since a save may come while the room is moving to other code.
        self._spec, self._codeVersion = host.spec, host.room.codeVersion
        self._settings = None if host.room.isConfigured else unstructure(host.plan.settings)
        self._saved: Checkpoint | None = None
        self._isDoubtful = False
        # While a turn's own writes may or may not be in the store, neither checkpoint is safe to save.
        self._isUndecided = False
        self._timer: Cancellable | None = None
        self._deletion: asyncio.Task[bool] | None = None
        # The errands of the next write. None stands for one whose turn was refused, but which may have been written.
        self._errands: dict[str, bytes | None] = {}

    @property
    def _isGone(self) -> bool:
        return self._host.room.isDestroyed and not self._host.life.keepsRecord

    def roomLost(self) -> None:
        if self._isGone and self._deletion is None and not self._isUndecided:
            self._deletion = self._host.zone.vault.delete(self._host.life.key, self._errands)

    async def commitWith(self, draft: Draft, input: Input, errands: list[Errand], redos: int) -> Refusal | None:
        host, undo = self._host, self._advanceWithUndo(input, None, hasWritten=True)
        vault, key, changes = host.zone.vault, host.life.key, draft.changes
        isEnd = (host.room.isDestroyed or draft.endsRoom) and not host.life.keepsRecord
        saved = None if isEnd else self._record(stamp=secrets.randbits(63))
        alongside = self._errands | {errand.key: errand.packed for errand in errands}
        self._isUndecided, failure = True, None
        for left in range(redos, -1, -1):
            try:
                await vault.write(key, saved, alongside, changes)
                failure = None
            except Refusal as refusal:
                failure = refusal
            if not (left and failure and failure.code == "conflict") or (redone := await draft.redo()) is None:
                break
            changes = redone
        if failure is not None and failure.message == UNKNOWN:
            try:
                found = await host.life.waitForStore()
            except Refusal:
                self.isBehind = True
                undo()
                return failure
            failure = None if (found and found.stamp) == (saved and saved.stamp) else unavailable()
        self._isUndecided = False
        if failure is None:
            for errand in errands:
                errand.isStored = True
            self._saved, self._isDoubtful = self.checkpoint, False
            self._caughtUp()
        else:
            undo()
        return failure

    def _caughtUp(self) -> None:
        self._errands, self.isRefusing = {}, False
        if self.isBehind:
            self.isBehind = False
            self._host.timers.resume()

    async def flush(self) -> bool:
        if self._isUndecided:
            return False
        if self._isGone:
            self.roomLost()
        elif self._isDoubtful or self.checkpoint != self._saved:
            await asyncio.wait([self._write()])
            return not self._isDoubtful
        return True

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _advanceWithUndo(self, input: Input, refusal: Refusal | None, hasWritten: bool = False) -> Callable[[], None]:
        before, member, lastRequest = self.checkpoint, None, 0
        self._advance(input, refusal)
        if type(input) is CommandInput and input.requestId is not None and (hasWritten or self.checkpoint != before):
            member = self._host.roster.members.get(input.user)
            if member is not None:
                lastRequest, member.lastRequest = member.lastRequest, input.requestId
        return partial(self._undo, before, member, lastRequest)

    def _undo(self, before: Checkpoint, member: Member | None, lastRequest: int) -> None:
        self.checkpoint = before
        self.withdraw()
        if member is not None:
            member.lastRequest = lastRequest

    def _write(self) -> "asyncio.Future[int]":
        write = self._host.zone.vault.write(self._host.life.key, self._record(), self._errands)
        write.add_done_callback(partial(self._written, self.checkpoint))
        return write

    def _written(self, checkpoint: Checkpoint, write: "asyncio.Future[int]") -> None:
        # A refused write may have happened after all, so only another write makes sure of what the store holds.
        self._isDoubtful = write.exception() is not None
        if not self._isDoubtful:
            self._saved = checkpoint

    def _later(self, seconds: float, action: Callable[[], object]) -> None:
        def due() -> None:
            self._timer = None
            action()

        if self._timer is None and self._host.isActive:
            self._timer = self._host.runtime.world.clock.callLater(seconds, due)

    def _record(self, stamp: int = 0) -> SavedRoom:
        room, point = self._host.room, self.checkpoint
        return SavedRoom(
            format=FORMAT,
            id=room.id,
            name=room.name,
            options=point.options,
            lifetime=room.lifetime,
            ownerKey=room.ownerKey,
            expiresAfter=room.expiresAfter,
            emptySince=point.emptySince,
            reserved=point.reserved,
            members=[_describe(member) for member in point.members],
            extension=self._spec.reference,
            settings=self._settings,
            codeVersion=self._codeVersion,
            shape=self._spec.codec.shape,
            state=point.state,
            randomKey=point.random[0],
            randomDrawn=point.random[1],
            timers=point.timers,
            lastTimerId=point.lastTimerId,
            isLocked=point.isLocked,
            variables=dict(point.variables),
            claims=dict(point.claims),
            waitingSince=point.waitingSince,
            stamp=stamp,
        )


class StrictKeeper(_Saver):
    """Commits each change before anybody hears of it."""

    def settle(self, input: Input, refusal: Refusal | None, errands: list[Errand], finish: Finish) -> None:
        if refusal is not None:
            self._rollBack()
            # A room whose `created` has failed is closed, and must not come back after a crash.
            if input.isRefusable or input == HookInput("created"):
                # A refusal's words could give away what has not been saved.
                finish(unavailable() if self.isBehind else refusal)
                return
        if self._isUndecided:
            finish(unavailable())
            return
        undo = self._advanceWithUndo(input, refusal)
        for errand in errands:
            errand.isStored, self._errands[errand.key] = True, errand.packed
        if self._isGone:
            if self._errands:
                self._deletion = None
            self.roomLost()
            assert self._deletion is not None
            # Nothing is left to roll back to, so the turn waits for as long as the store takes.
            self._deletion.add_done_callback(partial(self._deleted, finish, refusal))
        elif errands or self.checkpoint != self._saved or (self._isDoubtful and not input.isRefusable):
            self._write().add_done_callback(
                partial(self._committed, undo if input.isRefusable else None, finish, refusal)
            )
        else:
            finish(refusal)

    def _deleted(self, finish: Finish, refusal: Refusal | None, deletion: "asyncio.Task[bool]") -> None:
        self._errands, self.isBehind = {}, deletion.cancelled() or not deletion.result()
        finish(unavailable() if self.isBehind else refusal)

    def _committed(
        self, undo: Callable[[], None] | None, finish: Finish, refusal: Refusal | None, write: "asyncio.Future[int]"
    ) -> None:
        failure = write.exception()
        self.isRefusing = failure is not None
        if failure is None:
            self._caughtUp()
        elif undo is not None:
            assert isinstance(failure, Refusal)
            refusal, self._errands = failure, dict.fromkeys(self._errands)
            undo()
        else:
            # An event or a timer cannot be refused. Its change stands, unseen, and no timer adds to it.
            self.isBehind = True
            self._host.timers.pause()
        if failure is not None:
            self._later(RETRY_SECONDS, partial(self._host.tell, NoInput()))
        finish(refusal)


class PeriodicKeeper(_Saver):
    """Saves some time after a change. Only a turn that writes to the store waits for it."""

    _hasTried = False

    def settle(self, input: Input, refusal: Refusal | None, errands: list[Errand], finish: Finish) -> None:
        if refusal is not None:
            self._rollBack()
        self._advanceWithUndo(input, refusal)
        finish(refusal)
        self._saveLater()

    async def commitWith(self, draft: Draft, input: Input, errands: list[Errand], redos: int) -> Refusal | None:
        failure = await super().commitWith(draft, input, errands, redos)
        self._saveLater()
        return failure

    async def saveEarly(self) -> None:
        await self.flush()

    def _saveLater(self) -> None:
        if self._timer is None and (self._isDoubtful or self.checkpoint != self._saved):
            assert self._spec.saveInterval is not None
            # The first comes at once, or one reload after another would put it off for ever.
            self._later(self._spec.saveInterval if self._hasTried else 0, self._save)

    def _save(self) -> None:
        self._hasTried = True
        if not self._isGone and not self._isUndecided:
            self._write().add_done_callback(lambda write: self._saveLater() if self._host.keeper is self else None)


def keeperFor(host: "RoomHost") -> Keeper | None:
    if not host.spec.durable:
        return None
    return StrictKeeper(host) if host.spec.saveInterval is None else PeriodicKeeper(host)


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
        variables=dict(user.variables),
    )
