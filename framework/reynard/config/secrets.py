"""Refuses empty secrets. One usually comes from a variable that was never filled in, and would switch a check off."""

import re

from ..loading.settings import KeyPath

EMPTY = "this secret is empty. Give it a value, or leave the key out"
EMPTY_IN_URL = "the password in this URL is empty. Give it a value, or leave it out"

_SECRET_NAME = re.compile(r"(password|passphrase|secret|token|key)s?$", re.IGNORECASE)
_EMPTY_PASSWORD = re.compile(r"\A[\w+.-]+://[^/:@]*:\s*@|\A[\w+.-]+://.*[?&]\w*password=\s*(&|\Z)")


def checkSecret(key: str, secret: str | None) -> None:
    if secret is not None and not secret.strip():
        raise ValueError(EMPTY, (key,))


def hasEmptyPassword(url: str) -> bool:
    return _EMPTY_PASSWORD.match(url) is not None


def checkUrlPassword(key: str, url: str | None) -> None:
    if url is not None and hasEmptyPassword(url):
        raise ValueError(EMPTY_IN_URL, (key,))


def isNamedAsSecret(path: KeyPath) -> bool:
    """Guesses from the key's name, which is all that is known of an extension's setting. A list's items share one."""
    return _SECRET_NAME.search(next((step for step in reversed(path) if isinstance(step, str)), "")) is not None


def isOptionalSecret(path: KeyPath) -> bool:
    """Whether it is a room's password or the metrics token. Without a value, these let everybody in."""
    isOfRoom = path[-3:-2] == ("rooms",) and path[-1] == "password" and "settings" not in path[:-2]
    return isOfRoom or path == ("metrics", "token")
