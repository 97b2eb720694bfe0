import asyncio
import contextlib
import socket
import ssl

import pytest

from reynard.cli.load.session import MeasuredSession, Plan
from reynard.cli.load.tally import Tally
from reynard.client import Client, connect
from reynard.config import ConfigError, loadConfig
from support.entries import EVERY, LISTEN, Entries, dial
from support.fair import writeFair
from support.http import fetch
from support.processes import ROOT
from support.sockets import RawClient


@pytest.fixture
def start(serve, tmp_path, certificates):
    return lambda **top: serve(writeFair(tmp_path, **{"listen": LISTEN, "tls": certificates.keys, **top}))


def test_every_transport_works_over_tls(start, certificates):
    server = start()
    assert "Open https://" in server.output
    with Entries(server, lambda port: certificates.secure(dial(port))) as entries:
        assert {enter(entries) for enter in EVERY} == {"127.0.0.1"}


def test_the_python_client_checks_the_certificate(start, tmp_path, monkeypatch):
    server = start()

    async def visit(url):
        async with connect(url, reconnect=False) as client:
            await client.login("fair", "Ada")
            return await client.call("address")

    for url in (server.tcpUrl, f"https://127.0.0.1:{server.port}"):
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            asyncio.run(visit(url))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        assert asyncio.run(visit(url)) == "127.0.0.1"


def test_the_clients_of_a_load_test_read_the_trusted_certificates_once(start, tmp_path, monkeypatch):
    server = start()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    plans = [Plan(url, 1, 1, 0, 30) for url in (server.tcpUrl, f"https://127.0.0.1:{server.port}")]
    (tmp_path / "authority.pem").unlink()

    async def visit(plan):
        client = Client(await MeasuredSession.open(plan, Tally(), lambda: False))
        await client.login("fair")
        address = await client.call("address")
        await client.close()
        return address

    assert [asyncio.run(visit(plan)) for plan in plans] == ["127.0.0.1"] * 2


class Tapped:
    """A TLS client that keeps every byte that the server has put on the wire."""

    def __init__(self, port, context):
        self.wire, self.pieceSize = b"", -1
        self._socket, self._incoming, self._outgoing = dial(port), ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname="127.0.0.1")
        self.settimeout, self.close = self._socket.settimeout, self._socket.close
        self._retry(self._tls.do_handshake)

    def _retry(self, operation, *arguments):
        while True:
            with contextlib.suppress(ssl.SSLWantReadError):
                return operation(*arguments)
            self._socket.sendall(self._outgoing.read())
            data = self._socket.recv(65536)
            assert data
            self.wire += data
            self._incoming.write(data)

    def sendall(self, data):
        self._tls.write(data)
        while piece := self._outgoing.read(self.pieceSize):
            self._socket.sendall(piece)

    def recv(self, size):
        return self._retry(self._tls.read, size)


@pytest.mark.parametrize("how", ["tls", "endpoint"])
def test_the_write_shortcut_never_touches_a_tls_connection(start, certificates, how):
    endpoint = "ssl:0:interface=127.0.0.1:privateKey=key.pem:certKey=chain.pem:extraCertChain=chain.pem"
    server = start() if how == "tls" else start(tls=None, listen={"smartfox": endpoint})
    flash = Tapped(server.smartfoxPort, certificates.context)
    flash.sendall(b"<policy-file-request/>\0")
    assert b"cross-domain-policy" in flash.recv(65536)
    tapped = [flash]
    if how == "tls":
        tapped.append(Tapped(server.port, certificates.context))
        client = RawClient(server, connected=tapped[-1]).join("Ada", "fair")
        for _ in range(100):
            assert "ok" in client.request("publicMessage", {"text": "cross-domain-policy" * 100})
    for each in tapped:
        assert b"cross-domain" not in each.wire
        position = 0
        while position < len(each.wire):
            assert each.wire[position : position + 3] in (b"\x14\3\3", b"\x16\3\3", b"\x17\3\3"), "Not a TLS record"
            position += 5 + int.from_bytes(each.wire[position + 3 : position + 5])
        each.close()


def test_a_reload_takes_up_a_new_certificate_and_refuses_a_broken_one(start, certificates, tmp_path):
    server = start()
    early = RawClient(server, connected=certificates.secure(dial(server.port))).join("Ada", "fair")
    certificates.renew()
    with pytest.raises(ssl.SSLCertVerificationError):
        certificates.secure(dial(server.port))
    assert server.reload().startswith("Reloaded")
    (tmp_path / "key.pem").write_text("")
    assert "key.pem holds no private key" in server.reload()
    for port in (server.port, server.tcpPort, server.smartfoxPort):
        certificates.secure(dial(port)).close()
    assert "ok" in early.request("ping")


