"""Finds a client's address in what a proxy says: a forwarding header, or the PROXY protocol's first bytes."""

import ipaddress
import re
from collections.abc import Sequence
from typing import Any

import attrs
from twisted.internet.address import IPv4Address, IPv6Address

from ..core.limits.addresses import Networks, plainAddress

_TEXT_START, _BINARY_START = b"PROXY ", b"\r\n\r\n\0\r\nQUIT\n"
_MAX_TEXT_BYTES = 107
_TEXT = re.compile(rb"PROXY (?:UNKNOWN.*|TCP[46] ([!-~]+) [!-~]+ \d+ \d+)")
_LOCAL, _PROXIED = 0x20, 0x21
_ADDRESS_BYTES = {1: 4, 2: 16}
_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


@attrs.frozen(kw_only=True)
class ProxyOptions:
    trusted: list[str] = attrs.Factory(list)
    """The proxies' addresses and networks. The word `unix` stands for the peers of a Unix socket."""
    proxyProtocol: list[str] = attrs.Factory(list)
    """The listeners on which those proxies must begin each connection with a PROXY header, of version 1 or 2. It comes
    before TLS. Anybody else connects as usual."""
    networks: Networks = attrs.field(
        init=False, eq=False, default=attrs.Factory(lambda self: Networks(self.trusted, "trusted"), True)
    )

    def __attrs_post_init__(self) -> None:
        if self.proxyProtocol and not self.trusted:
            raise ValueError("proxyProtocol needs the proxies' addresses under trusted")

    def clientOf(self, peer: str, forwardedFor: Sequence[bytes]) -> str:
        """Each proxy appends its own peer, so whatever stands left of the last stranger may be made up."""
        for entry in reversed(b",".join(forwardedFor).decode("latin-1").split(",")[-32:]):
            match = _WITH_PORT.fullmatch(entry := entry.strip())
            if peer not in self.networks or not (
                earlier := plainAddress(match[1] or match[2] or "" if match else entry)
            ):
                break
            peer = earlier
        return peer


def readProxyHeader(data: bytes) -> tuple[str | None, bytes] | None:
    """The client's address, if the header has one, and what follows. None until it is whole. Raises `ValueError`."""
    if _TEXT_START.startswith(data[: len(_TEXT_START)]):
        end = data.find(b"\r\n", 0, _MAX_TEXT_BYTES)
        if end < 0 and len(data) < _MAX_TEXT_BYTES:
            return None
        match = _TEXT.fullmatch(data, 0, max(end, 0))
        if match is None or (match[1] and not plainAddress(match[1].decode())):
            raise ValueError("its PROXY header is malformed")
        return plainAddress(match[1].decode()) if match[1] else None, data[end + 2 :]
    if not _BINARY_START.startswith(data[: len(_BINARY_START)]):
        raise ValueError("it did not begin with a PROXY header")
    end = 16 + int.from_bytes(data[14:16])
    if len(data) < end:
        return None
    size = _ADDRESS_BYTES.get(data[13] >> 4, 0) if data[12] == _PROXIED else 0
    if data[12] not in (_LOCAL, _PROXIED) or 16 + 2 * size > end:
        raise ValueError("its PROXY header is malformed")
    return plainAddress(str(ipaddress.ip_address(data[16 : 16 + size]))) if size else None, data[end:]


def addressOf(transport: Any) -> str:
    """Empty for the peer of a Unix socket."""
    return str(getattr(transport.getPeer(), "host", ""))


def readdress(transport: Any, address: str) -> None:
    """Gives a transport its client's address. Wrapping it would hide its socket from the write path."""
    peer = (IPv6Address if ":" in address else IPv4Address)("TCP", address, 0)
    transport.getPeer = lambda: peer
