"""Plays the web/index.html of the tutorial and of the guides that are built on the page kit."""

import re
import runpy

import pytest
from playwright.sync_api import expect

from support.pages import writeFiles


@pytest.fixture
def twoPages(serve, visit, tmp_path):
    def openBoth(page, zone):
        writeFiles(page, tmp_path)
        url = f"{serve(tmp_path / 'server.yaml').url}/{zone}/"
        return visit(url), visit(url)

    return openBoth


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_tutorial_is_played_by_a_code(twoPages):
    ann, bob = pages = twoPages("docs/tutorial.md", "tictactoe")
    for page, name in zip(pages, ["Ann", "Bob"], strict=True):
        page.get_by_label("Name", exact=True).fill(name)
        page.keyboard.press("Enter")
    press(ann, "Create a game")
    expect(ann.locator(".code")).to_have_text(re.compile("[A-Z]{6}"))
    bob.get_by_label("Game code").fill(ann.locator(".code").inner_text())
    press(bob, "Join")
    press(bob, "Square 1")
    expect(bob.locator("reynard-notices")).to_contain_text("It is not your turn.")
    for move, square in enumerate([1, 4, 2, 5, 3]):
        expect(pages[move % 2].locator("#turn")).to_have_text("It is your turn.")
        press(pages[move % 2], f"Square {square}")
    expect(ann.get_by_role("heading", name="You win")).to_be_visible()
    expect(bob.locator("#board")).to_have_text("XXXOO")


def test_the_turn_timer_counts_down(twoPages):
    pages = twoPages("docs/guides/turn-timer.md", "timed")
    for page in pages:
        press(page, "Play now")
    expect(pages[0].locator("#clock")).to_have_text(re.compile(r"^[12]\d s left$"))


def test_each_player_has_a_hand_of_their_own(twoPages):
    ann, bob = pages = twoPages("docs/guides/hidden-cards.md", "cards")
    for page in pages:
        press(page, "Play now")
    for page in pages:
        expect(page.locator("#hand button")).to_have_count(3)
    assert len({card for page in pages for card in page.locator("#hand button").all_inner_texts()}) == 6
    ann.locator("#hand button").first.click()
    expect(bob.locator("#other")).to_have_text("Cards in the other hand: 2")


def test_a_token_of_the_website_logs_in_again_after_a_reload(serve, visit, tmp_path, monkeypatch):
    monkeypatch.setenv("LOGIN_SECRET", "a" * 32)
    writeFiles("docs/guides/website-login.md", tmp_path)
    gameToken = runpy.run_path(tmp_path / "website.py")["gameToken"]
    url = serve(tmp_path / "server.yaml").url
    html = '<link rel="icon" href="data:,"><script type="module" src="login.js"></script>'
    page = visit("about:blank")
    page.route("**/game-token", lambda route: route.fulfill(body=gameToken(7, "Ann")))
    page.route("**/club/", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.route("**/club/login.js", lambda route: route.fulfill(path=tmp_path / "web/login.js"))
    enter = """async () => {
      await import("./login.js");
      return (await import("../reynard-kit.js")).page.client;
    }"""
    page.goto(f"{url}/club/")
    page.evaluate_handle(enter).evaluate("async (client) => void (await client.joinMe())")
    page.reload()
    client = page.evaluate_handle(enter)
    assert client.evaluate("(client) => [client.user.name, client.room?.name]") == ["Ann", "Hall"]
