"""Tokens with which a live session calls its zone's HTTP routes. They work with accounts off too."""

import hmac
from base64 import urlsafe_b64encode

import msgspec

from ...core import events
from ...core.model import Session, User
from ...core.roles import Role
from ..feature import Feature, FeatureZone, answers
from ..nodes import remote
from . import requests
from .repository import badToken

PREFIX = "rs."


class Caller(msgspec.Struct, frozen=True):
    """Who has called a route. They need not be online."""

    key: str
    """Their `user.key`."""
    name: str
    """Their name. With a `guestToken`, the one that the guest had when it was made. Another may have it now."""
    role: Role
    """`guest`, `user`, `moderator` or `admin`."""


class RouteTokens(Feature[None]):
    """A token names its node, which keeps it only in memory, until the session ends or moves."""

    name = "routeTokens"

    def __init__(self, zone: FeatureZone, options: None) -> None:
        super().__init__(zone, options)
        self._issued: dict[str, tuple[Session, str]] = {}
        """By the user's key."""

    @answers(requests.GetRouteToken)
    def _getRouteToken(self, user: User, request: requests.GetRouteToken) -> dict[str, str]:
        if self._tokenOf(user) is None:
            secret = urlsafe_b64encode(self.world.entropy(24)).decode()
            self._issued[user.key] = user.session, f"{PREFIX}{user.id}.{secret}.{self.zone.otherNodes.id}"
        return {"zone": self.zone.name, "token": self._issued[user.key][1]}

    def _tokenOf(self, user: User) -> str | None:
        session, token = self._issued.get(user.key, (None, None))
        return token if session is user.session else None

    def handleEvent(self, event: events.Event) -> None:
        if isinstance(event, events.UserLost | events.LogOut):
            self._issued.pop(event.user.key, None)

    async def callerOf(self, token: str) -> Caller:
        nodes, parts = self.zone.otherNodes, token.split(".", 3)
        if len(parts) < 4 or not (token.isascii() and parts[1].isdecimal() and len(parts[1]) < 19):
            raise badToken()
        if parts[3] != nodes.id and not (nodes.id and parts[3]):
            raise badToken()
        caller: Caller = await nodes.ask(parts[3], self._check, int(parts[1]), token)
        return caller

    @remote("RouteTokens.check")
    def _check(self, userId: int, token: str) -> Caller:
        user = self.zone.public.findUser(userId)
        if user is None or not hmac.compare_digest(self._tokenOf(user) or "", token):
            raise badToken()
        return Caller(user.key, user.name, user.role)
