import shutil

import pytest
from playwright.sync_api import expect

from support.processes import ROOT
from support.proxy import Proxy


@pytest.fixture
def game(tmp_path):
    """A copy of the example, which a test may edit."""
    return shutil.copytree(ROOT / "examples/tictactoe", tmp_path / "game", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def server(serve, game):
    return serve(game / "server.yaml")


@pytest.fixture
def enter(visit, server):
    def submitName(nick, via=server):
        page = visit(f"{via.url}/tictactoe/")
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


def shows(page, cells):
    expect(page.locator("#board button")).to_have_text([cell.strip(".") for cell in cells.replace(" ", "")])


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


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


def test_a_game_goes_on_through_a_drop_a_page_reload_new_code_and_a_crash(enter, server, game):
    with Proxy(server) as proxy:
        x = enter("Cross", via=proxy)
        says(x, "Waiting for an opponent…")
        o = enter("Nought")
        play(x, o, [1])
        shows(o, "X.. ... ...")

        proxy.block()
        says(x, "Reconnecting…")
        expect(o.locator("#players")).to_have_text("Cross (X, away) against Nought (O)")
        play(o, x, [2])
        says(o, "Your opponent is away…")
        shows(x, "X.. ... ...")
        proxy.unblock()
        shows(x, "XO. ... ...")
        says(o, "Their turn")

        x.reload()
        shows(x, "XO. ... ...")
        play(x, o, [5])
        shows(o, "XO. .X. ...")

        # Under the old rules, the second of the next two moves would win.
        edit(game / "tictactoe.py", "(0, 4, 8), ", "")
        assert server.reload().startswith("Reloaded")
        play(o, x, [3, 9])
        shows(x, "XOO .X. ..X")
        says(o, "Your turn")

        server.kill()
        for page in x, o:
            says(page, "Reconnecting…")
        server.start()
        says(x, "Their turn")
        for page in x, o:
            shows(page, "XOO .X. ..X")
        play(o, x, [4, 7, 6, 8])
        says(x, "You win!")
        says(o, "You lose.")


def test_a_closed_page_forfeits_once_its_grace_is_over(enter, server, game):
    edit(game / "server.yaml", "    extensions:", "    resumeGrace: 0.5\n    extensions:")
    assert server.reload().startswith("Reloaded")
    x = enter("Cross")
    says(x, "Waiting for an opponent…")
    o = enter("Nought")
    says(o, "Their turn")
    x.close()
    says(o, "Your opponent left. You win!")


def test_leaving_forfeits_at_once_and_the_winner_finds_another_opponent(pair, enter):
    x, o = pair
    x.get_by_role("button", name="Leave").click()
    expect(x.get_by_label("Your name")).to_be_focused()
    says(o, "Your opponent left. You win!")
    playAgain(o)
    says(o, "Waiting for an opponent…")
    enter("")
    says(o, "Your turn")


def test_a_taken_name_and_a_server_that_stays_away_are_explained(enter, server):
    first = enter("Cross")
    says(first, "Waiting for an opponent…")
    expect(enter("cross").get_by_role("alert")).to_have_text("The name cross is taken.")
    first.clock.install()
    server.stop()
    says(first, "Reconnecting…")
    first.clock.fast_forward("25:00:00")
    expect(first.get_by_role("alert")).to_contain_text("out of reach")
    expect(first.get_by_role("button", name="Play", exact=True)).to_be_enabled()
