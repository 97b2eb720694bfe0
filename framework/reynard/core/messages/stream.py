"""The messages on their way to one client: held back, kept for a resume, and written to its connection."""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

from ..limits.work import Payer
from ..refusal import Refusal
from ..serialqueue import SerialQueue
from ..tickets import Ticket
from ..world import World
from .history import History
from .notices import CoreEvent, Format, Marker, Notice, Welcome
from .unread import KeptEvent, UnreadEvents

# Past this, news of a seat that is not saved yet is the lesser evil.
_MAX_HELD = 10_000


class Link(Protocol):
    """The connection under a session."""

    format: Format
    address: str
    payer: Payer

    def write(self, frame: bytes) -> None: ...

    def close(self, stopping: bool = False) -> None:
        """Sends what has been written, then closes. Nothing more is heard from the link."""


@runtime_checkable
class PacedLink(Protocol):
    """A link that can tell when its client is slow."""

    def isBehind(self) -> bool: ...

    def keepFresh(self) -> None: ...


class InterpretedLink:
    """A link whose bytes depend on what it has said before. It is given notices, and no history is kept for it."""

    tell: Callable[[Notice], None]


class MessageStream:
    __slots__ = (
        "_debtUntil",
        "_format",
        "_held",
        "_holds",
        "_tell",
        "_write",
        "address",
        "hasInherited",
        "history",
        "isAway",
        "isClosed",
        "isReplaced",
        "link",
        "onLogout",
        "payer",
        "queue",
        "ticket",
        "unreadEvents",
    )

    def __init__(self, link: Link | None, queue: SerialQueue, onLogout: Callable[[], None]) -> None:
        self.link = link
        self.queue = queue
        self.onLogout = onLogout
        self.address = link.address if link else ""
        self.payer = link.payer if link else None
        self.ticket: Ticket | None = None
        self.history: History | None = None
        self.isAway = False
        self.isClosed = False
        self.hasInherited = False
        """From a login that has taken an account's seats over, until the client first asks for a seat."""
        self.isReplaced = False
        self.unreadEvents: UnreadEvents | None = None
        self._tell = link.tell if isinstance(link, InterpretedLink) else None
        self._format = link.format if link and not self._tell else None
        self._write = link.write if link and self._format else None
        self._held: list[Notice] | None = None
        self._holds = 0
        self._debtUntil = 0.0

    @property
    def _isLoggedIn(self) -> bool:
        raise NotImplementedError

    def send(self, notice: Notice) -> None:
        if self._held is not None:
            self._held.append(notice)
            if len(self._held) > _MAX_HELD and self.history is not None:
                self._sendHeld()
        elif (format := self._format) is not None:
            history = self.history
            if (frame := notice.frames.get(format)) is None:
                frame = notice.frames[format] = format(notice)
                if history is not None:
                    history.addOwn(len(frame))
            if history is not None:
                # `History.add`, without the call, since this runs for every delivery.
                history.frames.append(frame)
                history.space = space = history.space - len(frame)
                if space < 0:
                    history.trim()
            if (write := self._write) is not None:
                write(frame)
            elif history is not None:
                history.ownAll()
        elif self._tell is not None:
            self._tell(notice)

    def post(self, letter: KeptEvent) -> None:
        """Like `send`, for what must outlast a reset."""
        self.send(letter)
        if self._held is None and self.ticket is not None:
            self.unreadEvents = self.unreadEvents or UnreadEvents()
            self.unreadEvents.add(letter, None if self.isAway or self.history is None else self.history.count)

    def checkCredit(self, world: World) -> None:
        if self._debtUntil > world.clock.monotonic() + 1:
            raise Refusal("busy", "You are asking for too much. Try again in a moment.")

    def charge(self, world: World, size: int) -> None:
        """For a small request that costs as much as one of `size` bytes would, which the transport cannot see."""
        self._debtUntil = max(self._debtUntil, world.clock.monotonic()) + size / world.limits.maxBytesPerSecond

    def sendAtOnce(self, notice: Notice) -> None:
        """Goes ahead of what is being held."""
        held, self._held = self._held, None
        self.send(notice)
        self._held = held

    @property
    def isHolding(self) -> bool:
        return self._held is not None

    def hold(self) -> int:
        """Keeps messages back until each hold has had its `release`. Returns the place of the next one."""
        self._holds += 1
        if self._held is None:
            self._held = []
        return len(self._held)

    def mark(self, marker: Marker) -> None:
        """A `hold` whose place `cutAt` can find."""
        self.hold()
        self.send(marker)

    def cutAt(self, marker: Marker) -> list[Notice]:
        """Takes away what has been held since the marker."""
        if self._held is None or marker not in self._held:
            return []
        place = self._held.index(marker)
        self._held, later = self._held[:place], self._held[place + 1 :]
        return later

    def release(self, welcome: Welcome | None = None, place: int = 0) -> None:
        """`welcome` goes ahead of everything that was sent after its hold began."""
        if self._held is not None:
            if welcome is not None:
                self._held.insert(place, welcome)
            self._holds -= 1
            if not self._holds:
                self._sendHeld()

    def discardHeld(self) -> None:
        if self._held is not None:
            self._held.clear()

    def _sendHeld(self) -> None:
        held, self._held, self._holds = self._held or [], None, 0
        for notice in held:
            if isinstance(notice, KeptEvent):
                self.post(notice)
            elif not isinstance(notice, Marker):
                self.send(notice)
            if isinstance(notice, Welcome) and self._isLoggedIn:
                self.history = notice.history
                # It is not kept, since whoever resumes has had it.
                self.history.skip()

    def takeLink(self) -> Link | None:
        link, self.link, self._write = self.link, None, None
        return link

    def detach(self) -> None:
        """Lets go of the connection. Messages go on being kept."""
        link, self.isAway = self.takeLink(), True
        if self.history is not None:
            self.history.ownAll()
        if link is not None:
            link.close()

    def begin(self, link: Link, world: World) -> None:
        """Prepares a session that has had no connection yet, so that `link` can take it up without a reset."""
        self._format, self.history, self.isAway = link.format, historyFor(link.payer, world), False

    def rewind(self, link: Link, seen: int) -> list[bytes] | None:
        """What a client on `link` has missed, if all of that is still here and it can read it."""
        return self.history.rewind(seen) if self.history is not None and link.format == self._format else None

    def forget(self, history: History) -> None:
        """Drops every message that has not arrived, and starts counting again."""
        self.dropHistory()
        self.history = history
        if self._held is not None:
            self._held = [notice for notice in self._held if isinstance(notice, KeptEvent)]

    def dropHistory(self) -> None:
        if self.history is not None:
            self.history.shed()
        self.history = None

    def attach(self, link: Link, greeting: Notice | None, missed: list[bytes]) -> None:
        assert self.history is not None
        if self.link is not None:
            self.link.write(self.link.format(farewell("takenOver", "This session goes on in another connection.")))
            self.link.close()
        self.link, self._format, self.address, self.isAway = link, link.format, link.address, False
        self._write, self.payer = link.write, link.payer
        if greeting is not None:
            link.write(frame := link.format(greeting))
            self.history.addGreeting(frame)
        for frame in missed:
            link.write(frame)
            self.history.add(frame)

    def dismiss(self, code: str, message: str) -> None:
        """Closes the connection for good, and says why."""
        self.sayFarewell(code, message)
        self.close()

    def sayFarewell(self, code: str, message: str) -> None:
        self.isReplaced = code == "replaced"
        self.send(farewell(code, message))

    def close(self, stopping: bool = False) -> None:
        if not stopping:
            self._sendHeld()
        self._held = None
        link = self.takeLink()
        self._format = self._tell = None
        self.dropHistory()
        self.isAway, self.isClosed = False, True
        if link is not None:
            link.close(stopping)


def historyFor(payer: Payer | None, world: World) -> History:
    return History(world.limits.maxResumeBytes, world.shares.buffers, payer.share if payer else world.shares.exempt)


def farewell(code: str, message: str) -> CoreEvent:
    return CoreEvent("disconnected", None, {"code": code, "message": message})
