"""This node among the others: its heartbeat in the directory, what it knows of them, and recovering from an outage."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, Protocol, TypeVar

import msgspec

from ...config.cluster import ClusterOptions
from ...core.data.codec import encode
from ...core.limits.logthrottle import LogThrottle
from ...features.nodes import UserSummary
from ...interfaces import IClusterStore
from ...runtime.services import Runtime
from ...store.errors import StoreError
from ..directory.publisher import PAUSE, Publisher
from ..directory.redis import RedisDirectory
from ..directory.summaries import RoomSummary
from ..errors import DirectoryDown
from .channels import Channels
from .ids import isInBlocks
from .lease import Lease
from .messenger import EVERYBODY, Messenger, remote
from .waiting import keepRunning, waitAtMost

log = logging.getLogger("reynard.cluster")

State = Literal["starting", "ready", "draining", "stopping"]
Summary = TypeVar("Summary", UserSummary, RoomSummary)
_RETRY_SECONDS = 0.1
_OTHER_URLS = 3
# New logins stay on a node until it has a tenth more users than another, plus this many, so that friends stay together.
_SPREAD_MARGIN = 50


class Peer(msgspec.Struct):
    """What a node publishes about itself with each heartbeat."""

    id: str
    store: str = ""
    url: str = ""
    tcpUrl: str | None = None
    state: State = "starting"
    users: int = 0
    isLate: bool = False
    blocks: dict[str, list[int]] = {}
    """The blocks from which it gives out ids, for rooms and for users."""

    def urlFor(self, link: object) -> str:
        return (getattr(link, "isTcp", False) and self.tcpUrl) or self.url


class NodeOwner(Protocol):
    def republish(self) -> None:
        """Has all of this node's rooms and users written to the directory again."""

    def everyBeat(self) -> None: ...


