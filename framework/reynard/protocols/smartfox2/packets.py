"""A packet: flags, a length, and an object that may be compressed."""

import zlib
from typing import Any

from ...core.refusal import Refusal
from . import values
from .values import Typed

COMPRESS_ABOVE = 1024
EXTENSION = 13

_BINARY, _COMPRESSED, _LONG = 0x80, 0x20, 0x08


def isCompressed(packet: bytes) -> bool:
    return bool(packet and packet[0] & _COMPRESSED)


def unpack(packet: bytes, maxBytes: int) -> bytes:
    """The payload."""
    flags = packet[0] if packet else 0
    if flags & ~(_COMPRESSED | _LONG) != _BINARY:
        raise Refusal("badRequest", "That is no SmartFoxServer 2X packet, or it is encrypted.")
    start = 5 if flags & _LONG else 3
    if int.from_bytes(packet[1:start]) != len(packet) - start:
        raise Refusal("badRequest", "The packet is not as long as it says.")
    if not isCompressed(packet):
        return packet[start:]
    inflater = zlib.decompressobj()
    try:
        payload = inflater.decompress(packet[start:], maxBytes + 1)
    except zlib.error as error:
        raise Refusal("badRequest", f"The packet cannot be inflated: {error}.") from None
    if len(payload) > maxBytes:
        raise Refusal("tooLarge", f"A message can have at most {maxBytes} bytes.")
    if not inflater.eof:
        raise Refusal("badRequest", "The compressed data is cut short.")
    return payload


def pack(id: int, parameters: dict[str, Any]) -> bytes:
    return wrap(payloadOf(id, parameters))


def payloadOf(id: int, parameters: dict[str, Any]) -> bytes:
    return values.encode({"c": Typed("byte", int(id == EXTENSION)), "a": Typed("short", id), "p": parameters})


def wrap(payload: bytes) -> bytes:
    flags = _BINARY
    if len(payload) > COMPRESS_ABOVE:
        flags, payload = flags | _COMPRESSED, zlib.compress(payload, 1)
    if len(payload) > 0x7FFF:
        return bytes((flags | _LONG,)) + len(payload).to_bytes(4) + payload
    return bytes((flags,)) + len(payload).to_bytes(2) + payload
