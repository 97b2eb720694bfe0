"""Checks every delivery of a room's broadcasts."""

from collections.abc import Callable, Hashable
from time import perf_counter

from .benchmark import BenchmarkError


class Ledger:
    """Every member must get each message once, all in the same order, and each sender's in the order sent.

    Only the first copy of a message is decoded, by `identify`. The other copies must be the same bytes.
    """

    def __init__(self, name: str, members: int, identify: Callable[[bytes], Hashable]) -> None:
        self.sent = 0
        self.latencies: list[float] = []
        self._name = name
        self._identify = identify
        self._inFlight: dict[Hashable, tuple[int, int, float]] = {}
        self._order: list[tuple[bytes, float]] = []
        self._received = [0] * members
        self._latestFrom = [0] * members

    @property
    def missing(self) -> int:
        return self.sent * len(self._received) - sum(self._received)

    def expect(self, sender: int, key: Hashable) -> None:
        """`key` is what `identify` will make of the broadcast."""
        if key in self._inFlight:
            raise BenchmarkError(f"In {self._name}, {key} is due again and has not yet been delivered.")
        self.sent += 1
        self._inFlight[key] = (self.sent, sender, perf_counter())

    def receive(self, member: int, payload: bytes) -> None:
        now, position = perf_counter(), self._received[member]
        if position == len(self._order):
            self._admit(payload)
        expected, sentAt = self._order[position]
        if payload != expected:
            raise BenchmarkError(f"Wrong delivery in {self._name}: one member got {expected!r}, another {payload!r}.")
        self._received[member] = position + 1
        self.latencies.append(now - sentAt)

    def _admit(self, payload: bytes) -> None:
        entry = self._inFlight.pop(self._identify(payload), None)
        if entry is None:
            raise BenchmarkError(f"Wrong delivery in {self._name}: {payload!r} was not sent, or came twice.")
        number, sender, sentAt = entry
        if number < self._latestFrom[sender]:
            raise BenchmarkError(f"Wrong delivery in {self._name}: {payload!r} came after its sender's next.")
        self._latestFrom[sender] = number
        self._order.append((payload, sentAt))
