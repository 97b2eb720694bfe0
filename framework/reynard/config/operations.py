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
    level: Literal["debug", "info", "warning", "error"] = "info"


@attrs.frozen(kw_only=True)
class _AddressAllowList:
    allow: list[str] | None = None
    networks: Networks = attrs.field(
        init=False, eq=False, default=attrs.Factory(lambda self: Networks(self.allow or (), "allow"), True)
    )


@attrs.frozen(kw_only=True)
class MetricsOptions(_AddressAllowList):
    token: str | None = attrs.field(default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        checkSecret("token", self.token)
        if self.token is not None and not (len(self.token) >= 16 and self.token.isascii() and self.token.isprintable()):
            raise ValueError("token must have at least 16 characters, all of them printable ASCII")


@attrs.frozen(kw_only=True)
class AdminOptions(_AddressAllowList, OptionalSection):
    realm: Annotated[str, Meta(min_length=1, max_length=100)] = DEFAULT_REALM
    sessionLifetime: Seconds = 12 * 3600
