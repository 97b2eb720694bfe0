import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from reynard.games.spies.maps import Map
from support.programs import requireChromium
from support.proxy import Proxy

CORRIDOR = {"name": "Corridor", "items": 1, "floors": ["X-o-o"]}
# Every match starts alike: the host in chamber 1, whose second piece has the key, and the guest in chamber 0.
SEEDED = """from random import Random
from reynard.games.spies import Lobby, rules

begin = rules.begin
rules.begin = lambda *arguments: begin(*arguments[:-1], Random(13))
"""
# Points of the picture, which is 800 by 560.
DOORS = {"north": (400, 190), "west": (95, 300), "east": (705, 300)}
# As in a browser that denies storage to frames.
NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}"""
# Drawing in software costs more than all the rest of the test.
FEW_FRAMES = "window.requestAnimationFrame = (draw) => setTimeout(draw, 250);"
HOST_PAGE = """<link rel="icon" href="data:,"><body style="height: 3000px">
<iframe src="{}/spies/" width="440" height="330" sandbox="allow-scripts allow-same-origin"></iframe>
<input aria-label="Comment" autofocus>"""


@pytest.fixture
def otherSite(tmp_path):
    """The origin of a second web server. To a browser, localhost and the game's 127.0.0.1 are different sites."""
    (tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        Thread(target=site.serve_forever, args=[0.01]).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()


@pytest.fixture
def server(request, serve, otherSite, tmp_path):
    """Lets `otherSite` frame Spies, which that site's front page does."""
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/corridor.yaml").write_text(json.dumps(CORRIDOR))
    (tmp_path / "seeded.py").write_text(SEEDED)
    lobby = {"use": "seeded.py:Lobby", "settings": {"maps": "maps"}}
    zone = {"accounts": {"allowGuests": False}, "ratings": True, "extensions": {"lobby": lobby}}
    zone |= getattr(request, "param", {})
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"spies": zone | {"embedIn": [otherSite]}}}))
    server = serve(tmp_path / "server.yaml")
    (tmp_path / "site/index.html").write_text(HOST_PAGE.format(server.url))
    return server


@pytest.fixture
def everydayPage(browser, tmp_path):
    """Not incognito, as other pages are, so a frame gets storage: a separate one under each site that frames it."""
    (tmp_path / "profile/Default").mkdir(parents=True)
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps({"profile": {"cookie_controls_mode": 0}}))
    program = requireChromium()
    # Playwright's own list of disabled features has the separation in it.
    options = {"executable_path": program, "args": ["--disable-features="]}
    with browser.browser_type.launch_persistent_context(tmp_path / "profile", **options) as context:
        context.add_init_script(FEW_FRAMES)
        yield context.pages[0]
        assert context.pages[0].page_errors() == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, name, password="long enough"):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_label("Password").press("Enter")


def click(page, x, y):
    frame = page.locator("#scene").bounding_box()
    page.mouse.click(frame["x"] + x * frame["width"] / 800, frame["y"] + y * frame["height"] / 560)


def chamberOf(page):
    return int(page.locator("#scene").get_attribute("data-chamber"))


def goTo(page, goal):
    while (here := chamberOf(page)) != goal:
        click(page, *DOORS["west" if goal < here else "east"])
        expect(page.locator("#scene")).not_to_have_attribute("data-chamber", str(here))


def search(page, index):
    x, _ = Map(**CORRIDOR).building[chamberOf(page)].furniture[index].spot
    click(page, 150 + 5 * x, 215)


def test_a_site_that_is_not_listed_cannot_frame_the_page(server, otherSite, browser):
    # Not `visit`, for which the browser's complaint would be a failure.
    with browser.new_page() as host:
        with host.expect_console_message(lambda message: "frame-ancestors" in message.text):
            host.goto(otherSite.replace("localhost", "127.0.0.1"))
        assert host.frames[1].url.startswith("chrome-error:")
        expect(host.frame_locator("iframe").get_by_label("Name", exact=True)).to_have_count(0)


