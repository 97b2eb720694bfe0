import json

import pytest
from playwright.sync_api import expect

from reynard.games.spies.maps import Map

CORRIDOR = {"name": "Corridor", "items": 1, "floors": ["X-o-o"]}
# Points of the picture, which is 800 by 560.
DOORS = {"north": (400, 190), "west": (95, 300), "east": (705, 300)}
# As in a browser that denies storage to frames.
NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}"""
# Drawing in software costs more than all the rest of the test.
FEW_FRAMES = "window.requestAnimationFrame = (draw) => setTimeout(draw, 250);"
HOST_PAGE = """<link rel="icon" href="data:,"><body style="height: 3000px">
<iframe src="{}/spies/" width="440" height="330" sandbox="allow-scripts allow-same-origin"></iframe>"""


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/corridor.yaml").write_text(json.dumps(CORRIDOR))
    lobby = {"use": "spies", "settings": {"maps": "maps"}}
    zone = {"accounts": {"allowGuests": False}, "ratings": True, "extensions": {"lobby": lobby}}
    (tmp_path / "server.yaml").write_text(json.dumps({"zones": {"spies": zone}}))
    return serve(tmp_path / "server.yaml")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, name, password="long enough"):
    page.get_by_label("Code name").fill(name)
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


def findTheKey(page):
    building = Map(**CORRIDOR).building
    for number in sorted(building, key=lambda number: (number != chamberOf(page), -number)):
        goTo(page, number)
        for piece in building[number].furniture:
            page.locator("#hint").evaluate("hint => hint.replaceChildren()")
            click(page, 150 + 5 * piece.spot[0], 215)
            news = page.wait_for_function(
                "() => hint.textContent.match(/Nothing there|found the key/)?.[0]", polling=50
            )
            if news.json_value() == "found the key":
                return
    raise AssertionError("The key is nowhere")


def test_two_spies_play_a_rated_match_one_of_them_in_another_sites_frame_without_storage(server, visit):
    ada, host = visit("about:blank", viewport={"width": 800, "height": 600}), visit("about:blank")
    ada.add_init_script(FEW_FRAMES)
    ada.goto(f"{server.url}/spies/")
    host.add_init_script(FEW_FRAMES + NO_STORAGE)
    # To a browser, localhost and 127.0.0.1 are different sites.
    host.goto(f"http://localhost:{server.port}/")
    host.set_content(HOST_PAGE.format(server.url))
    bob = host.frame_locator("iframe")

    enter(ada, "Ada")
    press(ada, "Create game")
    enter(bob, "Ada", "not her password")
    expect(bob.locator("#doorError")).to_contain_text("That name is taken")
    enter(bob, "<i>Bob</i>")
    press(bob, "Join")
    bob.get_by_label("Message").fill("<b>ready</b>")
    press(bob, "Send")
    expect(ada.locator("#gameLog")).to_have_text("<i>Bob</i><b>ready</b>")
    press(ada, "Start")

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

    findTheKey(ada)
    ada.reload()
    expect(ada.get_by_label("key: held")).to_be_visible()
    goTo(ada, chamberOf(bob))
    ada.keyboard.press("Space")
    expect(bob.get_by_label("Health 3 of 4")).to_be_visible()
    goTo(ada, 0)
    press(ada, "Gas ×1")
    expect(ada.locator("#hint")).to_contain_text("leave the gas here")
    ada.keyboard.press("e")
    expect(ada.get_by_role("button", name="Gas ×0")).to_be_disabled()
    click(ada, *DOORS["north"])

    expect(ada.locator("#result")).to_contain_text("You win!")
    expect(ada.locator("#ratingNews")).to_have_text("Your rating is 1016 (+16).")
    expect(bob.locator("#verdict")).to_have_text("Ada wins")
    press(bob, "Leave")
    expect(bob.locator("#ranking li")).to_have_text(["1Ada1016", "2<i>Bob</i>984"])
