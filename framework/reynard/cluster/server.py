"""Makes a server one node of a cluster: it joins, adopts rooms, drains and leaves."""

import asyncio
import logging
import os
import sys
from collections.abc import Mapping
from urllib.parse import urlsplit

from ..app.server import Deployment, Server
from ..app.signals import holdSignals
from ..core.refusal import Refusal
from ..features.feature import recordsIn
from ..features.nodes import Move
from ..interfaces import IClusterStore
from ..runtime.links import ZoneLinks
from ..runtime.zone import RunningZone
from ..store.errors import StoreError
from ..store.keyvalue import Transaction
from .directory.redis import RedisDirectory
from .failover.adoption import adoptOrphans, markSingleServerRooms, waitForSilentNodes
from .membership.ids import SharedIds
from .membership.node import Node, Peer
from .membership.waiting import keepRunning, waitAtMost
from .router import ClusterRouter
from .zone import ClusterZone

log = logging.getLogger("reynard.cluster")

_MOVES_AT_ONCE = 200
_POLL_SECONDS = 0.01


class ClusterDeployment(Deployment):
    router: ClusterRouter

    def __init__(self, id: str, server: Server) -> None:
        """The server's store must have been given the same `id`, and its ids must be `SharedIds`."""
        self.server, self.runtime, options = server, server.runtime, server.config.keys.cluster
        store, roomIds, userIds = self.runtime.store, self.runtime.world.roomIds, self.runtime.world.userIds
        assert options is not None and IClusterStore.providedBy(store)
        assert isinstance(roomIds, SharedIds) and isinstance(userIds, SharedIds)
        me = Peer(id, blocks={"room": roomIds.blocks, "user": userIds.blocks})
        self.node = Node(self.runtime, options, me, store, RedisDirectory(options, id), self)
        self._ids = roomIds, userIds
        # It may hold a zone that a reload has built and then given up.
        self._parts: dict[str, ClusterZone] = {}
        self.router = ClusterRouter(self.node, server, self._parts)
        self._tasks: list[asyncio.Task[None]] = []
        self._fetching: asyncio.Task[None] | None = None

    def holdsLease(self) -> bool:
        return self.node.lease.isHeld()

    def isDegraded(self) -> bool:
        return not self.node.isConnected

    def linkZone(self, zone: RunningZone) -> ZoneLinks:
        self._parts[zone.name] = ClusterZone(self.node, self.server.registry, self.router.expected, zone)
        return self._parts[zone.name].links

    @property
    def _zones(self) -> list[ClusterZone]:
        return [self._parts[name] for name in self.server.zones]

    def bound(self, urls: Mapping[str, str], isEverywhere: bool) -> None:
        options, http, tcp = self.node.options, urls["http"], urls.get("tcp", "")
        if options.publicUrl is None and (isEverywhere or not http.startswith("http")):
            raise StoreError(
                "Set cluster.publicUrl to the URL at which clients reach this node, such as ws://HOST:8080/ws."
            )
        ownTcp = tcp if options.publicUrl is None and "://" in tcp else None
        self.node.me.url = _withPort(options.publicUrl, http) or f"ws{http.removeprefix('http')}ws"
        self.node.me.tcpUrl = _withPort(options.publicTcpUrl, tcp) or ownTcp

    async def open(self) -> None:
        async def identify(transaction: Transaction) -> str:
            if (id := await transaction.get("id")) is None:
                transaction.put("id", id := self.node.id)
            return str(id)

        self.runtime.startTask(self._startAfreshIfEvicted())
        self.node.keep(self.node.lease.keepRenewing)
        try:
            self.node.me.store = await recordsIn(self.runtime.store, ":cluster").transaction(identify)
            for parts in self._zones:
                await markSingleServerRooms(parts, *self._ids)
            for ids in self._ids:
                await ids.open()
                self.node.keep(ids.keepRefilling)
            await self.node.lease.renew()
        except Refusal as refusal:
            raise StoreError(f"This node cannot enter the store: {refusal.message}") from None
        await self.node.join()

    async def restoreRooms(self, zones: list[RunningZone]) -> None:
        for parts in [self._parts[zone.name] for zone in zones]:
            await markSingleServerRooms(parts, *self._ids)
            if self.node.me.state == "starting":
                await waitForSilentNodes(parts)
            await self._adoptAtStart(parts)
            if await parts.adoptedRooms.reclaim():
                await self._adoptAtStart(parts)
        self.node.hasOrphans.set()

    async def _adoptAtStart(self, parts: ClusterZone) -> None:
        while not await adoptOrphans(parts, self.server.registry, isStarting=True, takesAll=False):
            log.debug("Another node was quicker to adopt rooms of zone %r", parts.zone.name)

    async def serving(self) -> None:
        await self.node.become("ready")
        self._tasks = [self.runtime.startTask(keepRunning(loop)) for loop in (self._keepAdopting, self._keepInStep)]
        log.info("This is the node %s, at %s", self.node.id, self.node.me.url)

    async def _keepAdopting(self) -> None:
        """Each node takes its share at once. What is still there a heartbeat later goes to whoever comes first."""
        node = self.node
        while await node.hasOrphans.wait():
            node.hasOrphans.clear()
            for takesAll in (False, True):
                try:
                    with node.lookingForOrphans():
                        await self._adoptEverywhere(takesAll)
                except Refusal:
                    node.hasOrphans.set()
                await asyncio.sleep(node.options.heartbeat / (10 if takesAll else 1))
            node.isOutOfStep.set()

    async def _adoptEverywhere(self, takesAll: bool) -> None:
        async with self.server.changing:
            for parts in self._zones if self.node.me.state == "ready" else ():
                if not await adoptOrphans(parts, self.server.registry, False, takesAll) and takesAll:
                    self.node.hasOrphans.set()

    async def _keepInStep(self) -> None:
        node = self.node
        while await node.isOutOfStep.wait():
            # By then every node has written its users to the directory again.
            await asyncio.sleep(node.options.heartbeat)
            node.isOutOfStep.clear()
            try:
                for parts in self._zones:
                    await parts.listing.catchUp()
                    for feature in parts.zone.features:
                        await feature.catchUp()
            except Refusal:
                node.isOutOfStep.set()

    def republish(self) -> None:
        for parts in self._zones:
            parts.users.republish()
            parts.rooms.republish()
            parts.listing.mayHaveMissedSome()

    def everyBeat(self) -> None:
        async def fetch() -> None:
            for parts in self._zones:
                parts.listing.unsubscribeIfIdle()
                if parts.zone.runners:
                    await parts.listing.fetchFirstPage()

        self.router.tellOfNodes()
        self.node.messenger.forgetOldCalls()
        if self._fetching is None or self._fetching.done():
            self._fetching = self.runtime.startTask(fetch())

    async def drain(self) -> None:
        await self.node.become("draining")
        await waitAtMost(self.node.options.lease, self._sendIdleAway())
        self._tasks.append(self.runtime.startTask(self._keepSendingAway()))

    async def endDrain(self) -> None:
        """Waits for users who are on their way in, who would lose their session if the listeners closed first."""

        async def waitAndSendAway() -> None:
            while self.router.expected or any(parts.zone.loggingIn for parts in self._zones):
                await asyncio.sleep(_POLL_SECONDS)
            await self._sendIdleAway()

        await self.node.become("stopping")
        await waitAtMost(self.node.options.requestTimeout, waitAndSendAway())

    async def _keepSendingAway(self) -> None:
        while True:
            await asyncio.sleep(self.node.options.heartbeat)
            await self._sendIdleAway()

    async def _sendIdleAway(self) -> None:
        """Moves the users who lose nothing by it. The players of a durable room follow it after its last save."""
        for parts in self._zones:
            users = [user for user in parts.zone.public.users if not any(map(parts.zone.isDurable, user.rooms))]
            for start in range(0, len(users), _MOVES_AT_ONCE):
                going = []
                for user in users[start : start + _MOVES_AT_ONCE]:
                    if parts.moves.isFreeToGo(user, None) and (peer := self.node.placeForOneMore()) is not None:
                        parts.moves.begin(user, Move(peer.id))
                        going.append(parts.zone.drained(user.session))
                await asyncio.gather(*going)

    async def beginStop(self) -> None:
        await self.node.become("stopping")
        for task in self._tasks:
            task.cancel()

    async def close(self) -> None:
        await self.node.leave(isSaved=True)

    async def _startAfreshIfEvicted(self) -> None:
        """All that it holds may be out of date: nothing may be saved or shown, and no game's code may run on it."""
        await self.node.lease.isLost.wait()
        logging.getLogger("reynard.server").error(
            "This node has lost its lease, and other nodes have its rooms. It starts afresh"
        )
        self.runtime.isStopping = True
        self.server.registry.closeAll()
        await self.node.leave(isSaved=False)
        if self.node.me.state in ("draining", "stopping"):
            os._exit(1)
        holdSignals()
        os.execv(sys.executable, [sys.executable, "-P", "-m", "reynard", *sys.argv[1:]])


def _withPort(template: str | None, bound: str) -> str | None:
    return template and template.replace("{port}", str(urlsplit(bound).port if "://" in bound else ""))