def test_a_frame_with_its_own_storage_outlasts_a_reload_and_shares_the_keyboard(server, otherSite, everydayPage):
    host = everydayPage
    host.goto(otherSite)
    ada = host.frame_locator("iframe")
    expect(ada.get_by_label("Password")).to_be_visible()
    expect(host.get_by_label("Comment")).to_be_focused()
    enter(ada, "Ada")
    press(ada, "Create game")
    press(ada, "Start")
    expect(ada.locator("#scene")).to_be_focused()
    host.keyboard.press("2")
    expect(ada.get_by_role("button", name="Trap ×2")).to_have_attribute("aria-pressed", "true")

    host.reload()
    expect(ada.get_by_role("button", name="Trap ×2")).to_have_attribute("aria-pressed", "true")
    host.keyboard.type("1 was")
    expect(host.get_by_label("Comment")).to_have_value("1 was")
    ada.locator("#scene").click()
    host.keyboard.press("3")
    expect(ada.get_by_role("button", name="Gas ×1")).to_have_attribute("aria-pressed", "true")

    # Outside the frame she is a stranger, until her password takes the spy over.
    host.goto(f"{server.url}/spies/")
    expect(host.get_by_label("Name", exact=True)).to_be_visible()
    expect(host.get_by_role("button", name="Continue as")).to_be_hidden()
    enter(host, "Ada")
    expect(host.get_by_role("button", name="Gas ×1")).to_have_attribute("aria-pressed", "true")


def test_two_spies_play_a_rated_match_one_of_them_in_a_frame_without_storage(server, otherSite, visit):
    ada, host = visit("about:blank", viewport={"width": 800, "height": 600}), visit("about:blank")
    ada.add_init_script(FEW_FRAMES)
    ada.goto(f"{server.url}/spies/")
    host.add_init_script(FEW_FRAMES + NO_STORAGE)
    host.goto(otherSite)
    bob = host.frame_locator("iframe")

    enter(ada, "Ada")
    ada.get_by_role("button", name="Create game").dblclick(delay=100)
    enter(bob, "Ada", "not her password")
    expect(bob.locator("reynard-login .error")).to_contain_text("That name is taken")
    expect(bob.get_by_label("Password")).to_be_focused()
    enter(bob, "<i>Bob</i>")
    press(bob, "Join")
    expect(bob.locator("#terms")).to_contain_text("2 of 5")
    bob.get_by_role("textbox", name="Message").fill("<b>ready</b>")
    press(bob, "Send")
    expect(ada.locator("#gameChat .log")).to_have_text("<i>Bob</i> <b>ready</b>")
    ada.get_by_role("button", name="Start").dblclick(delay=100)
    expect(ada.locator("#scene")).to_be_visible()
    expect(ada.locator(".reynard-notice")).to_have_count(0)

    expect(bob.locator("#scene")).to_be_in_viewport(ratio=0.99)
    expect(bob.locator("#actions")).to_be_in_viewport(ratio=0.99)
    expect(bob.locator("a[href]")).to_have_count(0)
    bob.locator("#elapsed").click()
    for key in ("ArrowDown", "Space", "1"):
        host.keyboard.press(key)
    expect(bob.get_by_role("button", name="Bomb ×2")).to_have_attribute("aria-pressed", "true")
    assert host.evaluate("scrollY") == 0

    # With no storage the page forgets who he is, but the match waits for him.
    host.frames[1].goto(f"{server.url}/spies/")
    enter(bob, "<i>Bob</i>")
    expect(bob.get_by_role("button", name="Bomb ×2")).to_have_attribute("aria-pressed", "true")

    search(ada, 0)
    expect(ada.locator("#hint")).to_have_text("Nothing there.")
    search(ada, 1)
    expect(ada.get_by_label("key: held")).to_be_visible()
    ada.reload()
    expect(ada.get_by_label("key: held")).to_be_visible()
    goTo(ada, 0)
    ada.keyboard.press("Space")
    expect(bob.get_by_label("Health 3 of 4")).to_be_visible()
    press(ada, "Gas ×1")
    expect(ada.locator("#hint")).to_contain_text("leave the gas here")
    ada.keyboard.press("e")
    expect(ada.get_by_role("button", name="Gas ×0")).to_be_disabled()
    click(ada, *DOORS["north"])

    expect(ada.locator("#result")).to_contain_text("Out with everything")
    ada.reload()
    expect(ada.locator(".standings .me")).to_contain_text("rating 1016 (+16)")
    expect(bob.locator("reynard-match h2")).to_have_text("Ada wins")
    press(bob, "Leave")
    expect(bob.locator("#ranking li")).to_have_text(["1Ada1016", "2<i>Bob</i>984"])

    press(bob, "Log out")
    enter(bob, "Cy")
    press(bob, "Join")
    expect(bob.locator("#terms")).to_contain_text("2 of 5")
    expect(bob.locator("reynard-match h2")).to_have_text("Players")
    expect(bob.locator("#result")).to_be_hidden()
    press(ada, "Kick")
    expect(bob.locator("reynard-notices")).to_contain_text("The host has put you out")


