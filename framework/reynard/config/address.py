"""Parses the addresses under `listen` in the YAML."""

import re

import attrs

LOOPBACK = "127.0.0.1"


@attrs.frozen
class Address:
    host: str
    port: int
    mayMove: bool = False
    """Whether any free port will do if this one is in use."""


def parseAddress(text: str) -> Address | str:
    """Reads `PORT`, `HOST:PORT` or `[IPV6]:PORT`. A Twisted endpoint string comes back as it is."""
    if text.startswith("haproxy:"):
        raise ValueError("that would let any client claim any address. Use proxies.proxyProtocol")
    if re.match(r"(tcp6?|ssl|unix|systemd|tls):.", text):
        return text
    match = re.fullmatch(r"(?:(?:\[([^\]]+)\]|([^:\s/]*)):)?([0-9]{1,9})", text)
    if match is None:
        raise ValueError(f"expected HOST:PORT, such as {LOOPBACK}:8080, but found {text!r}")
    if int(match[3]) > 65535:
        raise ValueError(f"a port is at most 65535, but found {match[3]}")
    return Address(match[1] or match[2] or LOOPBACK, int(match[3]))
