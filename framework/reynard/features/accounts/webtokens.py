"""Logins by a JSON Web Token that the game's own website has signed."""

import math
from collections.abc import Callable
from typing import Any, Literal

import attrs
from zope.interface import implementer

from ...core.refusal import Refusal
from ...core.roles import ROLES
from ...interfaces import IAuthenticator, Identity

_MIN_SECRET_BYTES = 32
_LEEWAY_SECONDS = 30


@attrs.frozen(kw_only=True)
class JwtOptions:
    key: str = attrs.field(repr=False)
    """A secret of at least 32 bytes, or a public key in PEM."""
    algorithm: Literal["HS256", "HS384", "HS512", "RS256", "ES256", "EdDSA"] = "HS256"
    """The one algorithm that is accepted."""
    issuer: str | None = None
    """What a token's `iss` must be."""
    audience: str | None = None
    """What a token's `aud` must be. A token that has one needs this."""
    nameClaim: str = "name"
    """The claim that holds the name."""
    roleClaim: str | None = None
    """The claim that holds the role. With it, each login sets the role, to `user` if the claim is missing."""

    def __attrs_post_init__(self) -> None:
        import jwt

        if not self.key.strip():
            raise ValueError("key is empty, so anybody could sign a token")
        if self.algorithm.startswith("HS") and len(self.key.encode()) < _MIN_SECRET_BYTES:
            raise ValueError(f"key must be a secret of at least {_MIN_SECRET_BYTES} bytes")
        try:
            prepared = jwt.get_algorithm_by_name(self.algorithm).prepare_key(self.key)
        except (jwt.PyJWTError, ValueError, TypeError):
            prepared = None
        if prepared is None or hasattr(prepared, "sign"):
            raise ValueError("key does not suit the algorithm: HS takes a secret, and the others a public key in PEM")


@implementer(IAuthenticator)
@attrs.frozen
class JwtAuthenticator:
    _options: JwtOptions
    _now: Callable[[], float]

    def authenticate(self, nick: str, password: str | None, token: str | None) -> Identity | None:
        import jwt

        if token is None or token.count(".") != 2:
            return None
        options = self._options
        try:
            claims = jwt.decode(
                token,
                options.key,
                algorithms=[options.algorithm],
                issuer=options.issuer,
                audience=options.audience,
                # These are checked below: the times on the server's own clock, and `sub` because it may be a number.
                options={
                    "require": ["exp", "sub"],
                    "verify_exp": False,
                    "verify_nbf": False,
                    "verify_iat": False,
                    "verify_sub": False,
                },
            )
        except jwt.PyJWTError as error:
            raise _refuse(type(error).__name__) from None
        start, end = claims.get("nbf", 0), claims["exp"]
        if not (_isTime(start) and _isTime(end) and start - _LEEWAY_SECONDS <= self._now() < end + _LEEWAY_SECONDS):
            raise _refuse("it has expired, or is not valid yet")
        name, role = claims.get(options.nameClaim), claims.get(options.roleClaim, "user") if options.roleClaim else None
        subject = _subjectOf(claims["sub"])
        if not (isinstance(name, str) and subject) or (options.roleClaim and role not in ROLES[1:]):
            raise _refuse("its sub, its name or its role is missing or wrong")
        return Identity(subject, name, role)


def _subjectOf(claim: Any) -> str | None:
    """7, 7.0 and "7" are one account. A float past 2**53 may have been rounded to somebody else's id."""
    if type(claim) is int or (type(claim) is float and claim.is_integer() and abs(claim) < 2**53):
        return str(int(claim))
    return claim if isinstance(claim, str) else None


def _isTime(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _refuse(cause: str) -> Refusal:
    return Refusal("badToken", f"That token is not valid ({cause}).")
