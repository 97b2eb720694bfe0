import json

import pytest
from playwright.sync_api import expect

from reynard.games.scramble.strategy import findOpening, findPlay
from support.proxy import Proxy

# In this deal both open at once, each draws, and the table is rearranged before the first player goes out.
SETTINGS = {"handSize": 5, "dealSeed": 37814}
PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
# The server refuses the handshake at any other path, as a proxy without WebSocket would.
BLOCK_WEBSOCKET = """window.WebSocket = class extends WebSocket {
  constructor(url, ...rest) { super(String(url).replace(/ws$/, "blocked"), ...rest); }
}"""


@pytest.fixture
def server(request, serve, tmp_path):
    lobby = {"use": "reynard.games.scramble:Lobby", "settings": SETTINGS}
    path = tmp_path / "server.yaml"
    zone = {"extensions": {"lobby": lobby}} | getattr(request, "param", {})
    path.write_text(json.dumps({"zones": {"scramble": zone}}))
    return serve(path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def doubleClick(page, name):
    """Slowly enough for the answer to come between the two clicks."""
    page.get_by_role("button", name=name, exact=True).dblclick(delay=100)


def checkFits(page):
    script = """() => [...document.querySelectorAll("body *")]
      .filter(node => node.getBoundingClientRect().right > 320
        || (node.matches("button") && node.scrollWidth > node.clientWidth))
      .map(node => node.id || node.className || node.tagName)"""
    assert (page.evaluate(script), page.evaluate("document.documentElement.scrollWidth")) == ([], 320)


def tilesIn(page, selector):
    script = "rows => rows.map(row => [...row.querySelectorAll('.tile')].map(tile => Number(tile.dataset.tile)))"
    return page.locator(selector).evaluate_all(script)


def tileAt(tile):
    return f'[data-tile="{tile}"]'


def pointIn(page, selector, across):
    script = """([selector, across]) => {
      const box = document.querySelector(selector).getBoundingClientRect();
      return { x: box.x + box.width * across, y: box.y + box.height / 2 };
    }"""
    return page.evaluate(script, [selector, across])


def dragByMouse(page, tile, target):
    page.mouse.move(**pointIn(page, tileAt(tile), 0.5))
    page.mouse.down()
    page.mouse.move(**pointIn(page, target, 0.95), steps=2)
    page.mouse.up()


def dragByTouch(page, tile, target):
    start, end = pointIn(page, tileAt(tile), 0.5), pointIn(page, target, 0.95)
    screen = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    screen.detach()


def takeTurn(page, turn, drag):
    expect(page.locator("#game")).to_have_attribute("data-turn", str(turn))
    expect(page.locator("#turn")).to_have_text("Your turn.")
    [hand], table = tilesIn(page, "#rack"), tilesIn(page, ".set")
    mustOpen = "to open" in page.locator("#hint").inner_text()
    better = findOpening(hand, table, 30) if mustOpen else findPlay(hand, table)
    for tiles in better or []:
        start = next((old for old in table if set(old) <= set(tiles)), tiles[:1])
        if start not in table:
            drag(page, start[0], "#newSet")
        for tile in tiles:
            if tile not in start:
                drag(page, tile, f".set:has({tileAt(start[0])})")
    press(page, "Play" if better else "Draw")
    expect(page.locator("#game")).to_have_attribute("data-turn", str(turn + 1))


def test_two_pages_finish_a_round_without_websocket_and_across_a_crash(server, visit):
    ada, bob = pages = visit("about:blank"), visit("about:blank", **PHONE)
    polled, frames = set(), []
    for page in pages:
        page.add_init_script(BLOCK_WEBSOCKET)
        page.on("request", lambda request: "/poll/" in request.url and polled.add(request.frame.page))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))

    ada.goto(f"{server.url}/scramble/")
    ada.get_by_label("Your name").fill("<i>Ada</i>")
    ada.get_by_label("Password for the new game").fill("sesame")
    press(ada, "New game")
    expect(ada.locator("#invitation")).to_be_visible()
    bob.goto(ada.get_by_label("Link to this game").input_value())
    press(bob, "Join")
    expect(bob.locator("#homeError")).to_contain_text("needs its password")
    bob.get_by_label("Password of that game").fill("barley")
    press(bob, "Join")
    expect(bob.locator("#homeError")).to_have_text("That password is wrong.")
    checkFits(bob)
    bob.get_by_label("Password of that game").fill("sesame")
    doubleClick(bob, "Join")
    expect(bob.locator("#turn")).to_have_text("<i>Ada</i>'s turn.")
    checkFits(bob)

    for turn in range(1, 8):
        if turn == 4:
            server.kill()
            for page in pages:
                expect(page.locator("#status")).to_have_text("Reconnecting…")
            server.start()
            for page in pages:
                expect(page.locator("#status")).to_have_text("Connected")
        takeTurn(*((ada, turn, dragByMouse) if turn % 2 else (bob, turn, dragByTouch)))

    expect(ada.locator("#result h2")).to_have_text("You win 8 points")
    expect(bob.locator("#result h2")).to_have_text("<i>Ada</i> wins 8 points")
    expect(bob.locator(".player b")).to_have_text(["-8", "8"])
    checkFits(bob)
    assert (polled, frames) == (set(pages), [])

    doubleClick(bob, "Next round")
    doubleClick(bob, "My games")
    expect(bob.locator("#games")).to_contain_text("Against <i>Ada</i>")
    expect(bob.locator("#rules, .reynard-notice").filter(visible=True)).to_have_count(0)
    checkFits(bob)
    expect(ada.locator("#them")).to_contain_text("Away")
    press(ada, "Next round")
    expect(ada.locator("#round")).to_contain_text("Round 2")

    bob.on("dialog", lambda dialog: dialog.accept())
    bob.get_by_role("button", name="End game").click()
    expect(ada.locator("reynard-notices")).to_contain_text("has ended the game.")
    ada.reload()
    expect(ada.locator("#games")).to_contain_text("They have ended this game.")


