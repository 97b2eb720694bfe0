"""What becomes of the pixels and messages that the pixel board could not send before its session ended."""

import pytest
from playwright.sync_api import expect

from support.pixelpage import drag, expectPixels, join, say
from support.processes import ROOT
from support.proxy import Proxy

ROW = {(x, 9) for x in range(32)}


@pytest.fixture
def server(serve, tmp_path):
    demo = (ROOT / "config/demo.yaml").read_text("utf-8")
    demo = demo.replace("title: Pixel board", "title: Pixel board\n    resumeGrace: 0.5")
    config = tmp_path / "brief.yaml"
    config.write_text(demo.replace("use: pixelBoard", "{use: pixelBoard, settings: {roomSize: 2}}"))
    return serve(config)


def drawOffline(proxy, page):
    proxy.block()
    expect(page.get_by_text("You are offline")).to_be_visible()
    drag(page, (0, 9), (31, 9))


@pytest.mark.parametrize("inGallery", [False, True])
def test_what_was_drawn_in_a_long_outage_arrives_and_what_was_said_is_accounted_for(server, visit, inGallery):
    with Proxy(server) as proxy:
        ada, bob = join(visit, proxy, "Ada"), join(visit, server, "Bob")
        for page in (ada, bob) if inGallery else ():
            page.get_by_role("button", name="Visit Gallery").click()
            say(page, "Here")
            expect(page.locator(".said").last).to_contain_text("Here")
        drag(bob, (1, 1), (1, 1))
        expectPixels(ada, {(1, 1)})
        drawOffline(proxy, ada)
        for text in "One", "Two":
            say(ada, text)
        expect(ada.get_by_role("log")).to_contain_text("Waiting to send: One")
        ada.keyboard.type("Half")
        expect(bob.get_by_role("listitem")).to_have_text(["Bob (you)"])
        proxy.unblock()
        for page in bob, ada:
            expectPixels(page, ROW | {(1, 1)})
        expect(ada.locator("#chatLog .error")).to_contain_text(["Not sent: One", "Not sent: Two", "may be missing"])
        ada.keyboard.type(" done\n")
        expect(bob.get_by_role("log")).to_contain_text("Ada Half done")


def test_after_a_restart_the_pixels_go_to_the_new_blank_board(server, visit):
    with Proxy(server) as proxy:
        ada = join(visit, proxy, "Ada")
        drawOffline(proxy, ada)
        server.stop()
        server.start()
        proxy.unblock()
        expect(ada.get_by_role("log")).to_contain_text("AutoRoom_1 has closed")
        expect(ada.get_by_role("status")).to_have_text("Connected")
        expectPixels(join(visit, server, "Bob"), ROW)


def test_pixels_stay_off_another_rooms_drawing_and_the_player_is_told(server, visit):
    with Proxy(server) as proxy:
        ada, bob = join(visit, proxy, "Ada"), join(visit, server, "Bob")
        cy = join(visit, server, "Cy")
        drag(cy, (1, 1), (1, 1))
        drawOffline(proxy, ada)
        expect(bob.get_by_role("listitem")).to_have_text(["Bob (you)"])
        join(visit, server, "Di")
        proxy.unblock()
        expect(ada.get_by_role("log")).to_contain_text("AutoRoom_1 is full")
        expect(ada.get_by_role("log")).to_contain_text("32 pixels that you drew in AutoRoom_1 could not be sent")
        expectPixels(ada, {(1, 1)})


def test_a_reload_sends_the_unsent_pixels_and_keeps_the_draft(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    ada.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    drag(ada, (0, 9), (31, 9))
    say(ada, "Lost")
    ada.keyboard.type("Half")
    ada.reload()
    expectPixels(bob, ROW)
    expect(ada.get_by_role("log")).to_contain_text("May not have been sent: Lost")
    expect(ada.get_by_label("Message")).to_have_value("Half")
