"""Finds the names in an author's class that the server would overlook, or take for something else."""

import inspect
from collections.abc import Iterable
from typing import Any

from ..core.events import ROOM_EVENTS, ZONE_EVENTS

_HOOKS = {"start": 0, "stop": 0, "migrate": 1}
_ROOM_HOOKS = {**_HOOKS, "created": 0, "view": 1, "isAwaited": 1}
_OPTIONS = ("durable", "saveInterval", "patchRate", "storeName")
_SET_BY_SERVER = ("api", "state", "zone", "log")


def isBuiltIn(classOrMethod: object) -> bool:
    """Whether it is one of Reynard's base classes, or one of their methods."""
    return str(getattr(classOrMethod, "__module__", "")).startswith("reynard.extension.")


def ownMembers(cls: type) -> dict[str, Any]:
    """The public members that the author has written."""
    bases = [base for base in reversed(cls.__mro__) if not isBuiltIn(base)]
    return {name: member for base in bases for name, member in vars(base).items() if not name.startswith("_")}


def checkExtensionMember(cls: type, name: str, isForRooms: bool) -> None:
    members, hooks = ownMembers(cls), _ROOM_HOOKS if isForRooms else _HOOKS
    if not inspect.isfunction(member := members[name]):
        if name not in _OPTIONS and not name.isupper():
            _checkSpelling(name, _OPTIONS, members)
        return
    isCommand = any(hasattr(vars(base).get(name), "reynardCommands") for base in cls.__mro__)
    advice = f'Give the command another method name, under @command("{name}")' if isCommand else "Rename the method"
    if name in (*_OPTIONS, "web") or (name == "packed" and isForRooms):
        raise TypeError(f"{name} is a class attribute that the server reads. {advice}")
    if name in hooks and isCommand:
        raise TypeError(f"{name} is a hook. {advice}")
    if name in hooks:
        arguments = "one argument" if hooks[name] else "no arguments"
        complaint = f"{name} is a hook, which the server calls with {arguments}. If you meant another, rename it"
        checkArity(member, 1 + hooks[name], complaint)
    if isCommand or hasattr(member, "reynardRoutes") or hasattr(member, "reynardEvent"):
        return
    if name in _SET_BY_SERVER or (name == "room" and isForRooms):
        raise TypeError(f"the server sets self.{name}, which would hide this method. {advice}")
    _checkSpelling(name, [*hooks, *(ROOM_EVENTS if isForRooms else ZONE_EVENTS)], members)


def checkBot(cls: type) -> None:
    members = ownMembers(cls)
    for name in members:
        _checkSpelling(name, ("onView", "onMessage"), members)


def _checkSpelling(name: str, known: Iterable[str], members: dict[str, Any]) -> None:
    """A near miss is allowed if the class has the right spelling too, since it is then no mistake."""
    spellings = {each.lower(): each for each in known if each not in members}
    if meant := spellings.get(name.replace("_", "").lower()):
        raise TypeError(f"the server does not look for {name}. Did you mean {meant}?")


def checkArity(function: Any, count: int, complaint: str) -> None:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        raise TypeError(complaint) from None