def test_a_host_who_follows_their_own_link_keeps_their_seat_and_hears_of_the_end(server, visit):
    ada = visit(f"{server.url}/scramble/")
    ada.get_by_label("Your name").fill("Sam")
    # Both clicks come before the answer.
    ada.get_by_role("button", name="New game").evaluate("button => { button.click(); button.click(); }")
    expect(ada.locator("#me")).to_contain_text("Sam")
    link = ada.get_by_label("Link to this game").input_value()
    tab = ada.context.new_page()
    tab.goto(link)
    expect(tab.locator("#invitation")).to_be_visible()
    expect(ada.locator("#games li")).to_have_count(1)
    ada.get_by_label("Game number").fill(link[-6:])
    doubleClick(ada, "Join")
    expect(ada.locator("#them")).to_contain_text("Free seat")
    tab.close()

    bob = visit(link)
    bob.get_by_label("Your name").fill("Sam")
    press(bob, "Join")
    expect(ada.locator("#them bdi")).to_have_text("Sam 2")
    press(bob, "My games")
    press(ada, "My games")
    expect(bob.locator("#games")).to_contain_text("Their turn")
    ada.on("dialog", lambda dialog: dialog.accept())
    ada.get_by_role("button", name="End game").click()
    expect(ada.locator("#saved")).to_be_hidden()
    bob.reload()
    expect(bob.locator("#games")).to_contain_text("Against SamThis game has been ended")
    bob.get_by_role("button", name="Remove game").click()
    expect(bob.locator("#saved")).to_be_hidden()


def test_clicks_and_keys_move_tiles_and_a_new_tab_gets_the_seat_back(server, visit):
    page = visit(f"{server.url}/scramble/")
    doubleClick(page, "Play the computer")
    expect(page.locator("#turn")).to_have_text("Your turn.")
    [hand] = tilesIn(page, "#rack")
    [[first, *others]] = findOpening(hand, [], 30)

    page.locator("#rack .tile").first.press("Shift+ArrowRight")
    assert tilesIn(page, "#rack") == [[hand[1], hand[0], *hand[2:]]]
    press(page, "Sort")
    page.click(tileAt(first))
    press(page, "New set")
    expect(page.locator(".set.invalid")).to_have_count(1)
    expect(page.locator("#play")).to_be_disabled()
    press(page, "Undo")
    assert tilesIn(page, "#rack") == [hand]

    for tile in (*others, first):
        page.locator(tileAt(tile)).press("Space")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    press(page, "Play")
    expect(page.locator("#hint")).to_contain_text("Fox laid")
    shown = tilesIn(page, ".set, #rack")

    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_role("button", name="Continue").click()
    expect(page.locator("reynard-notices")).to_contain_text("somewhere else")
    expect(tab.locator("#turn")).to_have_text("Your turn.")
    tab.reload()
    expect(tab.locator("#turn")).to_have_text("Your turn.")
    assert tilesIn(tab, ".set, #rack") == shown

    press(tab, "My games")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="End game").click()
    expect(tab.locator("#saved")).to_be_hidden()
    page.get_by_role("button", name="Continue").evaluate("button => button.click()")
    expect(page.locator("#homeError")).to_have_text("There is no game with that number.")


@pytest.mark.parametrize("server", [{"resumeGrace": 0.2}], indirect=True)
def test_a_long_outage_keeps_the_seat_and_the_move_that_was_being_made(server, visit):
    with Proxy(server) as proxy:
        ada, bob = visit(f"{proxy.url}/scramble/"), visit("about:blank")
        press(ada, "New game")
        expect(ada.locator("#invitation")).to_be_visible()
        bob.goto(ada.get_by_label("Link to this game").input_value().replace(proxy.url, server.url))
        press(bob, "Join")
        expect(ada.locator("#turn")).to_have_text("Your turn.")
        ada.locator("#rack .tile").first.click()
        press(ada, "New set")
        draft = tilesIn(ada, ".set, #rack")

        proxy.block()
        expect(ada.locator("#draw")).to_be_disabled()
        expect(bob.locator("#them")).to_contain_text("Away")
        bob.wait_for_timeout(400)
        proxy.unblock()
        expect(ada.locator("#draw")).to_be_enabled()
        assert tilesIn(ada, ".set, #rack") == draft
        press(ada, "Draw")
        expect(bob.locator("#turn")).to_have_text("Your turn.")


def test_a_tab_that_has_lost_the_seat_does_not_take_it_back_after_a_restart(server, visit):
    page = visit(f"{server.url}/scramble/")
    press(page, "Play the computer")
    expect(page.locator("#turn")).to_have_text("Your turn.")
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_role("button", name="Continue").click()
    expect(page.locator("reynard-notices")).to_contain_text("somewhere else")
    server.stop()
    expect(page.locator("#status")).to_have_text("Reconnecting…")
    server.start()
    expect(page.locator("#status")).to_have_text("Connected")
    expect(page.locator("#games")).to_contain_text("Against Fox")
    press(tab, "Draw")
    expect(tab.locator("#game")).to_have_attribute("data-turn", "2")
    expect(page.locator("reynard-notices")).to_contain_text("somewhere else")
