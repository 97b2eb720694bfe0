"""A server that is one node of a cluster."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, cast
from urllib.parse import urlsplit

from ..app.server import Server
from ..core.refusal import Refusal
from ..features.feature import recordsIn
from ..interfaces import IClusterStore
from ..loading.plans import ZonePlan
from ..runtime.zone import RunningZone
from ..store.errors import StoreError
from ..store.keyvalue import Transaction
from .failover.adoption import adoptOrphans, markSingleServerRooms, waitForSilentNodes
from .membership.ids import SharedIds
from .membership.node import Node
from .membership.waiting import keepRunning, waitAtMost
from .mobility import Move
from .router import ClusterRouter
from .zone import SharedZone

log = logging.getLogger("reynard.cluster")

_MOVES_AT_ONCE = 200
_POLL_SECONDS = 0.01


class NodeServer(Server):
    def __init__(self, id: str, *arguments: Any) -> None:
        """The rest is as for `Server`, with a store that has been given the same `id`."""
        self._id = id
        self._tasks: list[asyncio.Task[None]] = []
        self._fetching: asyncio.Task[None] | None = None
        super().__init__(*arguments)

    def _prepare(self) -> None:
        runtime, options = self.runtime, self.config.keys.cluster
        assert options is not None and IClusterStore.providedBy(runtime.store)
        self._roomIds = runtime.world.roomIds = SharedIds(runtime, "rooms")
        self._userIds = runtime.world.userIds = SharedIds(runtime, "users")
        try:
            from .directory.redis import RedisDirectory
        except ImportError:
            raise StoreError("A cluster needs redis-py. Install it: pip install 'reynard[cluster]'") from None
        self.node = Node(runtime, options, self._id, runtime.store, RedisDirectory(options, self._id))
        self.node.republish, self.node.everyBeat = self._republish, self._everyBeat
        self.node.me.blocks = {"room": self._roomIds.blocks, "user": self._userIds.blocks}
        runtime.holdsLease = self.node.lease.isHeld
        self._router = self.registry.router = ClusterRouter(self.node, self.registry)

    def _makeZone(self, plan: ZonePlan) -> RunningZone:
        return SharedZone(self.node, self.registry, self._router.expected, plan)

    @property
    def sharedZones(self) -> list[SharedZone]:
        return cast("list[SharedZone]", list(self.zones.values()))

    def bound(self, urls: Mapping[str, str], isEverywhere: bool) -> None:
        """Takes the listeners' URLs. `isEverywhere`: the HTTP one is on every address of the machine."""
        options, http, tcp = self.node.options, urls["http"], urls.get("tcp", "")
        if options.publicUrl is None and (isEverywhere or not http.startswith("http")):
            raise StoreError(
                "Set cluster.publicUrl to the URL at which clients reach this node, such as ws://HOST:8080/ws."
            )
        ownTcp = tcp if options.publicUrl is None and "://" in tcp else None
        self.node.me.url = _withPort(options.publicUrl, http) or f"ws{http.removeprefix('http')}ws"
        self.node.me.tcpUrl = _withPort(options.publicTcpUrl, tcp) or ownTcp

    async def _opened(self) -> None:
        async def identify(transaction: Transaction) -> str:
            if (id := await transaction.get("id")) is None:
                transaction.put("id", id := self._id)
            return str(id)

        self.node.keep(self.node.lease.keepRenewing)
        try:
            self.node.me.store = await recordsIn(self.runtime.store, ":cluster").transaction(identify)
            for zone in self.sharedZones:
                await markSingleServerRooms(zone, self._roomIds, self._userIds)
            await self._roomIds.open()
            await self._userIds.open()
            await self.node.lease.renew()
        except Refusal as refusal:
            raise StoreError(f"This node cannot enter the store: {refusal.message}") from None
        await self.node.join()

    async def _restore(self, zones: list[RunningZone]) -> None:
        for zone in cast("list[SharedZone]", zones):
            await markSingleServerRooms(zone, self._roomIds, self._userIds)
            if self.node.me.state == "starting":
                await waitForSilentNodes(zone)
            await self._adoptAtStart(zone)
            if await zone.adoptedRooms.callBack():
                await self._adoptAtStart(zone)
        self.node.hasOrphans.set()

    async def _adoptAtStart(self, zone: SharedZone) -> None:
        while not await adoptOrphans(zone, self.registry, isStarting=True, takesAll=False):
            log.debug("Another node was quicker to adopt rooms of zone %r", zone.name)

    async def serving(self) -> None:
        await self.node.become("ready")
        self._tasks = [self.runtime.startTask(keepRunning(loop)) for loop in (self._keepAdopting, self._keepInStep)]
        log.info("This is the node %s, at %s", self._id, self.node.me.url)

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
        async with self._changing:
            for zone in self.sharedZones if self.node.me.state == "ready" else ():
                if not await adoptOrphans(zone, self.registry, False, takesAll) and takesAll:
                    self.node.hasOrphans.set()

    async def _keepInStep(self) -> None:
        node = self.node
        while await node.isOutOfStep.wait():
            # By then every node has written its users to the directory again.
            await asyncio.sleep(node.options.heartbeat)
            node.isOutOfStep.clear()
            try:
                for zone in self.sharedZones:
                    await zone.listing.catchUp()
                    for feature in zone.features:
                        await feature.catchUp()
            except Refusal:
                node.isOutOfStep.set()

    def _republish(self) -> None:
        for zone in self.sharedZones:
            zone.people.republish()
            zone.listing.republish()

    def _everyBeat(self) -> None:
        async def fetch() -> None:
            for zone in self.sharedZones:
                zone.listing.dropIdleSubscription()
                if zone.runners:
                    await zone.listing.fetchFirstPage()

        self._router.tellOfNodes()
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
            while self._router.expected or any(zone.loggingIn for zone in self.sharedZones):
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
        for zone in self.sharedZones:
            users = [user for user in zone.public.users if not any(map(zone.isDurable, user.rooms))]
            for start in range(0, len(users), _MOVES_AT_ONCE):
                going = []
                for user in users[start : start + _MOVES_AT_ONCE]:
                    if zone.moves.isFreeToGo(user, None) and (peer := self.node.placeForOneMore()) is not None:
                        zone.moves.begin(user, Move(peer.id))
                        going.append(zone.drained(user.session))
                await asyncio.gather(*going)

    async def stop(self) -> bool:
        await self.node.become("stopping")
        for task in self._tasks:
            task.cancel()
        return await super().stop()

    async def _closing(self) -> None:
        await self.node.leave(isSaved=True)

    async def abandon(self) -> None:
        """For a node that has lost its lease. Nothing that it holds may be saved or shown any more."""
        self.runtime.isStopping = True
        self.registry.closeAll()
        await self.node.leave(isSaved=False)


def _withPort(template: str | None, bound: str) -> str | None:
    return template and template.replace("{port}", str(urlsplit(bound).port if "://" in bound else ""))
