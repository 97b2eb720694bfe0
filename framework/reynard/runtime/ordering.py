"""Keeps a turn's messages in the order in which they were written.

Messages wait for the end of the turn, while a room operation tells clients at once. So before an operation, each
recipient of a waiting message gets a gap in their stream. What follows the gap waits until the message has filled it.
"""

from collections.abc import Iterable, Iterator

from ..core.messages.notices import Marker, Notice
from ..core.messages.packedtags import deliverPacked
from ..core.model import Session, deliver
from .observer import Effect


class Gap(Marker):
    """As an effect, it sends what was waiting behind it."""

    waiting: dict[Session, list[Notice]]

    def add(self, session: Session) -> None:
        """Before `open`. One that has been added keeps its place, unless a reset has dropped that."""
        # A session that has had too much held has let go of every hold.
        if session not in self.waiting or not session.isHolding:
            self.waiting[session] = []
            session.hold()
        for notice in [self, *session.cutAt(self)]:
            session.send(notice)

    def openFor(self, sessions: Iterable[Session]) -> "Gap":
        """Before `open`. Moves some of its sessions to a gap of their own, which is open."""
        part = Gap({session: session.cutAt(self) for session in sessions})
        for session in part.waiting:
            del self.waiting[session]
        return part

    def open(self) -> None:
        """From now on, what its sessions are sent goes into it."""
        self.waiting = {session: session.cutAt(self) for session in self.waiting}

    def __call__(self) -> None:
        for session, notices in self.waiting.items():
            for notice in notices:
                session.send(notice)
            session.release()


def addGap(effects: list[Effect]) -> None:
    gap = Gap({session: [] for session in _recipients(effects)})
    for session in gap.waiting:
        session.mark(gap)
    if gap.waiting:
        effects.append((gap, ()))


def _recipients(effects: list[Effect]) -> Iterator[Session]:
    for action, args in reversed(effects):
        if type(action) is Gap:
            return
        if action is deliver or action is deliverPacked:
            yield from (user.session for user in args[1] if user.isLoggedIn and not user.isBot)


def openGaps(effects: list[Effect]) -> None:
    """From now on, what a session is sent goes into its first gap."""
    for gap, _ in reversed(effects):
        if type(gap) is Gap:
            gap.open()


def withoutGaps(effects: list[Effect]) -> list[Effect]:
    """For effects that will not happen now. What was waiting for them goes ahead."""
    for gap, _ in effects:
        if type(gap) is Gap:
            gap()
    return [effect for effect in effects if type(effect[0]) is not Gap]
