"""Seats clients at the bundled pixel board."""

from collections import defaultdict

from .benchmark import BenchmarkError
from .generator import Client, Generator
from .native import askAll

_JOINING_AT_ONCE = 100


def pixelConfig(roomSize: int) -> dict:
    return {"zones": {"pixel": {"extensions": {"pixel": {"use": "pixelBoard", "settings": {"roomSize": roomSize}}}}}}


def fillRooms(generator: Generator, clients: int, roomSize: int) -> dict[int, list[Client]]:
    """The clients of each room, by its id. They have read all that joining brought them."""
    rooms = defaultdict(list)
    for joined in range(0, clients, _JOINING_AT_ONCE):
        wave = generator.connect(min(_JOINING_AT_ONCE, clients - joined))
        askAll(generator, wave, "login", lambda client: {"zone": "pixel", "nick": f"painter{client.number}"})
        for client, heard in askAll(generator, wave, "joinMe").items():
            for message in heard:
                if message.get("event") == "roomJoined":
                    rooms[message["room"]].append(client)
    sizes = sorted(map(len, rooms.values()), reverse=True)
    if sizes != [min(roomSize, clients - seated) for seated in range(0, clients, roomSize)]:
        raise BenchmarkError(f"{clients} clients should fill rooms of {roomSize}, but the rooms hold {sizes}.")
    askAll(generator, [client for members in rooms.values() for client in members], "ping")
    return rooms
