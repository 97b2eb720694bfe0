"""What the clients at each address are using, so that one address gets a share of the server and never all of it."""

from collections import deque
from collections.abc import Sized
from weakref import WeakValueDictionary

from .addresses import networkOf
from .buffers import Buffers, ClockAndLimits
from .limitlog import LimitLog
from .share import Share, isExempt

_REMEMBERED_SECONDS = 60
_ROUTE_BURST_SECONDS = 10


class Shares:
    def __init__(self, world: ClockAndLimits) -> None:
        self.world = world
        self.now = world.clock.monotonic
        self.log = LimitLog(world.clock)
        self.buffers = Buffers(world, self.log)
        self.exempt = Share("")
        self.waiting: deque[Share] = deque()
        """Those that have work waiting for its turn."""
        self.restUntil = 0.0
        self.isMetered = True
        self.charged = 0.0
        """Seconds of work, for all clients together."""
        self.unflushed: Sized = ()
        """The connections that have something to send at the end of this turn of the loop."""
        self._byNetwork: WeakValueDictionary[str, Share] = WeakValueDictionary()
        # These keep a share for a while after its last client, so that reconnecting resets nothing.
        self._recent: tuple[set[Share], set[Share]] = set(), set()
        self._rotateAt = 0.0

    def of(self, address: str) -> Share:
        if isExempt(network := networkOf(address)):
            return self.exempt
        share = self._byNetwork.get(network) or self._byNetwork.setdefault(network, Share(network))
        if (now := self.world.clock.monotonic()) > self._rotateAt:
            self._recent, self._rotateAt = (set(), self._recent[0]), now + _REMEMBERED_SECONDS
        self._recent[0].add(share)
        return share

    def checkRoom(self, share: Share) -> None:
        if not share.isExempt and share.rooms >= self.world.limits.maxRoomsPerAddress:
            raise self.log.refusal(share, "maxRoomsPerAddress", "tooManyRooms", "Your address has made too many rooms.")

    def takeRoute(self, share: Share) -> None:
        if share.isExempt:
            return
        limits, now = self.world.limits, self.world.clock.monotonic()
        if share.routesUntil > now + _ROUTE_BURST_SECONDS or share.routes >= max(1, limits.maxPendingRoutes // 4):
            limit = "maxRoutesPerSecond" if share.routesUntil > now + _ROUTE_BURST_SECONDS else "maxPendingRoutes"
            raise self.log.refusal(share, limit, "tooManyRequests", "Your address has made too many requests.")
        share.routesUntil = max(share.routesUntil, now) + 1 / limits.maxRoutesPerSecond
