import pytest
from playwright.sync_api import expect

from support.processes import ROOT


@pytest.fixture
def server(serve):
    return serve(ROOT / "examples/tictactoe/server.yaml")


@pytest.fixture
def enter(visit, server):
    def submitName(nick):
        page = visit(f"{server.url}/tictactoe/")
        page.get_by_label("Your name").fill(nick)
        page.get_by_role("button", name="Play", exact=True).click()
        return page

    return submitName


@pytest.fixture
def pair(enter):
    x = enter("Cross")
    says(x, "Waiting for an opponent…")
    o = enter("<i>Nought</i>")
    says(o, "Their turn")
    return x, o


def says(page, status):
    expect(page.get_by_role("status")).to_have_text(status)


def play(first, second, squares):
    for move, square in enumerate(squares):
        (second if move % 2 else first).get_by_role("button", name=f"Square {square}: empty").click()


def playAgain(page):
    page.get_by_role("button", name="Play again").click()


def test_two_pages_play_to_a_win_and_then_to_a_draw(pair):
    x, o = pair
    expect(x.locator("#players")).to_have_text("Cross (X) against <i>Nought</i> (O)")
    play(x, o, [1, 2, 5, 3, 9])
    says(x, "You win!")
    says(o, "You lose.")
    expect(o.locator(".winning")).to_have_text(["X", "X", "X"])

    playAgain(o)
    says(o, "Waiting for an opponent…")
    playAgain(x)
    play(o, x, [1, 2, 3, 5, 4, 6, 8, 7, 9])
    says(x, "It's a draw.")
    says(o, "It's a draw.")


def test_closing_the_page_forfeits_and_the_winner_finds_another_opponent(pair, enter):
    x, o = pair
    x.close()
    says(o, "Your opponent left. You win!")
    playAgain(o)
    says(o, "Waiting for an opponent…")
    enter("")
    says(o, "Your turn")


def test_a_taken_name_and_a_stopped_server_are_explained(enter, server):
    first = enter("Cross")
    says(first, "Waiting for an opponent…")
    expect(enter("cross").get_by_role("alert")).to_have_text("The name cross is taken.")
    server.stop()
    expect(first.get_by_role("alert")).to_have_text("The server has stopped.")
    expect(first.get_by_role("button", name="Play", exact=True)).to_be_enabled()
