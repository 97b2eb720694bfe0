"""The origins of web pages, as settings list them."""

import re
from collections.abc import Sequence

_ORIGIN = re.compile(r"\*|https?://(\*\.)?([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:([0-9]+|\*))?/?")
_USUAL_PORT = re.compile(r"\A(http://.*):80\Z|\A(https://.*):443\Z")


def checkOrigins(origins: Sequence[str], key: str) -> None:
    for index, origin in enumerate(origins):
        if not _ORIGIN.fullmatch(origin):
            raise ValueError(f"{origin!r} is neither * nor an origin such as https://example.com", (key, index))


def isAllowedOrigin(origin: str, ownHost: str | None, allowed: Sequence[str]) -> bool:
    origin = origin.lower()
    isOwn = ownHost is not None and origin.partition("://")[2] == ownHost.lower()
    return isOwn or any(each == "*" or re.fullmatch(_patternOf(each), origin) for each in allowed)


def _patternOf(allowed: str) -> str:
    """Browsers write an origin in lower case, without a slash or the scheme's usual port."""
    pattern = re.escape(_USUAL_PORT.sub(r"\1\2", allowed.lower().removesuffix("/")))
    return pattern.replace(r":\*", r"(:\d+)?").replace(r"\*", "[a-z0-9.-]+")
