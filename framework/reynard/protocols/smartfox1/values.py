"""Typed values: those of variables, and the nested documents called `dataObj`."""

import base64
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import Element

import msgspec

from ...core.refusal import Refusal
from .markup import attribute, cdata, escape, escapeAttribute, parse

_SPELLINGS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def readScalar(element: Element) -> Any:
    kind, text = element.get("t", "s"), element.text or ""
    if kind == "s":
        return text
    if kind == "n":
        return _readNumber(text)
    if kind == "b":
        return text.strip() == "1"
    if kind == "x":
        return None
    raise Refusal("badRequest", f"There is no type {kind[:30]!r}.")


def _readNumber(text: str) -> int | float | None:
    """Flash has one kind of number, so a whole one is an int. What JSON cannot carry becomes None."""
    if re.fullmatch(r"-?[0-9]{1,19}", text) and int(text) >= -(2**63):
        return int(text)
    try:
        number = float(text)
    except ValueError:
        raise Refusal("badRequest", f"Expected a number, not {text[:30]!r}.") from None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def readObject(document: str | None, levels: int) -> dict[str, Any]:
    root = parse((document or "").strip().encode())
    if root.tag != "dataObj":
        raise Refusal("badRequest", "Expected a <dataObj>.")
    return _readMembers(root, levels)


def _readMembers(parent: Element, levels: int) -> dict[str, Any]:
    if not levels:
        raise Refusal("badRequest", "The message is nested too deeply.")
    members: dict[str, Any] = {}
    for element in parent:
        if element.tag == "var":
            members[attribute(element, "n")] = readScalar(element)
        elif element.tag == "obj":
            inner = _readMembers(element, levels - 1)
            # Clients also mark objects as arrays.
            indexes = [str(index) for index in range(len(inner))]
            isList = element.get("t") == "a" and inner.keys() == set(indexes)
            members[attribute(element, "o")] = [inner[index] for index in indexes] if isList else inner
    return members


def spell(value: Any) -> tuple[str, str]:
    """A value's type and its text. What has no type here becomes a string: JSON, or base64 for bytes."""
    if isinstance(value, str):
        return "s", value
    if isinstance(value, bool):
        return "b", "1" if value else "0"
    if isinstance(value, int | float):
        return "n", _SPELLINGS.get(text := repr(value), text)
    if value is None:
        return "x", ""
    isBytes = isinstance(value, bytes | bytearray)
    return "s", (base64.b64encode(value) if isBytes else msgspec.json.encode(value)).decode()


def writeObject(members: Mapping[str, Any]) -> str:
    return f"<dataObj>{_writeMembers(members.items())}</dataObj>"


def _writeMembers(members: Iterable[tuple[Any, Any]]) -> str:
    parts = []
    for key, value in members:
        name = escapeAttribute(str(key))
        if isinstance(value, dict):
            parts.append(f"<obj t='o' o='{name}'>{_writeMembers(value.items())}</obj>")
        elif isinstance(value, list | tuple):
            parts.append(f"<obj t='a' o='{name}'>{_writeMembers(enumerate(value))}</obj>")
        elif value is None:
            parts.append(f"<var n='{name}' t='x' />")
        else:
            kind, text = spell(value)
            parts.append(f"<var n='{name}' t='{kind}'>{escape(text)}</var>")
    return "".join(parts)


def writeVariables(variables: Mapping[str, Any]) -> str:
    spelt = ((escapeAttribute(name), *spell(value)) for name, value in variables.items())
    inner = "".join(f"<var n='{name}' t='{kind}'>{cdata(text)}</var>" for name, kind, text in spelt)
    return f"<vars>{inner}</vars>" if inner else "<vars />"
