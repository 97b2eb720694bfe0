"""Where a cluster keeps its admins' sessions: in the store, and in each node's memory for when that is down."""

import asyncio

from ..cluster.membership.messenger import EVERYBODY, Messenger, remote
from ..core.refusal import Refusal
from ..features.feature import recordsIn
from ..runtime.services import Runtime
from ..store.keyvalue import MAX_EXPIRES_AFTER, Transaction
from .access import STORE_TIMEOUT
from .sessionstore import MAX_SESSIONS, LocalSessions, Session


class ClusterSessions:
    def __init__(self, runtime: Runtime, messenger: Messenger) -> None:
        self._local = LocalSessions()
        self._runtime, self._messenger = runtime, messenger
        self._records = recordsIn(runtime.store, ":admins")
        # Ended, but perhaps still in the store.
        self._ending: set[bytes] = set()
        self._messenger.serve(self)

    async def add(self, digest: bytes, session: Session) -> None:
        now, stored = self._runtime.world.clock.now(), await self._records.list(limit=MAX_SESSIONS, type=Session)
        stored.sort(key=lambda entry: entry.value.expiry, reverse=True)

        async def write(transaction: Transaction) -> None:
            for oldest in stored[MAX_SESSIONS - 1 :]:
                transaction.delete(oldest.key)
            transaction.put(digest.hex(), session, expiresAfter=min(max(session.expiry - now, 1), MAX_EXPIRES_AFTER))

        await self._records.transaction(write)
        await self._local.add(digest, session)
        self._messenger.tell(EVERYBODY, self.begun, digest, session)

    @remote("SharedLedger.begun")
    async def begun(self, digest: bytes, session: Session) -> None:
        await self._local.add(digest, session)

    async def find(self, digest: bytes, deadline: float) -> Session | None:
        if digest in self._ending:
            return None
        session: Session | None
        try:
            async with asyncio.timeout_at(deadline):
                session = await self._records.get(digest.hex(), type=Session)
        except (Refusal, TimeoutError):
            if (session := await self._local.find(digest, deadline)) is None and digest not in self._ending:
                # Not `notLoggedIn`, at which the page would drop a token that may be good.
                raise Refusal("storeUnavailable", "This node cannot check your session now. Try again.") from None
            return session
        if session is None or digest in self._ending:
            await self._local.end(digest)
            return None
        await self._local.add(digest, session)
        return session

    async def end(self, digest: bytes) -> None:
        self._messenger.tell(EVERYBODY, self.ended, digest)
        await asyncio.wait([self._runtime.startTask(self.ended(digest))], timeout=STORE_TIMEOUT)

    @remote("SharedLedger.ended")
    async def ended(self, digest: bytes) -> None:
        """Every node deletes it, since the first may be gone by the time the store is back."""
        await self._local.end(digest)
        self._ending.add(digest)
        while digest in self._ending and not self._runtime.isStopping:
            try:
                await self._records.delete(digest.hex())
                self._ending.discard(digest)
            except Refusal:
                await asyncio.sleep(STORE_TIMEOUT)
