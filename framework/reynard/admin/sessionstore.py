"""Where a single server keeps its admins' sessions."""

import msgspec

MAX_SESSIONS = 1000


class Session(msgspec.Struct, frozen=True):
    key: str
    name: str
    passwordDigest: bytes
    """Of the account's password hash, to notice a change."""
    realm: str
    expiry: float


class AdminSessions:
    """By the digests of their tokens. In memory, so that the console works while the store is down."""

    def __init__(self) -> None:
        self._known: dict[bytes, Session] = {}

    def _remember(self, digest: bytes, session: Session) -> None:
        self._known[digest] = session
        if len(self._known) > MAX_SESSIONS:
            del self._known[next(iter(self._known))]

    async def add(self, digest: bytes, session: Session) -> None:
        self._remember(digest, session)

    async def find(self, digest: bytes, deadline: float) -> Session | None:
        """`deadline` ends any wait for the store, and is on the loop's clock."""
        return self._known.get(digest)

    async def end(self, digest: bytes) -> None:
        self._known.pop(digest, None)
