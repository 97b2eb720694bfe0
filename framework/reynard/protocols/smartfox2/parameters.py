"""Reads the keys of a request, and refuses those that are missing or of the wrong type."""

from typing import Any

import msgspec

from ...core import requests
from ...core.data.values import plain
from ...core.refusal import Refusal
from ...core.roomoptions import DEFAULT_GROUP
from ..smartfox import Data, Variable

_REQUIRED: Any = object()
NO_MMO = "This server has no MMO rooms."


def read(parameters: Data, key: str, kind: Any, default: Any = _REQUIRED) -> Any:
    if (value := parameters.get(key)) is None:
        if default is _REQUIRED:
            raise Refusal("badRequest", f"The request needs the key {key}.")
        return default
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Refusal("badRequest", f"{error}, for the key {key}.") from None
    return value


def readVariables(parameters: Data, key: str) -> list[Variable]:
    """Each comes as its name, its kind, its value and its flags."""
    found = []
    for slots in read(parameters, key, list[list[Any]], []):
        if len(slots) < 3 or not isinstance(slots[0], str):
            raise Refusal("badRequest", "A variable needs a name, a kind and a value.")
        found.append((slots[0], plain(slots[2]), slots[3:4] == [True], slots[4:5] == [True]))
    return found


def readSettings(settings: Data, isGame: bool = False) -> tuple[requests.CreateRoom, list[Variable]]:
    if "maoi" in settings:
        raise Refusal("notAllowed", NO_MMO)
    isGame = isGame or read(settings, "ig", bool, False)
    request = requests.CreateRoom(
        read(settings, "n", str),
        maxUsers=read(settings, "mu", int, None),
        maxSpectators=read(settings, "ms", int, 0) if isGame else 0,
        isGame=isGame,
        password=read(settings, "p", str, "") or None,
        group=read(settings, "g", str, "") or DEFAULT_GROUP,
        extension=read(settings, "xn", str, "") or None,
    )
    return request, readVariables(settings, "rv")
