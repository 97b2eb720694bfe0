"""Where transports bring their connections, and where a connection finds the session that it resumes."""

from collections import OrderedDict
from contextlib import suppress
from typing import Any

from ..core import requests
from ..core.logins import REPLACED
from ..core.notices import CoreEvent, Failure
from ..core.packed import isTagClear, tagOf
from ..core.refusal import Refusal
from ..core.session import Link, Session
from ..core.tickets import Ticket, Token, noSession
from ..core.user import User
from ..core.zone import Zone
from ..runtime.services import Runtime
from ..runtime.zone import HostedZone
from .dispatcher import Conversation

_MAX_REPLACED = 10_000


class Reception:
    def __init__(self, runtime: Runtime, zones: dict[str, HostedZone]) -> None:
        self.runtime = runtime
        self.zones = zones
        self.conversations: dict[Conversation, None] = {}
        self.resumable: dict[bytes, Conversation] = {}
        """By the digest of their ticket."""
        self.replaced: OrderedDict[bytes, None] = OrderedDict()

    def open(self, link: Link) -> "Visit":
        return Visit(self, link)

    def converse(self, link: Link | None) -> Conversation:
        return Conversation(self, link)

    def whereabouts(self, link: Link | None) -> dict[str, Any]:
        """What a client is told of the other nodes."""
        return {}

    def resumeStranger(
        self, caller: Conversation, link: Link, id: int, token: Token, seen: int | None
    ) -> Conversation | None:
        """For a token that no session here has. Gives the session that `link` now has, or answers through `caller`."""
        raise noSession()

    def adopt(self, zone: HostedZone, ticket: Ticket, lastRequest: int) -> Session:
        """The session of a user whose connection ended with the previous process."""
        conversation = self.converse(None)
        conversation.restore(zone, ticket, lastRequest)
        return conversation.session

    def noteReplaced(self, digest: bytes) -> None:
        """A client that was away would take `noSession` for a lapse, log in again, and oust its own successor."""
        self.replaced[digest] = None
        if len(self.replaced) > _MAX_REPLACED:
            self.replaced.popitem(last=False)

    def leave(self, resumeToken: str) -> None:
        """Ends a session without its connection, which a closing page may have lost already."""
        with suppress(Refusal):
            token = Token.parse(resumeToken)
            conversation = self.resumable.get(token.digest)
            if conversation and conversation.session.ticket and not self.runtime.isStopping:
                conversation.session.ticket.exchange(token)
                conversation.end()

    def startGraces(self) -> None:
        """Restored users' time to come back runs from when they can."""
        for conversation in list(self.resumable.values()):
            conversation.awaitReturn()

    def forget(self, zone: HostedZone) -> None:
        """Drops the restored users of a zone that has never opened."""
        for digest, conversation in list(self.resumable.items()):
            if conversation.zone is zone:
                del self.resumable[digest], self.conversations[conversation]

    def closeAll(self) -> None:
        for conversation in list(self.conversations):
            conversation.session.close(stopping=True)


class Visit:
    """One connection. It begins with a session of its own, and may exchange that for an older one."""

    __slots__ = ("_conversation", "_link", "_reception")

    def __init__(self, reception: Reception, link: Link) -> None:
        self._reception = reception
        self._link = link
        self._conversation = reception.converse(link)

    @property
    def zone(self) -> Zone | None:
        return self._conversation.zone.public if self._conversation.zone else None

    def receive(self, id: int | None, request: requests.Request | Refusal, size: int) -> None:
        conversation = self._conversation
        if conversation.session.link is not self._link or self._reception.runtime.isStopping:
            return
        if type(request) is requests.PackedCall:
            request = _unpack(conversation.session.user, request)
        if type(request) is not requests.Resume:
            conversation.receive(id, request, size)
            return
        try:
            self._resume(id, request)
        except Refusal as refusal:
            conversation.session.send(Failure(id, refusal.code, refusal.message))

    def _resume(self, id: int | None, request: requests.Resume) -> None:
        if id is None:
            raise Refusal("badRequest", "A resume needs an id, since its answer holds the new token.")
        session = self._conversation.session
        if session.user is not None or session.lane.busy:
            raise Refusal("alreadyLoggedIn", "This connection has a session already.")
        token = Token.parse(request.resumeToken)
        if token.digest in self._reception.replaced:
            raise Refusal("replaced", REPLACED)
        resumed = self._reception.resumable.get(token.digest)
        if resumed is not None:
            resumed.resume(self._link, id, token, request.seen, request.reset)
        else:
            seen = None if request.reset else request.seen
            if not (resumed := self._reception.resumeStranger(self._conversation, self._link, id, token, seen)):
                return
        session.takeLink()
        self._conversation.end()
        self._conversation = resumed

    def sendHeartbeat(self) -> None:
        session = self._conversation.session
        # Before a login or a resume has been answered, the client could not tell whether to count it.
        if session.link is self._link and session.history is not None:
            session.sendAtOnce(CoreEvent("heartbeat", None, None))

    def pinged(self) -> None:
        if self._conversation.session.link is self._link:
            self._conversation.pinged()

    def ponged(self) -> None:
        if self._conversation.session.link is self._link:
            self._conversation.ponged()

    def connectionLost(self, isFinal: bool = False) -> None:
        session = self._conversation.session
        if session.link is self._link or session.isClosed:
            self._conversation.connectionLost(isFinal)


def _unpack(user: User | None, packed: requests.PackedCall) -> requests.Call | Refusal:
    room = next((room for room in user.rooms if tagOf(room) == packed.tag), None) if user else None
    if user is None or room is None or not isTagClear(user, room):
        return Refusal("notInRoom", "You are not in exactly one room with that tag.")
    for name, layout in room.layouts.items():
        if layout.type == packed.type:
            try:
                return requests.Call(name, layout.unpack(packed.payload), room.id)
            except Refusal as refusal:
                return refusal
    return Refusal("unknownCommand", f"This room has no packed message of type {packed.type}.")
