"""Reads XML without DTDs, and writes text so that it stays text."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...core.refusal import Refusal

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))
# XML cannot hold these at all, and the first would end the frame.
_LEGAL = dict.fromkeys((*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF), "\ufffd")
_ESCAPED = _LEGAL | {ord(character): entity for character, entity in _ENTITIES.items()}
# In an attribute, a parser would turn these into spaces.
_ESCAPED_IN_ATTRIBUTE = _ESCAPED | {code: f"&#{code};" for code in b"\t\n\r"}
_INTEGER = re.compile(r"\s*-?[0-9]{1,18}\s*", re.A)
_PIECE = re.compile(rb"""(<!\[CDATA\[.*?(?:\]\]>|\Z))|<!--.*?(?:--|\Z)|<(?:[^>'"]|'[^']*'|"[^"]*")*+|([^<]+)""", re.S)


def escape(text: str) -> str:
    return text.translate(_ESCAPED)


def escapeAttribute(text: str) -> str:
    return text.translate(_ESCAPED_IN_ATTRIBUTE)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], text)


def cdata(text: str) -> str:
    return f"<![CDATA[{text.translate(_LEGAL).replace(']]>', ']]]]><![CDATA[>')}]]>"


def parse(document: bytes) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    # Entities can be declared nowhere else.
    parser.StartDoctypeDeclHandler = _refuseDtd
    try:
        parser.Parse(_PIECE.sub(_keepReturns, document) if b"\r" in document else document, True)
    except expat.ExpatError as error:
        raise Refusal("badRequest", f"The XML is malformed: {error}.") from None
    return builder.close()


def _refuseDtd(*declaration: object) -> None:
    raise Refusal("badRequest", "A message cannot have a DTD.")


def _keepReturns(piece: re.Match[bytes]) -> bytes:
    """Flash ends a line with a carriage return, which an XML parser would turn into a line feed."""
    if piece[1]:
        return piece[1].replace(b"\r", b"]]>&#13;<![CDATA[")
    # White space may be outside the root, where no reference is allowed.
    isInside = piece.string.startswith((b"</", b"<![CDATA["), piece.end())
    isText = piece[2] and (isInside or piece[2].removeprefix(b">").strip())
    return piece[0].replace(b"\r", b"&#13;") if isText else piece[0]


def child(parent: Element, tag: str) -> Element:
    if (found := parent.find(tag)) is None:
        raise Refusal("badRequest", f"<{parent.tag}> needs a <{tag}>.")
    return found


def attribute(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise Refusal("badRequest", f"<{element.tag}> needs the attribute {name}.")
    return value


def integer(text: str) -> int:
    if _INTEGER.fullmatch(text) is None:
        raise Refusal("badRequest", f"Expected a whole number, not {text[:30]!r}.")
    return int(text)
