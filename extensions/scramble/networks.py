"""Who counts as one client, for the mailbox's quota."""

from ipaddress import IPv6Address, ip_address, ip_network


def networkOf(address: str) -> str:
    """An IPv6 client has a whole /64 to choose from."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address) and not parsed.is_loopback:
        return str(parsed.ipv4_mapped or ip_network((parsed, 64), strict=False))
    return address


def isLocal(network: str) -> bool:
    """Behind a local proxy that is not trusted, everybody is. A Unix socket has no address."""
    try:
        return ip_network(network).is_loopback
    except ValueError:
        return True
