"""A session's life: the time that it has to log in, its drops and resumes, and its end."""

from collections.abc import Callable
from typing import Any, Protocol

from ..core.clock import Cancellable
from ..core.limits.work import Payer
from ..core.messages.descriptions import describeUser
from ..core.messages.notices import Answer
from ..core.messages.stream import Link, historyFor
from ..core.messages.unread import UnreadEvents
from ..core.model import Session
from ..core.refusal import Refusal
from ..core.serialqueue import SerialQueue
from ..core.tickets import Token, noSession
from ..runtime.services import Runtime
from ..runtime.zone import RunningZone


class _Nodes(Protocol):
    def describeNodes(self, link: Link | None) -> dict[str, Any]: ...


class SessionIndex(Protocol):
    """Where sessions list themselves."""

    runtime: Runtime
    dispatchers: dict[Any, None]
    resumable: dict[bytes, Any]

    @property
    def router(self) -> _Nodes: ...
    def noteReplaced(self, digest: bytes) -> None: ...


class ResumableSession:
    __slots__ = (
        "_deadline",
        "_hasPinged",
        "_isUnconfirmed",
        "_lastRequest",
        "_registry",
        "_runtime",
        "_taken",
        "_wasReset",
        "session",
        "zone",
    )

    def __init__(self, registry: SessionIndex, link: Link | None) -> None:
        self._registry = registry
        self._runtime = registry.runtime
        self.session = Session(link, SerialQueue(self._runtime.scheduler), self._loggedOut)
        self.zone: RunningZone | None = None
        self._lastRequest = 0
        # Ids up to this one were taken on an earlier connection.
        self._taken = -1
        # From a resume until the client shows that it has the answer.
        self._isUnconfirmed = self._wasReset = self._hasPinged = False
        # Closes a connection that does not log in.
        self._deadline: Cancellable | None = None
        registry.dispatchers[self] = None
        if link is not None:
            self._expectLogin()

    def connectionLost(self, isFinal: bool) -> None:
        session, zone = self.session, self.zone
        # Without a history, the client has never been sent its token.
        canReturn = session.history is not None or (session.hasInherited and session.ticket is not None)
        isKept = canReturn and not (isFinal or self._runtime.isStopping)
        if not isKept or session.user is None or zone is None or not zone.plan.options.resumeGrace:
            self.end()
        else:
            session.detach()
            zone.logins.wentAway(session.user)
            self.awaitReturn()

    def awaitReturn(self) -> None:
        if self.session.user is not None and self.zone is not None:
            self.zone.absences.begin(self.session.user)

    def resume(self, link: Link, id: int, token: Token, seen: int | None, isReset: bool = False) -> None:
        """Checks that the session may be resumed. `Ticket.exchange`, in `attachLink`, checks the token."""
        if self.session.ticket is None:
            raise noSession()
        self.checkResume(link.address)
        self.attachLink(link, id, token, seen, isReset)

    def checkResume(self, address: str) -> None:
        zone, user = self.zone, self.session.user
        if zone is None or user is None or self.session.isClosed:
            raise noSession()
        if "resume" in zone.plan.options.forbid:
            raise Refusal("notAllowed", "This zone does not let clients resume.")
        zone.features.checkEntry(user.key, user.role, address)

    @property
    def resumeGrace(self) -> float:
        options = self.zone.plan.options if self.zone else None
        return 0 if options is None or "resume" in options.forbid else options.resumeGrace

    def suspend(self) -> bool:
        """For a link that outlasts its socket, and itself keeps what the client misses. False if no seat is kept."""
        zone, user = self.zone, self.session.user
        if zone is None or user is None or self.session.isClosed or self._runtime.isStopping or not self.resumeGrace:
            return False
        self.session.isAway = True
        zone.logins.wentAway(user)
        self.awaitReturn()
        if user.role == "guest":
            # A waiting room would keep the name for longer than the client tries. An account can log in again.
            self._setDeadline(self.resumeGrace, self.end)
        return True

    def carryOn(self, address: str, payer: Payer) -> None:
        """Such a link has a socket again, after `checkResume`."""
        session, wasAway = self.session, self.session.isAway
        assert self.zone and session.user
        session.address, session.payer, session.isAway = address, payer, False
        if wasAway:
            self._setDeadline(None)
            self.zone.logins.cameBack(session.user)

    def attachLink(self, link: Link, id: int, token: Token, seen: int | None, isReset: bool = False) -> None:
        session, zone, user, ticket = self.session, self.zone, self.session.user, self.session.ticket
        assert zone and user and ticket
        # A client that never got the answer to a reset still counts messages from before it, and has none since.
        isSeenValid = not (self._wasReset and token.serial != ticket.newest)
        newToken = ticket.exchange(token)
        seen = seen if isSeenValid else 0
        missed = None if seen is None or isReset or not isSeenValid else session.rewind(link, seen)
        unread, session.unreadEvents = session.unreadEvents.unread(seen) if session.unreadEvents else [], None
        if missed is None:
            session.forget(historyFor(link.payer, self._runtime.world))
        self._taken = self._lastRequest
        self._isUnconfirmed, self._wasReset, self._hasPinged = True, missed is None, False
        wasAway = session.isAway
        greeting = {
            "resumeToken": newToken,
            "lastRequest": self._lastRequest,
            "reset": missed is None,
            "user": describeUser(user),
            "rooms": [room.id for room in user.rooms],
            **self._registry.router.describeNodes(link),
        }
        session.attach(link, Answer(id, greeting), missed or [])
        if missed is None:
            zone.showAfresh(user, unread)
        elif unread:
            assert session.history is not None
            session.unreadEvents = UnreadEvents()
            for event in unread:
                session.unreadEvents.add(event, session.history.count)
        if wasAway:
            zone.logins.cameBack(user)

    def pinged(self) -> None:
        self._hasPinged = True
        if self.session.history is not None:
            self.session.history.pinged()

    def ponged(self) -> None:
        if self._isUnconfirmed and self._hasPinged:
            self._confirm()
        if self.session.history is not None:
            self.session.history.ponged()
            if self.session.unreadEvents is not None:
                self.session.unreadEvents.confirm(self.session.history.confirmed)

    def _confirm(self) -> None:
        self._isUnconfirmed = self._wasReset = False
        if self.session.ticket is not None:
            self.session.ticket.confirm()

    def end(self) -> None:
        """Closes the session for good. Does nothing a second time."""
        session = self.session
        session.close(stopping=self._runtime.isStopping)
        if session.user is not None and self.zone is not None and not self._runtime.isStopping:
            self.zone.logins.logout(session.user)
        self._loggedOut()

    def _loggedOut(self) -> None:
        session = self.session
        if session.ticket is not None:
            self._registry.resumable.pop(session.ticket.digest, None)
            if session.isReplaced:
                self._registry.noteReplaced(session.ticket.digest)
        session.ticket = session.unreadEvents = None
        session.dropHistory()
        session.hasInherited = False
        self._lastRequest, self._taken = 0, -1
        if session.isClosed:
            self._registry.dispatchers.pop(self, None)
            self._setDeadline(None)
            # So that both are freed without the garbage collector.
            session.onLogout = lambda: None
        elif self._deadline is None:
            self._expectLogin()

    def _expectLogin(self) -> None:
        self._setDeadline(self._runtime.world.limits.loginTimeout, self._loginOverdue)

    def _loginOverdue(self) -> None:
        self.session.dismiss("loginTimeout", "You did not log in in time.")
        self.end()

    def _setDeadline(self, seconds: float | None, action: Callable[[], None] = lambda: None) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
        self._deadline = None if seconds is None else self._runtime.world.clock.callLater(seconds, action)
