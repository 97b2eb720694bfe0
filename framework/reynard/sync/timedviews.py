"""The views of a room that ticks, or whose view holds `Entities`.

Each update has a time and the number of the viewer's last input. A viewer who is behind is skipped, and their next
update goes from what they have to what is there then.
"""

import math
from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

import msgspec

from ..core.data.values import NOT_PLAIN, checkSize
from ..core.messages.notices import CompactView, Notice, TimedViewEvent
from ..core.messages.stream import InterpretedLink
from ..core.model import Room, User
from ..core.world import World
from ..extension.errors import HANDLER_FAILURES
from . import compact
from .diff import Operation
from .entities import Entities
from .entityupdates import EntityUpdates, Sources, compactWhole, plainWhole
from .forms import NO_CHANGES
from .outlines import Outline, Packer
from .viewer import Update, Viewer

# Without ticks, the updates of about a second.
_UPDATES_KEPT = 60
# In milliseconds. Clients ride out a clock that is set back by less.
_STEP_BACK = 250


class _Pass:
    """What the viewers of one pass share."""

    def __init__(self, time: int, entities: EntityUpdates) -> None:
        self.time, self.entities = time, entities
        self.outlines: dict[bytes, Outline] = {}
        self.patches: dict[tuple[Outline, Outline], list[Operation] | None] = {}
        self.notices: dict[object, Notice] = {}
        self.packedState: tuple[bytes, list[Entities]] | None = None
        self.planned: list[tuple[User, Viewer, Update, list[Operation] | None]] = []
        """Each next update, with the patch of its outline."""
        self.hasReplaced = False
        """Whether somebody's view has been replaced whole."""