def test_only_the_listeners_that_are_named_are_secured(start, certificates):
    server = start(tls=certificates.keys | {"listeners": ["tcp"]})
    assert fetch(server, "/healthz").status == 200
    with Entries(server, lambda port: certificates.secure(dial(port))) as entries:
        assert entries.tcp() == "127.0.0.1"


def test_slow_and_mistaken_handshakes_end_quietly(start, certificates):
    server = start(limits={"handshakeTimeout": 3})
    openings = [
        (port, data) for port in (server.port, server.tcpPort) for data in (b"", b"\x16\3\1", b"GET / HTTP/1.1\r\n\r\n")
    ]
    sockets = [dial(port) for port, _ in openings] + [certificates.secure(dial(server.port))]
    for each, (_, data) in zip(sockets, openings, strict=False):
        each.sendall(data)
    for each in sockets:
        with each, contextlib.suppress(ConnectionResetError):
            assert b"HTTP" not in b"".join(iter(lambda each=each: each.recv(1000), b""))
    server.waitFor("did not finish its handshake")


def test_a_slow_reader_is_cut_off_under_tls_too(start, certificates):
    server = start(
        limits={"maxOutputBytes": 50_000, "maxTextLength": 50_000, "maxBytesPerSecond": 10**9}, zone={"resumeGrace": 0}
    )
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    slow = RawClient(server, connected=certificates.secure(narrow)).join("Slow", "fair")
    talker = RawClient(server, connected=certificates.secure(dial(server.port))).join("Talker", "fair")
    assert any("error" in talker.request("privateMessage", {"to": "Slow", "text": "x" * 40_000}) for _ in range(1000))
    slow.drop()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"certificate": "missing.pem"}, "missing.pem: No such file"),
        ({"certificate": "key.pem"}, "key.pem holds no certificate"),
        ({"certificate": "chain.pem"}, "chain.pem holds no private key"),
        ({"certificate": "authority.pem", "key": "key.pem"}, "do not work: key values mismatch"),
        ({"certificate": "chain.pem", "listeners": ["ws"]}, "expected one of http, tcp, smartfox"),
    ],
)
def test_a_bad_certificate_is_a_mistake_in_the_configuration(certificates, tmp_path, keys, cause):
    with pytest.raises(ConfigError, match=rf"server.yaml:\d+: tls.*{cause}"):
        loadConfig(writeFair(tmp_path, tls=keys))


@pytest.mark.parametrize("order", [("key.pem", "chain.pem"), ("chain.pem", "key.pem")])
def test_one_file_saved_on_windows_may_hold_both(start, certificates, tmp_path, order):
    both = b"".join((tmp_path / name).read_bytes() for name in order)
    (tmp_path / "both.pem").write_bytes(b"\xef\xbb\xbf" + both.replace(b"\n", b"\r\n"))
    # The client trusts only the root, so it needs the intermediate certificate too.
    with certificates.secure(dial(start(tls={"certificate": "both.pem"}).port)) as secured:
        assert secured.selected_alpn_protocol() == "http/1.1"


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_records_may_arrive_in_any_pieces_and_a_broken_one_ends_only_its_connection(start, certificates, version):
    server = start(limits={"maxTextLength": 50_000})
    certificates.context.maximum_version = version
    tapped = Tapped(server.port, certificates.context)
    client = RawClient(server, connected=tapped).join("Ada", "fair")
    other = RawClient(server, connected=certificates.secure(dial(server.port))).join("Bob", "fair")
    tapped.pieceSize = 1000
    assert "ok" in client.request("publicMessage", {"text": "x" * 40_000})
    assert client.received[-2]["data"]["text"] == "x" * 40_000
    tapped._socket.sendall(b"\x17\3\3\0\x20" + bytes(32))
    while tapped._socket.recv(65536):
        pass
    assert "ok" in other.request("ping")


def test_a_response_larger_than_the_sockets_buffer_arrives_whole_and_ends_cleanly(start, certificates):
    server, narrow = start(), socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    request = b"GET /reynard.js HTTP/1.1\r\nHost: 127.0.0.1\r\n%b\r\n"
    with certificates.context.wrap_socket(narrow, server_hostname="127.0.0.1", suppress_ragged_eofs=False) as secured:
        secured.sendall(request % b"" * 99 + request % b"Connection: close\r\n")
        received = b"".join(iter(lambda: secured.recv(65536), b""))
    assert received.count((ROOT / "framework/reynard/client/reynard.js").read_bytes()) == 100
