import ipaddress


def networkOf(address: str) -> str:
    """What one household has: an IPv4 address, or the first half of an IPv6 one. Empty if `address` is neither."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, ipaddress.IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
