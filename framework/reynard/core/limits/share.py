"""What the clients at one address are using."""

from collections import deque
from collections.abc import Callable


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
        self.users: dict[object, Callable[[], bool]] = {}
        """Away ones too, each with a function that logs them out if they can be spared, and says whether it has."""
        self.rooms = self.routes = self.buffered = self.pending = 0
        self.workUntil = self.routesUntil = 0.0
        """The times at which what it has used will have been earned back."""
        self.waiting: deque[Callable[[], object]] | None = None
