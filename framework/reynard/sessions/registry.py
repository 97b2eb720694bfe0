"""Where transports bring their connections, and where a connection finds the session that it resumes."""

from collections import OrderedDict
from contextlib import suppress

from ..core import requests
from ..core.logins import REPLACED
from ..core.messages.notices import CoreEvent, Failure
from ..core.messages.packedtags import isTagClear, tagOf
from ..core.messages.stream import Link
from ..core.model import Session, User
from ..core.refusal import Refusal
from ..core.tickets import Ticket, Token
from ..core.zone import Zone
from ..runtime.services import Runtime
from ..runtime.zone import RunningZone
from .dispatcher import RequestDispatcher, SessionRouter
from .resumable import ResumableSession

_MAX_REPLACED = 10_000


class SessionRegistry:
    def __init__(self, runtime: Runtime, zones: dict[str, RunningZone], router: SessionRouter) -> None:
        self.runtime = runtime
        self.zones = zones
        self.router = router
        self.dispatchers: dict[RequestDispatcher, None] = {}
        self.resumable: dict[bytes, RequestDispatcher] = {}
        """By the digest of their ticket."""
        self.replaced: OrderedDict[bytes, None] = OrderedDict()

    def open(self, link: Link) -> "SessionBinding":
        return SessionBinding(self, link)

    def dispatcherOf(self, user: User) -> RequestDispatcher | None:
        """None for a user who has left, or who cannot resume."""
        ticket = user.session.ticket if user.isLoggedIn else None
        return self.resumable.get(ticket.digest) if ticket else None

    def adopt(self, zone: RunningZone, ticket: Ticket, lastRequest: int) -> Session:
        """The session of a user whose connection ended with the previous process."""
        return RequestDispatcher.restored(self, zone, ticket, lastRequest).session

    def noteReplaced(self, digest: bytes) -> None:
        """A client that was away would take `noSession` for an expiry, log in again, and replace the newer login."""
        self.replaced[digest] = None
        if len(self.replaced) > _MAX_REPLACED:
            self.replaced.popitem(last=False)

    def leave(self, resumeToken: str) -> None:
        """Ends a session without its connection, which a closing page may have lost already."""
        with suppress(Refusal):
            token = Token.parse(resumeToken)
            dispatcher = self.resumable.get(token.digest)
            if dispatcher and dispatcher.session.ticket and not self.runtime.isStopping:
                dispatcher.session.ticket.exchange(token)
                dispatcher.end()

    def startGraces(self) -> None:
        """Starts the time that restored users have to resume, now that the server can take them."""
        for dispatcher in list(self.resumable.values()):
            dispatcher.awaitReturn()

    def forget(self, zone: RunningZone) -> None:
        """Drops the restored users of a zone that has never opened."""
        for digest, dispatcher in list(self.resumable.items()):
            if dispatcher.zone is zone:
                del self.resumable[digest], self.dispatchers[dispatcher]

    def closeAll(self) -> None:
        self.router.beforeClosing()
        for dispatcher in list(self.dispatchers):
            dispatcher.session.close(stopping=True)


class SessionBinding:
    """One connection. It begins with a session of its own, and may exchange that for an older one."""

    __slots__ = ("_dispatcher", "_link", "_registry")

    def __init__(self, registry: SessionRegistry, link: Link) -> None:
        self._registry = registry
        self._link = link
        self._dispatcher = RequestDispatcher(registry, link)

    @property
    def zone(self) -> Zone | None:
        return self._dispatcher.zone.public if self._dispatcher.zone else None

    @property
    def session(self) -> ResumableSession:
        return self._dispatcher

    def receive(self, id: int | None, request: requests.Request | Refusal, size: int) -> None:
        dispatcher = self._dispatcher
        if dispatcher.session.link is not self._link or self._registry.runtime.isStopping:
            return
        if type(request) is requests.PackedCall:
            request = _unpack(dispatcher.session.user, request)
        if type(request) is not requests.Resume:
            dispatcher.receive(id, request, size)
            return
        try:
            self._resume(id, request)
        except Refusal as refusal:
            dispatcher.session.send(Failure(id, refusal.code, refusal.message))

    def _resume(self, id: int | None, request: requests.Resume) -> None:
        if id is None:
            raise Refusal("badRequest", "A resume needs an id, since its answer holds the new token.")
        session = self._dispatcher.session
        if session.user is not None or session.queue.busy:
            raise Refusal("alreadyLoggedIn", "This connection has a session already.")
        token = Token.parse(request.resumeToken)
        if token.digest in self._registry.replaced:
            raise Refusal("replaced", REPLACED)
        resumed = self._registry.resumable.get(token.digest)
        if resumed is not None:
            resumed.resume(self._link, id, token, request.seen, request.reset)
        else:
            seen = None if request.reset else request.seen
            if not (resumed := self._registry.router.resume(self._dispatcher, self._link, id, token, seen)):
                return
        session.takeLink()
        self._dispatcher.end()
        self._dispatcher = resumed

    def sendHeartbeat(self) -> None:
        session = self._dispatcher.session
        # Before a login or a resume has been answered, the client could not tell whether to count it.
        if session.link is self._link and session.history is not None:
            session.sendAtOnce(CoreEvent("heartbeat", None, None))

    def pinged(self) -> None:
        if self._dispatcher.session.link is self._link:
            self._dispatcher.pinged()

    def ponged(self) -> None:
        if self._dispatcher.session.link is self._link:
            self._dispatcher.ponged()

    def connectionLost(self, isFinal: bool = False) -> None:
        session = self._dispatcher.session
        if session.link is self._link or session.isClosed:
            self._dispatcher.connectionLost(isFinal)


def _unpack(user: User | None, packed: requests.PackedCall) -> requests.Call | Refusal:
    room = next((room for room in user.rooms if tagOf(room) == packed.tag), None) if user else None
    if user is None or room is None or not isTagClear(user, room):
        return Refusal("notInRoom", "You are not in exactly one room with that tag.")
    for name, layout in room._layouts.items():
        if layout.type == packed.type:
            try:
                return requests.Call(name, layout.unpack(packed.payload), room.id)
            except Refusal as refusal:
                return refusal
    return Refusal("unknownCommand", f"This room has no packed message of type {packed.type}.")
