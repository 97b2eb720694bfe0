"""A SmartFoxServer 2X client on TCP. It reconnects as the vendor's C# client does, and checks every packet's types."""

import socket
import struct

from reynard.protocols.smartfox2 import packets

from .widths import readPacket


class SmartFox2Client:
    def __init__(self, connection):
        """`connection` is a port, such as `server.smartfox2Port`, or a connected socket."""
        self.socket = None
        self.port = connection if isinstance(connection, int) else connection.getpeername()[1]
        self.token = self.roomId = None
        self.unread = []
        """The packets that nobody has waited for yet, each as its id and its parameters."""
        self._attach(None if isinstance(connection, int) else connection)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    def _attach(self, connection=None):
        self.socket = connection or socket.create_connection(("127.0.0.1", self.port), 30)
        self._splitter = packets.Splitter(2**24)

    def send(self, id, **parameters):
        self.socket.sendall(packets.pack(id, parameters))

    def take(self, *ids, fits=lambda parameters: True):
        """The parameters of the first unread packet that has one of the ids and fits."""
        while not (found := [each for each in self.unread if each[0] in ids and fits(each[1])]):
            if not (data := self.socket.recv(65536)):
                raise ConnectionError(f"The server has closed the connection after {self.unread}")
            self.unread += [(each["a"], each["p"]) for each in map(readPacket, self._splitter.feed(data))]
        self.unread.remove(found[0])
        if found[0][0] == 4 and "r" in found[0][1]:
            self.roomId = found[0][1]["r"][0]
        return found[0][1]

    def ask(self, id, **parameters):
        self.send(id, **parameters)
        return self.take(id)

    def login(self, zone, name="", **more):
        self.token = self.token or self.ask(0, api="1.8.1", cl=".Net")["tk"]
        return self.ask(1, zn=zone, un=name, **more)

    def message(self, name, fits=lambda data: True):
        """The data of an extension's message."""
        return self.take(13, fits=lambda parameters: parameters["c"] == name and fits(parameters["p"]))["p"]

    def call(self, cmd, data=None, room=-1, answer=None):
        self.send(13, c=cmd, r=room, p=data or {})
        return self.message(answer) if answer else None

    def cut(self):
        """Loses the connection, without a goodbye."""
        # What has arrived is acknowledged first, or the server would send it again.
        if hasattr(socket, "TCP_QUICKACK"):
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()

    def reconnect(self, connection=None):
        """Gives whether the session goes on."""
        self._attach(connection)
        self.send(0, api="1.8.1", cl=".Net", rt=self.token)
        answer = self.take(0, 1006)
        self.token = answer.get("tk", self.token)
        return "tk" in answer


class SmartFox2Painter(SmartFox2Client):
    """In a room of the demo's pixel board."""

    def __init__(self, port, name, room=None):
        """Without the name of a room, it takes the one that the board chooses."""
        super().__init__(port)
        self.login("pixel", name)
        if room is None:
            self.call("jme")
        else:
            self.send(4, n=room)
        self.roomName = self.take(4)["r"][1]

    def draw(self, x, y, on=True):
        self.call("upd", {"on": on, "x": x, "y": y}, self.roomId)

    def seePixel(self, x, y):
        """Waits until somebody else has drawn there, and gives whether the pixel is on."""
        return self.message("upd", lambda data: (data["x"], data["y"]) == (x, y))["on"]
