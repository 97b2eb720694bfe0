"""The YAML section `cluster`, which makes a server one node of several."""

from typing import Annotated
from urllib.parse import urlsplit

import attrs
from msgspec import Meta

from .secrets import checkUrlPassword


@attrs.frozen(kw_only=True)
class ClusterOptions:
    redis: str | None = attrs.field(default=None, repr=False)
    """A redis://, rediss:// or unix:// URL. Left out, it must come from `serve --redis`. Redis Cluster and Sentinel are
    not supported."""
    publicUrl: str | None = None
    """The ws:// or wss:// URL at which clients reach this node and no other. `{port}` stands for the listener's port.
    Without it, that of the HTTP listener, so one on `0.0.0.0` needs it."""
    publicTcpUrl: str | None = None
    """The URL at which raw TCP clients reach this node. Without it they are sent to `publicUrl`, or without that too,
    to the TCP listener."""
    name: Annotated[str, Meta(pattern=r"^[\w-]{1,50}$")] = "reynard"
    """Keeps clusters apart that share a Redis."""
    lease: Annotated[float, Meta(ge=1, le=3600)] = 10
    """Seconds after which a silent node counts as gone. A node's heartbeat is a tenth of it."""
    requestTimeout: Annotated[float, Meta(ge=0.1, le=60)] = 3
    """Seconds that a node waits for Redis or for another node, before it answers `unavailable`."""
    spread: bool = False
    """Whether this node passes logins on to the least busy one, once it has a tenth and 50 more users. Set it on one
    node, in place of a load balancer."""

    def __attrs_post_init__(self) -> None:
        _checkUrl("redis", self.redis, ("redis", "rediss", "unix"), "redis://127.0.0.1:6379")
        checkUrlPassword("redis", self.redis)
        _checkUrl("publicUrl", self.publicUrl, ("ws", "wss"), "ws://203.0.113.7:8080/ws")
        _checkUrl("publicTcpUrl", self.publicTcpUrl, ("tcp", "tls"), "tcp://203.0.113.7:9340")

    @property
    def heartbeat(self) -> float:
        return self.lease / 10

    @property
    def ticketLifetime(self) -> float:
        return self.requestTimeout + self.lease / 2


def _checkUrl(key: str, url: str | None, schemes: tuple[str, ...], example: str) -> None:
    """The message quotes nothing, since the URL may hold a password."""
    if url is None:
        return
    try:
        parts = urlsplit(url.replace("{port}", "1"))
        place = parts.path if parts.scheme == "unix" else parts.hostname
        isValid = parts.scheme in schemes and bool(place) and parts.port != 0 and not any(map(str.isspace, url))
    except ValueError:
        isValid = False
    if not isValid:
        raise ValueError(f"expected a URL such as {example}, which begins with {' or '.join(schemes)}", (key,))