class TimedViews:
    def __init__(
        self, world: World, room: Room, tickRate: float | None, maxRewind: float, report: Callable[[Any], None]
    ) -> None:
        self.tickRate, self.maxRewind = tickRate, maxRewind
        self.viewers: dict[User, Viewer] = {}
        self.lastInputs: dict[User, int] = {}
        self.hasSkipped = False
        """Whether the last pass has left a connected viewer out."""
        self._world, self._room, self._report = world, room, report
        self._sources: Sources = {}
        self._packer = Packer()
        self._lastTime = 0

    def forget(self, user: User) -> None:
        self.viewers.pop(user, None)
        self.lastInputs.pop(user, None)

    def show(self, state: Any, viewOf: Callable[[User], Any], users: list[User], time: float) -> bool:
        """Returns whether anybody's view has changed."""
        failures: list[BaseException] = []
        shared = _Pass(now := round(1000 * time), EntityUpdates(self._sources, state, failures.append))
        if now < self._lastTime - _STEP_BACK:
            # Clients go by times that rise, until a `state` starts them again.
            self.viewers.clear()
        self._lastTime = now
        # Each step is done for all viewers before the next, since short loops take a fifth less time than one long one.
        for user, viewer in self._due(users, now):
            try:
                self._look(viewOf(user), state, user, viewer, shared)
            except HANDLER_FAILURES as error:
                failures.append(error)
                if viewer is not None:
                    viewer.skipped(now)
        notices = self._noticesOf(shared, failures.append)
        for user, notice in notices:
            user.session.send(notice)
        self._sources = shared.entities.sources or self._sources
        if failures:
            self._report(failures[0])
        return shared.hasReplaced or bool(notices)

    def _due(self, users: list[User], now: int) -> list[tuple[User, Viewer | None]]:
        due, self.hasSkipped = [], False
        for user in users:
            if (viewer := self.viewers.get(user)) is not None and viewer.isToBeSkipped(user.session, now):
                viewer.skipped(now)
                self.hasSkipped |= not user.isAway
            else:
                due.append((user, viewer))
        return due

    def _look(self, view: Any, state: Any, user: User, viewer: Viewer | None, shared: _Pass) -> None:
        """Sends a whole view, or plans an update. The next call of `view` may refill what this one has returned."""
        try:
            if view is state:
                source, found = shared.packedState = shared.packedState or self._packer.pack(view)
            else:
                source, found = self._packer.pack(view)
        except NOT_PLAIN:
            # This names the path of the fault.
            Outline(view, b"", 1, self._world.limits)
            raise
        if viewer is None or viewer.needsWhole:
            return self._sendWhole(user, viewer, self._outlineOf(view, source, found, shared), found, shared)
        last = viewer.last
        outline, patch = last.outline, None
        if outline.source != source:
            outline = self._outlineOf(view, source, found, shared)
            if (pair := (last.outline, outline)) not in shared.patches:
                shared.patches[pair] = outline.patchFrom(last.outline)
            if (patch := shared.patches[pair]) is None:
                return self._sendWhole(user, viewer, outline, found, shared)
        if (maps := shared.entities.follow(found, last.maps, None if viewer.isCompact else outline.paths)) is None:
            return self._sendWhole(user, viewer, outline, found, shared)
        return shared.planned.append((user, viewer, Update(shared.time, outline, maps), patch))

    def _noticesOf(self, shared: _Pass, report: Callable[[Exception], None]) -> list[tuple[User, Notice]]:
        notices, updates, end = [], shared.entities.updates(), 0
        for user, viewer, update, patch in shared.planned:
            changes = updates[end : (end := end + len(update.maps))]
            last, input, isCompact = viewer.last, self.lastInputs.get(user, 0), viewer.isCompact
            if input == viewer.input and not patch and changes.count(NO_CHANGES if isCompact else []) == len(changes):
                # So that the next difference is from the latest snapshot, as everybody else's is.
                last.outline, last.maps, last.skippedAt = update.outline, update.maps, None
                continue
            try:
                if isCompact:
                    text = compact.sized(msgspec.json.encode(patch)) if patch else b"\0"
                    head = compact.changesHead(self._room.id, shared.time - last.time, input - viewer.input)
                    if (notice := shared.notices.get(payload := head + text + b"".join(changes))) is None:
                        notice = shared.notices[payload] = self._compact(payload)
                else:
                    notice = self._patch(user, update, input, [patch or [], *changes], shared)
            except NOT_PLAIN as error:
                report(error)
                viewer.skipped(shared.time)
            else:
                viewer.sent(update, input)
                notices.append((user, notice))
        return notices

    def _outlineOf(self, view: Any, source: bytes, found: list[Entities], shared: _Pass) -> Outline:
        if source not in shared.outlines:
            shared.outlines[source] = Outline(view, source, len(found), self._world.limits)
        return shared.outlines[source]

    def _sendWhole(
        self, user: User, old: Viewer | None, outline: Outline, found: list[Entities], shared: _Pass
    ) -> None:
        earlier = chain(() if old is None else old.last.maps, repeat(None))
        update = Update(shared.time, outline, list(map(shared.entities.look, found, earlier)))
        viewer, input = old or self._newViewer(), self.lastInputs.get(user, 0)
        notice = self._whole(update, input, viewer.isCompact)
        self.viewers[user], viewer.needsWhole = viewer, False
        viewer.sent(update, input)
        user.session.send(notice)
        shared.hasReplaced |= old is not None

    def _newViewer(self) -> Viewer:
        return Viewer(math.ceil(self.tickRate * self.maxRewind) + 2 if self.tickRate else _UPDATES_KEPT)

    def _patch(self, user: User, update: Update, input: int, parts: list[list[Operation]], shared: _Pass) -> Notice:
        # A bot, and a protocol without patches, take the whole view from the event.
        link = user.session.link
        view = msgspec.msgpack.encode(_plainView(update)) if link is None or isinstance(link, InterpretedLink) else b""
        if (notice := shared.notices.get(key := (input, view, *map(id, filter(None, parts))))) is None:
            operations = [operation for part in parts for operation in part]
            # JSON takes at most six times the bytes.
            if 6 * len(view or msgspec.msgpack.encode(operations)) > (limits := self._world.limits).maxOutputBytes:
                checkSize(_plainView(update) if view else operations, "The view's update", limits)
            timing = {"time": update.time / 1000, "input": input}
            notice = shared.notices[key] = TimedViewEvent("patch", self._room.id, operations, view, timing)
        return notice

    def _whole(self, update: Update, input: int, isCompact: bool) -> Notice:
        if not isCompact:
            checkSize(view := _plainView(update), "The view", self._world.limits)
            timing = {"time": update.time / 1000, "input": input, "tickRate": self.tickRate}
            return TimedViewEvent("state", self._room.id, view, msgspec.msgpack.encode(view), timing)
        maps = [
            {"path": path, "fields": snapshot.layout.fields, "steps": snapshot.layout.steps}
            for path, (snapshot, _) in zip(update.outline.paths, update.maps, strict=True)
        ]
        whole = {"view": update.outline.filledWith([{}] * len(maps)), "tickRate": self.tickRate, "entities": maps}
        head = compact.WHOLE + compact.number(self._room.id) + compact.signed(update.time) + compact.signed(input)
        text = compact.sized(msgspec.json.encode(whole))
        return self._compact(b"".join((head, text, *map(compactWhole, update.maps))))

    def _compact(self, payload: bytes) -> Notice:
        if len(payload) > (most := self._world.limits.maxOutputBytes):
            raise ValueError(f"The view's update takes {len(payload)} bytes, and maxOutputBytes is {most}")
        return CompactView(payload)

    def resend(self, user: User) -> None:
        """For a client that has lost track, and may be another kind of client by now."""
        self.lastInputs.pop(user, None)
        if (old := self.viewers.pop(user, None)) is not None:
            try:
                notice = self._whole(old.last, 0, isCompact=False)
            except ValueError as error:
                self._report(error)
                return
            self.viewers[user] = self._newViewer()
            self.viewers[user].sent(old.last, 0)
            user.session.send(notice)

    def hasSeen(self, user: User, time: float, isReport: bool = False, wantsCompact: bool = False) -> None:
        if (viewer := self.viewers.get(user)) is not None:
            viewer.hasSeen(round(1000 * time), isReport)
            if wantsCompact and not viewer.isCompact and getattr(user.session.link, "carriesBytes", False):
                self._beCompact(user, viewer)

    def _beCompact(self, user: User, viewer: Viewer) -> None:
        viewer.isCompact = viewer.needsWhole = True
        # The next update may go into a gap ahead of what is being held, and must then be whole itself.
        if not user.session.isHolding:
            try:
                user.session.send(self._whole(viewer.last, viewer.input, isCompact=True))
                viewer.needsWhole = False
            except ValueError as error:
                self._report(error)

    def seenBy(self, user: User, path: str, claim: float | None) -> dict[Any, dict[str, Any]]:
        if (viewer := self.viewers.get(user)) is None:
            return {}
        if not any(path in update.outline.paths for update in viewer.history):
            places = ", ".join(viewer.last.outline.paths) or "no place"
            raise LookupError(f"This user's view has no Entities at {path}. It has some at {places}")
        earliest = round(1000 * (self._world.clock.now() - self.maxRewind))
        moment = None if claim is None else round(1000 * claim)
        return viewer.rewind(path, moment, earliest, 1000 / self.tickRate if self.tickRate else 0)


def _plainView(update: Update) -> Any:
    return update.outline.filledWith(list(map(plainWhole, update.maps)))
