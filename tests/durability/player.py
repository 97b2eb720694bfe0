"""A client that resumes only when told to, so that a test never waits for a back-off."""

from reynard.client.patches import applyPatch
from support.sockets import RawClient


class Player(RawClient):
    """Its request ids, and what it has received, run on from one connection to the next."""

    def __init__(self, server, token=None):
        super().__init__(server)
        self.server = server
        self.token = token

    def ask(self, op, **data):
        answer = self.request(op, data)
        assert "ok" in answer, answer
        return answer["ok"]

    def logIn(self, nick="", op="login", **credentials):
        answer = self.ask(op, zone="test", nick=nick, **credentials)
        self.user, self.token = answer["user"], answer["resumeToken"]
        return self

    def sit(self, room=None):
        answer = self.request("joinMe") if room is None else self.request("joinRoom", {"room": room})
        assert "ok" in answer, answer
        return self

    def reconnect(self):
        kept = self._lastId, self.received
        self.socket.close()
        try:
            super().__init__(self.server)
        except AttributeError:
            raise ConnectionError("The connection ended during the handshake.") from None
        finally:
            self._lastId, self.received = kept
        return self

    def resume(self):
        answer = self.request("resume", {"resumeToken": self.token})
        assert "ok" in answer, answer
        self.token = answer["ok"]["resumeToken"]
        self._lastId = max(self._lastId, answer["ok"]["lastRequest"])
        return answer["ok"]

    def call(self, command, **arguments):
        answer = self.request("call", arguments, cmd=command)
        assert "ok" in answer, answer
        return answer["ok"]

    def refusalOf(self, command, **arguments):
        return self.request("call", arguments, cmd=command).get("error", {}).get("code")

    def heard(self, name):
        """The data of each event or message of that name so far."""
        return [each["data"] for each in self.received if name in (each.get("event"), each.get("msg"))]

    @property
    def view(self):
        view = None
        for message in self.received:
            if message.get("event") == "state":
                view = message["data"]
            elif message.get("event") == "patch":
                view = applyPatch(view, message["data"])
        return view

    def untilView(self, matches):
        if self.view is None or not matches(self.view):
            self.readUntil(lambda message: message.get("event") in ("state", "patch") and matches(self.view))
        return self.view
