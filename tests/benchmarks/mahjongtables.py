"""Durable MahJong tables, each with three bots in the server and one on a socket. More open until p99 passes 50 ms."""

from collections import deque
from time import perf_counter

import msgspec

from reynard.client.patches import applyPatch
from reynard.games.mahjong.bot import StandIn
from reynard.games.mahjong.rules import PASS
from reynard.games.mahjong.strategy import chooseMove

from .benchmark import BenchmarkError, Figure, Options, percentile
from .frames import jsonFrame
from .generator import PATIENCE, Client, Generator, loadGenerator
from .native import requestIds
from .pace import Pace
from .server import runningServer
from .usage import CpuUse

_STEPS = (100, 250, 500, 750, 1000, 1250, 1500)
_LIMIT = 0.05
# About one turn of a table, so that the tables don't keep step.
_OPENING_SECONDS = 7


class Floor:
    """All the players, with what they have measured since the last `clear`."""

    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self.players: list[Player] = []
        self.thinking: deque[tuple[float, Player]] = deque()
        self.clear()

    def clear(self) -> None:
        self.latencies: list[float] = []
        self.delays: list[float] = []
        self.discards = 0

    def open(self, tables: int, seconds: float) -> None:
        players = [Player(self, client) for client in self.generator.connect(tables)]
        self.players += players
        start = perf_counter()
        for offset, logIn in Pace([player.logIn for player in players], 1 / seconds).schedule(seconds):
            self.play(start + offset - perf_counter())
            logIn()

    def play(self, seconds: float) -> None:
        end = perf_counter() + seconds
        while (now := perf_counter()) < end:
            if self.thinking and self.thinking[0][0] <= now:
                due, player = self.thinking.popleft()
                self.delays.append(now - due)
                player.act()
            else:
                self.generator.readFor(min(end, self.thinking[0][0] if self.thinking else now + StandIn.delay) - now)

    def measure(self, seconds: float) -> None:
        """Goes on until a move has been timed, and all that were sent in time are answered."""
        self.clear()
        self.play(seconds)
        end = perf_counter()
        while not self.latencies or any(player.sentAt < end for player in self.players if player.awaited):
            if perf_counter() > end + PATIENCE:
                raise BenchmarkError(f"Missing moves or answers after {PATIENCE} s.")
            self.play(0.02)


class Player:
    """Opens a table, and plays there with the strategy and the delay of the server's bots."""

    def __init__(self, floor: Floor, client: Client) -> None:
        self.awaited: str | None = None
        self.sentAt = 0.0
        self._floor = floor
        self._client = client
        self._view: dict = {}
        self._step = -1
        client.onMessage = self._receive

    def logIn(self) -> None:
        self._send("login", op="login", data={"zone": "bench"})

    def act(self) -> None:
        if self._view["phase"] in ("deal", "score"):
            self._call("ready")
        else:
            move = chooseMove(self._view) or PASS
            self._call("move", step=self._view["step"], kind=move.kind, tile=move.tile)

    def _call(self, command: str, **arguments: object) -> None:
        self._send(command, op="call", cmd=command, data=arguments)

    def _send(self, name: str, **request: object) -> None:
        self.awaited, self.sentAt = name, perf_counter()
        self._client.send(jsonFrame({"id": next(requestIds), **request}))

    def _receive(self, payload: bytes) -> None:
        message = msgspec.json.decode(payload)
        if "error" in message:
            raise BenchmarkError(f"Client {self._client.number} was refused: {message['error']}")
        if "re" in message:
            answered, self.awaited = self.awaited, None
            if answered == "login":
                self._call("newTable")
            elif answered == "move":
                self._floor.latencies.append(perf_counter() - self.sentAt)
        elif message.get("event") == "state":
            self._see(message["data"])
        elif message.get("event") == "patch":
            self._see(applyPatch(self._view, message["data"]))

    def _see(self, view: dict) -> None:
        self._view, mine = view, view["mine"]
        if mine is not None and view["step"] != self._step:
            self._step = view["step"]
            self._floor.discards += view["exposedBy"] in ("discard", "riichi")
            if mine["discards"] or mine["offers"] or view["phase"] in ("deal", "score"):
                self._floor.thinking.append((perf_counter() + StandIn.delay, self))


def run(options: Options) -> list[Figure]:
    steps = (options.clients,) if options.clients else _STEPS
    lobby = {"use": "reynard.games.mahjong:Lobby", "settings": {"maxTables": steps[-1]}}
    carried, hasMissed, figures = 0, False, []
    with (
        runningServer({"zones": {"bench": {"extensions": {"lobby": lobby}}}}) as server,
        loadGenerator(server.port) as generator,
    ):
        floor = Floor(generator)
        for tables in steps:
            floor.open(tables - len(floor.players), min(_OPENING_SECONDS, options.seconds))
            floor.play(options.seconds / 5)
            start = CpuUse.soFar(server.process.pid)
            floor.measure(options.seconds)
            isCarried = percentile(floor.latencies, 99) < _LIMIT
            # The other figures are those of the most tables that were carried, or of the first step if none was.
            if isCarried or not figures:
                figures = _figures(floor, CpuUse.soFar(server.process.pid) - start)
            if isCarried:
                carried = tables
            # One bad step may be a noisy spell.
            elif hasMissed:
                break
            hasMissed = not isCarried
    return [Figure("Tables carried with p99 under 50 ms", carried, ""), *figures]


def _figures(floor: Floor, used: CpuUse) -> list[Figure]:
    return [
        Figure("Tables for the figures below", len(floor.players), ""),
        Figure("Latency p50", 1e3 * percentile(floor.latencies, 50), "ms"),
        Figure("Latency p99", 1e3 * percentile(floor.latencies, 99), "ms"),
        Figure("Moves timed", len(floor.latencies), ""),
        Figure("Discards a second", floor.discards / used.elapsed, ""),
        Figure("Server CPU per discard", 1e6 * used.server / max(floor.discards, 1), "µs"),
        *used.shares(),
        Figure("Generator lateness p99", 1e3 * percentile(floor.delays or [0], 99), "ms", warnAbove=5),
    ]