class Node:
    def __init__(
        self,
        runtime: Runtime,
        options: ClusterOptions,
        me: Peer,
        store: IClusterStore,
        directory: RedisDirectory,
        owner: NodeOwner,
    ) -> None:
        id = self.id = me.id
        self.me, self.options, self.store, self.directory, self._owner = me, options, store, directory, owner
        self.peers: dict[str, Peer] = {}
        """The others that the directory lists."""
        self.isConnected = False
        self.channels = Channels(runtime, directory, self._broke)
        self.messenger = Messenger(runtime, self.channels, id, options.requestTimeout, self._now, self._mayAnswer)
        self.publisher = Publisher(directory, self._broke)
        self.lease = Lease(store, id, options, self._nodeWent)
        self.hasOrphans = asyncio.Event()
        """Set when a node has gone, and may have left rooms."""
        self.isOutOfStep = asyncio.Event()
        """Set when messages between nodes may have been lost."""
        self._runtime = runtime
        self._logThrottle = LogThrottle(time.monotonic)
        self._clockOffset = 0.0
        self._republishedAt = self._settledFrom = 0.0
        self._breaks = 0
        self._isLooking = False
        self._hurry = asyncio.Event()
        self._tasks: list[asyncio.Task[Any]] = []
        self.messenger.serve(self)

    def keep(self, loop: Callable[[], Awaitable[None]]) -> None:
        """Runs it until the node leaves."""
        self._tasks.append(self._runtime.startTask(keepRunning(loop)))

    async def join(self) -> None:
        """Raises `StoreError`, whose message is for the admin."""
        try:
            summaries = (await self.directory.beat(b"", 0, mayEnrol=False)).summaries
            if any(msgspec.msgpack.decode(summary, type=Peer).store != self.me.store for summary, _ in summaries):
                raise StoreError(
                    f"The other nodes of the cluster {self.options.name!r} use another store. Give all nodes the same "
                    "`store` or --data, or give this cluster a name of its own with cluster.name."
                )
            self.keep(self.channels.keepListening)
            await self._beat()
        except DirectoryDown as error:
            raise StoreError(f"Cannot use Redis (cluster.redis): {error.cause}") from None
        self.keep(self._keepBeating)
        self.keep(self.publisher.keepWriting)

    async def leave(self, isSaved: bool) -> None:
        """The store first, so that whoever misses this node's entries finds its rooms free to adopt."""
        for task in self._tasks:
            task.cancel()
        if isSaved:
            await self.lease.giveUp()
        if self.isConnected:
            with suppress(DirectoryDown):
                await self.directory.beat(encode(self.me), 0, mayEnrol=False)
            self.messenger.tell(EVERYBODY, self.refreshPeers)
            await self.channels.flush()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=1)
        await self.directory.close()

    async def become(self, state: State) -> None:
        self.me.state = state
        if self.isConnected:
            with suppress(DirectoryDown):
                await self._beat()
            self.messenger.tell(EVERYBODY, self.refreshPeers)

    @remote("Node.lookAround")
    def refreshPeers(self) -> None:
        self._hurry.set()
        self.lease.lookSoon()

    @remote("Node.giveWay")
    def abandonLease(self) -> None:
        """Other nodes tell an evicted one so, since it may not reach the store, and would keep its players waiting."""
        if self.me.state != "stopping":
            self.lease.lose()

    @remote("Node.catchUp")
    def catchUp(self) -> None:
        self._hurry.set()
        self.isOutOfStep.set()

    @property
    def readyPeers(self) -> list[Peer]:
        """Those that take users and rooms."""
        return [peer for peer in self.peers.values() if peer.state == "ready" and self.canReach(peer.id)]

    def canReach(self, node: str) -> bool:
        peer = self.peers.get(node)
        return self.isConnected and peer is not None and not peer.isLate and peer.state != "stopping"

    def _mayAnswer(self, node: str) -> bool:
        """One that has only just begun is not among the peers yet."""
        return self.canReach(node) or (self.isConnected and node not in self.peers)

    def checkConnected(self) -> None:
        if not self.isConnected:
            raise DirectoryDown("it is down")

    async def attempts(self) -> AsyncIterator[None]:
        """Yields for each try of a look-up. The second is for an entry that another node was about to write."""
        self.checkConnected()
        yield
        if self.peers:
            await self.untilRepublished()
            await asyncio.sleep(2 * PAUSE)
            yield

    def issuerOf(self, kind: Literal["room", "user"], id: int) -> str | None:
        return next((peer.id for peer in self.peers.values() if isInBlocks(id, peer.blocks.get(kind, []))), None)

    async def findElsewhere(
        self, key: str, decode: Callable[[bytes], Summary | None], issuer: str | None
    ) -> Summary | None:
        """Reads another node's entry. `issuer` gave out the id, and is asked to write its entries if it is missing."""

        async def find() -> Summary | None:
            nonlocal issuer
            (data,) = await self.directory.find([key])
            summary = None if data is None else decode(data)
            if summary is not None and not summary.id:
                issuer = summary.node
            return summary if summary is not None and summary.id and summary.node != self.id else None

        async for _ in self.attempts():
            if (summary := await find()) is not None:
                return summary
        if issuer is None or not self.canReach(issuer):
            return None
        await self.messenger.ask(issuer, self.publishAll)
        return await find()

    @remote("Node.enterAll")
    async def publishAll(self) -> None:
        await self.publisher.untilWritten()

    def placeForOneMore(self) -> Peer | None:
        """Where a user should go who needs no room of this node. None for here."""
        isDraining = self.me.state in ("draining", "stopping")
        peer = (
            min(self.readyPeers, key=lambda peer: peer.users, default=None)
            if isDraining or self.options.spread
            else None
        )
        if peer is None or not (isDraining or self._countUsers() > 1.1 * peer.users + _SPREAD_MARGIN):
            return None
        peer.users += 1
        return peer

    def describeTo(self, link: object) -> dict[str, Any]:
        others = random.sample(peers := self.readyPeers, min(len(peers), _OTHER_URLS))
        return {"urls": [peer.urlFor(link) for peer in (self.me, *others)], "lease": self.options.lease}

    @property
    def isAdopting(self) -> bool:
        """Whether some durable rooms may be between two nodes."""
        return self._isLooking or time.monotonic() < self._settledFrom or self.lease.isAnybodyLate

    @contextmanager
    def lookingForOrphans(self) -> Iterator[None]:
        """Stops the countdown of `isAdopting` meanwhile, so that the other nodes keep the time for their share."""
        left, self._isLooking = self._settledFrom - time.monotonic(), True
        try:
            yield
        finally:
            self._settledFrom, self._isLooking = max(self._settledFrom, time.monotonic() + left), False

    @remote("Node.unsettle")
    def expectAdoptions(self) -> None:
        """For a while, a room or a session that the directory lacks may be between two nodes."""
        self._settledFrom = time.monotonic() + 4 * self.options.heartbeat

    @property
    def isSettled(self) -> bool:
        """Whether a session that the directory lacks has really ended, and is not on its way to another node."""
        isComplete = self.isConnected and time.monotonic() > self._republishedAt + self.options.heartbeat
        # A node that adopts nothing cannot tell what is waiting in the store.
        return isComplete and self.me.state == "ready" and not (self.isAdopting or self.hasOrphans.is_set())

    async def untilRepublished(self) -> None:
        """After Redis has lost its data, waits for the other nodes to write their users' names again."""
        if (left := self._republishedAt - time.monotonic()) > 0 and self.isConnected:
            await asyncio.sleep(left)

    def _nodeWent(self, isEvicted: bool) -> None:
        if isEvicted:
            self.messenger.tell(EVERYBODY, self.refreshPeers)
        self._hurry.set()
        self.expectAdoptions()
        self.hasOrphans.set()

    def _now(self) -> float:
        return time.monotonic() + self._clockOffset

    def _countUsers(self) -> int:
        return sum(zone.public.userCount for zone in self._runtime.zones.values())

    def _broke(self, error: DirectoryDown) -> None:
        if self.isConnected:
            log.error("Redis is unavailable: %s. Running games go on", error.cause)
            self._hurry.set()
        self.isConnected = False
        self._breaks += 1
        self.publisher.pause()

    async def _keepBeating(self) -> None:
        began = time.monotonic()
        while True:
            pause = self.options.heartbeat if self.isConnected else _RETRY_SECONDS
            await waitAtMost(began + pause - time.monotonic(), self._hurry.wait())
            began = time.monotonic()
            self._hurry.clear()
            try:
                await self._beat()
                self._owner.everyBeat()
            except DirectoryDown as error:
                self._broke(error)

    async def _beat(self) -> None:
        options, breaks = self.options, self._breaks
        self.me.users = self._countUsers()
        # A node that may have been replaced must not bring its old entries back.
        mayEnrol = self.lease.isHeld()
        beat = await self.directory.beat(encode(self.me), options.lease - options.heartbeat, mayEnrol)
        if not (beat.wasKnown or mayEnrol):
            raise DirectoryDown("it has dropped this node, whose lease in the store has lapsed")
        self._clockOffset = beat.time - time.monotonic()
        hadPeers = bool(self.peers)
        self._updatePeers(beat.summaries)
        if not (beat.wasKnown and self.isConnected):
            if hadPeers:
                self._republishedAt = time.monotonic() + options.heartbeat
            await self._recover(breaks)

    def _updatePeers(self, summaries: list[tuple[bytes, float]]) -> None:
        peers = {}
        for summary, age in summaries:
            peer = msgspec.msgpack.decode(summary, type=Peer)
            # One with this node's own URL is as a rule its dead predecessor.
            peer.isLate = age > 2 * self.options.heartbeat or peer.url == self.me.url
            if peer.id != self.id:
                peers[peer.id] = peer
                if peer.url == self.me.url and age < self.options.heartbeat / 2 and self.me.state == "ready":
                    self._warnOfSameUrl()
        self.peers = peers
        for id in peers.keys() & self.lease.gone:
            self.messenger.tell(id, self.abandonLease)

    def _warnOfSameUrl(self) -> None:
        if self._logThrottle.isDue():
            log.error("Another node is also at %s. Each needs a cluster.publicUrl of its own", self.me.url)

    async def _recover(self, breaks: int) -> None:
        try:
            async with asyncio.timeout(self.options.requestTimeout):
                for subscription in self.messenger.subscriptions:
                    await subscription.wait()
        except TimeoutError:
            raise DirectoryDown("it takes no subscription") from None
        listed = await self.directory.owned()
        if breaks == self._breaks:
            self._owner.republish()
            self.publisher.resume(listed)
            self.isConnected = True
            if self.me.state != "starting":
                log.info("Redis works again, and has this node's rooms and users")
                self.isOutOfStep.set()
                self.messenger.tell(EVERYBODY, self.catchUp)
