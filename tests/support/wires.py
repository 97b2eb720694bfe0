"""Blocking clients for TCP and polling that behave like `RawClient`, written from the page on transports alone."""

import http.client
import json
import socket

import msgspec

from .sockets import RawClient


class TcpClient(RawClient):
    def __init__(self, server):
        self.socket = socket.create_connection(("127.0.0.1", server.tcpPort), timeout=30)
        self.received, self.pings, self._lastId = [], 0, 0
        self._stream = self.socket.makefile("rb")

    def encode(self, request):
        return msgspec.msgpack.encode(request)

    def sendFrame(self, payload):
        self.socket.sendall(len(payload).to_bytes(4) + payload)

    def readFrame(self):
        try:
            payload = self._stream.read(int.from_bytes(self._stream.read(4)))
        except ConnectionError:
            return False
        if payload:
            self.received.append({"packed": payload} if payload[0] == 0xC1 else msgspec.msgpack.decode(payload))
            if self.received[-1].get("event") == "heartbeat":
                self.pings += 1
                self.sendFrame(self.encode({"op": "ping"}))
        return bool(payload)

    def drop(self):
        self._stream.close()
        self.socket.close()

    def leave(self):
        self.send("logout")
        self.readUntil(lambda message: message.get("event") == "loggedOut")
        self.drop()


class PollingClient(RawClient):
    def __init__(self, server):
        self.http = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
        self.received, self.pings, self._lastId = [], 0, 0
        self._codec = json
        self.sends = self.seen = 0
        self.closeCode = None
        self._unread = []
        self.id = self.post("open", b"")[1].strip()

    def post(self, verb, body):
        self.http.request("POST", f"/poll/{verb}", body)
        self.response = self.http.getresponse()
        return self.response.status, self.response.read()

    def ask(self, verb, number, *lines):
        return self.post(verb, b"\n".join([b"%s %d" % (self.id, number), *lines]))

    def sendFrame(self, payload):
        self.sends += 1
        self.ask("send", self.sends, payload.encode() if isinstance(payload, str) else payload)

    def readFrame(self):
        if not self._unread and self.closeCode is None:
            status, *self._unread = self.ask("receive", self.seen)[1].splitlines()
            self.seen += len(self._unread)
            self.pings += not self._unread
            self.closeCode = None if status == b"open" else int(status.split()[1])
        if self._unread:
            self.received.append(json.loads(self._unread.pop(0)))
            return True
        return self.closeCode is None

    def drop(self):
        self.ask("close", 4000)

    def leave(self):
        self.ask("close", 1000)


TRANSPORTS = {"websocket": RawClient, "tcp": TcpClient, "polling": PollingClient}
