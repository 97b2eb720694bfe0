import json

import pytest
from playwright.sync_api import expect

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
        "accounts": {"profile": dict.fromkeys(("games", "wins", "score"), "readOnly")},
        "extensions": {"lobby": {"use": "mahjong", "settings": settings}},
        "rooms": {"Hall": {"autoJoin": True}},
    }
    path = tmp_path / "server.yaml"
    path.write_text(json.dumps({"zones": {"mahjong": zone}}))
    return serve(path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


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
        page.get_by_label("Your name").fill(name)
    ada.get_by_label("Password").fill("long enough")
    press(ada, "Create an account")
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
    expect(ada.locator("#log li").last).to_have_text(f"{MARKUP} <i>hello</i>")

    press(bob, "Mute")
    press(bob, "Urge")
    expect(ada.locator("#gongText")).to_have_text(f"{MARKUP} urges you to hurry!")
    expect(bob.locator("#gongText")).to_have_text("You urge Ada to hurry!")
    assert [page.evaluate("Boolean(window.hasSounded)") for page in (ada, bob)] == [True, False]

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
    for page in (ada, bob):
        press(page, "Next hand")
    expect(bob.locator("#centre")).to_contain_text("1 counter")

    press(bob, "Leave")
    bob.get_by_label("A player's name").fill("ada")
    press(bob, "Look up")
    expect(bob.locator("#record dd")).to_have_text(["1", "1", "+11,600"])
    expect(ada.locator(".plate .name")).to_have_text(["Ada", "Bot", "Bot", "Bot"])


@pytest.mark.parametrize("server", [{"idleSeconds": 1}], indirect=True)
def test_a_player_who_idles_finds_out_why_in_the_hall(server, visit):
    page = visit(f"{server.url}/mahjong/")
    press(page, "Play as a guest")
    press(page, "Play now")
    expect(page.locator("#hall").get_by_text("You took too long")).to_be_visible()
    press(page, "Watch")
    press(page, "Leave")
    expect(page.locator("#tables")).to_contain_text("4 bots")
    expect(page.locator("#hall")).to_be_visible()
    expect(page.locator("#idled")).to_be_hidden()
