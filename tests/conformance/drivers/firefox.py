"""The JavaScript client in Firefox. This passes the lines between the runner and a page."""

import asyncio
import mimetypes
import sys
import tempfile
from pathlib import Path

from websockets.asyncio.server import serve

ROOT = Path(__file__).parents[3]
sys.path.insert(0, str(ROOT / "tests"))
from support.firefox import Firefox, Tab  # noqa: E402

PAGE = "/tests/conformance/drivers/firefox.html"
FILES = {PAGE, "/tests/conformance/drivers/orders.mjs", "/framework/reynard/client/reynard.js"}


def serveFile(connection, request):
    if request.path not in FILES:
        return None
    response = connection.respond(200, (ROOT / request.path[1:]).read_text("utf-8"))
    del response.headers["Content-Type"]
    response.headers["Content-Type"] = f"{mimetypes.guess_type(request.path)[0]}; charset=utf-8"
    return response


async def main(firefox):
    loop, orders = asyncio.get_running_loop(), asyncio.StreamReader(2**24)
    connected = loop.create_future()

    async def printLines(page):
        connected.set_result(page)
        async for line in page:
            print(line, flush=True)

    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(orders), sys.stdin)
    server = await serve(printLines, "127.0.0.1", 0, process_request=serveFile, max_size=None)
    await asyncio.to_thread(Tab(firefox).goto, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{PAGE}")
    page = await connected
    # Orders that were written together stay together.
    while lines := await orders.read(2**24):
        await page.send((lines if lines.endswith(b"\n") else lines + await orders.readline()).decode())


with tempfile.TemporaryDirectory() as profile, Firefox(Path(profile)) as running:
    asyncio.run(main(running))
