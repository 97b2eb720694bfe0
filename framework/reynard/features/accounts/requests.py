from typing import Any, Literal

from ...core.requests import Request


class ChangePassword(Request):
    password: str
    newPassword: str
    holdsSecrets = True


class RevokeToken(Request):
    token: str | None = None
    holdsSecrets = True


class SetRole(Request):
    name: str
    role: Literal["user", "moderator", "admin"]


class Finger(Request):
    name: str | None = None


class SetProfile(Request):
    profile: dict[str, Any]


class GetRouteToken(Request):
    pass
