import json

import pytest
from playwright.sync_api import expect

from support.proxy import Proxy

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
MARKUP = "<b>Bob</b>"
# East declares riichi, South pungs that discard and lets go of East's winning tile. The bots can claim nothing.
POSITION = (
    "east=34m789p234567s55p south=77z5m147p147s1234z west=19m19p19s123456z8m north=19m19p19s123456z8m "
    "draws=7z dora=2m ura=8s"
)
# The page has no way to deal a position, so the test speaks through its connection. It also listens for the gong.
SPY = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (frame) { window.socket = this; send.call(this, frame); };
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function () { window.hasSounded = true; start.call(this); };
}"""


@pytest.fixture
def server(request, serve, tmp_path):
    settings = {"debug": True, "urgeSeconds": 1, "holdSeconds": 60} | getattr(request, "param", {})
    zone = {
        "resumeGrace": settings.pop("resumeGrace", 30),
        "accounts": {"profile": dict.fromkeys(("games", "wins", "score"), "readOnly")},
        "extensions": {"lobby": {"use": "mahjong", "settings": settings}},
        "rooms": {"Hall": {"autoJoin": True}},
    }
    path = tmp_path / "server.yaml"
    path.write_text(json.dumps({"zones": {"mahjong": zone}}))
    return serve(path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def logIn(page, way, button):
    page.get_by_role("radio", name=way).check()
    page.get_by_label("Name", exact=True).fill("Ada")
    page.get_by_label("Password").fill("long enough")
    press(page, button)


def deal(page, position):
    frame = json.dumps({"op": "call", "cmd": "dealHand", "data": {"position": position}})
    page.evaluate("frame => socket.send(frame)", frame)


def checkFit(page):
    for width, height in ((320, 640), (667, 375), (375, 667)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        for part in ("#leave", "#board", "#hand"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_two_people_play_a_hand_with_chat_an_urge_and_a_record(server, visit):
    ada, bob = visit(f"{server.url}/mahjong/"), visit(f"{server.url}/mahjong/", **PHONE)
    for page, name in ((ada, "Ada"), (bob, MARKUP)):
        page.evaluate(SPY)
        page.get_by_label("Name", exact=True).fill(name)
    logIn(ada, "Register", "Create account")
    press(ada, "Play now")
    expect(ada.locator("#hand .tile")).to_have_count(14)

    press(bob, "Play as a guest")
    press(bob, "Watch")
    expect(bob.locator(".edge .back")).to_have_count(53)
    expect(bob.locator("#hand .tile")).to_have_count(0)
    bob.get_by_role("button", name="Sit here").first.click()
    expect(bob.locator("#hand .tile")).to_have_count(13)
    checkFit(bob)
    bob.get_by_label("Message").fill("<i>hello</i>")
    press(bob, "Send")
    expect(ada.locator(".log p").last).to_have_text(f"{MARKUP} <i>hello</i>")

    for name in ("Mute", "Urge"):
        bob.get_by_role("button", name=name).dblclick()
    expect(ada.locator("#gongText")).to_have_text(f"{MARKUP} urges you to hurry!")
    expect(bob.locator("#gongText")).to_have_text("You urge Ada to hurry!")
    assert [page.evaluate("Boolean(window.hasSounded)") for page in (ada, bob)] == [True, False]
    expect(bob.locator(".reynard-notice")).to_have_count(0)

    deal(ada, POSITION)
    press(ada, "Riichi")
    expect(ada.locator("#hand :enabled")).to_have_count(1)
    # A script is quick enough for the claim window on any machine.
    bob.evaluate("""() => new MutationObserver((_, observer) => {
      const wait = [...choices.children].find((button) => button.textContent === "Wait");
      if (wait) observer.disconnect(), wait.click();
    }).observe(choices, { childList: true })""")
    press(ada, "Red dragon")
    bob.locator("[data-kind=pung]").tap()
    bob.get_by_role("button", name="5 of characters").tap()
    expect(ada.locator("#choices button")).to_have_text(["Win", "Pass"])
    ada.reload()
    press(ada, "Win")

    expect(ada.locator("#result h2")).to_have_text("You win!")
    expect(bob.locator("#result h3")).to_have_text("4 han, 30 fu")
    expect(bob.locator("#result .mine")).to_contain_text("−11,600")
    expect(bob.locator("#result tr").first.locator("td")).to_have_text(["Ada", "+12,600", "36,600"])
    expect(bob.locator("#result .stake td")).to_have_text(["Riichi stake", "−1,000", ""])
    for page in (ada, bob):
        press(page, "Next hand")
    expect(bob.locator("#centre")).to_contain_text("1 counter")

    press(bob, "Leave")
    bob.get_by_label("A player's name").fill("ada")
    press(bob, "Look up")
    expect(bob.locator("#record dd")).to_have_text(["1", "1", "+11,600"])
    expect(ada.locator(".plate .name")).to_have_text(["Ada", "Bot", "Bot", "Bot"])


@pytest.mark.parametrize("server", [{"idleSeconds": 1, "keepSeconds": 1}], indirect=True)
def test_only_somebody_who_keeps_a_person_waiting_is_put_out_and_no_closed_table_is_offered(server, visit):
    ada, bob = visit(f"{server.url}/mahjong/"), visit(f"{server.url}/mahjong/")
    for page in (ada, bob):
        press(page, "Play as a guest")
    press(ada, "Play now")
    hand = handOf(ada)
    press(ada, "Rules")
    ada.wait_for_timeout(1500)
    press(ada, "Close")
    assert handOf(ada) == hand
    press(bob, "Sit down")
    expect(ada.locator("#hall").get_by_text("You took too long")).to_be_visible()
    offers = ada.locator("#hall").get_by_text("Table 1")
    expect(offers).to_have_count(2)
    press(bob, "Leave")
    expect(offers).to_have_count(0)


def test_a_double_click_acts_once(server, visit):
    page = visit(f"{server.url}/mahjong/")
    page.evaluate("""() => {
      const send = WebSocket.prototype.send;
      window.sent = [];
      WebSocket.prototype.send = function (frame) { sent.push(JSON.parse(frame)); send.call(this, frame); };
    }""")
    for name in ("Play as a guest", "Play now", "Leave", "Open a table for friends", "Start"):
        page.get_by_role("button", name=name, exact=True).dblclick(delay=30)
    handOf(page)
    sent = [each.get("cmd") or each["op"] for each in page.evaluate("sent")]
    acts = [name for name in sent if name in ("login", "newTable", "ready", "leaveRoom", "move")]
    assert acts == ["login", "newTable", "ready", "leaveRoom", "newTable", "ready"]
    expect(page.locator(".reynard-notice, .error:not(:empty)")).to_have_count(0)


def test_a_saved_login_belongs_to_the_pages_path(serve, tmp_path, visit):
    zone = {"accounts": True, "extensions": {"lobby": {"use": "mahjong"}}, "rooms": {"Hall": {"autoJoin": True}}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"club": zone, "school": zone}}))
    server = serve("server.yaml")
    page = visit(f"{server.url}/club/")
    logIn(page, "Register", "Create account")
    expect(page.locator("#me")).to_have_text("Ada")
    for folder, count in (("school", 0), ("club", 1)):
        tab = page.context.new_page()
        tab.goto(f"{server.url}/{folder}/")
        expect(tab.get_by_role("button", name="Play as a guest")).to_be_visible()
        expect(tab.get_by_role("button", name="Continue as Ada")).to_have_count(count)


def handOf(page):
    expect(page.locator("#hand .tile")).to_have_count(14)
    return page.locator("#hand").aria_snapshot()


@pytest.mark.parametrize("server", [{"resumeGrace": 0.5}], indirect=True)
def test_a_long_outage_pauses_a_lone_player_and_one_who_has_company_gets_the_seat_back(server, visit):
    with Proxy(server) as proxy:
        ada, bob = visit(f"{proxy.url}/mahjong/"), visit(f"{server.url}/mahjong/")
        for page in (ada, bob):
            press(page, "Play as a guest")
            if page is ada:
                press(ada, "Play now")
                hand = handOf(ada)
        press(bob, "Watch")
        expect(bob.locator("#table")).to_be_visible()
        proxy.block()
        expect(bob.locator("#prompt")).to_have_text("Paused until a player comes back.")
        bob.wait_for_timeout(700)
        proxy.unblock()
        expect(ada.locator("reynard-status")).to_have_text("Connected")
        expect(ada.locator("#prompt")).to_contain_text("Your")
        assert handOf(ada) == hand

        bob.get_by_role("button", name="Sit here").first.click()
        expect(bob.locator("#hand .tile")).to_have_count(13)
        proxy.block()
        expect(ada.locator("reynard-status")).to_have_text("Reconnecting…")
        ada.get_by_label("Message").fill("<b>wait</b>")
        press(ada, "Send")
        expect(bob.get_by_role("log")).to_contain_text(" left")
        proxy.unblock()
        expect(ada.locator(".log .error").first).to_have_text("Not sent: <b>wait</b>")
        expect(ada.locator(".plate .name").first).to_contain_text("Guest")
        expect(ada.locator("#hand .tile").first).to_be_visible()
        expect(bob.get_by_role("log")).not_to_contain_text("wait")


def test_a_guest_who_has_closed_the_tab_finds_the_table_in_a_new_one(server, visit):
    page = visit(f"{server.url}/mahjong/")
    press(page, "Play as a guest")
    press(page, "Play now")
    hand, tab = handOf(page), page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator("#door")).to_be_visible()
    page.close()
    press(tab, "Play as a guest")
    assert handOf(tab) == hand


def test_a_second_login_has_the_seat_and_the_time_that_is_left(server, visit):
    first, second = visit(f"{server.url}/mahjong/"), visit(f"{server.url}/mahjong/")
    logIn(first, "Register", "Create account")
    press(first, "Play now")
    hand = handOf(first)
    friend = visit(f"{server.url}/mahjong/")
    press(friend, "Play as a guest")
    press(friend, "Sit down")
    first.wait_for_function("() => clock.getAnimations()[0]?.currentTime > 1000")
    logIn(second, "Log in", "Log in")
    assert handOf(second) == hand
    expect(first.locator("reynard-login .error")).to_contain_text("another connection")
    # The two bars run together, though the second began a second later.
    began = "Date.now() - clock.getAnimations()[0].currentTime"
    second.wait_for_function(f"first => Math.abs({began} - first) < 700", arg=first.evaluate(began))
