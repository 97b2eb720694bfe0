"""Requests in Reynard's own protocol, for the steps before and after a timed load."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count

import msgspec

from .benchmark import BenchmarkError
from .frames import jsonFrame
from .generator import Client, Generator

requestIds = count(1)
"""Shared, since ids must rise through each session."""


def askAll(
    generator: Generator,
    clients: Iterable[Client],
    op: str,
    dataFor: Callable[[Client], object] = lambda client: None,
    **envelope: object,
) -> dict[Client, list[dict]]:
    """Sends a request from each client. Returns what each heard from then on, once all have their answers."""
    id = next(requestIds)
    heard = {client: [] for client in clients}
    waiting = set(heard)

    def hear(client: Client, payload: bytes) -> None:
        message = msgspec.json.decode(payload)
        if "error" in message:
            raise BenchmarkError(f"Client {client.number} was refused: {message['error']}")
        heard[client].append(message)
        if message.get("re") == id:
            waiting.discard(client)

    for client in heard:
        client.onMessage = partial(hear, client)
        client.send(jsonFrame({"id": id, "op": op, "data": dataFor(client), **envelope}))
    generator.waitForNone(lambda: len(waiting), f"answers to {op}")
    return heard
