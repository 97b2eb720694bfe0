"""The YAML sections `log`, `metrics` and `admin`."""

from typing import Annotated, Literal

import attrs
from msgspec import Meta

from ..core.limits.addresses import Networks
from ..core.limits.options import Seconds
from ..features.accounts.repository import DEFAULT_REALM
from ..interfaces import OptionalSection
from .secrets import checkSecret


@attrs.frozen(kw_only=True)
class LogOptions:
    format: Literal["text", "json"] = "text"
    """With `json`, each entry is one line with `time`, `level`, `logger` and `message`, and where they apply `zone`,
    `room` and `traceback`."""
    level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe kind of entry that is logged."""


@attrs.frozen(kw_only=True)
class _AddressAllowList:
    allow: list[str] | None = None
    """The addresses and networks that are let in, directly or through a trusted proxy."""
    networks: Networks = attrs.field(
        init=False, eq=False, default=attrs.Factory(lambda self: Networks(self.allow or (), "allow"), True)
    )


@attrs.frozen(kw_only=True)
class MetricsOptions(_AddressAllowList):
    token: str | None = attrs.field(default=None, repr=False)
    """Lets in requests with `Authorization: Bearer TOKEN`. At least 16 characters."""

    def __attrs_post_init__(self) -> None:
        checkSecret("token", self.token)
        if self.token is not None and not (len(self.token) >= 16 and self.token.isascii() and self.token.isprintable()):
            raise ValueError("token must have at least 16 characters, all of them printable ASCII")


@attrs.frozen(kw_only=True)
class AdminOptions(_AddressAllowList, OptionalSection):
    realm: Annotated[str, Meta(min_length=1, max_length=100)] = DEFAULT_REALM
    """Whose accounts log in. Zones of the same realm share them, with their names and passwords."""
    sessionLifetime: Seconds = 12 * 3600
    """Seconds from a login to its end."""
