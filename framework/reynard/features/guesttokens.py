"""Tokens by which a guest comes back as the same user key. They are signed, so the server stores none."""

import hmac
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import NamedTuple

from ..core.model import User
from ..core.world import World
from ..interfaces import IStore
from ..store.keyvalue import Transaction
from .feature import recordsIn

_TOKEN = re.compile(r"(gt\.(g[\w-]{16})\.([\w-]{1,6000}))\.([\w-]{32})", re.ASCII)


class Guest(NamedTuple):
    key: str
    name: str
    """The one that they had when the token was made."""


class GuestTokens:
    def __init__(self, zoneName: str) -> None:
        self._zoneName = zoneName

    async def load(self, store: IStore, world: World) -> None:
        """The first node to start makes the secret, for all nodes and zones."""

        async def findOrMake(transaction: Transaction) -> bytes:
            if (secret := await transaction.get("secret", type=bytes)) is None:
                transaction.put("secret", secret := world.lastingSecret(32))
            return secret

        secret = await recordsIn(store, ":guests").transaction(findOrMake)
        self._signingKey = hmac.digest(secret, self._zoneName.encode(), "sha256")

    def issue(self, user: User) -> str:
        body = f"gt.{user.key}.{urlsafe_b64encode(user.name.encode()).decode().rstrip('=')}"
        return f"{body}.{self._sign(body)}"

    def read(self, token: str) -> Guest | None:
        """None unless this zone has issued it."""
        match = _TOKEN.fullmatch(token)
        if match is None or not hmac.compare_digest(match[4], self._sign(match[1])):
            return None
        return Guest(match[2], urlsafe_b64decode(match[3] + "==").decode())

    def _sign(self, body: str) -> str:
        return urlsafe_b64encode(hmac.digest(self._signingKey, body.encode(), "sha256")[:24]).decode()