def arrive(visit, url, name):
    page = visit("about:blank")
    page.add_init_script(FEW_FRAMES)
    page.goto(f"{url}/spies/")
    enter(page, name)
    return page


@pytest.mark.parametrize("server", [{"resumeGrace": 5}], indirect=True)
def test_a_match_waits_for_a_start_and_a_long_outage_is_explained(server, visit):
    with Proxy(server) as proxy:
        ada, bob = arrive(visit, server.url, "Ada"), arrive(visit, proxy.url, "Bob")
        press(ada, "Create game")
        press(bob, "Join")
        expect(bob.locator("#terms")).to_be_visible()
        # Noted by a script, since he is back within a moment.
        ada.evaluate("""() => {
          const line = document.querySelector("reynard-match [role=status]");
          new MutationObserver(() => (window.awayHint ||= line.textContent)).observe(line, { childList: true });
        }""")
        proxy.cut()
        assert ada.wait_for_function("() => window.awayHint").json_value() == "Waiting for Bob to come back."
        expect(ada.locator("reynard-match [role=status]")).to_be_empty()
        press(ada, "Start")
        expect(bob.locator("#scene")).to_be_visible()

        proxy.block()
        expect(bob.locator("reynard-status")).to_have_text("Reconnecting…")
        bob.get_by_role("textbox", name="Message").fill("<b>wait</b>")
        press(bob, "Send")
        bob.get_by_role("textbox", name="Message").fill("for this game only")
        expect(ada.locator("reynard-match h2")).to_have_text("You win by forfeit")
        proxy.unblock()
        expect(bob.locator("#me")).to_have_text("Bob · 984")
        expect(bob.locator(".reynard-notice p")).to_have_text(
            ["If the match went on without you, it counts as a loss."]
        )
        expect(bob.get_by_role("textbox", name="Message")).to_be_empty()
        press(bob, "This game")
        expect(bob.locator("#gameChat .log")).to_contain_text("Not sent: <b>wait</b>")
        expect(bob.get_by_role("textbox", name="Message")).to_have_value("for this game only")


@pytest.mark.parametrize("server", [{"resumeGrace": 1}], indirect=True)
def test_a_second_login_after_a_restart_has_the_match_and_the_hall_and_keeps_them(server, visit):
    with Proxy(server) as proxy:
        laptop = arrive(visit, proxy.url, "Ada")
        press(laptop, "Create game")
        press(laptop, "Start")
        press(laptop, "Trap ×2")
        expect(laptop.get_by_role("button", name="Trap ×2")).to_have_attribute("aria-pressed", "true")
        proxy.block()
        server.stop()
        server.start()

        phone = arrive(visit, server.url, "Ada")
        expect(phone.get_by_role("button", name="Trap ×2")).to_have_attribute("aria-pressed", "true")
        proxy.unblock()
        expect(laptop.locator("reynard-login .error")).to_have_text("This user has logged in on another connection.")
        press(phone, "Everyone")
        phone.get_by_role("textbox", name="Message").fill("hello")
        press(phone, "Send")
        expect(phone.locator("#hallChat .log")).to_have_text("Ada hello")
