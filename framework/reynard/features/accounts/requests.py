from typing import Any, Literal

from ...core.requests import Request


class RegisterGuest(Request):
    """Makes an account of the guest, who keeps their key, name, seats and connection. Gives `user` and `token`.

    Refused with `notAllowed` wherever `register` is, and in a zone with a `loginRequest` handler.
    """

    password: str
    holdsSecrets = True


class ChangePassword(Request):
    """Changes the account's password, and revokes all of its tokens. The answer has a new `token`.

    Refused with `notRegistered` for a guest, `wrongPassword`, `badPassword` or `tooManyAttempts`.
    """

    password: str
    newPassword: str
    holdsSecrets = True


class RevokeToken(Request):
    """Makes a login token useless. The answer is null. A guest is refused with `notRegistered`."""

    token: str | None = None
    """Without it, all of the account's tokens are revoked."""
    holdsSecrets = True


class SetRole(Request):
    """Sets an account's role. The answer is null, and `roleChanged` goes to that user and those who share a room.

    Only an admin may ask, and an admin's role cannot be changed. Refused with `notAllowed` or `noSuchUser`.
    """

    name: str
    role: Literal["user", "moderator", "admin"]


class Finger(Request):
    """Looks a user up. The answer has `name`, `key`, `role`, `createdAt` and `profile`.

    Only its owner sees the private fields of a profile. An unknown name is refused with `noSuchUser`.
    """

    name: str | None = None
    """The default is oneself."""


class SetProfile(Request):
    """Sets fields of one's own profile. The answer is the profile.

    Refused with `notRegistered` for a guest, `notAllowed` for a field that is `readOnly` or not in the YAML, and
    `tooLarge` past the limits of variables.
    """

    profile: dict[str, Any]
    """The fields to set. Null deletes one."""


class GetRouteToken(Request):
    """Gets a token for the HTTP routes that need a login. The answer has `zone` and `token`.

    It also works in a zone without `accounts`.
    """
