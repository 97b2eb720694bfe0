"""Seats clients in configured rooms that run one of the benchmarks' own games."""

from pathlib import Path

from .generator import Client, Generator
from .native import askAll

_JOINING_AT_ONCE = 100


def roomOf(use: str, **settings: object) -> dict:
    """`use` is a file in games/, and a class."""
    return {"extension": {"use": str(Path(__file__).with_name("games") / use), "settings": settings}}


def zoneOf(rooms: dict[str, dict]) -> dict:
    return {"zones": {"bench": {"rooms": rooms}}}


def seat(generator: Generator, rooms: list[str], members: int) -> list[list[Client]]:
    """The clients of each room. They have read all that joining brought them."""
    places, roomFor = [room for room in rooms for _ in range(members)], {}
    for start in range(0, len(places), _JOINING_AT_ONCE):
        wanted = places[start : start + _JOINING_AT_ONCE]
        wave = generator.connect(len(wanted))
        roomFor.update(zip(wave, wanted, strict=True))
        askAll(generator, wave, "login", lambda client: {"zone": "bench", "nick": f"player{client.number}"})
        askAll(generator, wave, "joinRoom", lambda client: {"room": roomFor[client]})
    clients = list(roomFor)
    # A command waits for the room's earlier turns, so the views have come by the time of its answer.
    askAll(generator, clients, "call", cmd="settle")
    return [clients[start : start + members] for start in range(0, len(clients), members)]
