import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.server import ServerProtocol

from reynard.transports.upgrades import acceptance, plainUpgrade

KEY = "dGhlIHNhbXBsZSBub25jZQ=="
USUAL = {
    "Host": ["example.com:8080"],
    "Upgrade": ["websocket", "WebSocket", "h2c", "websocket, h2c"],
    "Connection": ["Upgrade", "keep-alive, Upgrade", "close"],
    "Sec-WebSocket-Key": [KEY, KEY[:-3] + "R==", KEY[1:], "A" * 24],
    "Sec-WebSocket-Version": ["13", "8", "13, 8"],
}
OTHERS = [
    "Origin: https://example.com",
    "Sec-WebSocket-Protocol: reynard.msgpack",
    "Sec-WebSocket-Protocol: other",
    "Sec-WebSocket-Protocol: other, reynard.msgpack",
    "Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits",
    "sec-websocket-key: " + KEY,
    "Content-Length: 5",
    "Transfer-Encoding: chunked",
    "Cookie: a=b; c: d",
    " folded",
    "Empty:",
]


def spell(lines):
    return "\r\n".join(["GET /ws HTTP/1.1", *lines, "", ""]).encode()


BROWSER = spell([*(f"{name}: {values[0]}" for name, values in USUAL.items()), *OTHERS[:2], OTHERS[4]])


@st.composite
def handshakes(draw):
    lines = [f"{name}: {draw(st.sampled_from([values[0]] * 6 + values))}" for name, values in USUAL.items()]
    data = spell(draw(st.permutations(lines + draw(st.lists(st.sampled_from(OTHERS), max_size=2)))))
    at = draw(st.integers(0, len(data)))
    return data[:at] + draw(st.just(b"") | st.binary(max_size=1)) + data[at + draw(st.sampled_from([0, 0, 0, 1])) :]


def test_a_browsers_handshake_takes_the_short_path():
    path, headers = plainUpgrade(BROWSER)
    assert (path, headers["origin"]) == ("ws", "https://example.com")
    assert b"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n" in acceptance(KEY, None)


@settings(max_examples=400)
@given(handshakes())
def test_what_takes_the_short_path_is_read_and_answered_as_the_library_would(data):
    if (found := plainUpgrade(data)) is None:
        return
    path, headers = found
    library = ServerProtocol(
        select_subprotocol=lambda _, offered: "reynard.msgpack" if "reynard.msgpack" in offered else None
    )
    library.receive_data(data)
    (request,) = library.events_received()
    response = library.accept(request)
    assert (request.path, {name.lower(): value for name, value in request.headers.raw_items()}) == (f"/{path}", headers)
    del response.headers["Date"]
    chosen = "reynard.msgpack" if headers.get("sec-websocket-protocol") == "reynard.msgpack" else None
    assert acceptance(headers["sec-websocket-key"], chosen) == response.serialize()


@pytest.mark.parametrize("target", [b"/ws", b"/ws?by=library"])
def test_both_paths_accept_and_refuse_alike(serve, tmp_path, target):
    (tmp_path / "server.yaml").write_text("origins: [https://example.com]\nzones: {z: {}}")
    server = serve("server.yaml")
    for origin, status, part in (
        (b"example.com", b"101", b"Protocol: reynard.msgpack"),
        (b"else.org", b"403", b"text/plain"),
    ):
        with socket.create_connection(("127.0.0.1", server.port), 30) as client:
            client.sendall(BROWSER.replace(b"/ws", target).replace(b"https://example.com", b"https://" + origin))
            response = client.recv(4096)
        assert response.startswith(b"HTTP/1.1 " + status)
        assert part in response
