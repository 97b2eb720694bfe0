"""Rooms of 50, where each client paints 2 pixels a second."""

from .benchmark import Figure, Options
from .painting import measurePainting


def run(options: Options) -> list[Figure]:
    return measurePainting(clients=options.clients or 500, roomSize=50, rate=2, seconds=options.seconds)
