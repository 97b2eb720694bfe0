from typing import Any

from ...core.requests import Request


class GetFriends(Request):
    """Reads one's lists. The answer has `friends`, `requests`, `blocked` and one's own `variables`.

    Each person in a list has `key` and `name`. A friend also has `isOnline` and `variables`.
    """


class AddFriend(Request):
    """Adds an account to one's friends or, with `needsPermission`, asks it. The answer is null.

    Refused with `notRegistered` for a guest, `noSuchUser`, `listFull`, `muted` or `flooding`.
    """

    name: str


class AnswerFriendRequest(Request):
    """Accepts or declines somebody's request to be friends. The answer is null.

    Refused with `notRegistered` for a guest, `noSuchRequest` or `listFull`.
    """

    name: str
    accept: bool


class RemoveFriend(Request):
    """Takes somebody off one's list, or withdraws a request to them. The answer is null.

    Refused with `notRegistered` for a guest, or `noSuchUser`.
    """

    name: str


class LocateFriend(Request):
    """Finds a friend. The answer is a list of the ids of their rooms.

    It is empty for anybody who does not show as an online friend. A guest is refused with `notRegistered`.
    """

    name: str | int
    """A name or a user's id."""


class SetBlocked(Request):
    """Blocks a user, or unblocks them. The answer is null.

    A block to or from a guest lasts while both are there. Refused with `noSuchUser` or `listFull`.
    """

    name: str
    isBlocked: bool = True


class SetFriendVariables(Request):
    """Sets stored values that those who list this account can see, also while it is offline. The answer is null.

    Refused with `notRegistered` for a guest, or `tooLarge`.
    """

    variables: dict[str, Any]
    """The values to set. Null deletes one."""
