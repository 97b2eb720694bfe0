"""A scenario for `reynard load --scenario examples/load_scenario.py:chat`, against the demo."""

import asyncio
import random

from reynard.client import Client


async def chat(client: Client, number: int) -> None:
    await client.login("pixel")
    await client.joinMe()
    while True:
        await client.publicMessage(f"Hello from {number}")
        await asyncio.sleep(random.uniform(0.5, 1.5))
