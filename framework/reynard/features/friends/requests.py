from typing import Any

from ...core.requests import Request


class GetFriends(Request):
    pass


class AddFriend(Request):
    name: str


class AnswerFriendRequest(Request):
    name: str
    accept: bool


class RemoveFriend(Request):
    name: str


class LocateFriend(Request):
    name: str | int


class SetBlocked(Request):
    name: str
    isBlocked: bool = True


class SetFriendVariables(Request):
    variables: dict[str, Any]
