"""Keeps each member's copy of `view(user)` up to date. It runs only between turns, on state that has been released."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ..core.notices import ViewEvent
from ..core.user import User
from ..core.world import Cancellable
from .codec import encode
from .diff import Memo, diff, unpack
from .errors import HANDLER_FAILURES

if TYPE_CHECKING:
    from .roomhost import RoomHost


class Views:
    def __init__(self, host: "RoomHost") -> None:
        self._host = host
        self._shown: dict[User, bytes] = {}
        # The state that the views were made from. None once something else that they may show has changed.
        self._source: bytes | None = None
        self._pause: Cancellable | None = None
        self._isDue = False

    def invalidate(self) -> None:
        self._source = None

    def forget(self, user: User) -> None:
        self._shown.pop(user, None)

    def resend(self, user: User) -> None:
        if user in self._shown:
            user.session.send(self._notice(None, self._shown[user], {}))

    def update(self) -> None:
        host = self._host
        if self._pause is not None:
            self._isDue = True
            if len(self._shown) < len(host.room.seats):
                self._show([user for user in host.roster.audience() if user not in self._shown])
            return
        source = host.encodedState() if host.room.seats else None
        if source is not None and source == self._source:
            return
        clockReads = host.clockReads
        hasSent = host.runtime.meter.run(host, "view", partial(self._show, wholeState=source), host.roster.audience())
        self._source = source if host.clockReads == clockReads else None
        if hasSent and host.spec.patchRate is not None:
            self._pause = host.runtime.world.clock.callLater(1 / host.spec.patchRate, self.endPause)

    def endPause(self) -> None:
        if self._pause is not None:
            self._pause.cancel()
        self._pause = None
        if self._isDue:
            self._isDue = False
            self._host.refreshViews()

    def _show(self, users: list[User], wholeState: bytes | None = None) -> bool:
        """Returns whether anybody was sent a patch."""
        extension: Any = self._host.extension
        notices: dict[tuple[bytes | None, bytes], ViewEvent] = {}
        memo: Memo = {}
        failure: BaseException | None = None
        for user in users:
            old = self._shown.get(user)
            try:
                view = extension.view(user)
                new = (wholeState := wholeState or encode(view)) if view is extension.state else encode(view)
                if new == old:
                    continue
                notice = notices.get((old, new)) or notices.setdefault((old, new), self._notice(old, new, memo))
            except HANDLER_FAILURES as error:
                failure = failure or error
                continue
            # Those who see the same share one copy of it.
            self._shown[user] = notice.view
            if old is None or notice.data:
                user.session.send(notice)
        if failure is not None:
            self._host.reportFailure("view", failure)
        return any(old is not None for old, _ in notices)

    def _notice(self, old: bytes | None, new: bytes, memo: Memo) -> ViewEvent:
        if old is None:
            return ViewEvent("state", self._host.room.id, unpack(new), new)
        return ViewEvent("patch", self._host.room.id, diff(old, new, memo), new)
