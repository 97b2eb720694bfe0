"""The commonest WebSocket handshake, read and answered without the web server or the library."""

import re
from base64 import b64encode
from hashlib import sha1

_REQUEST = re.compile(rb"GET /([\w/]+) HTTP/1\.1\r\n((?:[A-Za-z][A-Za-z0-9-]*: [!-~](?:[ -~]*[!-~])?\r\n){4,40})\r\n")
_MAX_BYTES = 4096
_KEY = re.compile(r"[A-Za-z0-9+/]{22}==")
_SUBPROTOCOL = re.compile(r"[\w.]+", re.ASCII)
_OF_A_BODY = frozenset(("content-length", "transfer-encoding", "expect"))
_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


def plainUpgrade(data: bytes) -> tuple[str, dict[str, str]] | None:
    """The path and the headers. None unless `data` is one whole, valid handshake, spelt as browsers spell it."""
    if len(data) > _MAX_BYTES or (match := _REQUEST.fullmatch(data)) is None:
        return None
    lines = match[2].decode().splitlines()
    headers = {name.lower(): value for name, _, value in [line.partition(": ") for line in lines]}
    isPlain = (
        len(headers) == len(lines)
        and headers.get("upgrade", "").lower() == "websocket"
        and headers.get("connection", "").lower() in ("upgrade", "keep-alive, upgrade")
        and headers.get("sec-websocket-version") == "13"
        and _KEY.fullmatch(headers.get("sec-websocket-key", ""))
        and _SUBPROTOCOL.fullmatch(headers.get("sec-websocket-protocol", "none"))
        and _OF_A_BODY.isdisjoint(headers)
    )
    return (match[1].decode(), headers) if isPlain else None


def acceptance(key: str, subprotocol: str | None) -> bytes:
    proof = b64encode(sha1(key.encode() + _GUID, usedforsecurity=False).digest())
    chosen = f"Sec-WebSocket-Protocol: {subprotocol}\r\n".encode() if subprotocol else b""
    head = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    return b"%bSec-WebSocket-Accept: %b\r\n%b\r\n" % (head, proof, chosen)
