"""What the clients at each address are using, so that one address gets a share of the server and never all of it."""

import logging
from collections import Counter, deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from ..refusal import Refusal
from .addresses import networkOf
from .buffers import Buffers
from .logthrottle import LogThrottle

if TYPE_CHECKING:
    from ..user import User
    from ..world import World

log = logging.getLogger("reynard.network")

_REMEMBERED_SECONDS = 60
_ROUTE_BURST_SECONDS = 10


def isExempt(network: str) -> bool:
    """Loopback and Unix sockets: a load test, or a local proxy that speaks for everybody."""
    return network in ("", "::/64") or network.startswith("127.")


class Share:
    """That of one IPv4 address or IPv6 /64. All that are exempt have one between them."""

    __slots__ = (
        "__weakref__",
        "buffered",
        "isExempt",
        "network",
        "pending",
        "rooms",
        "routes",
        "routesUntil",
        "users",
        "waiting",
        "workUntil",
    )

    def __init__(self, network: str) -> None:
        self.network, self.isExempt = network, not network
        self.users: dict[User, Callable[[User], None]] = {}
        """Away ones too, each with what logs them out."""
        self.rooms = self.routes = self.buffered = self.pending = 0
        self.workUntil = self.routesUntil = 0.0
        """The times at which what it has used will have been earned back."""
        self.waiting: deque[Callable[[], object]] | None = None


class Shares:
    def __init__(self, world: "World") -> None:
        self.world = world
        self.refusals: Counter[str] = Counter()
        """By reason."""
        self.buffers = Buffers(self)
        self.exempt = Share("")
        self.waiting: deque[Share] = deque()
        """Those that have work waiting for its turn."""
        self.restUntil = 0.0
        self.isMetered = True
        self.charged = 0.0
        """Seconds of work, for all clients together."""
        self.unflushed: Callable[[], int] = lambda: 0
        """How many connections have something to send at the end of this turn of the loop."""
        self._byNetwork: WeakValueDictionary[str, Share] = WeakValueDictionary()
        # These keep a share for a while after its last client, so that reconnecting resets nothing.
        self._recent: tuple[set[Share], set[Share]] = set(), set()
        self._rotateAt = 0.0
        self._logThrottle = LogThrottle(world.clock.monotonic)

    def of(self, address: str) -> Share:
        if isExempt(network := networkOf(address)):
            return self.exempt
        share = self._byNetwork.get(network) or self._byNetwork.setdefault(network, Share(network))
        if (now := self.world.clock.monotonic()) > self._rotateAt:
            self._recent, self._rotateAt = (set(), self._recent[0]), now + _REMEMBERED_SECONDS
        self._recent[0].add(share)
        return share

    def note(self, reason: str, text: str, *args: Any) -> None:
        self.refusals[reason] += 1
        if self._logThrottle.isDue(reason):
            log.warning(f"{text} (%d so far)", *args, self.refusals[reason])

    def refusal(self, share: Share, limit: str, code: str, message: str) -> Refusal:
        self.note(limit, "A request was refused, since %s is at %s", share.network or "the server", limit)
        return Refusal(code, message)

    def checkRoom(self, share: Share) -> None:
        if not share.isExempt and share.rooms >= self.world.limits.maxRoomsPerAddress:
            raise self.refusal(share, "maxRoomsPerAddress", "tooManyRooms", "Your address has made too many rooms.")

    def takeRoute(self, share: Share) -> None:
        if share.isExempt:
            return
        limits, now = self.world.limits, self.world.clock.monotonic()
        if share.routesUntil > now + _ROUTE_BURST_SECONDS or share.routes >= max(1, limits.maxPendingRoutes // 4):
            limit = "maxRoutesPerSecond" if share.routesUntil > now + _ROUTE_BURST_SECONDS else "maxPendingRoutes"
            raise self.refusal(share, limit, "tooManyRequests", "Your address has made too many requests.")
        share.routesUntil = max(share.routesUntil, now) + 1 / limits.maxRoutesPerSecond
