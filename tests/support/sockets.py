"""A blocking WebSocket client that does nothing by itself, not even answer a ping, unless it is reading."""

import json
import socket
from collections import deque

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri


class RawClient:
    def __init__(
        self, server, receiveBuffer=None, subprotocols=None, codec=json, connected=None, headers=None, status=101
    ):
        self.socket = connected or socket.socket()
        if connected is None:
            if receiveBuffer:
                self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receiveBuffer)
            self.socket.connect(("127.0.0.1", server.port))
        self.socket.settimeout(30)
        self.protocol = ClientProtocol(parse_uri(server.wsUrl), subprotocols=subprotocols, max_size=None)
        self.received = []
        self.pings = 0
        self._codec = codec
        self._events = deque()
        self._lastId = 0
        handshake = self.protocol.connect()
        handshake.headers.update(headers or {})
        self.protocol.send_request(handshake)
        self.flush()
        self.status = self._nextEvent().status_code
        assert status in (None, self.status)

    def flush(self):
        self.socket.sendall(b"".join(self.protocol.data_to_send()))

    def _nextEvent(self):
        while not self._events:
            try:
                data = self.socket.recv(1 << 20)
                self.protocol.receive_data(data)
                self._events += self.protocol.events_received()
                if not self.protocol.close_rcvd:
                    self.flush()
            except ConnectionError:
                data = b""
            if not data and not self._events:
                return None
        return self._events.popleft()

    def encode(self, request):
        return self._codec.dumps(request)

    def sendFrame(self, payload):
        if isinstance(payload, str):
            self.protocol.send_text(payload.encode())
        else:
            self.protocol.send_binary(payload)
        self.flush()

    def send(self, op, data=None, **envelope):
        self._lastId += 1
        request = {"id": self._lastId, "op": op, "data": data, **envelope}
        self.sendFrame(self.encode(request))
        return request["id"]

    def readBytes(self):
        return bytes(self._nextEvent().data)

    def readFrame(self):
        """False once the connection has ended."""
        frame = self._nextEvent()
        if isinstance(frame, Frame) and frame.opcode in (Opcode.TEXT, Opcode.BINARY):
            data = bytes(frame.data)
            self.received.append({"packed": data} if data[0] == 0xC1 else self._codec.loads(data))
        self.pings += frame is not None and frame.opcode is Opcode.PING
        return frame is not None

    def readUntil(self, matches):
        """Reads on to the next message that matches."""
        checked = len(self.received)
        while self.readFrame():
            if len(self.received) > checked and matches(self.received[-1]):
                return self.received[-1]
            checked = len(self.received)
        raise ConnectionError(f"The connection ended. Last messages: {self.received[-3:]}")

    def request(self, op, data=None, **envelope):
        id = self.send(op, data, **envelope)
        return self.readUntil(lambda message: message.get("re") == id)

    def join(self, nick, zone):
        self.login = self.request("login", {"zone": zone, "nick": nick})["ok"]
        assert "ok" in self.request("joinMe")
        return self

    def drop(self):
        self.socket.close()

    def leave(self):
        self.protocol.send_close(1000)
        self.flush()

    def readToEnd(self):
        """The close code, once the server has closed the connection."""
        while self.readFrame():
            pass
        self.socket.close()
        return self.protocol.close_rcvd.code if self.protocol.close_rcvd else 1006
