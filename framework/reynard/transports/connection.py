"""What every transport does: heartbeats, a limit on the rate of input, and an orderly close."""

import asyncio
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import Any, Generic, Protocol, TypeVar

import attrs

from ..core.clock import Cancellable
from ..core.limits.addresses import networkOf
from ..core.limits.options import Limits
from ..core.limits.work import Payer
from ..core.messages.notices import Format
from ..core.messages.stream import Link
from ..core.model import User
from ..core.refusal import Refusal
from ..core.requests import InputCall, Request
from ..core.world import World
from ..core.zone import Zone
from .admission import Admission
from .heartbeats import Heartbeats
from .outbox import Flusher, Outbox, socketOf
from .proxies import addressOf
from .tls import TlsTransport

log = logging.getLogger("reynard.network")

Unit = TypeVar("Unit")
Offer = Callable[[User, InputCall], bool]

# Seconds of work for accepting, the handshake and closing.
_CONNECTION_COST = 300e-6
# What a short message takes while it waits to be handled.
_UNIT_BYTES = 150
# A whole second's allowance in one go would stall every room, so a burst gives way after this many seconds.
# It then rests for as long, which lets the store's thread have the interpreter.
_SLICE = 0.001
_FRESH_BYTES = 4096
_SHORT_READ, _LONG_READ = 400, 65536


class Listener(Protocol):
    """Is told of a connection's pings, pongs and end."""

    def pinged(self) -> None: ...

    def ponged(self) -> None: ...

    def connectionLost(self, isFinal: bool = False) -> None:
        """`isFinal`: the client has left on purpose, or broken the framing, so no seat is kept for it."""


class Resumable(Protocol):
    """A session, to a link that outlasts its socket."""

    @property
    def resumeGrace(self) -> float: ...

    def suspend(self) -> bool: ...

    def checkResume(self, address: str) -> None: ...

    def carryOn(self, address: str, payer: Payer) -> None: ...


class Receiver(Listener, Protocol):
    """Also takes the requests that come in."""

    @property
    def session(self) -> Resumable: ...

    @property
    def zone(self) -> Zone | None: ...

    def receive(self, id: int | None, request: Request | Refusal, size: int) -> None: ...

    def sendHeartbeat(self) -> None:
        """For a transport that has no ping of its own."""


class NullListener:
    def pinged(self) -> None:
        pass

    def ponged(self) -> None:
        pass

    def connectionLost(self, isFinal: bool = False) -> None:
        pass


@attrs.define
class ConnectionManager:
    """What the connections of one server share."""

    loop: asyncio.AbstractEventLoop
    world: World
    flusher: Flusher
    admission: Admission
    openSession: Callable[[Link], Receiver]
    endSession: Callable[[str], None]
    """Ends the session that has this resume token."""
    connections: "dict[Connection[Any], None]" = attrs.Factory(dict)
    pollers: "dict[bytes, Connection[Any]]" = attrs.Factory(dict)
    """The connections that work by HTTP polling, by their secret id."""
    isClosing: bool = False
    """Refuses new clients, which could otherwise still arrive over HTTP sockets that are open."""
    heartbeats: Heartbeats = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.heartbeats = Heartbeats(self.loop, lambda: self.limits.heartbeatInterval)
        self.world.shares.unflushed = self.flusher.due

    @property
    def limits(self) -> Limits:
        return self.world.limits

    def checkClient(self, address: str, isPoller: bool = False) -> None:
        """Raises if it may not connect."""
        if self.isClosing:
            raise Refusal("serverStopping", "The server is stopping.")
        if isPoller and len(self.pollers) >= self.limits.maxPollers:
            self.admission.refuse("maxPollers", "the server is at maxPollers")
            raise Refusal("serverFull", "The server is full.")
        self.admission.checkClient(address)
        if (payer := Payer(self.world.shares, address)).isHopeless:
            self.admission.refuse("maxWorkPerAddress", f"{payer.share.network} is past maxWorkPerAddress")
            raise Refusal("tooManyConnections", "Your address is connecting too often.")
        payer.charge(_CONNECTION_COST)


