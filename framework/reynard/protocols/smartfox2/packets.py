"""A packet: flags, a length, and an object that may be compressed."""

import zlib
from typing import Any

from ...core.refusal import Refusal
from . import values
from .values import Typed

COMPRESS_ABOVE = 1024
EXTENSION = 13

_BINARY, _ENCRYPTED, _COMPRESSED, _LONG = 0x80, 0x40, 0x20, 0x08


def _headerSize(flags: int) -> int:
    if flags & ~(_ENCRYPTED | _COMPRESSED | _LONG) != _BINARY:
        raise Refusal("badRequest", "That is no SmartFoxServer 2X packet.")
    if flags & _ENCRYPTED:
        raise Refusal("badRequest", "This server does not have SmartFoxServer's encryption. Use a secure WebSocket.")
    return 5 if flags & _LONG else 3


def _tooLarge(maxBytes: int) -> Refusal:
    return Refusal("tooLarge", f"A message can have at most {maxBytes} bytes.")


class Splitter:
    """Cuts a stream into packets, wherever its reads happen to end."""

    def __init__(self, maxBytes: int) -> None:
        self.fault: Refusal | None = None
        """Why the stream means nothing after the packets that have been given."""
        self._maxBytes = maxBytes
        self._unread = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        unread, packets, start = self._unread, [], 0
        if self.fault is None:
            unread += data
        try:
            while start < len(unread) and (body := start + _headerSize(unread[start])) <= len(unread):
                if (size := int.from_bytes(unread[start + 1 : body])) > self._maxBytes:
                    raise _tooLarge(self._maxBytes)
                if body + size > len(unread):
                    break
                packets.append(bytes(unread[start : body + size]))
                start = body + size
        except Refusal as refusal:
            self.fault, start = refusal.with_traceback(None), len(unread)
        del unread[:start]
        return packets


def isCompressed(packet: bytes) -> bool:
    return bool(packet and packet[0] & _COMPRESSED)


def unpack(packet: bytes, maxBytes: int) -> bytes:
    """The payload."""
    start = _headerSize(packet[0] if packet else 0)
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
        raise _tooLarge(maxBytes)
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
