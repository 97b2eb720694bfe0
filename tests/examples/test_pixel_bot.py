import asyncio
import runpy
import subprocess
import sys

from reynard.client import connect
from support.processes import ROOT

BOT = ROOT / "examples/pixel_bot.py"


def runBot(url):
    return subprocess.run([sys.executable, BOT, url], capture_output=True, text=True, timeout=60)


def test_the_bot_leaves_its_fox_on_the_board(serve):
    async def watch(url):
        async with connect(url) as client:
            await client.login("pixel")
            await client.joinMe()
            result = await asyncio.to_thread(runBot, url)
            await client.send("grid")
            return result, (await client.nextMessage("grid"))["cells"]

    result, cells = asyncio.run(watch(serve().url))
    assert (result.returncode, result.stderr) == (0, "")
    fox = runpy.run_path(str(BOT))["FOX"]
    drawn = cells.replace("0", ".").replace("1", "#")
    assert [drawn[y * 32 + 7 : y * 32 + 24] for y in range(8, 24)] == fox


def test_the_bot_explains_a_missing_server_in_one_line(serve):
    server = serve()
    server.stop()
    result = runBot(server.url)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith(f"Could not connect to {server.url}")
