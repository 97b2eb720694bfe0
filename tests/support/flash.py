"""A SmartFoxServer 1.x client that keeps the tables of a real one, and fails where a real one would throw."""

import socket
import urllib.parse
import urllib.request
from collections import deque
from xml.etree import ElementTree

from websockets.sync.client import connect

_NEED_THE_ROOM = ("joinOK", "uER", "userGone", "pubMsg", "prvMsg", "dataObj", "rVarsUpdate", "swSpec", "swPl", "uCount")


class Socket:
    def __init__(self, server):
        self.socket = socket.create_connection(("127.0.0.1", server.smartfoxPort), 30)

    def write(self, data):
        self.socket.sendall(data)

    def read(self):
        return self.socket.recv(65536)

    def close(self):
        self.socket.close()


class WebSocket:
    def __init__(self, server):
        self.socket = connect(f"ws://127.0.0.1:{server.port}/smartfox", proxy=None).__enter__()
        self.write, self.close = self.socket.send, self.socket.close

    def read(self):
        data = next(iter(self.socket), b"")
        assert isinstance(data, bytes)
        return data


class Tunnel:
    def __init__(self, server):
        self._url = f"{server.url}/BlueBox/HttpBox.do"
        self.token = b""
        answer = self.post(b"connect")
        assert (answer[:1], len(answer)) == (b"#", 33)
        self.token = answer[1:]

    def post(self, text):
        body = urllib.parse.urlencode({"sfsHttp": self.token + text}).encode()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self._url, body, 30) as response:
            return response.read()

    def write(self, data):
        for message in data.split(b"\0")[:-1]:
            assert self.post(message) == b"ok"

    def read(self):
        for _ in range(100):
            if (answer := self.post(b"poll")) != b"ok":
                return b"" if answer == b"ERR#01" else answer.replace(b"\n", b"\0")
        raise TimeoutError

    def close(self):
        self.post(b"disconnect")


class FlashClient:
    def __init__(self, server, carrier=Socket):
        self.carrier = carrier(server)
        self.id = None
        self.rooms, self.members = {}, {}
        """Ids by name, and the users of each joined room."""
        self.unclaimed = []
        self._stream, self._frames = b"", deque()

    def send(self, *frames):
        self.carrier.write(b"".join((each if isinstance(each, bytes) else each.encode()) + b"\0" for each in frames))

    def system(self, action, content="", room=-1):
        self.send(f"<msg t ='sys'><body action='{action}' r='{self.rooms.get(room, room)}'>{content}</body></msg>")

    def read(self):
        """None once the connection has ended."""
        while not self._frames:
            if not (data := self.carrier.read()):
                return None
            *frames, self._stream = (self._stream + data).split(b"\0")
            self._frames += frames
        frame = self._frames.popleft()
        assert 0 < len(frame) <= 32_767
        if frame.startswith(b"<msg t='sys'>"):
            self._track(ElementTree.fromstring(frame)[0])
        return frame.decode()

    def _track(self, body):
        action, room = body.get("action"), int(body.get("r", -1))
        assert action not in _NEED_THE_ROOM or room in self.rooms.values(), f"{action} in an unknown room"
        if action in ("pubMsg", "dataObj", "userGone", "uVarsUpdate"):
            assert int(body.find("user").get("id")) in self.members[room], f"{action} of an unknown user"
        if action == "logOK":
            self.id = int(body[0].get("id"))
        elif action in ("rmList", "roomAdd"):
            self.rooms |= {each[0].text: int(each.get("id")) for each in body.iter("rm")}
        elif action == "roomDel":
            self.rooms = {name: id for name, id in self.rooms.items() if id != int(body[0].get("id"))}
        elif action == "joinOK":
            self.members[room] = {int(each.get("i")) for each in body.iter("u")}
            assert self.id in self.members[room]
        elif action == "uER":
            self.members[room].add(int(body[0].get("i")))
        elif action == "userGone":
            self.members[room].remove(int(body[0].get("id")))
        elif action == "logout":
            self.rooms, self.members = {}, {}

    def next(self, part):
        """The first unclaimed frame that holds `part`. A single word stands for that action."""
        part = f"action='{part}'" if part.isalpha() else part
        checked = 0
        while True:
            for frame in self.unclaimed[checked:]:
                if part in frame:
                    self.unclaimed.remove(frame)
                    return frame
            checked = len(self.unclaimed)
            frame = self.read()
            assert frame is not None, f"The connection ended without {part}: {self.unclaimed[-3:]}"
            self.unclaimed.append(frame)

    def content(self, action):
        """What the next such body holds."""
        return self.next(action).split(">", 2)[2].removesuffix("</body></msg>")

    def ask(self, action, content="", room=-1, answer=None):
        self.system(action, content, room)
        return self.content(answer or action)

    def settle(self):
        """The unclaimed frames that came before the answer to a new call, but for counts."""
        self.send('{"t":"xt","b":{"x":"ext","c":"settle","r":-1}}')
        self.next('"cmd":"settle"')
        frames, self.unclaimed = self.unclaimed, []
        return [frame for frame in frames if "uCount" not in frame]

    def login(self, nick, zone="chat", password="", answer="logOK"):
        login = f"<login z='{zone}'><nick><![CDATA[{nick}]]></nick><pword><![CDATA[{password}]]></pword></login>"
        return self.ask("login", login, 0, answer)

    def join(self, room, answer="joinOK", **options):
        options = {"id": self.rooms.get(room, room), "pwd": "null", "spec": 0, "leave": 1, "old": -1} | options
        element = "<room " + "".join(f"{key}='{value}' " for key, value in options.items()) + "/>"
        return self.ask("joinRoom", element, answer=answer)

    def enter(self, nick, room="Hall", zone="chat"):
        self.login(nick, zone)
        self.ask("getRmList", answer="rmList")
        if room:
            self.join(room)
        self.unclaimed.clear()
        return self
