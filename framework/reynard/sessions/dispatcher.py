"""One session's requests: taken in order, bounded, and answered once each, on whichever connection it has."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from ..core import events, requests
from ..core.clock import Cancellable
from ..core.messages.descriptions import describeUser
from ..core.messages.notices import Answer, Failure, Welcome
from ..core.messages.stream import InterpretedLink, Link, historyFor
from ..core.messages.unread import UnreadEvents
from ..core.model import Session, User
from ..core.refusal import Refusal
from ..core.serialqueue import SerialQueue
from ..core.tickets import Ticket, Token, noSession
from ..extension.errors import repeatedRequest
from ..features.accounts.feature import Accounts, Attempt
from ..runtime.inputs import CommandInput
from ..runtime.services import Runtime
from ..runtime.vetoes import refusalOf, runVetoes
from ..runtime.zone import RunningZone
from .handlers import MOVES, handleRequest
from .pending import UNCOUNTED, WEIGHED_FROM, Pending

_LOGINS = (requests.Login, requests.Register, requests.KeyedLogin)


class SessionRouter:
    """Decides on which server a session goes on. This one is a single server's: every session stays."""

    def describeNodes(self, link: Link | None) -> dict[str, Any]:
        """Added to the answer to a login or a resume."""
        return {}

    def redirectLogin(self, dispatcher: "RequestDispatcher", refusal: Refusal | None) -> bool:
        """Asked before a login, and again if it is refused. True if the client has been sent to another server."""
        return False

    def redirectAnswer(
        self, dispatcher: "RequestDispatcher", id: int | None, size: int, result: Any, refusal: Refusal | None
    ) -> bool:
        """Asked when a request ends. True if the user is moving, and the request will be answered at the other end."""
        return False

    def resume(
        self, caller: "RequestDispatcher", link: Link, id: int, token: Token, seen: int | None
    ) -> "RequestDispatcher | None":
        """For a token that no session here has. Gives the session that `link` now has, or answers through `caller`."""
        raise noSession()

    def beforeClosing(self) -> None:
        """The server is about to close every connection."""


class Registry(Protocol):
    """Where a dispatcher finds its zone, and lists itself."""

    runtime: Runtime
    zones: dict[str, RunningZone]
    router: SessionRouter
    dispatchers: "dict[RequestDispatcher, None]"
    resumable: "dict[bytes, RequestDispatcher]"

    def noteReplaced(self, digest: bytes) -> None: ...


