import ipaddress
from collections.abc import Sequence


def _parse(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        parsed = ipaddress.ip_address(address.partition("%")[0])
    except ValueError:
        return None
    return getattr(parsed, "ipv4_mapped", None) or parsed


def plainAddress(address: str) -> str:
    """The usual spelling of an IP address. Empty if `address` is none."""
    return str(_parse(address) or "")


def networkOf(address: str) -> str:
    """What one household has: an IPv4 address, or the first half of an IPv6 one. Empty if `address` is neither."""
    parsed = _parse(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(ipaddress.IPv6Network((int(parsed), 64), strict=False))
    network = str(parsed or "")
    # Each connection keeps both.
    return address if network == address else network


class Networks:
    """A setting that lists addresses and networks. The word `unix` stands for the peers of a Unix socket."""

    def __init__(self, entries: Sequence[str], key: str) -> None:
        self._hasUnix = "unix" in entries
        self._networks = []
        for index, entry in enumerate(entries):
            try:
                self._networks += [] if entry == "unix" else [ipaddress.ip_network(entry, strict=False)]
            except ValueError:
                cause = f"{entry!r} is neither an IP address, nor a network such as 10.0.0.0/8, nor unix"
                raise ValueError(cause, (key, index)) from None

    def __contains__(self, address: str) -> bool:
        if not (address and self._networks):
            return self._hasUnix and not address
        parsed = _parse(address)
        return parsed is not None and any(parsed in network for network in self._networks)


LOCAL = Networks(["127.0.0.0/8", "::1", "unix"], "")
