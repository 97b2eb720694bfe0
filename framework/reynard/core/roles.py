"""What a user may do, and what their key tells about them."""

from typing import Literal, get_args

Role = Literal["guest", "user", "moderator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)

ACCOUNT_PREFIX = "a"
"""Not every account's key has it: a guest who registers keeps theirs."""
BOT_PREFIX = "b"


def isBotKey(key: str) -> bool:
    return key.startswith(BOT_PREFIX)
