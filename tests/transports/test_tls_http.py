"""HTTP's flow control and its last request, which pass through TLS."""

import contextlib
import json
import socket
import ssl

import pytest

from support.entries import dial
from support.http import fetch

GAME = """
from reynard import ZoneExtension, route

class Shop(ZoneExtension):
    web = "web"

    @route("order", methods=["POST"])
    def order(self, request):
        self.log.info("ordered")
"""
# Far more than the sockets' buffers hold.
SIZE = 32 * 2**20


@pytest.fixture
def isSecure():
    return True


@pytest.fixture
def server(serve, tmp_path, certificates, isSecure):
    (tmp_path / "web").mkdir()
    (tmp_path / "shop.py").write_text(GAME)
    zones = {"shop": {"extensions": {"shop": {"use": "shop.py:Shop"}}}}
    keys = {"tls": certificates.keys if isSecure else None, "zones": zones}
    (tmp_path / "server.yaml").write_text(json.dumps(keys))
    return serve(tmp_path / "server.yaml")


def test_a_file_is_read_no_faster_than_the_client_takes_it(server, certificates, tmp_path):
    (file := tmp_path / "web/large.bin").write_bytes(bytes(SIZE))
    with certificates.secure(dial(server.port)) as slow:
        slow.sendall(b"GET /shop/large.bin HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
        assert slow.recv(65536).startswith(b"HTTP/1.1 200")
        # Each of these gives the server turns in which to read on.
        for _ in range(50):
            assert fetch(server, "/healthz", through=certificates.secure(dial(server.port))).status == 200
        with file.open("r+b") as stream:
            stream.seek(SIZE - 4)
            stream.write(b"late")
        received = b"".join(iter(lambda: slow.recv(65536), b""))
    assert (len(received), received[-4:]) == (SIZE, b"late")


@pytest.mark.parametrize("isSecure", [False, True], ids=["plain", "tls"])
def test_pipelined_files_all_reach_a_slow_reader(server, certificates, tmp_path, isSecure):
    (tmp_path / "web/part.bin").write_bytes(b"\xff" * 65_200)
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.settimeout(30)
    narrow.connect(("127.0.0.1", server.port))
    request = b"GET /shop/part.bin HTTP/1.1\r\nHost: 127.0.0.1\r\n%b\r\n"
    with certificates.secure(narrow) if isSecure else narrow as slow:
        slow.sendall(request % b"" * 99 + request % b"Connection: close\r\n")
        received = b"".join(iter(lambda: slow.recv(4096), b""))
    assert received.count(b"\xff") == 100 * 65_200


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_request_that_comes_with_the_clients_goodbye_is_served(server, certificates, version):
    certificates.context.maximum_version = version
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    tls = certificates.context.wrap_bio(incoming, outgoing, server_hostname="127.0.0.1")
    with dial(server.port) as plain:
        while tls.version() is None:
            with contextlib.suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            plain.sendall(outgoing.read())
            if tls.version() is None:
                incoming.write(plain.recv(65536))
        tls.write(b"POST /shop/order HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n")
        with contextlib.suppress(ssl.SSLWantReadError):
            tls.unwrap()
        plain.sendall(outgoing.read())
        while plain.recv(65536):
            pass
    assert server.waitFor("ordered", timeout=10)
