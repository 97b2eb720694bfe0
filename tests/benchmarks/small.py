"""Rooms of 4, where each client paints 5 pixels a second."""

from .benchmark import Figure, Options
from .painting import measurePainting


def run(options: Options) -> list[Figure]:
    return measurePainting(clients=options.clients or 1000, roomSize=4, rate=5, seconds=options.seconds)
