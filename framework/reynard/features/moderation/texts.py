"""The texts inside plain data that a client has sent."""

from collections.abc import Callable
from typing import Any


def holdsText(value: Any) -> bool:
    """Keys do not count, since no data can do without them."""
    if isinstance(value, dict | list):
        return any(map(holdsText, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(value)


def mapTexts(value: Any, change: Callable[[str], str], checkKey: Callable[[str], None]) -> Any:
    """What has not changed stays the same object, since one from a 2X client carries its exact types."""
    if isinstance(value, str):
        return value if (text := change(value)) == value else text
    if not isinstance(value, dict | list):
        return value
    for key in value if isinstance(value, dict) else ():
        checkKey(key)
    before = list(value.values()) if isinstance(value, dict) else value
    after = [mapTexts(item, change, checkKey) for item in before]
    if all(new is old for new, old in zip(after, before, strict=True)):
        return value
    return dict(zip(value, after, strict=True)) if isinstance(value, dict) else after
