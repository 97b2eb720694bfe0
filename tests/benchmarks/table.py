"""Sends the commands of one room, each of which changes every member's view, and checks what comes back."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

import msgspec

from .benchmark import BenchmarkError
from .frames import jsonFrame
from .generator import Client, Generator
from .native import requestIds


class _Message(msgspec.Struct):
    re: int | None = None
    event: str | None = None
    error: object = None


_decode = msgspec.json.Decoder(_Message).decode


class Table:
    """Each command must get its answer, and each member one patch for it."""

    def __init__(self, members: list[Client], command: str, argumentsFor: Callable[[int], object]) -> None:
        """`argumentsFor` gets the number of commands so far."""
        self.latencies: list[float] = []
        self.patches = 0
        self.patchBytes = 0
        self.flatOutUntil = 0.0
        """Until this time, each answer brings on the next command."""
        self._members = members
        self._command = command
        self._argumentsFor = argumentsFor
        self._sent = 0
        self._sentAt: dict[int, float] = {}
        self._patchesDue = [0] * len(members)
        for seat, client in enumerate(members):
            client.onMessage = partial(self._receive, seat)

    @property
    def missing(self) -> int:
        return len(self._sentAt) + sum(self._patchesDue)

    def send(self) -> None:
        """The members take turns."""
        id, client = next(requestIds), self._members[self._sent % len(self._members)]
        frame = jsonFrame({"id": id, "op": "call", "cmd": self._command, "data": self._argumentsFor(self._sent)})
        self._sent += 1
        self._patchesDue = [due + 1 for due in self._patchesDue]
        self._sentAt[id] = perf_counter()
        client.send(frame)

    def _receive(self, seat: int, payload: bytes) -> None:
        message = _decode(payload)
        if message.event == "patch" and self._patchesDue[seat]:
            self._patchesDue[seat] -= 1
            self.patches += 1
            self.patchBytes += len(payload)
        elif message.error is None and message.re in self._sentAt:
            now = perf_counter()
            self.latencies.append(now - self._sentAt.pop(message.re))
            if now < self.flatOutUntil:
                self.send()
        else:
            raise BenchmarkError(f"Wrong delivery: client {self._members[seat].number} got {payload[:200]!r}.")


def playFlatOut(generator: Generator, tables: list[Table], seconds: float) -> list[float]:
    """Keeps one command in flight at each table. Returns their latencies."""
    deadline = perf_counter() + seconds
    for table in tables:
        table.flatOutUntil = deadline
        table.send()
    generator.readFor(deadline - perf_counter())
    return collect(generator, tables)


def collect(generator: Generator, tables: list[Table]) -> list[float]:
    """Waits for all that is due. Returns the latencies since the last call."""
    generator.waitForNone(lambda: sum(table.missing for table in tables), "answers and patches")
    latencies = [latency for table in tables for latency in table.latencies]
    for table in tables:
        table.latencies.clear()
    return latencies
