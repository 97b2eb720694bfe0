"""Players who make moves in the journal game while its server is killed, and then audit the rooms."""

import contextlib
import itertools
import json
import threading
from collections import Counter

from durability.player import Player
from reynard.extension.randomness import SeededRandom

_IN_FLIGHT = 2


class Mover(Player):
    def __init__(self, server, nick, repeats):
        """One that `repeats` sends its unanswered moves again after a restart, under their old ids."""
        super().__init__(server)
        self.logIn(nick).sit()
        self.call("read")
        [self.room] = self.heard("roomJoined")
        self.sent = {}
        self._repeats = repeats
        self._unanswered = []

    @property
    def acknowledged(self):
        answers = (each for each in self.received if each.get("re") in self.sent and "ok" in each)
        return {(self.user["key"], self.sent[each["re"]], each["ok"]) for each in answers}

    def comeBack(self):
        resumed = self.reconnect().resume()
        assert (resumed["reset"], resumed["user"], resumed["rooms"]) == (True, self.user, [self.room["id"]])
        if not self._repeats:
            self._unanswered.clear()
        for id in self._unanswered:
            self.sendFrame(json.dumps({"id": id, "op": "call", "cmd": "move", "data": [self.sent[id]]}))

    def play(self):
        """Waits for one answer, and leaves the server with work to do."""
        while len(self._unanswered) <= _IN_FLIGHT:
            id = self._lastId + 1
            self.sent[id] = len(self.sent)
            self._unanswered.append(id)
            self.send("call", [self.sent[id]], cmd="move")
        answer = self.readUntil(lambda message: "re" in message)
        assert "ok" in answer or answer["error"]["code"] == "repeatedRequest", answer
        self._unanswered.remove(answer["re"])


class Crowd:
    def __init__(self, server, rooms):
        self._server = server
        self.movers = [Mover(server, f"p{number}", repeats=number % 3 == 0) for number in range(2 * rooms)]

    def playUntilKilled(self, steps, delay):
        """Starts the stopped server. The kill comes `delay` seconds after so many resumes and moves."""
        self._server.start()
        actions = itertools.chain(
            (mover.comeBack for mover in self.movers), itertools.cycle(mover.play for mover in self.movers)
        )
        for action in itertools.islice(actions, steps):
            action()
        killer = threading.Timer(delay, self._server.process.kill)
        killer.start()
        with contextlib.suppress(ConnectionError):
            for action in actions:
                action()
        killer.join()
        self._server.kill()
        for mover in self.movers:
            # What left the server before it died counts as told.
            with contextlib.suppress(OSError):
                mover.readToEnd()

    def audit(self):
        """Starts the stopped server, and counts what is wrong with its rooms, by kind."""
        self._server.start()
        for mover in self.movers:
            mover.comeBack()
            mover.call("read")
        faults = Counter()
        for mover in self.movers:
            faults.update(_faultsOf(mover, [tuple(entry) for entry in mover.call("read")]))
        return dict(+faults)


def _faultsOf(mover, entries):
    told = mover.acknowledged | {tuple(entry) for entry in mover.heard("moved")}
    own = [number for key, number, _ in entries if key == mover.user["key"]]
    stream = SeededRandom(b"")
    stream.seed(mover.room["name"])
    return {
        "missing": len(told - set(entries)),
        "doubled": len(own) - len(set(own)),
        "invented": len(set(own) - set(mover.sent.values())),
        "out of order": own != sorted(own),
        "off the random stream": sum(draw != stream.getrandbits(32) for _, _, draw in entries),
        "wrong view": mover.view != {"moves": len(entries)},
        "seat changed": len({_seatOf(mover, room) for room in mover.heard("roomJoined")}) > 1,
    }


def _seatOf(mover, room):
    [me] = [member for member in room["users"] if member["key"] == mover.user["key"]]
    return room["id"], room["name"], me["playerId"]
