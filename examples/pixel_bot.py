"""Draws a fox on the pixel board. Run `reynard serve`, open the board, then: python examples/pixel_bot.py [URL]"""

import asyncio
import sys

from reynard import Refusal
from reynard.client import connect

FOX = """
##.............##
###...........###
#.##.........##.#
#..##.......##..#
#..###########..#
#################
#################
####..#####..####
####..#####..####
#################
#...#########...#
.#....#####....#.
..##...###...##..
....##.....##....
......#####......
.......###.......
""".split()  # noqa: SIM905


async def draw(url: str) -> None:
    async with connect(url) as client:
        user = await client.login("pixel")
        await client.joinMe()
        await client.send("grid")
        grid = await client.nextMessage("grid")

        left = (grid["width"] - len(FOX[0])) // 2
        top = (grid["height"] - len(FOX)) // 2
        for y, row in enumerate(FOX, top):
            for x, mark in enumerate(row, left):
                if mark == "#" and 0 <= x < grid["width"] and 0 <= y < grid["height"]:
                    await client.call("upd", {"on": True, "x": x, "y": y})
            await asyncio.sleep(0.05)  # Slow enough to watch.

        await client.publicMessage("I drew you a fox.")
        print(f"{user.name} drew a fox.")


if __name__ == "__main__":
    try:
        asyncio.run(draw(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8080"))
    except Refusal as refusal:
        sys.exit(refusal.message)