class Connection(Generic[Unit]):
    """A subclass cuts its input into units, hands them to `unitsReceived`, and gets them back in `handle`."""

    write: Callable[[bytes], None]
    format: Format
    """Set only by a subclass that is itself the session's link."""
    listener: Listener
    _end: Callable[[], None] | None = None

    def __init__(self, manager: ConnectionManager, listen: Callable[[], Listener] | None, address: str) -> None:
        """Without `listen`, the connection is the link of a new session."""
        self.address = address
        self.payer = Payer(manager.world.shares, address)
        self.isOpen = True
        self._manager = manager
        limits, loop = manager.limits, manager.loop
        # Silence is counted in beats and not read off a clock, so that a stalled server blames nobody.
        self._silentBeats = 0
        self._closeDeadline: asyncio.Handle | None = None
        self._allowance = limits.maxMessagesPerSecond
        self._byteAllowance = limits.maxBytesPerSecond
        self._windowEnd = loop.time() + 1
        self._throttle: Cancellable | None = None
        self._backlog: list[Unit] | None = None
        manager.connections[self] = None
        manager.heartbeats.add(self)
        manager.admission.clients.add(networkOf(address))
        link: Any = self
        self.listener = listen() if listen else manager.openSession(link)

    def ping(self) -> None:
        raise NotImplementedError

    def finish(self, stopping: bool) -> None:
        """Sends what is left, and says that nothing more will come."""
        raise NotImplementedError

    def abort(self) -> None:
        """Ends the connection now. `connectionLost` must follow."""
        raise NotImplementedError

    def handle(self, unit: Unit) -> int:
        """Gives the unit's size."""
        raise NotImplementedError

    def setReading(self, isOn: bool) -> None:
        pass

    def isBehind(self) -> bool:
        """Whether the client is not taking what it has been sent."""
        return self.unsentBytes() > 0

    def keepFresh(self) -> None:
        """The client is sent updates that are better merged than late."""

    def caughtUp(self) -> None:
        """Every unit that has arrived has been handled."""

    def unitsReceived(self, units: list[Unit], hasWaited: bool = False) -> None:
        self._silentBeats = 0
        if self._backlog is not None:
            # TLS hands over the rest of what it has read, even after a pause.
            self._backlog += units
            return
        payer = self.payer
        sliceEnd = perf_counter() + _SLICE if len(units) > 1 else 0.0
        for done, unit in enumerate(units):
            if not self.isOpen:
                return
            if (not self._allowance or self._byteAllowance <= 0) and not self._renewAllowance():
                self._pause(units[done:], self._windowEnd - self._manager.loop.time(), renews=True)
                return
            if done and perf_counter() > sliceEnd:
                if payer.share.isExempt:
                    self._pause(units[done:], _SLICE, renews=False)
                else:
                    self._wait(units[done:])
                return
            # After a wait, the first unit is handled in any case.
            if (done or not hasWaited) and payer.mustWait(hasWaited):
                self._wait(units[done:])
                return
            self._allowance -= 1
            self._byteAllowance -= payer.run(self.handle, unit)
        self.caughtUp()

    def _wait(self, units: list[Unit]) -> None:
        self._queueUnits(units)
        self._throttle = resume = _QueuedResume(self)
        self.payer.whenFree(resume)

    def _pause(self, units: list[Unit], seconds: float, renews: bool) -> None:
        self._queueUnits(units)
        self._throttle = self._manager.loop.call_later(seconds, self._endThrottle, renews)

    def _queueUnits(self, units: list[Unit]) -> None:
        self.setReading(False)
        self._backlog = units
        self.reportBuffers()

    def unsentBytes(self) -> int:
        """What a subclass keeps for its client."""
        return 0

    def reportBuffers(self) -> None:
        size = self.unsentBytes() + _UNIT_BYTES * len(self._backlog or ())
        self.payer.shares.buffers.report(self, self.payer.share, size)

    def shed(self) -> None:
        self._backlog = None
        self.abort()

    def _renewAllowance(self, force: bool = False) -> bool:
        now = self._manager.loop.time()
        if force or now >= self._windowEnd:
            limits = self._manager.limits
            self._allowance, self._byteAllowance = limits.maxMessagesPerSecond, limits.maxBytesPerSecond
            self._windowEnd = now + 1
            return True
        return False

    def _endThrottle(self, renews: bool, hasWaited: bool = False) -> None:
        units, self._backlog, self._throttle = self._backlog or [], None, None
        if renews:
            self._renewAllowance(force=True)
        self.setReading(True)
        self.reportBuffers()
        self.unitsReceived(units, hasWaited)
        if (end := self._end) is not None:
            self._end = None
            self.endAfterInput(end)

    def endAfterInput(self, end: Callable[[], None]) -> None:
        """What a client has sent before it went still counts, and may hold its goodbye."""
        if self._backlog and self.isOpen:
            self._end = end
        else:
            end()

    def beat(self) -> None:
        limits = self._manager.limits
        if self._throttle is None and self._silentBeats * limits.heartbeatInterval >= limits.heartbeatTimeout:
            self._manager.heartbeats.remove(self)
            self.abort()
        else:
            self._silentBeats += 1
            self.ping()
            self.listener.pinged()

    def close(self, stopping: bool = False) -> None:
        if self.isOpen:
            self._markClosed()
            self._closeDeadline = self._manager.loop.call_later(self._manager.limits.closeTimeout, self.abort)
            self.finish(stopping)

    def _markClosed(self) -> None:
        if self.isOpen:
            self.isOpen = False
            self._manager.heartbeats.remove(self)
            self._manager.admission.clients.remove(networkOf(self.address))

    def connectionLost(self) -> None:
        self._markClosed()
        if self._closeDeadline is not None:
            self._closeDeadline.cancel()
        if self._throttle is not None:
            self._throttle.cancel()
        self._manager.connections.pop(self, None)
        self.payer.shares.buffers.report(self, self.payer.share, 0)
        # The two refer to each other, and would wait for the garbage collector, whose pauses stall every room.
        listener, self.listener = self.listener, NullListener()
        listener.connectionLost()


