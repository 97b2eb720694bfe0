"""Every way into the fair. Each logs in, and gives the address that the server sees, or raises `Refused`."""

import json
import re
import socket
from types import SimpleNamespace
from urllib.parse import urlencode

import msgspec

from reynard.protocols.smartfox2 import packets

from .http import fetch
from .smartfox2 import SmartFox2Client
from .sockets import RawClient
from .widths import readPacket

LISTEN = {"tcp": 0, "smartfox": 0, "smartfox2": 0}
_NATIVE = {"id": 1, "op": "login", "data": {"zone": "fair"}}, {"id": 2, "op": "call", "cmd": "address"}
_FLASH = b"<msg t='sys'><body action='login' r='0'><login z='fair'/></body></msg>\0%xt%gate%address%-1%\0"


class Refused(Exception):
    pass


def dial(port, source="127.0.0.1"):
    return socket.create_connection(("127.0.0.1", port), 30, (source, 0))


class Entries:
    def __init__(self, server, dial=dial, headers=None):
        """`dial` gives a socket that is connected to a port."""
        self._server, self._dial, self._headers = server, dial, headers or {}
        self._open = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for each in self._open:
            each.close()

    def _keep(self, connection):
        self._open.append(connection)
        return connection

    def _http(self, path, body=None):
        method, through = "GET" if body is None else "POST", self._dial(self._server.port)
        reply = fetch(self._server, path, method, body, self._headers, through)
        if reply.status >= 400:
            raise Refused(reply.status)
        return reply.text

    def _webSocket(self, path):
        server = SimpleNamespace(wsUrl=f"ws://127.0.0.1:{self._server.port}{path}")
        client = RawClient(
            server, connected=self._keep(self._dial(self._server.port)), headers=self._headers, status=None
        )
        if client.status != 101:
            raise Refused(client.status)
        return client

    def route(self):
        return self._http("/fair/address/a")

    def webSocket(self):
        connection = self._webSocket("/ws")
        connection.request("login", {"zone": "fair"})
        return connection.request("call", cmd="address")["ok"]

    def polling(self):
        id = self._http("/poll/open", "").strip()
        self._http("/poll/send", "\n".join([f"{id} 1", *map(json.dumps, _NATIVE)]))
        self._http("/poll/receive", f"{id} 0")
        return json.loads(self._http("/poll/receive", f"{id} 1").splitlines()[1])["ok"]

    def tcp(self):
        connection = self._keep(self._dial(self._server.tcpPort))
        connection.sendall(b"".join(len(each).to_bytes(4) + each for each in map(msgspec.msgpack.encode, _NATIVE)))
        with connection.makefile("rb") as stream:
            for _ in _NATIVE:
                message = msgspec.msgpack.decode(stream.read(int.from_bytes(stream.read(4))))
                if "ok" not in message:
                    raise Refused(message["data"]["code"])
        return message["ok"]

    def xmlSocket(self):
        connection = self._keep(self._dial(self._server.smartfoxPort))
        connection.sendall(_FLASH)
        return _readFlash(lambda: connection.recv(65536).decode())

    def ruffle(self):
        connection = self._webSocket("/smartfox")
        connection.sendFrame(_FLASH)
        return _readFlash(lambda: connection.readBytes().decode())

    def tunnel(self):
        def post(text):
            return self._http("/BlueBox/HttpBox.do", urlencode({"sfsHttp": text}))

        token = post("connect")[1:]
        for message in _FLASH.decode().split("\0")[:-1]:
            post(token + message)
        return _readFlash(lambda: post(f"{token}poll"))

    def smartFox2(self):
        connection = self._webSocket("/BlueBox/websocket")
        for id, parameters in ((1, {"zn": "fair"}), (13, {"c": "address"})):
            connection.sendFrame(packets.pack(id, parameters))
            answer = readPacket(connection.readBytes())
        return answer["p"]["p"]["value"]

    def smartFox2Socket(self):
        client = SmartFox2Client(self._keep(self._dial(self._server.smartfox2Port)))
        try:
            client.login("fair")
            return client.call("address", answer="address")["value"]
        except ConnectionError as error:
            raise Refused(error) from None


OVER_HTTP = [Entries.webSocket, Entries.polling, Entries.ruffle, Entries.tunnel, Entries.smartFox2]
CLIENTS = [*OVER_HTTP, Entries.tcp, Entries.xmlSocket, Entries.smartFox2Socket]
EVERY = [*CLIENTS, Entries.route]


def _readFlash(read):
    heard = ""
    while not (match := re.search(r"%xt%address%-1%(.*?)%", heard)):
        if not (more := read()):
            raise Refused(heard)
        heard += more
    return match[1]
