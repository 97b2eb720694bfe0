import contextlib
import ipaddress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reynard.config import ConfigError, configFromDict
from reynard.transports.proxies import ProxyOptions, readProxyHeader
from support.entries import EVERY, LISTEN, OVER_HTTP, Entries, Refused, dial
from support.fair import writeFair
from support.http import fetch

TEXT_HEADER = b"PROXY TCP4 203.0.113.7 127.0.0.1 5000 80\r\n"
PROXIES = {"trusted": ["127.0.0.1"], "proxyProtocol": ["http", "tcp", "smartfox", "smartfox2"]}


def binaryHeader(address, extra=b""):
    packed = ipaddress.ip_address(address).packed
    block = packed * 2 + bytes(4) + extra
    return b"\r\n\r\n\0\r\nQUIT\n\x21" + (b"\x11" if len(packed) == 4 else b"\x21") + len(block).to_bytes(2) + block


def dialWith(header, port, source="127.0.0.1"):
    connection = dial(port, source)
    connection.sendall(header)
    return connection


def heardFrom(connection):
    with connection, contextlib.suppress(ConnectionResetError):
        return b"".join(iter(partial(connection.recv, 1000), b""))
    return b""


@pytest.mark.parametrize(
    ("trusted", "source", "seen"),
    [
        ([], "127.0.0.1", "127.0.0.1"),
        (["127.0.0.1"], "127.0.0.2", "127.0.0.2"),
        (["127.0.0.1"], "127.0.0.1", "203.0.113.7"),
    ],
)
def test_a_forwarded_address_counts_only_from_a_trusted_proxy(serve, tmp_path, trusted, source, seen):
    server = serve(writeFair(tmp_path, proxies={"trusted": trusted}))
    with Entries(server, partial(dial, source=source), {"X-Forwarded-For": "192.0.2.1, 203.0.113.7"}) as entries:
        assert {enter(entries) for enter in [*OVER_HTTP, Entries.route]} == {seen}


@pytest.mark.parametrize(
    ("lines", "client"),
    [
        ([], "10.0.0.1"),
        ([b"1.1.1.1, 2.2.2.2", b" 10.0.0.2 "], "2.2.2.2"),
        ([b"1.1.1.1, unknown, 10.0.0.2"], "10.0.0.2"),
        ([b"1.1.1.1,"], "10.0.0.1"),
        ([b"2.2.2.2:5000"], "2.2.2.2"),
        ([b"[2001:DB8::1]:5000"], "2001:db8::1"),
        ([b"::ffff:2.2.2.2"], "2.2.2.2"),
        ([b"fe80::1%<script>"], "fe80::1"),
        ([b"\xff"], "10.0.0.1"),
    ],
)
def test_the_client_is_the_last_stranger_in_the_chain(lines, client):
    assert ProxyOptions(trusted=["10.0.0.0/8"]).clientOf("10.0.0.1", lines) == client


@pytest.mark.parametrize("isSecure", [False, True], ids=["plain", "tls"])
def test_the_proxy_protocol_works_on_every_transport(serve, tmp_path, certificates, isSecure):
    server = serve(writeFair(tmp_path, listen=LISTEN, proxies=PROXIES, tls=certificates.keys if isSecure else None))
    secure = certificates.secure if isSecure else lambda plain: plain
    for header, seen in ((TEXT_HEADER, "203.0.113.7"), (binaryHeader("2001:db8::7", b"\4\0\0"), "2001:db8::7")):
        # The client itself is no proxy, so what it forwards is not believed.
        with Entries(
            server, lambda port, header=header: secure(dialWith(header, port)), {"X-Forwarded-For": "192.0.2.1"}
        ) as entries:
            assert {enter(entries) for enter in EVERY} == {seen}


def test_the_proxy_protocol_is_required_of_proxies_and_not_believed_of_others(serve, tmp_path):
    server = serve(writeFair(tmp_path, listen=LISTEN, proxies=PROXIES, limits={"handshakeTimeout": 3}))
    with Entries(server, partial(dial, source="127.0.0.2")) as entries:
        assert {enter(entries) for enter in EVERY} == {"127.0.0.2"}
    with Entries(server, partial(dialWith, TEXT_HEADER, source="127.0.0.2")) as entries:
        for enter in (Entries.route, Entries.tcp):
            with pytest.raises(Refused):
                enter(entries)
    for opening in (b"GET /healthz HTTP/1.0\r\n\r\n", b"PROXY TCP4 nowhere a 1 2\r\n", b"PROXY " + b"x" * 200, b"PROX"):
        assert heardFrom(dialWith(opening, server.port)) == b""
    server.waitFor("it came from the proxy 127.0.0.1, and it did not begin with a PROXY header")
    assert heardFrom(dialWith(b"PROXY UNKNOWN\r\nGET /fair/address/a HTTP/1.0\r\n\r\n", server.port)).endswith(
        b"127.0.0.1"
    )


def test_a_stranger_behind_the_proxy_protocol_cannot_read_the_metrics(serve, tmp_path):
    server = serve(writeFair(tmp_path, proxies=PROXIES))
    headers = TEXT_HEADER, binaryHeader("127.0.0.1")
    assert [fetch(server, "/metrics", through=dialWith(each, server.port)).status for each in headers] == [403, 200]


@given(st.ip_addresses(), st.booleans(), st.binary(max_size=20))
def test_a_header_is_read_only_once_it_is_whole(address, isText, rest):
    header = (
        f"PROXY TCP{address.version} {address} {address} 1 2\r\n".encode() if isText else binaryHeader(address, rest)
    )
    assert [readProxyHeader(header[:end]) for end in range(len(header))] == [None] * len(header)
    assert readProxyHeader(header + rest) == (str(getattr(address, "ipv4_mapped", None) or address), rest)


@given(
    st.sampled_from([b"", b"PROXY ", b"PROXY TCP4 ", b"\r\n\r\n\0\r\nQUIT\n", b"\r\n\r\n\0\r\nQUIT\n\x21\x21\0"]),
    st.binary(max_size=120),
)
def test_garbage_is_refused_or_gives_a_real_address(start, garbage):
    try:
        found = readProxyHeader(start + garbage)
    except ValueError as error:
        assert "PROXY header" in str(error)
    else:
        assert found is None or found[0] is None or ipaddress.ip_address(found[0])


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ({"proxies": {"trusted": ["localhost"]}}, "proxies.trusted.0: 'localhost' is neither an IP address"),
        ({"proxies": {"proxyProtocol": ["tcp"]}}, "needs the proxies' addresses"),
        ({"listen": {"http": "haproxy:tcp:8080"}}, "Use proxies.proxyProtocol"),
        ({"origins": ["example.com"]}, "origins.0: 'example.com' is neither"),
        ({"metrics": {"token": "short"}}, "at least 16 characters"),
    ],
)
def test_mistakes_in_the_settings_are_explained(top, cause):
    with pytest.raises(ConfigError, match=cause):
        configFromDict({"zones": {"a": {}}, **top})
