"""What a user may do, and whether their key is an account's."""

from typing import Literal, get_args

Role = Literal["guest", "user", "moderator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

ACCOUNT_PREFIX = "a"
BOT_PREFIX = "b"


def isAccountKey(key: str) -> bool:
    return key.startswith(ACCOUNT_PREFIX)


def isBotKey(key: str) -> bool:
    return key.startswith(BOT_PREFIX)
