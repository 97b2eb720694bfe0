import re

import pytest
from playwright.sync_api import expect

from reynard.cli.scaffold import writeGame


@pytest.fixture
def start(tmp_path, serve):
    """Serves a new game, with one setting changed, and gives the URL of its page."""

    def serveGame(template, setting, value):
        config = writeGame(tmp_path / "007", template)
        text, count = re.subn(rf"{setting}: \d+", f"{setting}: {value}", config.read_text())
        assert count == 1
        config.write_text(text)
        return f"{serve(config).url}/007/"

    return serveGame


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def test_the_turn_based_game(start, visit):
    url = start("turn-based", "highest", 2)
    ann, bob = visit(url), visit(url)
    for page, name in [(ann, "Ann"), (bob, "Bob")]:
        page.get_by_label("Name").fill(name)
        press(page, "Enter", "Play now")
        expect(page.get_by_label("Players")).to_contain_text(name)
        expect(page.get_by_text("Bots will take the empty seats")).to_have_count(int(page is ann))
    for page in (ann, bob):
        press(page, "Ready")
    expect(bob.get_by_text("Ann is guessing…")).to_be_visible()
    ann.get_by_label("Your guess").fill("3")
    press(ann, "Guess")
    expect(ann.get_by_role("alert")).to_contain_text("Guess from 1 to 2.")
    ann.get_by_label("Your guess").fill("1")
    press(ann, "Guess")
    outcome = bob.get_by_role("heading", name=re.compile("Ann wins|from 2 to 2"))
    if outcome.text_content() == "Ann wins":
        expect(bob.get_by_text("The number was 1.")).to_be_visible()
    else:
        bob.get_by_label("Your guess").fill("2")
        press(bob, "Guess")
        expect(ann.get_by_text("The number was 2.")).to_be_visible()


def test_the_party_game(start, visit):
    url = start("party", "roundSeconds", 3600)
    screen = visit(url)
    press(screen, "Host a game on this screen")
    expect(screen.locator(".code")).not_to_be_empty()
    phones = [visit(screen.get_by_label("Invitation link").input_value()) for _ in range(2)]
    for phone, name in zip(phones, ["Ann", "Bob"], strict=True):
        expect(phone.get_by_label("Game code")).not_to_be_empty()
        phone.get_by_label("Your name").fill(name)
        phone.keyboard.press("Enter")
        expect(screen.get_by_label("Players")).to_contain_text(name)
    press(screen, "Start")
    for choice in ["Pizza", "Winter", "Flying"]:
        for phone in phones:
            press(phone, choice)
    expect(screen.get_by_label("Result").get_by_role("listitem")).to_have_text(["1Ann3", "1Bob3"])


def test_the_real_time_game(start, visit):
    page = visit(start("real-time", "coinsToWin", 1))
    press(page, "Enter", "Play now", "Ready")
    # The first coin is straight ahead.
    page.keyboard.down("ArrowUp")
    press(page, "Play again")
    expect(page.get_by_role("img", name="The field")).to_be_visible()
    expect(page.get_by_role("heading", name="You win")).to_be_visible()
    press(page, "Leave", "Play now")
