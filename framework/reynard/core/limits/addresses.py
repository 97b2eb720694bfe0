import ipaddress
import re
from collections.abc import Sequence

_BYTE = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = re.compile(rf"{_BYTE}(?:\.{_BYTE}){{3}}")


def _parse(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        parsed = ipaddress.ip_address(address.partition("%")[0])
    except ValueError:
        return None
    return getattr(parsed, "ipv4_mapped", None) or parsed


def _parseNetwork(entry: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    """As with an address, `::ffff:10.0.0.1` is IPv4. Otherwise no peer would ever match it."""
    network = ipaddress.ip_network(entry, strict=False)
    mapped = getattr(network.network_address, "ipv4_mapped", None)
    return network if mapped is None else ipaddress.IPv4Network((mapped, network.prefixlen - 96))


def plainAddress(address: str) -> str:
    """The usual spelling of an IP address. Empty if `address` is none."""
    return str(_parse(address) or "")


def networkOf(address: str) -> str:
    """What one household has: an IPv4 address, or the first half of an IPv6 one. Empty if `address` is neither."""
    # Each connection asks several times, and `ipaddress` is slow.
    if _IPV4.fullmatch(address):
        return address
    parsed = _parse(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed or "")


def providerBlockOf(address: str) -> str:
    """What one customer of a hosting provider can easily have: an IPv4 /24 or an IPv6 /48."""
    if (parsed := _parse(address)) is None:
        return ""
    return str(ipaddress.ip_network((parsed, 24 if parsed.version == 4 else 48), strict=False))


class Networks:
    """A setting that lists addresses and networks. The word `unix` stands for the peers of a Unix socket."""

    def __init__(self, entries: Sequence[str], key: str) -> None:
        self._hasUnix = "unix" in entries
        self._networks = []
        for index, entry in enumerate(entries):
            try:
                self._networks += [] if entry == "unix" else [_parseNetwork(entry)]
            except ValueError:
                cause = f"{entry!r} is neither an IP address, nor a network such as 10.0.0.0/8, nor unix"
                raise ValueError(cause, (key, index)) from None

    def __contains__(self, address: str) -> bool:
        if not (address and self._networks):
            return self._hasUnix and not address
        parsed = _parse(address)
        return parsed is not None and any(parsed in network for network in self._networks)


LOCAL = Networks(["127.0.0.0/8", "::1", "unix"], "")
