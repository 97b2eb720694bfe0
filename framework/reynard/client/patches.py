"""Applies the protocol's patches: `add`, `remove` and `replace` of RFC 6902, at RFC 6901 pointers."""

from collections.abc import Iterable, Mapping
from typing import Any


def applyPatch(document: Any, operations: Iterable[Mapping[str, Any]]) -> Any:
    """Gives the new document, which shares its untouched parts with the old. Neither argument is changed.

    Raises `ValueError` for an operation that does not fit.
    """
    # The holder gives the root a parent, so that it needs no case of its own.
    holder = [document]
    copies: dict[int, Any] = {}
    for operation in operations:
        _checkShape(operation)
        parent: Any = holder
        key: int | str = 0
        for step in splitPointer(operation["path"]):
            child = parent[_existing(parent, key)]
            if not isinstance(child, dict | list):
                raise ValueError(f"{operation['path']} leads into a plain value.")
            if id(child) not in copies:
                parent[key] = child = child.copy()
                copies[id(child)] = child
            parent, key = child, _key(child, step)
        if parent is holder:
            holder[0] = operation.get("value")
        else:
            _change(parent, key, operation)
    return holder[0]


def _checkShape(operation: object) -> None:
    match operation:
        case {"op": "add" | "replace", "path": str(), "value": _} | {"op": "remove", "path": str()}:
            return
    raise ValueError(f"Expected add or replace with a path and a value, or remove with a path: {operation!r:.200}")


def splitPointer(pointer: str) -> list[str]:
    if pointer and not pointer.startswith("/"):
        raise ValueError(f'A path starts with a slash, as in "/{pointer}".')
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def _key(container: Any, step: str) -> int | str:
    if isinstance(container, dict):
        return step
    if step == "-":
        return len(container)
    if not (step.isascii() and step.isdigit()) or int(step) > len(container):
        raise ValueError(f"The list has no place {step!r}.")
    return int(step)


def _existing(container: Any, key: int | str) -> int | str:
    if key not in (container if isinstance(container, dict) else range(len(container))):
        raise ValueError(f"There is nothing at {key!r}.")
    return key


def _change(container: Any, key: int | str, operation: Mapping[str, Any]) -> None:
    match operation["op"]:
        case "add" if isinstance(key, int):
            container.insert(key, operation["value"])
        case "add":
            container[key] = operation["value"]
        case "replace":
            container[_existing(container, key)] = operation["value"]
        case "remove":
            del container[_existing(container, key)]