class RequestDispatcher:
    __slots__ = (
        "_afterCommands",
        "_commandsInRooms",
        "_deadline",
        "_hasPinged",
        "_isUnconfirmed",
        "_lastRequest",
        "_pending",
        "_registry",
        "_runtime",
        "_taken",
        "_wasReset",
        "current",
        "lastBegun",
        "session",
        "zone",
    )

    def __init__(self, registry: Registry, link: Link | None) -> None:
        self._registry = registry
        self._runtime = registry.runtime
        self.session = Session(link, SerialQueue(self._runtime.scheduler), self._loggedOut)
        self.zone: RunningZone | None = None
        self.current: requests.Request | None = None
        """The request that holds the session's queue, unless that is a login."""
        self.lastBegun = 0
        """A client that moves to another server sends the requests after this id again."""
        self._pending = Pending()
        self._commandsInRooms = 0
        self._afterCommands: Callable[[], None] | None = None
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

    def receive(self, id: int | None, request: requests.Request | Refusal, size: int) -> None:
        runtime, session = self._runtime, self.session
        runtime.meter.requests += 1
        if self._isUnconfirmed:
            self._confirm()
        if id is not None:
            if id <= self._taken and type(request) is not requests.Ping:
                request = repeatedRequest()
            elif id > self._lastRequest:
                self._lastRequest = id
        try:
            if type(request) is not requests.Call:
                if (request := self._screen(id, request)) is None:
                    return
                size = self._pending.add(session, request, size)
            elif size > WEIGHED_FROM or self._commandsInRooms or session.queue.busy:
                size = self._pending.add(session, request, size)
            else:
                # A small command with nothing ahead of it is counted only if it turns out to take time.
                size = UNCOUNTED
        except Refusal as refusal:
            self.send(id, None, refusal)
            return
        if session.queue.busy:
            session.queue.push(partial(self._beginQueued, id, request, size))
        else:
            session.queue.busy = True
            self.begin(id, request, size)
        if runtime.scheduler.ready:
            runtime.scheduler.drain()

    def _screen(self, id: int | None, request: requests.Request | Refusal) -> Any:
        """Answers what does not wait for its turn, and gives None for it. Gives any other request, once it is read."""
        if type(request) is requests.UnknownOp and self.zone is not None:
            request = self.zone.features.readRequest(request)
        if isinstance(request, Refusal):
            self.send(id, None, request)
        elif type(request) is requests.ViewSeen:
            self._viewSeen(request.room, request.time, isReport=True, wantsCompact=request.compact)
            self.send(id, None, None)
        elif type(request) not in (requests.Ping, requests.GetTime):
            return request
        elif id is not None:
            now = self._runtime.world.clock.now() if type(request) is requests.GetTime else None
            self.session.sendAtOnce(Answer(id, now))
        return None

    def _viewSeen(self, where: requests.RoomRef | None, time: float, **kind: bool) -> None:
        """A report may cross the news that its room has been left, so that is no mistake."""
        if (user := self.session.user) is not None and self.zone is not None:
            room = user.room if where is None else self.zone.public.findRoom(where)
            runner = None if room is None else self.zone.roomRunners.get(room)
            if runner is not None and runner.views.timed is not None:
                runner.views.timed.hasSeen(user, time, **kind)

    def _beginQueued(self, id: int | None, request: requests.Request, size: int) -> None:
        payer, begin = self.session.payer, partial(self.begin, id, request)
        assert payer is not None
        if payer.mustWait() and not self.session.isClosed:
            payer.whenFree(partial(payer.run, begin, size))
        else:
            payer.run(begin, size)

    def begin(self, id: int | None, request: requests.Request, size: int) -> None:
        """Holds the client's queue until the request is answered, or has been handed to a room."""
        session, zone, earlier = self.session, self.zone, self.lastBegun
        if id is not None:
            self.lastBegun = id
        try:
            if (user := session.user) is None or zone is None or session.isClosed:
                self._beginOutside(id, request, size)
                return
            if zone.plan.options.forbid and not isinstance(request, _LOGINS):
                zone.checkAllowed(request)
            if type(request) is requests.Call:
                runner = zone.route(user, request)
                command = CommandInput(
                    user, request.cmd, request.arguments, id, self, size, request.number, request.seenAt
                )
                if runner.room is None:
                    if request.seenAt is not None:
                        self._viewSeen(request.room, request.seenAt)
                    self.current = request
                    size = self._pending.add(session, request, 1) if size == UNCOUNTED else size
                    runner.runOrQueue(command, partial(self._end, id, size))
                else:
                    # A slow room must not hold up what this client does elsewhere.
                    session.queue.release()
                    self._commandsInRooms += 1
                    runner.runOrQueue(command, command.answer)
                    if self._commandsInRooms and size == UNCOUNTED:
                        command.size = self._pending.add(session, request, 1)
            elif isinstance(request, _LOGINS):
                raise Refusal("alreadyLoggedIn", "You are logged in already.")
            elif self._commandsInRooms and isinstance(request, MOVES):
                # The user's own commands would otherwise find that the user has left.
                self._afterCommands = partial(self.begin, id, request, size)
                self.lastBegun = earlier
            else:
                self.current = request
                handleRequest(zone, user, request, partial(self._end, id, size))
        except Exception as error:
            self._end(id, size, None, refusalOf(error, self._runtime))

    def _beginOutside(self, id: int | None, request: requests.Request, size: int) -> None:
        """For a client that is not logged in."""
        if self.session.isClosed:
            raise Refusal("connectionClosed", "The client has disconnected.")
        if isinstance(request, requests.Login | requests.Register):
            self._login(id, request, size)
        elif isinstance(request, requests.KeyedLogin):
            self._login(id, request.login, size, request.key, request.digest)
        else:
            raise Refusal("notLoggedIn", "Log in first.")

    def afterCommands(self, job: Callable[[], None]) -> None:
        """Runs `job` once the rooms have answered this client's commands. The caller must hold the session's queue."""
        if self._commandsInRooms:
            self._afterCommands = job
        else:
            job()

    def roomAnswered(self, command: CommandInput, result: Any, refusal: Refusal | None) -> None:
        if command.size > 0:
            self._pending.remove(command.size)
        if command.requestId is not None or refusal is not None:
            self.send(command.requestId, result, refusal)
        self._commandsInRooms -= 1
        if self._afterCommands is not None and not self._commandsInRooms:
            self.session.queue.pushUrgent(self._afterCommands)
            self._afterCommands = None
            self.session.queue.release()

    def _login(
        self,
        id: int | None,
        request: requests.Login | requests.Register,
        size: int,
        key: str | None = None,
        digest: str | None = None,
    ) -> None:
        session, world, router = self.session, self._runtime.world, self._registry.router
        if id is not None and router.redirectLogin(self, None):
            session.queue.release()
            return
        zone = self.zone = self._registry.zones.get(request.zone)
        if zone is None or not zone.isListed:
            raise Refusal("noSuchZone", "There is no zone of that name.")
        runners = zone.listeners(events.LoginRequest)
        zone.checkAllowed(request)
        isRegistration = isinstance(request, requests.Register)
        if isRegistration and zone.features.get(Accounts) is None:
            raise Refusal("notAllowed", "This zone has no accounts.")
        attempt = Attempt(request.password, getattr(request, "token", None), isRegistration, isCustom=bool(runners))
        attempt.isHashed = bool(digest and not request.password)
        nick, params = request.nick or "", getattr(request, "params", None) or {}
        event = events.LoginRequest(session, nick, attempt.password, attempt.token, isRegistration, params, key, digest)
        # Issued before the handlers run, since one may seat the user in a durable room, which saves the ticket.
        ticket, token = Ticket.issue(world.entropy)
        # A client that cannot resume gets no ticket: a session kept for it would only block its name.
        session.ticket = None if isinstance(session.link, InterpretedLink) else ticket

        def admit() -> object:
            if runners and session.user is None:
                raise Refusal("loginRefused", "You were not let in.")
            if runners or zone.loginService.isImmediate:
                return session.user or zone.loginService.admitGuest(session, event.nick)
            return zone.loginService.admit(session, event.nick, attempt)

        def conclude(result: Any, refusal: Refusal | None) -> None:
            del zone.loggingIn[session]
            if refusal is not None:
                if session.user is not None and session.hasInherited:
                    self._giveSeatsBack(zone, session.user)
                elif session.user is not None:
                    zone.logins.logout(session.user)
                session.release()
                if not router.redirectLogin(self, refusal):
                    self.send(id, None, refusal)
            elif not session.isClosed:
                result = {"user": describeUser(result), "resumeToken": token, **router.describeNodes(session.link)}
                if attempt.grantedToken is not None:
                    result["token"] = attempt.grantedToken
                self._setDeadline(None)
                if session.ticket is not None:
                    self._registry.resumable[ticket.digest] = self
                session.release(None if id is None else Welcome(id, result, historyFor(session.payer, world)), place)
            self._end(None, size, None, None)

        zone.loggingIn[session] = attempt
        place = session.hold()
        runVetoes(self._runtime, runners, event, admit, conclude, isSettled=lambda: session.user is not None)

    def _giveSeatsBack(self, zone: RunningZone, user: User) -> None:
        """Moves the seats to a session without a connection, when a login took them over and was then refused."""
        session = self.session
        ticket, _ = Ticket.issue(self._runtime.world.entropy)
        user.session = RequestDispatcher.restored(self._registry, zone, ticket, 0).session
        user.session.user, session.user = user, None
        session.discardHeld()
        self._loggedOut()
        zone.logins.wentAway(user)
        zone.absences.begin(user)

    def _end(self, id: int | None, size: int, result: Any, refusal: Refusal | None) -> None:
        isRedirected = self._registry.router.redirectAnswer(self, id, size, result, refusal)
        self.current = None
        if not isRedirected:
            self.answer(id, size, result, refusal)

    def answer(self, id: int | None, size: int, result: Any, refusal: Refusal | None) -> None:
        """Ends the request that holds the session's queue."""
        self.session.queue.release()
        self._pending.remove(size)
        self.send(id, result, refusal)

    def send(self, id: int | None, result: Any, refusal: Refusal | None) -> None:
        if refusal is not None:
            self.session.send(Failure(id, refusal.code, refusal.message))
        elif id is not None:
            self.session.send(Answer(id, result))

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

    @classmethod
    def restored(cls, registry: Registry, zone: RunningZone, ticket: Ticket, lastRequest: int) -> "RequestDispatcher":
        """A session without a connection, which the holder of `ticket` can resume."""
        self = registry.resumable[ticket.digest] = cls(registry, None)
        self.zone, self._lastRequest = zone, max(lastRequest, 0)
        self.session.ticket, self.session.isAway = ticket, True
        return self

    def resume(self, link: Link, id: int, token: Token, seen: int | None, isReset: bool = False) -> None:
        """Checks that the session may be resumed. `Ticket.exchange`, in `attachLink`, checks the token."""
        session, zone, user, ticket = self.session, self.zone, self.session.user, self.session.ticket
        if zone is None or user is None or ticket is None or session.isClosed:
            raise noSession()
        if "resume" in zone.plan.options.forbid:
            raise Refusal("notAllowed", "This zone does not let clients resume.")
        zone.features.checkEntry(user.key, user.role, link.address)
        self.attachLink(link, id, token, seen, isReset)

    def attachLink(self, link: Link, id: int, token: Token, seen: int | None, isReset: bool = False) -> None:
        session, zone, user, ticket = self.session, self.zone, self.session.user, self.session.ticket
        assert zone and user and ticket
        # A client that never got the answer to a reset still counts messages from before it.
        isSeenValid = not (self._wasReset and token.serial != ticket.newest)
        newToken = ticket.exchange(token)
        seen = seen if isSeenValid else None
        missed = None if seen is None or isReset else session.rewind(link, seen)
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
