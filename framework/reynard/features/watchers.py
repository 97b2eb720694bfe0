"""Tells clients that a board which they have read is out of date."""

from collections.abc import Callable

from ..core import events
from ..core.clock import Cancellable
from ..core.model import User
from ..core.refusal import Refusal
from .feature import Feature, FeatureZone, Options, tell

_INTERVAL = 1
_MAX_BOARDS = 20
_MAX_NAME_LENGTH = 256


class Watchers:
    """A watch ends with its event, so a client that has stopped looking costs nothing more."""

    def __init__(self, zone: FeatureZone, eventName: str, changedElsewhere: Callable[[list[str]], None]) -> None:
        """`changedElsewhere` is the feature's remote method, which calls `tell`."""
        self._zone, self._eventName, self._changedElsewhere = zone, eventName, changedElsewhere
        self._boards: dict[User, list[str]] = {}
        self._changed: dict[str, None] = {}
        self._timer: Cancellable | None = None

    def add(self, user: User, board: str) -> None:
        if len(board) > _MAX_NAME_LENGTH:
            raise Refusal("badRequest", f"A watched board's name has at most {_MAX_NAME_LENGTH} characters.")
        if user.isLoggedIn:
            others = [each for each in self._boards.get(user, ()) if each != board]
            self._boards[user] = [*others, board][-_MAX_BOARDS:]

    def changed(self, board: str) -> None:
        """Tells its watchers on every node, at most once in an interval."""
        self._changed[board] = None
        if self._timer is None:
            self._announce()

    def _announce(self) -> None:
        boards, self._changed, self._timer = list(self._changed), {}, None
        if boards:
            self._timer = self._zone.runtime.world.clock.callLater(_INTERVAL, self._announce)
            self._zone.otherNodes.broadcast(self._changedElsewhere, boards)
            self.tell(boards)

    def tell(self, boards: list[str] | None = None) -> None:
        """Tells those on this node who watch these boards, or any."""
        for user, watched in list(self._boards.items()):
            for board in [each for each in watched if boards is None or each in boards]:
                watched.remove(board)
                tell(user, self._eventName, {"board": board})
            if not watched:
                self._boards.pop(user, None)

    def pack(self, user: User) -> list[str] | None:
        return self._boards.get(user)

    def unpack(self, user: User, boards: list[str]) -> None:
        """A change may have come while the user was on no node, so their watches end."""

        def end() -> None:
            for board in boards:
                tell(user, self._eventName, {"board": board})

        self._zone.runtime.world.clock.callLater(_INTERVAL, end)

    def forget(self, user: User) -> None:
        self._boards.pop(user, None)

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()


class WatchedFeature(Feature[Options]):
    """Keeps `_watchers`, which the subclass makes, in step with users who leave or move."""

    _watchers: Watchers

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self._watchers.forget(event.user)

    async def catchUp(self) -> None:
        self._watchers.tell()

    def packUser(self, user: User) -> list[str] | None:
        return self._watchers.pack(user)

    def unpackUser(self, user: User, data: list[str]) -> None:
        self._watchers.unpack(user, data)

    def close(self) -> None:
        self._watchers.close()
