"""What an admin sends to the console's API."""

from urllib.parse import quote_from_bytes

import msgspec

from ..peers import WebSocketPeer
from ..rig import running
from ..target import SEPARATOR, script, target
from .web import Exchange


def _ask(rig, method, path, body=b"", token=""):
    head = b"%b /admin/api/%b HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer %b\r\n" % (method, path, token.encode())
    exchange = Exchange(
        rig, head + b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
    )
    status, answer = exchange.response()
    return status, msgspec.json.decode(answer)


def _setUp(rig):
    code = rig.complete(rig.adminServices.access.offerSetup())
    body = msgspec.json.encode({"code": code, "name": "Root", "password": "password"})
    return _ask(rig, b"POST", b"setup", body)[1]["token"]


@target(
    script("GET status?since=1.5", "GET users?zone=z&search=a&offset=0&limit=5", "GET rooms?search=h", "GET zones"),
    script(
        'POST zones/z/rooms {"name":"A","maxUsers":2,"maxSpectators":1,"isGame":true,"password":"p","group":"g"}',
        'POST zones/z/rooms {"name":"B","isLimbo":true,"extension":"Hall","settings":{}}',
        "GET zones/z/rooms/1?offset=0&limit=1",
        "DELETE zones/z/rooms/4",
    ),
    script(
        'POST zones/z/sanctions {"kind":"mute","name":"Ann","reason":"r","seconds":60.5}',
        'POST zones/z/sanctions {"kind":"ban","address":"198.51.100.0/24"}',
        "GET zones/z/sanctions?after=a",
        "DELETE zones/z/sanctions/a",
    ),
    script('POST announcements {"text":"t","zone":"z","room":1}', 'POST zones/z/users/1/kick {"reason":"r"}'),
    script("GET zones/z/commands", "GET recordings?search=a", "GET recordings/a.replay", "GET audit?before=9"),
    script("GET errors", "GET handlers?limit=1", "POST logout", "GET zones"),
)
def adminApi(data):
    """Each part is a method, a path and a body. Each gets JSON and no 500, and the audit log stays readable."""
    with running(hasAdminServices=True) as rig:
        token, player = _setUp(rig), WebSocketPeer(rig)
        player.say(b'{"id":1,"op":"login","data":{"zone":"z","nick":"Ann"}}')
        player.say(b'{"id":2,"op":"joinMe"}')
        assert _ask(rig, b"GET", b"users", token=token)[1]["total"] == 1
        for part in data.split(SEPARATOR)[:8]:
            method, path, body = [*part.split(b" ", 2), b"", b""][:3]
            method = method if method in (b"POST", b"DELETE") else b"GET"
            status, _ = _ask(rig, method, quote_from_bytes(path[:1000], "/?&=%+").encode(), body, token)
            assert status != 500
        assert _ask(rig, b"GET", b"audit", token=token)[0] in (200, 401)
