"""Keeps a client's session, and the packets that it misses, from one TCP connection to the next.

The handshake's token is a resume token. A client does not say how many packets it has had, so the count is taken from
what its system has acknowledged.
"""

from collections.abc import Callable
from typing import Any, Protocol

from ...core.limits.work import Payer
from ...core.messages.history import History
from ...core.messages.stream import PacedLink, historyFor
from ...core.refusal import Refusal
from ...core.tickets import Ticket, Token, noSession
from ...interfaces import ClientConnection, IInterpreter
from ...transports.connection import ConnectionManager, NullListener
from ...transports.interpreted import InterpreterAdapter


class _Socket(PacedLink, Protocol):
    address: str
    payer: Payer
    listener: Any

    def send(self, packet: bytes) -> None: ...

    def undeliveredBytes(self) -> int: ...

    def close(self, stopping: bool = False) -> None: ...

    def abort(self) -> None: ...


class Reconnectable:
    """To its session it is one connection, whichever socket it has."""

    def __init__(
        self,
        socket: _Socket,
        manager: ConnectionManager,
        byDigest: "dict[bytes, Reconnectable]",
        make: "Callable[[ClientConnection, Reconnectable], IInterpreter]",
    ) -> None:
        """`byDigest` holds the listener's clients that have been told their token."""
        self.address, self.payer = socket.address, socket.payer
        self._socket: _Socket | None = socket
        self._world, self._byDigest = manager.world, byDigest
        self._ticket, self.token = Ticket.issue(self._world.entropy)
        self._history: History | None = None
        # The number of packets that the client had when its socket was lost.
        self._seen = 0
        self.adapter = InterpreterAdapter(self, manager, bytes, lambda connection: make(connection, self))

    def begin(self) -> None:
        """The client is being told its token."""
        if self._history is None and self._socket is not None:
            self._byDigest[self._ticket.digest], self._history = self, historyFor(self.payer, self._world)

    @property
    def seconds(self) -> float:
        """How long the client has to reconnect."""
        return self.adapter.session.resumeGrace if self._history is not None else 0

    def write(self, packet: bytes) -> None:
        if self._socket is not None:
            self._socket.send(packet)
        if self._history is not None:
            self._history.addOwn(len(packet))
            self._history.add(packet)

    def isBehind(self) -> bool:
        return self._socket is None or self._socket.isBehind()

    def keepFresh(self) -> None:
        if self._socket is not None:
            self._socket.keepFresh()

    def close(self, stopping: bool = False) -> None:
        if self._history is not None:
            self._history.shed()
            del self._byDigest[self._ticket.digest]
            self._history = None
        if self._socket is not None:
            self._socket.close(stopping)

    def pinged(self) -> None:
        if self._history is not None and self._socket is not None:
            self._history.forgetUpTo(self._countSeen())

    def ponged(self) -> None:
        pass

    def _countSeen(self) -> int:
        """A packet that has arrived in part is not counted."""
        assert self._history is not None
        if self._socket is None:
            return self._seen
        return self._history.countBefore(self._socket.undeliveredBytes())

    def connectionLost(self, isFinal: bool = False) -> None:
        if self._history is not None:
            self._seen = self._countSeen()
        self._socket = None
        if isFinal or self._history is None or not self.adapter.session.suspend():
            self.adapter.connectionLost()

    def handOver(self, text: str, greeting: Callable[[str], bytes]) -> IInterpreter:
        """Gives this one's socket to the session that has the token, or refuses.

        `greeting` is given the next token. The result is that session's interpreter.
        """
        token = Token.parse(text)
        earlier, socket = self._byDigest.get(token.digest), self._socket
        if self._history is not None or self.adapter.zone is not None:
            raise Refusal("alreadyLoggedIn", "This connection has a session already.")
        if earlier is None or socket is None:
            raise noSession()
        earlier._resume(socket, token, greeting)
        self._socket = None
        self.adapter.connectionLost()
        return earlier.adapter.interpreter

    def _resume(self, socket: _Socket, token: Token, greeting: Callable[[str], bytes]) -> None:
        assert self._history is not None
        self.adapter.session.checkResume(socket.address)
        # The token salts the hash of a password, so a new one keeps an overheard hash from being used again.
        self.token = self._ticket.exchange(token)
        if (missed := self._history.rewind(self._countSeen())) is None:
            # These clients cannot be shown everything afresh. Ending the session frees the name for a new login.
            self.adapter.connectionLost()
            raise noSession()
        if (old := self._socket) is not None:
            old.listener = NullListener()
            old.close()
            old.abort()
        self._socket, socket.listener = socket, self
        self.address, self.payer = socket.address, socket.payer
        socket.send(packet := greeting(self.token))
        self._history.addGreeting(packet)
        for packet in missed:
            socket.send(packet)
            self._history.add(packet)
        self.adapter.session.carryOn(self.address, self.payer)
