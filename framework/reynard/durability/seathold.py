"""Delays the news of a seat in a durable room until it is saved, since a crash could take it away again."""

from collections.abc import Callable

from ..core.clock import Cancellable, Clock
from ..core.messages.notices import Failure
from ..core.model import Session
from ..store.errors import unavailable

# Enough for a database to restart.
_MAX_HOLD_SECONDS = 8


class SeatHold:
    """Holds all of the session's messages, answers included, so it gives up if the store stays down."""

    def __init__(self, session: Session, clock: Clock, isStoreFailing: Callable[[], bool]) -> None:
        self._session = session
        self._clock = clock
        self._isStoreFailing = isStoreFailing
        self._deadline: Cancellable | None = clock.callLater(_MAX_HOLD_SECONDS, self._giveUp)
        session.hold()

    def release(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
            self._deadline = None
            self._session.release()

    def _giveUp(self) -> None:
        if not self._isStoreFailing():
            # The room is only slow.
            self._deadline = self._clock.callLater(1, self._giveUp)
            return
        # The user keeps the seat, since the game would take a departure for a forfeit.
        refusal = unavailable("The store is unavailable, so your seat is not saved yet.")
        self._session.send(Failure(None, refusal.code, refusal.message))
        self.release()
