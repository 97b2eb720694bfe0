"""Follows the demo's beacon over raw TCP, and draws it as a line of text.

Usage: python beacon_watcher.py [URL] [SECONDS]
"""

import asyncio
import sys

from reynard.client import Refusal, connect

WIDTH = 60


def show(position: dict[str, float]) -> None:
    lane = ("-" * round(position["x"] * WIDTH) + "o").ljust(WIDTH + 1, "-")
    print(f"{lane} x={position['x']:.3f} y={position['y']:.3f}", flush=True)


async def watch(url: str = "tcp://127.0.0.1:9340", seconds: str = "30") -> None:
    async with connect(url) as client:
        client.onMessage("position", show)
        client.onMessage("joined", lambda who: print(f"Watcher {who['id']} joined", flush=True))
        client.onMessage("left", lambda who: print(f"Watcher {who['id']} left", flush=True))
        await client.login("beacon")
        await client.joinMe()
        await asyncio.sleep(float(seconds))


if __name__ == "__main__":
    try:
        asyncio.run(watch(*sys.argv[1:3]))
    except Refusal as refusal:
        sys.exit(refusal.message)
    except KeyboardInterrupt:
        pass
