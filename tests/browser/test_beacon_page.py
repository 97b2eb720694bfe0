import subprocess
import sys

from playwright.sync_api import expect

from support.processes import ROOT

# Notes where the marker and the server's dots are drawn.
SPY = """
window.markers = [];
const { arc } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.arc = function (x, y, radius, ...rest) {
  if (radius === 10 * devicePixelRatio) markers.push(`${x} ${y}`);
  if (radius === 3 * devicePixelRatio) (window.dots ??= new Set()).add(`${x} ${y}`);
  return arc.call(this, x, y, radius, ...rest);
};
"""


def test_one_room_serves_a_tcp_client_and_browsers_with_and_without_websocket(serve, visit):
    server, sizes = serve(), set()
    page, poller = visit("about:blank"), visit("about:blank")
    page.add_init_script(SPY)
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.add((type(frame), len(frame)))))
    page.goto(f"{server.url}/beacon/")
    expect(page.get_by_role("status")).to_have_text("You are watcher 1, by WebSocket")
    poller.add_init_script("delete window.WebSocket")
    poller.goto(f"{server.url}/beacon/")
    expect(poller.get_by_role("status")).to_have_text("You are watcher 2, by HTTP polling")

    command = [sys.executable, ROOT / "examples/beacon_watcher.py", server.tcpUrl, "100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert " x=0." in watcher.stdout.readline()
            expect(page.get_by_role("log")).to_contain_text("Watcher 3 joined")
            expect(poller.get_by_text("3 watching")).to_be_visible()
            poller.goto("about:blank")
            assert "Watcher 2 left\n" in iter(watcher.stdout.readline, "")
        finally:
            watcher.kill()

    # It is drawn in places that the server never named.
    page.wait_for_function("markers.filter((marker) => !dots.has(marker)).length > 10")
    assert {size for kind, size in sizes if kind is bytes} == {12}


def test_an_outage_leaves_no_stale_count_or_news(serve, visit):
    server = serve()
    page = visit(f"{server.url}/beacon/")
    expect(page.get_by_text("1 watching")).to_be_visible()
    other = visit(f"{server.url}/beacon/")
    expect(page.get_by_role("log")).to_contain_text("Watcher 2 joined")
    server.stop()
    other.close()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    expect(page.locator("#watchers")).to_be_empty()
    server.start()
    expect(page.get_by_text("1 watching")).to_be_visible()
    expect(page.get_by_role("log")).to_be_empty()
    page.get_by_role("link", name="All games").click()
    expect(page).to_have_url(f"{server.url}/")
