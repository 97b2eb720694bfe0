"""The pixel board, painted by native clients and then by SmartFoxServer 1.x clients in the string form."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from . import frames
from .benchmark import BenchmarkError, Figure, Options, quotient
from .generator import Client, Generator
from .painting import NativeBrush, Pixel, measurePainting

_JOINING_AT_ONCE = 100


def _frame(message: str) -> bytes:
    return frames.frame(frames.BINARY, message.encode() + b"\0")


def _system(action: str, content: str = "") -> str:
    return f"<msg t='sys'><body action='{action}' r='0'>{content}</body></msg>"


def _askAll(
    generator: Generator, clients: list[Client], messageFor: Callable[[Client], str], answer: bytes
) -> dict[Client, list[bytes]]:
    heard, waiting = {client: [] for client in clients}, set(clients)

    def hear(client: Client, payload: bytes) -> None:
        heard[client].append(payload)
        if answer in payload:
            waiting.discard(client)

    for client in clients:
        client.onMessage = partial(hear, client)
        client.send(_frame(messageFor(client)))
    generator.waitForNone(lambda: len(waiting), f"answers with {answer.decode()}")
    return heard


def _login(client: Client) -> str:
    return _system("login", f"<login z='pixel'><nick>painter{client.number}</nick><pword></pword></login>")


class StringBrush(NativeBrush):
    config: ClassVar[dict] = {"smartfox": {"pushPolicy": False}}

    def fillRooms(self, generator: Generator, clients: int, roomSize: int) -> dict[int, list[Client]]:
        rooms = defaultdict(list)
        for joined in range(0, clients, _JOINING_AT_ONCE):
            wave = generator.connect(min(_JOINING_AT_ONCE, clients - joined), "/smartfox")
            _askAll(generator, wave, _login, b"xtRes")
            for client, heard in _askAll(generator, wave, lambda _: "%xt%pixel%jme%-1%", b"joinOK").items():
                rooms[int(re.search(rb"'joinOK' r='(\d+)'", b"".join(heard))[1])].append(client)
        if len(rooms) != -(-clients // roomSize):
            raise BenchmarkError(f"{clients} clients should fill rooms of {roomSize}, but took {len(rooms)} rooms.")
        self.roundTrip(generator, [client for members in rooms.values() for client in members])
        return rooms

    def frameOf(self, on: bool, x: int, y: int) -> bytes:
        return _frame(f"%xt%pixel%upd%-1%{on:d}%{x}%{y}%")

    def pixelOf(self, roomId: int, payload: bytes) -> Pixel | None:
        match = re.fullmatch(rb"%xt%upd%(\d+)%([01])%(\d+)%(\d+)%\0", payload)
        return (match[2] == b"1", int(match[3]), int(match[4])) if match and int(match[1]) == roomId else None

    def roundTrip(self, generator: Generator, clients: list[Client]) -> dict[Client, list]:
        return _askAll(generator, clients, lambda _: _system("roundTrip"), b"roundTripRes")


def run(options: Options) -> list[Figure]:
    figures, shares = [], []
    for label, clients, roomSize, rate in (("Rooms of 4", 500, 4, 5), ("Rooms of 50", 250, 50, 2)):
        runs = [
            measurePainting(options.clients or clients, roomSize, rate, options.seconds, brush)
            for brush in (NativeBrush(), StringBrush())
        ]
        native, string = (each[0].value for each in runs)
        shares += [figure for each in runs for figure in each if figure.unit == "% of a core"]
        figures += [
            Figure(f"{label}: native CPU per delivery", native, "µs"),
            Figure(f"{label}: string CPU per delivery", string, "µs"),
            Figure(f"{label}: string to native", quotient(string, native), "times"),
        ]
    busiest = {each.label: each for each in sorted(shares, key=lambda each: each.value)}
    return figures + sorted(busiest.values(), key=lambda each: each.label)
