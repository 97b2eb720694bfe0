import re

import pytest
from playwright.sync_api import expect

from support.pixelpage import centre, drag, expectPixels, join, say, submitName
from support.processes import ROOT
from support.proxy import Proxy

PHONE = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 2, "is_mobile": True, "has_touch": True}


def test_a_drawing_reaches_the_room_and_a_late_joiner(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    drag(ada, (0, 0), (34, 34))
    diagonal = {(n, n) for n in range(32)}
    expectPixels(bob, diagonal)

    drag(bob, (0, 0), (3, 3), button="right")
    bob.get_by_label("Erase").check()
    drag(bob, (31, 31), (31, 31))
    remaining = {(n, n) for n in range(4, 31)}
    expectPixels(ada, remaining)
    expectPixels(join(visit, server, "Cy"), remaining)

    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob", "Cy"])
    bob.get_by_role("button", name="Leave", exact=True).click()
    expect(bob.get_by_label("Your name")).to_be_visible()
    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Cy"])


def test_a_finger_and_the_keyboard_draw_too(serve, visit):
    server = serve()
    phone, desk = join(visit, server, "", **PHONE), join(visit, server, "Bob")
    expect(phone.get_by_role("listitem").first).to_have_text(re.compile(r"[A-Za-z]{12} \(you\)"))
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    screen = phone.context.new_cdp_session(phone)
    for phase, points in ("Start", [centre(phone, 2, 20)]), ("Move", [centre(phone, 2, 5)]), ("End", []):
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})
    line = {(2, y) for y in range(5, 21)}
    expectPixels(desk, line)

    desk.mouse.move(**centre(desk, 16, 16))
    for key in ("Space", "ArrowRight", "ArrowRight", "Shift+ArrowDown", "Shift+ArrowDown", "Space"):
        desk.keyboard.press(key)
    expectPixels(phone, line | {(16, 16), (18, 16), (18, 17)})


def test_markup_in_names_and_chat_stays_text(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "<b>Ada</b>"), join(visit, server, "Bob")
    say(ada, "<img src=x> &amp; hello")
    expect(bob.get_by_role("log")).to_contain_text("<b>Ada</b> <img src=x> &amp; hello")
    expect(bob.locator("main img, main b")).to_have_count(0)

    say(ada, "long " * 1000)
    expect(ada.get_by_role("log")).to_contain_text("Not sent")
    expect(ada.get_by_label("Message")).to_have_value(re.compile("long long"))


def test_the_front_page_leads_to_the_board_where_a_taken_name_is_explained(serve, visit):
    server = serve()
    join(visit, server, "Ada")
    page = visit(server.url)
    page.locator("a[href$='pixel/']").click()
    submitName(page, "ADA")
    expect(page.get_by_role("alert")).to_have_text("That name is taken. Try another.")
    submitName(page, "Bob")
    expect(page.get_by_role("listitem")).to_have_text(["Ada", "Bob (you)"])


def test_a_drop_is_shown_to_all_and_what_was_drawn_meanwhile_arrives(serve, visit):
    server = serve()
    with Proxy(server) as proxy:
        ada, bob = join(visit, proxy, "Ada"), join(visit, server, "Bob")
        proxy.block()
        expect(ada.get_by_role("status")).to_have_text("Reconnecting…")
        expect(ada.get_by_text("You are offline")).to_be_visible()
        expect(bob.get_by_role("listitem")).to_have_text(["Ada (away)", "Bob (you)"])
        expect(bob.get_by_role("listitem").first).not_to_have_css("opacity", "1")
        drag(ada, (0, 0), (31, 0))
        say(ada, "Still here")
        drag(bob, (5, 5), (5, 5))
        proxy.unblock()
        for page in ada, bob:
            expectPixels(page, {(5, 5), *((x, 0) for x in range(32))})
            expect(page.locator(".said")).to_have_text(["Ada Still here"])
        expect(ada.get_by_role("status")).to_have_text("Connected")
        expect(bob.get_by_role("listitem")).to_have_text(["Ada", "Bob (you)"])


def test_after_a_reset_the_grid_is_fetched_again_and_lost_pixels_are_redrawn(serve, visit, tmp_path):
    config = tmp_path / "forgetful.yaml"
    config.write_text("{limits: {maxResumeBytes: 1024}, zones: {pixel: {extensions: {lobby: {use: pixelBoard}}}}}")
    server = serve(config)
    with Proxy(server) as proxy:
        ada, bob = join(visit, proxy, "Ada"), join(visit, server, "Bob")
        proxy.blackHole()
        drag(ada, (5, 5), (5, 5))
        proxy.block()
        for y in 0, 1:
            drag(bob, (0, y), (31, y))
        lines = {(x, y) for x in range(32) for y in (0, 1)}
        say(bob, "Missed")
        expectPixels(join(visit, server, "Cy"), lines)
        proxy.unblock()
        for page in ada, bob:
            expectPixels(page, lines | {(5, 5)})
        expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob", "Cy"])
        expect(ada.get_by_role("log")).not_to_contain_text("Missed")


def test_a_reload_or_the_back_button_keeps_the_seat(serve, visit):
    server = serve()
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    for x, comeBack in enumerate([ada.reload, ada.reload, lambda: (ada.goto(server.url), ada.go_back())]):
        comeBack()
        expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob"])
        expectPixels(ada, {(earlier, 0) for earlier in range(x)})
        drag(ada, (x, 0), (x, 0))
        expectPixels(bob, {(each, 0) for each in range(x + 1)})
    expect(bob.get_by_role("log")).not_to_contain_text("left")
    ada.goto(server.url)
    expect(bob.get_by_role("listitem")).to_have_text(["Ada (away)", "Bob (you)"])


