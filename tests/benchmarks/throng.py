"""A crowd goes through the pixel board step by step, in waves and at rates that do not depend on its size."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from .benchmark import BenchmarkError
from .generator import Client, Generator
from .native import askAll
from .painting import NativeBrush, Painting
from .usage import cpuSeconds

ROOM_SIZE = 3
LIMBO = "Hall"

_WAVE = 50
_RESUMING_WAVE = 500
_WATCHERS = 20
_WATCHED_WAVE_SECONDS = 0.05
_PIXELS_A_SECOND = 1500
_PAGE = 20


class Throng:
    def __init__(self, generator: Generator, serverPid: int) -> None:
        self.clients: list[Client] = []
        self.rooms: dict[int, list[Client]] = defaultdict(list)
        self.outage = 0.0
        """Seconds from the first drop to the last resume."""
        self._generator = generator
        self._pid = serverPid
        self._tokens: dict[Client, str] = {}
        self._seconds: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def costs(self) -> dict[str, float]:
        """The server's CPU seconds for one of each step."""
        return {step: seconds / self._counts[step] for step, seconds in self._seconds.items()}

    def visit(self, size: int, sample: int, seconds: float) -> None:
        """The steps that not everybody takes are taken by `sample` clients, from all over the crowd."""
        self._arrive(size)
        self._paint(seconds)
        chosen = self.clients[:: size // sample]
        self._listRooms(chosen)
        self._rejoinWatched(chosen)
        for wave in _waves(self.clients[: 2 * size // 3], _WAVE):
            with self._timing("Limbo join", len(wave)):
                askAll(self._generator, wave, "joinRoom", lambda client: {"room": LIMBO, "leave": False})
        self._dropAndResume()

    def leave(self) -> None:
        askAll(self._generator, self.clients, "logout")
        self._generator.drop(self.clients)

    @contextmanager
    def _timing(self, step: str, count: int) -> Iterator[None]:
        before = cpuSeconds(self._pid)
        yield
        self._seconds[step] += cpuSeconds(self._pid) - before
        self._counts[step] += count

    def _arrive(self, size: int) -> None:
        generator = self._generator
        while count := min(_WAVE, size - len(self.clients)):
            with self._timing("Connect", count):
                wave = generator.connect(count)
            with self._timing("Login", count):
                logins = askAll(generator, wave, "login", lambda client: {"zone": "pixel", "nick": f"p{client.number}"})
            with self._timing("joinMe", count):
                joins = askAll(generator, wave, "joinMe")
            for client in wave:
                self._tokens[client] = logins[client][0]["ok"]["resumeToken"]
                self.rooms[_event(client, joins[client], "roomJoined")["room"]].append(client)
                _event(client, joins[client], "roomList")
            self.clients += wave
        if (sizes := set(map(len, self.rooms.values()))) != {ROOM_SIZE}:
            raise BenchmarkError(f"{size} clients should fill rooms of {ROOM_SIZE}, but the rooms hold {sizes}.")
        askAll(generator, self.clients, "ping")

    def _paint(self, seconds: float) -> None:
        painting = Painting(self._generator, self.rooms, _PIXELS_A_SECOND / len(self.clients), NativeBrush())
        with self._timing("Message", 0):
            sent = len(painting.run(seconds))
        self._counts["Message"] += sent
        painting.finish()

    def _listRooms(self, chosen: list[Client]) -> None:
        # Each page starts somewhere else, and early enough to be full.
        starts = sorted(self.rooms)[:-_PAGE] or [0]
        for wave in _waves(chosen, _WAVE):
            with self._timing("Room list page", len(wave)):
                pages = askAll(
                    self._generator,
                    wave,
                    "getRoomList",
                    lambda client: {"after": starts[client.number // ROOM_SIZE % len(starts)], "limit": _PAGE},
                )
            if any(len(heard[-1]["ok"]["rooms"]) < min(_PAGE, len(self.rooms)) for heard in pages.values()):
                raise BenchmarkError("A page of the room list was short.")

    def _rejoinWatched(self, chosen: list[Client]) -> None:
        generator = self._generator
        watchers = generator.connect(_WATCHERS)
        askAll(generator, watchers, "login", lambda client: {"zone": "pixel"})
        askAll(generator, watchers, "getRoomList", lambda client: {"watch": True})
        untold = set(watchers)
        for watcher in watchers:
            watcher.onMessage = lambda payload, watcher=watcher: (
                b'"roomListChanged"' in payload and untold.discard(watcher)
            )
        # Changes are gathered by the clock, so these waves keep to it. One client from each of as many rooms goes
        # in a wave, or the smaller crowd would have fewer rooms to announce.
        movers = [client for seat in range(ROOM_SIZE) for client in chosen[seat::ROOM_SIZE]]
        with self._timing("Leave and joinMe, watched", len(movers)):
            for wave in _waves(movers, _WAVE):
                due = perf_counter() + _WATCHED_WAVE_SECONDS
                askAll(generator, wave, "leaveRoom")
                askAll(generator, wave, "joinMe")
                generator.readFor(due - perf_counter())
            generator.waitForNone(lambda: len(untold), "changes to the room list")
        askAll(generator, watchers, "logout")
        generator.drop(watchers)

    def _dropAndResume(self) -> None:
        generator, dropped, start = self._generator, self.clients, perf_counter()
        self.clients = []
        with self._timing("Drop and resume", len(dropped)):
            # All go before any returns, so that they never count twice against maxConnectionsPerAddress.
            generator.drop(dropped)
            for wave in _waves(dropped, _RESUMING_WAVE):
                resumes = {
                    new: {"resumeToken": self._tokens[old], "seen": old.seen}
                    for new, old in zip(generator.connect(len(wave)), wave, strict=True)
                }
                for client, heard in askAll(generator, resumes, "resume", resumes.get).items():
                    if heard[0]["ok"]["reset"] or not heard[0]["ok"]["rooms"]:
                        raise BenchmarkError(f"Client {client.number} lost its messages or its seat: {heard[0]}")
                self.clients += resumes
        self.outage = perf_counter() - start


def _waves(clients: list[Client], size: int) -> Iterator[list[Client]]:
    return (clients[start : start + size] for start in range(0, len(clients), size))


def _event(client: Client, heard: list[dict], name: str) -> dict:
    for message in heard:
        if message.get("event") == name:
            return message
    raise BenchmarkError(f"Client {client.number} got no {name}.")
