"""Where admins' sessions are kept, by the digests of their tokens."""

from typing import Protocol

import msgspec

MAX_SESSIONS = 1000


class Session(msgspec.Struct, frozen=True):
    key: str
    name: str
    passwordDigest: bytes
    """Of the account's password hash, to notice a change."""
    realm: str
    expiry: float


class SessionStore(Protocol):
    async def add(self, digest: bytes, session: Session) -> None: ...

    async def find(self, digest: bytes, deadline: float) -> Session | None:
        """`deadline` ends any wait for the store, and is on the loop's clock."""

    async def end(self, digest: bytes) -> None: ...


class LocalSessions:
    """In memory, so that the console works while the store is down."""

    def __init__(self) -> None:
        self._sessions: dict[bytes, Session] = {}

    async def add(self, digest: bytes, session: Session) -> None:
        self._sessions[digest] = session
        if len(self._sessions) > MAX_SESSIONS:
            del self._sessions[next(iter(self._sessions))]

    async def find(self, digest: bytes, deadline: float) -> Session | None:
        return self._sessions.get(digest)

    async def end(self, digest: bytes) -> None:
        self._sessions.pop(digest, None)
