"""One client's requests: taken in order, bounded, and answered once each."""

from base64 import urlsafe_b64encode
from functools import partial
from typing import Any

from ..core import events, requests
from ..core.lanes import Lane
from ..core.notices import Answer, Failure, Notice
from ..core.refusal import Refusal
from ..core.session import Link, Session
from ..core.user import User, describeUser
from ..core.world import Cancellable
from .hostedzone import HostedZone
from .inputs import CommandInput
from .operations import OPERATIONS, consult, route
from .roomhost import RoomHost
from .runtime import Runtime


class Reception:
    """Where transports bring their connections."""

    def __init__(self, runtime: Runtime, zones: dict[str, HostedZone]) -> None:
        self.runtime = runtime
        self.zones = zones
        self.conversations: dict[Conversation, None] = {}

    def open(self, link: Link) -> "Conversation":
        return Conversation(self, link)

    def closeAll(self) -> None:
        for conversation in list(self.conversations):
            conversation.session.close(stopping=True)


class Conversation:
    __slots__ = ("_loginDeadline", "_pendingBytes", "_reception", "_runtime", "_zone", "session")

    def __init__(self, reception: Reception, link: Link) -> None:
        self._reception = reception
        self._runtime = reception.runtime
        self.session = Session(link, Lane(self._runtime.scheduler), self._expectLogin)
        self._zone: HostedZone | None = None
        self._pendingBytes = 0
        self._loginDeadline: Cancellable | None = None
        reception.conversations[self] = None
        self._expectLogin()

    def receive(self, id: int | None, request: requests.Request | Refusal, size: int) -> None:
        runtime, session = self._runtime, self.session
        limits = runtime.world.limits
        if runtime.isStopping:
            return
        if isinstance(request, Refusal):
            self._send(id, None, request)
        elif type(request) is requests.Ping:
            self._send(id, None, None)
        elif self._pendingBytes >= limits.maxPendingBytes or session.lane.waiting >= limits.maxPendingRequests:
            self._send(id, None, Refusal("busy", "Too many of your requests are waiting."))
        else:
            self._pendingBytes += size
            session.lane.run(partial(self._begin, id, request, size))
            runtime.scheduler.drain()

    def connectionLost(self) -> None:
        self.session.close()
        self._reception.conversations.pop(self, None)
        self._endLoginDeadline()
        if self.session.user is not None and self._zone is not None and not self._runtime.isStopping:
            self._zone.logins.logout(self.session.user)

    def _begin(self, id: int | None, request: requests.Request, size: int) -> None:
        """Holds the client's lane until the request is answered, or has been handed to a room."""
        user, zone = self.session.user, self._zone
        try:
            if self.session.isClosed:
                raise Refusal("connectionClosed", "The client has disconnected.")
            if type(request) is requests.Login:
                self._login(id, request, size)
            elif user is None or zone is None:
                raise Refusal("notLoggedIn", "Log in first.")
            elif type(request) is requests.Call:
                self._call(zone, user, id, request, size)
            else:
                OPERATIONS[type(request)](zone, user, request, partial(self._end, id, size))
        except Refusal as refusal:
            self._end(id, size, None, refusal)

    def _call(self, zone: HostedZone, user: User, id: int | None, request: requests.Call, size: int) -> None:
        host = route(zone, user, request)
        input = CommandInput(user, request.cmd, request.arguments)
        if not isinstance(host, RoomHost):
            host.ask(input, partial(self._end, id, size))
        elif host.lane.waiting >= self._runtime.world.limits.maxQueuedCommands:
            raise Refusal("busy", "Too many commands are waiting in this room.")
        else:
            # A slow room must not hold up what this client does elsewhere.
            self.session.lane.release()
            host.ask(input, partial(self._answer, id, size))

    def _login(self, id: int | None, request: requests.Login, size: int) -> None:
        session = self.session
        if session.user is not None:
            raise Refusal("alreadyLoggedIn", "You are logged in already.")
        zone = self._zone = self._reception.zones.get(request.zone)
        if zone is None:
            raise Refusal("noSuchZone", "There is no zone of that name.")
        hosts = zone.listeners(events.LoginRequest)
        event = events.LoginRequest(session, request.nick or "", request.password, request.token)

        def admit() -> dict[str, Any]:
            user = session.user if hosts else zone.admit(session, event.nick)
            if user is None:
                raise Refusal("loginRefused", "You were not let in.")
            token = urlsafe_b64encode(self._runtime.world.entropy(24)).decode()
            return {"user": describeUser(user), "resumeToken": token}

        def conclude(result: Any, refusal: Refusal | None) -> None:
            zone.loggingIn.discard(session)
            if refusal is None:
                self._endLoginDeadline()
                session.release(first=_answerFor(id, result, None))
            else:
                if session.user is not None:
                    zone.logins.logout(session.user)
                session.release()
                self._send(id, None, refusal)
            self._end(None, size, None, None)

        zone.loggingIn.add(session)
        session.hold()
        consult(hosts, event, admit, conclude, isSettled=lambda: session.user is not None)

    def _end(self, id: int | None, size: int, result: Any, refusal: Refusal | None) -> None:
        self.session.lane.release()
        self._answer(id, size, result, refusal)

    def _answer(self, id: int | None, size: int, result: Any, refusal: Refusal | None) -> None:
        self._pendingBytes -= size
        if id is not None or refusal is not None:
            self._send(id, result, refusal)

    def _send(self, id: int | None, result: Any, refusal: Refusal | None) -> None:
        if (notice := _answerFor(id, result, refusal)) is not None:
            self.session.send(notice)

    def _expectLogin(self) -> None:
        if self._loginDeadline is None and not self.session.isClosed:
            world = self._runtime.world
            self._loginDeadline = world.clock.callLater(world.limits.loginTimeout, self._loginOverdue)

    def _loginOverdue(self) -> None:
        self.session.dismiss("loginTimeout", "You did not log in in time.")
        self.connectionLost()

    def _endLoginDeadline(self) -> None:
        if self._loginDeadline is not None:
            self._loginDeadline.cancel()
            self._loginDeadline = None


def _answerFor(id: int | None, result: Any, refusal: Refusal | None) -> Notice | None:
    if refusal is not None:
        return Failure(id, refusal.code, refusal.message)
    return None if id is None else Answer(id, result)
