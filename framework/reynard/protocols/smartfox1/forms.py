"""The three forms of extension calls and messages: XML, JSON, and strings between separators."""

import string
from collections.abc import Callable
from functools import cache
from typing import Any, Literal
from xml.etree.ElementTree import Element

import msgspec

from ...core.data.values import checkInbound
from ...core.messages.notices import ExtensionMessage
from ...core.refusal import Refusal
from ..smartfox import Data, asObject
from .markup import cdata, integer
from .values import readObject, spell, writeObject

Form = Callable[[ExtensionMessage], bytes]
Call = tuple[Form, str, str, int, Any]
"""Its form, extension, command, room and arguments."""

_SEPARATORS = frozenset(string.punctuation) - {"-"}
_TO_FULL_WIDTH = 0xFEE0


class _JsonBody(msgspec.Struct):
    x: str
    c: str
    r: int | None = None
    p: Any = None


class _JsonCall(msgspec.Struct):
    t: Literal["xt"]
    b: _JsonBody


_decodeJson = msgspec.json.Decoder(_JsonCall).decode


def readXml(body: Element, levels: int) -> Call:
    members = readObject(body.text, levels + 1)
    ext, cmd = members.get("name"), members.get("cmd")
    if not (isinstance(ext, str) and isinstance(cmd, str)):
        raise Refusal("badRequest", "An extension call needs the strings name and cmd.")
    return writeXml, ext, cmd, integer(body.get("r", "-1")), members.get("param")


def readJson(message: bytes, levels: int) -> Call:
    try:
        body = _decodeJson(message).b
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal("badRequest", str(error)[:300]) from None
    except RecursionError:
        raise Refusal("badRequest", "The message is nested too deeply.") from None
    checkInbound(body.p, levels)
    return writeJson, body.x, body.c, body.r or -1, body.p


def readString(message: bytes) -> Call:
    """The first character is the separator."""
    try:
        text = message.decode()
    except UnicodeDecodeError:
        raise Refusal("badRequest", "The message is not UTF-8.") from None
    separator = text[0]
    fields = text.removesuffix(separator).split(separator)
    if len(fields) < 5 or fields[1] != "xt" or separator not in _SEPARATORS:
        raise Refusal("badRequest", "Expected XML, JSON, or %xt%EXTENSION%COMMAND%ROOM%.")
    return stringForm(separator), fields[2], fields[3], integer(fields[4]), fields[5:]


def _members(message: ExtensionMessage) -> Data:
    """The name comes first, and data that a user has chosen cannot replace it."""
    name = {"_cmd": message.name}
    return name | asObject(message.data) | name


def writeXml(message: ExtensionMessage) -> bytes:
    document = writeObject(_members(message))
    return f"<msg t='xt'><body action='xtRes' r='-1'>{cdata(document)}</body></msg>".encode()


def writeJson(message: ExtensionMessage) -> bytes:
    return msgspec.json.encode({"b": {"r": -1, "o": _members(message)}, "t": "xt"})


@cache
def stringForm(separator: str) -> Form:
    # The form has no escapes, so a look-alike stands in for the separator.
    proxy = chr(ord(separator) + _TO_FULL_WIDTH)

    def write(message: ExtensionMessage) -> bytes:
        data = message.data
        fields = ["", "xt", message.name.replace(separator, proxy), str(message.roomId or -1)]
        for value in data if isinstance(data, (list, tuple)) else asObject(data).values():
            fields.append(str(value) if type(value) is int else spell(value)[1].replace(separator, proxy))
        return (separator.join(fields) + separator).replace("\0", "\ufffd").encode()

    return write
