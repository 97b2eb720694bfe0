import contextlib

import pytest

from reynard.core.limits.origins import isAllowedOrigin
from support.entries import CLIENTS, LISTEN, OVER_HTTP, Entries, Refused, dial
from support.fair import writeFair
from support.http import fetch
from support.processes import REYNARD
from support.sockets import RawClient

BEHIND_A_PROXY = {"trusted": ["127.0.0.2"], "proxyProtocol": ["http", "tcp", "smartfox", "smartfox2"]}


def dialFromAfar(port):
    connection = dial(port, "127.0.0.2")
    connection.sendall(b"PROXY TCP4 192.0.2.1 127.0.0.1 1 1\r\n")
    return connection


def refusalsOf(entries, ways):
    refusals = []
    for enter in ways:
        with pytest.raises(Refused) as caught:
            enter(entries)
        refusals += caught.value.args
    return refusals


def soon(attempt):
    """For what works once the server has noticed that a socket has closed."""
    for _ in range(1000):
        with contextlib.suppress(Refused, ConnectionError):
            return attempt()
    raise AssertionError("It never worked")


def isServed(connection):
    with contextlib.suppress(ConnectionError):
        connection.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        return bool(connection.recv(1000))
    return False


def test_only_pages_of_the_listed_origins_connect(serve, tmp_path):
    server = serve(writeFair(tmp_path, origins=["https://games.example"]))
    for headers in ({}, {"Origin": server.url}, {"Origin": "https://games.example"}):
        with Entries(server, headers=headers) as entries:
            assert {enter(entries) for enter in OVER_HTTP} == {"127.0.0.1"}
    assert refusalsOf(Entries(server, headers={"Origin": "https://evil.example"}), OVER_HTTP) == [403] * 5
    server.waitFor("the page's origin 'https://evil.example' is not under origins")


@pytest.mark.parametrize(
    ("listed", "allowed", "refused"),
    [
        (
            "https://A.example:443/",
            ["https://a.example"],
            ["http://a.example", "https://a.example.evil", "https://axexample", "null"],
        ),
        ("https://*.a.example", ["https://b.c.a.example"], ["https://a.example", "https://evila.example"]),
        ("http://localhost:*", ["http://localhost:5173", "http://localhost"], ["http://localhost.evil:1"]),
        ("http://[::1]:8080", ["http://[::1]:8080"], ["http://1:8080"]),
        ("*", ["null"], []),
    ],
)
def test_how_origins_match(listed, allowed, refused):
    assert [origin for origin in allowed + refused if isAllowedOrigin(origin, "own", [listed])] == allowed


def test_the_limits_on_connections_cover_every_transport_and_leave_room_for_pages(serve, tmp_path):
    limits = {"maxConnections": 9, "maxConnectionsPerAddress": 8}
    server = serve(writeFair(tmp_path, listen=LISTEN, limits=limits, proxies=BEHIND_A_PROXY))
    with Entries(server, dialFromAfar) as crowd, Entries(server) as other:
        for enter in CLIENTS:
            enter(crowd)
        *statuses, code, words, more = refusalsOf(crowd, CLIENTS)
        assert (statuses, code, "too many connections" in words) == ([429] * 5, "tooManyConnections", True), words
        assert "too many connections" in str(more)
        soon(other.webSocket)
        assert refusalsOf(other, CLIENTS)[:6] == [503] * 5 + ["serverFull"]
        assert 'refused_total{reason="maxConnectionsPerAddress"} 8' in fetch(server, "/metrics").text
    with Entries(server) as later:
        assert soon(later.webSocket) == "127.0.0.1"
    server.stop()
    assert server.output.count("192.0.2.1 is at maxConnectionsPerAddress") == 1


def test_behind_a_proxy_each_client_has_its_own_allowance(serve, tmp_path):
    server = serve(writeFair(tmp_path, proxies={"trusted": ["127.0.0.1"]}, limits={"maxConnectionsPerAddress": 1}))
    with contextlib.ExitStack() as stack:
        for number in range(40):
            stack.enter_context(Entries(server, headers={"X-Forwarded-For": f"2001:db8:{number}::1"})).webSocket()
        assert refusalsOf(Entries(server, headers={"X-Forwarded-For": "2001:db8:7::2"}), [Entries.polling]) == [429]


def test_loopback_has_no_share(serve, tmp_path):
    server = serve(writeFair(tmp_path, limits={"maxConnectionsPerAddress": 1, "maxUsersPerAddress": 1}))
    with Entries(server) as crowd:
        assert {crowd.webSocket() for _ in range(40)} == {"127.0.0.1"}


def test_idle_sockets_are_limited_by_address(serve, tmp_path):
    server = serve(writeFair(tmp_path, limits={"maxConnectionsPerAddress": 1}, proxies=BEHIND_A_PROXY))
    with contextlib.ExitStack() as stack:
        served = [isServed(stack.enter_context(dialFromAfar(server.port))) for _ in range(36)]
        assert (served, fetch(server, "/healthz").status) == ([True] * 34 + [False] * 2, 200)


def test_running_out_of_descriptors_is_survived_and_explained(serve, tmp_path):
    program = tmp_path / "confined"
    program.write_text(f'#!/bin/sh\nulimit -n 120\nexec "{REYNARD}" "$@"\n')
    program.chmod(0o755)
    server = serve(writeFair(tmp_path), program=program)
    player = RawClient(server).join("Ada", "fair")
    with contextlib.ExitStack() as stack:
        served = [isServed(stack.enter_context(dial(server.port))) for _ in range(150)]
        assert served == [True] * 59 + [False] * 91
        server.waitFor("near its limit of 120 open files. Raise that with `ulimit -n`")
        assert "ok" in player.request("call", {"count": 1}, cmd="buy")
    assert soon(lambda: fetch(server, "/readyz").status) == 200
    player.request("call", {"isOn": True}, cmd="hoard")
    with contextlib.ExitStack() as stack:
        assert not all(isServed(stack.enter_context(dial(server.port))) for _ in range(50))
    server.waitFor("the process can open no more files")
    player.request("call", {"isOn": False}, cmd="hoard")
    assert soon(lambda: fetch(server, "/healthz").status) == 200
