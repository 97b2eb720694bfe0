"""Just enough of a WebSocket client. A library would cost the generator more than the server spends."""

from itertools import cycle

import msgspec

TEXT, BINARY, CLOSE, PING, PONG = 0x81, 0x82, 0x88, 0x89, 0x8A
"""A frame's first byte."""

_MASK = b"\x5a\x17\xc3\x68"


def handshake(port: int, path: str) -> bytes:
    return (
        f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: cmV5bmFyZCBiZW5jaCAwMQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    ).encode()


def frame(kind: int, payload: bytes) -> bytes:
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else bytes([0x80 | 126]) + size.to_bytes(2)
    return bytes([kind]) + length + _MASK + bytes(byte ^ mask for byte, mask in zip(payload, cycle(_MASK)))


def jsonFrame(message: object) -> bytes:
    return frame(TEXT, msgspec.json.encode(message))


def splitFrames(data: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """The kind and payload of each whole frame from a server, and the bytes left over."""
    frames, position, end = [], 0, len(data)
    while position + 2 <= end:
        start, size = position + 2, data[position + 1]
        if size > 125:
            start += 2 if size == 126 else 8
            size = int.from_bytes(data[position + 2 : start])
        if start + size > end:
            break
        frames.append((data[position], data[start : start + size]))
        position = start + size
    return frames, data[position:]
