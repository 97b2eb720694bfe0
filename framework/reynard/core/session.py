from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from .lanes import Lane
from .notices import CoreEvent, Format, Notice

if TYPE_CHECKING:
    from .user import User


class Link(Protocol):
    """The connection under a session."""

    format: Format
    address: str

    def write(self, frame: bytes) -> None: ...

    def close(self, stopping: bool = False) -> None:
        """Sends what has been written, then closes. Nothing more is heard from the link."""


class Session:
    """One client, logged in or not."""

    __slots__ = ("_format", "_held", "address", "lane", "link", "onLogout", "user")

    def __init__(self, link: Link, lane: Lane, onLogout: Callable[[], None]) -> None:
        self.link: Link | None = link
        self.lane = lane
        self.onLogout = onLogout
        self.address = link.address
        self.user: User | None = None
        self._format = link.format
        self._held: list[Notice] | None = None

    @property
    def isClosed(self) -> bool:
        return self.link is None

    def send(self, notice: Notice) -> None:
        if self._held is not None:
            self._held.append(notice)
        elif self.link is not None:
            frame = notice.frames.get(self._format)
            if frame is None:
                frame = notice.frames[self._format] = self._format(notice)
            self.link.write(frame)

    def hold(self) -> None:
        """Keeps messages back until `release`, which lets the login answer go first."""
        self._held = []

    def release(self, first: Notice | None = None) -> None:
        held, self._held = self._held or [], None
        if first is not None:
            self.send(first)
        for notice in held:
            self.send(notice)

    def dismiss(self, code: str, message: str) -> None:
        """Closes the connection for good, and says why."""
        self.send(CoreEvent("disconnected", None, {"code": code, "message": message}))
        self.close()

    def close(self, stopping: bool = False) -> None:
        self.release()
        link, self.link = self.link, None
        if link is not None:
            link.close(stopping)