@pytest.mark.parametrize("hasLocks", [True, False])
def test_two_tabs_are_two_people_and_a_reopened_one_gets_its_name_back(serve, visit, hasLocks):
    url, context = f"{serve().url}/pixel/", visit("about:blank").context
    if not hasLocks:
        context.add_init_script("delete Navigator.prototype.locks")

    def openTab(nick):
        page = context.new_page()
        page.goto(url)
        submitName(page, nick)
        return page

    ada = openTab("Ada")
    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)"])
    ada.reload()
    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)"])
    bob = openTab("Ada")
    expect(bob.get_by_text("That name is taken")).to_be_visible()
    submitName(bob, "Bob")
    expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob"])
    for nick in ("Ada", ""):
        ada.close()
        expect(bob.get_by_role("listitem").first).to_contain_text("away")
        ada = openTab(nick)
        expect(ada.get_by_role("listitem")).to_have_text(["Ada (you)", "Bob"])
        expect(bob.get_by_role("listitem")).to_have_text(["Ada", "Bob (you)"])


def test_a_page_whose_session_has_ended_logs_in_again(serve, visit):
    server = serve()
    page = join(visit, server, "Ada")
    server.stop()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    server.start()
    expect(page.get_by_role("status")).to_have_text("Connected")
    drag(page, (1, 2), (1, 2))
    expectPixels(witness := join(visit, server, "Bob"), {(1, 2)})

    witness.close()
    page.goto("about:blank")
    server.stop()
    server.start()
    page.goto(f"{server.url}/pixel/")
    expect(page.get_by_role("listitem")).to_have_text(["Ada (you)"])


def test_a_page_that_has_given_up_says_why_and_offers_a_way_back(serve, visit):
    server = serve()
    with Proxy(server) as proxy:
        page = join(visit, proxy, "Ada")
        page.clock.install()
        server.stop()
        expect(page.get_by_role("status")).to_have_text("Reconnecting…")
        page.clock.fast_forward("05:00")
        expect(page.locator("#offline")).to_contain_text("out of reach")
        expect(page.get_by_label("Message")).to_be_disabled()
        page.get_by_role("button", name="Join again").click()
        expect(page.locator("#offline")).to_contain_text("can't be reached")

        server.start()
        join(visit, server, "Ada")
        page.get_by_role("button", name="Join again").click()
        expect(page.locator("#welcome").get_by_role("alert")).to_have_text("That name is taken. Try another.")
        submitName(page, "Ada 2")
        expect(page.get_by_role("listitem")).to_have_text(["Ada", "Ada 2 (you)"])


def test_the_gallery_keeps_its_picture_and_its_visitor_through_a_restart(serve, visit, tmp_path):
    server = serve("--data", tmp_path / "data")
    page = join(visit, server, "Ada")
    drag(page, (1, 1), (1, 1))
    page.get_by_role("button", name="Visit Gallery").click()
    expectPixels(page, set())
    drag(page, (2, 2), (2, 2))
    say(page, "Drawn")
    expect(page.get_by_role("log")).to_contain_text("Drawn")

    server.stop()
    expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    server.start()
    expect(page.get_by_role("status")).to_have_text("Connected")
    page.reload()
    expect(page.locator("#roomName")).to_have_text("Gallery")
    expectPixels(page, {(2, 2)})
    page.get_by_role("button", name="Leave Gallery").click()
    expect(page.locator("#roomName")).to_contain_text("AutoRoom")
    expectPixels(page, set())


def test_an_open_gallery_follows_a_change_of_size_and_outlasts_a_crash(serve, visit, tmp_path):
    config = tmp_path / "gallery.yaml"
    demo = (ROOT / "config/demo.yaml").read_text("utf-8")
    config.write_text(demo)
    server = serve(config)
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    for page in ada, bob:
        page.get_by_role("button", name="Visit Gallery").click()
        expect(page.locator("#roomName")).to_have_text("Gallery")
    # The name comes before the grid, and chat after it.
    say(ada, "Ready")
    expect(ada.get_by_role("log")).to_contain_text("Ready")
    drag(ada, (10, 2), (13, 2))
    expectPixels(bob, {(x, 2) for x in range(10, 14)})

    config.write_text(demo.replace("use: pixelGallery", "{use: pixelGallery, settings: {width: 12, height: 5}}"))
    assert server.reload().startswith("Reloaded")
    expectPixels(ada, {(10, 2), (11, 2)}, size=(12, 5))
    box = ada.locator("canvas").bounding_box()
    assert round(box["width"] / box["height"], 1) == 2.4

    # The clean stop makes sure of a save, without waiting for the interval.
    for end in server.stop, server.kill:
        end()
        server.start()
    newcomer = join(visit, server, "Cy")
    newcomer.get_by_role("button", name="Visit Gallery").click()
    expectPixels(newcomer, {(10, 2), (11, 2)}, size=(12, 5))


def test_the_board_takes_its_shape_from_the_server(serve, visit, tmp_path):
    config = tmp_path / "wide.yaml"
    config.write_text("zones: {pixel: {extensions: {lobby: {use: pixelBoard, settings: {width: 12, height: 5}}}}}")
    server = serve(config)
    ada, bob = join(visit, server, "Ada"), join(visit, server, "Bob")
    expect(ada.get_by_role("button", name="Gallery")).to_have_count(0)
    box = ada.locator("canvas").bounding_box()
    assert round(box["width"] / box["height"], 1) == 2.4
    drag(ada, (10, 4), (11, 4), size=(12, 5))
    expectPixels(bob, {(10, 4), (11, 4)}, size=(12, 5))
