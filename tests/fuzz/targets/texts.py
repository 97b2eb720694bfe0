"""Short texts: tokens, addresses, origins, names and chat."""

import ipaddress
from random import Random

from reynard.config.address import Address, parseAddress
from reynard.core.limits.addresses import Networks, networkOf, plainAddress
from reynard.core.limits.origins import checkOrigins, isAllowedOrigin
from reynard.core.names import cleanName, foldName
from reynard.core.refusal import Refusal
from reynard.core.tickets import Ticket, Token
from reynard.features.moderation.words import WordFilter
from reynard.transports.proxies import ProxyOptions

from ..target import SEPARATOR, script, target, textOf

_PROXIES = ProxyOptions(trusted=["10.0.0.0/8", "fd00::/8"])
_FILTER = WordFilter(["rude", "*vile*", "gro\u00df*"])


def _ticket():
    return Ticket.issue(Random(0).randbytes)


@target(_ticket()[1])
def resumeToken(data):
    """Only the token that was issued is taken."""
    (ticket, issued), text = _ticket(), textOf(data)
    try:
        token = Token.parse(text)
        isTaken = token.digest == ticket.digest and Token.parse(ticket.exchange(token)).serial == 1
    except Refusal as refusal:
        assert refusal.code == "noSession"
        isTaken = False
    assert isTaken == (text == issued)


@target("203.0.113.9, 192.0.2.7:443,10.0.0.2", script("[2001:db8::1]:80", "fd00::1%eth0, ::ffff:10.0.0.3"))
def forwardedFor(data):
    """A plain address. Neither a stranger nor what stands left of one is believed."""
    headers = data.split(SEPARATOR)
    client = _PROXIES.clientOf("10.0.0.1", headers)
    assert client == plainAddress(client) != ""
    assert _PROXIES.clientOf("192.0.2.1", headers) == "192.0.2.1"
    assert _PROXIES.clientOf("10.0.0.1", [*headers, b"192.0.2.1"]) == "192.0.2.1"


@target("192.0.2.1", "2001:DB8::1%eth0", "::ffff:192.0.2.1", "10.0.0.0/8", "[::1]:80", "host:8080", "unix:/run/x")
def addresses(data):
    """An address has one spelling, and lies in its own network. A setting is read, or raises `ValueError`."""
    text = textOf(data)
    plain, network = plainAddress(text), networkOf(text)
    assert (plainAddress(plain), networkOf(plain), bool(network)) == (plain, network, bool(plain))
    if plain:
        assert ipaddress.ip_address(plain) in ipaddress.ip_network(network)
        assert text in Networks([network], "trusted")
    try:
        listed = Networks([text], "trusted")
    except ValueError as error:
        assert error.args[1] == ("trusted", 0)
    else:
        assert not plain or text in listed
    try:
        where = parseAddress(text)
    except ValueError:
        return
    assert (where.host and 0 <= where.port <= 65535) if isinstance(where, Address) else where == text


@target("https://a.example.com", "https://*.example.org:*", "http://[::1]:8080/", "HTTP://localhost:80")
def origins(data):
    """A wildcard admits only its own domain. A listed origin admits no other site."""
    text = textOf(data)
    if isAllowedOrigin(text, None, ["https://*.example.com"]):
        assert text.lower().startswith("https://") and text.lower().endswith(".example.com")
        assert set(text[8:]).isdisjoint("/@:?#\\ \n")
    try:
        checkOrigins([text], "origins")
    except ValueError:
        return
    assert isAllowedOrigin("https://other_site", None, [text]) == (text == "*")


@target(" Ann  Lee ", "\uff21nn\u200b", "Stra\u00dfe e\u0301", "\u1f88\u0130\u3164\u01c5")
def names(data):
    """A clean name stays as it is, and is the same name as what was typed, and as its folded form."""
    text = textOf(data)
    try:
        name = cleanName(text, 50)
    except Refusal as refusal:
        assert refusal.code == "badName"
        return
    assert 0 < len(name) <= 50 and cleanName(name, 50) == name
    assert foldName(text) == foldName(name) == foldName(foldName(name))


@target("so RUDE, BigRude99 r\u200bu\u0301de", "reviled Gro\u00dfer \u24e1ude", "*vile*")
def wordFilter(data):
    """Masking changes characters only to stars, and no text hides a word that follows it."""
    text = textOf(data)
    masked = _FILTER.mask(f"{text} rude")
    assert masked.endswith(" ****")
    assert all(after in (before, "*") for before, after in zip(text, masked[:-5], strict=True))
    try:
        own = WordFilter([text])
    except ValueError:
        return
    word = text.strip().strip("*")
    assert own.mask(word) == "*" * len(word)
