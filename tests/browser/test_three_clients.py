import queue
import subprocess
import threading
from contextlib import contextmanager

from playwright.sync_api import expect

from support.pixelpage import drag, expectPixels, join
from support.programs import requireCSharp
from support.proxy import Proxy
from support.smartfox2 import SmartFox2Painter


class ConsolePainter:
    """At the keyboard of examples/csharp."""

    def __init__(self, process):
        self._process, self._lines = process, queue.Queue()
        self.reader = threading.Thread(target=lambda: [self._lines.put(line.strip()) for line in process.stdout])
        self.reader.start()

    def type(self, line):
        print(line, file=self._process.stdin, flush=True)

    def see(self, *lines):
        """Waits for these in any order, and gives all that came since the last wait."""
        printed = []
        while not set(lines) <= set(printed):
            printed.append(self._lines.get(timeout=60))
        return printed


@contextmanager
def consolePainter(url, name):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*requireCSharp("PixelBoard"), url, name], **pipes) as process:
        painter = ConsolePainter(process)
        try:
            yield painter
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
            painter.reader.join()


def test_csharp_a_2x_client_and_a_browser_share_a_board_and_carry_on_after_a_cut(serve, visit):
    server = serve()
    with Proxy(server) as cable, Proxy(server) as wifi, consolePainter(cable.url, "Sharp") as sharp:
        sharp.see("You are in AutoRoom_1. Type X Y to draw, X Y off to erase, or show.")
        page = join(visit, wifi, "Page")
        with SmartFox2Painter(server.smartfox2Port, "Fox") as fox:

            def drawColumn(x):
                sharp.type(f"{x} 1")
                drag(page, (x, 3), (x, 3))

            def seeColumns(*columns):
                x = columns[-1]
                expectPixels(page, {(each, y) for each in columns for y in (1, 2, 3)})
                assert fox.seePixel(x, 1) and fox.seePixel(x, 3)
                wanted = [f"{x} {y} is on" for y in (1, 2, 3)]
                assert sorted(line for line in sharp.see(*wanted) if line.endswith("is on")) == wanted

            drawColumn(1)
            fox.draw(1, 2)
            seeColumns(1)

            cable.block()
            wifi.block()
            fox.cut()
            sharp.see("Reconnecting")
            expect(page.get_by_role("status")).to_have_text("Reconnecting…")
            # Each draws before the next is back.
            drawColumn(3)
            assert fox.reconnect()
            fox.draw(3, 2)
            wifi.unblock()
            expectPixels(page, {(1, 1), (1, 2), (1, 3), (3, 2), (3, 3)})
            cable.unblock()
            seeColumns(1, 3)

            fox.cut()
            drawColumn(5)
            expectPixels(page, {(x, y) for x in (1, 3, 5) for y in (1, 2, 3)} - {(5, 2)})
            assert fox.reconnect()
            fox.draw(5, 2)
            seeColumns(1, 3, 5)
            expect(page.get_by_role("listitem")).to_have_text(["Sharp", "Page (you)", "Fox"])
            sharp.type("show")
            sharp.see(".#.#.#" + "." * 26)
