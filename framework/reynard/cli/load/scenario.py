"""What each client does: a function from the user's file, or painting on the pixel board."""

import asyncio
import inspect
import random
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from ...client import Client
from ...loading.importer import Loader
from ..errors import CommandError

Scenario = Callable[[Client, int], Awaitable[object]]

_PAINT_INTERVAL = 0.2


async def paint(client: Client, number: int) -> None:
    await client.login("pixel")
    await client.joinMe()
    coming = client.nextMessage("grid")
    await client.call("grid")
    grid = await coming
    # A random start, so that the clients don't all paint at the same moment.
    due = time.monotonic() + random.uniform(0, _PAINT_INTERVAL)
    while True:
        await asyncio.sleep(due - time.monotonic())
        x, y = random.randrange(grid["width"]), random.randrange(grid["height"])
        await client.call("upd", {"on": random.random() < 0.5, "x": x, "y": y})
        due = max(due + _PAINT_INTERVAL, time.monotonic())


def findScenario(reference: str) -> Scenario:
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise CommandError(f"--scenario takes a file and a function, such as players.py:play, but found {reference!r}.")
    module = Loader(Path.cwd()).importModule(source)
    scenario: Scenario | None = getattr(module, name, None)
    if scenario is None:
        raise CommandError(f"{source} has no function called {name!r}.")
    try:
        inspect.signature(scenario).bind("client", "number")
        fits = inspect.iscoroutinefunction(scenario)
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise CommandError(f"A scenario is declared as `async def {name}(client, number)`, and {reference} is not.")
    return scenario