class _QueuedResume:
    """A connection's place among those that wait for their share of the loop."""

    def __init__(self, connection: Connection[Any]) -> None:
        self._connection: Connection[Any] | None = connection

    def __call__(self) -> None:
        if self._connection is not None:
            self._connection._endThrottle(renews=False, hasWaited=True)

    def cancel(self) -> None:
        self._connection = None


class SocketConnection(Connection[Unit]):
    """A connection that has a socket to itself."""

    def __init__(
        self, transport: Any, manager: ConnectionManager, listen: Callable[[], Listener] | None = None
    ) -> None:
        self._transport = transport
        # Set while a room's ticks read the socket, and the reactor does not.
        self._tickSocket: socket.socket | None = None
        self._outbox = Outbox(transport, manager.flusher, manager.limits.maxOutputBytes)
        self.write = self._outbox.write
        super().__init__(manager, listen, addressOf(transport))
        self._outbox.payer = self.payer

    def writeFirst(self, data: bytes) -> None:
        """Goes ahead of what has been written in this turn of the loop."""
        self._outbox.writeFirst(data)

    def isBehind(self) -> bool:
        return self._outbox.isBehind()

    def keepFresh(self) -> None:
        """Has the system hold little that it cannot send yet. It would otherwise take minutes of a game's updates."""
        with suppress(AttributeError, OSError):
            self._transport.getHandle().setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _FRESH_BYTES)

    def finish(self, stopping: bool) -> None:
        self.readAtOnce()
        self._outbox.finish()

    def abort(self) -> None:
        self._outbox.abort()

    def setReading(self, isOn: bool) -> None:
        (self._transport.resumeProducing if isOn and not self._tickSocket else self._transport.pauseProducing)()

    def _underTls(self) -> Any:
        return self._transport.transport if type(self._transport) is TlsTransport else self._transport

    def leaveReadingToTicks(self) -> int | None:
        # One that is being slowed down may have lost its socket, and still have messages to handle.
        if self._throttle is not None or not self.isOpen:
            self.readAtOnce()
        elif self._tickSocket is None and (source := socketOf(self._underTls())) is not None:
            self._tickSocket = source
            self.setReading(False)
        return None if self._tickSocket is None else self._tickSocket.fileno()

    def readForTick(self) -> bytes:
        if (source := self._tickSocket) is None or self._throttle is not None or not self.isOpen:
            return b""
        try:
            # Python keeps the memory for a short read at hand, and has to ask the system for a long one's.
            data: bytes = source.recv(_SHORT_READ)
            if len(data) == _SHORT_READ:
                with suppress(OSError):
                    data += source.recv(_LONG_READ)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            # Twisted's own read finds the end again, and knows what to do.
            self.readAtOnce()
        return data

    def takeRead(self, data: bytes, user: User, offer: Offer | None) -> bool:
        """Handles what `readForTick` gave. Gives True if `offer` has taken all of it."""
        try:
            # Another's message may have closed it since.
            return self.isOpen and self.handleRead(data, user, offer)
        except Exception:
            # It would otherwise end that room's ticks.
            log.exception("A connection failed on its input, and is closed")
            self.abort()
            return False

    def handleRead(self, data: bytes, user: User, offer: Offer | None) -> bool:
        self._underTls().protocol.dataReceived(data)
        return False

    def readAtOnce(self) -> None:
        if self._tickSocket is not None:
            self._tickSocket = None
            self.setReading(self._throttle is None)

    def connectionLost(self, reason: object = None) -> None:
        self._outbox.stopProducing()
        self.endAfterInput(super().connectionLost)
