"""Who may connect: counts of sockets and of clients, in all and by address, and the origins of pages."""

import logging
from collections import Counter
from collections.abc import Callable
from typing import Protocol

from ..core.limits.addresses import networkOf
from ..core.limits.logthrottle import LogThrottle
from ..core.limits.origins import isAllowedOrigin
from ..core.limits.share import isExempt
from ..core.refusal import Refusal
from ..core.world import World
from .proxies import ProxyOptions

log = logging.getLogger("reynard.network")

# For pages, probes and the admin, when the clients are at their limit.
_SPARE_SOCKETS = 32
# For the store, web files and extensions, when the sockets are at theirs.
_SPARE_FILES = 100


class AccessRules(Protocol):
    @property
    def origins(self) -> list[str] | None: ...

    @property
    def proxies(self) -> ProxyOptions: ...


class ConnectionCount:
    def __init__(self) -> None:
        self.total = 0
        self.byNetwork: Counter[str] = Counter()

    def add(self, network: str) -> None:
        self.total += 1
        self.byNetwork[network] += 1

    def remove(self, network: str) -> None:
        self.total -= 1
        self.byNetwork[network] -= 1
        if not self.byNetwork[network]:
            del self.byNetwork[network]

    def isAtLimit(self, network: str, limit: int) -> bool:
        return not isExempt(network) and self.byNetwork[network] >= limit


class Admission:
    def __init__(self, world: World, rules: Callable[[], AccessRules], maxFiles: int) -> None:
        self.rules = rules
        self.sockets, self.clients = ConnectionCount(), ConnectionCount()
        self.refusals = world.shares.log.counts
        self._world = world
        self._logThrottle = LogThrottle(world.clock.monotonic)
        self._maxSockets = maxFiles - min(_SPARE_FILES, maxFiles // 2)
        self._maxClients = self._maxSockets - min(_SPARE_SOCKETS, self._maxSockets // 4)
        self._noFiles = (
            f"the process is near its limit of {maxFiles} open files. Raise that with `ulimit -n` or LimitNOFILE"
        )

    def refuse(self, reason: str, cause: str) -> None:
        self.refusals[reason] += 1
        if self._logThrottle.isDue(reason):
            log.warning("A connection was refused (%d so far), since %s", self.refusals[reason], cause)

    def admitsSocket(self, network: str) -> bool:
        """A client that polls has two sockets, so there may be twice as many of them."""
        limits = self._world.limits
        if self.sockets.total >= self._maxSockets:
            self.refuse("files", self._noFiles)
        elif self.sockets.total >= 2 * limits.maxConnections + _SPARE_SOCKETS:
            self.refuse("maxConnections", "there are too many sockets for maxConnections")
        elif self.sockets.isAtLimit(
            network, min(2 * limits.maxConnectionsPerAddress + _SPARE_SOCKETS, self._maxSockets // 2)
        ):
            self.refuse("maxConnectionsPerAddress", f"{network} has too many sockets for maxConnectionsPerAddress")
        else:
            return True
        return False

    def checkClient(self, address: str) -> None:
        limits = self._world.limits
        if self.clients.total >= self._maxClients:
            self.refuse("files", self._noFiles)
        elif self.clients.total >= limits.maxConnections:
            self.refuse("maxConnections", "the server is at maxConnections")
        elif self.clients.isAtLimit(
            network := networkOf(address), min(limits.maxConnectionsPerAddress, self._maxClients // 2)
        ):
            self.refuse("maxConnectionsPerAddress", f"{network} is at maxConnectionsPerAddress")
            raise Refusal("tooManyConnections", "There are too many connections from your address.")
        else:
            return
        raise Refusal("serverFull", "The server is full.")

    def checkOrigin(self, origin: str | None, host: str | None) -> None:
        """Only browsers name an origin, and a page cannot choose its own."""
        allowed = self.rules().origins
        if allowed is not None and origin is not None and not isAllowedOrigin(origin, host, allowed):
            self.refuse("origins", f"the page's origin {origin[:100]!r} is not under origins")
            raise Refusal("notAllowed", "Pages of that site may not connect to this server.")
