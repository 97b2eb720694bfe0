"""What a user may do, and whether their key is an account's."""

from typing import Literal, get_args

Role = Literal["guest", "user", "moderator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

ACCOUNT_PREFIX = "a"


def isAccountKey(key: str) -> bool:
    return key.startswith(ACCOUNT_PREFIX)
