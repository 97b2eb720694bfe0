"""Resume tokens.

A token is a handle, a serial number, and that number signed with the session's secret. The server keeps the secret and
only a digest of the handle, so neither a spent token nor a copy of the store is enough to make a valid one. New
tokens need not be saved: after a restart, any later serial with the right signature is accepted.
"""

import hashlib
import hmac
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from typing import Self

import attrs

from .refusal import Refusal

_SHAPE = re.compile(r"[A-Za-z0-9_-]{48}")


def noSession() -> Refusal:
    return Refusal("noSession", "That session has ended. Log in again.")


@attrs.frozen
class Token:
    handle: bytes = attrs.field(repr=False)
    serial: int
    signature: bytes = attrs.field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not _SHAPE.fullmatch(text):
            raise noSession()
        raw = urlsafe_b64decode(text)
        return cls(raw[:16], int.from_bytes(raw[16:20]), raw[20:])

    @property
    def digest(self) -> bytes:
        return _digest(self.handle)


@attrs.define
class Ticket:
    """The server's record for checking one session's tokens."""

    digest: bytes
    secret: bytes = attrs.field(repr=False)
    confirmed: int = 0
    """The serial of the newest token that the client is known to have."""
    newest: int | None = None
    """The serial of the last one made. Unknown after a restart."""

    @classmethod
    def issue(cls, entropy: Callable[[int], bytes]) -> tuple[Self, str]:
        handle = entropy(16)
        ticket = cls(_digest(handle), entropy(16), newest=0)
        return ticket, ticket._encodeToken(handle, 0)

    def exchange(self, token: Token) -> str:
        """Gives the next token for a valid one."""
        isCurrent = token.serial in (self.confirmed, self.newest)
        isLater = self.newest is None and token.serial > self.confirmed
        if not ((isCurrent or isLater) and hmac.compare_digest(token.signature, self._sign(token.serial))):
            raise noSession()
        self.confirmed = token.serial
        self.newest = max(token.serial, self.newest or 0) + 1
        return self._encodeToken(token.handle, self.newest)

    def confirm(self) -> None:
        self.confirmed = self.newest or self.confirmed

    def _sign(self, serial: int) -> bytes:
        return hmac.digest(self.secret, serial.to_bytes(4), "sha256")[:16]

    def _encodeToken(self, handle: bytes, serial: int) -> str:
        return urlsafe_b64encode(handle + serial.to_bytes(4) + self._sign(serial)).decode()


def _digest(handle: bytes) -> bytes:
    return hashlib.sha256(handle).digest()[:16]
