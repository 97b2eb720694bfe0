"""One session's requests: taken in order, bounded, and answered once each, on whichever connection it has."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from ..core import requests
from ..core.messages.notices import Answer, Failure, Welcome
from ..core.messages.stream import Link, historyFor
from ..core.model import User
from ..core.refusal import Refusal
from ..core.tickets import Ticket, Token, noSession
from ..extension.errors import repeatedRequest
from ..runtime.inputs import CommandInput
from ..runtime.vetoes import refusalOf
from ..runtime.zone import RunningZone
from .handlers import MOVES, handleRequest
from .login import PendingLogin
from .pending import UNCOUNTED, WEIGHED_FROM, Pending
from .resumable import ResumableSession, SessionIndex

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


class Registry(SessionIndex, Protocol):
    """Where a dispatcher finds its zone, and lists itself."""

    zones: dict[str, RunningZone]

    @property
    def router(self) -> SessionRouter: ...


class RequestDispatcher(ResumableSession):
    __slots__ = ("_afterCommands", "_commandsInRooms", "_pending", "current", "lastBegun")
    _registry: Registry

    def __init__(self, registry: Registry, link: Link | None) -> None:
        super().__init__(registry, link)
        self.current: requests.Request | None = None
        """The request that holds the session's queue, unless that is a login."""
        self.lastBegun = 0
        """A client that moves to another server sends the requests after this id again."""
        self._pending = Pending()
        self._commandsInRooms = 0
        self._afterCommands: Callable[[], None] | None = None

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
        session, router = self.session, self._registry.router
        if id is not None and router.redirectLogin(self, None):
            session.queue.release()
            return
        zone = self.zone = self._registry.zones.get(request.zone)
        if zone is None or not zone.isListed:
            raise Refusal("noSuchZone", "There is no zone of that name.")
        login = PendingLogin(zone, session, request, key, digest)

        def conclude(answer: dict[str, Any], refusal: Refusal | None) -> None:
            if refusal is not None:
                if session.user is not None and session.hasInherited:
                    self._giveSeatsBack(zone, session.user)
                elif session.user is not None:
                    zone.logins.logout(session.user)
                session.release()
                if not router.redirectLogin(self, refusal):
                    self.send(id, None, refusal)
            elif not session.isClosed:
                self._setDeadline(None)
                if session.ticket is not None:
                    self._registry.resumable[session.ticket.digest] = self
                answer |= router.describeNodes(session.link)
                world = self._runtime.world
                session.release(None if id is None else Welcome(id, answer, historyFor(session.payer, world)), place)
            self._end(None, size, None, None)

        place = session.hold()
        login.run(conclude)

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

    @classmethod
    def restored(cls, registry: Registry, zone: RunningZone, ticket: Ticket, lastRequest: int) -> "RequestDispatcher":
        """A session without a connection, which the holder of `ticket` can resume."""
        self = registry.resumable[ticket.digest] = cls(registry, None)
        self.zone, self._lastRequest = zone, max(lastRequest, 0)
        self.session.ticket, self.session.isAway = ticket, True
        return self
