"""What comes over HTTP."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote

import msgspec
from twisted.web import static
from twisted.web.test.requesthelper import DummyRequest

from reynard.transports.upgrades import plainUpgrade
from reynard.web.files import fileAt

from ..peers import upgrade
from ..rig import PROXY, running
from ..scratch import fileWith
from ..target import SEPARATOR, pieces, script, target, textOf

_FORM = b"application/x-www-form-urlencoded"


class Exchange:
    def __init__(self, rig, request):
        self._socket = rig.connect("http")
        self._socket.send(request)

    def response(self):
        head, _, body = self._socket.value().partition(b"\r\n\r\n")
        assert head, "The request has had no response"
        return int(head[9:12]), body


def post(rig, path, body, kind=_FORM):
    head = b"POST %b HTTP/1.1\r\nHost: h\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n" % (path, kind, len(body))
    return Exchange(rig, head + body)


def _sendFiles():
    """Twisted does that in steps on its own reactor, which an import would install for every test."""
    from twisted.internet import reactor

    for _ in range(10):
        reactor.runUntilCurrent()


def _request(line, *headers, body=""):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: h", *headers, "", body])


@target(
    _request("GET /") + _request("HEAD /healthz") + _request("GET /scramble?a=b") + _request("OPTIONS /poll/open"),
    _request("HEAD /reynard.js", "Range: bytes=1-5", "If-Modified-Since: Mon, 01 Jan 2024 00:00:00 GMT"),
    _request("GET /scramble/index.html", "Range: bytes=-5", "Cookie: a=b; c"),
    _request("POST /z/games/1/a", "Transfer-Encoding: chunked", "Expect: 100-continue", body="3\r\na=b\r\n0\r\n\r\n"),
    _request("POST /poll/open", "Origin: https://a.example.com", "X-Forwarded-For: 192.0.2.9", "Content-Length: 0"),
    _request("GET /readyz") + _request("GET /crossdomain.xml") + _request("GET /metrics", "Authorization: Bearer a"),
    _request("GET /admin/api/status", "Authorization: Bearer a", "Cookie: a=b") + _request("HEAD /admin/"),
    _request(
        "POST /admin/api/login",
        "Content-Type: application/json",
        "Content-Length: 27",
        body='{"name":"a","password":"b"}',
    ),
    upgrade("/ws", "Sec-WebSocket-Protocol: a, reynard.msgpack", "Sec-WebSocket-Extensions: a; b=1") + b"\x89\x80abcd",
    upgrade("/smartfox") + _request("GET /").encode(),
)
def httpFront(data):
    """Any bytes, in any reads. Nothing is answered with 500, and the next client is served."""
    with running(hasAdminServices=True) as rig:
        socket = rig.connect("http", PROXY)
        socket.send(*pieces(data))
        _sendFiles()
        assert not re.search(rb"HTTP/1\.[01] 500 [\w ]+\r\n", socket.value())
        assert Exchange(rig, _request("GET /healthz").encode()).response() == (200, b"ok\n")


def _handshake(*reads):
    with running() as rig:
        socket = rig.connect("http", PROXY)
        socket.send(*reads)
        head = socket.value().partition(b"\r\n\r\n")[0].lower()
        addresses = [connection.address for connection in rig.connectionManager.connections]
        return head[:12], sorted(re.findall(rb"\nsec-websocket-[^\r]*", head)), addresses


@target(
    upgrade("/ws", "Sec-WebSocket-Protocol: reynard.msgpack", "Origin: https://a.example.com"),
    upgrade("/BlueBox/websocket", "X-Forwarded-For: 192.0.2.9", "Sec-WebSocket-Extensions: permessage-deflate; a=1"),
    upgrade("/smartfox", "Origin: https://example.org", "Sec-WebSocket-Protocol: a"),
)
def handshake(data):
    """The short path declines, or comes to what the web server and the library do. They get any that comes in parts."""
    if plainUpgrade(data) is not None:
        assert _handshake(data) == _handshake(data[:1], data[1:])


@target(
    script("1/ann?ratio=1.5&isOn=true&tags=1&tags=2", "tags=3"),
    script("-7/%C3%A9?ratio=1", '{"ratio":2,"tags":[1],"isOn":false,"other":{"a":null}}'),
)
def routeParameters(data):
    """The handler gets the types that it asks for, and a plain step for a name, or the request is refused."""
    path, _, body = data.partition(SEPARATOR)
    path, kind = quote_from_bytes(path, "/?&=%+").encode(), b"application/json" if body[:1] in b"{[" else _FORM
    with running() as rig:
        status, answer = post(rig, b"/z/games/" + path[:4000], body, kind).response()
    assert status in (200, 400, 404)
    if status == 200:
        given = msgspec.json.decode(answer)
        assert (type(given["number"]), type(given["isOn"])) == (int, bool) and type(given["ratio"]) in (int, float)
        assert all(type(tag) is int for tag in given["tags"] or ())
        assert given["name"] not in ("", ".", "..") and set(given["name"]).isdisjoint("/\\\0")


@cache
def _webFiles():
    for name in ("site/secret", "site/web/.env", "site/web/.git/config"):
        fileWith(name, b"private")
    return [fileWith(f"site/web/{name}", b"public") for name in ("index.html", "a/index.html", "a/b.js")]


@target("", "a/b.js", "a", "a/../../secret", "%2e%2e%2fsecret", ".git/config")
def webFiles(data):
    """No path gives a file that is hidden, or outside the folder."""
    public, steps = _webFiles(), [unquote(step) for step in textOf(data).split("/")]
    found = fileAt(DummyRequest([]), [public[0].parent], steps, folderName=steps[-1])
    assert not isinstance(found, static.File) or Path(found.path) in public


_LOGIN = '{"id":1,"op":"login","data":{"zone":"z"}}'


@target(
    script(f'send ID 1\n{_LOGIN}\n{{"id":2,"op":"joinMe"}}\n', "receive ID 0", "receive ID 1", "close ID 1000"),
    script("receive ID 0", f"send ID 1\n{_LOGIN}", f"send ID 1\n{_LOGIN}", "send ID 2\r\n{", "receive ID 2", "open "),
)
def polling(data):
    """Each part is a verb and a body. Every request gets one of the documented responses in the end."""
    with running() as rig:
        id, exchanges = post(rig, b"/poll/open", b"").response()[1].strip(), []
        for part in data.split(SEPARATOR)[:12]:
            verb, _, body = part.partition(b" ")
            exchanges.append(post(rig, b"/poll/" + quote_from_bytes(verb[:20]).encode(), body.replace(b"ID", id, 1)))
        rig.loop.run(600, lambda: not rig.connectionManager.pollers)
        for status, body in (exchange.response() for exchange in exchanges):
            assert status in (200, 204, 400, 404, 409, 410, 503)
            assert all(type(msgspec.json.decode(line)) is dict for line in body.split(b"\n")[1:-1])


_FLASH_LOGIN = "<msg t='sys'><body action='login' r='0'><login z='z'><nick>a</nick></login></body></msg>"


@target(
    script(
        f"sfsHttp=ID{_FLASH_LOGIN}%00",
        "sfsHttp=IDpoll",
        "sfsHttp=ID%25xt%25desk%25echo%251%25a%0Ab%25",
        "sfsHttp=IDpoll",
    ),
    script("sfsHttp=IDpoll", "a=b&sfsHttp=connect", "sfsHttp=IDdisconnect", "sfsHttp=IDpoll"),
)
def tunnel(data):
    """Each part is a form. Every request gets one of the documented responses in the end."""
    with running() as rig:
        path = b"/BlueBox/HttpBox.do"
        id = post(rig, path, b"sfsHttp=connect").response()[1][1:]
        exchanges = [post(rig, path, form.replace(b"ID", id, 1)) for form in data.split(SEPARATOR)[:12]]
        rig.loop.run(600, lambda: not rig.connectionManager.pollers)
        for status, body in (exchange.response() for exchange in exchanges):
            assert status in (200, 400)
            assert re.fullmatch(r"ok|ERR#01|#\w{32}|([^\0\r\n]+\n)+", body.decode())
